//! Firefox and Thunderbird.

use super::super::draft::{Builder, Draft, Surroundings};
use super::super::facts::{Facts, Parts};
use super::super::protocol::{Native, State};
use super::super::questions::Questions;
use super::super::roles::{self, Setting};
use super::super::store::Object;
use super::{PLAIN, Toolkit, web};
use crate::a11y::States;
use crate::{Rect, Role};

pub(super) static TOOLKIT: Toolkit = Toolkit {
    name: "Gecko",
    // Its window's process answers from a copy of what each page's process has sent it.
    lag: Parts::PLACE.union(Parts::NAME).union(Parts::CONTENT),
    loads_lazily: true,
    // Asked for a step that a control does not have, it logs a critical warning.
    questions: |facts, context| web::questions_with_text_runs(facts, context) - Questions::STEP,
    role,
    is_hidden,
    locate,
    enter,
    tidy,
    names_combo_box_after_choice: false,
    ..PLAIN
};

/// An item that opens one of the browser's own menus has the role of a menu.
fn role(facts: &Facts, setting: Setting) -> Option<Role> {
    let opener = roles::opener_role(facts, setting).filter(|_| facts.is(State::HasPopup));
    opener.or_else(|| web::role(facts, setting))
}

/// A background tab and the hidden menu bar only lack `Showing`, as does what a page has scrolled
/// out of view. The options of a page's drop-down are drawn by a menu of the browser.
fn is_hidden(facts: &Facts, parent: &Facts, around: &Surroundings<'_>) -> bool {
    let is_pages_drop_down = parent.native() == Native::ComboBox && parent.details.tag == "select";
    let may_be_scrolled_out = around.view.is_some() || around.frame.is_none();
    !facts.is(State::Visible)
        || is_pages_drop_down
        || !(facts.is(State::Showing) || may_be_scrolled_out)
}

fn locate<'a>(
    builder: &mut Builder<'a>,
    object: &'a Object,
    role: Role,
    around: &mut Surroundings<'a>,
) -> Option<Rect> {
    let is_panel = around.depth == 1
        && matches!(role, Role::Generic | Role::Group | Role::Alert | Role::Dialog);
    if is_panel || matches!(role, Role::Menu | Role::ListBox) {
        builder.enter_popup(object, object.facts.extents, !is_panel, around);
    }
    object.facts.extents
}

/// The items of a submenu hang from the item that opens it.
fn enter<'a>(builder: &mut Builder<'a>, opener: &mut Draft<'a>, inside: &mut Surroundings<'a>) {
    if (opener.node.role, opener.facts().native()) == (Role::MenuItem, Native::Menu) {
        builder.enter_submenu(opener, inside);
    }
}

fn tidy(draft: &mut Draft<'_>) {
    web::unwrap_label(draft);
    web::find_scrolling(draft);
    if draft.facts().extents.is_none() {
        match draft.node.role {
            // The browser's own holder of the menu that stands in for a page's drop-down.
            Role::ComboBox if draft.facts().details.tag != "select" => {
                draft.node.role = Role::Generic
            }
            Role::ToolBar if draft.children.iter().all(Draft::is_hidden) => {
                draft.node.states |= States::HIDDEN
            }
            _ => {}
        }
    }
}
