//! Finds keys for symbols, and binds spare keys to the symbols that a layout lacks.

use std::collections::HashMap;

use super::{KeyCode, Keystroke};
use crate::input::Keysym;

/// A keyboard layout and its spare keys.
#[derive(Default)]
pub(super) struct Keymap {
    layout: HashMap<Keysym, Keystroke>,
    spares: Vec<Spare>,
    /// Counts the symbols planned so far.
    clock: u64,
}

/// A key that the layout leaves unused, and the symbol that is bound to it for now.
struct Spare {
    key: KeyCode,
    symbol: Option<Keysym>,
    last_used: u64,
}

/// How to type a run of symbols.
#[derive(Debug, Default)]
pub(super) struct Plan {
    /// The bindings to make before the first stroke is sent, each on every level of its key.
    pub bindings: Vec<(KeyCode, Keysym)>,
    pub strokes: Vec<Keystroke>,
}

impl Keymap {
    /// Replaces the layout and the spare keys, each of which comes with the symbol bound to it.
    ///
    /// The layout's first stroke for a symbol wins. Keys that stay spare keep their age.
    pub(super) fn load(
        &mut self,
        layout: impl IntoIterator<Item = (Keysym, Keystroke)>,
        spares: impl IntoIterator<Item = (KeyCode, Option<Keysym>)>,
    ) {
        self.layout.clear();
        for (symbol, stroke) in layout {
            self.layout.entry(symbol).or_insert(stroke);
        }
        let age =
            |key| self.spares.iter().find(|old| old.key == key).map_or(0, |old| old.last_used);
        let spare = |(key, symbol)| Spare { key, symbol, last_used: age(key) };
        self.spares = spares.into_iter().map(spare).collect();
    }

    /// The spare keys that are bound to a symbol.
    pub(super) fn bindings(&self) -> impl Iterator<Item = (KeyCode, Keysym)> {
        self.spares.iter().filter_map(|spare| Some((spare.key, spare.symbol?)))
    }

    /// Plans the longest prefix of `symbols` that fits. With `rebind`, keys bound by earlier plans
    /// may be reused, least recently used first.
    pub(super) fn plan(&mut self, symbols: &[Keysym], rebind: bool) -> Plan {
        let began = self.clock;
        let mut plan = Plan::default();
        for &symbol in symbols {
            if let Some(stroke) = self.layout.get(&symbol) {
                plan.strokes.push(stroke.clone());
                continue;
            }
            let usable = |spare: &&mut Spare| match spare.symbol {
                Some(lent) => lent == symbol || (rebind && spare.last_used <= began),
                None => true,
            };
            let cost = |spare: &&mut Spare| {
                (spare.symbol != Some(symbol), spare.symbol.is_some(), spare.last_used)
            };
            let Some(spare) = self.spares.iter_mut().filter(usable).min_by_key(cost) else { break };
            if spare.symbol.replace(symbol) != Some(symbol) {
                plan.bindings.push((spare.key, symbol));
            }
            self.clock += 1;
            spare.last_used = self.clock;
            plan.strokes.push(Keystroke { levels: Vec::new(), key: spare.key });
        }
        plan
    }
}

/// The form of `symbol` to bind. Toolkits agree on Unicode keysyms, but not on the legacy ones.
pub(super) fn portable(symbol: Keysym) -> Keysym {
    const LEGACY: std::ops::Range<u32> = 0x100..0x2100;
    const UNICODE: u32 = 0x0100_0000;
    match symbol.key_char().map(u32::from) {
        Some(point @ 0x100..) if LEGACY.contains(&symbol.raw()) => Keysym::new(UNICODE | point),
        _ => symbol,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn keymap() -> Keymap {
        let mut keymap = Keymap::default();
        let a = Keystroke { levels: Vec::new(), key: KeyCode(1) };
        keymap.load([(Keysym::a, a)], [(KeyCode(8), None), (KeyCode(9), None)]);
        keymap
    }

    fn keys(keymap: &mut Keymap, text: &str, rebind: bool) -> Vec<u32> {
        let symbols: Vec<_> = text.chars().map(Keysym::from_char).collect();
        keymap.plan(&symbols, rebind).strokes.iter().map(|stroke| stroke.key.0).collect()
    }

    #[test]
    fn a_plan_stops_where_the_spare_keys_run_out() {
        assert_eq!(keys(&mut keymap(), "éa中é文a", true), [8, 1, 9, 8]);
    }

    #[test]
    fn only_rebinding_takes_a_key_back_and_it_takes_the_oldest() {
        let mut keymap = keymap();
        assert_eq!(keys(&mut keymap, "é中é", false), [8, 9, 8]);
        assert!(keys(&mut keymap, "文", false).is_empty());
        assert_eq!(keys(&mut keymap, "文é中", true), [9, 8]);
    }

    #[test]
    fn every_character_keeps_its_identity() {
        for letter in ('\u{a0}'..='\u{33ff}').chain(['😀']) {
            assert_eq!(portable(Keysym::from_char(letter)).key_char(), Some(letter));
        }
    }
}
