//! Giving an element the keyboard, and pressing keys in it.

use std::collections::HashSet;
use std::time::Duration;

use super::ElementOutcome;
use super::action::{ReadyElement, done};
use super::aim::Need;
use super::query::Query;
use super::read_back::Reading;
use super::typing::Leaving;
use super::{ElementAction, UiState};
use crate::a11y::{Item, State, States};
use crate::backend::NativeAction;
use crate::input::keys::Chord;
use crate::{ElementId, Error, Method, Result, Role, Selector};

/// How long the app gets to say that the focus has moved.
const FOCUS_TIMEOUT: Duration = Duration::from_millis(700);

/// The innermost element that has the keyboard in the active window.
pub(super) fn focused(ui: &UiState) -> Option<Item<'_>> {
    let has_it =
        |item: &Item<'_>| item.is(State::Focused) && !item.is_hidden() && ui.is_active(*item);
    ui.view.items().rfind(has_it)
}

pub(super) fn is_typed_in(item: Item<'_>) -> bool {
    item.role().accepts_text()
        || item.role() == Role::SpinButton
        || item.states().contains(States::EDITABLE)
}

/// The text field of a combo box that has one, else the element itself.
pub(crate) fn editor(item: Item<'_>) -> Item<'_> {
    let is_field = |inner: &Item<'_>| {
        inner.role().accepts_text() && !inner.is_hidden() && inner.surface() == item.surface()
    };
    let wraps = item.role() == Role::ComboBox && !item.states().contains(States::EDITABLE);
    item.descendants().filter(|_| wraps).find(is_field).unwrap_or(item)
}

/// Whether a click gives the element the keyboard, and does nothing else.
pub(super) fn click_only_focuses(item: Item<'_>) -> bool {
    is_typed_in(editor(item))
        || (item.role().is_item() && !item.states().contains(States::CHECKABLE))
        || matches!(item.role(), Role::Generic | Role::Document)
}

impl ElementAction<'_> {
    pub(crate) async fn focus(&mut self, selector: &Selector) -> Result<ElementOutcome> {
        if self.is_tree_only() {
            return self.focus_by_request(Query::Selector(selector)).await;
        }
        let mut ready = self.wait_until_ready(Query::Selector(selector), Need::Keys).await?;
        let method = self.take_focus(&mut ready).await?;
        let unverified = !ready.item()?.has_focus();
        Ok(ElementOutcome { unverified, ..done(&ready.ui, ready.id, method)? })
    }

    pub(crate) async fn press(
        &mut self,
        selector: &Selector,
        chords: &[Chord],
    ) -> Result<ElementOutcome> {
        let need = if chords.iter().any(Chord::is_text) { Need::Write } else { Need::Keys };
        let mut ready = self.wait_until_ready(Query::Selector(selector), need).await?;
        let item = ready.item()?;
        let is_password = |item: Item<'_>| item.is(State::Password);
        let moves_focus = chords.iter().rev().skip(1).any(|chord| !chord.is_text());
        self.cx.set_secret(
            is_password(item)
                || ready.id.is_spot()
                || (moves_focus && ready.ui.view.items().any(is_password)),
        );
        let (text_end, line_end) = match self.run.desktop.display.input.has_command_key() {
            true => ("mod+Down", "mod+Right"),
            false => ("mod+End", "End"),
        };
        let end = match item.is(State::Multiline) {
            true => Some(text_end),
            false => is_typed_in(editor(item)).then_some(line_end),
        };
        if let Some(end) = self.take_focus(&mut ready).await?.and(end) {
            ready.key(end).await?;
        }
        self.type_into(&mut ready, chords, Leaving::ByKey).await?;
        self.check_none_dropped(&mut ready, chords).await?;
        let outcome = done(&ready.ui, ready.id, Some(Method::Keyboard))?;
        Ok(ElementOutcome { unverified: ready.id.is_spot(), ..outcome })
    }

    /// Whether the element is a field or a cell that needs no pointer to get the keyboard.
    pub(super) fn needs_no_click(&self, item: Item<'_>) -> bool {
        item.states().contains(States::WORKED_BY_REQUEST)
            || (self.watcher.accessibility.focuses_fields()
                && is_typed_in(item)
                && !self.run.acts_human())
    }

    /// Gives the ready element the keyboard without activating it. Returns `None` if it already had
    /// the focus.
    pub(super) async fn take_focus(
        &mut self,
        ready: &mut ReadyElement<'_>,
    ) -> Result<Option<Method>> {
        let item = ready.item()?;
        if item.has_focus() {
            return Ok(None);
        }
        // Pixels do not tell where the focus is, so a click has to do.
        if ready.id.is_spot() {
            let method = self.tap(ready).await?;
            return self.catch_up().await.map(|()| Some(method));
        }
        let is_focusable = [item]
            .into_iter()
            .chain(item.descendants())
            .any(|i| i.states().contains(States::FOCUSABLE));
        let method =
            if self.needs_no_click(item) && self.request(ready.id, NativeAction::Focus).await? {
                Some(Method::Accessibility)
            } else if click_only_focuses(item) && ready.point.is_some() {
                Some(self.tap(ready).await?)
            } else {
                self.request(ready.id, NativeAction::Focus).await?.then_some(Method::Accessibility)
            };
        if method.is_some() {
            match self.read_back(ready.id, Some(FOCUS_TIMEOUT), |_, item| item.has_focus()).await? {
                Reading::AsWanted(ui) => {
                    ready.ui = ui;
                    return Ok(method);
                }
                Reading::Otherwise(ui) => ready.ui = ui,
                Reading::Gone => {
                    return Err(Error::stale("the element went away on getting the focus"));
                }
            }
            // Some toolkits name only the container, or nothing at all.
            let item = ready.item()?;
            if method == Some(Method::Pointer)
                && focused(&ready.ui).is_none_or(|other| other.contains(item))
            {
                return Ok(method);
            }
        }
        if is_focusable && method != Some(Method::Pointer) && self.tab_to(ready).await? {
            return Ok(Some(Method::Keyboard));
        }
        let holder =
            focused(&ready.ui).map(|other| format!("the focus is on {}", other.line(None)));
        Err(Error::unsupported("the element does not take the keyboard focus").with_app_text(
            [format!("matched {}", ready.item()?.line(None))].into_iter().chain(holder),
        ))
    }

    /// Presses Tab until the element has the focus, or the focus has gone full circle.
    async fn tab_to(&mut self, ready: &mut ReadyElement<'_>) -> Result<bool> {
        let mut visited = HashSet::<Option<ElementId>>::new();
        let deadline = self.watcher.deadline;
        while tokio::time::Instant::now() < deadline {
            let holder = focused(&ready.ui);
            let (from, takes_tab) =
                (holder.map(Item::id), holder.is_some_and(|h| h.is(State::Multiline)));
            if !visited.insert(from) {
                break;
            }
            ready.key(if takes_tab { "ctrl+Tab" } else { "Tab" }).await?;
            let has_moved =
                |ui: &UiState, _: Item<'_>| focused(ui).is_some_and(|now| Some(now.id()) != from);
            match self.read_back(ready.id, Some(FOCUS_TIMEOUT), has_moved).await? {
                Reading::AsWanted(ui) | Reading::Otherwise(ui) => ready.ui = ui,
                Reading::Gone => break,
            }
            if ready.item()?.has_focus() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
