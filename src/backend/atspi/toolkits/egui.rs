//! egui, and other users of AccessKit that do not name themselves.

use super::super::draft::{Draft, Synthetic};
use super::super::facts::Facts;
use super::super::protocol::{Coordinates, Native};
use super::super::roles::Setting;
use super::{PLAIN, Toolkit, web};
use crate::a11y::{Node, States};
use crate::{Rect, Role};

pub(super) static TOOLKIT: Toolkit = Toolkit {
    name: "AccessKit",
    coordinates: Coordinates::Window,
    role,
    tidy: |draft| match draft.facts().extents.is_none() || draft.node.role == Role::Window {
        true => describe_containers(draft),
        false => web::find_scrolling(draft),
    },
    names_combo_box_after_choice: false,
    ..PLAIN
};

/// egui makes its menu bars, menus and drop-downs from one kind of container and button.
fn role(facts: &Facts, setting: Setting) -> Option<Role> {
    match (facts.native(), setting.parent?) {
        (Native::Button | Native::ToggleButton, Role::ListBox) => Some(Role::Option),
        (Native::Menu, _) if setting.in_combo_box => None,
        (Native::Menu, Role::Window | Role::Generic | Role::Group) if facts.extents.is_none() => {
            Some(Role::MenuBar)
        }
        (Native::Button, Role::MenuBar | Role::Menu | Role::MenuItem) => Some(Role::MenuItem),
        _ => None,
    }
}

/// egui gives the containers that it draws no bounds, or no node.
fn describe_containers(draft: &mut Draft<'_>) {
    if draft.node.role == Role::Window {
        // A popup hangs from the widget that opened it, and only a modal from the window.
        let is_modal = |child: &&mut Draft<'_>| {
            child.node.role == Role::Dialog && child.object.facts.extents.is_none()
        };
        draft.children.iter_mut().filter(is_modal).for_each(|it| it.node.states |= States::MODAL);
    }
    while let Some(bar) = draft.children.iter().position(is_loose_scroll_bar) {
        make_pane(&mut draft.children, bar);
    }
    let is_framed =
        matches!(draft.node.role, Role::Menu | Role::MenuBar | Role::ListBox | Role::Dialog);
    if is_framed && draft.node.bounds.is_none() {
        let children = draft.children.iter().filter_map(|child| child.node.bounds);
        draft.node.bounds = children.reduce(Rect::union);
    }
}

fn is_loose_scroll_bar(draft: &Draft<'_>) -> bool {
    let Node { role, range, bounds, .. } = &draft.node;
    *role == Role::ScrollBar && range.is_none() && bounds.is_some_and(|it| it.height > it.width)
}

/// A scroll area is only its content, uncut, followed by its bar. This puts a pane around them.
fn make_pane(siblings: &mut Vec<Draft<'_>>, bar: usize) {
    let placed = siblings.iter().take(bar).enumerate();
    let (indices, extents): (Vec<_>, Vec<_>) =
        placed.filter_map(|(at, sibling)| Some((at, sibling.object.facts.extents?))).unzip();
    let top = siblings.get(bar).and_then(|bar| bar.object.facts.extents).unwrap_or_default().y;
    let start = indices.get(content_start(&extents, top)).copied().unwrap_or(bar);

    let children: Vec<_> = siblings.drain(start..=bar).collect();
    let Some(last) = children.last() else { return };
    let track = last.node.bounds.unwrap_or_default();
    let left = children.iter().filter_map(|child| Some(child.node.bounds?.x)).min();
    let node = Node {
        role: Role::Generic,
        native: "scroll pane".into(),
        states: States::SCROLLS,
        bounds: Some(track.union(Rect { x: left.unwrap_or(track.x), ..track })),
        ..Node::default()
    };
    let pane = last.synthesize(Synthetic::Pane(0), node, Vec::new());
    siblings.insert(start, Draft { children, ..pane });
}

/// Which of the widgets before a scroll bar is the first in its area, whose edge is at `top`.
fn content_start(widgets: &[Rect], top: i32) -> usize {
    let pairs = || widgets.iter().zip(widgets.iter().skip(1)).enumerate();
    // Layouts go down and to the right, so a step back up is where scrolled content begins.
    let steps_back = |before: &Rect, next: &Rect| {
        let is_beside =
            before.right() <= next.x || (before.x >= next.right() && before.y < next.bottom());
        before.bottom() <= top && next.y < before.bottom() && !is_beside
    };
    let starts_column =
        |before: &Rect, next: &Rect| before.right() <= next.x && before.y >= next.bottom();
    let column = pairs().rfind(|(_, (a, b))| starts_column(a, b)).map_or(0, |(at, _)| at + 1);
    let scrolled = pairs().skip(column).rfind(|(_, (a, b))| steps_back(a, b)).map(|(at, _)| at + 1);
    let unscrolled = widgets.iter().rposition(|it| it.bottom() <= top).map_or(0, |at| at + 1);
    let above_window = widgets.iter().position(|it| it.y < 0);
    scrolled.unwrap_or(unscrolled.max(column)).min(above_window.unwrap_or(usize::MAX))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(x: i32, first: i32, count: i32) -> Vec<Rect> {
        (0..count).map(|row| Rect::new(x, first + 24 * row, 60, 20)).collect()
    }

    #[test]
    fn content_is_told_from_the_form_above_it_however_far_it_is_scrolled() {
        for scrolled in [0, 2, 24, 50, 72, 500] {
            let widgets = [rows(8, 8, 3), rows(8, 80 - scrolled, 40)].concat();
            assert_eq!(content_start(&widgets, 80), 3, "scrolled by {scrolled}");
        }
    }

    #[test]
    fn a_column_beside_the_area_and_a_heading_over_it_stay_outside() {
        let widgets = [rows(8, 8, 9), rows(200, 8, 1), rows(200, 32, 40)].concat();
        assert_eq!(content_start(&widgets, 32), 10);
        assert_eq!(content_start(&rows(8, -300, 40), 8), 0);
    }
}
