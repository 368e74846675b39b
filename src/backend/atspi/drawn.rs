//! Corrects from the pixels what a toolkit is known to report wrongly.

use super::draft::Draft;
use crate::a11y::{Node, States};
use crate::backend::{Screen, Surface};
use crate::vision::{is_blank, looks_checked};
use crate::{Rect, Role};

/// How far a spreadsheet's cursor reaches into its cell from the top left, and from both ends of a
/// side together.
const CURSOR_INSET: i32 = 1;
const CURSOR_ROOM: u32 = 4;

/// Returns whether any pixels were looked at, in which case a repaint can change the tree.
pub(super) async fn correct(
    windows: &mut [Draft<'_>],
    surfaces: &[Surface],
    screen: &dyn Screen,
) -> bool {
    check_popover_items(windows, screen).await | empty_erased_cell(windows, surfaces, screen).await
}

/// Marks as checked those items of open popovers that are drawn so.
async fn check_popover_items(windows: &mut [Draft<'_>], screen: &dyn Screen) -> bool {
    let popovers = windows.iter_mut().flat_map(|window| &mut window.children).filter(|it| {
        it.facts().toolkit.hides_popover_marks
            && it.node.states.contains(States::MODAL)
            && !it.is_hidden()
    });
    let mut has_looked = false;
    for popover in popovers {
        let area = popover.node.bounds.and_then(|it| it.intersection(Rect::from(screen.size())));
        let mut items = Vec::new();
        collect_unchecked(popover, &mut items);
        let Some(area) = area.filter(|_| !items.is_empty()) else { continue };
        has_looked = true;
        let Ok(menu) = screen.capture(area).await else { continue };
        for item in items {
            let place = item.bounds.map(|it| it.relative_to(area.origin()));
            item.states.set(States::CHECKED, place.is_some_and(|it| looks_checked(&menu, it)));
        }
    }
    has_looked
}

fn collect_unchecked<'d>(draft: &'d mut Draft<'_>, items: &mut Vec<&'d mut Node>) {
    let Draft { node, children, .. } = draft;
    if matches!(node.role, Role::CheckBox | Role::Radio)
        && !node.states.intersects(States::CHECKED | States::MIXED | States::HIDDEN)
    {
        items.push(node);
    }
    children.iter_mut().for_each(|child| collect_unchecked(child, items));
}

/// Takes the text from the cell under a spreadsheet's cursor, if nothing is drawn in it.
async fn empty_erased_cell(
    windows: &mut [Draft<'_>],
    surfaces: &[Surface],
    screen: &dyn Screen,
) -> bool {
    let mut cells = windows.iter_mut().filter_map(|it| it.node.surface.zip(cell_in_doubt(it)));
    let Some((surface, cell)) = cells.next() else { return false };
    let inside = cell.bounds.map(|it| {
        let [width, height] = [it.width, it.height].map(|side| side.saturating_sub(CURSOR_ROOM));
        Rect::new(it.x + CURSOR_INSET, it.y + CURSOR_INSET, width, height)
    });
    let is_shown = |area: &Rect| {
        let mut there = surfaces.iter().filter(|it| it.bounds.intersection(*area).is_some());
        there.next_back().is_some_and(|top| top.id == surface)
    };
    if let Some(area) = inside.filter(is_shown)
        && screen.capture(area).await.is_ok_and(|picture| is_blank(&picture))
    {
        (cell.value, cell.value_is_cut) = (Some(String::new()), false);
    }
    true
}

/// The cell that may have been erased. Its text could be out of sight if it is only punctuation,
/// which the cursor covers, or if the table's edge cuts the cell off.
fn cell_in_doubt<'d>(draft: &'d mut Draft<'_>) -> Option<&'d mut Node> {
    let facts = draft.facts();
    if draft.node.role != Role::Table || !(facts.toolkit.tables.keeps_erased_text)(facts) {
        return draft.children.iter_mut().find_map(cell_in_doubt);
    }
    let table = draft.node.bounds?;
    let cells = draft.children.iter_mut().flat_map(|row| &mut row.children);
    let cell = cells.map(|it| &mut it.node).find(|it| it.states.contains(States::FOCUSED))?;
    let is_whole = cell.bounds?.right() < table.right() && cell.bounds?.bottom() < table.bottom();
    (is_whole && cell.value.as_ref()?.contains(char::is_alphanumeric)).then_some(cell)
}
