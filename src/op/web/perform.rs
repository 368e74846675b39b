//! What each verb of the `web` tool does.

use std::path::PathBuf;
use std::time::Duration;

use regex::Regex;
use serde_json::json;
use tokio::time::{Instant, sleep, timeout_at};

use super::connection;
use super::tool::{Answer, Verb, WebOperation};
use crate::atomic_file::{write_atomically, write_privately};
use crate::backend::web::{self, Emulation, SavedState};
use crate::element::{ElementAction, TreeWatcher};
use crate::file_kind::FileKind;
use crate::op::{Context, Operation, Target};
use crate::runtime::compute;
use crate::session::AppRun;
use crate::text::quote;
use crate::{
    Button, ClickMethod, Delivered, ElementId, Error, ErrorCode, Outcome, Profile, Result, Size,
};

/// How often an expression is tried. Pages tell nobody when a variable changes.
const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// The least time for one look at the page, however near the deadline is.
const MIN_TIMEOUT: Duration = Duration::from_millis(500);
const MAX_IMPORT: u64 = 64 << 20;

impl WebOperation {
    fn value(&self) -> &str {
        self.value.as_deref().unwrap_or_default()
    }

    fn name(&self) -> &str {
        self.name.as_deref().unwrap_or_default()
    }

    fn path(&self) -> PathBuf {
        self.path.clone().unwrap_or_default()
    }

    /// A part of an address, in which `*` stands for anything.
    pub(super) fn url_pattern(&self) -> Result<Regex> {
        let parts: Vec<_> = self.value().split('*').map(regex::escape).collect();
        Regex::new(&parts.join(".*")).map_err(|_| Error::invalid_input("the address is too long"))
    }

    pub(super) fn emulation(&self) -> Result<Emulation> {
        let value = self.value().trim();
        let is_tag = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
        if value.is_empty()
            || value.contains(char::is_control)
            || (self.op == Verb::Locale && !value.chars().all(is_tag))
        {
            return Err(Error::invalid_input(format!("{} is no valid setting", quote(value))));
        }
        let mut change = Emulation::default();
        match self.op {
            Verb::UserAgent => change.user_agent = Some(value.to_owned()),
            Verb::Locale => change.locale = Some(value.replace('_', "-")),
            Verb::Timezone => change.time_zone = Some(value.to_owned()),
            _ => {
                let size: Size = value.parse()?;
                size.check_sides()?;
                change.viewport = Some(size);
            }
        }
        Ok(change)
    }

    pub(super) async fn perform(&self, cx: &Context<'_>) -> Result<Answer> {
        let name = self.name();
        match self.op {
            Verb::Profiles => {
                return Ok(Answer { profiles: Some(Profile::list()?), ..Answer::default() });
            }
            Verb::DeleteProfile => return Profile::delete(name).map(|()| Answer::default()),
            _ => {}
        }
        let (run, browser) = connection(cx).await?;
        if matches!(self.op, Verb::Evaluate | Verb::WaitTrue) {
            browser.check_script()?;
        }
        if self.op.waits() {
            return self.wait(cx, &*browser).await;
        }
        let element = match Target::check(&self.target)? {
            Some(selector) if browser.is_the_app() => {
                Some(TreeWatcher::new(&run, cx.deadline)?.one(selector).await?.1)
            }
            Some(_) => return Err(Error::unsupported("here a target needs backend browser")),
            None => None,
        };
        if matches!(self.op, Verb::AcceptConsent | Verb::RejectConsent) {
            let outcome = self.answer_consent(cx, &run, &*browser).await?;
            return Ok(Answer { outcome: Some(outcome), ..Answer::default() });
        }
        let mut answer = Answer::default();
        let work = async {
            let deadline = cx.deadline.max(Instant::now() + MIN_TIMEOUT);
            let done = timeout_at(deadline, self.work(cx, &*browser, element, &mut answer)).await;
            done.unwrap_or_else(|_| Err(self.late(cx, &*browser)))?;
            Ok(Outcome::default())
        };
        if self.changes_page() {
            answer.outcome = Some(cx.act(&run, work).await?);
        } else {
            // The last chance to see what the step before has changed.
            if self.actuates() {
                cx.call_recorder.before(&run, None).await;
            }
            work.await?;
        }
        Ok(answer)
    }

    fn changes_page(&self) -> bool {
        matches!(
            self.op,
            Verb::Evaluate | Verb::Accept | Verb::Dismiss | Verb::Upload | Verb::Viewport
        )
    }

    fn late(&self, cx: &Context<'_>, browser: &dyn web::Web) -> Error {
        let what = match self.op {
            Verb::Download => "no download had finished",
            Verb::Upload if self.target.is_none() => "the page had not asked for a file",
            Verb::Evaluate => "the script had not finished",
            _ => return browser.not_responding(),
        };
        Error::timeout(format!("{what} after {:?}", cx.timeout))
    }

