//! The lifetime of children, and the sandbox.
//!
//! ```text
//! host ─┬─ watchdog                  ends the others and removes the folder if the host dies
//!       ├─ service …                 Xvfb, buses
//!       └─ [bwrap ─] keeper ─ app    the keeper adopts whatever the app detaches
//! ```

mod app;
mod child;
mod debugger;
mod environment;
mod errand;
mod folder;
mod foreign;
mod keeper;
mod launch;
mod level;
mod lines;
mod locale;
mod output;
mod packages;
mod procfs;
mod program;
mod sandbox;
mod scope;
mod service;
mod spawn;
#[cfg(test)]
mod tests;
mod tool;
mod watchdog;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::ExitStatus;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) use app::App;
pub(crate) use debugger::Thread;
pub(crate) use environment::is_secret;
pub(crate) use foreign::Foreign;
pub use level::Sandbox;
pub(crate) use packages::Package;
pub(crate) use procfs::{is_busy, is_stopped};
pub(crate) use sandbox::can_forbid_abstract_sockets;
pub(crate) use scope::Scope;
pub(crate) use tool::Tool;

/// How a process ended. Prints as `exit code 3` or `SIGABRT`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Exit {
    /// It exited with this code.
    Code(i32),
    /// The signal with this name ended it.
    Signal(&'static str),
    /// glass had attached to it, and only its parent knows how it ended.
    #[serde(rename = "code", serialize_with = "serde::Serializer::serialize_none")]
    Unknown,
}

impl Exit {
    fn of(status: ExitStatus) -> Option<Self> {
        status.code().map(Self::Code).or(status.signal().map(Self::signal))
    }

    /// From the status that `wait` gave another process.
    pub(crate) fn of_raw_status(status: i64) -> Self {
        let status = i32::try_from(status).unwrap_or(1);
        Self::of(ExitStatus::from_raw(status)).unwrap_or(Self::Code(status))
    }

    fn signal(number: i32) -> Self {
        macro_rules! name {
            ($($signal:ident)*) => {
                match number {
                    $(libc::$signal => stringify!($signal),)*
                    _ => "SIGRT",
                }
            };
        }
        Self::Signal(name!(
            SIGHUP SIGINT SIGQUIT SIGILL SIGTRAP SIGABRT SIGBUS SIGFPE SIGKILL SIGUSR1 SIGSEGV
            SIGUSR2 SIGPIPE SIGALRM SIGTERM SIGSTKFLT SIGXCPU SIGXFSZ SIGVTALRM SIGPROF SIGIO SIGPWR
            SIGSYS
        ))
    }
}

impl std::fmt::Display for Exit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Code(code) => write!(f, "exit code {code}"),
            Self::Signal(name) => f.write_str(name),
            Self::Unknown => f.write_str("an unknown status"),
        }
    }
}

/// What an app needs to reach one of its session's services.
#[derive(Clone, Debug, Default)]
pub(crate) struct Access {
    pub env: BTreeMap<String, OsString>,
    /// Sockets, files and folders that must show, at the same path, inside the sandbox.
    pub paths: Vec<PathBuf>,
}

impl Access {
    pub(crate) fn extend(&mut self, other: &Access) {
        self.env.extend(other.env.clone());
        self.paths.extend_from_slice(&other.paths);
    }
}

/// What to run, and how far to confine it.
#[derive(Clone, Debug)]
pub(crate) struct AppSpec {
    /// The program and its arguments; never empty.
    pub argv: Vec<OsString>,
    /// Absolute.
    pub cwd: PathBuf,
    /// The caller's own environment. The host's desktop is always taken out of it, and under a
    /// sandbox its secrets too.
    pub inherited: BTreeMap<OsString, OsString>,
    /// Set as given, over everything else.
    pub env: BTreeMap<String, String>,
    pub sandbox: Sandbox,
    pub readable: Vec<PathBuf>,
    pub writable: Vec<PathBuf>,
}

pub(crate) fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

/// Creates a folder, and those above it, for this user alone.
pub(crate) fn create_private_folder(path: &std::path::Path) -> std::io::Result<()> {
    use std::os::unix::fs::DirBuilderExt;
    std::fs::DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Text from elsewhere as log lines: with no escapes, and none overlong.
pub(crate) fn clean_lines(text: &str) -> String {
    let (mut lines, mut clean) = (lines::Lines::default(), String::new());
    lines.feed(text.as_bytes(), &mut clean);
    lines.finish(&mut clean);
    clean
}

/// Locks a mutex whose data stays usable even if a holder panicked.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
