//! The encodings that X clients use for titles and selections.

use x11rb::protocol::xproto::{Atom, AtomEnum};

use super::atoms::Atoms;

/// Decodes a property of type `kind`. Bytes that make no sense become U+FFFD.
pub(super) fn decode(atoms: &Atoms, kind: Atom, bytes: Vec<u8>) -> String {
    if kind == atoms.COMPOUND_TEXT {
        return decode_compound(&bytes);
    }
    // Many clients label UTF-8 as STRING, and real Latin-1 is hardly ever valid UTF-8.
    String::from_utf8(bytes).unwrap_or_else(|error| match error.as_bytes() {
        latin1 if kind == u32::from(AtomEnum::STRING) => {
            latin1.iter().copied().map(char::from).collect()
        }
        broken => String::from_utf8_lossy(broken).into_owned(),
    })
}

pub(super) fn to_latin1(text: &str) -> Vec<u8> {
    text.chars().map(|letter| u8::try_from(letter).unwrap_or(b'?')).collect()
}

/// A character set that compound text can switch to.
#[derive(Clone, Copy)]
enum Charset {
    Latin1,
    /// A set that is laid out like this page of the legacy keysyms.
    KeysymPage(u32),
    /// A set that is laid out like Unicode, at this offset.
    Shifted(u32),
    UnknownSingle,
    UnknownDouble,
}

impl Charset {
    fn of_upper_half(name: u8) -> Self {
        match name {
            b'A' => Self::Latin1,
            b'B' => Self::KeysymPage(0x100),
            b'C' => Self::KeysymPage(0x200),
            b'D' => Self::KeysymPage(0x300),
            b'F' => Self::Shifted(0x2d0),
            b'L' => Self::Shifted(0x360),
            _ => Self::UnknownSingle,
        }
    }

    fn decode(self, byte: u8) -> Option<char> {
        match self {
            Self::Latin1 => Some(byte.into()),
            Self::KeysymPage(page) => {
                xkeysym::Keysym::new(page | u32::from(byte)).key_char().or(Some(byte.into()))
            }
            Self::Shifted(distance) => char::from_u32(distance + u32::from(byte)),
            Self::UnknownSingle | Self::UnknownDouble => None,
        }
    }
}

/// Decodes compound text in Latin, Greek, Cyrillic and embedded UTF-8. The East Asian sets would
/// need tables.
fn decode_compound(mut rest: &[u8]) -> String {
    const ESCAPE: u8 = 0x1b;
    let (mut lower, mut upper) = (Charset::Latin1, Charset::Latin1);
    let mut text = String::new();
    while let Some((&byte, tail)) = rest.split_first() {
        rest = tail;
        if byte != ESCAPE {
            let charset = if byte < 0x80 { lower } else { upper };
            if matches!(charset, Charset::UnknownDouble) {
                rest = rest.get(1..).unwrap_or_default();
            }
            text.push(charset.decode(byte).unwrap_or(char::REPLACEMENT_CHARACTER));
            continue;
        }
        let Some(end) = rest.iter().position(|byte| *byte >= 0x30) else { break };
        let (sequence, tail) = rest.split_at(end + 1);
        rest = tail;
        match sequence {
            b"%G" => {
                let end = memchr::memchr(ESCAPE, rest).unwrap_or(rest.len());
                let (utf8, tail) = rest.split_at(end);
                text.push_str(&String::from_utf8_lossy(utf8));
                rest = tail;
            }
            [b'(', _] => lower = Charset::Latin1,
            [b'-', name] => upper = Charset::of_upper_half(*name),
            [b')', _] => upper = Charset::UnknownSingle,
            [b'$', b'(', _] => lower = Charset::UnknownDouble,
            [b'$', b')', _] => upper = Charset::UnknownDouble,
            _ => {}
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fuzz::Fuzz;

    #[test]
    fn compound_text_switches_character_sets() {
        let bytes =
            b"\xc5 \x1b-B\xa3\xf3 \x1b-L\xb6 \x1b%G\xe2\x9c\x93\x1b%@ \x1b$(B\x43\x66\x1b(B!";
        assert_eq!(decode_compound(bytes), "Å Łó Ж ✓ \u{fffd}!");
        for end in 0..bytes.len() {
            assert!(decode_compound(&bytes[..end]).chars().count() <= end);
        }
    }

    #[test]
    fn fuzzed_compound_text_has_no_more_characters_than_bytes() {
        let sample = b"\xc5\x1b-B\xa3\x1b-F\xe1\x1b%G\xe2\x9c\x93\x1b%@\x1b$)A\xb0\xa1\x1b(B!";
        Fuzz::of([sample]).bytes(|bytes| {
            assert!(decode_compound(bytes).chars().count() <= bytes.len());
            true
        });
    }
}
