//! WebKitGTK, as in Tauri and GNOME Web. Its tree is a plug that another process serves.

use super::super::draft::{Builder, Draft, Surroundings};
use super::super::facts::Facts;
use super::super::protocol::{Coordinates, Native, State};
use super::super::roles::Setting;
use super::super::store::Object;
use super::super::tidy;
use super::{PLAIN, Toolkit, web};
use crate::a11y::States;
use crate::{Rect, Role};

pub(super) static TOOLKIT: Toolkit = Toolkit {
    name: "WebKitGTK",
    coordinates: Coordinates::Window,
    questions: web::questions_with_text_runs,
    correct,
    role,
    // The options of a drop-down are drawn by the host's toolkit, in a popup of its own.
    is_hidden: |_, parent, _| parent.native() == Native::ComboBox && !parent.is(State::Editable),
    locate,
    tidy,
    names_combo_box_after_choice: false,
    ..PLAIN
};

/// What is hidden is not in the tree, so a lack of these states only means out of view.
fn correct(facts: &mut Facts) {
    facts.states.set(State::Visible, true);
}

fn role(facts: &Facts, setting: Setting) -> Option<Role> {
    match facts.native() {
        // The two children of a number field are its arrows.
        Native::Entry if facts.child_count == 2 && facts.details.tag == "input" => {
            Some(Role::SpinButton)
        }
        _ => web::role(facts, setting),
    }
}

/// A document has the size of all its content, and its scroll pane that of the view.
fn locate<'a>(
    _: &mut Builder<'a>,
    object: &'a Object,
    _: Role,
    around: &mut Surroundings<'a>,
) -> Option<Rect> {
    match (object.facts.native(), around.parent) {
        (Native::DocumentWeb, Some(pane)) => pane.extents,
        _ => object.facts.extents,
    }
}

fn tidy(draft: &mut Draft<'_>) {
    web::unwrap_label(draft);
    match draft.node.role {
        Role::SpinButton => draft.children.clear(),
        Role::Option => draft.node.states |= States::SELECTABLE,
        // What an element cuts off still counts as showing, so any far overflow has to do.
        role if web::may_scroll(role) && draft.node.bounds.is_some() => {
            let flows =
                |child: &Draft<'_>| !child.node.role.is_window() && child.node.role != Role::Menu;
            let is_outside = |child: &Draft<'_>| {
                let (own, inner) = (draft.node.bounds.unwrap_or_default(), child.node.bounds);
                flows(child) && inner.is_some_and(|inner| inner.intersection(own).is_none())
            };
            let is_list = matches!(role, Role::List | Role::ListBox | Role::Tree);
            if is_list && draft.children.iter().any(is_outside) {
                tidy::scroll_if_overflowing(draft, |_| true);
            }
        }
        _ => {}
    }
}
