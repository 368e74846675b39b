//! Reads from the pixels whether the items of a popover menu are checked, where no state says so.

use super::draft::Draft;
use crate::a11y::{Node, States};
use crate::backend::Screen;
use crate::vision::has_filled_mark;
use crate::{Rect, Role};

/// Marks as checked those items of open popovers that are drawn so. Returns whether any was looked
/// at, in which case a repaint can change the tree.
pub(super) async fn read(windows: &mut [Draft<'_>], screen: &dyn Screen) -> bool {
    let popovers = windows.iter_mut().flat_map(|window| &mut window.children).filter(|it| {
        it.facts().toolkit.hides_popover_marks
            && it.node.states.contains(States::MODAL)
            && !it.is_hidden()
    });
    let mut items = Vec::new();
    popovers.for_each(|popover| collect_unchecked(popover, &mut items));
    for item in &mut items {
        if let Some(area) = item.bounds.and_then(|it| it.intersection(Rect::from(screen.size())))
            && let Ok(row) = screen.capture(area).await
        {
            item.states.set(States::CHECKED, has_filled_mark(&row));
        }
    }
    !items.is_empty()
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
