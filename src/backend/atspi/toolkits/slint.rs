//! Slint, through AccessKit. Its popups are frames inside the window, and its menus only labels.

use super::super::draft::Draft;
use super::super::facts::Facts;
use super::super::protocol::{Coordinates, Native, State};
use super::super::roles::Setting;
use super::super::tidy;
use super::{PLAIN, Toolkit, web};
use crate::Role;
use crate::a11y::{Gap, States};

pub(super) static TOOLKIT: Toolkit = Toolkit {
    name: "Slint",
    coordinates: Coordinates::Window,
    correct,
    role,
    tidy,
    names_combo_box_after_choice: false,
    recycles_rows: true,
    ..PLAIN
};

/// Every field claims to hold several lines. One that has room for only one does not.
fn correct(facts: &mut Facts) {
    const MAX_LINE_HEIGHT: u32 = 56;
    if facts.native() == Native::Entry && (1..=MAX_LINE_HEIGHT).contains(&facts.size.height) {
        facts.states.set(State::MultiLine, false);
    }
}

fn role(facts: &Facts, setting: Setting) -> Option<Role> {
    match facts.native() {
        Native::Frame if setting.in_combo_box => Some(Role::ListBox),
        Native::Frame if setting.parent.is_some() => Some(Role::Dialog),
        _ => None,
    }
}

fn tidy(draft: &mut Draft<'_>) {
    match draft.node.role {
        Role::Dialog => {
            // A popup takes every click, wherever it falls.
            draft.node.states |= States::MODAL;
            if is_menu(draft) {
                make_menu(draft);
            }
        }
        role if web::may_scroll(role) => tidy::scroll_if_overflowing(draft, |_| true),
        _ => {}
    }
    // A list view holds only the rows in view.
    let is_list = matches!(draft.node.role, Role::List | Role::ListBox);
    if is_list && draft.node.states.contains(States::SCROLLS) {
        draft.node.gap = Some(Gap::UNCOUNTED_ROWS);
    }
}

/// Whether a popup is rows of two labels each: a title and a shortcut.
fn is_menu(popup: &Draft<'_>) -> bool {
    let top = |label: &Draft<'_>| label.facts().extents.map(|extents| extents.y);
    let is_row = |row: &[Draft<'_>]| matches!(row, [a, b] if top(a) == top(b));
    let labels: Vec<_> = popup.children.iter().filter(|it| it.node.role != Role::Menu).collect();
    !labels.is_empty()
        && labels.iter().all(|child| child.node.role == Role::Text)
        && popup.children.get(..labels.len()).is_some_and(|all| all.chunks(2).all(is_row))
}

fn make_menu(popup: &mut Draft<'_>) {
    (popup.node.role, popup.node.name) = (Role::Menu, String::new());
    let mut is_title = false;
    popup.children.retain_mut(|child| {
        if child.node.role != Role::Text {
            return true;
        }
        is_title = !is_title;
        child.node.role = Role::MenuItem;
        is_title
    });
}
