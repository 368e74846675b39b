//! Starts and stops a browser, as the app itself or inside one.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::{BoxFuture, OptionFuture};
use tokio::time::timeout;

use super::launch::Launcher;
use super::policy::Policy;
use super::spec::Source;
use super::{Browser, IdCounters};
use crate::backend::web::{Content, Emulation, Web};
use crate::backend::{
    Accessibility, App, CLOSE_GRACE, Clock, Desktop, DesktopSpec, Display, Driver, EndedBy,
    Environment, InputDevice, LaunchContext, Request, Running, Selection,
};
use crate::process::{self, Access};
use crate::timing::{Timing, Watched};
use crate::{Exit, Result};

const TIMING: Timing = Timing {
    double_click: Duration::ZERO,
    watched: Watched::Tree,
    needs_frames: false,
    reports_damage: false,
    capture_needs_app: true,
    tree_may_be_late: false,
    dialog_blocks_tree: true,
    ..Timing::DESKTOP
};
/// How long a browser gets to save a persistent profile.
const SAVE_TIMEOUT: Duration = Duration::from_secs(2);

pub(in crate::backend) fn select(request: &Request<'_>, desktop: DesktopSpec) -> Result<Selection> {
    let mut policy = Policy::from_env()?;
    policy.local_server.clone_from(&request.web.local_server);
    let source = Arc::new(Source::resolve(request, &policy)?);
    let starts_process = matches!(*source, Source::Launch(_));
    let driver = BrowserDriver { source, policy, numbers: IdCounters::default() };
    let selection = Selection::new(request, desktop, driver, TIMING)?;
    if starts_process && process::is_root() {
        let warning = "running as root, so Chromium has --no-sandbox: its own sandbox is off";
        selection.warning.get_or_init(|| warning);
    }
    Ok(Selection { starts_process, ..selection })
}

/// Runs a browser whose pages are the session's windows.
#[derive(Clone)]
struct BrowserDriver {
    source: Arc<Source>,
    policy: Policy,
    numbers: IdCounters,
}

#[async_trait]
impl Driver for BrowserDriver {
    async fn open(&self, _: &LaunchContext<'_>) -> Result<Arc<dyn Environment>> {
        Ok(Arc::new(self.clone()))
    }
}

#[async_trait]
impl Environment for BrowserDriver {
    async fn launch(&self, cx: &LaunchContext<'_>) -> Result<Running> {
        let launcher = Launcher { cx, policy: &self.policy, numbers: &self.numbers };
        let start = launcher.start(&self.source);
        let (processes, browser) = cx.in_time("the browser did not load the page", start).await?;
        let display = Display {
            clipboard: Some(browser.clone()),
            drag_source: Some(browser.clone()),
            multi_touch: Some(browser.clone()),
            placement: Some(browser.clone()),
            ..Display::new(browser.clone(), InputDevice::Events(browser.clone()))
        };
        let tree = cx.desktop.accessibility.then(|| browser.clone() as Arc<dyn Accessibility>);
        let has_flags = matches!(&*self.source, Source::Launch(it) if !it.flags.is_empty());
        let app =
            Pages { browser: browser.clone(), processes, has_flags, is_quitting: false.into() };
        Ok(Running {
            clock: Some(browser.clone()),
            web: Some(browser),
            ..Running::new(Arc::new(app), Desktop::new(display, tree))
        })
    }

    /// Always false: a browser is its own display, which ends with it.
    async fn is_reusable(&self) -> bool {
        false
    }
}

/// A browser's pages as an app. They can end while its process goes on.
struct Pages {
    browser: Arc<Browser>,
    /// The browser's processes. `None` for a browser that was attached to.
    processes: Option<process::App>,
    /// Whether the caller has given it flags, which may have it write something as it quits.
    has_flags: bool,
    is_quitting: AtomicBool,
}

#[async_trait]
impl App for Pages {
    /// How the pages or the browser ended. Once glass has asked the browser to quit, any exit
    /// counts as a success, since it is not the page's doing.
    fn exit(&self) -> Option<Exit> {
        let exit = self.browser.exit().or_else(|| self.processes.as_ref()?.exit())?;
        Some(if self.is_quitting.load(Ordering::Relaxed) { Exit::Code(0) } else { exit })
    }

    async fn exited(&self) -> Exit {
        let process = OptionFuture::from(self.processes.as_ref().map(process::App::exited));
        tokio::select! {
            exit = self.browser.exited() => exit,
            Some(exit) = process => exit,
        }
    }

    fn sees(&self, path: &Path) -> bool {
        self.processes.as_ref().is_none_or(|processes| processes.sees(path))
    }

    /// Whether the page waits for its server. Nothing else counts as busy, since a page
    /// acknowledges its input itself.
    fn is_busy(&self) -> bool {
        self.browser.is_busy()
    }

    async fn stop(&self, ended: BoxFuture<'_, ()>) -> EndedBy {
        let Some(processes) = &self.processes else { return EndedBy::Detached };
        self.is_quitting.store(true, Ordering::Relaxed);
        // Quitting lets no page send anything more, and would only save a profile that is deleted.
        if !self.browser.keeps_profile() && !self.has_flags {
            processes.kill().await;
            return EndedBy::Close;
        }
        self.browser.quit();
        match timeout(CLOSE_GRACE, processes.exited()).await {
            Ok(_) => EndedBy::Close,
            Err(_) => processes.stop(ended).await,
        }
    }

    async fn kill(&self) {
        let Some(processes) = &self.processes else { return };
        if self.browser.keeps_profile() {
            self.browser.quit();
            let _ = timeout(SAVE_TIMEOUT, processes.exited()).await;
        }
        processes.kill().await;
    }

    fn release(&self) {
        self.browser.release_profile();
    }
}

#[async_trait]
impl Clock for Browser {
    async fn set(&self, lead: jiff::SignedDuration) -> Result<()> {
        self.emulate(Emulation { clock_lead: Some(lead), ..Emulation::default() }).await
    }
}

/// Launches a desktop app that has a browser inside, and connects to that.
#[derive(Clone)]
pub(in crate::backend) struct Embedded {
    policy: Policy,
    numbers: IdCounters,
}

impl Embedded {
    pub(in crate::backend) fn new() -> Result<Self> {
        Ok(Self { policy: Policy::from_env()?, numbers: IdCounters::default() })
    }

    /// Launches the app and connects to its browser. `access` is to the desktop that it runs on.
    pub(in crate::backend) async fn launch(
        &self,
        cx: &LaunchContext<'_>,
        access: &Access,
    ) -> Result<(process::App, Arc<dyn Web>)> {
        let launcher = Launcher { cx, policy: &self.policy, numbers: &self.numbers };
        let (processes, browser) = launcher.start_embedded(access).await?;
        Ok((processes, browser))
    }
}
