//! Turns a call into lines that still hold in the app's next run: no ids, and few coordinates.

use std::time::Duration;

use super::facts::Check;
use super::{Entry, RecordedCall};
use crate::a11y::{Item, State};
use crate::element::UiState;
use crate::record::script::{
    Argument, Arguments, Assertion, Command, Intent, Line, Predicate, Secret,
};
use crate::record::scrub::Fingerprint;
use crate::{ElementId, Role, Selector, WindowId};

const USUAL_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_ARGUMENT_BYTES: usize = 512 << 10;

impl RecordedCall {
    pub(super) fn ui_state(&self) -> Option<&UiState> {
        self.state.as_ref()?.ui.as_ref()
    }

    pub(super) fn text(&self, argument: &str) -> Option<&str> {
        self.recording.command.as_ref()?.arguments.get(argument)?.text()
    }

    pub(super) fn element(&self) -> Option<Item<'_>> {
        self.ui_state()?.one(self.target.as_ref()?).ok()?
    }

    /// The caller's own selector, unless that names an id.
    fn lasting(&self, selector: Selector) -> Option<Selector> {
        if !selector.names_an_id() {
            return Some(selector);
        }
        let ui = self.ui_state()?;
        ui.lasting_selector(ui.one(&selector).ok()??.id())
    }

    /// Makes the selectors among `arguments` last, and gives its target likewise. `None` if one of
    /// them cannot be made to.
    fn lasting_target(&self, arguments: &mut Arguments) -> Option<Option<Selector>> {
        for argument in arguments.values_mut() {
            if let Argument::Locator(selector) = argument {
                *selector = self.lasting(selector.clone())?;
            }
        }
        self.target.clone().map_or(Some(None), |target| self.lasting(target).map(Some))
    }

    /// The call itself, with lasting selectors. `None` if there are none to be had.
    pub(super) fn command(&self) -> Option<Command> {
        let mut command = self.recording.command.clone()?;
        command.target = self.lasting_target(&mut command.arguments)?;
        command.secret = self.secret_argument.and_then(|argument| {
            let secret = Secret::password(
                argument,
                Fingerprint::of(command.arguments.take(argument)?.text()?),
            );
            Some(match self.recording.intent {
                Intent::Browser => Secret { stem: "SECRET", ..secret },
                _ => secret,
            })
        });
        let timeout = self.timeout.filter(|timeout| *timeout > USUAL_TIMEOUT);
        Some(command.with("timeout", timeout.map(Argument::Duration)))
    }

    fn assertion(&self, assertion: &Assertion) -> Option<Assertion> {
        let mut assertion = assertion.clone();
        assertion.target = self.lasting_target(&mut assertion.options)?;
        Some(assertion)
    }

    /// A pointer action at coordinates as one on the elements there, where that does the same.
    fn on_elements(&self, command: &Command) -> Option<Command> {
        let (convert, target) = (self.recording.on_elements?, self.selector_at(0)?);
        let second = self.selector_at(1).filter(|second| *second != target);
        Some(convert(command.clone(), second)?.on(target))
    }

    /// The selector of the element at one of its points, if it does not matter where in that
    /// element the pointer is.
    fn selector_at(&self, index: usize) -> Option<Selector> {
        let ui = self.ui_state()?;
        let item = ui.view.get((*self.under.get(index)?)?)?;
        let (role, is_named) = (item.role(), !item.name().is_empty());
        let is_one_spot = match role {
            Role::Slider | Role::ScrollBar | Role::SpinButton | Role::Generic => false,
            // The pointer places the caret.
            _ if role.accepts_text() => item.value().is_none_or(|text| text.is_empty()),
            _ => {
                role.is_interactive()
                    || (is_named && (role.draws_its_name() || item.is_interactive()))
            }
        };
        ui.lasting_selector(item.id()).filter(|_| is_one_spot && !item.is_disabled())
    }

    /// The command that brings a window to the front by pointing at it, which needs no id.
    fn window_switch(&self, id: WindowId) -> Option<Command> {
        let ui = self.ui_state()?;
        let window = ui.windows().find(|root| root.surface() == Some(id))?;
        Some(Command::act("hover").on(ui.lasting_selector(window.id())?))
    }
}

/// The entry for an action that succeeded. It has no lines if a test can do without it.
pub(super) fn entry(call: &RecordedCall) -> Entry {
    let mut entry = Entry::default();
    let switch = match call.recording.intent {
        Intent::Window(id) => Some(call.window_switch(id)),
        _ => None,
    };
    let own = call
        .recording
        .command
        .as_ref()
        .map(|_| call.command().map(|command| call.on_elements(&command).unwrap_or(command)));
    let commands: Option<Vec<_>> = switch.into_iter().chain(own).collect();
    match call.recording.intent {
        Intent::Click { is_plain: true } if call.target.is_none() => {
            entry.clicked = call.under.first().copied().flatten()
        }
        Intent::Click { is_plain: true } => {
            entry.clicked = call.element().filter(|item| item.role().is_field()).map(Item::id)
        }
        Intent::Fill => entry.verified = call.element().map(Item::id),
        Intent::Move => entry.is_idle = true,
        Intent::Key => entry.is_key = true,
        Intent::Copy => entry.is_copy = true,
        _ => {}
    }
    entry.bytes = commands.iter().flatten().map(Command::bytes).sum();
    entry.lines = match commands {
        Some(_) if entry.bytes > MAX_ARGUMENT_BYTES => {
            entry.bytes = 0;
            vec![Line::Note(format!("Left out: a {} of too long a text.", call.name))]
        }
        Some(commands) => commands.into_iter().map(Line::Command).collect(),
        None => vec![Line::Note(format!("Left out: a {} of what only an id names.", call.name))],
    };
    entry
}

/// The line for a click that has opened or closed a row. That was on the row's arrow, which a click
/// on the row would miss.
pub(super) fn expander(id: ElementId, old: &UiState, new: &UiState) -> Option<Line> {
    let (was, now) = (old.view.get(id)?, new.view.get(id)?);
    if !now.role().is_item() || was.is(State::Expanded) == now.is(State::Expanded) {
        return None;
    }
    let op = if now.is(State::Expanded) { "expand" } else { "collapse" };
    let target = old.lasting_selector(id)?;
    Some(Line::Command(Command::act(op).on(target)))
}

/// A wait that matched, or an expectation that held, as an expectation.
pub(super) fn wait(call: &RecordedCall) -> Option<Check> {
    match &call.recording.intent {
        Intent::Expect(assertion) => call.assertion(assertion).map(Check::of),
        Intent::WaitForElement(assertion) => {
            let assertion = call.assertion(assertion.as_ref()?)?;
            // A wait takes any of several matches, and an expectation needs one.
            let holds = match assertion.predicate {
                Predicate::Hidden => {
                    call.ui_state()?.find(assertion.target.as_ref()?).ok()?.ids.is_empty()
                }
                _ => call.element()?.is(State::Visible),
            };
            holds.then(|| Check::of(assertion))
        }
        _ => None,
    }
}
