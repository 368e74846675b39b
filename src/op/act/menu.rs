//! The verb `menu`.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Acted, ElementVerb};
use crate::Result;
use crate::element::menu_path;
use crate::op::{Context, Subject};
use crate::record::Command;
use crate::record::Slot::One;

/// Follows a path in the target's menu, or with no target in the app's.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct Menu {
    #[serde(flatten)]
    pub target: Subject,
    #[serde(rename = "value")]
    #[schemars(description = "a path such as File > Save As")]
    pub path: String,
}

#[async_trait]
impl ElementVerb for Menu {
    fn target(&self) -> &Subject {
        &self.target
    }

    fn validate(&self) -> Result<()> {
        self.target.optional().and(menu_path(&self.path)).map(drop)
    }

    fn command(&self, plain: Command) -> Option<Command> {
        Some(plain.method("menu", &[One("value")]).flow("menu", Some("value")))
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Acted> {
        let (run, selector) = (cx.session.app_run()?, self.target.optional()?);
        let mut action = self.target.action(cx, &run)?;
        let outcome = action.menu(selector.as_ref(), &menu_path(&self.path)?).await;
        cx.finish(action, outcome?).await.map(Acted::from)
    }
}
