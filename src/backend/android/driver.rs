//! Starts and stops an app in an emulator.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::BoxFuture;
use tokio::time::{Instant, timeout, timeout_at};

use super::device::DeviceLease;
use super::spec::AndroidSpec;
use super::{AndroidApp, choose};
use crate::backend::{
    Accessibility, App, Desktop, DesktopSpec, Display, Driver, EndedBy, Environment, InputDevice,
    LaunchContext, Request, Running, Selection,
};
use crate::timing::{Timing, Watched};
use crate::{Error, Exit, Result, Sandbox};

/// The timing on Android.
///
/// A launch may include a boot and an installation. Before a dump, uiautomator waits for a second
/// of quiet, and a slow emulator takes two more to start it.
pub(super) const TIMING: Timing = Timing {
    launch_timeout: Duration::from_secs(5 * 60),
    lag: Duration::from_secs(5),
    watched: Watched::PixelsThenTree,
    needs_frames: false,
    ..Timing::DESKTOP
};
/// The default time for a started app to show a window, however much of the launch's time a boot
/// has used.
const WINDOW_TIMEOUT: Duration = Duration::from_secs(60);

pub(in crate::backend) fn select(request: &Request<'_>, desktop: DesktopSpec) -> Result<Selection> {
    // A build gets the variables.
    let has_build = request.process_settings.contains(&"build");
    let applies = |name: &str| matches!(name, "build" | "sandbox") || (name == "env" && has_build);
    let refused = request.process_settings.iter().copied().find(|name| !applies(name));
    if let Some(name) = refused.or(request.web.embedded.then_some("web")) {
        let message = format!("{name} does not reach an app in an emulator; leave it out");
        return Err(Error::invalid_input(message));
    }
    let spec = AndroidSpec::resolve(request.argv, request.cwd, Sandbox::resolve(request.sandbox)?)?;
    Ok(Selection { starts_process: false, ..Selection::new(request, desktop, spec, TIMING)? })
}

#[async_trait]
impl Driver for AndroidSpec {
    async fn open(&self, cx: &LaunchContext<'_>) -> Result<Arc<dyn Environment>> {
        let lease = choose::acquire(cx.scope, &cx.app.inherited, cx.deadline).await?;
        let device = lease.0.clone();
        cx.scope.before_close(async move { device.shut_down().await });
        Ok(Arc::new(LeasedDevice { lease, spec: self.clone() }))
    }
}

/// The Android environment: a leased device, which a restart reuses.
struct LeasedDevice {
    lease: DeviceLease,
    spec: AndroidSpec,
}

#[async_trait]
impl Environment for LeasedDevice {
    /// Starts the app, and returns once it shows a window or has ended.
    async fn launch(&self, cx: &LaunchContext<'_>) -> Result<Running> {
        let late = |what| Error::timeout(format!("{what} in time; raise the timeout"));
        let first_line = cx.logs.range().end;
        let start = AndroidApp::start(self.lease.0.clone(), &self.spec, cx.logs);
        let app = timeout_at(cx.deadline, start).await;
        let app = app.map_err(|_| late("the device did not install and start the app"))??;
        let deadline = match cx.is_default_deadline {
            true => cx.deadline.min(Instant::now() + WINDOW_TIMEOUT),
            false => cx.deadline,
        };
        let shown = timeout_at(deadline, app.await_window()).await;
        if let Err(error) = shown.unwrap_or_else(|_| Err(late("the app showed no window"))) {
            app.kill().await;
            let (lines, _) = cx.logs.last(first_line, 15, |_, _| true);
            return Err(error.with_app_text(lines.iter().map(|line| line.brief())));
        }
        let display = Display {
            clipboard: Some(app.clone()),
            multi_touch: Some(app.clone()),
            ..Display::new(app.clone(), InputDevice::Touch(app.clone()))
        };
        let tree = cx.desktop.accessibility.then(|| app.clone() as Arc<dyn Accessibility>);
        Ok(Running::new(app, Desktop::new(display, tree)))
    }

    async fn is_reusable(&self) -> bool {
        self.lease.0.is_healthy().await
    }
}

impl AndroidApp {
    /// Ends all of the package's processes. Returns false if the device could not be told to.
    async fn force_stop(&self) -> bool {
        self.flush_output().await;
        self.logcat.stop();
        self.device.stop_app().await
    }
}

#[async_trait]
impl App for AndroidApp {
    fn exit(&self) -> Option<Exit> {
        *self.logcat.exit.borrow()
    }

    async fn exited(&self) -> Exit {
        self.logcat.exited().await
    }

    /// Flushes logcat, but gives up on a slow device.
    async fn flush_output(&self) {
        if self.exit().is_none() {
            let flush = async { self.logcat.flush().await.map(drop) };
            let _ = timeout(TIMING.lag, self.flushed.get(self.injector.epoch(), flush)).await;
        }
    }

    async fn stop(&self, _: BoxFuture<'_, ()>) -> EndedBy {
        if self.force_stop().await { EndedBy::Kill } else { EndedBy::Detached }
    }

    async fn kill(&self) {
        self.force_stop().await;
    }

    /// Leaves the app running: the session's [`DeviceLease`] ends it.
    fn release(&self) {
        self.logcat.stop();
    }
}
