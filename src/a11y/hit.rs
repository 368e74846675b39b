//! Hit testing: finding elements by their pixels.
//!
//! `roots` narrows a search to some windows; if it is empty, all are searched.

use std::cmp::Reverse;

use super::selector::innermost;
use super::{ElementId, Item, View};
use crate::Rect;

/// At most `limit` innermost outline elements that `area`, in display pixels, touches: those
/// that share the most with it, in document order.
pub(crate) fn elements_under<'a>(
    view: &'a View,
    roots: &[ElementId],
    area: Rect,
    limit: usize,
) -> Vec<Item<'a>> {
    let shared = |item: Item<'_>| item.visibility().rect()?.intersection(area);
    let touched = view.within(roots).filter(|item| item.has_line() && shared(*item).is_some());
    let mut found = innermost(view, &touched.map(|item| item.at).collect::<Vec<_>>());
    found.sort_by_key(|&at| Reverse(shared(view.item(at)).map(Rect::area)));
    found.truncate(limit);
    found.sort_unstable();
    found.into_iter().map(|at| view.item(at)).collect()
}

/// The interactive elements in view, each with its visible rectangle, in document order.
pub(crate) fn markable<'a>(view: &'a View, roots: &[ElementId]) -> Vec<(Item<'a>, Rect)> {
    let interactive = view.within(roots).filter(|item| item.has_line() && item.is_interactive());
    interactive.filter_map(|item| Some((item, item.visibility().rect()?))).collect()
}
