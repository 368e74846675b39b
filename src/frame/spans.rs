//! Walking the pixels of a rectangle that other rectangles leave uncovered.

use std::ops::Range;

use crate::Rect;

/// Visits each run of columns in `area` that no hole covers, once, from the top row down.
/// `area` has no negative coordinate.
pub(super) fn for_each_span(
    area: Rect,
    holes: &[Rect],
    mut visit: impl FnMut(usize, Range<usize>),
) {
    let mut holes: Vec<Rect> = holes.iter().filter_map(|hole| hole.intersection(area)).collect();
    holes.sort_unstable_by_key(|hole| hole.x);
    // Between two edges, every row has the same spans.
    let mut edges = vec![area.y, area.bottom()];
    edges.extend(holes.iter().flat_map(|hole| [hole.y, hole.bottom()]));
    edges.sort_unstable();
    edges.dedup();

    let mut spans = Vec::new();
    for &[top, bottom] in edges.array_windows() {
        spans.clear();
        let mut x = area.x;
        for hole in holes.iter().filter(|hole| (hole.y..hole.bottom()).contains(&top)) {
            if x < hole.x {
                spans.push(x as usize..hole.x as usize);
            }
            x = x.max(hole.right());
        }
        if x < area.right() {
            spans.push(x as usize..area.right() as usize);
        }
        for y in top..bottom {
            spans.iter().for_each(|span| visit(y as usize, span.clone()));
        }
    }
}
