//! GTK 4's list, grid and column views, which have widgets only for the rows near those in sight.

use super::super::super::draft::Draft;
use super::super::super::facts::{FEW_CHILDREN, Facts};
use super::super::super::protocol::Native;
use crate::a11y::{Gap, Range, States};
use crate::{Rect, Role};

/// Whether a widget may leave children unmapped. Boxes and grids draw them all.
pub(super) fn picks_children(role: Native, is_oriented: bool) -> bool {
    match role {
        Native::Panel => !is_oriented,
        Native::List | Native::ListBox | Native::Table | Native::TreeTable => true,
        _ => false,
    }
}

/// Whether a widget of version 4.8 unmaps the children that are out of view.
pub(super) fn is_list_view(facts: &Facts) -> bool {
    !matches!(facts.name.as_str(), "GtkListBox" | "GtkFlowBox")
        && picks_children(facts.native(), true)
}

fn vertical_range(pane: &Draft<'_>) -> Option<Range> {
    let is_bar = |child: &&Draft<'_>| {
        child.node.role == Role::ScrollBar && child.node.states.contains(States::VERTICAL)
    };
    pane.children.iter().find(is_bar)?.node.range
}

/// How many rows there are in `length` pixels, going by those that are `listed`.
fn count_in(length: f64, listed: &[Draft<'_>]) -> u64 {
    let rows = listed.iter().filter_map(|row| row.facts().extents);
    let height = rows.reduce(Rect::union).map_or(0, |all| all.height).max(1);
    (length * listed.len() as f64 / f64::from(height)).round() as u64
}

/// Version 4.8 lists some two hundred row widgets, in no order. Only those in view count.
pub(super) fn drop_spare_rows(pane: &mut Draft<'_>) {
    let range = vertical_range(pane);
    let picks = |child: &&mut Draft<'_>| {
        picks_children(child.facts().native(), child.facts().is_oriented())
    };
    let Some(list) = pane.children.iter_mut().find(picks) else { return };
    let widgets = list.children.len();
    let is_spare = |row: &Draft<'_>| row.facts().unmapped && !row.is_hidden();
    if widgets < FEW_CHILDREN as usize || !list.children.iter().any(is_spare) {
        return;
    }
    list.children.retain(|row| !is_spare(row));
    list.children.sort_by_key(|row| row.node.bounds.map(|bounds| (bounds.y, bounds.x)));
    let rows = count_in(range.map_or(0.0, |range| range.max), &list.children).max(widgets as u64);
    list.node.gap = Some(Gap::Virtual(rows - list.children.len() as u64));
}

/// Later versions list the rows in view alone, and only the scroll bar tells of the others.
pub(super) fn count_unlisted_rows(pane: &mut Draft<'_>) {
    let range = vertical_range(pane);
    let Some(page) = pane.facts().extents.map(|extents| extents.height) else { return };
    let Some(view) = view_in(pane, page) else { return };
    let Some(own) = view.facts().extents else { return };
    let rows = view.children.iter().filter_map(|row| row.facts().extents).reduce(Rect::union);
    let Some(rows) = rows else { return };
    let listed = view.children.len() as u64;
    view.node.gap = match range.filter(|range| range.max > 0.0) {
        // The range may or may not leave out the last page, so it is taken to.
        Some(range) => {
            let all = count_in(range.max + f64::from(own.height), &view.children);
            let is_scrolled = range.value > 0.0 && rows.y > own.y;
            Some(all.saturating_sub(listed).max(is_scrolled.into()))
                .filter(|more| *more > 0)
                .map(Gap::Virtual)
        }
        None => (rows.y < own.y || rows.bottom() > own.bottom()).then_some(Gap::UNCOUNTED_ROWS),
    };
}

/// The list that a scroll pane scrolls by itself. One in a viewport is as long as all its rows.
fn view_in<'d, 'a>(holder: &'d mut Draft<'a>, page: u32) -> Option<&'d mut Draft<'a>> {
    let is_content = |child: &&mut Draft<'_>| {
        let is_header = child.node.role == Role::Row;
        child.node.role != Role::ScrollBar && !is_header && child.node.surface.is_none()
    };
    let mut content = holder.children.iter_mut().filter(is_content);
    let only = content.next().filter(|_| content.next().is_none())?;
    let fits = only.facts().extents.is_some_and(|extents| extents.height <= page);
    match only.facts().native() {
        Native::List | Native::Table if fits => Some(only),
        Native::TreeTable | Native::Panel | Native::Filler | Native::Grouping if fits => {
            view_in(only, page)
        }
        _ => None,
    }
}
