//! A box around an element, drawn into screenshots and never onto the display.

use std::sync::Mutex;
use std::time::Duration;

use tokio::time::Instant;

use crate::runtime::lock;
use crate::session::{Scene, Shot};
use crate::{ElementId, Rect};

const LIFETIME: Duration = Duration::from_secs(3);

#[derive(Default)]
pub(crate) struct Highlight(Mutex<Option<(ElementId, Rect, Instant)>>);

impl Highlight {
    /// `area` is in display pixels.
    pub(super) fn set(&self, element: ElementId, area: Rect, lasts: Option<Duration>) {
        *lock(&self.0) = Some((element, area, Instant::now() + lasts.unwrap_or(LIFETIME)));
    }

    pub(crate) fn clear(&self) {
        *lock(&self.0) = None;
    }

    /// `shot` with the box, if there is one now.
    pub(crate) fn draw(&self, scene: &Scene, shot: Shot) -> Shot {
        let current = lock(&self.0).filter(|(.., until)| Instant::now() < *until);
        let Some((ElementId(id), area, _)) = current else { return shot };
        let area = area.relative_to(shot.area.origin().offset(scene.origin()));
        Shot { frame: shot.frame.with_marks(&[(id, area)]), ..shot }
    }
}
