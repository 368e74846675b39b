//! Qt Quick. Its tree holds the controls, but seldom the views that scroll them, and its popups
//! are drawn in the window and listed at its end.

use super::super::super::draft::{Draft, Synthetic};
use super::super::super::facts::Facts;
use super::super::super::protocol::{Interfaces, Native, State};
use super::super::super::roles::Setting;
use super::super::super::tidy::sort_for_reading;
use crate::a11y::{Gap, Node, States};
use crate::{Rect, Role};

/// How far a popup may lie from what opened it.
const POPUP_REACH: i32 = 8;

/// A row that lies outside the window calls itself invisible. One that really is has no extents.
pub(super) fn keep_rows_outside_window(facts: &mut Facts) {
    let is_row = facts.native() == Native::ListItem && !facts.offers(Interfaces::TABLE_CELL);
    if is_row && facts.offers(Interfaces::COMPONENT) {
        facts.states.set(State::Visible, true);
    }
}

pub(super) fn role(facts: &Facts, setting: Setting) -> Option<Role> {
    (facts.native() == Native::MenuBar && setting.parent == Some(Role::MenuBar))
        .then_some(Role::MenuItem)
}

/// A view forgets how far one notch had yet to take it when the next comes. Its scroll bar, which
/// unlike a widget's takes the focus, counts in hundredths of a length that it does not tell. A
/// single notch is left to the wheel, so that a step is never too long to see every row.
pub(super) fn scroll_step(bar: &Facts, notches: i32) -> Option<f64> {
    const SHARE_OF_A_NOTCH: f64 = 0.1;
    let takes_value = bar.is(State::Focusable) && bar.range.is_some_and(|range| range.max == 100.0);
    (takes_value && notches.abs() > 1).then(|| SHARE_OF_A_NOTCH * f64::from(notches))
}

pub(super) fn tidy(draft: &mut Draft<'_>) {
    let facts = draft.facts();
    let node = &mut draft.node;
    match node.role {
        Role::MenuItem if facts.native() == Native::MenuBar => {
            node.name = without_mnemonic(&node.name);
            node.states |= States::HAS_POPUP | States::EXPANDABLE;
        }
        Role::Tab if node.states.contains(States::CHECKED) => {
            node.states = (node.states - States::CHECKED - States::CHECKABLE) | States::SELECTED;
        }
        Role::SpinButton if !facts.offers(Interfaces::TEXT) => merge_field(draft),
        Role::ComboBox => take_choice_from_face(draft),
        Role::List | Role::ListBox if !facts.is_virtual() => mark_view(draft),
        _ => {}
    }
    if !draft.node.role.is_collection() && draft.node.role != Role::Menu {
        wrap_views(draft);
    }
    if draft.node.surface.is_some() && draft.node.role.is_window() {
        attach_popups(draft);
    }
}

fn without_mnemonic(title: &str) -> String {
    title.split("&&").map(|piece| piece.replace('&', "")).collect::<Vec<_>>().join("&")
}

/// A spin box holds its text in a field of its own, between arrows that are not in the tree.
fn merge_field(spin_box: &mut Draft<'_>) {
    spin_box.node.states |= States::ARROWS_AT_ENDS;
    for field in spin_box.children.extract_if(.., |child| child.node.role == Role::TextBox) {
        spin_box.node.states |= field.node.states & States::FOCUSED;
        spin_box.node.value = field.node.value;
    }
}

/// Every combo box shows its choice in a text field, also one that cannot be typed in.
fn take_choice_from_face(combo_box: &mut Draft<'_>) {
    if let [face] = combo_box.children.as_slice()
        && face.node.role == Role::TextBox
        && !combo_box.facts().is(State::Editable)
    {
        combo_box.node.value.clone_from(&face.node.value);
        combo_box.children.clear();
    }
}

fn is_vertical_bar(draft: &Draft<'_>) -> bool {
    draft.node.role == Role::ScrollBar && draft.node.bounds.is_some_and(|it| it.height > it.width)
}

