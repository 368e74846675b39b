//! A box around an element, drawn into screenshots and never onto the display.

use std::sync::Mutex;
use std::time::Duration;

use tokio::time::Instant;

use super::{Capture, WindowSet};
use crate::runtime::lock;
use crate::{ElementId, Rect};

const LIFETIME: Duration = Duration::from_secs(3);

/// The element that is highlighted, its area, and until when.
#[derive(Default)]
pub(crate) struct Highlight(Mutex<Option<(ElementId, Rect, Instant)>>);

impl Highlight {
    /// Highlights `element`, whose `area` is in display pixels.
    pub(crate) fn set(&self, element: ElementId, area: Rect, lasts: Option<Duration>) {
        *lock(&self.0) = Some((element, area, Instant::now() + lasts.unwrap_or(LIFETIME)));
    }

    pub(crate) fn clear(&self) {
        *lock(&self.0) = None;
    }

    /// Draws the box into `capture`, if an element is highlighted now.
    pub(crate) fn draw(&self, windows: &WindowSet, capture: Capture) -> Capture {
        let current = lock(&self.0).filter(|(.., until)| Instant::now() < *until);
        let Some((ElementId(id), area, _)) = current else { return capture };
        let area = area.relative_to(capture.area.origin().offset(windows.origin()));
        Capture { frame: capture.frame.with_marks(&[(id, area)]), ..capture }
    }
}
