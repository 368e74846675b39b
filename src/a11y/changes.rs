//! What differs between two views, as outline lines.

use std::collections::{BTreeMap, HashMap};

use super::{ElementId, Item, Role, State, View, Visibility};
use crate::Point;

/// The changes that an action made to the tree. An element that only moved has not changed.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Changes {
    /// The report: `- gone`, then `+ new` and `~ changed` in document order, then `…` notes.
    pub lines: Vec<String>,
    pub added: usize,
    pub removed: usize,
    pub changed: usize,
    /// How many elements went into or out of view.
    pub scrolled: usize,
    /// Whether anything changed other than the focus.
    pub is_more_than_focus: bool,
}

#[cfg(test)]
impl Changes {
    pub(crate) fn is_empty(&self) -> bool {
        self.added + self.removed + self.changed + self.scrolled == 0
    }
}

/// One difference between two views.
enum Change<'a> {
    /// A removed element, and the number of lines that were removed with it.
    Removed(Item<'a>, usize),
    Added(Item<'a>),
    Changed {
        old: Item<'a>,
        new: Item<'a>,
    },
    Scrolled {
        scroller: ElementId,
        came: usize,
        left: usize,
    },
}

/// Compares two views and reports at most `max_lines` lines, the most informative ones, of which
/// the last counts any others. New and changed lines have bounds if there is an `origin`.
pub(crate) fn changes(old: &View, new: &View, origin: Option<Point>, max_lines: usize) -> Changes {
    let mut found = removals(old, new);
    found.extend(arrivals(old, new));
    let mut report = Changes::default();
    for change in &found {
        report.is_more_than_focus |= match *change {
            Change::Changed { old, new } => {
                old.for_line(None).lasting_line() != new.for_line(None).lasting_line()
            }
            _ => true,
        };
        match change {
            Change::Removed(_, inside) => report.removed += 1 + inside,
            Change::Added(_) => report.added += 1,
            Change::Changed { .. } => report.changed += 1,
            Change::Scrolled { came, left, .. } => report.scrolled += came + left,
        }
    }
    let room = if found.len() > max_lines { max_lines.saturating_sub(1) } else { found.len() };
    report.lines = most_informative(&found, room).map(|change| change.line(origin)).collect();
    if room < found.len() && max_lines > 0 {
        report.lines.push(format!("… {} more changes; a snapshot shows them", found.len() - room));
    }
    report
}

fn counts(item: &Item<'_>) -> bool {
    item.has_line() && !item.is_hidden()
}

fn removals<'a>(old: &'a View, new: &View) -> Vec<Change<'a>> {
    let mut found = Vec::new();
    for item in old.items().filter(counts) {
        if new.get(item.id()).filter(counts).is_some() {
            continue;
        }
        match found.last_mut() {
            Some(Change::Removed(outer, inside)) if outer.contains(item) => *inside += 1,
            _ => found.push(Change::Removed(item, 0)),
        }
    }
    found
}

fn arrivals<'a>(old: &'a View, new: &'a View) -> Vec<Change<'a>> {
    let before = |item: Item<'_>| old.get(item.id()).filter(counts);
    let focus_arrived = new.items().filter(counts).any(|item| {
        item.is(State::Focused) && !before(item).is_some_and(|was| was.is(State::Focused))
    });
    let mut found = Vec::new();
    let mut scrolled: BTreeMap<ElementId, (usize, usize)> = BTreeMap::new();
    for item in new.items().filter(counts) {
        let Some(was) = before(item) else {
            found.push(Change::Added(item));
            continue;
        };
        if differs(was, item, focus_arrived) {
            found.push(Change::Changed { old: was, new: item });
        }
        match (was.visibility(), item.visibility()) {
            (Visibility::ScrolledOut { scroller, .. }, now) if now.is_showing() => {
                scrolled.entry(scroller).or_default().0 += 1;
            }
            (then, Visibility::ScrolledOut { scroller, .. }) if then.is_showing() => {
                scrolled.entry(scroller).or_default().1 += 1;
            }
            _ => {}
        }
    }
    let notes = scrolled.into_iter();
    found.extend(notes.map(|(scroller, (came, left))| Change::Scrolled { scroller, came, left }));
    found
}