/// Puts a list around each run of rows that has none.
fn wrap_views(parent: &mut Draft<'_>) {
    let mut start = 0;
    let mut lists = 0;
    while let Some(first) = parent.children.get(start) {
        let role = first.node.role;
        let rest = parent.children.iter().skip(start);
        let length = rest.take_while(|row| row.node.role == role && row.cell.is_none()).count();
        let end = start + length.max(1);
        let bar = parent.children.get(end).filter(|next| is_vertical_bar(next));
        let is_view = role == Role::ListItem || (bar.is_some() && length > 1);
        let area = view_area(parent, start..end, bar).filter(|_| is_view);
        let Some(area) = area else {
            start = end;
            continue;
        };
        let rows = parent.children.drain(start..end + usize::from(bar.is_some())).collect();
        let node =
            Node { role: Role::List, native: "list".into(), bounds: Some(area), ..Node::default() };
        let mut list = parent.synthesize(Synthetic::Pane(lists), node, rows);
        mark_view(&mut list);
        parent.children.insert(start, list);
        (start, lists) = (start + 1, lists + 1);
    }
}

/// The part of a run of rows that its view shows: what its scroll bar spans, or else the room
/// that the controls before and after it leave.
fn view_area(
    parent: &Draft<'_>,
    run: std::ops::Range<usize>,
    bar: Option<&Draft<'_>>,
) -> Option<Rect> {
    let rows = parent
        .children
        .get(run.clone())?
        .iter()
        .filter_map(|row| row.node.bounds)
        .reduce(Rect::union)?;
    if let Some(bar) = bar.and_then(|bar| bar.node.bounds) {
        let is_beside = bar.x >= rows.x && rows.y < bar.bottom() && bar.y < rows.bottom();
        return is_beside.then(|| Rect { y: bar.y, height: bar.height, ..rows }.union(bar));
    }
    let frame = parent.node.bounds?;
    let is_in_line =
        |other: &Rect| other.x < rows.right() && rows.x < other.right() && !other.encloses(frame);
    let neighbour = |other: &Draft<'_>| {
        other
            .node
            .bounds
            .filter(|_| !matches!(other.node.role, Role::Dialog | Role::Menu))
            .filter(is_in_line)
    };
    let (before, after) = (parent.children.get(..run.start)?, parent.children.get(run.end..)?);
    let top = before
        .iter()
        .rev()
        .find_map(neighbour)
        .map(Rect::bottom)
        .filter(|top| *top < rows.bottom());
    let top = top.unwrap_or(frame.y).max(frame.y).max(rows.y);
    let bottom = after.iter().find_map(neighbour).map(|it| it.y).filter(|bottom| *bottom > top);
    let bottom = bottom.unwrap_or(frame.bottom()).min(frame.bottom()).min(rows.bottom());
    Some(Rect { y: top, height: u32::try_from(bottom.checked_sub(top)?).ok()?, ..rows })
}

/// A view holds only the rows near those in sight, in the order in which it made them.
fn mark_view(list: &mut Draft<'_>) {
    let Some(area) = list.node.bounds else { return };
    let is_row = |child: &&Draft<'_>| child.node.role != Role::ScrollBar;
    let is_outside = |row: &Draft<'_>| row.node.bounds.is_none_or(|it| !area.encloses(it));
    if list.children.iter().filter(is_row).any(is_outside) {
        list.node.states |= States::SCROLLS;
        list.node.states.set(States::DROPS_NOTCHES, list.facts().toolkit.drops_notches);
        list.node.gap = Some(Gap::UNCOUNTED_ROWS);
        list.children.retain(|row| !row.is_hidden());
    }
    let bars = list.children.iter().rev().take_while(|it| it.node.role == Role::ScrollBar).count();
    let rows = list.children.len() - bars;
    if let Some(rows) = list.children.get_mut(..rows) {
        sort_for_reading(rows, |row| row.node.bounds);
    }
}

