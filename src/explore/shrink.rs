//! Finds the fewest steps that still lead to a fault.
//!
//! Each replay costs a launch, so the map is asked first which steps can do without which. The
//! last round removes each step in turn whatever the map says, so the result has none to spare.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use super::map::Map;
use super::screen::{Action, Key, Step};

/// The most replays for one fault.
const MAX_REPLAYS: usize = 80;
/// How often the steps are replayed as they were found before the fault is said not to repeat.
const MAX_PROOFS: usize = 2;

/// Proposes what to replay, and keeps the shortest steps that have led to the fault.
pub(super) struct Shrinker {
    pub best: Vec<Step>,
    /// Whether a replay has led to the fault.
    pub is_proved: bool,
    /// Whether there is nothing left to try.
    pub is_done: bool,
    proofs: usize,
    tried: HashSet<Vec<Key>>,
}

impl Shrinker {
    pub(super) fn new(steps: Vec<Step>) -> Self {
        Self { best: steps, is_proved: false, is_done: false, proofs: 0, tried: HashSet::new() }
    }

    /// Takes the steps of a replay that has led to the fault.
    pub(super) fn accept(&mut self, steps: Vec<Step>) {
        (self.best, self.is_proved) = (steps, true);
    }

    /// The actions to replay next.
    pub(super) fn propose(&mut self, map: &Map) -> Option<Vec<Arc<Action>>> {
        if self.tried.len() >= MAX_REPLAYS {
            return None;
        }
        let is_new = |ids: &Vec<Key>| ids.len() < self.best.len() && !self.tried.contains(ids);
        let guess = self.guesses(map).find(is_new);
        let ids = match guess {
            None if self.is_proved => (self.removals(map).find(is_new))
                .or_else(|| self.other_rows().find(|ids| !self.tried.contains(ids))),
            None if self.proofs < MAX_PROOFS => {
                self.proofs += 1;
                return Some(self.best.iter().map(|step| step.action.clone()).collect());
            }
            guess => guess,
        };
        self.is_done = ids.is_none();
        self.tried.extend(ids.clone());
        Some(ids?.iter().filter_map(|id| Some(map.known.get(id)?.action.clone())).collect())
    }

    /// The usual causes: the last step, the settings that it saw, and the last few steps.
    fn guesses(&self, map: &Map) -> impl Iterator<Item = Vec<Key>> {
        let count = self.best.len();
        let settings = move |only_near: bool| {
            self.plan(map, true, |index| {
                let (action, later) = (&self.best[index].action, &self.best[index + 1..]);
                let is_near = self.best[count - 1].before.settings.contains_key(&action.control);
                action.is_setting
                    && (is_near || !only_near)
                    && later
                        .iter()
                        .all(|it| !it.action.is_setting || it.action.control != action.control)
            })
        };
        let last = move |some: usize| self.plan(map, true, |index| index + some >= count);
        [last(1), settings(true), last(2), last(4), settings(false)].into_iter().flatten()
    }

    /// The steps without a half of them, a quarter and so on; then without any one, or any two that
    /// may undo each other.
    fn removals(&self, map: &Map) -> impl Iterator<Item = Vec<Key>> {
        let count = self.best.len().saturating_sub(1);
        let sizes = std::iter::successors(Some(count.div_ceil(2)), |size| {
            (*size > 1).then(|| size.div_ceil(2))
        });
        let parts = sizes
            .flat_map(move |size| (0..count).step_by(size.max(1)).map(move |at| at..at + size));
        let planned = parts.flat_map(move |part| {
            [false, true].map(|finds_way| self.plan(map, finds_way, |index| !part.contains(&index)))
        });
        let may_undo = |&(a, b): &(usize, usize)| {
            b <= a + 1 || self.best[a].action.control == self.best[b].action.control
        };
        let pairs = (0..count).flat_map(move |gap| (0..count - gap).map(move |at| (at, at + gap)));
        let without = |(a, b)| {
            let kept = self.best.iter().enumerate().filter(|(index, _)| ![a, b].contains(index));
            kept.map(|(_, step)| step.action.id).collect()
        };
        planned.flatten().chain(pairs.filter(may_undo).map(without))
    }

    /// The steps with the last row of its list in place of one row. A bug at the end of a list then
    /// shows sooner, and its replay ends there.
    fn other_rows(&self) -> impl Iterator<Item = Vec<Key>> {
        self.best.iter().enumerate().filter_map(|(index, Step { action, before, .. })| {
            let later = before.family_of(action).filter(|it| it.weight < action.weight);
            let last = later.min_by(|a, b| a.weight.total_cmp(&b.weight))?;
            let mut ids: Vec<_> = self.best.iter().map(|step| step.action.id).collect();
            ids[index] = last.id;
            Some(ids)
        })
    }

    /// The steps to `keep`, and the last. One that the map does not expect to be on offer is left
    /// out, or with `finds_way` gets the steps that lead to it. `None` if that loses the last.
    fn plan(&self, map: &Map, finds_way: bool, keep: impl Fn(usize) -> bool) -> Option<Vec<Key>> {
        let mut offered: BTreeSet<_> = self.best.first()?.before.actions.keys().copied().collect();
        let mut ids = Vec::new();
        for (index, step) in self.best.iter().enumerate() {
            let (id, is_last) = (step.action.id, index + 1 == self.best.len());
            let path = match offered.contains(&id) {
                _ if !is_last && !keep(index) => continue,
                true => vec![id],
                false if finds_way => map.ways_from(offered.iter().copied()).to(id),
                false => Vec::new(),
            };
            if !path.is_empty() {
                path.iter().for_each(|id| map.predict(&mut offered, *id));
                offered.extend(step.revealed());
            } else if is_last {
                return None;
            }
            ids.extend(path);
        }
        Some(ids)
    }
}
