//! The virtual keyboard's layout: a US keyboard, with two spare levels on each character key.
//!
//! Chromium drops keys that no real keyboard has, and acts on the position of those that are not
//! for characters. So other symbols go where a real layout has them: under AltGr and its like.

use std::collections::HashMap;
use std::fmt::Write;

use crate::backend::keymap::{Keymap, portable};
use crate::backend::{KeyCode, Keystroke};
use crate::input::Keysym as K;

/// How far XKB's key codes, which are used here, lie above the kernel's.
pub(super) const KERNEL_OFFSET: u32 = 8;

const SHIFT: KeyCode = KeyCode(50);
/// The keys that select the spare levels.
const LEVEL_KEYS: [KeyCode; 2] = [KeyCode(92), KeyCode(203)];
/// The offset of a spare on the second level. The [`Keymap`] knows a spare by its key's code, plus
/// this for that level.
const SECOND_LEVEL: u32 = 0x100;

/// The first key of each row, and what the row gives without and with Shift.
const CHARACTERS: [(u32, &str, &str); 4] = [
    (10, "1234567890-=", "!@#$%^&*()_+"),
    (24, "qwertyuiop[]", "QWERTYUIOP{}"),
    (38, "asdfghjkl;'`", "ASDFGHJKL:\"~"),
    (51, "\\zxcvbnm,./", "|ZXCVBNM<>?"),
];

/// Each modifier key, and the name and bit of its modifier. No key locks.
const MODIFIERS: [(KeyCode, K, &str, u32); 10] = [
    (SHIFT, K::Shift_L, "Shift", 0),
    (KeyCode(62), K::Shift_R, "Shift", 0),
    (KeyCode(37), K::Control_L, "Control", 2),
    (KeyCode(105), K::Control_R, "Control", 2),
    (KeyCode(64), K::Alt_L, "Mod1", 3),
    (KeyCode(108), K::Alt_R, "Mod1", 3),
    (LEVEL_KEYS[1], K::ISO_Level5_Shift, "Mod3", 5),
    (KeyCode(133), K::Super_L, "Mod4", 6),
    (KeyCode(134), K::Super_R, "Mod4", 6),
    (LEVEL_KEYS[0], K::ISO_Level3_Shift, "Mod5", 7),
];

const TAB: KeyCode = KeyCode(23);

/// Runs of neighbouring keys that have one symbol each.
const OTHERS: &[(u32, &[K])] = &[
    (9, &[K::Escape]),
    (22, &[K::BackSpace]),
    (36, &[K::Return]),
    (63, &[K::KP_Multiply]),
    (65, &[K::space, K::Caps_Lock, K::F1, K::F2, K::F3, K::F4, K::F5, K::F6, K::F7, K::F8]),
    (75, &[K::F9, K::F10, K::Num_Lock, K::Scroll_Lock, K::KP_7, K::KP_8, K::KP_9]),
    (82, &[K::KP_Subtract, K::KP_4, K::KP_5, K::KP_6, K::KP_Add, K::KP_1, K::KP_2, K::KP_3]),
    (90, &[K::KP_0, K::KP_Decimal]),
    (95, &[K::F11, K::F12]),
    (104, &[K::KP_Enter]),
    (106, &[K::KP_Divide, K::Print]),
    (110, &[K::Home, K::Up, K::Page_Up, K::Left, K::Right, K::End, K::Down, K::Page_Down]),
    (118, &[K::Insert, K::Delete]),
    (121, &[K::XF86_AudioMute, K::XF86_AudioLowerVolume, K::XF86_AudioRaiseVolume]),
    (125, &[K::KP_Equal]),
    (127, &[K::Pause]),
    (135, &[K::Menu, K::Cancel, K::Redo]),
    (139, &[K::Undo]),
    (146, &[K::Help]),
    (166, &[K::XF86_Back, K::XF86_Forward]),
    (171, &[K::XF86_AudioNext, K::XF86_AudioPlay, K::XF86_AudioPrev, K::XF86_AudioStop]),
    (191, &[K::F13, K::F14, K::F15, K::F16, K::F17, K::F18, K::F19, K::F20, K::F21, K::F22]),
    (201, &[K::F23, K::F24]),
];

