//! What a walk has brought about since the app was launched.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use super::screen::{Key, Screen, Step};

/// One life of the app.
#[derive(Default)]
pub(super) struct Run {
    pub screen: Arc<Screen>,
    pub steps: Vec<Step>,
    /// The actions that are to come next, in order.
    pub plan: VecDeque<Key>,
    /// The command that is being repeated, since it has just shortened a list.
    pub exhausting: Option<Key>,
    /// The open windows from the first up, each with the action that sets each control's value.
    windows: Vec<(Key, BTreeMap<Key, Key>)>,
    /// The same for the windows that have been closed, but not dismissed.
    accepted: BTreeMap<Key, Key>,
    /// The commands that have run.
    pub commands: BTreeSet<Key>,
}

impl Run {
    pub(super) fn new(screen: Arc<Screen>) -> Self {
        let mut run = Self::default();
        run.show(screen, false);
        run
    }

    pub(super) fn push(&mut self, step: Step) {
        let action = &step.action;
        match self.windows.last_mut() {
            Some((_, values)) if action.is_setting => _ = values.insert(action.control, action.id),
            _ => _ = self.commands.insert(action.id),
        }
        self.show(step.after.clone(), action.is_dismissal);
        self.steps.push(step);
    }

    fn show(&mut self, screen: Arc<Screen>, was_dismissed: bool) {
        match self.windows.iter().position(|(window, _)| *window == screen.window) {
            Some(index) => {
                let closed = self.windows.split_off(index + 1).into_iter();
                self.accepted.extend(closed.filter(|_| !was_dismissed).flat_map(|it| it.1));
            }
            None => self.windows.push((screen.window, BTreeMap::new())),
        }
        if let Some((_, values)) = self.windows.last_mut() {
            values.extend(
                screen.settings.iter().filter_map(|(control, it)| Some((*control, (*it)?))),
            );
        }
        self.screen = screen;
    }

    /// The actions that would set the values which the controls of open windows have.
    pub(super) fn values(&self) -> impl Iterator<Item = Key> {
        self.windows.iter().flat_map(|(_, values)| values.values().copied())
    }

    /// The same for the values with which other windows were accepted.
    pub(super) fn accepted_values(&self) -> impl Iterator<Item = Key> {
        self.accepted.values().copied()
    }
}
