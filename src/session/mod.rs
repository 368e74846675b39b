//! A session: one app, its surroundings, and what has been seen of it.

mod android;
mod app_run;
mod attach;
mod changes;
mod debounce;
mod environment;
mod events;
mod faults;
mod hand_off;
mod lifecycle;
mod pictures;
mod settle;
mod subject;
mod traceback;
mod window_set;

use std::collections::HashMap;
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use serde::Serialize;

pub(crate) use self::app_run::AppRun;
pub(crate) use self::attach::Attach;
pub use self::attach::desktop_windows;
pub(crate) use self::changes::Before;
pub use self::changes::Changes;
use self::events::Announcer;
pub use self::events::{Action, Event};
pub use self::lifecycle::EndedBy;
use self::lifecycle::Lifecycle;
pub use self::pictures::Picture;
pub use self::settle::Stability;
pub(crate) use self::settle::{Stillness, Watch};
pub use self::window_set::Window;
pub(crate) use self::window_set::{Capture, WindowSet};
use crate::launch::Settings;
use crate::logs::Logs;
use crate::record::Recorder;
use crate::{Backend, Error, Exit};

/// A running app on a display of its own. Made by [`Launch`](crate::Launch).
///
/// Clones share the session, and any number of calls may be under way at once. When the last
/// clone is dropped the app is killed and everything that was started for it is removed;
/// [`close`](Session::close) asks the app first. In a test that cargo or nextest runs, dropping is
/// closing, and panics if that finds a [fault](Session::verify).
///
/// Positions are pixels from the top-left corner of the active window, which follows the app into
/// its dialogs and back.
#[derive(Clone)]
pub struct Session(Arc<Owner>);

/// Tells the caller's handles from the references that calls under way hold.
struct Owner(Arc<SessionState>);

/// What operations work on.
pub(crate) struct SessionState {
    pub settings: Settings,
    pub logs: Logs,
    pub announcer: Announcer,
    pub recorder: Recorder,
    pub baselines: Mutex<HashMap<String, Capture>>,
    /// The error of the last typed call, which a test may be returning as it drops the session.
    pub last_error: Mutex<Option<Error>>,
    /// The first bad exit that has not been reported.
    bad_exit: Mutex<Option<Error>>,
    /// The log cursor at which the last action began.
    action_cursor: AtomicU64,
    /// The log cursor at which the app was last launched.
    launch_cursor: AtomicU64,
    lifecycle: Lifecycle,
}

/// Where a session is in its life.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum State {
    /// It is building or launching.
    Starting,
    /// The app is running.
    Running,
    /// The app ended by itself. Its display is still there for a restart.
    Exited,
    /// Nothing is running: it was stopped, or it never got started.
    Stopped,
}

impl Session {
    pub(crate) fn new(settings: Settings) -> Self {
        Self(Arc::new(Owner(Arc::new(SessionState {
            settings,
            logs: Logs::default(),
            announcer: Announcer::default(),
            recorder: Recorder::default(),
            baselines: Mutex::default(),
            last_error: Mutex::default(),
            bad_exit: Mutex::default(),
            action_cursor: AtomicU64::new(0),
            launch_cursor: AtomicU64::new(0),
            lifecycle: Lifecycle::default(),
        }))))
    }

    pub(crate) fn inner(&self) -> &Arc<SessionState> {
        &self.0.0
    }

    pub(crate) fn is(&self, other: &Session) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// The name that it was launched with.
    pub fn name(&self) -> &str {
        &self.inner().settings.name
    }

    /// The kind of display that it runs on.
    pub fn backend(&self) -> Backend {
        self.inner().settings.desktop.backend
    }

    /// What to know about how the app is run, such as that a browser's own sandbox is off.
    pub fn warning(&self) -> Option<&str> {
        self.inner().settings.browser.as_ref()?.warning()
    }

    /// The folder that the app has as its home. Unless it [was given](crate::Launch::home), it is
    /// there only from the start until the stop. `None` on Windows, on Android and after `attach`.
    pub fn home(&self) -> Option<std::path::PathBuf> {
        self.inner().home()
    }

    /// What tells its baselines from those of other backends and looks: the `x11.dark` of
    /// `form.x11.dark.png`.
    pub(crate) fn variant(&self) -> String {
        self.inner().settings.desktop.variant()
    }

    /// `text` without whatever has been typed in this session that may be a password.
    pub(crate) fn redact(&self, text: &str) -> String {
        Recorder::redactor(self.inner())(text)
    }

    /// Where it is in its life.
    pub fn state(&self) -> State {
        self.inner().state()
    }

    /// A random number for this run of the app, which changes with each start and restart. Keep
    /// it with an [`ElementId`](crate::ElementId) that has to be told from those of other runs.
    pub(crate) fn run_id(&self) -> Option<u32> {
        Some(self.inner().app_run().ok()?.id)
    }

    /// How the app ended, if it ended by itself.
    pub fn exit(&self) -> Option<Exit> {
        self.inner().app_run().ok()?.known_exit()
    }
}

impl SessionState {
    pub(crate) fn launch_cursor(&self) -> u64 {
        self.launch_cursor.load(Ordering::Relaxed)
    }

    pub(crate) fn action_cursor(&self) -> u64 {
        self.action_cursor.load(Ordering::Relaxed)
    }

    pub(crate) fn set_action_cursor(&self, cursor: u64) {
        self.action_cursor.store(cursor, Ordering::Relaxed);
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        let fault = if std::thread::panicking() {
            crate::expect::report_panic(&self.0);
            None
        } else {
            crate::expect::close_in_test(&self.0)
        };
        self.0.abandon();
        if let Some(report) = fault {
            panic!("{report}");
        }
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session").field("name", &self.name()).field("state", &self.state()).finish()
    }
}
