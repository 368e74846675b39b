//! Quoting, cutting and comparing text that comes from an app.

use std::borrow::Cow;
use std::fmt::{self, Write};

use unicode_normalization::{UnicodeNormalization, is_nfc};

/// Whether `c` draws nothing, but can reorder or hide the text around it.
fn is_invisible(c: char) -> bool {
    matches!(c,
        '\u{ad}' | '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}'
        | '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}')
}

/// Whether printing `c` as it is could break or disguise a line.
pub(crate) fn needs_escape(c: char) -> bool {
    c.is_control() || is_invisible(c) || matches!(c, '\u{2028}' | '\u{2029}')
}

/// Prints text in double quotes, on one line, as a selector reads it.
pub(crate) struct Quoted<'a>(pub &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for c in self.0.chars() {
            match c {
                '"' | '\\' | '\n' | '\r' | '\t' => write!(f, "{}", c.escape_default())?,
                c if needs_escape(c) => write!(f, "{}", c.escape_unicode())?,
                c => f.write_char(c)?,
            }
        }
        f.write_char('"')
    }
}

pub(super) fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || is_invisible(c))
}

/// The start of `text` and a `…`, if it has more than `limit` characters or `goes_on`.
pub(super) fn cut(text: &str, limit: usize, goes_on: bool) -> Option<String> {
    if !goes_on && text.chars().nth(limit).is_none() {
        return None;
    }
    let start: String = trim(text).chars().take(limit).collect();
    Some(if start.is_empty() { start } else { start + "…" })
}

/// A short quotation for a message.
pub(super) fn excerpt(text: &str) -> String {
    Quoted(cut(text, 40, false).as_deref().unwrap_or(text)).to_string()
}

/// `text` trimmed, with single spaces, composed accents and no invisible characters.
pub(super) fn squeeze(text: &str) -> Cow<'_, str> {
    let text = trim(text);
    let odd = |c: char| c != ' ' && (c.is_whitespace() || is_invisible(c));
    if !text.contains(odd) && !text.contains("  ") && (text.is_ascii() || is_nfc(text)) {
        return Cow::Borrowed(text);
    }
    let visible: String = text.chars().filter(|c| !is_invisible(*c)).nfc().collect();
    Cow::Owned(visible.split_whitespace().collect::<Vec<_>>().join(" "))
}

/// Returns `text` squeezed and in lower case. Folding a part gives a part of the folded whole.
pub(super) fn fold(text: &str) -> String {
    let lower = |c: char| c.to_lowercase().map(|c| if c == 'ς' { 'σ' } else { c });
    squeeze(text).chars().flat_map(lower).collect()
}

/// `text` without a trailing colon or ellipsis, unless that is all there is.
pub(super) fn without_ending(text: &str) -> &str {
    let mut rest = text;
    while let Some(shorter) = rest.strip_suffix([':', '：', '…']).or(rest.strip_suffix("...")) {
        rest = shorter.trim_end();
    }
    if rest.is_empty() { text } else { rest }
}

/// `text` without the marker in `_File` or `E&xit`, or the suffix in `ファイル(F)`, if it has one.
fn without_mnemonic(text: &str) -> Option<String> {
    if let Some((name, key)) = text.strip_suffix(')').and_then(|rest| rest.rsplit_once('(')) {
        let letter = key.trim_start_matches(['_', '&']);
        let marked = letter != key || name.ends_with(|c: char| c >= '\u{2e80}');
        if marked && letter.len() == 1 && !name.is_empty() {
            return Some(without_ending(name.trim_end()).to_owned());
        }
    }
    let (before, after) = text.split_once(['_', '&'])?;
    let is_marker = after.starts_with(char::is_alphanumeric) && !after.contains(['_', '&']);
    is_marker.then(|| format!("{before}{after}"))
}

/// The form of a name that is compared.
///
/// `mnemonics` removes their markers, and is false for data such as a file's name.
pub(super) fn name_key(text: &str, mnemonics: bool) -> Cow<'_, str> {
    let key = match squeeze(text) {
        Cow::Borrowed(text) => Cow::Borrowed(without_ending(text)),
        Cow::Owned(text) => Cow::Owned(without_ending(&text).to_owned()),
    };
    mnemonics.then(|| without_mnemonic(&key)).flatten().map_or(key, Cow::Owned)
}

/// Whether two names are the same, but for white space, mnemonics and a trailing colon or dots.
pub(crate) fn same_name(a: &str, b: &str) -> bool {
    name_key(a, true) == name_key(b, true)
}

/// How alike two names are, from 0 for nothing in common to 1 for equal but for case.
pub(super) fn similarity(a: &str, b: &str) -> f64 {
    let start = |text| fold(&name_key(text, true)).chars().take(48).collect::<String>();
    let (a, b) = (start(a), start(b));
    let by_edits = strsim::normalized_levenshtein(&a, &b);
    let is_part = a.len().min(b.len()) >= 3 && (a.contains(&b) || b.contains(&a));
    if is_part { 0.6 + 0.4 * by_edits } else { by_edits }
}

/// The value in `known` whose spelling is nearest to `word`.
pub(super) fn nearest<'a, T>(word: &str, known: impl Iterator<Item = (&'a str, T)>) -> Option<T> {
    let word: String = word.chars().take(64).collect();
    known.min_by_key(|(spelling, _)| strsim::osa_distance(&word, spelling)).map(|(_, item)| item)
}

/// Formats a number without the noise that binary fractions leave in its last digits.
pub(super) fn number(value: f64) -> String {
    let rounded = format!("{value:.6e}").parse().unwrap_or(value);
    let shown = if value.abs() < 1e5 { rounded } else { (value * 100.0).round() / 100.0 };
    // Adding zero turns -0 into 0.
    (shown + 0.0).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decoration_does_not_count_in_a_name() {
        for name in ["Save _As…", " Save\n As... ", "&Save As:", "Save As(_A)", "\u{2068}Save As"]
        {
            assert!(same_name(name, "Save As"), "{name}");
        }
        assert!(same_name("保存(S)...", "保存"));
        for (a, b) in [("save", "Save"), ("...", ":"), ("a_b_c", "abc"), ("Plan (B)", "Plan")] {
            assert!(!same_name(a, b), "{a}");
        }
    }

    #[test]
    fn quoting_keeps_text_on_its_line() {
        let quoted = Quoted("é\"\n#2 \\\u{1b}\u{202e}\u{2028}").to_string();
        assert_eq!(quoted, r#""é\"\n#2 \\\u{1b}\u{202e}\u{2028}""#);
    }

    #[test]
    fn numbers_are_short() {
        let shown = [0.1 + 0.2, f64::from(0.1_f32), -0.0, 42.0, 123_456_789.0].map(number);
        assert_eq!(shown, ["0.3", "0.1", "0", "42", "123456789"]);
    }
}
