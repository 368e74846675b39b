//! Which keys make a symbol. Nothing here calls Windows.

use windows::Win32::UI::Input::KeyboardAndMouse::*;

use crate::input::Keysym;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Key {
    /// A key of the keyboard. Without `extended`, an arrow is the keypad's, and loses its Shift
    /// while Num Lock is on.
    Real { code: VIRTUAL_KEY, scan: u16, extended: bool },
    /// A UTF-16 unit, which reaches the app as text with no key.
    Unit(u16),
}

impl Key {
    #[cfg(test)]
    pub(super) fn plain(code: VIRTUAL_KEY) -> Self {
        Self::Real { code, scan: 0, extended: false }
    }

    pub(super) fn is(self, wanted: VIRTUAL_KEY) -> bool {
        matches!(self, Self::Real { code, .. } if code == wanted)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Position {
    pub code: VIRTUAL_KEY,
    pub shifted: bool,
}

pub(super) trait Layout {
    /// Where a character is, unless it takes more than Shift.
    fn position(&self, unit: u16) -> Option<Position>;

    /// Whether that key types it now: it is no dead key, and neither Caps Lock nor an input
    /// method would change it.
    fn types(&self, position: Position, unit: u16) -> bool;

    fn scan_code(&self, code: VIRTUAL_KEY) -> u16;
}

const ORDINARY: &[(Keysym, VIRTUAL_KEY)] = &[
    (Keysym::Return, VK_RETURN),
    (Keysym::Tab, VK_TAB),
    (Keysym::BackSpace, VK_BACK),
    (Keysym::Escape, VK_ESCAPE),
    (Keysym::Shift_L, VK_LSHIFT),
    (Keysym::Shift_R, VK_RSHIFT),
    (Keysym::Control_L, VK_LCONTROL),
    (Keysym::Alt_L, VK_LMENU),
    (Keysym::Caps_Lock, VK_CAPITAL),
    (Keysym::Scroll_Lock, VK_SCROLL),
    (Keysym::Pause, VK_PAUSE),
    (Keysym::Clear, VK_CLEAR),
    (Keysym::Help, VK_HELP),
    (Keysym::KP_Add, VK_ADD),
    (Keysym::KP_Subtract, VK_SUBTRACT),
    (Keysym::KP_Multiply, VK_MULTIPLY),
    (Keysym::KP_Decimal, VK_DECIMAL),
    (Keysym::KP_Separator, VK_SEPARATOR),
    (Keysym::KP_Left, VK_LEFT),
    (Keysym::KP_Right, VK_RIGHT),
    (Keysym::KP_Up, VK_UP),
    (Keysym::KP_Down, VK_DOWN),
    (Keysym::KP_Home, VK_HOME),
    (Keysym::KP_End, VK_END),
    (Keysym::KP_Page_Up, VK_PRIOR),
    (Keysym::KP_Page_Down, VK_NEXT),
    (Keysym::KP_Insert, VK_INSERT),
    (Keysym::KP_Delete, VK_DELETE),
];

const EXTENDED: &[(Keysym, VIRTUAL_KEY)] = &[
    (Keysym::Left, VK_LEFT),
    (Keysym::Right, VK_RIGHT),
    (Keysym::Up, VK_UP),
    (Keysym::Down, VK_DOWN),
    (Keysym::Home, VK_HOME),
    (Keysym::End, VK_END),
    (Keysym::Page_Up, VK_PRIOR),
    (Keysym::Page_Down, VK_NEXT),
    (Keysym::Insert, VK_INSERT),
    (Keysym::Delete, VK_DELETE),
    (Keysym::Control_R, VK_RCONTROL),
    (Keysym::Alt_R, VK_RMENU),
    (Keysym::ISO_Level3_Shift, VK_RMENU),
    (Keysym::Menu, VK_APPS),
    (Keysym::Print, VK_SNAPSHOT),
    (Keysym::Break, VK_CANCEL),
    (Keysym::Num_Lock, VK_NUMLOCK),
    (Keysym::KP_Divide, VK_DIVIDE),
    (Keysym::KP_Enter, VK_RETURN),
    (Keysym::XF86_Back, VK_BROWSER_BACK),
    (Keysym::XF86_Forward, VK_BROWSER_FORWARD),
    (Keysym::XF86_Refresh, VK_BROWSER_REFRESH),
    (Keysym::XF86_AudioPlay, VK_MEDIA_PLAY_PAUSE),
    (Keysym::XF86_AudioStop, VK_MEDIA_STOP),
    (Keysym::XF86_AudioNext, VK_MEDIA_NEXT_TRACK),
    (Keysym::XF86_AudioPrev, VK_MEDIA_PREV_TRACK),
];

/// The key for a symbol that is the same on every layout, and whether it is an extended one.
fn fixed(symbol: Keysym) -> Option<(VIRTUAL_KEY, bool)> {
    let listed = |keys: &[(Keysym, VIRTUAL_KEY)]| Some(keys.iter().find(|it| it.0 == symbol)?.1);
    let counted = |first: Keysym, count: u32, code: VIRTUAL_KEY| {
        let index = symbol.raw().checked_sub(first.raw()).filter(|index| *index < count)?;
        Some(VIRTUAL_KEY(code.0 + index as u16))
    };
    let ordinary = (listed(ORDINARY))
        .or_else(|| counted(Keysym::F1, 24, VK_F1))
        .or_else(|| counted(Keysym::KP_0, 10, VK_NUMPAD0));
    ordinary.map(|code| (code, false)).or_else(|| Some((listed(EXTENDED)?, true)))
}

fn character(symbol: Keysym) -> Result<char> {
    if [Keysym::Super_L, Keysym::Super_R].contains(&symbol) {
        return Err(for_the_shell());
    }
    symbol.key_char().filter(|c| !c.is_control()).ok_or_else(|| {
        let name = symbol.name().unwrap_or_default().replace("XK_", "");
        Error::unsupported(format!("Windows has no key {name}"))
    })
}

fn for_the_shell() -> Error {
    Error::unsupported("Windows keeps this key to itself, so it would never reach the app")
}

/// Refuses a symbol that no layout could give the app.
pub(super) fn check(symbol: Keysym) -> Result<()> {
    if fixed(symbol).is_some() { Ok(()) } else { character(symbol).map(drop) }
}

/// The keys to press for `symbol` in addition to those that are `held`.
pub(super) fn plan(symbol: Keysym, held: &[Key], layout: &dyn Layout) -> Result<Vec<Key>> {
    let holds = |keys: [VIRTUAL_KEY; 2]| held.iter().any(|it| keys.iter().any(|key| it.is(*key)));
    let (shift, ctrl) = (holds([VK_LSHIFT, VK_RSHIFT]), holds([VK_LCONTROL, VK_RCONTROL]));
    let alt = holds([VK_LMENU, VK_RMENU]);
    let key = |code, extended| Key::Real { code, scan: layout.scan_code(code), extended };
    if let Some((code, extended)) = fixed(symbol) {
        return match code {
            VK_TAB if alt => Err(for_the_shell()),
            VK_ESCAPE if alt || ctrl => Err(for_the_shell()),
            VK_DELETE if alt && ctrl => Err(for_the_shell()),
            _ => Ok(vec![key(code, extended)]),
        };
    }
    let character = character(symbol)?;
    let unit = u16::try_from(character).ok();
    let on_layout = unit.and_then(|unit| layout.position(unit));
    let position = match shift || ctrl || alt {
        // A Cyrillic or Greek layout has no Latin letters, but their keys still make shortcuts.
        true => on_layout.or(character.is_ascii_alphanumeric().then(|| Position {
            code: VIRTUAL_KEY(character.to_ascii_uppercase() as u16),
            shifted: false,
        })),
        false => on_layout.filter(|&at| unit.is_some_and(|unit| layout.types(at, unit))),
    };
    match position {
        Some(Position { code, shifted: true }) if !shift => {
            Ok(vec![key(VK_LSHIFT, false), key(code, false)])
        }
        Some(Position { code, .. }) => Ok(vec![key(code, false)]),
        None if ctrl || alt => {
            Err(Error::unsupported("the app's keyboard layout has no key for this shortcut"))
        }
        None => Ok(character.encode_utf16(&mut [0; 2]).iter().map(|it| Key::Unit(*it)).collect()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Has `a`, `A` and a dead `^`.
    struct Tiny {
        caps_lock: bool,
    }

    impl Layout for Tiny {
        fn position(&self, unit: u16) -> Option<Position> {
            let (code, shifted) = match char::from_u32(unit.into())? {
                'a' => (VK_A, false),
                'A' => (VK_A, true),
                '^' => (VK_OEM_5, false),
                _ => return None,
            };
            Some(Position { code, shifted })
        }

        fn types(&self, position: Position, _: u16) -> bool {
            position.code == VK_A && !self.caps_lock
        }

        fn scan_code(&self, _: VIRTUAL_KEY) -> u16 {
            0
        }
    }

    fn keys(symbol: Keysym, held: &[VIRTUAL_KEY], caps_lock: bool) -> Result<Vec<Key>> {
        let held: Vec<_> = held.iter().copied().map(Key::plain).collect();
        plan(symbol, &held, &Tiny { caps_lock })
    }

    #[test]
    fn text_takes_a_real_key_only_where_that_types_it() {
        assert_eq!(keys(Keysym::A, &[], false).unwrap(), [VK_LSHIFT, VK_A].map(Key::plain));
        assert_eq!(keys(Keysym::a, &[], true).unwrap(), [Key::Unit(0x61)]);
        assert_eq!(keys(Keysym::asciicircum, &[], false).unwrap(), [Key::Unit(0x5e)]);
        let emoji = keys(Keysym::new(0x0101_f600), &[], false).unwrap();
        assert_eq!(emoji, [Key::Unit(0xd83d), Key::Unit(0xde00)]);
    }

    #[test]
    fn a_shortcut_always_takes_a_real_key() {
        assert_eq!(keys(Keysym::a, &[VK_LCONTROL], true).unwrap(), [Key::plain(VK_A)]);
        assert_eq!(keys(Keysym::s, &[VK_LCONTROL], false).unwrap(), [Key::plain(VK_S)]);
        assert_eq!(keys(Keysym::A, &[VK_LSHIFT], false).unwrap(), [Key::plain(VK_A)]);
        assert!(keys(Keysym::eacute, &[VK_LMENU], false).is_err());
    }

    #[test]
    fn what_the_shell_would_take_is_refused() {
        assert!(check(Keysym::Super_L).is_err());
        assert!(keys(Keysym::Tab, &[VK_LMENU], false).is_err());
        assert!(keys(Keysym::Escape, &[VK_LCONTROL, VK_LSHIFT], false).is_err());
        assert_eq!(keys(Keysym::F4, &[VK_LMENU], false).unwrap(), [Key::plain(VK_F4)]);
    }
}
