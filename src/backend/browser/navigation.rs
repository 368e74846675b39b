//! Going to pages, and waiting for them.

use std::time::Duration;

use async_trait::async_trait;
use regex::Regex;
use serde_json::json;
use tokio::time::{Instant, sleep_until};

use super::link::{items, text};
use super::state::{State, Tab};
use super::{Browser, ConnectionKind, policy};
use crate::backend::web::Navigation;
use crate::backend::web::{Destination, Page};
use crate::text::quote;
use crate::{Error, Result, WindowId};

/// How long no request may be under way for the network to count as quiet.
const QUIET: Duration = Duration::from_millis(500);

/// Identifies one document of one page.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct DocumentKey(WindowId, u64);

fn mark(tab: &Tab) -> DocumentKey {
    DocumentKey(tab.id, tab.arrivals)
}

impl Browser {
    async fn navigate_and_wait(&self, destination: &Destination) -> Result<()> {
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
        self.state().navigating_from = Some(DocumentKey(window, arrivals));
        let start_navigation = self.start_navigation(&session, destination).await;
        if self.state().dialog.is_some() {
            return Ok(());
        }
        self.state().check_allowed()?;
        let Some(must_arrive) = start_navigation? else { return Ok(()) };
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

    /// Starts a navigation, and returns whether a new document is sure to come. `None` if the
    /// address was a download.
    async fn start_navigation(
        &self,
        session: &str,
        destination: &Destination,
    ) -> Result<Option<bool>> {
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

    /// Waits until `holds` for the page in front. Fails on a dialog, which would stall the wait.
    async fn until_front(&self, holds: impl Fn(&Tab) -> bool) -> Result<()> {
        let wait = self.until(|state| state.tabs.last().filter(|tab| holds(tab)).map(drop));
        self.unless_blocked(wait).await
    }
}

impl State {
    fn check_allowed(&mut self) -> Result<()> {
        self.denied.take().map_or(Ok(()), |url| Err(policy::denial(&url)))
    }
}

fn unreachable(url: &str, cause: &str) -> Error {
    Error::not_found(format!("the page did not load: {cause}; check the address and its server. The sandbox `strict` reaches none"))
        .with_app_text([quote(url)])
}

#[async_trait]
impl Navigation for Browser {
    fn is_the_app(&self) -> bool {
        self.connection_kind != ConnectionKind::Embedded
    }

    async fn current_page(&self) -> Result<Page> {
        self.refresh_tabs().await?;
        let state = self.state();
        let tab = state.front()?;
        Ok(Page { url: tab.url.clone(), title: tab.title.clone(), status: tab.status })
    }

    async fn follow_window(&self, title: &str) -> Result<()> {
        self.until(|state| state.tabs.last().map(drop)).await?;
        self.refresh_tabs().await?;
        let mut state = self.state();
        let fitting = state.tabs.iter().filter(|tab| title.contains(&tab.title));
        if let Some(id) = fitting.max_by_key(|tab| tab.title.len()).map(|tab| tab.id) {
            state.raise(id);
        }
        Ok(())
    }

    fn begin_action(&self) {
        let mut state = self.state();
        (state.denied, state.action_began) = (None, Some(Instant::now()));
        state.before_action = state.tabs.last().map(mark);
    }

    async fn page_after_action(&self) -> Result<Option<Page>> {
        let has_moved = {
            let mut state = self.state();
            state.check_allowed()?;
            state.front().is_ok_and(|tab| Some(mark(tab)) != state.before_action)
        };
        Ok(if has_moved { self.current_page().await.ok() } else { None })
    }

    fn check_destination(&self, destination: &Destination) -> Result<()> {
        if let Destination::Address(url) | Destination::NewTab(url) = destination {
            self.policy.check_address(url)?;
        }
        self.state().check_unblocked()
    }

    async fn navigate(&self, destination: &Destination) -> Result<()> {
        let outcome = self.navigate_and_wait(destination).await;
        self.state().navigating_from = None;
        outcome
    }

    fn cancel_navigation(&self) {
        let mut state = self.state();
        let origin = state.navigating_from.take();
        let is_under_way = |tab: &&Tab| tab.is_between_documents || origin == Some(mark(tab));
        if let Some(tab) = state.tabs.last().filter(is_under_way) {
            self.link.tell(&tab.session, "Page.stopLoading", json!({}));
        }
    }

    fn is_between_documents(&self) -> bool {
        let state = self.state();
        state.dialog.is_none() && state.front().is_ok_and(|tab| tab.is_between_documents)
    }

    fn not_responding(&self) -> Error {
        Error::timeout(match self.state().front().is_ok_and(|tab| tab.is_leaving()) {
            true => "the next page has not arrived yet; allow more time",
            false => "the app is not responding",
        })
    }

    async fn wait_for_load(&self) -> Result<()> {
        while self.is_loading() || self.evaluate_own("document.readyState").await? != "complete" {
            sleep_until(Instant::now() + Duration::from_millis(10)).await;
        }
        Ok(())
    }

    async fn wait_for_url(&self, pattern: &Regex) -> Result<()> {
        self.until_front(|tab| pattern.is_match(&tab.url)).await
    }

    async fn wait_for_quiet(&self) -> Result<()> {
        loop {
            self.until_front(|tab| tab.requests.is_empty() && !tab.is_loading).await?;
            let quiet_at = self.state().front()?.last_traffic + QUIET;
            if quiet_at <= Instant::now() {
                return Ok(());
            }
            sleep_until(quiet_at).await;
        }
    }

    fn disconnect(&self) {
        self.state().is_disconnected = true;
        self.link.close();
        self.hang_up.cancel();
        self.progress.send_replace(());
        self.changed.send_replace(());
    }
}
