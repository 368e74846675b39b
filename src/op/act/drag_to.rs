//! The verb `drag_to`.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Acted, ElementVerb};
use crate::Result;
use crate::op::{Context, Subject, Target};
use crate::record::Slot::One;
use crate::record::{Argument, Command};

/// Drags an element onto another.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct DragTo {
    #[serde(flatten)]
    pub target: Subject,
    #[serde(rename = "value")]
    #[schemars(description = "the selector of the element to drop on")]
    pub onto: Target,
}

#[async_trait]
impl ElementVerb for DragTo {
    fn target(&self) -> &Subject {
        &self.target
    }

    fn validate(&self) -> Result<()> {
        self.onto.selector().and(self.target.selector()).map(drop)
    }

    fn describe_value(&self, selector: &str) -> String {
        selector.to_owned()
    }

    fn command(&self, plain: Command) -> Option<Command> {
        let onto = Argument::Locator(self.onto.selector().ok()?.clone());
        Some(plain.with("value", onto).method("drag_to", &[One("value")]))
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Acted> {
        let (run, selector) = (cx.session.app_run()?, self.target.selector()?);
        let mut action = self.target.action(cx, &run)?;
        let outcome = action.drag(&selector, self.onto.selector()?).await;
        cx.finish(action, outcome?).await.map(Acted::from)
    }
}
