//! Tells for how long an app may put off drawing.

use std::sync::Mutex;

use tokio::sync::watch::Receiver;
use tokio::time::Instant;

use crate::runtime::lock;
use crate::timing::FRAME_PERIOD;

/// The latest time at which the app may have drawn.
///
/// A toolkit that has just drawn leaves its next layout to the next frame. Until then it looks idle,
/// and its tree has the old places.
pub(super) struct LastDrawing(Mutex<(Receiver<()>, Instant)>);

impl LastDrawing {
    pub(super) fn new(changes: Receiver<()>) -> Self {
        Self(Mutex::new((changes, Instant::now())))
    }

    /// Takes note of what the display has signalled, right after it has been asked for its surfaces.
    pub(super) fn update(&self) {
        let (changes, time) = &mut *lock(&self.0);
        if changes.has_changed().unwrap_or(false) {
            changes.mark_unchanged();
            *time = Instant::now();
        }
    }

    /// When the frame after it is due.
    pub(super) fn next_frame(&self) -> Instant {
        lock(&self.0).1 + FRAME_PERIOD
    }
}
