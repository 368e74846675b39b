//! A count of everything that may have changed the picture or the windows.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use tokio::sync::watch;

use crate::backend::Repaints;
use crate::runtime::lock;

#[derive(Clone, Default)]
pub(super) struct Activity {
    count: Arc<AtomicU64>,
    repaints: Arc<Mutex<Repaints>>,
    changes: watch::Sender<()>,
}

impl Activity {
    /// Call this once the change is on its way to sway.
    pub(super) fn note(&self) {
        self.note_repaints(Repaints::Anywhere);
    }

    /// The same, for a change whose place may be known.
    pub(super) fn note_repaints(&self, repaints: Repaints) {
        lock(&self.repaints).add(repaints);
        self.count.fetch_add(1, Ordering::SeqCst);
        self.wake();
    }

    /// Only signals, for a change that is counted elsewhere.
    pub(super) fn wake(&self) {
        self.changes.send_replace(());
    }

    /// In logical pixels.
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
