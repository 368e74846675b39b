//! The three ways to match text: whole, in part, and by a regular expression.

use std::borrow::Cow;
use std::fmt;

use regex::{Regex, RegexBuilder};
use unicode_normalization::UnicodeNormalization;

use crate::a11y::text::{self, Quoted};
use crate::thread_safety::send_and_sync;
use crate::{Error, Result};

/// The most memory that one compiled regular expression may take.
const MAX_REGEX_BYTES: usize = 2 << 20;

/// A test of a text: `"exact"`, `~"substring, any case"` or `/regex/flags`.
#[derive(Clone, Debug)]
pub(crate) struct Pattern {
    pub(super) source: String,
    form: Form,
}

send_and_sync!(Pattern { source, form });

#[derive(Clone, Debug)]
enum Form {
    /// The whole text, normalised as a caption and as data.
    Exact {
        caption: String,
        data: String,
    },
    /// A part of the text, case-folded as it stands and as a name.
    Part {
        folded: String,
        key: String,
    },
    Regex {
        regex: Regex,
        flags: String,
    },
}

impl Pattern {
    pub(crate) fn exact(source: &str) -> Self {
        let [caption, data] = [true, false].map(|marks| text::name_key(source, marks).into_owned());
        Self { source: source.to_owned(), form: Form::Exact { caption, data } }
    }

    /// Matches a part, in any case. A `…` at the end stands for the rest of the text.
    pub(crate) fn contains(source: &str) -> Self {
        let part = source.strip_suffix('…').filter(|start| !start.is_empty()).unwrap_or(source);
        let (folded, key) = (text::fold(part), text::fold(&text::name_key(part, true)));
        Self { source: source.to_owned(), form: Form::Part { folded, key } }
    }

    /// An exact pattern, or one for the start of a text of more than `limit` characters.
    pub(super) fn up_to(limit: usize, source: &str) -> Self {
        text::cut(source, limit, false).map_or_else(|| Self::exact(source), |s| Self::contains(&s))
    }

    /// Matches a regular expression. `flags` are any of `i`, `m` and `s`.
    pub(crate) fn regex(source: &str, flags: &str) -> Result<Self> {
        if let Some(flag) = flags.chars().find(|flag| !"ims".contains(*flag)) {
            return Err(Error::invalid_input(format!("unknown flag {flag:?}; use i, m or s")));
        }
        let source = escape(source);
        let regex = RegexBuilder::new(&source)
            .case_insensitive(flags.contains('i'))
            .multi_line(flags.contains('m'))
            .dot_matches_new_line(flags.contains('s'))
            .size_limit(MAX_REGEX_BYTES)
            .nest_limit(32)
            .build()
            .map_err(|error| {
                let report = error.to_string();
                let cause = report.lines().last().unwrap_or_default().trim_start_matches("error: ");
                Error::invalid_input(format!("bad regular expression: {cause}"))
            })?;
        Ok(Self { source, form: Form::Regex { regex, flags: flags.to_owned() } })
    }

    /// The text that it looks for, unless it is a regular expression.
    pub(crate) fn literal(&self) -> Option<&str> {
        (!self.is_regex()).then_some(&self.source)
    }

    pub(super) fn is_exact(&self) -> bool {
        matches!(self.form, Form::Exact { .. })
    }

    pub(super) fn is_part(&self) -> bool {
        matches!(self.form, Form::Part { .. })
    }

    pub(super) fn is_regex(&self) -> bool {
        matches!(self.form, Form::Regex { .. })
    }

    /// Compares as names are compared. Data, such as a file's name, has no `mnemonics`.
    pub(crate) fn matches_name(&self, name: &str, mnemonics: bool) -> bool {
        let own_key = || text::name_key(name, mnemonics);
        match &self.form {
            Form::Exact { caption, data } => own_key() == **if mnemonics { caption } else { data },
            Form::Part { folded, key } => {
                let whole = text::fold(name);
                let bare = match own_key() {
                    Cow::Borrowed(same) if same.len() == name.len() => Cow::Borrowed(&*whole),
                    other => Cow::Owned(text::fold(&other)),
                };
                whole.contains(folded)
                    || bare.contains(folded)
                    || (mnemonics && bare.ends_with(key))
            }
            Form::Regex { regex, .. } => regex.is_match(name) || regex.is_match(&own_key()),
        }
    }

    /// Compares as values are compared: an exact pattern has to be the same, but for how its
    /// accents are encoded.
    pub(crate) fn matches_value(&self, value: &str) -> bool {
        match &self.form {
            Form::Exact { .. } => self.source == value || self.source.nfc().eq(value.nfc()),
            Form::Part { folded, .. } => text::fold(value).contains(folded),
            Form::Regex { regex, .. } => regex.is_match(value),
        }
    }
}

/// The same expression, fit to stand on one line between two slashes.
fn escape(source: &str) -> String {
    let mut escaped = String::with_capacity(source.len());
    let mut after_backslash = false;
    for c in source.chars() {
        if (c == '/' || text::needs_escape(c)) && !after_backslash {
            escaped.push('\\');
        }
        if text::needs_escape(c) {
            escaped.extend(c.escape_unicode().skip(1));
        } else {
            escaped.push(c);
        }
        after_backslash = c == '\\' && !after_backslash;
    }
    escaped
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.to_string() == other.to_string()
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.form {
            Form::Exact { .. } => Quoted(&self.source).fmt(f),
            Form::Part { .. } => write!(f, "~{}", Quoted(&self.source)),
            Form::Regex { flags, .. } => write!(f, "/{}/{flags}", self.source),
        }
    }
}
