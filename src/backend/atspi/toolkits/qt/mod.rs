//! Qt, with its widgets here and Qt Quick in `quick`. An app can mix the two.

mod quick;

use super::super::draft::{Builder, Draft, Surroundings};
use super::super::facts::Facts;
use super::super::protocol::{Coordinates, Native, State};
use super::super::questions::{self, Context, Questions};
use super::super::rows::HEADER_ROW;
use super::super::scroll_bars::Position;
use super::super::store::Object;
use super::super::tidy;
use super::{CellKeys, Headers, PLAIN, Tables, Toolkit};
use crate::a11y::States;
use crate::{Point, Rect, Role};

static TOOLKIT: Toolkit = Toolkit {
    name: "Qt",
    // Version 6.4 garbles sizes in window coordinates.
    coordinates: Coordinates::Screen,
    // It has none, and logs the question.
    has_direct_socket: false,
    // A widget that is hidden and disabled has no states either.
    has_sockets: false,
    questions,
    correct: quick::keep_rows_outside_window,
    unlisted_popups: Some(Native::PopupMenu),
    tables: Tables {
        // Asked for a column's header, it makes a new one from the first row's cell, and warns if
        // there is no row.
        headers: Headers::AmongChildren,
        cells_know_place: false,
        // When a model is reset, the path of its newest cell goes to the next object.
        reuses_paths: true,
        defers_layout: |facts| facts.native() == Native::Tree,
        cell_keys: |facts| match facts.native() {
            Native::Tree => CellKeys::RowName,
            // A table keeps its objects until it is sorted or reset, which leaves its headers.
            Native::Table => CellKeys::PlaceOfHeaders,
            _ => CellKeys::Object,
        },
        has_unlisted_editors: true,
        has_unlisted_bars: true,
        ..PLAIN.tables
    },
    shows_window: |facts| facts.is(State::Showing),
    role: quick::role,
    is_hidden,
    locate,
    tidy,
    choice: |combo_box| combo_box.node.value.clone().or_else(|| Some(combo_box.node.name.clone())),
    press_time: std::time::Duration::from_millis(100),
    toggles_as_click: false,
    // The current row stays another, or none. Apps go by that one, and some crash without it.
    selects_rows: false,
    drops_notches: true,
    scroll_step: quick::scroll_step,
    ..PLAIN
};

static BEFORE_6_8: Toolkit = Toolkit { hides_modality: true, ..TOOLKIT };

/// Notches that come a frame apart fling a view of Qt Quick as fast as it can go.
static BEFORE_6_6: Toolkit = Toolkit { drops_notches: false, ..BEFORE_6_8 };

/// Only input would tell these apart, so this goes by the version.
pub(super) fn of_version(version: &[u32]) -> &'static Toolkit {
    match version {
        [..6, ..] | [6, ..6, ..] => &BEFORE_6_6,
        [6, ..8, ..] => &BEFORE_6_8,
        _ => &TOOLKIT,
    }
}

fn questions(facts: &Facts, context: Context) -> Questions {
    let mut questions = questions::usual(facts, context) - Questions::ATTRIBUTES;
    // An action has one object, which describes it in the first menu that listed it.
    let is_open_menu = facts.native() == Native::PopupMenu && facts.is(State::Showing);
    questions.set(Questions::SHARED_ITEMS, is_open_menu);
    questions.set(Questions::FIRST_ACTION, facts.native() == Native::Button);
    questions
}

fn is_hidden(facts: &Facts, parent: &Facts, _: &Surroundings<'_>) -> bool {
    // A menu gives no room to an item that it leaves out.
    let is_left_out = parent.native() == Native::PopupMenu && facts.extents.is_none();
    // A dock behind another's tab is moved beyond its window's top left corner.
    let is_put_away = parent.native() == Native::Frame
        && (facts.extents.zip(parent.extents))
            .is_some_and(|(own, window)| own.right() <= window.x && own.bottom() <= window.y);
    !facts.is(State::Visible)
        || facts.extents.is_some_and(Rect::is_empty)
        || is_left_out
        || is_put_away
}

fn locate<'a>(
    builder: &mut Builder<'a>,
    object: &'a Object,
    role: Role,
    around: &mut Surroundings<'a>,
) -> Option<Rect> {
    let extents = object.facts.extents;
    if matches!(role, Role::Menu | Role::ListBox) {
        let is_open = builder.enter_popup(object, extents, false, around);
        around.hidden = !is_open && around.setting.in_combo_box;
    }
    extents
}

