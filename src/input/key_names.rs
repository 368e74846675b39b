//! The names that keys go by.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::Keysym;

const ALIASES: &[(&str, Keysym)] = &[
    ("enter", Keysym::Return),
    ("esc", Keysym::Escape),
    ("del", Keysym::Delete),
    ("ins", Keysym::Insert),
    ("bs", Keysym::BackSpace),
    ("bksp", Keysym::BackSpace),
    ("spacebar", Keysym::space),
    ("pageup", Keysym::Page_Up),
    ("pgup", Keysym::Page_Up),
    ("pagedown", Keysym::Page_Down),
    ("pgdn", Keysym::Page_Down),
    ("pgdown", Keysym::Page_Down),
    ("arrowup", Keysym::Up),
    ("arrowdown", Keysym::Down),
    ("arrowleft", Keysym::Left),
    ("arrowright", Keysym::Right),
    ("contextmenu", Keysym::Menu),
    ("apps", Keysym::Menu),
    ("printscreen", Keysym::Print),
    ("prtsc", Keysym::Print),
    ("dot", Keysym::period),
    ("dash", Keysym::minus),
    ("equals", Keysym::equal),
    ("quote", Keysym::apostrophe),
    ("backquote", Keysym::grave),
    ("backtick", Keysym::grave),
    ("altgr", Keysym::ISO_Level3_Shift),
    ("numpadenter", Keysym::KP_Enter),
    ("back", Keysym::XF86_Back),
    ("homepage", Keysym::XF86_HomePage),
    ("appswitch", Keysym::XF86_TaskPane),
    ("volumeup", Keysym::XF86_AudioRaiseVolume),
    ("volumedown", Keysym::XF86_AudioLowerVolume),
];

/// X11's names for Latin-1, function and media keys, then the aliases.
static KEYS: LazyLock<HashMap<String, Keysym>> = LazyLock::new(|| {
    let symbols = (0x20..=0xff).chain(0xfe20..=0xfe20).chain(0xff00..=0xffff);
    let mut keys: HashMap<_, _> = symbols
        .chain(0x1008_ff00..=0x1008_ffff)
        .map(Keysym::new)
        .filter_map(|symbol| Some((fold(&symbol.name()?.replace("XK_", "")), symbol)))
        .collect();
    keys.extend(ALIASES.iter().map(|&(name, symbol)| (name.to_owned(), symbol)));
    keys
});

/// Normalises a name by dropping case and separators: `Page_Down`, `pagedown` and `Page Down` are
/// one name.
fn fold(name: &str) -> String {
    name.chars().filter(|c| !matches!(c, '_' | '-' | ' ')).flat_map(char::to_lowercase).collect()
}

pub(super) fn find(name: &str) -> Option<Keysym> {
    KEYS.get(&fold(name)).copied()
}

pub(super) fn nearest(name: &str) -> Option<&'static str> {
    crate::text::nearest(&fold(name), KEYS.keys().map(String::as_str))
}