/// Moves each open menu and drop-down under what opened it, and marks dialogs as modal.
fn attach_popups(window: &mut Draft<'_>) {
    let surface = window.node.surface;
    let is_popup = |child: &Draft<'_>| {
        matches!(child.node.role, Role::Menu | Role::Dialog)
            && !child.is_hidden()
            && child.node.surface.is_none()
    };
    for mut popup in window.children.extract_if(.., |child| is_popup(child)).collect::<Vec<_>>() {
        let Some(bounds) = popup.node.bounds else { continue };
        let is_entry = |it: &Draft<'_>| matches!(it.node.role, Role::MenuItem | Role::ListItem);
        let is_drop_down = popup.node.role == Role::Dialog
            && popup.node.name.is_empty()
            && popup.find(&is_entry).is_some();
        let opens = |opener: &Draft<'_>| {
            let role = if is_drop_down { Role::ComboBox } else { Role::MenuItem };
            let is_free = !opener
                .children
                .iter()
                .any(|it| matches!(it.node.role, Role::Menu | Role::ListBox));
            opener.node.role == role
                && is_free
                && opener.node.bounds.is_some_and(|at| adjoins(opener, at, bounds))
        };
        let may_have_opener = is_drop_down || popup.node.role == Role::Menu;
        match last_that(window, &opens).filter(|_| may_have_opener) {
            Some(opener) => {
                if is_drop_down {
                    make_drop_down(&mut popup);
                }
                // No view around the opener cuts it off.
                popup.node.surface = surface;
                opener.node.states |= States::HAS_POPUP | States::EXPANDABLE | States::EXPANDED;
                opener.children.push(popup);
            }
            None => {
                // Few versions say that a dialog is modal, so one that has the focus counts as that.
                // A tray or a sidebar does not take it.
                let has_focus = |it: &Draft<'_>| it.node.states.contains(States::FOCUSED);
                if popup.node.role == Role::Dialog
                    && (has_focus(&popup) || popup.find(&has_focus).is_some())
                {
                    popup.node.states |= States::MODAL;
                }
                window.children.push(popup);
            }
        }
    }
}

/// Whether a popup lies where `opener`, at `at`, would put it.
fn adjoins(opener: &Draft<'_>, at: Rect, popup: Rect) -> bool {
    let near = |a: i32, b: i32| a.abs_diff(b) <= POPUP_REACH.unsigned_abs();
    let spans_it = popup.y <= at.bottom() + POPUP_REACH && at.y <= popup.bottom() + POPUP_REACH;
    match opener.node.role {
        Role::ComboBox => near(at.x, popup.x) && spans_it,
        _ if opener.facts().native() == Native::MenuBar => {
            near(at.x, popup.x) && near(at.bottom(), popup.y)
        }
        _ => near(at.y, popup.y) && (near(at.right(), popup.x) || near(at.x, popup.right())),
    }
}

fn last_that<'d, 'a>(
    draft: &'d mut Draft<'a>,
    wanted: &impl Fn(&Draft<'a>) -> bool,
) -> Option<&'d mut Draft<'a>> {
    let holds = |child: &&mut Draft<'a>| wanted(child) || child.find(wanted).is_some();
    let child = draft.children.iter_mut().rfind(holds)?;
    if wanted(child) { Some(child) } else { last_that(child, wanted) }
}

fn make_drop_down(popup: &mut Draft<'_>) {
    popup.node.role = Role::ListBox;
    popup.each_below(&|node| match node.role {
        Role::MenuItem | Role::ListItem => node.role = Role::Option,
        Role::List => node.role = Role::Generic,
        _ => {}
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mnemonic_is_dropped_and_a_doubled_ampersand_kept() {
        assert_eq!(without_mnemonic("&Save && Quit"), "Save & Quit");
    }
}
