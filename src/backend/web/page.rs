//! Plain data about pages: their state, navigation targets, downloads and emulation.

use serde::Serialize;

use crate::text::{quote, shorten};
use crate::{Size, Theme};

/// Where a page is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Page {
    /// Its address.
    pub url: String,
    /// Its title.
    pub title: String,
    /// The HTTP status of its document, if it came by HTTP while glass was watching.
    pub status: Option<u16>,
}

impl Page {
    pub(crate) fn line(&self) -> String {
        format!("page {} at {}", quote(&self.title), shorten(&self.url, 2000))
    }
}

/// Where a navigation goes.
pub(crate) enum Destination {
    Address(String),
    NewTab(String),
    /// An entry of the history, by its offset from the current one.
    History(i64),
    Reload,
}

/// A file that a page has downloaded.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Download {
    /// Where it came from.
    pub url: String,
    /// The name that the page suggested.
    pub name: String,
    /// Its length.
    pub bytes: u64,
}

/// The settings that are emulated for pages.
#[derive(Clone, Debug, Default)]
pub(crate) struct Emulation {
    pub viewport: Option<Size>,
    pub user_agent: Option<String>,
    pub locale: Option<String>,
    pub time_zone: Option<String>,
    /// How far ahead of the real time a page's clock is.
    pub clock_lead: Option<jiff::SignedDuration>,
    pub theme: Option<Theme>,
}
