//! Waking a wait when something may have changed.

use futures_util::future::{self, BoxFuture, FutureExt};
use tokio::sync::watch::Receiver;
use tokio::time::{Instant, sleep_until};

use super::AppRun;
use crate::timing::{LOOK_INTERVAL, POLL_INTERVAL};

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

/// Waits for a signal, which a source that has closed never gives.
async fn signal(source: &mut Receiver<()>) {
    if source.changed().await.is_err() {
        future::pending::<()>().await;
    }
}
