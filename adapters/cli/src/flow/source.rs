//! A flow's file as text, and messages that point into it.

use std::io::Read;
use std::path::{Path, PathBuf};

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

use ratatui::text::Span;

use super::Refusal;
use crate::show::harmless;

const MAX_BYTES: u64 = 4 << 20;
/// How many characters of a line are shown on each side of a place.
const CONTEXT: usize = 70;
/// The most bytes in a fault's message. A message may quote a value of any length.
const MAX_MESSAGE_BYTES: usize = 1000;

/// A line and a column in characters, both from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub line: usize,
    pub column: usize,
}

/// Something that is wrong with a flow.
#[derive(Debug)]
pub struct Fault {
    /// `None` if it is the file as a whole.
    pub place: Option<Place>,
    pub message: String,
}

pub type Checked<T> = Result<T, Fault>;

impl Place {
    pub const START: Self = Self { line: 1, column: 1 };

    /// A fault at this place. A long message loses its middle.
    pub fn fault(self, message: impl Into<String>) -> Fault {
        let (mut message, half) = (message.into(), MAX_MESSAGE_BYTES / 2);
        if message.len() > MAX_MESSAGE_BYTES {
            let [start, end] =
                [half, message.len() - half].map(|at| message.floor_char_boundary(at));
            message.replace_range(start..end, "…");
        }
        Fault { place: Some(self), message }
    }

    /// The place of what comes after `text`.
    fn after(text: &str) -> Self {
        let last = text.rsplit('\n').next().unwrap_or_default();
        Self { line: text.matches('\n').count() + 1, column: last.chars().count() + 1 }
    }
}

pub struct Source {
    pub path: PathBuf,
    /// With `\n` for every line ending, and no byte order mark.
    pub text: String,
}

impl Source {
    pub fn read(path: &Path) -> Result<Self, Refusal> {
        let mut bytes = Vec::new();
        let file = std::fs::File::open(path);
        let message = match file.and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes)) {
            Ok(length) if length as u64 <= MAX_BYTES => return Self::decode(path, &bytes),
            Ok(_) => "the file is over the limit of 4 MiB".to_owned(),
            Err(cause) => format!("cannot read the file: {cause}"),
        };
        Err(Self::of(path, "").refuse(Fault { place: None, message }))
    }

    pub fn decode(path: &Path, bytes: &[u8]) -> Result<Self, Refusal> {
        // A byte order mark decides. Without one, YAML tells UTF-16 by its first zero byte.
        let assumed = match bytes {
            [1..=255, 0, ..] => UTF_16LE,
            [0, 1..=255, ..] => UTF_16BE,
            _ => UTF_8,
        };
        let (text, encoding, is_malformed) = assumed.decode(bytes);
        let source = Self::of(path, &text);
        if is_malformed && encoding == UTF_8 {
            let place = Place::after(source.text.split('\u{fffd}').next().unwrap_or_default());
            let message =
                "this is not UTF-8, but perhaps Windows-1252 or Latin-1; save the file as UTF-8";
            return Err(source.refuse(place.fault(message)));
        }
        if is_malformed || text.contains('\0') {
            let message = "the file is not text in UTF-8 or UTF-16; save it as UTF-8".to_owned();
            return Err(Self::of(path, "").refuse(Fault { place: None, message }));
        }
        Ok(source)
    }

    fn of(path: &Path, text: &str) -> Self {
        // DOS tools end a file with Ctrl-Z.
        let text = text.trim_end_matches('\u{1a}');
        Self { path: path.to_owned(), text: text.replace("\r\n", "\n").replace('\r', "\n") }
    }

    pub fn refuse(self, fault: Fault) -> Refusal {
        Refusal { source: self.into(), faults: vec![fault] }
    }

    /// A fault of this file, as one of the `place` in another that names it.
    pub fn fault_at(&self, fault: Fault, place: Place) -> Fault {
        let own = fault.place.map(|it| format!(":{}:{}", it.line, it.column)).unwrap_or_default();
        place.fault(format!("in {}{own}: {}", self.path.display(), fault.message))
    }

    pub fn line(&self, number: usize) -> &str {
        self.text.lines().nth(number.saturating_sub(1)).unwrap_or_default()
    }

    /// `file:line:column: message`, and the line with a caret under the place.
    pub fn point_at(&self, place: Option<Place>, message: &str) -> String {
        let path = self.path.display();
        let Some(Place { line, column }) = place else {
            return harmless(&format!("{path}: {message}"));
        };
        let text: Vec<char> = self.line(line).replace('\t', " ").chars().collect();
        let (before, after) = text.split_at(column.saturating_sub(1).min(text.len()));
        let skipped = before.len().saturating_sub(CONTEXT);
        let before: String =
            (skipped > 0).then_some(&'…').into_iter().chain(&before[skipped..]).collect();
        let after: String =
            after.iter().take(CONTEXT).chain((after.len() > CONTEXT).then_some(&'…')).collect();
        let indent = " ".repeat(Span::raw(harmless(&before)).width());
        let gutter = " ".repeat(line.to_string().len());
        harmless(&format!(
            "{path}:{line}:{column}: {message}\n  {line} | {before}{after}\n  {gutter} | {indent}^"
        ))
    }
}

impl Refusal {
    /// Its first fault, as one of the `place` in another file that names it.
    pub fn at(mut self, place: Place) -> Fault {
        self.source.fault_at(self.faults.swap_remove(0), place)
    }
}

/// Text from the file as it goes into a message.
pub fn quote(text: &str) -> String {
    format!("{:?}", shorten(text, 60))
}

pub fn shorten(text: &str, characters: usize) -> String {
    let dots = text.chars().nth(characters).map(|_| '…');
    text.chars().take(characters).chain(dots).collect()
}

/// ` (did you mean "x"?)`, if one of `known` is close to `word`.
pub fn suggestion<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let word = shorten(word, 64).to_lowercase();
    let rated =
        known.into_iter().map(|name| (strsim::jaro_winkler(&word, &name.to_lowercase()), name));
    let best = rated.filter(|(likeness, _)| *likeness >= 0.8).max_by(|a, b| a.0.total_cmp(&b.0));
    best.map(|(_, name)| format!(" (did you mean {name:?}?)")).unwrap_or_default()
}
