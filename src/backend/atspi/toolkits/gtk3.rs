//! GTK 3, and what is built on it: wxWidgets, and LibreOffice with the objects that it draws itself.

use super::super::draft::{Builder, Draft, Surroundings};
use super::super::facts::Facts;
use super::super::place::{self, Mapping};
use super::super::protocol::{Coordinates, Interfaces, Native, State};
use super::super::questions::{self, Context, Questions};
use super::super::store::{Object, Store};
use super::super::{roles, tidy};
use super::{Cache, CellKeys, PLAIN, Tables, Toolkit};
use crate::a11y::States;
use crate::{Point, Rect, Role};

pub(super) static TOOLKIT: Toolkit = Toolkit {
    name: "GTK 3",
    coordinates: Coordinates::Window,
    cache: Cache::Everything,
    lingers_in_cache: is_foreign,
    questions: |facts, context| match is_unmapped_cell(facts) {
        true => questions(facts, context) - Questions::EXTENTS,
        false => questions(facts, context),
    },
    correct: |facts| {
        facts.extents = facts.extents.filter(|_| !is_unmapped_cell(facts));
        if is_icon_of_view(facts) {
            facts.states.set(State::Showing, true);
        }
    },
    // An office suite has thousands of items in submenus.
    may_stay_unread: |facts, context| {
        context.parent == Some(Native::Menu)
            && facts.native() == Native::Menu
            && !facts.is(State::Showing)
    },
    hides_popover_marks: true,
    unlisted_popups: Some(Native::ToolTip),
    tables: Tables {
        cell_keys: |facts| if is_foreign(facts) { CellKeys::Place } else { CellKeys::Object },
        has_unlisted_editors: true,
        keeps_erased_text: is_foreign,
        ..PLAIN.tables
    },
    shows_window: |facts| facts.is(State::Showing),
    is_duplicate_window: only_wraps_a_drop_down,
    map_window: |_, surface, scale| Mapping::from_corner(surface, scale),
    role: |facts, setting| match is_icon_of_view(facts) {
        true => Some(Role::ListItem),
        false => roles::opener_role(facts, setting),
    },
    is_hidden,
    locate,
    enter,
    tidy,
    ..PLAIN
};

pub(super) fn questions(facts: &Facts, context: Context) -> Questions {
    use Native::*;
    let role = facts.native();
    // Below a root pane, widgets and an app's own objects are mixed.
    let may_be_foreign = context.in_root_pane && role != TableCell;
    let has_attributes = matches!(role, Text | Entry | PasswordText | SpinButton | Heading);
    // It would only say that it has no position.
    let is_still_away = !facts.is(State::Showing)
        && facts.extents.is_none()
        && (facts.size.width > 1 || context.parent_is_off_screen);
    let may_toggle = role == TableCell && facts.child_count == 0 && !facts.offers(Interfaces::TEXT);

    let mut questions = questions::usual(facts, context);
    questions.set(Questions::EXTENTS, !is_still_away);
    questions.set(Questions::ATTRIBUTES, has_attributes || may_be_foreign);
    questions.set(Questions::ID, !facts.is_anonymous());
    questions.set(Questions::FIRST_ACTION, may_toggle);
    questions.set(Questions::LINKS, role == Label && facts.child_count > 0 && !is_foreign(facts));
    questions
}

/// Whether it is a cell of a view that is not on the screen. If that view is not even realized,
/// asking for the cell's extents makes GTK log criticals.
fn is_unmapped_cell(facts: &Facts) -> bool {
    facts.native() == Native::TableCell && !facts.is(State::Showing)
}

/// Whether it is an item of an icon view. Its states say whether it was showing when it was first
/// asked for, and only its extents say whether it is now.
fn is_icon_of_view(facts: &Facts) -> bool {
    facts.native() == Native::Icon && facts.offers(Interfaces::TEXT) && !is_foreign(facts)
}

/// Whether the app draws the object itself, as LibreOffice does its documents.
fn is_foreign(facts: &Facts) -> bool {
    facts.details.toolkit.as_ref().is_some_and(|name| name != "gtk")
}

/// An open drop-down is listed twice: in its combo box, and as a window.
fn only_wraps_a_drop_down(store: &Store, root: &Object) -> bool {
    let [menu] = root.children.as_slice() else { return false };
    let holds_it =
        |other: &Object| other.facts.native() == Native::ComboBox && other.children.contains(menu);
    root.facts.native() == Native::Window && store.objects().any(holds_it)
}

