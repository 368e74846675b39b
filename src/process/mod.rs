//! The lifetime of children, and the sandbox.
//!
//! The files here hold for every system. What differs is in `platform`, which is one of `linux`,
//! `macos` and `windows`; the first two share `unix`.

mod app;
mod at_exit;
mod command;
mod foreign;
mod installed_chrome;
mod launch;
mod level;
mod lines;
#[cfg(target_os = "linux")]
mod linux;
mod loaded_files;
#[cfg(target_os = "macos")]
mod macos;
mod output;
mod packages;
mod places;
mod scope;
mod secrets;
mod tool;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub(crate) use self::app::{App, Thread};
pub(crate) use self::at_exit::at_exit;
pub(crate) use self::foreign::Foreign;
pub use self::installed_chrome::InstalledChrome;
pub use self::level::Sandbox;
#[cfg(target_os = "linux")]
use self::linux as platform;
#[cfg(all(target_os = "linux", feature = "x11"))]
pub(crate) use self::linux::Undo;
#[cfg(target_os = "linux")]
pub use self::linux::check_peer;
#[cfg(target_os = "linux")]
pub(crate) use self::linux::{is_busy, is_stopped, main_thread_state, run_time};
pub(crate) use self::loaded_files::LoadedFiles;
#[cfg(target_os = "macos")]
use self::macos as platform;
#[cfg(all(target_os = "macos", feature = "macos"))]
pub(crate) use self::macos::user_temporary_folder;
pub(crate) use self::packages::Package;
pub(crate) use self::platform::{disk, is_root, run_unowned};
pub(crate) use self::scope::Scope;
pub(crate) use self::secrets::is_secret;
pub(crate) use self::tool::Tool;
#[cfg(windows)]
use self::windows as platform;
#[cfg(windows)]
pub(crate) use self::windows::security;
#[cfg(all(windows, feature = "windows"))]
pub(crate) use self::windows::{ClipboardSwitch, Watchdog};
use crate::Exit;

/// What an app needs to reach one of its session's services.
#[derive(Clone, Debug, Default)]
pub(crate) struct Access {
    pub env: BTreeMap<String, OsString>,
    /// Sockets, files and folders that must show, at the same path, inside the sandbox.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "no other sandbox hides any"))]
    pub paths: Vec<PathBuf>,
    /// Folders that go first in a variable such as `PATH`, unless the caller has set that. Each has
    /// the variable, and what that stands for if it is unset.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "only Linux has stand-ins"))]
    pub searched_first: Vec<(&'static str, PathBuf, &'static str)>,
}

#[cfg(target_os = "linux")]
impl Access {
    pub(crate) fn extend(&mut self, other: &Access) {
        self.env.extend(other.env.clone());
        self.paths.extend_from_slice(&other.paths);
        self.searched_first.extend_from_slice(&other.searched_first);
    }
}

/// What to run, and how far to confine it.
#[derive(Clone, Debug)]
pub(crate) struct AppSpec {
    /// The program and its arguments; never empty.
    pub argv: Vec<OsString>,
    /// The working directory, as an absolute path.
    pub cwd: PathBuf,
    /// The caller's own environment. The host's desktop is always taken out of it, and under a
    /// sandbox its secrets too.
    pub inherited: BTreeMap<OsString, OsString>,
    /// Variables that are set as given, and override all others.
    pub env: BTreeMap<String, String>,
    pub sandbox: Sandbox,
    pub readable: Vec<PathBuf>,
    pub writable: Vec<PathBuf>,
    pub home: Home,
}

/// The home folder that a program gets.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Home {
    /// The caller's home, for the tools that glass runs. A sandbox makes this `Private`.
    #[default]
    Inherited,
    /// The scope's own home, which is removed with the scope.
    Private,
    /// A folder that the caller named. Absolute.
    Folder(PathBuf),
}

impl Home {
    /// The folder, if the caller named one.
    pub(crate) fn folder(&self) -> Option<&Path> {
        match self {
            Self::Folder(folder) => Some(folder),
            Self::Inherited | Self::Private => None,
        }
    }
}

/// Turns outside text into log lines, with no escapes and none overlong.
pub(crate) fn clean_lines(text: &str) -> String {
    let (mut lines, mut clean) = (lines::Lines::default(), String::new());
    lines.feed(text.as_bytes(), &mut clean);
    lines.finish(&mut clean);
    clean
}
