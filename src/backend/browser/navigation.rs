//! Going to pages, and waiting for them.

use std::time::Duration;

use serde::Serialize;
use serde_json::json;
use tokio::time::{Instant, sleep_until};

use super::link::{items, text};
use super::state::{State, Tab};
use super::{Browser, policy};
use crate::text::{quote, shorten};
use crate::{Error, Result, WindowId};

/// The network is quiet after this long with no request under way.
const QUIET: Duration = Duration::from_millis(500);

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

pub(crate) enum Destination {
    Address(String),
    NewTab(String),
    /// This many entries on in the history.
    History(i64),
    Reload,
}

/// Which document of which page.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Mark(WindowId, u64);

fn mark(tab: &Tab) -> Mark {
    Mark(tab.id, tab.arrivals)
}

impl Browser {
    pub(crate) async fn current_page(&self) -> Result<Page> {
        self.refresh_tabs().await?;
        let state = self.state();
        let tab = state.front()?;
        Ok(Page { url: tab.url.clone(), title: tab.title.clone(), status: tab.status })
    }

    /// In an app with several pages, puts the one in front that a window's title is made from.
    pub(crate) async fn follow_window(&self, title: &str) -> Result<()> {
        self.until(|state| state.tabs.last().map(drop)).await?;
        self.refresh_tabs().await?;
        let mut state = self.state();
        let fitting = state.tabs.iter().filter(|tab| title.contains(&tab.title));
        if let Some(id) = fitting.max_by_key(|tab| tab.title.len()).map(|tab| tab.id) {
            state.raise(id);
        }
        Ok(())
    }

    /// Notes where things stand before an action, for `news`.
    pub(crate) fn begin_action(&self) {
        let mut state = self.state();
        (state.denied, state.action_began) = (None, Some(Instant::now()));
        state.before_action = state.tabs.last().map(mark);
    }

    /// The page that the action has led to, if that is another. `denied` if it led to a host
    /// that is not allowed.
    pub(crate) async fn news(&self) -> Result<Option<Page>> {
        let has_moved = {
            let mut state = self.state();
            state.check_allowed()?;
            state.front().is_ok_and(|tab| Some(mark(tab)) != state.before_action)
        };
        Ok(if has_moved { self.current_page().await.ok() } else { None })
    }

    pub(crate) fn check_destination(&self, destination: &Destination) -> Result<()> {
        if let Destination::Address(url) | Destination::NewTab(url) = destination {
            self.policy.check_address(url)?;
        }
        self.state().check_unblocked()
    }

    /// Returns once the page has loaded, or has opened a dialog.
    pub(crate) async fn navigate(&self, destination: &Destination) -> Result<()> {
        let outcome = self.travel(destination).await;
        self.state().set_out_from = None;
        outcome
    }

    async fn travel(&self, destination: &Destination) -> Result<()> {
        if let Destination::NewTab(_) = destination {
            let created = self.call("Target.createTarget", json!({ "url": "about:blank" })).await?;
            let is_it = |tab: &Tab| created["targetId"] == tab.target;
            self.until(|state| state.tabs.iter().any(is_it).then_some(())).await?;
        }
        let (window, session) = self.front()?;
        // Events of the document before come first, so that they are not taken for this one's.
        if self.state().front()?.arrivals == 0 {
            self.measure(window, &session).await?;
        }
        let (arrivals, stops) = self.state().front().map(|tab| (tab.arrivals, tab.stops))?;
        self.state().set_out_from = Some(Mark(window, arrivals));
        let set_out = self.set_out(&session, destination).await;
        if self.state().dialog.is_some() {
            return Ok(());
        }
        self.state().check_allowed()?;
        let Some(must_arrive) = set_out? else { return Ok(()) };
        self.until(|state| {
            let is_over = |tab: &mut Tab| {
                !tab.is_loading && (tab.arrivals > arrivals || (!must_arrive && tab.stops > stops))
            };
            (state.dialog.is_some() || state.tab(window).is_none_or(is_over)).then_some(())
        })
        .await?;
        let mut state = self.state();
        state.check_allowed()?;
        match state.tab(window).filter(|tab| tab.is_unreachable) {
            Some(tab) => Err(unreachable(&tab.url, "it cannot be reached")),
            None => Ok(()),
        }
    }