/// A tab without a label does not show, nor does a viewport that is scrolled by more than its
/// size, but their content does.
pub(super) fn is_off_screen(facts: &Facts) -> bool {
    !facts.is(State::Showing) && !matches!(facts.native(), Native::PageTab | Native::Viewport)
}

pub(super) fn is_hidden(facts: &Facts, parent: &Facts, around: &Surroundings<'_>) -> bool {
    if !facts.is(State::Visible) {
        return true;
    }
    match facts.native() {
        _ if parent.native() == Native::PageTab => !parent.is(State::Selected),
        Native::Viewport => false,
        // LibreOffice keeps its own menu bar, undrawn, beside GTK's.
        Native::MenuBar if is_foreign(facts) => facts.extents.is_none_or(Rect::is_empty),
        Native::PageTab => !facts.is(State::Showing) && !facts.is(State::Selected) && !around.away,
        _ if facts.is(State::Showing) || around.setting.parent == Some(Role::Cell) => false,
        role => {
            // A widget that was never given room is one pixel wide and high.
            let has_room =
                facts.size.width > 1 || facts.size.height > 1 || !parent.is(State::Showing);
            let parent_is_in_view =
                around.view.zip(parent.extents).is_some_and(|(view, parent)| {
                    view.encloses(parent) && view.size() != parent.size()
                }) && !matches!(parent.native(), Native::Viewport | Native::ScrollPane);
            around.view.is_none() || parent_is_in_view || role == Native::ScrollBar || !has_room
        }
    }
}

fn locate<'a>(
    builder: &mut Builder<'a>,
    object: &'a Object,
    role: Role,
    around: &mut Surroundings<'a>,
) -> Option<Rect> {
    let facts = &object.facts;
    around.away |= is_off_screen(facts) || (is_icon_of_view(facts) && facts.extents.is_none());
    // A popover is a panel right under its window, and only on Wayland has a surface of its own.
    let size = facts.extents.map_or(facts.size, Rect::size);
    let is_popover = (around.depth, facts.native()) == (1, Native::Panel)
        && builder.free_popups.iter().any(|popup| place::fills(size, popup, around.scale()));
    if is_popover || (around.setting.in_combo_box && role == Role::ListBox) {
        around.hidden = !builder.enter_popup(object, facts.extents, true, around);
    }
    match facts.native() {
        // Foreign objects count from their root pane.
        Native::RootPane => {
            let (own, host) = (facts.extents?, around.parent?.extents.unwrap_or_default());
            let ends_with_host = host.bottom().saturating_sub_unsigned(own.height);
            around.foreign_shift = Point::new(host.x, ends_with_host).relative_to(own.origin());
            around.is_foreign = true;
        }
        Native::Viewport => {
            let pane = around.parent.filter(|parent| parent.native() == Native::ScrollPane);
            return pane.unwrap_or(facts).extents;
        }
        Native::TableCell => {}
        _ => around.is_foreign = is_foreign(facts),
    }
    let shift = if around.is_foreign { around.foreign_shift } else { Point::default() };
    facts.extents.map(|extents| extents.offset(shift))
}

/// A submenu has no object: its items hang from the item or button that opens it.
fn enter<'a>(builder: &mut Builder<'a>, opener: &mut Draft<'a>, inside: &mut Surroundings<'a>) {
    use Native::*;
    let is_item =
        |child: &Facts| matches!(child.native(), Menu | MenuItem | CheckMenuItem | RadioMenuItem);
    let opens_menu = match opener.node.role {
        Role::MenuItem => opener.facts().native() == Menu,
        Role::Button => builder.children_of(opener.object).any(is_item),
        _ => false,
    };
    if opens_menu {
        builder.enter_submenu(opener, inside);
    }
}

