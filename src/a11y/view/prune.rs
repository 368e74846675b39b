//! Which elements are worth a line, and the names that they take from what they wrap.

use super::{Entry, Visibility};
use crate::a11y::{Role, States, text};

/// The longest side of an image that counts as an icon.
const ICON_SIDE: u32 = 64;

/// How an outline treats an element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::a11y) enum Kind {
    Line,
    /// A nameless wrapper, an icon, a separator, a scroll bar or a piece of one.
    Filler,
    /// Text that repeats its parent's name or value.
    Echo,
    /// The inner half of one widget that the toolkit reports as two of the same role.
    Twin,
}

/// Whether no, one or several elements of some kind lie below an element.
#[derive(Clone, Copy, Default)]
enum Found {
    #[default]
    Nothing,
    One(usize),
    Several,
}

impl Found {
    fn add(&mut self, other: Found) {
        *self = match (*self, other) {
            (Found::Nothing, found) | (found, Found::Nothing) => found,
            _ => Found::Several,
        };
    }
}

pub(super) fn compute(entries: &mut [Entry]) {
    take_names(entries);
    let mut in_scroll_bar = vec![false; entries.len()];
    for at in 0..entries.len() {
        let Some(parent) = entries[at].parent else { continue };
        let above = &entries[parent];
        let owner = if above.kind == Kind::Line { Some(parent) } else { above.outline_parent };
        let role = entries[at].node.role;
        let holds_own_things = role.is_collection() || role.is_window() || role == Role::Menu;
        let in_control = (above.in_control || above.node.role.is_control())
            && entries[at].node.surface.is_none()
            && !holds_own_things;
        in_scroll_bar[at] = in_scroll_bar[parent] || above.node.role == Role::ScrollBar;
        entries[at].outline_parent = owner;
        entries[at].in_control = in_control;
        if in_scroll_bar[at] || (in_control && role == Role::Img) {
            entries[at].kind = Kind::Filler;
        } else if let Some(owner) = owner.filter(|_| entries[at].kind == Kind::Line) {
            entries[at].kind = kind_below(entries, at, owner);
            if entries[at].kind == Kind::Twin {
                let shared = States::CHECKABLE | States::CHECKED | States::MIXED | States::FOCUSED;
                let states = entries[at].states & (shared | States::EXPANDED | States::SELECTED);
                entries[owner].states |= states;
            }
        }
    }
}

/// Gives its content's name to each element that only wraps a text or an icon, and marks what stays
/// nameless. It works from the leaves up.
fn take_names(entries: &mut [Entry]) {
    let mut lines = vec![Found::Nothing; entries.len()];
    let mut icons = vec![Found::Nothing; entries.len()];
    for at in (0..entries.len()).rev() {
        let role = entries[at].node.role;
        if entries[at].own_name().is_empty() && role.draws_its_name() && role != Role::Text {
            let lends = |inner: Role| inner.is_text() || (inner == role && can_be_twin(role));
            entries[at].named_by = match (lines[at], icons[at]) {
                (Found::One(only), _) if lends(entries[only].node.role) => entries[only].named_by,
                (Found::Nothing, Found::One(icon)) if role.is_interactive() => icon,
                _ => at,
            };
        }
        let Some(parent) = entries[at].parent else { continue };
        if is_filler(entries, at) {
            entries[at].kind = Kind::Filler;
        }
        let entry = &entries[at];
        let is_hidden = |entry: &Entry| entry.visibility == Visibility::Hidden;
        if (is_hidden(entry) && !is_hidden(&entries[parent]))
            || entry.node.surface.is_some()
            || entry.node.id.is_spot()
        {
            continue;
        }
        let (line, icon) = match (role, entry.kind) {
            (Role::Img, _) if !entry.own_name().is_empty() => (lines[at], Found::One(at)),
            (_, Kind::Line) => (Found::One(at), Found::Nothing),
            _ => (lines[at], icons[at]),
        };
        lines[parent].add(line);
        icons[parent].add(icon);
    }
}

fn name(entries: &[Entry], at: usize) -> &str {
    entries[entries[at].named_by].own_name()
}

fn can_be_twin(role: Role) -> bool {
    (role.is_control() && role != Role::MenuItem) || matches!(role, Role::Cell | Role::GridCell)
}

fn is_filler(entries: &[Entry], at: usize) -> bool {
    let (entry, name) = (&entries[at], name(entries, at));
    let node = &entry.node;
    match node.role {
        Role::ScrollBar | Role::Separator => true,
        Role::Img if name.is_empty() => {
            node.bounds.is_none_or(|bounds| bounds.width.min(bounds.height) <= ICON_SIDE)
        }
        Role::Img => name.ends_with("-symbolic"),
        role if role.is_plain() && name.is_empty() => {
            let is_leaf = node.children.iter().all(|child| child.is_spot());
            let is_canvas = role == Role::Generic && node.states.contains(States::FOCUSABLE);
            let has_state = States::CHECKABLE | States::CHECKED | States::EDITABLE;
            !(node.states.intersects(has_state)
                || node.value.as_ref().is_some_and(|value| !value.is_empty())
                || !node.labelled_by.is_empty()
                || (is_leaf && (is_canvas || node.states.contains(States::FOCUSED))))
        }
        _ => false,
    }
}

/// The kind of an element that would have a line directly below `owner`'s.
fn kind_below(entries: &[Entry], at: usize, owner: usize) -> Kind {
    let (node, outer) = (&entries[at].node, &entries[owner].node);
    let own = name(entries, at);
    let repeats_name = || text::same_name(own, name(entries, owner));
    let adds_value = node.value.as_ref().is_some_and(|value| !value.is_empty())
        && node.value != outer.value
        && node.value.as_deref() != Some(own);
    if adds_value || node.surface.is_some() || node.id.is_spot() {
        Kind::Line
    } else if node.role == outer.role && can_be_twin(node.role) {
        let same_place = node.bounds.is_some() && node.bounds == outer.bounds;
        if (own.is_empty() && same_place) || (!own.is_empty() && repeats_name()) {
            Kind::Twin
        } else {
            Kind::Line
        }
    } else if node.role.is_text() && node.role != Role::Heading && !own.is_empty() {
        let repeats_value = outer.value.as_deref() == Some(own);
        if repeats_value || repeats_name() { Kind::Echo } else { Kind::Line }
    } else if node.role == Role::Img && !own.is_empty() && repeats_name() {
        Kind::Filler
    } else {
        Kind::Line
    }
}
