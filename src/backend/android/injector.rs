//! Running the device's `input` command.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use tokio::sync::{Mutex, watch};
use tokio::time::{sleep, timeout};

use super::AndroidApp;
use super::driver::TIMING;
use crate::{Error, Result, runtime};

const PROMPT_DELAY: Duration = Duration::from_millis(300);

/// Runs `input` commands one at a time. All but a chord wait for the app to handle their events.
#[derive(Default)]
pub(super) struct Injector {
    /// The lock that is held while a command runs. It keeps a failure until somebody has been told.
    turn: Arc<Mutex<Option<Error>>>,
    /// A counter that grows as input begins and as it ends.
    epoch: AtomicU64,
    changed: watch::Sender<()>,
}

impl Injector {
    pub(super) fn epoch(&self) -> u64 {
        self.epoch.load(Ordering::SeqCst)
    }

    pub(super) fn changes(&self) -> watch::Receiver<()> {
        self.changed.subscribe()
    }

    /// Signals a change after a short delay. The device never reports that it has drawn, so waiters
    /// must poll.
    pub(super) fn prompt_later(&self) {
        let changed = self.changed.clone();
        runtime::detach(async move {
            sleep(PROMPT_DELAY).await;
            changed.send_replace(());
        });
    }

    pub(super) fn note_input(&self) {
        self.epoch.fetch_add(1, Ordering::SeqCst);
        self.changed.send_replace(());
    }

    /// Waits for the last command.
    pub(super) async fn finish(&self) -> Result<()> {
        self.turn.lock().await.take().map_or(Ok(()), Err)
    }
}

impl AndroidApp {
    /// Runs a command that takes `duration`. It is never cut off, as that would leave a finger
    /// down. One that a frozen app holds up is left running, for a round trip to wait for.
    pub(super) async fn inject(&self, command: String, duration: Duration) -> Result<()> {
        let app = self.this.upgrade().ok_or_else(|| Error::no_session("the app was stopped"))?;
        let mut failure = self.injector.turn.clone().lock_owned().await;
        let mut status = self.logcat.status.clone();
        let freezes = status.borrow().freezes;
        self.injector.note_input();
        let task = runtime::handle()?.spawn(async move {
            let output = tokio::select! {
                output = app.device.adb.shell(&command) => Some(output),
                // The system has given up on the events, and now wants an answer to its dialog.
                _ = status.wait_for(|status| status.freezes > freezes) => None,
            };
            *failure = match output {
                Some(Ok(output)) if output.has_failed() => Some(
                    Error::backend_failed("the device refused the input")
                        .with_app_text(output.error_lines()),
                ),
                Some(Err(error)) => Some(error),
                _ => None,
            };
            app.injector.note_input();
            failure
        });
        let Ok(ended) = timeout(duration + TIMING.lag, task).await else { return Ok(()) };
        ended.map_err(runtime::crashed)?.take().map_or(Ok(()), Err)
    }
}
