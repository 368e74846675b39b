//! What a session drives: a program or a browser, of its own or attached to, or an Android app.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::OptionFuture;
use tokio::time::timeout;

use crate::Exit;
use crate::backend::android::AndroidApp;
use crate::backend::browser::Browser;
use crate::process::{App, Foreign};

/// How long a browser gets to write out a profile that is kept.
const SAVE_TIMEOUT: Duration = Duration::from_secs(2);

/// It has at least one of these. Its methods are those of [`App`].
pub(crate) struct Subject {
    pub process: Option<App>,
    pub browser: Option<Arc<Browser>>,
    pub foreign: Option<Foreign>,
    pub android: Option<Arc<AndroidApp>>,
}

impl Subject {
    pub(super) fn new(process: Option<App>, browser: Option<Arc<Browser>>) -> Self {
        Self { process, browser, foreign: None, android: None }
    }

    pub(super) fn foreign(process: Foreign) -> Self {
        Self { process: None, browser: None, foreign: Some(process), android: None }
    }

    pub(super) fn android(app: Arc<AndroidApp>) -> Self {
        Self { process: None, browser: None, foreign: None, android: Some(app) }
    }

    /// The browser, if its pages are the windows. They can end while its process goes on.
    pub(crate) fn pages(&self) -> Option<&Browser> {
        self.browser.as_deref().filter(|browser| browser.is_the_app())
    }

    pub(crate) fn owns(&self, pid: u32) -> bool {
        self.process.as_ref().is_some_and(|process| process.owns(pid))
            || self.foreign.as_ref().is_some_and(|it| it.pid == pid && it.exit().is_none())
    }

    pub(crate) fn exit(&self) -> Option<Exit> {
        self.pages()
            .and_then(Browser::exit)
            .or_else(|| self.process.as_ref()?.exit())
            .or_else(|| self.foreign.as_ref()?.exit())
            .or_else(|| self.android.as_ref()?.exit())
    }

    pub(crate) async fn exited(&self) -> Exit {
        tokio::select! {
            Some(exit) = OptionFuture::from(self.pages().map(Browser::exited)) => exit,
            Some(exit) = OptionFuture::from(self.process.as_ref().map(App::exited)) => exit,
            Some(exit) = OptionFuture::from(self.foreign.as_ref().map(Foreign::exited)) => exit,
            Some(exit) = OptionFuture::from(self.android.as_deref().map(AndroidApp::exited)) => exit,
            else => Exit::Code(0),
        }
    }

    pub(crate) fn is_gone(&self) -> bool {
        match &self.process {
            Some(process) if self.pages().is_none() => process.is_gone(),
            _ => self.exit().is_some(),
        }
    }

    pub(crate) async fn gone(&self) {
        match &self.process {
            Some(process) if self.pages().is_none() => process.gone().await,
            _ => drop(self.exited().await),
        }
    }

    /// A page answers for its input itself, so it is only busy while it waits for its server.
    pub(crate) fn is_busy(&self) -> bool {
        match self.pages() {
            Some(browser) => browser.is_busy(),
            None => {
                self.process.as_ref().is_some_and(App::is_busy)
                    || self.foreign.as_ref().is_some_and(Foreign::is_busy)
            }
        }
    }

    pub(crate) fn loaded_files(&self, pid: u32) -> Vec<String> {
        let own = self.process.as_ref().map(|process| process.loaded_files(pid));
        own.or_else(|| self.foreign.as_ref().map(Foreign::loaded_files)).unwrap_or_default()
    }

    pub(crate) async fn flush_output(&self) {
        if let Some(process) = self.process.as_ref().filter(|_| self.pages().is_none()) {
            process.flush_output().await;
        }
        OptionFuture::from(self.android.as_deref().map(AndroidApp::flush_output)).await;
    }

    pub(crate) fn terminate(&self) -> bool {
        self.process.as_ref().is_some_and(App::terminate)
    }

    /// Ends the processes, if they are glass's, and lets go of all else.
    pub(crate) async fn kill(&self) {
        if let Some(process) = &self.process {
            if let Some(browser) = self.pages().filter(|browser| browser.keeps_profile()) {
                browser.quit();
                let _ = timeout(SAVE_TIMEOUT, process.exited()).await;
            }
            process.kill().await;
        }
        OptionFuture::from(self.android.as_deref().map(AndroidApp::kill)).await;
        self.let_go();
    }

    pub(super) fn let_go(&self) {
        self.foreign.iter().for_each(Foreign::release);
        self.android.iter().for_each(|app| app.let_go());
        if let Some(browser) = &self.browser {
            browser.disconnect();
            browser.release_profile();
        }
    }
}

/// The stage holds the browser too, and may outlive this.
impl Drop for Subject {
    fn drop(&mut self) {
        self.browser.iter().for_each(|browser| browser.disconnect());
    }
}
