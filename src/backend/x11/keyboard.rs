//! The live keymap, and the spare keys that glass binds in it.

use std::collections::HashMap;

use x11rb::protocol::xkb::{
    self, ConnectionExt as _, EventType, GetMapReply, GetStateReply, Group, ID, KeySymMap, KeyType,
    MapPart, SelectEventsAux,
};
use x11rb::protocol::xproto::{ConnectionExt as _, KEY_RELEASE_EVENT, ModMask};
use x11rb::protocol::xtest::ConnectionExt as _;

use super::link::{Link, Outcome};
use crate::Error;
use crate::backend::keymap::{Keymap, Plan, portable};
use crate::backend::{KeyCode, Keystroke};
use crate::input::Keysym;

/// A key code that no keyboard has.
const NO_KEY: u8 = 8;

/// The display's keymap, as glass last read it.
pub(super) struct Keyboard {
    keymap: Keymap,
    /// Whether media keys may be taken as spares too, since no person uses this keyboard.
    private: bool,
    /// The locks and group that `keymap` was read for; `None` if it is out of date.
    read_for: Option<(ModMask, Group)>,
    caps_keys: Vec<KeyCode>,
}

impl Keyboard {
    pub(super) fn new(link: &Link, private: bool) -> Outcome<Self> {
        link.require_extension(xkb::X11_EXTENSION_NAME)?;
        link.require_extension(x11rb::protocol::xtest::X11_EXTENSION_NAME)?;
        link.conn.xkb_use_extension(1, 0)?.reply()?;
        let events = EventType::NEW_KEYBOARD_NOTIFY | EventType::MAP_NOTIFY;
        let (none, aux) = (EventType::default(), SelectEventsAux::new());
        link.conn.xkb_select_events(core(), none, events, parts(), parts(), &aux)?;
        if private {
            make_ours_current(link)?;
        }
        Ok(Self { keymap: Keymap::default(), private, read_for: None, caps_keys: Vec::new() })
    }

    pub(super) fn keymap_changed(&mut self) {
        self.read_for = None;
    }

    /// The state of the keyboard that glass types on. Its keymap events so far can then be read.
    pub(super) fn state(&self, link: &Link) -> Outcome<GetStateReply> {
        if !self.private {
            make_ours_current(link)?;
        }
        Ok(link.conn.xkb_get_state(core())?.reply()?)
    }

    pub(super) fn is_caps_lock(&self, key: KeyCode) -> bool {
        self.caps_keys.contains(&key)
    }

    /// Plans the keystrokes for `symbols`, and binds the spare keys that the plan needs. Its
    /// strokes hold for Caps Lock being off.
    pub(super) fn plan(
        &mut self,
        link: &Link,
        state: &GetStateReply,
        symbols: &[Keysym],
        rebind: bool,
    ) -> Outcome<Plan> {
        self.refresh(link, state)?;
        let plan = self.keymap.plan(symbols, rebind);
        if rebind && plan.strokes.is_empty() && !symbols.is_empty() {
            let message = "the display's keymap lacks this character and has no spare key; \
                           paste the text, or use a private display";
            return Err(Error::unsupported(message).into());
        }
        bind(link, plan.bindings.clone())?;
        Ok(plan)
    }

    /// Empties the keys that still hold what glass bound to them.
    pub(super) fn unbind(&mut self, link: &Link) -> Outcome {
        if self.keymap.bindings().next().is_none() {
            return Ok(());
        }
        self.read_for = None;
        self.refresh(link, &self.state(link)?)?;
        bind(link, self.keymap.bindings().map(|(key, _)| (key, Keysym::NoSymbol)).collect())?;
        link.sync()
    }

    fn refresh(&mut self, link: &Link, state: &GetStateReply) -> Outcome {
        let locks = state.locked_mods.remove(ModMask::LOCK);
        if self.read_for == Some((locks, state.group)) {
            return Ok(());
        }
        let (none, no_mods) = (MapPart::default(), xkb::VMod::default());
        let map = link.conn.xkb_get_map(
            core(),
            parts(),
            none,
            0,
            0,
            0,
            0,
            0,
            0,
            0,
            0,
            no_mods,
            0,
            0,
            0,
            0,
            0,
            0,
        )?;
        let layout = Layout::new(map.reply()?, state.group);
        let lent: HashMap<_, _> = self.keymap.bindings().collect();
        let mut spares = Vec::new();
        let mut fixed = Vec::new();
        for (key, entry) in &layout.keys {
            let holds = |symbol: Keysym| entry.syms.first() == Some(&portable(symbol).raw());
            let lent = lent.get(key).copied().filter(|symbol| holds(*symbol));
            let free = self.private || lent.is_some() || entry.syms.iter().all(|sym| *sym == 0);
            if free && is_harmless(*key) && !layout.modifiers.contains_key(key) {
                spares.push((*key, lent));
            } else {
                fixed.push((*key, entry));
            }
        }
        let shift = layout.modifier(Keysym::Shift_L).or(layout.modifier(Keysym::Shift_R));
        let alt_gr = layout.modifier(Keysym::ISO_Level3_Shift);
        let mut strokes = Vec::new();
        // Low key codes come first: they are the main block, which is where a person would type.
        for choices in [[&[][..], &[shift]], [&[alt_gr], &[alt_gr, shift]]] {
            for ((key, entry), held) in fixed.iter().flat_map(|key| choices.map(|held| (key, held)))
            {
                let Some(held) = held.iter().copied().collect::<Option<Vec<_>>>() else { continue };
                let mods = held.iter().fold(locks, |mods, (_, mask)| mods | *mask);
                let levels = held.iter().map(|(key, _)| *key).collect();
                let symbol = layout.symbol(entry, mods);
                strokes.extend(symbol.map(|symbol| (symbol, Keystroke { levels, key: *key })));
            }
        }
        self.caps_keys = layout.keys_of(Keysym::Caps_Lock).collect();
        self.keymap.load(strokes, spares);
        self.read_for = Some((locks, state.group));
        Ok(())
    }
}

