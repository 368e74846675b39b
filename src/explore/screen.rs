//! What can be done in an app at one moment, under keys that are the same in each run.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

/// A hash that identifies a window, a control, an action or a fact.
pub(super) type Key = u64;

pub(super) fn key(parts: impl Hash) -> Key {
    let mut hasher = DefaultHasher::new();
    parts.hash(&mut hasher);
    hasher.finish()
}

/// The input that an action sends.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Verb {
    Click,
    DoubleClick,
    RightClick,
    /// A verb of `act` that takes no value, such as `check`.
    Act(&'static str),
    Fill(String),
    Select(String),
    Menu(String),
    Key(&'static str),
    CloseWindow,
}

/// One thing that can be done with one control.
#[derive(Clone, Debug)]
pub(super) struct Action {
    pub id: Key,
    pub control: Key,
    pub verb: Verb,
    /// Whether it gives its control a value. Otherwise it runs a command.
    pub is_setting: bool,
    /// Whether it is expected to close its window without an effect, as Cancel is.
    pub is_dismissal: bool,
    /// What it shares with the actions that probably run the same code, as the rows of a list do.
    pub family: Option<Key>,
    /// How promising it is beside others that are as new, from 0 to 1.
    pub weight: f64,
}

impl Action {
    pub(super) fn command(control: Key, verb: Verb) -> Self {
        let (id, family) = (key((control, &verb)), None);
        Self { id, control, verb, is_setting: false, is_dismissal: false, family, weight: 1.0 }
    }

    pub(super) fn setting(control: Key, verb: Verb) -> Self {
        Self { is_setting: true, ..Self::command(control, verb) }
    }

    pub(super) fn dismissal(control: Key, verb: Verb) -> Self {
        Self { is_dismissal: true, ..Self::command(control, verb) }.weighing(0.35)
    }

    pub(super) fn weighing(self, factor: f64) -> Self {
        Self { weight: self.weight * factor, ..self }
    }
}

/// The actions that the app offers at one moment. One that has ended offers none.
#[derive(Debug, Default)]
pub(super) struct Screen {
    pub window: Key,
    pub actions: BTreeMap<Key, Arc<Action>>,
    /// Each control that holds a value, with the id of the action that sets that value. It is 0 for
    /// a value that no action sets, and `None` for one that cannot be read.
    pub settings: BTreeMap<Key, Option<Key>>,
}

impl Screen {
    pub(super) fn offer(&mut self, action: Action) {
        self.actions.insert(action.id, Arc::new(action));
    }

    /// The actions that do the same as `own` to a control of its family. Earlier rows weigh more.
    pub(super) fn family_of(&self, own: &Action) -> impl Iterator<Item = &Arc<Action>> {
        let is_alike = |it: &&Arc<Action>| it.family == own.family && it.verb == own.verb;
        self.actions.values().filter(move |it| own.family.is_some() && is_alike(it))
    }

    /// `wanted` if it is offered, or else the nearest of its family.
    pub(super) fn find(&self, wanted: &Action) -> Option<Arc<Action>> {
        let alike = || self.family_of(wanted).max_by(|a, b| a.weight.total_cmp(&b.weight));
        self.actions.get(&wanted.id).or_else(alike).cloned()
    }
}

/// An action that was taken, with what was on offer before and after it.
#[derive(Clone, Debug)]
pub(super) struct Step {
    pub action: Arc<Action>,
    pub before: Arc<Screen>,
    pub after: Arc<Screen>,
}

impl Step {
    /// The ids of the actions that it has brought up.
    pub(super) fn revealed(&self) -> impl Iterator<Item = Key> {
        self.after.actions.keys().copied().filter(|id| !self.before.actions.contains_key(id))
    }

    /// The ids of the actions that it has taken away.
    pub(super) fn hidden(&self) -> impl Iterator<Item = Key> {
        self.before.actions.keys().copied().filter(|id| !self.after.actions.contains_key(id))
    }
}
