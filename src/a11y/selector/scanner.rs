//! The words, numbers and strings of a selector, and errors that point at one.

use std::fmt::Display;
use std::str::FromStr;

use crate::a11y::text;
use crate::{Error, Result};

/// How many characters an error shows on each side of the place.
const CONTEXT: usize = 50;

/// A position in a selector's source.
#[derive(Clone, Copy)]
pub(super) struct Scanner<'a> {
    source: &'a str,
    pub rest: &'a str,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(source: &'a str) -> Self {
        Self { source, rest: source }
    }

    /// An error with a caret under the next character.
    pub(super) fn error(&self, problem: impl Display) -> Error {
        let rest = self.rest.trim_start();
        let read = &self.source[..self.source.len() - rest.len()];
        let plain = |c: char| if text::needs_escape(c) { ' ' } else { c };
        let skipped = read.chars().count().saturating_sub(CONTEXT);
        let dots = (skipped > 0).then_some('…');
        let before: String =
            dots.into_iter().chain(read.chars().skip(skipped).map(plain)).collect();
        let after: String = rest.chars().take(CONTEXT).map(plain).collect();
        let indent = " ".repeat(before.chars().map(columns).sum());
        Error::invalid_input(format!("bad selector: {problem}\n  {before}{after}\n  {indent}^"))
    }

    /// The next character that is not white space.
    pub(super) fn peek(&mut self) -> Option<char> {
        self.rest = self.rest.trim_start();
        self.rest.chars().next()
    }

    pub(super) fn eat(&mut self, token: &str) -> bool {
        self.peek();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    pub(super) fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.error(format!("expected `{token}`"))) }
    }

    /// Everything up to the first place at which `stops` holds for the remainder.
    pub(super) fn until(&mut self, mut stops: impl FnMut(&str) -> bool) -> &'a str {
        let mut places = self.rest.char_indices().map(|(index, _)| index);
        let end = places.find(|&index| stops(&self.rest[index..])).unwrap_or(self.rest.len());
        let (taken, rest) = self.rest.split_at(end);
        self.rest = rest;
        taken
    }

    /// What follows at once, for as long as `accepts` holds.
    pub(super) fn take(&mut self, accepts: impl Fn(char) -> bool) -> &'a str {
        self.until(|rest| !rest.starts_with(&accepts))
    }

    /// Takes the next word, which is empty if something else is next.
    pub(super) fn word(&mut self) -> &'a str {
        if !self.peek().is_some_and(char::is_alphabetic) {
            return "";
        }
        self.take(|c| c.is_alphanumeric() || matches!(c, '_' | '-'))
    }

    pub(super) fn number<T: FromStr>(&mut self, what: &str) -> Result<T> {
        self.peek();
        let start = *self;
        let digits = self.take(|c| c.is_ascii_digit() || c == '-');
        digits.parse().map_err(|_| start.error(format!("expected {what}")))
    }

    fn next(&mut self) -> Option<char> {
        let mut chars = self.rest.chars();
        let next = chars.next();
        self.rest = chars.as_str();
        next
    }

    pub(super) fn at_quote(&mut self) -> bool {
        self.peek().is_some_and(|c| !closing_quotes(c).is_empty())
    }

    pub(super) fn string(&mut self) -> Result<String> {
        if !self.at_quote() {
            return Err(self.error("expected text in quotes"));
        }
        let start = *self;
        let closing = self.next().map_or("", closing_quotes);
        let mut string = String::new();
        loop {
            let here = *self;
            match self.next() {
                None => return Err(start.error("this quote is never closed")),
                Some(c) if closing.contains(c) => return Ok(string),
                Some('\\') => string.push(self.escape().ok_or_else(|| {
                    here.error(r#"unknown escape; use \\ \" \' \n \r \t or \u{…}"#)
                })?),
                Some(c) => string.push(c),
            }
        }
    }

    fn escape(&mut self) -> Option<char> {
        match self.next()? {
            'n' => Some('\n'),
            'r' => Some('\r'),
            't' => Some('\t'),
            c @ ('\\' | '"' | '\'' | '/') => Some(c),
            'u' => {
                let (digits, rest) = match self.rest.strip_prefix('{') {
                    Some(braced) => braced.split_once('}')?,
                    None => self.rest.split_at_checked(4)?,
                };
                self.rest = rest;
                char::from_u32(u32::from_str_radix(digits, 16).ok()?)
            }
            _ => None,
        }
    }

    /// The source and the flags of the `/regex/flags` that is next.
    pub(super) fn regex(&mut self) -> Result<(&'a str, &'a str)> {
        let start = *self;
        self.expect("/")?;
        let mut after_backslash = false;
        let source = self.until(|rest| {
            let ends = rest.starts_with('/') && !after_backslash;
            after_backslash = rest.starts_with('\\') && !after_backslash;
            ends
        });
        match self.next() {
            Some(_) => Ok((source, self.take(|c| c.is_ascii_alphabetic()))),
            None => Err(start.error("this regular expression has no closing `/`")),
        }
    }
}

/// The characters that end a string which `opening` begins. Editors turn straight quotes into curly
/// ones.
fn closing_quotes(opening: char) -> &'static str {
    match opening {
        '"' => "\"",
        '\'' => "'",
        '“' | '”' | '„' => "“”\"",
        '‘' => "’",
        _ => "",
    }
}

/// About how wide a terminal draws `c`.
fn columns(c: char) -> usize {
    match c {
        '\u{300}'..='\u{36f}' => 0,
        '\u{2e80}'..='\u{d7a3}' | '\u{ff01}'..='\u{ff60}' | '\u{1f300}'..='\u{3ffff}' => 2,
        _ => 1,
    }
}
