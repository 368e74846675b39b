//! Finds the element that a click at a pixel would reach.

use std::time::Duration;

use tokio::time::timeout;

use super::UiState;
use super::hit::floats;
use crate::a11y::Item;
use crate::session::AppRun;
use crate::{ElementId, Point, Role};

const HIT_TEST_TIMEOUT: Duration = Duration::from_millis(500);
/// The most overlapping elements that are passed to a backend's hit test.
const MAX_TRIED: usize = 4;

/// The innermost elements at `point` of the display, the likeliest to be on top first.
fn stacked_at(ui: &UiState, point: Point) -> Vec<Item<'_>> {
    let Some(top) = ui.windows.surface_at(point) else { return Vec::new() };
    let is_there = |item: &Item<'_>| {
        item.has_line()
            && item.surface().unwrap_or(ui.windows.active.id) == top.id
            && item.visibility().rect().is_some_and(|area| area.contains(point))
    };
    let mut found: Vec<Item<'_>> = Vec::new();
    for item in ui.view.items().filter(is_there).rev() {
        if !found.iter().any(|inner| item.contains(*inner)) {
            found.push(item);
        }
    }
    let is_floating = |item: &Item<'_>| floats(item) || item.ancestors().any(|up| floats(&up));
    found.sort_by_key(|item| (!is_floating(item), !item.is_interactive()));
    found
}

/// The control that a caption or an icon is a piece of.
fn owning_control(item: Item<'_>) -> Item<'_> {
    let is_control = |up: &Item<'_>| up.role().is_control() || up.role() == Role::Tab;
    item.ancestors().filter(|_| !item.is_interactive()).find(is_control).unwrap_or(item)
}

impl AppRun {
    /// The element at `point` of the active window.
    pub(crate) async fn element_under(&self, ui: &UiState, point: Point) -> Option<ElementId> {
        let point = point.offset(ui.windows.origin());
        let stacked: Vec<_> =
            stacked_at(ui, point).into_iter().map(|it| owning_control(it).id()).collect();
        let accessibility = self.desktop.accessibility.as_ref()?;
        for id in stacked.into_iter().take(MAX_TRIED) {
            if let Ok(Ok(None)) = timeout(HIT_TEST_TIMEOUT, accessibility.cover(id, point)).await {
                return Some(id);
            }
        }
        None
    }
}
