//! An app in an Android emulator, driven through adb with nothing installed on the device.
//!
//! The device sends no events and every question costs a round trip, so answers are reused for a
//! moment, and a tree for as long as the screen shows what it did when that was read.

mod adb;
mod capture;
mod choose;
mod control;
mod device;
mod doctor;
mod dump;
mod emulator;
mod gestures;
mod grpc;
mod identity;
mod injector;
mod input;
mod journal;
mod keys;
mod layout;
mod lease;
mod logcat;
mod mirror;
mod recent;
mod screen;
mod sdk;
mod spec;
#[cfg(test)]
mod tests;
mod widgets;

use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use tokio::time::{Instant, sleep, timeout};

use self::adb::word;
pub(crate) use self::choose::acquire;
pub(crate) use self::device::{Device, DeviceLease};
pub(crate) use self::doctor::{DEVICES, survey};
use self::injector::Injector;
use self::layout::Layout;
use self::logcat::Logcat;
use self::mirror::Mirror;
use self::recent::Recent;
use self::screen::Names;
pub(crate) use self::spec::AndroidSpec;
use super::Desktop;
use crate::logs::Logs;
use crate::{Error, Exit, Frame, Result};

/// What is allowed for one look at the app. uiautomator waits for a second of quiet, and a slow
/// emulator takes two more to start it.
pub(crate) const LAG: Duration = Duration::from_secs(5);
/// How long a start may take by default, with a boot and an installation.
pub(crate) const LAUNCH_TIMEOUT: Duration = Duration::from_secs(5 * 60);
const WINDOW_INTERVAL: Duration = Duration::from_millis(100);
const MAIN: &str = "-a android.intent.action.MAIN -c android.intent.category";

/// One run of an app, and all of the traits for it.
pub(crate) struct AndroidApp {
    device: Arc<Device>,
    package: String,
    /// Starts the activity, or brings its task back to the front.
    start_command: String,
    /// The packages of the home screen, whose windows are not the app's.
    launchers: OnceLock<Vec<String>>,
    logcat: Logcat,
    injector: Injector,
    names: Mutex<Names>,
    layout: Recent<Arc<Layout>>,
    frame: Recent<Frame>,
    flushed: Recent<()>,
    mirror: Arc<tokio::sync::Mutex<Mirror>>,
    /// Trees read before then are not to be reused.
    invalidated: Mutex<Instant>,
    /// For work that has to go on when its caller is dropped.
    this: std::sync::Weak<Self>,
}

impl AndroidApp {
    /// Installs the app, and starts it afresh.
    pub(crate) async fn start(
        device: Arc<Device>,
        spec: &AndroidSpec,
        logs: &Logs,
    ) -> Result<Arc<Self>> {
        let (adb, package) = (&device.adb, &spec.package);
        if let Some(apk) = &spec.apk {
            adb.install(apk).await?;
        }
        let component = match &spec.activity {
            Some(activity) => format!("{package}/{activity}"),
            None => launcher_activity(&device, package).await?,
        };
        device.force_stop(package).await?;
        let logcat = Logcat::start(adb, package, logs).await?;
        let start_command = format!("am start -n {}{}", word(&component), spec.arguments);
        device.note_running(package);
        let started = adb.shell(&start_command).await?;
        if started.has_failed() {
            return Err(Error::launch_failed(format!("the device did not start {component}"))
                .with_app_text(started.complaints()));
        }
        Ok(Arc::new_cyclic(|this| Self {
            device,
            package: package.clone(),
            start_command,
            launchers: OnceLock::new(),
            logcat,
            injector: Injector::default(),
            names: Mutex::default(),
            layout: Recent::default(),
            frame: Recent::default(),
            flushed: Recent::default(),
            mirror: Arc::default(),
            invalidated: Mutex::new(Instant::now()),
            this: this.clone(),
        }))
    }

    /// Returns once the app has drawn a window or has ended. Until then, whatever the screen shows
    /// is another app's.
    pub(crate) async fn await_window(&self) -> Result<()> {
        while self.exit().is_none() && !self.shows_window(&*self.layout().await?) {
            sleep(WINDOW_INTERVAL).await;
        }
        // Only now is the user sure to be unlocked, without which no launcher is listed.
        let query = format!("cmd package query-activities --components {MAIN}.HOME");
        let _ = self.launchers.set(launcher_packages(&self.device.adb.shell(&query).await?.text()));
        Ok(())
    }

    pub(crate) fn desktop(self: &Arc<Self>, with_tree: bool) -> Desktop {
        Desktop::self_contained(self, with_tree)
    }

    pub(crate) fn exit(&self) -> Option<Exit> {
        *self.logcat.exit.borrow()
    }

    pub(crate) async fn exited(&self) -> Exit {
        self.logcat.exited().await
    }

    /// Returns once the log has what the app has written so far, unless the device is slow.
    pub(crate) async fn flush_output(&self) {
        if self.exit().is_none() {
            let flush = async { self.logcat.flush().await.map(drop) };
            let _ = timeout(LAG, self.flushed.get(self.injector.epoch(), flush)).await;
        }
    }

    /// Ends all of the package's processes. False if the device could not be told to.
    pub(crate) async fn kill(&self) -> bool {
        self.flush_output().await;
        self.logcat.stop();
        self.device.stop_app().await
    }

    /// Stops following the app. The session's [`DeviceLease`] ends it.
    pub(crate) fn let_go(&self) {
        self.logcat.stop();
    }
}

async fn launcher_activity(device: &Device, package: &str) -> Result<String> {
    let query = format!("cmd package resolve-activity --brief {MAIN}.LAUNCHER {}", word(package));
    let answer = device.adb.shell(&query).await?;
    let (text, start) = (answer.text(), format!("{package}/"));
    let component = text.lines().map(str::trim).find(|line| line.starts_with(&start));
    component.map(Into::into).ok_or_else(|| {
        Error::launch_failed(format!(
            "{package} is not installed, or has no one launcher activity; give its .apk and \
             package/.Activity"
        ))
        .with_app_text(answer.complaints())
    })
}

/// The settings app has a stand-in for the home screen, but is none itself.
fn launcher_packages(components: &str) -> Vec<String> {
    let components = components.lines().filter_map(|line| line.trim().split_once('/'));
    let real = components.filter(|(_, activity)| !activity.ends_with("FallbackHome"));
    real.map(|(package, _)| package.to_owned()).collect()
}