    async fn work(
        &self,
        cx: &Context<'_>,
        browser: &dyn web::Web,
        element: Option<ElementId>,
        answer: &mut Answer,
    ) -> Result<()> {
        let (name, value, path) = (self.name(), self.value.as_deref(), self.path());
        let is_local = matches!(self.op, Verb::Storage | Verb::SetStorage);
        match self.op {
            Verb::Text => answer.text = Some(browser.page_text(element).await?),
            Verb::Html => answer.text = Some(browser.markup(element).await?),
            Verb::Evaluate => {
                browser.check_unblocked()?;
                cx.delivery.set(Delivered::All);
                match browser.evaluate(self.value(), element, cx.timeout).await {
                    Ok((value, _)) => answer.value = Some(value),
                    // The script goes on once the dialog that it has opened is answered.
                    Err(_) if browser.has_dialog() => {}
                    Err(_) if Instant::now() >= cx.deadline => return Err(self.late(cx, browser)),
                    Err(error) => return Err(error),
                }
            }
            Verb::Accept => browser.answer_dialog(true, value).await?,
            Verb::Dismiss => browser.answer_dialog(false, None).await?,
            Verb::Upload => browser.upload(element, self.files.clone().unwrap_or_default()).await?,
            Verb::Download => answer.download = Some(browser.save_download(path).await?),
            Verb::Screenshot => {
                let frame = browser.full_page().await?;
                answer.frame = Some(frame.clone());
                if self.path.is_some() {
                    compute(move || frame.save(path)).await?;
                }
            }
            Verb::Pdf => {
                let bytes = browser.pdf().await?;
                compute(move || {
                    FileKind::Pdf.may_replace(&path)?;
                    write_atomically(&path, &bytes)
                })
                .await?;
            }
            Verb::Cookies => answer.cookies = Some(browser.cookies().await?),
            Verb::SetCookie => browser.set_cookie(name, value).await?,
            Verb::ClearCookies => browser.clear_cookies().await?,
            Verb::Storage | Verb::SessionStorage => {
                answer.value = Some(json!(browser.storage(is_local, None).await?));
            }
            Verb::SetStorage | Verb::SetSessionStorage => {
                browser.storage(is_local, Some((name, value))).await?;
            }
            Verb::Export => {
                let saved = format!("{:#}\n", json!(browser.export().await?));
                compute(move || {
                    FileKind::BrowserState.may_replace(&path)?;
                    write_privately(&path, saved.as_bytes())
                })
                .await?;
            }
            Verb::Import => {
                let saved = compute(move || load(&path)).await?;
                browser.check_import(&saved)?;
                cx.delivery.set(Delivered::Partial);
                browser.import(&saved).await?;
            }
            Verb::Viewport | Verb::UserAgent | Verb::Locale | Verb::Timezone => {
                browser.emulate(self.emulation()?).await?;
            }
            _ => answer.page = Some(browser.current_page().await?),
        }
        Ok(())
    }

    async fn wait(&self, cx: &Context<'_>, browser: &dyn web::Web) -> Result<Answer> {
        let wait = async {
            match self.op {
                Verb::WaitLoad => browser.wait_for_load().await,
                Verb::WaitIdle => browser.wait_for_quiet().await,
                Verb::WaitUrl => {
                    let pattern = self.url_pattern()?;
                    browser.wait_for_url(&pattern).await
                }
                _ => loop {
                    match browser.evaluate(self.value(), None, cx.timeout).await {
                        Ok((_, true)) => break Ok(()),
                        // The browser refuses while one document gives way to the next.
                        Err(error) if error.code() != ErrorCode::BackendFailed => break Err(error),
                        _ => sleep(POLL_INTERVAL).await,
                    }
                },
            }
        };
        let deadline = cx.deadline.max(Instant::now() + MIN_TIMEOUT / 5);
        let matched = timeout_at(deadline, wait).await.ok().transpose()?.is_some();
        let page = Some(browser.current_page().await?);
        Ok(Answer { matched: Some(matched), page, ..Answer::default() })
    }

    /// Clicks the banner's button as any other, and waits for that to go.
    async fn answer_consent(
        &self,
        cx: &Context<'_>,
        run: &AppRun,
        browser: &dyn web::Web,
    ) -> Result<Outcome> {
        if !browser.is_the_app() {
            return Err(Error::unsupported("here, click the banner's button with click_element"));
        }
        let mut watcher = TreeWatcher::new(run, cx.deadline)?;
        let button = loop {
            watcher.ui_state().await?;
            match browser.consent_button(self.op == Verb::AcceptConsent).await {
                Err(error) if error.code() == ErrorCode::NotFound && watcher.changed().await => {}
                found => break found?,
            }
        };
        let mut action = ElementAction::new(cx, run, None)?;
        let clicked = action.click(&button.into(), ClickMethod::Auto, Button::Left, 1, &[]).await;
        let outcome = cx.finish(&run, action, clicked?).await?;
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
        Ok(outcome)
    }
}

fn load(path: &std::path::Path) -> Result<SavedState> {
    let read = || match path.metadata()? {
        file if file.is_file() && file.len() <= MAX_IMPORT => std::fs::read(path),
        _ => Err(std::io::Error::other("it is no file of up to 64 MiB")),
    };
    let bytes = read().map_err(|cause| Error::invalid_input(cause.to_string()));
    let saved = bytes.and_then(|bytes| SavedState::parse(&bytes));
    saved.map_err(|error| error.context(format_args!("cannot import {}", path.display())))
}
