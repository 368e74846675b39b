//! Gives rows to the tables of toolkits that list only cells.

use super::draft::{Draft, Synthetic};
use crate::a11y::{Node, States};
use crate::{Rect, Role};

pub(super) const HEADER_ROW: i32 = -1;

pub(super) fn group(table: &mut Draft<'_>) {
    let row_of = |draft: &Draft<'_>| draft.cell.map(|(row, _)| row);
    if table.children.first().and_then(row_of).is_none() {
        return;
    }
    if !matches!(table.node.role, Role::Table | Role::Tree | Role::TreeGrid) {
        table.children.retain(|child| row_of(child) != Some(HEADER_ROW));
        return;
    }
    if table.node.role == Role::Tree
        && table.children.iter().all(|c| matches!(c.cell, Some((_, 0))))
    {
        let items = table.children.iter_mut().filter(|child| child.node.role == Role::Cell);
        items.for_each(|item| item.node.role = Role::TreeItem);
        return;
    }
    let headers = table.children.iter().filter(|child| row_of(child) == Some(HEADER_ROW));
    let header_bottom = headers.filter_map(|header| header.node.bounds).map(Rect::bottom).max();

    for mut cell in std::mem::take(&mut table.children) {
        if let Some(edge) = header_bottom.filter(|_| row_of(&cell) != Some(HEADER_ROW)) {
            cell.node.bounds = cell.node.bounds.and_then(|bounds| below(bounds, edge));
        }
        if table.children.last().is_none_or(|row| row_of(row) != row_of(&cell)) {
            let states = States::HIDDEN | States::SELECTED | States::SELECTABLE;
            let node =
                Node { role: Role::Row, native: "table row".into(), states, ..Node::default() };
            table.children.push(Draft {
                node,
                children: Vec::new(),
                synthetic: Some(Synthetic::Row),
                ..cell
            });
        }
        if let Some(row) = table.children.last_mut() {
            let shown = !cell.node.states.contains(States::HIDDEN);
            row.node.states &= if shown { cell.node.states } else { States::all() };
            row.node.bounds =
                row.node.bounds.into_iter().chain(cell.node.bounds).reduce(Rect::union);
            row.children.push(cell);
        }
    }
}

/// What is left of a cell that has scrolled under the headers, which would take its clicks.
fn below(cell: Rect, edge: i32) -> Option<Rect> {
    cell.intersection(Rect::new(cell.x, cell.y.max(edge), cell.width, cell.height))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headers_cover_the_cells_that_scroll_under_them() {
        assert_eq!(below(Rect::new(2, 8, 90, 21), 25), Some(Rect::new(2, 25, 90, 4)));
        assert_eq!(below(Rect::new(2, 31, 90, 21), 25), Some(Rect::new(2, 31, 90, 21)));
        assert_eq!(below(Rect::new(2, -15, 90, 21), 25), None);
    }
}
