//! Waking a wait when something may have changed.

use futures_util::future::{self, BoxFuture, FutureExt};
use tokio::sync::watch::Receiver;
use tokio::time::{Instant, sleep_until, timeout};

use super::AppRun;
use crate::Result;
use crate::timing::{LOOK_INTERVAL, POLL_INTERVAL, REACTION_QUIET};

/// Wakes a wait when the app may have changed. Create it before the first check.
pub(crate) struct Watch<'a> {
    run: &'a AppRun,
    sources: Vec<Receiver<()>>,
    woke: Instant,
    saw_exit: bool,
    saw_gone: bool,
}

impl<'a> Watch<'a> {
    /// Watches pixels, windows and the app's exit.
    pub(super) fn new(run: &'a AppRun) -> Self {
        let watch = Self {
            run,
            sources: Vec::new(),
            woke: Instant::now(),
            saw_exit: false,
            saw_gone: false,
        };
        watch.also(run.screen().changes())
    }

    pub(crate) fn also(mut self, mut source: Receiver<()>) -> Self {
        source.mark_unchanged();
        self.sources.push(source);
        self
    }

    /// Waits until it is time to check again, and returns true. That includes once at `deadline`;
    /// after that last check it returns false.
    pub(crate) async fn changed(&mut self, deadline: Instant) -> bool {
        if self.woke >= deadline {
            return false;
        }
        sleep_until(deadline.min(self.woke + LOOK_INTERVAL)).await;
        let app = &self.run.app;
        let mut reasons: Vec<BoxFuture<'_, ()>> =
            vec![sleep_until(deadline.min(self.woke + POLL_INTERVAL)).boxed()];
        reasons.extend(self.sources.iter_mut().map(|source| signal(source).boxed()));
        if !self.saw_exit {
            reasons.push(app.exited().map(drop).boxed());
        } else if !self.saw_gone {
            reasons.push(app.gone().boxed());
        }
        future::select_all(reasons).await;
        self.sources.iter_mut().for_each(Receiver::mark_unchanged);
        (self.saw_exit, self.saw_gone) = (app.exit().is_some(), app.is_gone());
        self.woke = Instant::now();
        true
    }
}

/// Tells whether the app has reacted in any way since a moment: drawn, announced or logged.
pub(crate) struct ReactionProbe {
    sources: Vec<Receiver<()>>,
    log_end: u64,
}

impl ReactionProbe {
    /// Begins to listen. `None` on a display that does not report what is drawn.
    pub(crate) async fn new(run: &AppRun) -> Result<Option<Self>> {
        if !run.timing.reports_damage || run.touch().is_some() {
            return Ok(None);
        }
        let announced = run.desktop.accessibility.iter().map(|tree| tree.changes());
        let mut sources: Vec<_> = announced.chain([run.screen().changes()]).collect();
        // The first call passes on what was drawn before, and the second makes sure of a signal.
        run.screen().surfaces().await?;
        sources.iter_mut().for_each(Receiver::mark_unchanged);
        run.screen().surfaces().await?;
        Ok(Some(Self { sources, log_end: run.logs.range().end }))
    }

    /// Whether the app has reacted, or does within a moment.
    pub(crate) async fn has_reacted(mut self, run: &AppRun) -> bool {
        let has_logged = || run.logs.range().end != self.log_end;
        let signals = self.sources.iter_mut().map(|source| signal(source).boxed());
        has_logged()
            || timeout(REACTION_QUIET, future::select_all(signals)).await.is_ok()
            || has_logged()
    }
}

/// Waits for a signal, which a source that has closed never gives.
async fn signal(source: &mut Receiver<()>) {
    if source.changed().await.is_err() {
        future::pending::<()>().await;
    }
}
