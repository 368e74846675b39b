//! Which elements are in view, which scrolling would bring there, and which are hidden.

use std::collections::{HashMap, HashSet};

use super::Entry;
use crate::Rect;
use crate::a11y::{ElementId, Role, States};

/// Whether a person can see an element. Windows that cover it are not considered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Visibility {
    /// In view, with the part of it that is not clipped.
    InView(Rect),
    /// Showing, but the toolkit does not say where.
    Unplaced,
    /// Scrolled out of view.
    ///
    /// `scroller` is the one to scroll first, and is in view itself. If the element lies past the
    /// edge of its window or popup, it is that window or popup.
    ScrolledOut {
        scroller: ElementId,
        direction: Direction,
    },
    Hidden,
}

/// Where an element lies, seen from the part that is in view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Direction {
    Up,
    Left,
    Right,
    Down,
}

impl Visibility {
    /// Whether the element is in view or unplaced.
    pub(crate) fn is_showing(self) -> bool {
        matches!(self, Self::InView(_) | Self::Unplaced)
    }

    pub(crate) fn rect(self) -> Option<Rect> {
        if let Self::InView(rect) = self { Some(rect) } else { None }
    }
}

/// What is in view, by index of entry, from which the place of the rest is guessed.
#[derive(Default)]
struct Shown {
    /// For each scroller, the first and the last piece of its content.
    content: HashMap<usize, (usize, usize)>,
    /// For each parent, the first and the last of its children.
    children: HashMap<usize, (usize, usize)>,
    /// The parents of horizontal scroll bars.
    horizontal_bars: HashSet<usize>,
}

pub(super) fn compute(entries: &mut [Entry]) {
    for at in 0..entries.len() {
        entries[at].clipper = clipper(entries, at);
        entries[at].visibility = from_bounds(entries, at);
    }
    let mut holds_view = vec![false; entries.len()];
    let mut holds_any = vec![false; entries.len()];
    let mut shown = Shown::default();
    for (at, entry) in entries.iter_mut().enumerate().rev() {
        if entry.node.bounds.is_some_and(Rect::is_empty) && !holds_any[at] {
            entry.visibility = Visibility::Hidden;
            entry.states |= States::HIDDEN;
        }
        let in_view = entry.visibility.rect().is_some();
        let role = entry.node.role;
        let stays_put = matches!(role, Role::ScrollBar | Role::ColumnHeader) || role.is_container();
        if let Some(clipper) = entry.clipper.filter(|_| in_view && !holds_view[at] && !stays_put) {
            shown.content.entry(clipper).or_insert((at, at)).0 = at;
        }
        if let Some(parent) = entry.parent {
            if in_view && entry.clipper.is_some() {
                shown.children.entry(parent).or_insert((at, at)).0 = at;
            }
            if role == Role::ScrollBar && entry.bounds().is_some_and(|bar| bar.width > bar.height) {
                shown.horizontal_bars.insert(parent);
            }
            holds_view[parent] |= in_view || holds_view[at];
            holds_any[parent] |= entry.visibility != Visibility::Hidden;
        }
    }
    for at in 0..entries.len() {
        if entries[at].visibility == Visibility::Unplaced && !holds_view[at] {
            entries[at].visibility =
                from_order(entries, at, &shown).unwrap_or(Visibility::Unplaced);
        }
    }
}

fn starts_surface(entry: &Entry) -> bool {
    entry.parent.is_none() || entry.node.surface.is_some()
}

fn clipper(entries: &[Entry], at: usize) -> Option<usize> {
    let parent = entries[at].parent.filter(|_| !starts_surface(&entries[at]))?;
    let above = &entries[parent];
    let is_tab_in_bar = above.node.role == Role::TabList && entries[at].node.role == Role::Tab;
    let clips = starts_surface(above) || above.states.contains(States::SCROLLS) || is_tab_in_bar;
    if clips && above.bounds().is_some() { Some(parent) } else { above.clipper }
}

fn from_bounds(entries: &[Entry], at: usize) -> Visibility {
    let entry = &entries[at];
    if entry.states.contains(States::HIDDEN) {
        return Visibility::Hidden;
    }
    let Some(bounds) = entry.bounds() else { return Visibility::Unplaced };
    let Some(mut clipper) = entry.clipper.map(|at| &entries[at]) else {
        return Visibility::InView(bounds);
    };
    let Visibility::InView(clip) = clipper.visibility else { return clipper.visibility };
    if let Some(visible) = bounds.intersection(clip) {
        return Visibility::InView(visible);
    }
    let mut rest = bounds;
    while let Some(inside) = clipper.bounds().and_then(|own| own.intersection(rest))
        && let Some(outer) = clipper.clipper
    {
        (rest, clipper) = (inside, &entries[outer]);
    }
    let clip = clipper.bounds().unwrap_or(clip);
    let direction = match rest {
        _ if rest.y >= clip.bottom() => Direction::Down,
        _ if rest.bottom() <= clip.y => Direction::Up,
        _ if rest.x >= clip.right() => Direction::Right,
        _ => Direction::Left,
    };
    Visibility::ScrolledOut { scroller: clipper.node.id, direction }
}

/// Where an element without bounds is scrolled to, going by its place among those in view.
fn from_order(entries: &[Entry], at: usize, shown: &Shown) -> Option<Visibility> {
    let entry = &entries[at];
    let parent = &entries[entry.parent.filter(|_| !starts_surface(entry))?];
    if !parent.visibility.is_showing() {
        return Some(parent.visibility);
    }
    let scroller = &entries[entry.clipper?];
    let is_piece = parent.node.role.is_control() || entry.node.role == Role::ScrollBar;
    if is_piece || !scroller.states.contains(States::SCROLLS) {
        return None;
    }
    let &(first, last) = shown.content.get(&entry.clipper?)?;
    // Where the content is in columns, one goes on below before the next begins.
    let is_column = |&&(top, bottom): &&(usize, usize)| {
        let ends = entries[top].bounds().zip(entries[bottom].bounds());
        ends.is_some_and(|(top, bottom)| top.x == bottom.x && top.y < bottom.y)
    };
    let column =
        shown.children.get(&entry.parent?).filter(is_column).filter(|_| first < at && at < last);
    let (first, last) = column.copied().unwrap_or((first, last));
    let boxes = parent.bounds().zip(scroller.bounds());
    let sideways = boxes.is_some_and(|(content, frame)| {
        content.width > frame.width && content.height <= frame.height
    });
    // A grid may list its children in any order, but one that only one edge cuts goes on there.
    let has_horizontal_bar = [entry.clipper, scroller.parent]
        .iter()
        .flatten()
        .any(|owner| shown.horizontal_bars.contains(owner));
    let cut = (boxes.filter(|_| !has_horizontal_bar))
        .map(|(content, frame)| (content.y <= frame.y, content.bottom() >= frame.bottom()));
    let direction = match (at < first, at > last, sideways, cut) {
        (true, _, true, _) => Direction::Left,
        (_, _, true, _) => Direction::Right,
        (.., Some((false, true))) => Direction::Down,
        (true, ..) | (_, false, _, Some((true, false))) => Direction::Up,
        (_, true, ..) => Direction::Down,
        _ => Direction::Right,
    };
    Some(Visibility::ScrolledOut { scroller: scroller.node.id, direction })
}
