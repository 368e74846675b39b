//! The verbs that set what every page is told about its surroundings.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::tab::Tab;
use super::tool::{Answer, Properties, WebVerb};
use crate::backend::web::Emulation;
use crate::op::Context;
use crate::text::quote;
use crate::{Error, Result, Size};

/// `value` without the white space around it, if it has only characters that `is_allowed`.
fn setting(value: &str, is_allowed: fn(char) -> bool) -> Result<&str> {
    match value.trim() {
        value if !value.is_empty() && value.chars().all(is_allowed) => Ok(value),
        value => Err(Error::invalid_input(format!("{} is no valid setting", quote(value)))),
    }
}

fn is_printable(c: char) -> bool {
    !c.is_control()
}

fn is_in_tag(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '-' || c == '_'
}

/// The size of a viewport. On the wire it is a string such as `800x600`.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Viewport(pub Size);

impl TryFrom<String> for Viewport {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let size = setting(&text, is_printable).and_then(str::parse);
        size.map(Self).map_err(|error| error.message().to_owned())
    }
}

impl From<Viewport> for String {
    fn from(viewport: Viewport) -> Self {
        viewport.0.to_string()
    }
}

/// Sets the size of every page.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct SetViewport {
    #[serde(rename = "value")]
    #[schemars(with = "String")]
    pub size: Viewport,
}

#[async_trait]
impl WebVerb for SetViewport {
    fn properties(&self) -> Properties<'_> {
        Properties::ACTION
    }

    fn validate(&self) -> Result<()> {
        self.size.0.check_sides()
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Answer> {
        let tab = Tab::front(cx).await?;
        tab.act(
            tab.browser.emulate(Emulation { viewport: Some(self.size.0), ..Emulation::default() }),
        )
        .await
    }
}

/// Sets the user agent.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct SetUserAgent {
    #[serde(rename = "value")]
    pub user_agent: String,
}

#[async_trait]
impl WebVerb for SetUserAgent {
    fn properties(&self) -> Properties<'_> {
        Properties::ACTION
    }

    fn validate(&self) -> Result<()> {
        setting(&self.user_agent, is_printable).map(drop)
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Answer> {
        let tab = Tab::front(cx).await?;
        let user_agent = Some(setting(&self.user_agent, is_printable)?.to_owned());
        tab.step(tab.browser.emulate(Emulation { user_agent, ..Emulation::default() })).await?;
        Ok(Answer::default())
    }
}

/// Sets the language and formats.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct SetLocale {
    #[serde(rename = "value")]
    pub locale: String,
}

#[async_trait]
impl WebVerb for SetLocale {
    fn properties(&self) -> Properties<'_> {
        Properties::ACTION
    }

    fn validate(&self) -> Result<()> {
        setting(&self.locale, is_in_tag).map(drop)
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Answer> {
        let tab = Tab::front(cx).await?;
        let locale = Some(setting(&self.locale, is_in_tag)?.replace('_', "-"));
        tab.step(tab.browser.emulate(Emulation { locale, ..Emulation::default() })).await?;
        Ok(Answer::default())
    }
}

/// Sets the time zone.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct SetTimezone {
    #[serde(rename = "value")]
    pub zone: String,
}

#[async_trait]
impl WebVerb for SetTimezone {
    fn properties(&self) -> Properties<'_> {
        Properties::ACTION
    }

    fn validate(&self) -> Result<()> {
        setting(&self.zone, is_printable).map(drop)
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Answer> {
        let tab = Tab::front(cx).await?;
        let time_zone = Some(setting(&self.zone, is_printable)?.to_owned());
        tab.step(tab.browser.emulate(Emulation { time_zone, ..Emulation::default() })).await?;
        Ok(Answer::default())
    }
}
