//! Keys as a page knows them, on a US keyboard that has a spare key for everything else.

use crate::input::Keysym;

pub(super) const ALT: u8 = 1;
pub(super) const CTRL: u8 = 2;
pub(super) const META: u8 = 4;
pub(super) const SHIFT: u8 = 8;

/// The symbol, `KeyboardEvent.key` and `code`, and the Windows key code.
const NAMED: &[(Keysym, &str, &str, u32)] = &[
    (Keysym::BackSpace, "Backspace", "Backspace", 8),
    (Keysym::Tab, "Tab", "Tab", 9),
    (Keysym::Return, "Enter", "Enter", 13),
    (Keysym::KP_Enter, "Enter", "NumpadEnter", 13),
    (Keysym::Shift_L, "Shift", "ShiftLeft", 16),
    (Keysym::Shift_R, "Shift", "ShiftRight", 16),
    (Keysym::Control_L, "Control", "ControlLeft", 17),
    (Keysym::Control_R, "Control", "ControlRight", 17),
    (Keysym::Alt_L, "Alt", "AltLeft", 18),
    (Keysym::Alt_R, "Alt", "AltRight", 18),
    (Keysym::Pause, "Pause", "Pause", 19),
    (Keysym::Caps_Lock, "CapsLock", "CapsLock", 20),
    (Keysym::Escape, "Escape", "Escape", 27),
    (Keysym::Page_Up, "PageUp", "PageUp", 33),
    (Keysym::Page_Down, "PageDown", "PageDown", 34),
    (Keysym::End, "End", "End", 35),
    (Keysym::Home, "Home", "Home", 36),
    (Keysym::Left, "ArrowLeft", "ArrowLeft", 37),
    (Keysym::Up, "ArrowUp", "ArrowUp", 38),
    (Keysym::Right, "ArrowRight", "ArrowRight", 39),
    (Keysym::Down, "ArrowDown", "ArrowDown", 40),
    (Keysym::Print, "PrintScreen", "PrintScreen", 44),
    (Keysym::Insert, "Insert", "Insert", 45),
    (Keysym::Delete, "Delete", "Delete", 46),
    (Keysym::Super_L, "Meta", "MetaLeft", 91),
    (Keysym::Super_R, "Meta", "MetaRight", 92),
    (Keysym::Menu, "ContextMenu", "ContextMenu", 93),
    (Keysym::Num_Lock, "NumLock", "NumLock", 144),
    (Keysym::Scroll_Lock, "ScrollLock", "ScrollLock", 145),
];

/// The plain and shifted character, the code and the Windows key code.
const PUNCTUATION: &[(char, char, &str, u32)] = &[
    (' ', ' ', "Space", 32),
    (';', ':', "Semicolon", 186),
    ('=', '+', "Equal", 187),
    (',', '<', "Comma", 188),
    ('-', '_', "Minus", 189),
    ('.', '>', "Period", 190),
    ('/', '?', "Slash", 191),
    ('`', '~', "Backquote", 192),
    ('[', '{', "BracketLeft", 219),
    ('\\', '|', "Backslash", 220),
    (']', '}', "BracketRight", 221),
    ('\'', '"', "Quote", 222),
];
const SHIFTED_DIGITS: &str = ")!@#$%^&*(";

#[derive(Debug, Default, PartialEq)]
pub(super) struct Key {
    pub key: String,
    pub code: String,
    pub number: u32,
    /// What it types.
    pub text: String,
    pub needs_shift: bool,
    /// The bit that it sets while it is held.
    pub modifier: u8,
}

impl Key {
    /// The key for `symbol`, or `None` if pages have no name for it.
    pub(super) fn of(symbol: Keysym, is_shifted: bool) -> Option<Self> {
        if let Some(&(_, key, code, number)) = NAMED.iter().find(|(known, ..)| *known == symbol) {
            let modifiers = [("Alt", ALT), ("Control", CTRL), ("Meta", META), ("Shift", SHIFT)];
            let modifier = modifiers.iter().find(|(name, _)| *name == key).map_or(0, |it| it.1);
            let text = if key == "Enter" { "\r" } else { "" }.to_owned();
            let (key, code) = (key.to_owned(), code.to_owned());
            return Some(Self { key, code, number, text, needs_shift: false, modifier });
        }
        if let Some(index) = symbol.raw().checked_sub(Keysym::F1.raw()).filter(|index| *index < 24)
        {
            let key = format!("F{}", index + 1);
            return Some(Self { code: key.clone(), key, number: 112 + index, ..Self::default() });
        }
        let typed = symbol.key_char().filter(|typed| !typed.is_control())?;
        let digit = || {
            let mut digits = ('0'..='9').zip(SHIFTED_DIGITS.chars());
            let (plain, shifted) = digits.find(|&(a, b)| a == typed || b == typed)?;
            Some((plain, shifted, format!("Digit{plain}"), plain.into()))
        };
        let mark = || {
            let found = PUNCTUATION.iter().find(|&&(a, b, ..)| a == typed || b == typed);
            found.map(|&(plain, shifted, code, number)| (plain, shifted, code.to_owned(), number))
        };
        let upper = typed.to_ascii_uppercase();
        let (plain, shifted, code, number) = match typed.is_ascii_alphabetic() {
            true => (typed.to_ascii_lowercase(), upper, format!("Key{upper}"), upper.into()),
            false => digit().or_else(mark).unwrap_or((typed, typed, String::new(), 0)),
        };
        let key = if is_shifted { shifted } else { typed }.to_string();
        Some(Self {
            text: key.clone(),
            key,
            code,
            number,
            needs_shift: typed != plain,
            modifier: 0,
        })
    }
}
