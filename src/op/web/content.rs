//! The verbs that read a page or run script in it.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use super::tab::Tab;
use super::tool::{Answer, Properties, WebVerb};
use crate::op::{Context, Target};
use crate::record::Slot::One;
use crate::record::{Command, Content, Intent, Recording};
use crate::{Delivered, Result};

/// Reads the address, title and status.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct ReadPage {}

#[async_trait]
impl WebVerb for ReadPage {
    async fn run(&self, cx: &Context<'_>) -> Result<Answer> {
        let tab = Tab::front(cx).await?;
        Ok(Answer { page: Some(tab.read(tab.browser.current_page()).await?), ..Answer::default() })
    }
}

/// Reads the text of the page, or of one element.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct ReadText {
    pub target: Option<Target>,
    pub offset: Option<usize>,
}

#[async_trait]
impl WebVerb for ReadText {
    fn properties(&self) -> Properties<'_> {
        Properties { target: self.target.as_ref(), offset: self.offset, ..Properties::READ }
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Answer> {
        let tab = Tab::front(cx).await?;
        let element = tab.element(&self.target).await?;
        Ok(Answer {
            text: Some(tab.read(tab.browser.page_text(element)).await?),
            ..Answer::default()
        })
    }
}

/// Reads the markup of the page, or of one element.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct ReadHtml {
    pub target: Option<Target>,
    pub offset: Option<usize>,
}

#[async_trait]
impl WebVerb for ReadHtml {
    fn properties(&self) -> Properties<'_> {
        Properties { target: self.target.as_ref(), offset: self.offset, ..Properties::READ }
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Answer> {
        let tab = Tab::front(cx).await?;
        let element = tab.element(&self.target).await?;
        Ok(Answer { text: Some(tab.read(tab.browser.markup(element)).await?), ..Answer::default() })
    }
}

/// Runs script in the page, or calls a function with an element.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct Evaluate {
    #[serde(rename = "value")]
    pub script: String,
    pub target: Option<Target>,
    pub offset: Option<usize>,
}

#[async_trait]
impl WebVerb for Evaluate {
    fn properties(&self) -> Properties<'_> {
        let content = Some(Content::Text(self.script.clone()));
        Properties {
            target: self.target.as_ref(),
            offset: self.offset,
            content,
            ..Properties::ACTION
        }
    }

    fn recording(&self, by_name: Command) -> Recording {
        let command = match (&self.target, self.offset) {
            (None, None) => by_name.web_method("evaluate", &[One("value")]),
            _ => by_name,
        };
        Recording::new(command, Intent::Browser)
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Answer> {
        let tab = Tab::front(cx).await?.with_timeout_reason("the script had not finished");
        let browser = &tab.browser;
        browser.check_script()?;
        let element = tab.element(&self.target).await?;
        let mut value = None;
        let evaluate = async {
            browser.check_unblocked()?;
            cx.delivery.set(Delivered::All);
            match browser.evaluate(&self.script, element, cx.timeout).await {
                Ok((result, _)) => value = Some(result),
                // The script goes on once the dialog that it has opened is answered.
                Err(_) if browser.has_dialog() => {}
                Err(_) if Instant::now() >= cx.deadline => return Err(tab.timed_out()),
                Err(error) => return Err(error),
            }
            Ok(())
        };
        let answer = tab.act(evaluate).await?;
        Ok(Answer { value, ..answer })
    }
}
