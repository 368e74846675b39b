//! Going to another page.

use std::time::Duration;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::timeout_at;

use super::{PAGE_TIMEOUT, connection};
use crate::backend::web::{Destination, address};
use crate::op::{Context, Kind, Operation, command_by_name};
use crate::record::Slot::{Implied, One};
use crate::record::{Content, Intent, Recording};
use crate::{Delivered, Error, Outcome, Reply, Result};

/// Browser: open url, or go through the history. Waits for load.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Navigate {
    pub url: Option<String>,
    pub go: Option<Go>,
    #[serde(default)]
    pub new_tab: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Go {
    Back,
    Forward,
    Reload,
}

impl Navigate {
    fn destination(&self, cwd: &std::path::Path) -> Result<Destination> {
        // Whoever gives `back` for an address means no host of that name.
        let word = self.url.as_ref().filter(|_| self.go.is_none());
        let way = word.and_then(|word| serde_json::from_value(word.to_lowercase().into()).ok());
        match (self.url.as_ref().filter(|_| way.is_none()), self.go.or(way), self.new_tab) {
            (Some(url), None, false) => address(url, cwd).map(Destination::Address),
            (Some(url), None, true) => address(url, cwd).map(Destination::NewTab),
            (None, Some(Go::Back), false) => Ok(Destination::History(-1)),
            (None, Some(Go::Forward), false) => Ok(Destination::History(1)),
            (None, Some(Go::Reload), false) => Ok(Destination::Reload),
            _ => Err(Error::invalid_input("give either url, perhaps with new_tab, or go")),
        }
    }
}

#[async_trait]
impl Operation for Navigate {
    type Output = Outcome;
    const NAME: &'static str = "navigate";
    const KIND: Kind = Kind::Action;
    const CONTENT_ARGUMENTS: &'static [&'static str] = &["url"];

    fn validate(&self) -> Result<()> {
        self.destination("/".as_ref()).map(drop)
    }

    fn timeout(&self) -> Duration {
        PAGE_TIMEOUT
    }

    /// Addresses carry tokens.
    fn content(&self) -> Option<Content> {
        self.url.clone().map(Content::Text)
    }

    fn recording(&self) -> Recording {
        let by_name = command_by_name(self).flow(Self::NAME, Some("url"));
        let command = match self.go {
            Some(Go::Back) => by_name.web_method("back", &[Implied("go")]),
            Some(Go::Forward) => by_name.web_method("forward", &[Implied("go")]),
            Some(Go::Reload) => by_name.web_method("reload", &[Implied("go")]),
            None if self.new_tab => by_name,
            None => by_name.web_method("navigate", &[One("url")]),
        };
        Recording::new(command, Intent::Browser)
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Outcome> {
        let (run, browser) = connection(cx).await?;
        let destination = self.destination(&cx.session.settings.app.cwd)?;
        browser.check_destination(&destination)?;
        browser.cancel_navigation();
        let perform = async {
            cx.delivery.set(Delivered::All);
            timeout_at(cx.deadline, browser.navigate(&destination)).await.map_err(|_| {
                browser.cancel_navigation();
                Error::timeout(format!("the page had not loaded after {:?}", cx.timeout))
            })??;
            Ok(Outcome::default())
        };
        cx.act(&run, perform).await
    }

    async fn reply(&self, outcome: Outcome) -> Result<Reply> {
        Ok(outcome.into_reply())
    }
}