pub(super) fn set_caps_lock(link: &Link, on: bool) -> Outcome {
    let none = ModMask::default();
    let locks = if on { ModMask::LOCK } else { none };
    link.conn.xkb_latch_lock_state(
        core(),
        ModMask::LOCK,
        locks,
        false,
        Group::M1,
        none,
        false,
        0,
    )?;
    Ok(())
}

fn core() -> xkb::DeviceSpec {
    ID::USE_CORE_KBD.into()
}

fn parts() -> MapPart {
    MapPart::KEY_TYPES | MapPart::KEY_SYMS | MapPart::MODIFIER_MAP
}

/// Makes the core keyboard use the keymap of the XTEST device.
///
/// The core keyboard has the keymap of whichever device spoke last. Releasing a key that is not
/// down makes that the XTEST device, and reaches no window.
fn make_ours_current(link: &Link) -> Outcome {
    link.conn.xtest_fake_input(KEY_RELEASE_EVENT, NO_KEY, 0, x11rb::NONE, 0, 0, 0)?;
    Ok(())
}

/// Whether a key is safe to use as a spare.
///
/// Where Chromium does not know a symbol it acts on the physical key. These codes mean nothing
/// to it: they are past the ordinary and editing keys, and not its browser or brightness keys.
fn is_harmless(KeyCode(key): KeyCode) -> bool {
    matches!(key, 93 | 97 | 103 | 120 | 148..=255)
        && !matches!(key, 166 | 167 | 181 | 212 | 232 | 233 | 237 | 238)
}

/// Binds each key to its symbol.
///
/// Every request makes each app read the keymap again, so neighbouring keys share one.
fn bind(link: &Link, mut bindings: Vec<(KeyCode, Keysym)>) -> Outcome {
    bindings.sort_by_key(|(key, _)| key.0);
    for run in bindings.chunk_by(|(left, _), (right, _)| left.0 + 1 == right.0) {
        let [(KeyCode(first), _), ..] = *run else { continue };
        // With one level only, the server would turn a capital into its small letter.
        let symbols: Vec<_> = run.iter().flat_map(|(_, sym)| [portable(*sym).raw(); 2]).collect();
        link.conn.change_keyboard_mapping(run.len() as u8, first as u8, 2, &symbols)?;
    }
    Ok(())
}

/// An XKB keymap, seen in one group.
struct Layout {
    types: Vec<KeyType>,
    keys: Vec<(KeyCode, KeySymMap)>,
    modifiers: HashMap<KeyCode, ModMask>,
    group: u8,
}

impl Layout {
    fn new(reply: GetMapReply, group: Group) -> Self {
        let codes = (u32::from(reply.first_key_sym)..).map(KeyCode);
        let modifiers = reply.map.modmap_rtrn.unwrap_or_default().into_iter();
        Self {
            types: reply.map.types_rtrn.unwrap_or_default(),
            keys: codes.zip(reply.map.syms_rtrn.unwrap_or_default()).collect(),
            modifiers: modifiers.map(|it| (KeyCode(it.keycode.into()), it.mods)).collect(),
            group: group.into(),
        }
    }

    fn symbol(&self, key: &KeySymMap, mods: ModMask) -> Option<Keysym> {
        let group = usize::from(self.group.checked_rem(key.group_info & 0x0f)?);
        let kind = self.types.get(usize::from(*key.kt_index.get(group)?))?;
        let entry = kind.map.iter().find(|it| it.active && it.mods_mask == mods & kind.mods_mask);
        let level = entry.map_or(0, |entry| usize::from(entry.level));
        let symbol = *key.syms.get(group * usize::from(key.width) + level)?;
        (symbol != 0).then(|| Keysym::new(symbol))
    }

    fn keys_of(&self, symbol: Keysym) -> impl Iterator<Item = KeyCode> {
        let gives = move |entry| self.symbol(entry, ModMask::default()) == Some(symbol);
        self.keys.iter().filter(move |(_, entry)| gives(entry)).map(|(key, _)| *key)
    }

    fn modifier(&self, symbol: Keysym) -> Option<(KeyCode, ModMask)> {
        self.keys_of(symbol).find_map(|key| Some((key, *self.modifiers.get(&key)?)))
    }
}
