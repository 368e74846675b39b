//! The frame callbacks that an app waits for. Until one comes, it draws nothing and looks idle.

use tokio::sync::oneshot;

use super::pane::PaneId;

/// The most callbacks that are kept. An app asks for one or two with each frame, and of a flood the
/// newest are enough.
const MAX_CALLBACKS: usize = 64;

struct Callback {
    object: u32,
    pane: PaneId,
    /// Whether its surface has been committed. sway does not answer it before.
    committed: bool,
    /// The waiters, which are woken by being dropped with the callback.
    waiters: Vec<oneshot::Sender<()>>,
}

/// The frame callbacks that sway has yet to answer.
#[derive(Default)]
pub(super) struct FrameCallbacks(Vec<Callback>);

impl FrameCallbacks {
    pub(super) fn ask(&mut self, pane: PaneId, object: u32) {
        if self.0.len() == MAX_CALLBACKS {
            self.0.remove(0);
        }
        self.0.push(Callback { object, pane, committed: false, waiters: Vec::new() });
    }

    pub(super) fn commit(&mut self, pane: PaneId) {
        self.0.iter_mut().filter(|it| it.pane == pane).for_each(|it| it.committed = true);
    }

    /// Forgets `object` if it is a callback, because sway has answered or dropped it.
    pub(super) fn end(&mut self, object: u32) {
        self.0.retain(|it| it.object != object);
    }

    /// Returns a receiver that ends when the app has been sent the callbacks that `pane` waits for,
    /// if there are any.
    pub(super) fn next(&mut self, pane: PaneId) -> Option<oneshot::Receiver<()>> {
        let last = self.0.iter_mut().rfind(|it| it.pane == pane && it.committed)?;
        let (waiter, turn) = oneshot::channel();
        last.waiters.retain(|it| !it.is_closed());
        last.waiters.push(waiter);
        Some(turn)
    }
}
