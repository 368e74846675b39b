//! Which windows and controls a walk has seen and used, and what the lint says of those windows.

use std::collections::HashMap;

use super::driver::Driver;
use super::report::{ExploredWindow, Reason, Unused};
use super::screen::{Key, Step, Verb};
use crate::element::DISABLED;
use crate::{Delivered, Error, ErrorCode, Finding};

/// How many controls have to be new for a known window to be linted again, as on another tab.
const NEW_PAGE_CONTROLS: usize = 3;
const MAX_LINTS_PER_WINDOW: usize = 8;

#[derive(Default)]
struct Window {
    key: Key,
    title: String,
    /// In the order in which they were first seen.
    controls: Vec<Key>,
    lint: Vec<Finding>,
    lints: usize,
}

struct Control {
    title: String,
    /// Why it has not been used, or `None` once it has.
    reason: Option<Reason>,
    error: Option<String>,
}

#[derive(Default)]
pub(super) struct Coverage {
    windows: Vec<Window>,
    controls: HashMap<Key, Control>,
}

/// Whether an action has failed only because the app no longer offered it: something came up late
/// and took its place, or its menu leaves it out once that is open.
fn was_withdrawn(step: &Step, error: &Error) -> bool {
    let is_gone = !step.after.actions.contains_key(&step.action.id);
    (is_gone && error.delivered() == Some(Delivered::None))
        || (matches!(step.action.verb, Verb::Menu(_)) && error.code() == ErrorCode::NotFound)
}

impl Coverage {
    /// Notes the controls that the app shows, and lints its window if that is new.
    pub(super) async fn note_screen(&mut self, driver: &Driver) {
        let (key, survey) = (driver.screen.window, &driver.survey);
        if survey.controls.is_empty() {
            return;
        }
        let index = self.windows.iter().position(|window| window.key == key).unwrap_or_else(|| {
            self.windows.push(Window { key, title: driver.title.clone(), ..Window::default() });
            self.windows.len() - 1
        });
        let window = &mut self.windows[index];
        let known = window.controls.len();
        for (key, seen) in &survey.controls {
            let reason = Some(seen.obstacle.unwrap_or(Reason::NotTried));
            let control = self.controls.entry(*key).or_insert_with(|| {
                window.controls.push(*key);
                Control { title: seen.title.clone(), reason, error: None }
            });
            if control.reason == Some(Reason::Disabled) && control.error.is_none() {
                control.reason = reason;
            }
        }
        let is_new = window.lints == 0 || window.controls.len() >= known + NEW_PAGE_CONTROLS;
        if is_new && !survey.is_in_popup && window.lints < MAX_LINTS_PER_WINDOW {
            window.lints += 1;
            // A window with no tree has no lint.
            for new in driver.lint().await.unwrap_or_default().findings {
                let is_same =
                    |old: &Finding| (old.rule, &old.selector) == (new.rule, &new.selector);
                if !window.lint.iter().any(is_same) {
                    window.lint.push(new);
                }
            }
        }
    }

    pub(super) fn note_use(&mut self, step: &Step, failure: Option<&Error>) {
        let Some(control) = self.controls.get_mut(&step.action.control) else { return };
        if failure.is_some_and(|error| was_withdrawn(step, error)) {
            return;
        }
        // Many apps disable a menu's items only as it opens.
        let is_disabled = |error: &Error| error.message().ends_with(DISABLED);
        let failure = control.reason.and(failure);
        control.reason =
            failure.map(|it| if is_disabled(it) { Reason::Disabled } else { Reason::Failed });
        control.error = failure.map(|error| error.message().to_owned());
    }

    /// How many controls have been used, and how many seen.
    pub(super) fn counts(&self) -> (usize, usize) {
        (self.controls.values().filter(|it| it.reason.is_none()).count(), self.controls.len())
    }

    pub(super) fn report(&self) -> Vec<ExploredWindow> {
        let report = |window: &Window| {
            let mut controls: Vec<_> =
                window.controls.iter().filter_map(|key| self.controls.get(key)).collect();
            controls.sort_by_key(|control| &control.title);
            let used = controls.iter().filter(|it| it.reason.is_none()).map(|it| it.title.clone());
            let unused = controls.iter().filter_map(|it| {
                Some(Unused {
                    control: it.title.clone(),
                    reason: it.reason?,
                    error: it.error.clone(),
                })
            });
            let (title, lint) = (window.title.clone(), window.lint.clone());
            ExploredWindow { title, used: used.collect(), unused: unused.collect(), lint }
        };
        self.windows.iter().map(report).collect()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::explore::screen::{Action, Screen};

    #[test]
    fn an_action_that_is_no_longer_offered_has_not_failed() {
        let covered = Error::timeout("it is covered").with_delivered(Delivered::None);
        let unheeded = Error::timeout("it is not checked").with_delivered(Delivered::All);
        let missing = Error::not_found("no such item").with_delivered(Delivered::Partial);
        for (verb, stays, error, reason) in [
            (Verb::Click, true, &covered, Reason::Failed),
            (Verb::Click, false, &covered, Reason::NotTried),
            (Verb::Click, false, &unheeded, Reason::Failed),
            (Verb::Menu("File > Old".into()), true, &missing, Reason::NotTried),
        ] {
            let (action, mut after) = (Action::command(1, verb), Screen::default());
            if stays {
                after.offer(action.clone());
            }
            let control =
                Control { title: String::new(), reason: Some(Reason::NotTried), error: None };
            let mut coverage = Coverage { controls: [(1, control)].into(), ..Coverage::default() };
            let step = Step { action: action.into(), before: Arc::default(), after: after.into() };
            coverage.note_use(&step, Some(error));
            assert_eq!(coverage.controls[&1].reason, Some(reason), "{error}");
        }
    }
}
