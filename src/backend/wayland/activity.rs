//! A count of everything that may have changed the picture or the windows.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use tokio::sync::watch;

#[derive(Clone, Default)]
pub(super) struct Activity {
    count: Arc<AtomicU64>,
    changes: watch::Sender<()>,
}

impl Activity {
    /// Call this once the change is on its way to sway.
    pub(super) fn note(&self) {
        self.count.fetch_add(1, Ordering::SeqCst);
        self.wake();
    }

    /// Only signals, for a change that is counted elsewhere.
    pub(super) fn wake(&self) {
        self.changes.send_replace(());
    }

    pub(super) fn count(&self) -> u64 {
        self.count.load(Ordering::SeqCst)
    }

    pub(super) fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }
}
