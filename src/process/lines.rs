//! Turns the bytes that an app writes into clean lines.

/// The longest line, in bytes.
const LIMIT: usize = 16_000;
const CUT_MARK: char = '…';
const ESC: u8 = 0x1b;

/// Where the parser is in an escape sequence.
#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Text,
    Escape,
    /// After `ESC [`.
    Sequence,
    /// Inside a string, such as a window title, after `ESC ]` or a similar start.
    Payload,
}

/// Splits a byte stream into lines, without escapes or control characters.
///
/// Every method appends whole lines, each ending in a newline, to `out`.
#[derive(Default)]
pub(super) struct Lines {
    state: State,
    line: Vec<u8>,
    /// How much of `line` has been shown ahead of its end.
    shown: usize,
    /// Whether a carriage return has ended a line since the last newline.
    returned: bool,
}

impl Lines {
    pub(super) fn feed(&mut self, mut bytes: &[u8], out: &mut String) {
        let is_noise = |byte: u8| (byte < b' ' && byte != b'\t') || byte == 0x7f;
        loop {
            if self.state == State::Text {
                let plain = bytes.iter().position(|&byte| is_noise(byte)).unwrap_or(bytes.len());
                let room = (LIMIT + 4).saturating_sub(self.line.len());
                self.line.extend_from_slice(&bytes[..plain.min(room)]);
                bytes = &bytes[plain..];
            }
            let Some((&byte, rest)) = bytes.split_first() else { return };
            bytes = rest;
            self.state = match (self.state, byte) {
                // A newline also ends an escape, so that a broken one cannot swallow the log.
                (_, b'\n') => {
                    if self.line.is_empty() && !self.returned {
                        out.push('\n');
                    }
                    self.finish(out);
                    self.returned = false;
                    State::Text
                }
                (_, b'\r') => {
                    self.returned |= !self.line.is_empty();
                    self.finish(out);
                    State::Text
                }
                (_, ESC) => State::Escape,
                (State::Escape, b'[') => State::Sequence,
                (State::Escape, b']' | b'P' | b'X' | b'^' | b'_') => State::Payload,
                (State::Escape, b' '..=b'/') | (State::Sequence, b' '..=b'?') => self.state,
                (State::Payload, byte) if byte != 0x07 => State::Payload,
                _ => State::Text,
            };
        }
    }

    /// Whether there is text that `preview` would show.
    pub(super) fn is_pending(&self) -> bool {
        self.complete_characters() > self.shown
    }

    /// Shows what is new of an unfinished line, such as a prompt. If more follows, the whole line
    /// is given again at its end, so that a search for it succeeds.
    pub(super) fn preview(&mut self, out: &mut String) {
        let end = self.complete_characters();
        if end > self.shown {
            emit(&self.line[self.shown..end], out);
            self.shown = end;
        }
    }

    /// Ends the current line.
    pub(super) fn finish(&mut self, out: &mut String) {
        if self.line.len() > self.shown {
            emit(&self.line, out);
        }
        self.line.clear();
        self.shown = 0;
    }

    fn complete_characters(&self) -> usize {
        let tail = &self.line[self.line.len().saturating_sub(3)..];
        let unfinished = tail.utf8_chunks().last().map(|chunk| chunk.invalid());
        let unfinished = unfinished.filter(|bytes| bytes.first().is_some_and(|&lead| lead >= 0xc0));
        self.line.len() - unfinished.map_or(0, <[u8]>::len)
    }
}

fn emit(line: &[u8], out: &mut String) {
    let text = String::from_utf8_lossy(line);
    if text.len() > LIMIT {
        out.push_str(&text[..text.floor_char_boundary(LIMIT - CUT_MARK.len_utf8())]);
        out.push(CUT_MARK);
    } else {
        out.push_str(&text);
    }
    out.push('\n');
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn clean(bytes: &[u8], piece: usize) -> String {
        let (mut lines, mut out) = (Lines::default(), String::new());
        bytes.chunks(piece).for_each(|chunk| lines.feed(chunk, &mut out));
        lines.finish(&mut out);
        out
    }

    #[test]
    fn escapes_and_noise_are_dropped() {
        for (raw, expected) in [
            (&b"\x1b[1;31mred\x1b[0m\x1b(B\tok\x00\x07\n"[..], "red\tok\n"),
            (b"\x1b]0;title\x07a\x1b]8;;url\x1b\\b", "ab\n"),
            (b"\x1b]never closed\nnext\n", "\nnext\n"),
            (b"a\r\n\r\n\r10%\r20%\r\r\nb", "a\n\n10%\n20%\nb\n"),
            (b"\xff\xc3\xa5\n", "\u{fffd}å\n"),
        ] {
            assert_eq!(clean(raw, 1), expected);
            assert_eq!(clean(raw, 100), expected);
        }
    }

    #[test]
    fn a_long_line_is_cut_and_marked() {
        let out = clean(format!("{}\nnext\n", "å".repeat(50_000)).as_bytes(), 4096);
        assert_eq!(out, format!("{}…\nnext\n", "å".repeat(7998)));
    }

    #[test]
    fn a_preview_holds_back_half_a_character_and_is_not_repeated() {
        let (mut lines, mut out) = (Lines::default(), String::new());
        for piece in [&b"Name: "[..], b"\nsm\xc3", b"\xb6r\n"] {
            lines.feed(piece, &mut out);
            lines.preview(&mut out);
            assert!(!lines.is_pending());
        }
        assert_eq!(out, "Name: \nsm\nsmör\n");
    }

    proptest! {
        #[test]
        fn any_bytes_give_the_same_clean_lines_however_they_arrive(bytes: Vec<u8>, piece in 1..9usize) {
            let out = clean(&bytes, piece);
            prop_assert!(!out.chars().any(|c| c.is_ascii_control() && c != '\n' && c != '\t'));
            prop_assert_eq!(out, clean(&bytes, 1000));
        }
    }
}