    /// Whether a document is sure to come. `None` if the address was a download.
    async fn set_out(&self, session: &str, destination: &Destination) -> Result<Option<bool>> {
        match destination {
            Destination::Address(url) | Destination::NewTab(url) => {
                let answer = self.ask(session, "Page.navigate", json!({ "url": url })).await?;
                match answer["errorText"].as_str() {
                    _ if answer["isDownload"] == true => Ok(None),
                    Some("net::ERR_HTTP_RESPONSE_CODE_FAILURE") => {
                        Err(unreachable(url, "the server answered with an error and no content"))
                    }
                    Some(cause) => Err(unreachable(url, cause)),
                    None => Ok(Some(true)),
                }
            }
            Destination::Reload => {
                self.ask(session, "Page.reload", json!({})).await.map(|_| Some(false))
            }
            Destination::History(step) => {
                let history = self.ask(session, "Page.getNavigationHistory", json!({})).await?;
                let index = history["currentIndex"].as_i64().unwrap_or_default() + step;
                let entry =
                    usize::try_from(index).ok().and_then(|at| items(&history["entries"]).get(at));
                // Every tab starts on a blank page, which nobody asked for.
                let entry = entry.filter(|entry| index > 0 || text(&entry["url"]) != "about:blank");
                let entry =
                    entry.ok_or_else(|| Error::not_found("the history has no page that way"))?;
                let params = json!({ "entryId": entry["id"] });
                self.ask(session, "Page.navigateToHistoryEntry", params).await.map(|_| Some(false))
            }
        }
    }

    /// Gives up a navigation whose document has not arrived, so that the page answers again.
    pub(crate) fn turn_back(&self) {
        let mut state = self.state();
        let origin = state.set_out_from.take();
        let is_under_way = |tab: &&Tab| tab.is_between_documents || origin == Some(mark(tab));
        if let Some(tab) = state.tabs.last().filter(is_under_way) {
            self.link.tell(&tab.session, "Page.stopLoading", json!({}));
        }
    }

    /// Waits until `holds` for the page in front. A dialog would stall that, so it fails it.
    async fn until_front(&self, holds: impl Fn(&Tab) -> bool) -> Result<()> {
        let wait = self.until(|state| state.tabs.last().filter(|tab| holds(tab)).map(drop));
        self.unless_blocked(wait).await
    }

    pub(crate) async fn wait_for_load(&self) -> Result<()> {
        while self.is_loading() || self.evaluate_own("document.readyState").await? != "complete" {
            sleep_until(Instant::now() + Duration::from_millis(10)).await;
        }
        Ok(())
    }

    pub(crate) async fn wait_for_url(&self, fits: impl Fn(&str) -> bool) -> Result<()> {
        self.until_front(|tab| fits(&tab.url)).await
    }

    pub(crate) async fn wait_for_quiet(&self) -> Result<()> {
        loop {
            self.until_front(|tab| tab.requests.is_empty() && !tab.is_loading).await?;
            let quiet_at = self.state().front()?.last_traffic + QUIET;
            if quiet_at <= Instant::now() {
                return Ok(());
            }
            sleep_until(quiet_at).await;
        }
    }
}

impl State {
    fn check_allowed(&mut self) -> Result<()> {
        self.denied.take().map_or(Ok(()), |url| Err(policy::denial(&url)))
    }
}

fn unreachable(url: &str, cause: &str) -> Error {
    Error::not_found(format!("the page did not load: {cause}; check the address and its server"))
        .with_app_text([quote(url)])
}