/// The types and compatibility sections of the keymap. X servers insist on the first four types,
/// and Qt on a name for each level.
const RULES: &str = r#"xkb_types "glass" {
virtual_modifiers NumLock, Alt, Super, LevelThree, LevelFive;
type "ONE_LEVEL" { modifiers = none; level_name[1] = "1"; };
type "TWO_LEVEL" { modifiers = Shift; map[Shift] = 2; level_name[1] = "1"; level_name[2] = "2"; };
type "ALPHABETIC" { modifiers = Shift + Lock; map[Shift] = 2; map[Lock] = 2; level_name[1] = "1"; level_name[2] = "2"; };
type "KEYPAD" { modifiers = Shift; map[Shift] = 2; level_name[1] = "1"; level_name[2] = "2"; };
type "CHARACTER" {
modifiers = Shift + Mod3 + Mod5;
map[Shift] = 2; map[Mod5] = 3; map[Shift + Mod5] = 3; map[Mod3] = 4; map[Shift + Mod3] = 4;
level_name[1] = "1"; level_name[2] = "2"; level_name[3] = "3"; level_name[4] = "4";
};
};
xkb_compatibility "glass" {
virtual_modifiers NumLock, Alt, Super, LevelThree, LevelFive;
interpret Alt_L + AnyOf(all) { virtualModifier = Alt; action = SetMods(modifiers = modMapMods); };
interpret Super_L + AnyOf(all) { virtualModifier = Super; action = SetMods(modifiers = modMapMods); };
interpret ISO_Level3_Shift + AnyOf(all) { virtualModifier = LevelThree; action = SetMods(modifiers = modMapMods); };
interpret ISO_Level5_Shift + AnyOf(all) { virtualModifier = LevelFive; action = SetMods(modifiers = modMapMods); };
interpret Any + AnyOf(all) { action = SetMods(modifiers = modMapMods); };
};
"#;

/// The keyboard's layout, with the symbols that are bound to its spare levels.
pub(super) struct Layout(Keymap);

impl Layout {
    pub(super) fn new() -> Self {
        let strokes = fixed_keys().flat_map(|(key, symbols)| {
            let stroke = move |(symbol, levels)| (symbol, Keystroke { levels, key });
            symbols.into_iter().zip([Vec::new(), vec![SHIFT]]).map(stroke)
        });
        let spares = [0, SECOND_LEVEL]
            .into_iter()
            .flat_map(|level| character_keys().map(move |(key, _)| (KeyCode(key.0 + level), None)));
        let mut keymap = Keymap::default();
        keymap.load(strokes, spares);
        Self(keymap)
    }

    /// Plans keystrokes as `Input::keystrokes` does, and says whether the layout has changed for
    /// them.
    pub(super) fn plan(&mut self, symbols: &[K], rebind: bool) -> (Vec<Keystroke>, bool) {
        let plan = self.0.plan(symbols, rebind);
        let lent: HashMap<_, _> = self.0.bindings().collect();
        let press = |(stroke, symbol): (Keystroke, &K)| {
            if lent.get(&stroke.key) != Some(symbol) {
                return stroke;
            }
            let [first, second] = LEVEL_KEYS;
            let level = if stroke.key.0 < SECOND_LEVEL { first } else { second };
            Keystroke { levels: vec![level], key: KeyCode(stroke.key.0 % SECOND_LEVEL) }
        };
        (plan.strokes.into_iter().zip(symbols).map(press).collect(), !plan.bindings.is_empty())
    }

    /// The symbol that is lent to `key` on the level that `level_key` selects.
    pub(super) fn lent(&self, level_key: KeyCode, key: KeyCode) -> Option<K> {
        let level = LEVEL_KEYS.iter().position(|it| *it == level_key)? as u32;
        let spare = KeyCode(key.0 + level * SECOND_LEVEL);
        self.0.bindings().find(|(it, _)| *it == spare).map(|(_, symbol)| symbol)
    }

