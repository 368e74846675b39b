//! Expectations from what a step changed: few, telling, and true of the next run too.

use std::sync::{Arc, LazyLock};

use regex::Regex;

use crate::a11y::{Item, Pattern, State};
use crate::element::UiState;
use crate::logs::Logs;
use crate::record::{Assertion, Predicate};
use crate::{ElementId, Exit, Role, Selector, Stream};

const MAX_CHECKS: usize = 5;
/// How many changes of one kind are expected, so that a long list crowds out nothing else.
const MAX_OF_A_KIND: usize = 3;
/// How many changes are tried, since finding a selector takes time.
const MAX_TRIED: usize = 20;
const MAX_TEXT: usize = 200;

/// What differs from run to run: times, dates, durations, long numbers, addresses and paths.
static VOLATILE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let kinds = [
        r"\d{1,2}:\d\d(:\d\d)?([.,]\d+)?( ?[ap]m\b)?",
        r"\d{4}-\d\d-\d\dT?|\d{1,2}[./]\d{1,2}[./]\d{2,4}",
        r"\d+([.,]\d+)? ?(ms|[µun]s|s|secs?|seconds?|fps)\b",
        r"\d+ \w+ ago\b",
        r"\d{7,}(\.\d+)?|0x[0-9a-f]+|\b[0-9a-f]{8}-[0-9a-f-]{27}|\b[0-9a-f]{16,}",
        r"\b(pid|port)\W{1,2}\d+",
        r"(\B~?/|\b[a-z]:\\)[^\s/\\]+[/\\]\S*",
    ];
    Regex::new(&format!("(?i){}", kinds.join("|"))).ok()
});

/// The name of the account that glass runs as, as a word.
static ACCOUNT: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let home = crate::env::lookup("HOME").or_else(|| crate::env::lookup("USERPROFILE"))?;
    let name = std::path::Path::new(&home).file_name()?.to_str()?;
    Regex::new(&format!(r"\b{}\b", regex::escape(name))).ok()
});

/// An assertion that the history may put after a step.
#[derive(Clone, Debug)]
pub(super) struct Check {
    pub assertion: Assertion,
    /// The element whose text or value it is about.
    pub element: Option<ElementId>,
}

impl Check {
    pub(super) fn of(assertion: impl Into<Assertion>) -> Self {
        Self { assertion: assertion.into(), element: None }
    }

    /// The text that it expects in the log.
    pub(super) fn logged(&self) -> Option<&str> {
        match &self.assertion.predicate {
            Predicate::Log(text) => Some(text),
            _ => None,
        }
    }

    pub(super) fn is_log(&self) -> bool {
        self.logged().is_some()
    }

    pub(super) fn has_digits(&self) -> bool {
        self.assertion.texts().any(|text| text.contains(|c: char| c.is_ascii_digit()))
    }
}

/// The longest part of `text` that should be the same in the next run, if that says anything.
pub(super) fn steady_part(text: &str) -> Option<&str> {
    let volatile = VOLATILE.as_ref()?;
    // A text about the account, such as a warning to root, may not be there at all for another.
    if ACCOUNT.as_ref().is_some_and(|name| volatile.split(text).any(|part| name.is_match(part))) {
        return None;
    }
    if !volatile.is_match(text) {
        return Some(text).filter(|text| !text.trim().is_empty());
    }
    let parts = volatile.split(text).map(|part| part.trim_matches(|c: char| !c.is_alphanumeric()));
    parts.max_by_key(|part| part.len()).filter(|part| part.chars().count() >= 4)
}

/// The kinds of change, the most telling first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    Opened,
    Closed,
    Renamed,
    Value,
    Checked,
    TextCame,
    Enabled,
    State(bool),
    ItemWent,
    ControlCame,
    OtherWent,
}

fn shows(item: &Item<'_>) -> bool {
    item.has_line() && item.is(State::Visible)
}

/// What follows the pointer, or the time, more than it follows a step.
fn is_fleeting(item: Item<'_>) -> bool {
    use Role::*;
    let passes = |role| matches!(role, Tooltip | Menu | Timer | Marquee | ProgressBar | ScrollBar);
    passes(item.role()) || item.ancestors().any(|up| passes(up.role()))
}

fn changes(was: Option<Item<'_>>, now: Item<'_>) -> Vec<Change> {
    let (role, is_named) = (now.role(), !now.name().is_empty());
    let Some(was) = was else {
        return match role {
            _ if role.is_window() => vec![Change::Opened],
            _ if !is_named => Vec::new(),
            _ if now.is_interactive() && !role.is_item() => vec![Change::ControlCame],
            _ => vec![Change::TextCame],
        };
    };
    let differs = |state| was.is(state) != now.is(state);
    let has_value = role.is_field() && !was.is(State::Password) && !now.is(State::Password);
    let all = [
        (is_named && was.name() != now.name(), Change::Renamed),
        (
            has_value && was.value().unwrap_or_default() != now.value().unwrap_or_default(),
            Change::Value,
        ),
        (differs(State::Checked), Change::Checked),
        (differs(State::Enabled) && role.is_interactive(), Change::Enabled),
        (differs(State::Selected) && now.is(State::Selected), Change::State(true)),
        (differs(State::Expanded) && role != Role::ComboBox, Change::State(false)),
    ];
    all.into_iter().filter_map(|(happened, change)| happened.then_some(change)).collect()
}

