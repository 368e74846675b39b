//! What all actions share: watching the app before and after, and the outcome.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, timeout};

use super::Context;
use crate::session::{Before, Live, Stillness};
use crate::{Changes, Delivered, ErrorCode, Exit, Rect, Reply, Result};

/// How long the app gets to handle an action's input before it counts as not responding.
const ANSWER_PATIENCE: Duration = Duration::from_secs(1);
pub(super) const SETTLE_QUIET: Duration = Duration::from_millis(100);
pub(super) const SETTLE_PATIENCE: Duration = Duration::from_secs(2);
/// The longest that looking at an action's effects takes.
pub(super) const OBSERVATION_TIME: Duration = Duration::from_secs(6);

/// What an action waits for and reports once its input is sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Observe {
    /// Waits briefly for the app to go quiet, and reports [`Changes`].
    Changes,
    /// Waits up to two seconds for the pixels to hold still.
    Settle,
    /// Only waits for the app to take the input.
    #[default]
    None,
}

/// What came of an action.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Outcome {
    /// With [`Observe::Changes`], what changed.
    pub changes: Option<Changes>,
    /// With [`Observe::Settle`], whether the pixels came to rest.
    pub settled: Option<bool>,
    /// After an action on a window that is still open, its place on the display.
    pub window: Option<Rect>,
    /// How the app ended, if it did. An action that makes it exit is a success.
    pub exit: Option<Exit>,
    /// The input was sent, but the app has not got round to it within a second.
    pub not_responding: bool,
    /// After a crash, the end of the log.
    last_lines: Vec<String>,
}

impl Context<'_> {
    /// Performs an action, and observes its effects as the caller asked.
    pub(crate) async fn act(
        &self,
        live: &Live,
        perform: impl Future<Output = Result<Outcome>>,
    ) -> Result<Outcome> {
        let before = self.before(live).await?;
        let outcome = perform.await?;
        self.delivery.set(Delivered::All);
        self.after(live, before, outcome).await
    }

    pub(super) async fn before(&self, live: &Live) -> Result<Option<Before>> {
        live.look().await?;
        live.app.flush_output().await;
        let cursor = live.logs.range().end;
        self.core.set_action_cursor(cursor);
        match self.options.observe {
            Observe::Changes => Before::take(live, cursor).await.map(Some),
            _ => Ok(None),
        }
    }

    pub(super) async fn after(
        &self,
        live: &Live,
        before: Option<Before>,
        mut outcome: Outcome,
    ) -> Result<Outcome> {
        match self.await_reaction(live, &mut outcome).await {
            Err(error) if error.code() != ErrorCode::AppExited => return Err(error),
            _ => {}
        }
        if let Some(before) = before {
            outcome.changes = Some(before.changes(live).await?);
        }
        outcome.exit = live.exit().await?;
        if outcome.exit.is_some_and(|exit| exit != Exit::Code(0)) {
            let logged = outcome.changes.as_mut().map(|changes| &mut changes.logs);
            if logged.is_none_or(|lines| lines.is_empty()) {
                outcome.last_lines = live.last_lines();
            }
        }
        Ok(outcome)
    }

    async fn await_reaction(&self, live: &Live, outcome: &mut Outcome) -> Result<()> {
        let Ok(answer) = timeout(ANSWER_PATIENCE, live.round_trip()).await else {
            outcome.not_responding = true;
            outcome.settled = (self.options.observe == Observe::Settle).then_some(false);
            return Ok(());
        };
        answer?;
        match self.options.observe {
            Observe::None => {}
            Observe::Settle => {
                let still = Stillness { region: None, ignore: &[], quiet: SETTLE_QUIET };
                outcome.settled = match live
                    .stabilise(still, Instant::now() + SETTLE_PATIENCE)
                    .await
                {
                    // There is no window to look at, which does not undo the action.
                    Err(e) if matches!(e.code(), ErrorCode::Timeout | ErrorCode::InvalidInput) => {
                        Some(false)
                    }
                    stability => Some(stability?.settled),
                };
            }
            Observe::Changes => live.calm_down().await?,
        }
        Ok(())
    }
}

impl Outcome {
    pub(crate) fn into_reply(self) -> Reply {
        let mut reply = Reply::of(self.window);
        if let Some(changes) = &self.changes {
            reply = reply.field("changed", !changes.is_empty() || self.exit.is_some());
            reply = reply.field("bbox", changes.bbox).lines(changes.lines());
        }
        reply
            .field("settled", self.settled)
            .flag("not_responding", self.not_responding)
            .exited(self.exit)
            .lines(self.last_lines)
    }
}
