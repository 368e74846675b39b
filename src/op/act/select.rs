//! The verb `select`.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Acted, ElementVerb};
use crate::Result;
use crate::op::{Context, Subject};
use crate::record::Command;
use crate::record::Slot::One;

/// Selects an element, or one of its options by name.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct Select {
    #[serde(flatten)]
    pub target: Subject,
    #[serde(rename = "value")]
    pub option: Option<String>,
}

#[async_trait]
impl ElementVerb for Select {
    fn target(&self) -> &Subject {
        &self.target
    }

    fn command(&self, plain: Command) -> Option<Command> {
        Some(match self.option {
            Some(_) => plain.method("select_option", &[One("value")]),
            None => plain,
        })
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Acted> {
        let (run, selector) = (cx.session.app_run()?, self.target.selector()?);
        let mut action = self.target.action(cx, &run)?;
        let outcome = action.select(&selector, self.option.as_deref()).await;
        cx.finish(action, outcome?).await.map(Acted::from)
    }
}
