//! Small helpers for messages.

/// The most app text that an operation returns. It leaves room for the rest within 25 kB.
pub(crate) const MAX_REPLY_TEXT: usize = 23_000;

/// The candidate that `word` is most likely a misspelling of, if any is close.
pub(crate) fn nearest<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let word = cut(word, 64).to_lowercase();
    candidates
        .into_iter()
        .map(|candidate| (strsim::jaro_winkler(&word, candidate), candidate))
        .filter(|&(likeness, _)| likeness >= 0.7)
        .max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(a.1)))
        .map(|(_, candidate)| candidate)
}

/// The text ` (did you mean "x"?)` for `nearest`, or an empty string.
pub(crate) fn suggestion(nearest: Option<&str>) -> String {
    nearest.map(|name| format!(" (did you mean {name:?}?)")).unwrap_or_default()
}

/// At most `max_bytes` of the start of `text`, ending on a whole character.
pub(crate) fn cut(text: &str, max_bytes: usize) -> &str {
    &text[..text.floor_char_boundary(max_bytes)]
}

/// `text`, with `…` in place of whatever is past `max_bytes`.
pub(crate) fn shorten(text: &str, max_bytes: usize) -> String {
    let start = cut(text, max_bytes);
    if start.len() < text.len() { format!("{start}…") } else { text.to_owned() }
}

/// Formats outside text for a message: short, in quotes and on one line.
pub(crate) fn quote(text: &str) -> String {
    format!("{:?}", shorten(text, 80))
}
