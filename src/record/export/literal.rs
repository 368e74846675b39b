//! Text as a literal of each language: on one line, and never anything but text.

use crate::a11y::needs_escape;

/// With `\uXXXX` escapes, which JSON, YAML, Python and JavaScript all read alike. Past 16 bits
/// they differ, so `wide` spells those.
fn quoted(text: &str, quote: char, wide: fn(char) -> String) -> String {
    let mut literal = String::from(quote);
    for c in text.chars() {
        match c {
            '\n' => literal.push_str("\\n"),
            '\t' => literal.push_str("\\t"),
            _ if c == quote || c == '\\' => literal.extend(['\\', c]),
            _ if !needs_escape(c) && !matches!(c, '\u{fffe}' | '\u{ffff}') => literal.push(c),
            _ if c.len_utf16() == 1 => literal.push_str(&format!("\\u{:04x}", u32::from(c))),
            _ => literal.push_str(&wide(c)),
        }
    }
    literal.push(quote);
    literal
}

fn eight_digits(c: char) -> String {
    format!("\\U{:08x}", u32::from(c))
}

fn surrogates(c: char) -> String {
    c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect()
}

fn fewest_escapes(text: &str) -> char {
    if text.matches('"').count() > text.matches('\'').count() { '\'' } else { '"' }
}

pub(super) fn python(text: &str) -> String {
    quoted(text, fewest_escapes(text), eight_digits)
}

pub(super) fn javascript(text: &str) -> String {
    quoted(text, fewest_escapes(text), surrogates)
}

pub(super) fn json(text: &str) -> String {
    quoted(text, '"', surrogates)
}

pub(super) fn yaml(text: &str) -> String {
    let is_word = text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "_+./".contains(c))
        && !["null", "true", "false"].contains(&text.to_ascii_lowercase().as_str());
    let escaped = quoted(text, '\'', eight_digits);
    match () {
        () if is_word => text.to_owned(),
        () if escaped.len() == text.len() + 2 => escaped,
        () => quoted(text, '"', eight_digits),
    }
}

pub(super) fn rust(text: &str) -> String {
    match text.contains('"') && !text.contains("\"#") && !text.contains(needs_escape) {
        true => format!("r#\"{text}\"#"),
        false => format!("{text:?}"),
    }
}

/// For text that is on one line already.
pub(super) fn shell(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
