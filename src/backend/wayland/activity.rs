//! A count of everything that may have changed the picture or the windows.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use tokio::sync::watch;

use crate::backend::Repaints;
use crate::runtime::lock;

/// A shared counter of changes, with the areas that were repainted.
#[derive(Clone, Default)]
pub(super) struct Activity {
    count: Arc<AtomicU64>,
    repaints: Arc<Mutex<Repaints>>,
    changes: watch::Sender<()>,
}

impl Activity {
    /// Counts a change that may be anywhere. Call this once the change is on its way to sway.
    pub(super) fn note(&self) {
        self.note_repaints(Repaints::Anywhere);
    }

    /// Like `note`, for a change whose place may be known.
    pub(super) fn note_repaints(&self, repaints: Repaints) {
        lock(&self.repaints).add(repaints);
        self.count.fetch_add(1, Ordering::SeqCst);
        self.wake();
    }

    /// Wakes the waiters without counting, for a change that is counted elsewhere.
    pub(super) fn wake(&self) {
        self.changes.send_replace(());
    }

    /// Takes the areas that were repainted since the last call, in logical pixels.
    pub(super) fn take_repaints(&self) -> Repaints {
        std::mem::take(&mut lock(&self.repaints))
    }

    pub(super) fn count(&self) -> u64 {
        self.count.load(Ordering::SeqCst)
    }

    pub(super) fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }
}