fn tidy(draft: &mut Draft<'_>) {
    quick::tidy(draft);
    // An id is the path of object names from the application down, unless the app has set one.
    if let Some((_, object_name)) = draft.node.developer_id.rsplit_once('.') {
        draft.node.test_id = object_name.to_owned();
    }
    match draft.node.role {
        Role::Generic => tidy::scroll_if_overflowing(draft, |_| true),
        Role::Button => mark_menu_button(draft),
        Role::TabList => mark_current_tab(draft),
        Role::Table | Role::Tree | Role::TreeGrid => {
            hide_roomless_cells(draft);
            match draft.facts().listing.has_only_headers() {
                true => shift_headers(draft),
                false => align_headers(&mut draft.children),
            }
        }
        _ => {}
    }
    // A view's current cell says that it has the focus, even while the view has not. Before
    // version 6, a view tells nothing of its own focus.
    let is_view = draft.facts().is_virtual() && draft.node.states.contains(States::FOCUSABLE);
    if is_view && !draft.node.states.contains(States::FOCUSED) && draft.node.surface.is_none() {
        draft.each_below(&|node| {
            if node.role.is_item() {
                node.states -= States::FOCUSED
            }
        });
    }
}

/// The headers and cells of hidden columns and rows are listed too, with no room. Those that are
/// scrolled out of view have theirs.
fn hide_roomless_cells(view: &mut Draft<'_>) {
    let is_roomless = |child: &&mut Draft<'_>| match child.cell {
        Some((HEADER_ROW, _)) => child.facts().extents.is_none_or(Rect::is_empty),
        Some(_) => child.facts().extents.is_some_and(Rect::is_empty),
        None => false,
    };
    if view.node.bounds.is_some() {
        view.children.iter_mut().filter(is_roomless).for_each(Draft::hide);
    }
}

/// A button with a menu does not say whether a click opens that or runs a command. Only a split
/// button has its menu as a child.
fn mark_menu_button(button: &mut Draft<'_>) {
    if button.facts().details.shows_menu {
        button.node.states |= States::HAS_POPUP | States::OPENS_WHEN_HELD;
    }
    if let Some(menu) = button.children.iter().find(|it| it.node.role == Role::Menu) {
        button.node.states |= States::HAS_POPUP | States::EXPANDABLE | States::OPENS_WHEN_HELD;
        button.node.states.set(States::EXPANDED, !menu.is_hidden());
    }
}

/// The current tab is marked as focused, not as selected, and the list is named after it.
fn mark_current_tab(list: &mut Draft<'_>) {
    let is_selected = |tab: &Draft<'_>| tab.node.states.contains(States::SELECTED);
    let has_selection = list.children.iter().any(is_selected);
    let is_current = |tab: &&mut Draft<'_>| tab.node.name == list.node.name;
    if let Some(tab) = list.children.iter_mut().find(is_current) {
        if !has_selection {
            tab.node.states |= States::SELECTED | States::SELECTABLE;
        }
        if !list.node.states.contains(States::FOCUSED) {
            tab.node.states -= States::FOCUSED;
        }
        list.node.name.clear();
    }
}

/// Headers are placed as if the view were not scrolled sideways, but its cells where they are.
fn align_headers(children: &mut [Draft<'_>]) {
    let count = children.partition_point(|child| matches!(child.cell, Some((HEADER_ROW, _))));
    let (headers, cells) = children.split_at_mut(count);
    let column = |draft: &Draft<'_>| draft.cell.map(|(_, column)| column);
    for header in headers {
        let Some(bounds) = header.node.bounds else { continue };
        let under = cells.iter().filter(|cell| column(cell) == column(header));
        // A wider cell spans several columns.
        let cell = under.filter_map(|cell| cell.node.bounds).find(|it| it.width <= bounds.width);
        if let Some(cell) = cell.filter(|cell| cell.x < bounds.x || cell.right() > bounds.right()) {
            let x = cell.right().saturating_sub_unsigned(bounds.width);
            header.node.bounds = Some(Rect { x, ..bounds });
        }
    }
}

/// Like `align_headers`, for a view with no cells, by its scroll bar.
fn shift_headers(view: &mut Draft<'_>) {
    let Position { value, max } = view.object.sideways;
    let mut places: Vec<_> = view.children.iter().filter_map(|it| it.node.bounds).collect();
    places.sort_by_key(|place| place.x);
    let (Some(frame), Some(first), Some(last)) = (view.node.bounds, places.first(), places.last())
    else {
        return;
    };
    let border = first.x - frame.x;
    let overflow = (last.right() + border - frame.right()).max(0);
    let shift = match max >= places.len() as f64 {
        true => (f64::from(overflow) * value / max) as i32,
        false => places.get(value as usize).map_or(0, |place| place.x - first.x),
    };
    let offset = Point::new(-shift.clamp(0, overflow), 0);
    for header in &mut view.children {
        header.node.bounds = header.node.bounds.map(|bounds| bounds.offset(offset));
    }
}