/// The states that a line mentions, apart from where the element is.
fn own_states(role: Role) -> impl Iterator<Item = State> {
    let all = State::ALL.into_iter().map(|(_, state)| state);
    all.filter(move |state| state.is_notable(role) && *state != State::Offscreen)
}

/// Whether an element changed in a way that is worth a line.
///
/// Losing the focus is not reported if another element gained it.
fn differs(old: Item<'_>, new: Item<'_>, focus_arrived: bool) -> bool {
    let state_differs = |state: State| {
        let is_implied = state == State::Focused && focus_arrived && !new.is(state);
        old.is(state) != new.is(state) && !is_implied
    };
    old.role() != new.role()
        || old.name() != new.name()
        || old.value().unwrap_or_default() != new.value().unwrap_or_default()
        || old.node().level != new.node().level
        || (new.name().is_empty() && old.node().description != new.node().description)
        || (old.states() != new.states() && own_states(new.role()).any(state_differs))
}

/// Picks the `room` most informative changes, in their original order. Each repeat of a kind counts
/// for less, so that a long list does not crowd out a dialog's message and buttons.
fn most_informative<'a>(
    found: &'a [Change<'a>],
    room: usize,
) -> impl Iterator<Item = &'a Change<'a>> {
    let mut repeats = HashMap::new();
    let mut order: Vec<_> = (found.iter().enumerate())
        .map(|(index, change)| {
            let (cost, step, role) = change.cost();
            let earlier = repeats.entry((cost, role)).or_insert(0);
            *earlier += 1;
            (cost + step * (*earlier - 1), index)
        })
        .collect();
    order.sort_unstable();
    order.truncate(room);
    order.sort_unstable_by_key(|(_, index)| *index);
    order.into_iter().map(|(_, index)| &found[index])
}

impl Change<'_> {
    /// The cost of reporting the change, the extra cost of each repeat, and the role by which
    /// repeats are counted. Cheaper changes are reported first.
    fn cost(&self) -> (usize, usize, Option<Role>) {
        let (Self::Removed(item, _) | Self::Added(item) | Self::Changed { new: item, .. }) = self
        else {
            return (3, 1, None);
        };
        let role = item.role();
        let (cost, step) = match self {
            _ if !item.visibility().is_showing() => (1_000, 1),
            _ if role.is_window() || role == Role::Alert || item.is(State::Focused) => (0, 1),
            Self::Changed { .. } => (1, 1),
            Self::Removed(..) => (5, 3),
            _ if item.name().is_empty() && !role.is_field() => (12, 4),
            _ if role.is_control() => (2, 1),
            _ if role.is_text() => (2, 2),
            _ => (6, 3),
        };
        (cost, step, Some(role))
    }

    fn line(&self, origin: Option<Point>) -> String {
        match *self {
            Self::Removed(item, 0) => format!("- {}", item.line(None)),
            Self::Removed(item, inside) => format!("- {} and {inside} inside", item.line(None)),
            Self::Added(item) => format!("+ {}", item.line(origin)),
            Self::Changed { old, new } => {
                let mut line = format!("~ {}", new.line(origin));
                let has_value =
                    |item: Item<'_>| item.value().is_some_and(|value| !value.is_empty());
                if has_value(old) && !has_value(new) && !new.is(State::Password) {
                    line += r#" [value=""]"#;
                }
                let is_implied = |state| match state {
                    State::Collapsed => new.is(State::Expanded),
                    State::Expanded => {
                        new.is(State::Collapsed) && State::Collapsed.is_notable(new.role())
                    }
                    _ => false,
                };
                for state in own_states(new.role()) {
                    if old.is(state) && !new.is(state) && !is_implied(state) {
                        line += &format!(" [!{}]", state.as_str());
                    }
                }
                line
            }
            Self::Scrolled { scroller, came, left } => {
                format!("… in #{}, {came} came into view and {left} left it", scroller.0)
            }
        }
    }
}
