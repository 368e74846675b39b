//! Printing answers, for people or as JSON.

mod wording;

use std::fmt::Display;
use std::io::{self, ErrorKind, IsTerminal, Write};

use clap::builder::styling::{AnsiColor, Style};
use glass::{Error, ErrorCode};
use serde_json::{Value, json};

use self::wording::{fields, sessions, summary};
use crate::Status;
use crate::answer::Answer;
use crate::command::Call;

const BAD: Style = AnsiColor::Red.on_default();
const GOOD: Style = AnsiColor::Green.on_default();
const WARNING: Style = AnsiColor::Yellow.on_default();
const ID: Style = AnsiColor::Cyan.on_default();
const QUIET: Style = Style::new().dimmed();

/// Fields that say nothing new beside the text or file that was asked for.
const ROUTINE: &[&str] =
    &["cursor", "count", "revision", "width", "height", "path", "id", "bytes", "length"];

/// What goes to standard output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// A line with the result's fields, then the app's text and the images' paths.
    Summary,
    /// Only the app's text or the image's path, for pipes; the rest goes to standard error.
    Text,
    /// Like `Text`, for lines that start with an id.
    Outline,
    Sessions,
}

impl Layout {
    pub fn of(call: &Call) -> Self {
        let is_record = |op: &Value| op == "trace" || op == "export_test";
        match call.tool {
            "a11y_snapshot" if !call.arguments.contains_key("find") => Self::Outline,
            "sessions" => Self::Sessions,
            "logs" | "clipboard_get" | "list_windows" | "screenshot" => Self::Text,
            "act" if call.arguments.get("op").is_some_and(|op| op == "read") => Self::Text,
            "inspect" if call.arguments.get("op").is_some_and(is_record) => {
                if call.arguments.contains_key("record") { Self::Summary } else { Self::Text }
            }
            _ => Self::Summary,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Printer {
    json: bool,
    out: Paint,
    err: Paint,
}

/// Whether a stream takes colour.
#[derive(Clone, Copy, Debug)]
struct Paint(bool);

impl Paint {
    fn with(self, style: Style, text: &str) -> String {
        if self.0 { format!("{style}{text}{style:#}") } else { text.to_owned() }
    }

    /// Colours the mark of a change, or an element's id.
    fn line(self, line: &str) -> String {
        let (indent, rest) = line.split_at(line.len() - line.trim_start().len());
        let (first, _) = rest.split_once(' ').unwrap_or_default();
        let style = match first {
            "+" | "ok" => GOOD,
            "-" | "fail" => BAD,
            "~" | "warn" | "flaky" => WARNING,
            _ if first.starts_with('#') => ID,
            _ => return line.to_owned(),
        };
        format!("{indent}{}{}", self.with(style, first), &rest[first.len()..])
    }
}

impl Printer {
    pub fn new(json: bool) -> Self {
        let variable = |name| std::env::var_os(name).unwrap_or_default();
        let allowed = variable("NO_COLOR").is_empty() && variable("TERM") != "dumb";
        let out = Paint(allowed && io::stdout().is_terminal());
        Self { json, out, err: Paint(allowed && io::stderr().is_terminal()) }
    }

    pub fn is_json(self) -> bool {
        self.json
    }

    pub fn answer(self, answer: &Answer, layout: Layout) -> Status {
        let text = if self.json {
            document(answer)
        } else if answer.is_ok() {
            self.success(answer, layout)
        } else {
            self.failure(answer);
            String::new()
        };
        match self.raw(text.as_bytes()) {
            Status::Success => answer.status(),
            failure => failure,
        }
    }

    /// Prints a result that has a text of its own.
    pub fn report(self, result: Value, text: &dyn Display) -> Status {
        let text = match self.json {
            true => document(&Answer::of(result)),
            false => self.painted(text.to_string().trim_end()),
        };
        self.raw(text.as_bytes())
    }

    /// Prints a part of a log that is being followed. The error is how to end, if nobody takes
    /// more.
    pub fn log_page(self, page: &Answer) -> Result<(), Status> {
        if let Some(count @ 1..) = page.result()["dropped"].as_u64() {
            self.note(&format!("{count} lines were dropped"));
        }
        match &page.app_text {
            None => Ok(()),
            Some(_) if self.json => self.write(document(page).as_bytes()),
            Some(text) => self.write(format!("{}\n", harmless(text)).as_bytes()),
        }
    }

    /// Prints help, the version, or a complaint about the command line.
    pub fn usage(self, error: &clap::Error) -> Status {
        let status = if error.exit_code() == 0 { Status::Success } else { Status::BadUsage };
        if self.json && status == Status::BadUsage {
            let text = error.to_string();
            let cause = text.split("\n\nUsage:").next().unwrap_or_default();
            let error =
                Error::new(ErrorCode::InvalidInput, cause.trim_start_matches("error: ").trim());
            self.answer(&error.into(), Layout::Summary);
        } else {
            let _ = error.print();
        }
        status
    }

    pub fn note(self, text: &str) {
        let _ = writeln!(io::stderr(), "{}", self.err.with(WARNING, &harmless(text)));
    }

    /// Writes glass's own text as it is.
    pub fn raw(self, bytes: &[u8]) -> Status {
        self.write(bytes).err().unwrap_or(Status::Success)
    }

    /// Writes to a stream. A reader that has gone is no failure, but a full disk is.
    fn write(self, bytes: &[u8]) -> Result<(), Status> {
        let mut out = io::stdout().lock();
        out.write_all(bytes).and_then(|()| out.flush()).map_err(|cause| {
            if cause.kind() == ErrorKind::BrokenPipe {
                return Status::Success;
            }
            self.note(&format!("cannot write the output: {cause}"));
            Status::Failure
        })
    }

    fn success(self, answer: &Answer, layout: Layout) -> String {
        let result = answer.result();
        let mut text = String::new();
        match layout {
            Layout::Sessions => return sessions(result),
            Layout::Summary => {
                let style = if answer.unmatched { BAD } else { QUIET };
                text = self.out.with(style, &harmless(&summary(result))) + "\n";
            }
            Layout::Text | Layout::Outline => {
                let is_cut = result.get("cut").is_some();
                let notes = fields(result, |name| !ROUTINE.contains(&name) || is_cut);
                let text_says_so = is_cut && layout == Layout::Outline;
                if !notes.is_empty() && !text_says_so {
                    self.note(&notes);
                }
            }
        }
        match answer.app_text.as_deref().filter(|lines| !lines.is_empty()) {
            Some(lines) if layout == Layout::Text => text.extend([&harmless(lines), "\n"]),
            Some(lines) => text.push_str(&self.painted(lines)),
            None => {}
        }
        image_paths(answer).iter().for_each(|path| text.extend([&harmless(path), "\n"]));
        text
    }

    fn failure(self, answer: &Answer) {
        let error = &answer.envelope["error"];
        let part = |name| harmless(error[name].as_str().unwrap_or_default());
        let sent = match error["delivered"].as_str() {
            Some("partial") => " (some input was sent)",
            Some("all") => " (the input was sent)",
            _ => "",
        };
        let code = self.err.with(BAD.bold(), &part("code"));
        let seen = answer.app_text.iter().flat_map(|text| text.lines());
        let seen: String = seen.map(|line| format!("  {}\n", harmless(line))).collect();
        let _ = write!(io::stderr(), "{code}: {}{sent}\n{seen}", part("message"));
    }

    fn painted(self, text: &str) -> String {
        harmless(text).lines().map(|line| self.out.line(line) + "\n").collect()
    }
}

fn image_paths(answer: &Answer) -> Vec<String> {
    let result = answer.result();
    let saved = [&result["path"], &result["screenshot"]["path"]];
    let saved = saved.into_iter().filter_map(Value::as_str).map(str::to_owned);
    saved.chain(answer.images.iter().map(|path| path.display().to_string())).collect()
}

/// The envelope on one line, with `app_text` and `images` beside `result` or `error`.
fn document(answer: &Answer) -> String {
    let mut document = answer.envelope.as_object().cloned().unwrap_or_default();
    document.extend(answer.app_text.as_ref().map(|text| ("app_text".to_owned(), json!(text))));
    let images = Some(image_paths(answer)).filter(|paths| !paths.is_empty());
    document.extend(images.map(|paths| ("images".to_owned(), json!(paths))));
    // Such characters only occur in strings, where JSON reads the escape as the character.
    harmless(&Value::Object(document).to_string()) + "\n"
}

/// Spells out, as `\u001b`, what a terminal would obey: control characters other than newline and
/// tab, and those that reorder text.
pub fn harmless(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        let reorders = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if reorders || c.is_control() && !matches!(c, '\n' | '\t') {
            safe.push_str(&format!("\\u{:04x}", u32::from(c)));
        } else {
            safe.push(c);
        }
    }
    safe
}
