//! Holding a test, so that a person can look at its app.

use std::time::Duration;

use tokio::sync::watch;

use crate::session::SessionState;

/// The longest pause, after which the test goes on by itself.
const MAX_PAUSE: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Clone, Default)]
pub(super) struct PauseState {
    /// Why the test is paused, while it is.
    pub reason: Option<String>,
    /// Whether it is to pause again before its next step.
    is_stepping: bool,
}

/// Whether a session's test is paused.
#[derive(Default)]
pub(crate) struct Pause(watch::Sender<PauseState>);

/// Ends a pause, also if its call is cancelled.
struct PauseGuard<'a>(&'a Pause);

impl Drop for PauseGuard<'_> {
    fn drop(&mut self) {
        self.0.0.send_modify(|state| state.reason = None);
    }
}

impl Pause {
    /// Returns once somebody resumes the test, or stops its session.
    pub(crate) async fn hold(&self, session: &SessionState, reason: String) {
        let (mut stops, mut states) = (session.stops(), self.changes());
        self.0.send_replace(PauseState { reason: Some(reason), is_stepping: false });
        let _guard = PauseGuard(self);
        tokio::select! {
            _ = states.wait_for(|state| state.reason.is_none()) => {}
            _ = stops.changed() => {}
            () = tokio::time::sleep(MAX_PAUSE) => {}
        }
    }

    /// Lets the test go on, with `is_stepping` only up to its next step. False if it was not paused.
    pub(crate) fn resume(&self, is_stepping: bool) -> bool {
        let is_paused = self.reason().is_some();
        self.0.send_replace(PauseState { reason: None, is_stepping: is_stepping && is_paused });
        is_paused
    }

    pub(crate) fn reason(&self) -> Option<String> {
        self.0.borrow().reason.clone()
    }

    pub(super) fn is_stepping(&self) -> bool {
        self.0.borrow().is_stepping
    }

    pub(super) fn changes(&self) -> watch::Receiver<PauseState> {
        self.0.subscribe()
    }
}