/// The checks for what differs between two trees. `is_ignored` names the elements whose text, value
/// and checkmark are not to be expected.
pub(super) fn of_trees(
    old: &UiState,
    new: &UiState,
    is_ignored: &dyn Fn(ElementId) -> bool,
) -> Vec<Check> {
    if Arc::ptr_eq(old.view.tree(), new.view.tree()) {
        return Vec::new();
    }
    let is_there = |item: &Item<'_>| item.has_line() && !item.is_hidden();
    let mut found = Vec::new();
    for now in new.view.items().filter(shows) {
        let kinds = changes(old.view.get(now.id()).filter(is_there), now);
        if !kinds.is_empty() && !is_ignored(now.id()) && !is_fleeting(now) {
            found.extend(kinds.into_iter().map(|change| (change, now)));
        }
    }
    let mut outer: Option<Item<'_>> = None;
    for was in old.view.items().filter(shows) {
        if new.view.get(was.id()).filter(is_there).is_some()
            || outer.is_some_and(|outer| outer.contains(was))
        {
            continue;
        }
        let change = match was.role() {
            role if role.is_window() => Change::Closed,
            _ if was.name().is_empty() || is_fleeting(was) => continue,
            role if role.is_item() => Change::ItemWent,
            _ => Change::OtherWent,
        };
        outer = Some(was);
        found.push((change, was));
    }
    found.sort_by_key(|(change, _)| *change);

    let mut checks: Vec<Check> = Vec::new();
    for kind in found.chunk_by(|a, b| a.0 == b.0) {
        // These say little beside anything else, and what went may have timed out by itself.
        let room = match kind[0].0 {
            Change::ControlCame | Change::OtherWent => usize::from(checks.is_empty()),
            _ => MAX_OF_A_KIND.min(MAX_CHECKS - checks.len()),
        };
        let made =
            kind.iter().take(MAX_TRIED).filter_map(|&(change, item)| check(change, item, old, new));
        checks.extend(made.take(room));
    }
    checks
}

fn check(change: Change, item: Item<'_>, old: &UiState, new: &UiState) -> Option<Check> {
    let target = || new.lasting_selector(item.id());
    let assertion = match change {
        Change::Closed | Change::ItemWent | Change::OtherWent => {
            let target = by_name(old, item)?;
            let is_gone = new.find(&target).ok()?.ids.is_empty();
            return is_gone.then(|| Check::of(Predicate::Hidden.of(target)));
        }
        Change::Opened | Change::Renamed | Change::TextCame | Change::ControlCame => {
            let target = by_name(new, item)?;
            // What was there before under the same words, as in a list built anew, proves nothing.
            let was_shown = old.one(&target).ok().flatten().is_some_and(|was| shows(&was));
            (!was_shown).then(|| Predicate::Visible.of(target))?
        }
        Change::Value => {
            let value = item.value().unwrap_or_default();
            let is_whole = !item.node().value_is_cut && value.len() <= MAX_TEXT;
            match steady_part(crate::text::cut(&value, MAX_TEXT)) {
                part if value.is_empty() || (is_whole && part == Some(&value)) => {
                    Predicate::Value(value.clone()).of(target()?)
                }
                part => Predicate::ContainsText(part?.to_owned()).of(target()?),
            }
        }
        Change::Checked => {
            let is_on = item.is(State::Checked);
            let can_be = is_on || item.is(State::Unchecked);
            let assertion = Assertion { is_negated: !is_on, ..Predicate::Checked.of(target()?) };
            return can_be.then(|| Check::of(assertion));
        }
        Change::Enabled => {
            let claim =
                if item.is(State::Enabled) { Predicate::Enabled } else { Predicate::Disabled };
            return Some(Check::of(claim.of(target()?)));
        }
        Change::State(is_selection) => {
            let state = if is_selection { State::Selected } else { State::Expanded };
            let target = target()?.with_state(state, item.is(state));
            return Some(Check::of(Predicate::Visible.of(target)));
        }
    };
    Some(Check { element: Some(item.id()), ..Check::of(assertion) })
}

/// A selector that holds as much of the element's name as is steady.
fn by_name(ui: &UiState, item: Item<'_>) -> Option<Selector> {
    if item.name().is_empty() || steady_part(item.name())? == item.name() {
        return ui.lasting_selector(item.id());
    }
    let part = Pattern::contains(crate::text::cut(steady_part(item.name())?, MAX_TEXT));
    let selector = Selector::by_role(Some(item.role()), Some(part));
    (ui.find(&selector).ok()?.ids == [item.id()]).then_some(selector)
}

pub(super) fn of_focus(old: &UiState, new: &UiState) -> Option<Check> {
    let has_it = |it: &Item<'_>| shows(it) && it.is(State::Focused) && new.is_active(*it);
    let holder =
        new.view.items().rfind(has_it).filter(|it| it.is_interactive() && !is_fleeting(*it))?;
    if old.view.get(holder.id()).is_some_and(|was| was.is(State::Focused)) {
        return None;
    }
    Some(Check::of(Predicate::Focused.of(new.lasting_selector(holder.id())?)))
}

/// The last line between two cursors. Standard error is where toolkits grumble, so it is left out.
pub(super) fn of_log(logs: &Logs, from: u64, to: u64) -> Option<Check> {
    let (lines, _) = logs.last(from, 50, |stream, _| stream == Stream::Stdout);
    let mut lines = lines.iter().rev().filter(|line| line.index < to);
    let part = lines.find_map(|line| steady_part(crate::text::cut(&line.text, MAX_TEXT)))?;
    Some(Check::of(Predicate::Log(part.trim().to_owned())))
}

pub(super) fn of_exit(exit: Exit) -> Check {
    Check::of(match exit {
        Exit::Code(code) => Predicate::ExitCode(code),
        Exit::Signal(name) => Predicate::ExitSignal(name.to_owned()),
        Exit::Unknown => Predicate::Exit,
    })
}
