//! Stopping one run of the app.

use std::sync::atomic::Ordering;

use futures_util::FutureExt;
use tokio::time::{Instant, timeout, timeout_at};

use super::AppRun;
use crate::backend::{CLOSE_GRACE, EndedBy, SurfaceKind, TERM_GRACE};
use crate::{Exit, Result};

impl AppRun {
    /// Stops the app: asks, then signals, then kills. Processes that it left behind are signalled
    /// and killed in the same way.
    ///
    /// Returns the step that ended it, and its exit as that was before the kill.
    pub(in crate::session) async fn stop(&self) -> (EndedBy, Option<Exit>) {
        self.stop_requested.fetch_or(self.known_exit().is_none(), Ordering::Relaxed);
        let _ = timeout(TERM_GRACE, self.held.release_all()).await;
        let (mut signalled_at, mut kill_at) = (None, Instant::now());
        let ended_by = if self.known_exit().is_some() {
            EndedBy::Exited
        } else if self.processes.is_some()
            && let Ok(Ok(Some(ended_by))) = timeout(CLOSE_GRACE, self.close_windows()).await
        {
            ended_by
        } else {
            signalled_at = Some(self.end_of_log().await);
            kill_at = Instant::now() + TERM_GRACE;
            self.app.stop(self.ended().boxed()).await
        };
        let exit = self.known_exit();
        signalled_at.take_if(|_| !matches!(ended_by, EndedBy::Term | EndedBy::Kill));
        // A helper, such as a settings service, may have something to save.
        if self.processes.is_some() && ended_by != EndedBy::Kill && !self.app.is_gone() {
            if signalled_at.is_some() {
                let _ = timeout_at(kill_at, self.app.gone()).await;
            } else {
                signalled_at = Some(self.end_of_log().await);
                self.app.stop(self.app.gone()).await;
            }
        }
        self.kill().await;
        // A sound app may throw when all its processes are signalled at once.
        if let Some(cursor) = signalled_at {
            self.logs.uncaught(|uncaught| uncaught.accept_since(cursor));
        }
        (ended_by, exit)
    }

    /// The log's cursor after all that the app has written so far.
    async fn end_of_log(&self) -> u64 {
        let _ = timeout(TERM_GRACE + self.lag(), self.app.flush_output()).await;
        self.logs.range().end
    }

    /// Ends the processes, if they are glass's, and releases all else.
    pub(in crate::session) async fn kill(&self) {
        self.app.kill().await;
        self.release();
    }

    /// Stops following the app and its pages, without waiting.
    pub(in crate::session) fn release(&self) {
        drop(self.held.release_all());
        self.web.iter().for_each(|web| web.disconnect());
        self.highlight.clear();
        self.spots.reader.release();
        self.app.release();
    }

    /// Asks each window to close. Returns `None` if no window takes the request, or the app answers
    /// it with a question.
    async fn close_windows(&self) -> Result<Option<EndedBy>> {
        let mut watch = self.watch();
        let before = self.own_windows().await?;
        if self.exit_given(&before).is_some() {
            return Ok(Some(EndedBy::Exited));
        }
        let mut asked = false;
        for window in before.iter().rev().filter(|surface| surface.kind == SurfaceKind::Window) {
            // A window that has gone with its dialog needs no asking.
            asked |= self.screen().close(window.id).await.unwrap_or(false);
        }
        // With no window left, the app may be on its way out already.
        if !asked && !before.is_empty() {
            return Ok(None);
        }
        loop {
            let now = self.own_surfaces().await?;
            if self.exit_given(&now).is_some() {
                return Ok(Some(if asked { EndedBy::Close } else { EndedBy::Exited }));
            }
            let mut windows = now.iter().filter(|surface| surface.kind == SurfaceKind::Window);
            if windows.any(|window| before.iter().all(|old| old.id != window.id)) {
                return Ok(None);
            }
            watch.changed(Instant::now() + CLOSE_GRACE).await;
        }
    }
}

/// Releases the app explicitly, since the desktop may hold the same connection and outlive the run.
impl Drop for AppRun {
    fn drop(&mut self) {
        self.web.iter().for_each(|web| web.disconnect());
    }
}
