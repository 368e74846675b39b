//! Waiting for the pixels to hold still.

use std::time::Duration;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::screenshot::{check_region, picture};
use super::{Context, DEFAULT_TIMEOUT, Kind, Operation};
use crate::session::{Stability, Stillness};
use crate::timing::{SETTLE_QUIET, SETTLE_TIMEOUT};
use crate::{Error, Rect, Reply, Result, Screenshot};

pub(crate) const DEFAULT_QUIET: Duration = Duration::from_millis(200);

/// Wait until pixels stop changing; gives a screenshot.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct WaitStable {
    pub(crate) include_image: Option<bool>,
    pub(crate) region: Option<Rect>,
    /// Watch only this
    pub(crate) stability_region: Option<Rect>,
    #[serde(default)]
    pub(crate) ignore: Vec<Rect>,
    pub(crate) quiet_ms: Option<u64>,
}

/// A short wait for stillness between a batch's steps, which goes on if there is none.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub(super) struct Settle(WaitStable);

impl WaitStable {
    fn quiet_or(&self, default: Duration) -> Duration {
        self.quiet_ms.map_or(default, Duration::from_millis)
    }

    async fn wait(&self, cx: &Context<'_>, quiet: Duration) -> Result<Stability> {
        if quiet > cx.timeout && self.quiet_ms.is_some() {
            let message = format!("{quiet:?} of quiet cannot fit a timeout of {:?}", cx.timeout);
            return Err(Error::invalid_input(message));
        }
        let region = self.stability_region.or(self.region);
        let quiet = if self.quiet_ms.is_some() { quiet } else { quiet.min(cx.timeout / 2) };
        let still = Stillness { region, ignore: &self.ignore, quiet };
        cx.session.app_run()?.stabilise(still, cx.deadline).await
    }
}

/// How the wait ended, with the picture if one was asked for.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "WaitStableResult")]
pub(crate) struct Waited {
    #[serde(flatten)]
    pub stability: Stability,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub screenshot: Option<Screenshot>,
}

#[async_trait]
impl Operation for WaitStable {
    type Output = Waited;
    const NAME: &'static str = "wait_stable";
    const KIND: Kind = Kind::Wait;

    fn validate(&self) -> Result<()> {
        super::check_timeout(self.quiet_or(DEFAULT_QUIET))?;
        check_region("region", self.region)?;
        check_region("stability_region", self.stability_region)
    }

    fn timeout(&self) -> Duration {
        DEFAULT_TIMEOUT.saturating_add(self.quiet_or(Duration::ZERO))
    }

    fn frame(waited: &Waited) -> Option<&crate::Frame> {
        waited.screenshot.as_deref()
    }

    fn matched(waited: &Waited) -> bool {
        waited.stability.settled
    }

    fn shortfall(&self, waited: &Waited) -> String {
        match waited.stability.moving {
            _ if waited.stability.not_responding => "the app is not responding".to_owned(),
            Some(area) => format!("the pixels in ({area}) keep changing; ignore them if they may"),
            None => "the time ran out before the quiet period was over".to_owned(),
        }
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Self::Output> {
        let stability = self.wait(cx, self.quiet_or(DEFAULT_QUIET)).await?;
        if self.include_image == Some(false) {
            return Ok(Waited { stability, screenshot: None });
        }
        let run = cx.session.app_run()?;
        let capture = run.capture_active(self.region, cx.deadline).await?;
        Ok(Waited { stability, screenshot: Some(capture.into()) })
    }

    async fn reply(&self, Waited { stability, screenshot }: Waited) -> Result<Reply> {
        let reply = match screenshot {
            Some(screenshot) => picture(screenshot).await?,
            None => Reply::default(),
        };
        Ok(reply.matched(stability.settled).fields(stability))
    }
}

#[async_trait]
impl Operation for Settle {
    type Output = Stability;
    const NAME: &'static str = "settle";
    const KIND: Kind = Kind::Wait;

    fn validate(&self) -> Result<()> {
        self.0.validate()
    }

    fn timeout(&self) -> Duration {
        SETTLE_TIMEOUT.saturating_add(self.0.quiet_or(Duration::ZERO))
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Stability> {
        self.0.wait(cx, self.0.quiet_or(SETTLE_QUIET)).await
    }

    async fn reply(&self, stability: Stability) -> Result<Reply> {
        Ok(Reply::of(stability))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_app_that_gave_no_answer_is_called_not_responding() {
        let shortfall = |moving: Option<Rect>, not_responding| {
            let saw_motion = moving.is_some();
            let stability = Stability { settled: false, saw_motion, moving, not_responding };
            WaitStable::default().shortfall(&Waited { stability, screenshot: None })
        };
        let area = Some(Rect::new(1, 2, 3, 4));
        assert_eq!(shortfall(area, true), "the app is not responding");
        assert!(shortfall(area, false).contains("keep changing"));
        assert!(shortfall(None, false).contains("the time ran out"));
    }
}