    /// The layout as an XKB keymap.
    pub(super) fn text(&self) -> String {
        let lent: HashMap<_, _> = self.0.bindings().collect();
        let (mut codes, mut keys) = (String::new(), String::new());
        for (KeyCode(code), mut symbols) in fixed_keys() {
            let mut kind = if symbols.len() == 1 { "ONE_LEVEL" } else { "TWO_LEVEL" };
            if character_keys().any(|(key, _)| key.0 == code) {
                let spare = |level| lent.get(&KeyCode(code + level)).copied().map(portable);
                symbols.extend([0, SECOND_LEVEL].map(|it| spare(it).unwrap_or(K::NoSymbol)));
                kind = "CHARACTER";
            }
            let name = |symbol: &K| match symbol.raw() {
                0 => "NoSymbol".to_owned(),
                raw => format!("{raw:#x}"),
            };
            let symbols = symbols.iter().map(name).collect::<Vec<_>>().join(", ");
            let _ = writeln!(codes, "<K{code}> = {code};");
            let _ = writeln!(keys, "key <K{code}> {{ type = \"{kind}\", [ {symbols} ] }};");
        }
        for (KeyCode(code), _, modifier, _) in MODIFIERS {
            let _ = writeln!(keys, "modifier_map {modifier} {{ <K{code}> }};");
        }
        format!(
            "xkb_keymap {{\nxkb_keycodes \"glass\" {{\nminimum = 8;\nmaximum = 255;\n{codes}\
             indicator 1 = \"Caps Lock\";\n}};\n{RULES}\
             xkb_symbols \"glass\" {{\nname[Group1] = \"English (US)\";\n{keys}}};\n}};\n"
        )
    }
}

/// The modifier bit that `key` sets while it is down, if any.
pub(super) fn modifier_mask(key: KeyCode) -> u32 {
    MODIFIERS.iter().find(|modifier| modifier.0 == key).map_or(0, |modifier| 1 << modifier.3)
}

fn character_keys() -> impl Iterator<Item = (KeyCode, Vec<K>)> {
    CHARACTERS.into_iter().flat_map(|(first, plain, shifted)| {
        let symbols = plain.chars().zip(shifted.chars());
        (first..).map(KeyCode).zip(symbols.map(|(a, b)| vec![K::from_char(a), K::from_char(b)]))
    })
}

/// Every key, with its symbol and perhaps another for Shift.
fn fixed_keys() -> impl Iterator<Item = (KeyCode, Vec<K>)> {
    let others = OTHERS.iter().flat_map(|&(first, symbols)| {
        (first..).map(KeyCode).zip(symbols.iter().map(|symbol| vec![*symbol]))
    });
    let modifiers = MODIFIERS.map(|(key, symbol, ..)| (key, vec![symbol]));
    character_keys().chain(others).chain(modifiers).chain([(TAB, vec![K::Tab, K::ISO_Left_Tab])])
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn no_key_is_defined_twice_and_ascii_needs_no_spare() {
        let mut seen = HashSet::new();
        assert!(fixed_keys().all(|(key, _)| seen.insert(key)));
        let ascii: Vec<_> = (' '..='~').map(K::from_char).collect();
        let (strokes, changed) = Layout::new().plan(&ascii, false);
        assert_eq!((strokes.len(), changed), (ascii.len(), false));
    }

    #[test]
    fn a_key_keeps_its_own_symbol_while_its_spares_are_lent() {
        let (strokes, changed) = Layout::new().plan(&['é', '1'].map(K::from_char), false);
        let stroke = |levels| Keystroke { levels, key: KeyCode(10) };
        assert_eq!(strokes, [stroke(vec![LEVEL_KEYS[0]]), stroke(Vec::new())]);
        assert!(changed);
    }
}
