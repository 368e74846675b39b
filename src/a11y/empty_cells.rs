//! Folds each run of empty cells, and of rows of them, into one line of an outline.

use super::outline::{Content, Row};
use super::{Item, Quoted, Role, State, View};

/// The shortest run that is folded. Fewer cells are as short as the note, and keep their ids.
const MIN_RUN: usize = 3;

/// Whether a cell shows nothing. A spreadsheet's empty cell still has its address as a name.
fn is_empty_cell(item: Item<'_>) -> bool {
    let is_blank = item.value().map_or(item.name().is_empty(), |value| value.is_empty());
    let stands_out = [State::Focused, State::Selected, State::Checked, State::Unchecked];
    matches!(item.role(), Role::Cell | Role::GridCell)
        && is_blank
        && !stands_out.into_iter().any(|state| item.is(state))
}

/// The cells of the subtree that starts `rows`, if it is an empty cell or a row of nothing else,
/// and how many lines it has.
fn empty_cells<'v>(view: &'v View, rows: &[Row]) -> Option<(Vec<Item<'v>>, usize)> {
    let item = |row: &Row| match row.content {
        Content::Element(at) => Some(view.item(at)),
        Content::Note(_) => None,
    };
    let (first, rest) = rows.split_first()?;
    let top = item(first).filter(|top| top.role() == Role::Row || is_empty_cell(*top))?;
    let below = rest.iter().take_while(|row| row.depth > first.depth);
    let below: Vec<_> =
        below.map(|row| item(row).filter(|it| is_empty_cell(*it))).collect::<Option<_>>()?;
    match (top.role() == Role::Row, below.len()) {
        (false, 0) => Some((vec![top], 1)),
        (true, count @ 1..) if top.name().is_empty() => Some((below, count + 1)),
        _ => None,
    }
}

fn note(cells: &[Item<'_>]) -> String {
    match cells {
        [first, .., last] if !first.name().is_empty() => {
            format!(
                "… {} empty cells, {} to {}",
                cells.len(),
                Quoted(first.name()),
                Quoted(last.name())
            )
        }
        _ => format!("… {} empty cells", cells.len()),
    }
}

pub(super) fn fold(view: &View, rows: Vec<Row>) -> Vec<Row> {
    // For the first line of each run, its note and its length.
    let mut runs = Vec::new();
    let mut index = 0;
    while let Some(first) = rows.get(index) {
        let (mut cells, mut end) = (Vec::new(), index);
        while let Some(rest) = rows.get(end..).filter(|_| first.parent.is_some())
            && rest.first().is_some_and(|next| next.parent == first.parent)
            && let Some((more, lines)) = empty_cells(view, rest)
        {
            cells.extend(more);
            end += lines;
        }
        let is_run = cells.len() >= MIN_RUN;
        if is_run {
            runs.push((index..end, note(&cells)));
        }
        index = if is_run { end } else { index + 1 };
    }

    let mut runs = runs.into_iter().peekable();
    let (mut folded, mut new_places) = (Vec::new(), Vec::with_capacity(rows.len()));
    let mut skip_until = 0;
    for (index, row) in rows.into_iter().enumerate() {
        new_places.push(folded.len());
        if index < skip_until {
            continue;
        }
        let parent = row.parent.and_then(|parent| new_places.get(parent).copied());
        let content = match runs.next_if(|(run, _)| run.start == index) {
            Some((run, note)) => {
                skip_until = run.end;
                Content::Note(note)
            }
            None => row.content,
        };
        folded.push(Row { depth: row.depth, parent, content });
    }
    folded
}
