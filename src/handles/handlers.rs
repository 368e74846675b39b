//! Handlers for things that may turn up at any time, such as a dialog.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use futures_util::future::BoxFuture;

use super::session::WeakSession;
use super::{Locator, Session};
use crate::op::{Target, Triggers};
use crate::runtime::{compute, lock};
use crate::{Condition, Error, Result, Selector};

/// How often handlers run for one call, after which it goes on without them.
const MAX_RUNS: usize = 10;

type Handler = Arc<dyn Fn(&Locator) -> Result<()> + Send + Sync>;

/// A session's handlers, each with the selector that triggers it.
#[derive(Default)]
pub(super) struct Handlers {
    all: Mutex<Vec<(Selector, Handler)>>,
    /// Whether one is running. Its own calls trigger none.
    is_running: AtomicBool,
}

impl Handlers {
    /// Makes a call, and again after each handler that it gives way to.
    pub(super) async fn around<T>(
        &self,
        session: &WeakSession,
        call: impl Fn() -> BoxFuture<'static, Result<T>>,
    ) -> Result<T> {
        for _ in 0..MAX_RUNS {
            let all = lock(&self.all).clone();
            if all.is_empty() || self.is_running.load(Ordering::Relaxed) {
                break;
            }
            let triggers = Triggers(all.iter().map(|(trigger, _)| trigger.clone()).collect());
            let result = triggers.during(call()).await;
            let due = result.as_ref().err().and_then(Error::handler).and_then(|it| all.get(it));
            let Some(((trigger, handler), session)) = due.cloned().zip(session.upgrade()) else {
                return result;
            };
            compute(move || run(&session.find(Target::Parsed(trigger)), &handler)).await?;
        }
        call().await
    }

    pub(super) fn clear(&self) {
        lock(&self.all).clear();
    }
}

/// Runs a handler, and waits for what it has dealt with to go away.
fn run(trigger: &Locator, handler: &Handler) -> Result<()> {
    let is_running = &trigger.session().handlers().is_running;
    is_running.store(true, Ordering::Relaxed);
    let stays = |error: Error| error.context("its handler has run, and it is still there");
    let gone = || trigger.wait_for(Condition::Hidden).run().map_err(stays);
    let result = handler(trigger).and_then(|()| gone());
    is_running.store(false, Ordering::Relaxed);
    result.map(drop)
}

impl Session {
    /// Has `handler` deal with `trigger` whenever that shows while a call waits, or is about to
    /// act. Once that has gone, the call begins again. One that has sent input is not interrupted.
    ///
    /// The handler gets `trigger`, through which it reaches the session. If it held a handle of its
    /// own, only [`close`](Self::close) would end the session.
    ///
    /// ```no_run
    /// # let app = glass::Launch::new("app").start().run()?;
    /// app.add_locator_handler(&app.locator(r#"dialog "Update available""#), |dialog| {
    ///     dialog.locator(r#"button "Later""#).click().run().map(drop)
    /// })?;
    /// # Ok::<(), glass::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `invalid_input` for a bad selector.
    pub fn add_locator_handler(
        &self,
        trigger: &Locator,
        handler: impl Fn(&Locator) -> Result<()> + Send + Sync + 'static,
    ) -> Result<()> {
        let entry = (trigger.selector()?.clone(), Arc::new(handler) as Handler);
        lock(&self.handlers().all).push(entry);
        Ok(())
    }

    /// Removes the handlers for `trigger`.
    pub fn remove_locator_handler(&self, trigger: &Locator) {
        lock(&self.handlers().all).retain(|(known, _)| trigger.selector().ok() != Some(known));
    }
}
