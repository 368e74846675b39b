//! Ending a call early, so that its caller can deal with something that has turned up.
//!
//! The caller names the locators that it has handlers for. If one of them shows before the call has
//! sent any input, the call ends with [`Error::handler`]. The caller then runs that handler, in its
//! own language, and makes the call again.

use std::cell::Cell;

use tokio::time::Instant;

use crate::a11y::State;
use crate::element::TreeWatcher;
use crate::session::SessionState;
use crate::{Error, Selector};

tokio::task_local! {
    static PENDING: Cell<Option<Triggers>>;
}

/// The locators that a caller has handlers for.
#[derive(Clone, Debug, Default)]
pub(crate) struct Triggers(pub Vec<Selector>);

impl Triggers {
    /// Runs `work`, whose first operation gets these.
    pub(crate) fn during<F: Future>(self, work: F) -> impl Future<Output = F::Output> {
        PENDING.scope(Cell::new(Some(self)), work)
    }

    /// Those of this task. `None` for an operation that is a part of another.
    pub(super) fn take() -> Option<Self> {
        PENDING.try_with(Cell::take).ok().flatten()
    }

    /// The error for the first that shows: now, or with a deadline at any time until then.
    pub(super) async fn sight(
        &self,
        session: &SessionState,
        until: Option<Instant>,
    ) -> Option<Error> {
        let run = session.app_run().ok().filter(|_| !self.0.is_empty())?;
        let mut watcher = TreeWatcher::new(&run, until.unwrap_or_else(Instant::now)).ok()?;
        self.0.iter().for_each(|trigger| watcher.prepare_for(trigger));
        loop {
            let ui = watcher.ui_state().await.ok()?;
            let shows = |(_, trigger): &(usize, &Selector)| {
                let found = ui.find(trigger).unwrap_or_default();
                ui.items(&found).iter().any(|item| item.is(State::Visible))
            };
            if let Some((index, trigger)) = self.0.iter().enumerate().find(shows) {
                let message = format!("`{trigger}` is showing, and has a handler to run first");
                return Some(Error::cancelled(message).with_handler(index));
            }
            if until.is_none() || !watcher.changed().await {
                return None;
            }
        }
    }
}
