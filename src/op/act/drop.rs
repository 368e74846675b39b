//! The verb `drop`.

use std::path::PathBuf;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Acted, ElementVerb};
use crate::backend::Clip;
use crate::op::clipboard::{check_files, files_argument};
use crate::op::{Context, Subject};
use crate::record::Slot::One;
use crate::record::{Command, Content};
use crate::{Error, Outcome, Result};

/// Drops files or text on the target, or with none on the middle of the active window.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct DropOn {
    #[serde(flatten)]
    pub target: Subject,
    #[serde(rename = "value")]
    pub text: Option<String>,
    pub files: Option<Vec<PathBuf>>,
}

#[async_trait]
impl ElementVerb for DropOn {
    fn target(&self) -> &Subject {
        &self.target
    }

    fn validate(&self) -> Result<()> {
        self.target.optional()?;
        match (&self.text, &self.files) {
            (Some(_), None) => Ok(()),
            (None, Some(files)) => check_files(files),
            _ => Err(Error::invalid_input("drop takes either files, or a text as its value")),
        }
    }

    fn content(&self) -> Option<Content> {
        self.text.clone().map(Content::Text)
    }

    fn command(&self, plain: Command) -> Option<Command> {
        let command = match &self.files {
            Some(files) => {
                plain.with("files", files_argument(files)).method("drop_files", &[One("files")])
            }
            None => plain.method("drop_text", &[One("value")]),
        };
        Some(command.flow("drop", None))
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Acted> {
        let run = cx.session.app_run()?;
        let clip = match &self.files {
            Some(files) => Clip::Files(run.share(&cx.session.settings.app, files).await?),
            None => Clip::Text(self.text.clone().unwrap_or_default()),
        };
        let Some(selector) = self.target.optional()? else {
            let perform = async {
                let (mut input, windows) = run.lock_input(&cx.delivery, cx.deadline).await?;
                let middle = windows.active.bounds.relative_to(windows.origin()).center();
                let at = windows.aim(middle)?;
                input.point_at(at).await?;
                let is_taken = run.drop_at(clip, at, &cx.delivery).await?;
                Ok(Outcome { unverified: !is_taken, ..Outcome::default() })
            };
            return cx.act(&run, perform).await.map(Acted::from);
        };
        let mut action = self.target.action(cx, &run)?;
        let outcome = action.drop_on(&selector, clip).await;
        cx.finish(action, outcome?).await.map(Acted::from)
    }
}