fn tidy(draft: &mut Draft<'_>) {
    let name = &draft.node.name;
    let is_icon_name = name.ends_with("-symbolic") && !name.contains(' ');
    if is_icon_name && draft.node.role != Role::Text {
        draft.node.name.clear();
    }
    match draft.facts().native() {
        // It repeats the title of its window.
        Native::RootPane => draft.node.name.clear(),
        // LibreOffice fills up a second row of tabs with one that is not drawn.
        Native::PageTabList => draft.children.retain(|tab| {
            let is_blank = tab.node.name.is_empty() && tab.node.bounds.is_none();
            !is_blank || tab.find(&|inner| inner.node.role != Role::Generic).is_some()
        }),
        Native::Text | Native::PasswordText | Native::SpinButton if !is_foreign(draft.facts()) => {
            draft.node.states |= States::BEHIND_SHORTCUTS;
        }
        Native::Table | Native::TreeTable if !is_foreign(draft.facts()) => {
            draft.each_below(&|it| it.states.set(States::WORKED_BY_REQUEST, it.role == Role::Cell));
        }
        Native::Button if draft.facts().is(State::Armed) => {
            draft.node.states |= States::HELD_DOWN;
        }
        Native::Filler => merge_drop_down(draft),
        Native::Label => describe_links(draft),
        _ => order_grid(draft),
    }
    pass_name_on(draft);
}

/// Gives each link in a label the words and the place of the run of text that comes before it.
fn describe_links(label: &mut Draft<'_>) {
    let mut run = None;
    for mut child in std::mem::take(&mut label.children) {
        if child.synthetic.is_some() {
            run = Some(child.node);
            continue;
        }
        if let Some(run) = run.take() {
            (child.node.name, child.node.bounds) = (run.name, run.bounds);
            // The link that would get the focus says that it has it.
            child.node.states -= States::FOCUSED - label.node.states;
        }
        label.children.push(child);
    }
    // A label that is all one link is that link, around its text as a button is.
    if let [Draft { node: inner, .. }] = label.children.as_mut_slice()
        && inner.role == Role::Link
        && inner.name == label.node.name
    {
        (label.node.role, label.node.bounds) = (Role::Link, inner.bounds.or(label.node.bounds));
        (inner.role, inner.states) = (Role::Text, inner.states & States::HIDDEN);
    }
}

/// LibreOffice wraps a nameless control in a toolbar or panel of its own, and names that.
fn pass_name_on(wrapper: &mut Draft<'_>) {
    if !matches!(wrapper.node.role, Role::ToolBar | Role::Group) {
        return;
    }
    let Some(control) = only_control(&mut wrapper.children) else { return };
    let is_wrapped =
        wrapper.node.role == Role::ToolBar || control.node.bounds == wrapper.node.bounds;
    if is_wrapped
        && control.node.name.is_empty()
        && control.node.bounds.is_some()
        && !wrapper.node.name.is_empty()
    {
        control.node.name = std::mem::take(&mut wrapper.node.name);
        wrapper.node.role = Role::Generic;
    }
}

fn only_control<'d, 'a>(drafts: &'d mut [Draft<'a>]) -> Option<&'d mut Draft<'a>> {
    let mut shown = drafts.iter_mut().filter(|draft| !draft.is_hidden());
    let only = shown.next().filter(|_| shown.next().is_none())?;
    match only.node.role {
        Role::Button | Role::ComboBox => Some(only),
        Role::Generic => only_control(&mut only.children),
        _ => None,
    }
}

/// LibreOffice hides each combo box, and puts a button of its own and perhaps a field beside it.
fn merge_drop_down(holder: &mut Draft<'_>) {
    let has = |role, hidden| {
        holder.children.iter().any(|it| it.node.role == role && it.is_hidden() == hidden)
    };
    let is_drop_down = holder.children.len() == 3
        && has(Role::ComboBox, true)
        && has(Role::Button, false)
        && (has(Role::TextBox, true) || has(Role::TextBox, false));
    if !is_drop_down {
        return;
    }
    let button = holder.children.iter().find(|child| child.node.role == Role::Button);
    let states = button.map(|button| button.node.states).unwrap_or_default();
    holder.children.retain(|child| child.node.role == Role::TextBox && !child.is_hidden());
    holder.node.role = Role::ComboBox;
    holder.node.states |= states & (States::FOCUSABLE | States::FOCUSED | States::DISABLED);
    holder.node.states.set(States::EXPANDED, states.contains(States::CHECKED));
}

/// A grid, the only panel with an orientation, is listed from its newest child to its oldest.
fn order_grid(draft: &mut Draft<'_>) {
    let facts = draft.facts();
    if facts.native() != Native::Panel || !facts.is_oriented() || is_foreign(facts) {
        return;
    }
    draft.children.reverse();
    if !draft.children.iter().any(|child| child.node.bounds.is_none() && !child.is_hidden()) {
        tidy::sort_for_reading(&mut draft.children, |child| child.node.bounds);
    }
}
