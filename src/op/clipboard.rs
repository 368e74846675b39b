//! The clipboard of the session's display.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::timeout_at;

use super::{Context, Kind, Operation, command_by_name};
use crate::backend::Clipboard;
use crate::record::Slot::One;
use crate::record::{Content, Intent, Recording};
use crate::session::AppRun;
use crate::text::cut;
use crate::{Error, Outcome, Reply, Result};

const MAX_BYTES: usize = 64 << 20;

/// Read the clipboard's text.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub(crate) struct ClipboardGet {
    /// Bytes to skip
    #[serde(default)]
    pub offset: usize,
}

/// Put text on the clipboard.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct ClipboardSet {
    pub text: String,
}

fn clipboard(run: &AppRun) -> Result<Arc<dyn Clipboard>> {
    let clipboard = run.desktop.display.clipboard.clone();
    clipboard.ok_or_else(|| Error::unsupported("this backend has no clipboard"))
}

/// The part of a long text that starts at byte `offset`, and where the next part does.
pub(super) fn page_of_text(text: &str, offset: usize) -> Reply {
    let start = text.floor_char_boundary(offset);
    let page = cut(&text[start..], Reply::MAX_TEXT);
    let end = start + page.len();
    let cut = (end < text.len()).then(|| format!("call again with offset {end} for the rest"));
    Reply::default().field("bytes", text.len()).field("cut", cut).lines([page])
}

#[async_trait]
impl Operation for ClipboardGet {
    type Output = Option<String>;
    const NAME: &'static str = "clipboard_get";
    const KIND: Kind = Kind::Read;

    fn timeout(&self) -> Duration {
        Duration::from_secs(10)
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Option<String>> {
        let run = cx.session.app_run()?;
        run.look().await?;
        timeout_at(cx.deadline, clipboard(&run)?.get(MAX_BYTES)).await.map_err(|_| {
            let timeout = cx.timeout;
            Error::timeout(format!("the clipboard's owner is not responding after {timeout:?}"))
        })?
    }

    async fn reply(&self, text: Option<String>) -> Result<Reply> {
        Ok(match text {
            Some(text) => page_of_text(&text, self.offset),
            None => Reply::default().flag("empty", true),
        })
    }
}

#[async_trait]
impl Operation for ClipboardSet {
    type Output = Outcome;
    const NAME: &'static str = "clipboard_set";
    const KIND: Kind = Kind::Action;
    const CONTENT_ARGUMENTS: &'static [&'static str] = &["text"];

    fn validate(&self) -> Result<()> {
        match self.text.len() {
            ..=MAX_BYTES => Ok(()),
            n => Err(Error::invalid_input(format!("{n} bytes is over the limit of 64 MiB"))),
        }
    }

    fn content(&self) -> Option<Content> {
        Some(Content::Text(self.text.clone()))
    }

    fn recording(&self) -> Recording {
        Recording::new(command_by_name(self).method("clipboard_set", &[One("text")]), Intent::Copy)
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Outcome> {
        let run = cx.session.app_run()?;
        let perform = async {
            clipboard(&run)?.set(self.text.clone()).await?;
            Ok(Outcome::default())
        };
        cx.act(&run, perform).await
    }

    async fn reply(&self, outcome: Outcome) -> Result<Reply> {
        Ok(outcome.into_reply())
    }
}
