//! The verbs that stub, change or fail a page's requests, and list them.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::tab::Tab;
use super::tool::{Answer, Properties, WebVerb};
use crate::Result;
use crate::backend::web::{Route, RouteRule};
use crate::op::{Context, deserialize, loose, schema};
use crate::record::Content;

/// The options of a [`Route`](crate::Route).
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct RouteRequests {
    #[serde(rename = "value")]
    #[schemars(description = "a glob for addresses, such as **/api/*")]
    pub(crate) addresses: String,
    #[serde(default, rename = "route", deserialize_with = "checked_rule")]
    pub(crate) rule: RouteRule,
}

/// Reads a rule as arguments are read. Its fields are not worth their tokens in the tool's schema.
fn checked_rule<'de, D: Deserializer<'de>>(deserializer: D) -> Result<RouteRule, D::Error> {
    let fields = loose::arguments(Value::deserialize(deserializer)?, &schema::of::<RouteRule>());
    fields
        .and_then(deserialize)
        .map_err(|error| D::Error::custom(format!("route: {}", error.message())))
}

#[async_trait]
impl WebVerb for RouteRequests {
    fn properties(&self) -> Properties<'_> {
        // Its headers and body may hold tokens.
        Properties { content: Some(Content::Text(self.addresses.clone())), ..Properties::ACTION }
    }

    fn validate(&self) -> Result<()> {
        Route::new(&self.addresses, &self.rule).map(drop)
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Answer> {
        let tab = Tab::front(cx).await?;
        tab.step(tab.browser.route(Route::new(&self.addresses, &self.rule)?)).await?;
        Ok(Answer::default())
    }
}

/// Removes the routes for these addresses, or all.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct Unroute {
    #[serde(rename = "value")]
    pub addresses: Option<String>,
}

#[async_trait]
impl WebVerb for Unroute {
    fn properties(&self) -> Properties<'_> {
        Properties::ACTION
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Answer> {
        let tab = Tab::front(cx).await?;
        tab.step(tab.browser.unroute(self.addresses.as_deref())).await?;
        Ok(Answer::default())
    }
}

/// Lists the latest requests of all pages.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct ListRequests {
    pub offset: Option<usize>,
}

#[async_trait]
impl WebVerb for ListRequests {
    fn properties(&self) -> Properties<'_> {
        Properties { offset: self.offset, ..Properties::READ }
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Answer> {
        let tab = Tab::front(cx).await?;
        // What the last action has requested is announced by then.
        let _ = tab.read(tab.run.round_trip()).await;
        Ok(Answer { requests: Some(tab.browser.requests()), ..Answer::default() })
    }
}
