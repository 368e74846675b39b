//! `${name}` in a flow. A value stays one value, in whatever syntax surrounds it.

use std::collections::{BTreeMap, BTreeSet};

use super::source::{quote, suggestion};

/// What all uses of variables in a flow may come to.
const MAX_BYTES: usize = 16 << 20;

/// The language of the text that a variable is used in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Plain,
    /// A selector, or one on each line.
    Selector,
    Regex,
    MenuPath,
    Keys,
    Shell,
    /// The shell of Windows.
    Cmd,
    JavaScript,
    /// A program in a language that glass cannot quote for.
    Code,
}

#[derive(Default)]
pub struct Variables {
    /// `None` for one that is declared and has to come from `--var`.
    pub values: BTreeMap<String, Option<String>>,
    pub used: BTreeSet<String>,
    /// What shell commands get their values from.
    pub exported: BTreeMap<String, String>,
    pub bytes_used: usize,
}

pub fn is_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

impl Variables {
    pub fn expand(&mut self, text: &str, syntax: Syntax) -> Result<String, String> {
        let (mut done, mut rest) = (String::new(), text);
        let mut quotes = Quotes::default();
        while let Some((before, after)) = rest.split_once("${") {
            if let Some(before) = before.strip_suffix('$') {
                done.extend([before, "${"]);
                rest = after;
                continue;
            }
            done.push_str(before);
            let (name, after) = after.split_once('}').filter(|(name, _)| is_name(name)).ok_or(
                "a variable is ${name}, of letters, digits and _; write $${ for a plain ${",
            )?;
            let value = self.value(name)?;
            let (length, open) = (value.len(), quotes.open_after(&done, syntax));
            let is_whole = text.len() == name.len() + "${}".len();
            let spelt = match syntax {
                Syntax::Shell => self.in_shell(name, value, open),
                Syntax::Cmd => self.in_cmd(name, value, open)?,
                Syntax::Regex => in_regex(&value),
                Syntax::Plain => value,
                _ if is_whole => value,
                Syntax::Selector => in_selector(name, &value, open, &done)?,
                Syntax::MenuPath => value.replace('>', "\\>"),
                Syntax::Keys => in_keys(&value),
                Syntax::JavaScript => in_script(&value, open),
                Syntax::Code => {
                    return Err(format!(
                        "${{{name}}} would become part of a program; pass it as an argument of its own, or in env"
                    ));
                }
            };
            done.push_str(&spelt);
            rest = after;
            self.bytes_used += length.max(spelt.len());
            if self.bytes_used > MAX_BYTES {
                return Err("with its variables, the flow is over the limit of 16 MiB".to_owned());
            }
        }
        Ok(done + rest)
    }

    fn value(&mut self, name: &str) -> Result<String, String> {
        self.used.insert(name.to_owned());
        match self.values.get(name) {
            Some(Some(value)) => Ok(value.clone()),
            Some(None) => Err(format!("the variable {name} has no value; pass --var {name}=VALUE")),
            None => Err(format!(
                "there is no variable {}{}; add it to vars, pass --var {name}=VALUE, or write $${{ for a plain ${{",
                quote(name),
                suggestion(name, self.values.keys().map(String::as_str))
            )),
        }
    }

    /// Writes a use of a variable into a shell command. The value never enters the command: the
    /// shell reads it from the environment.
    fn in_shell(&mut self, name: &str, value: String, open: Option<char>) -> String {
        let name = format!("FLOW_{name}");
        let reference = match open {
            Some('"') => format!("${{{name}}}"),
            Some(_) => format!("'\"${{{name}}}\"'"),
            None => format!("\"${{{name}}}\""),
        };
        self.exported.insert(name, value);
        reference
    }

    /// Writes a use of a variable into a command for cmd. cmd parses a value after it has put that
    /// in, so only quotes keep it from being a command.
    fn in_cmd(&mut self, name: &str, value: String, open: Option<char>) -> Result<String, String> {
        if value.contains(['"', '\n', '\r']) || value.ends_with('\\') {
            return Err(format!(
                "cmd cannot be given ${{{name}}}: it holds a double quote or a line break, or ends in a backslash"
            ));
        }
        // An empty variable would stay as it is written.
        let reference = if value.is_empty() { String::new() } else { format!("%FLOW_{name}%") };
        self.exported.insert(format!("FLOW_{name}"), value);
        Ok(if open.is_some() { reference } else { format!("\"{reference}\"") })
    }
}

/// Follows the quotes in a text as it grows.
#[derive(Default)]
struct Quotes {
    bytes_read: usize,
    open: Option<char>,
    is_escaped: bool,
}

impl Quotes {
    /// The one that is open at the end of `text`.
    fn open_after(&mut self, text: &str, syntax: Syntax) -> Option<char> {
        let quotes = match syntax {
            Syntax::Selector => "\"'/",
            Syntax::JavaScript => "\"'`",
            Syntax::Cmd => "\"",
            _ => "\"'",
        };
        for c in text[self.bytes_read..].chars() {
            let is_escaped = std::mem::take(&mut self.is_escaped);
            match self.open {
                _ if c == '\n' && syntax == Syntax::Selector => self.open = None,
                _ if is_escaped => {}
                Some(quote) if c == quote => self.open = None,
                Some('\'') if syntax == Syntax::Shell => {}
                None if quotes.contains(c) => self.open = Some(c),
                open if syntax == Syntax::Cmd => self.is_escaped = open.is_none() && c == '^',
                _ => self.is_escaped = c == '\\',
            }
        }
        self.bytes_read = text.len();
        self.open
    }
}

fn in_selector(
    name: &str,
    value: &str,
    open: Option<char>,
    before: &str,
) -> Result<String, String> {
    let is_sign = |c: char| c.is_control() || "\"'\\/>;])".contains(c);
    match open {
        Some('/') => Ok(in_regex(value)),
        Some(_) => Ok(escape(value, is_sign, 'u')),
        None if before.ends_with(['=', '#']) && value.parse::<i64>().is_ok() => {
            Ok(value.to_owned())
        }
        None => Err(format!(
            "in a selector a variable goes inside quotes, as in button \"${{{name}}}\""
        )),
    }
}

/// A string, or part of one. With every sign escaped, it is never code wherever it lands.
fn in_script(value: &str, open: Option<char>) -> String {
    let escaped = escape(value, |c| !c.is_alphanumeric(), 'u');
    match open {
        Some(_) => escaped,
        None => format!("\"{escaped}\""),
    }
}

fn in_regex(value: &str) -> String {
    escape(value, |c| c.is_ascii_punctuation() || c.is_control(), 'x')
}

fn escape(value: &str, is_sign: impl Fn(char) -> bool, letter: char) -> String {
    let spell = |c| if is_sign(c) { format!("\\{letter}{{{:x}}}", u32::from(c)) } else { c.into() };
    value.chars().map(spell).collect()
}

fn in_keys(value: &str) -> String {
    let spell = |c| if matches!(c, '{' | '}') { format!("{{{c}}}") } else { c.into() };
    value.chars().map(spell).collect()
}
