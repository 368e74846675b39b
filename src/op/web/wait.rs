//! The verbs that wait for a page.

use std::time::Duration;

use async_trait::async_trait;
use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::sleep;

use super::PAGE_TIMEOUT;
use super::tab::Tab;
use super::tool::{Answer, Properties, WebVerb};
use crate::op::Context;
use crate::record::Content;
use crate::{Error, ErrorCode, Result};

/// How often an expression is tried. Pages tell nobody when a variable changes.
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// Waits for the page to have loaded.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct WaitLoad {}

#[async_trait]
impl WebVerb for WaitLoad {
    fn properties(&self) -> Properties<'_> {
        Properties { timeout: PAGE_TIMEOUT, ..Properties::READ }
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Answer> {
        let tab = Tab::front(cx).await?;
        tab.wait(tab.browser.wait_for_load()).await
    }
}

/// Waits for the network to go quiet.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct WaitIdle {}

#[async_trait]
impl WebVerb for WaitIdle {
    fn properties(&self) -> Properties<'_> {
        Properties { timeout: PAGE_TIMEOUT, ..Properties::READ }
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Answer> {
        let tab = Tab::front(cx).await?;
        tab.wait(tab.browser.wait_for_quiet()).await
    }
}

/// Waits for the address to hold `part`, in which `*` stands for anything.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct WaitUrl {
    #[serde(rename = "value")]
    pub part: String,
}

#[async_trait]
impl WebVerb for WaitUrl {
    fn validate(&self) -> Result<()> {
        url_pattern(&self.part).map(drop)
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Answer> {
        let tab = Tab::front(cx).await?;
        let pattern = url_pattern(&self.part)?;
        tab.wait(tab.browser.wait_for_url(&pattern)).await
    }
}

fn url_pattern(part: &str) -> Result<Regex> {
    let pieces: Vec<_> = part.split('*').map(regex::escape).collect();
    Regex::new(&pieces.join(".*")).map_err(|_| Error::invalid_input("the address is too long"))
}

/// Waits for a script to give something truthy.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct WaitTrue {
    #[serde(rename = "value")]
    pub script: String,
}

#[async_trait]
impl WebVerb for WaitTrue {
    fn properties(&self) -> Properties<'_> {
        Properties { content: Some(Content::Text(self.script.clone())), ..Properties::ACTION }
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Answer> {
        let tab = Tab::front(cx).await?;
        tab.browser.check_script()?;
        let is_true = async {
            loop {
                match tab.browser.evaluate(&self.script, None, cx.timeout).await {
                    Ok((_, true)) => break Ok(()),
                    // The browser refuses while one document gives way to the next.
                    Err(error) if error.code() != ErrorCode::BackendFailed => break Err(error),
                    _ => sleep(POLL_INTERVAL).await,
                }
            }
        };
        tab.wait(is_true).await
    }
}
