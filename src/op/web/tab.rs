//! The page in front, and the ways in which a verb works on it.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, timeout_at};

use super::{Answer, connection};
use crate::backend::web::Web;
use crate::element::TreeWatcher;
use crate::op::{Context, Target};
use crate::session::AppRun;
use crate::{ElementId, Error, Outcome, Result};

/// The least time for one look at the page, however near the deadline is.
pub(super) const MIN_TIMEOUT: Duration = Duration::from_millis(500);

/// The page of the active window, for the length of one call.
pub(super) struct Tab<'a> {
    cx: &'a Context<'a>,
    pub run: Arc<AppRun>,
    pub browser: Arc<dyn Web>,
    /// What a timeout means, if it is not that the browser is not responding.
    timeout_reason: Option<&'static str>,
}

impl<'a> Tab<'a> {
    pub(super) async fn front(cx: &'a Context<'a>) -> Result<Self> {
        let (run, browser) = connection(cx).await?;
        Ok(Self { cx, run, browser, timeout_reason: None })
    }

    pub(super) fn with_timeout_reason(self, reason: &'static str) -> Self {
        Self { timeout_reason: Some(reason), ..self }
    }

    pub(super) fn timed_out(&self) -> Error {
        match self.timeout_reason {
            Some(reason) => Error::timeout(format!("{reason} after {:?}", self.cx.timeout)),
            None => self.browser.not_responding(),
        }
    }

    /// The one match of `target`, once there is one.
    pub(super) async fn element(&self, target: &Option<Target>) -> Result<Option<ElementId>> {
        let (run, browser) = (&self.run, &self.browser);
        match Target::check(target)? {
            Some(selector) if browser.is_the_app() => {
                Ok(Some(TreeWatcher::new(run, self.cx.deadline)?.one(selector).await?.1))
            }
            Some(_) => Err(Error::unsupported("here a target needs backend browser")),
            None => Ok(None),
        }
    }

    /// Runs `work` until the call's deadline.
    pub(super) async fn read<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let deadline = self.cx.deadline.max(Instant::now() + MIN_TIMEOUT);
        timeout_at(deadline, work).await.unwrap_or_else(|_| Err(self.timed_out()))
    }

    /// Runs `work` as a step of the history that reports no changes.
    pub(super) async fn step<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        // The last chance to see what the step before has changed.
        self.cx.call_recorder.before(&self.run, None).await;
        self.read(work).await
    }

    /// Runs `work` as an action, and observes its effects on the page.
    pub(super) async fn act(&self, work: impl Future<Output = Result<()>>) -> Result<Answer> {
        let perform = async { self.read(work).await.map(|()| Outcome::default()) };
        Ok(Answer { outcome: Some(self.cx.act(&self.run, perform).await?), ..Answer::default() })
    }

    /// Waits for `condition`. The answer says whether it came in time.
    pub(super) async fn wait(&self, condition: impl Future<Output = Result<()>>) -> Result<Answer> {
        let deadline = self.cx.deadline.max(Instant::now() + MIN_TIMEOUT / 5);
        let matched = timeout_at(deadline, condition).await.ok().transpose()?.is_some();
        let page = Some(self.browser.current_page().await?);
        Ok(Answer { matched: Some(matched), page, ..Answer::default() })
    }
}
