//! The verb `set_clock`.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Acted, ElementVerb};
use crate::backend::ClockSpec;
use crate::op::{Context, Subject};
use crate::record::Command;
use crate::record::Slot::One;
use crate::{Error, Outcome, Result};

/// Sets the app's wall clock, which runs on from there.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct SetClock {
    #[serde(skip)]
    pub target: Subject,
    #[serde(rename = "value")]
    #[schemars(description = "a time such as 2031-12-24T18:30")]
    pub time: String,
}

#[async_trait]
impl ElementVerb for SetClock {
    fn target(&self) -> &Subject {
        &self.target
    }

    fn validate(&self) -> Result<()> {
        ClockSpec::parse(Some(&self.time), None).map(drop)
    }

    fn command(&self, plain: Command) -> Option<Command> {
        Some(plain.method("set_clock", &[One("value")]).flow("set_clock", Some("value")))
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Acted> {
        let run = cx.session.app_run()?;
        let clock = run.clock.as_ref().ok_or_else(|| {
            Error::unsupported("the app has the real time; start it with clock to set it later")
        })?;
        let zone = cx.session.settings.backend.desktop.clock.zone.as_deref();
        let time = ClockSpec::parse(Some(&self.time), zone)?;
        let perform =
            async { clock.set(time.lead().unwrap_or_default()).await.map(|()| Outcome::default()) };
        cx.act(&run, perform).await.map(Acted::from)
    }
}
