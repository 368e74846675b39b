//! The verbs that answer a dialog or a consent banner.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use super::tab::{MIN_TIMEOUT, Tab};
use super::tool::{Answer, Properties, WebVerb};
use crate::element::{ElementAction, TreeWatcher};
use crate::op::Context;
use crate::record::{Command, Content, Recording};
use crate::{Button, ClickMethod, Error, ErrorCode, Result};

/// Answers the open alert, confirm or prompt with OK.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct Accept {
    #[serde(rename = "value")]
    pub reply: Option<String>,
}

#[async_trait]
impl WebVerb for Accept {
    fn properties(&self) -> Properties<'_> {
        Properties { content: self.reply.clone().map(Content::Text), ..Properties::ACTION }
    }

    /// It is no `Intent::Browser`, since the reply to a prompt may be a password.
    fn recording(&self, by_name: Command) -> Recording {
        by_name.web_method("accept_dialog", &[]).without_options().into()
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Answer> {
        let tab = Tab::front(cx).await?;
        tab.act(tab.browser.answer_dialog(true, self.reply.as_deref())).await
    }
}

/// Answers the open dialog with Cancel.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct Dismiss {}

#[async_trait]
impl WebVerb for Dismiss {
    fn properties(&self) -> Properties<'_> {
        Properties::ACTION
    }

    fn recording(&self, by_name: Command) -> Recording {
        by_name.web_method("dismiss_dialog", &[]).without_options().into()
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Answer> {
        let tab = Tab::front(cx).await?;
        tab.act(tab.browser.answer_dialog(false, None)).await
    }
}

pub(crate) type AcceptConsent = AnswerConsent<true>;
pub(crate) type RejectConsent = AnswerConsent<false>;

/// Clicks a banner's button as any other, and waits for that to go.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct AnswerConsent<const ACCEPT: bool> {}

#[async_trait]
impl<const ACCEPT: bool> WebVerb for AnswerConsent<ACCEPT> {
    fn properties(&self) -> Properties<'_> {
        Properties::ACTION
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Answer> {
        let tab = Tab::front(cx).await?;
        let (run, browser) = (&*tab.run, &tab.browser);
        if !browser.is_the_app() {
            return Err(Error::unsupported("here, click the banner's button with click_element"));
        }
        let mut watcher = TreeWatcher::new(run, cx.deadline)?;
        let button = loop {
            watcher.ui_state().await?;
            match browser.consent_button(ACCEPT).await {
                Err(error) if error.code() == ErrorCode::NotFound && watcher.changed().await => {}
                found => break found?,
            }
        };
        let mut action = ElementAction::new(cx, run, None)?;
        let clicked = action.click(&button.into(), ClickMethod::Auto, Button::Left, 1, &[]).await;
        let outcome = cx.finish(action, clicked?).await?;
        let mut watcher = TreeWatcher::new(run, cx.deadline.max(Instant::now() + MIN_TIMEOUT * 2))?;
        while watcher
            .ui_state()
            .await?
            .view
            .get(button)
            .is_some_and(|it| it.visibility().is_showing())
        {
            if !watcher.changed().await {
                return Err(Error::timeout("the banner took the click, but is still there"));
            }
        }
        Ok(Answer { outcome: Some(outcome), ..Answer::default() })
    }
}
