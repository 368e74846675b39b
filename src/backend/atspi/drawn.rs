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

/// Makes the corrections, and remembers what they need of earlier looks.
#[derive(Default)]
pub(super) struct Corrector {
    /// The name of the cell under a spreadsheet's cursor, if its text has been seen drawn since the
    /// cursor came to it.
    drawn_cell: Option<String>,
}

impl Corrector {
    /// Returns whether any pixels were looked at, in which case a repaint can change the tree.
    pub(super) async fn correct(
        &mut self,
        windows: &mut [Draft<'_>],
        surfaces: &[Surface],
        screen: &dyn Screen,
    ) -> bool {
        check_popover_items(windows, screen).await
            | self.empty_erased_cell(windows, surfaces, screen).await
    }

    /// Takes the text from the cell under a spreadsheet's cursor, if it was drawn and no longer is.
    /// A text that was never drawn, as white on white, is still there.
    async fn empty_erased_cell(
        &mut self,
        windows: &mut [Draft<'_>],
        surfaces: &[Surface],
        screen: &dyn Screen,
    ) -> bool {
        let mut cells = windows.iter_mut().filter_map(|it| it.node.surface.zip(cursor_cell(it)));
        let Some((surface, (table, cell))) = cells.next() else { return false };
        self.drawn_cell.take_if(|name| *name != cell.name);
        let Some(area) = text_area(table, cell) else { return false };
        let mut there = surfaces.iter().filter(|it| it.bounds.intersection(area).is_some());
        if there.next_back().is_some_and(|top| top.id == surface)
            && let Ok(picture) = screen.capture(area).await
        {
            if !is_blank(&picture) {
                self.drawn_cell = Some(cell.name.clone());
            } else if self.drawn_cell.is_some() {
                (cell.value, cell.value_is_cut) = (Some(String::new()), false);
            }
        }
        true
    }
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

/// The cell under the cursor of a table that keeps erased text, with that table's bounds.
fn cursor_cell<'d>(draft: &'d mut Draft<'_>) -> Option<(Rect, &'d mut Node)> {
    let facts = draft.facts();
    if draft.node.role != Role::Table || !(facts.toolkit.tables.keeps_erased_text)(facts) {
        return draft.children.iter_mut().find_map(cursor_cell);
    }
    let cells = draft.children.iter_mut().flat_map(|row| &mut row.children);
    let cell = cells.map(|it| &mut it.node).find(|it| it.states.contains(States::FOCUSED));
    draft.node.bounds.zip(cell)
}

/// Where the cell's text has to show. `None` if it could be out of sight, because it is only
/// punctuation, which the cursor covers, or because the table's edge cuts the cell off.
fn text_area(table: Rect, cell: &Node) -> Option<Rect> {
    let bounds =
        cell.bounds.filter(|it| it.right() < table.right() && it.bottom() < table.bottom())?;
    let [width, height] =
        [bounds.width, bounds.height].map(|side| side.saturating_sub(CURSOR_ROOM));
    let area = Rect::new(bounds.x + CURSOR_INSET, bounds.y + CURSOR_INSET, width, height);
    cell.value.as_ref()?.contains(char::is_alphanumeric).then_some(area)
}
