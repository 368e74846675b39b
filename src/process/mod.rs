//! The lifetime of children, and the sandbox.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::logs::Logs;

/// How far an app is confined.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Sandbox {
    /// Not at all.
    Off,
    /// A read-only file system, a private home, and nothing of the host's desktop.
    #[default]
    Default,
    /// The same, with no network.
    Strict,
}

/// How a process ended. Prints as `exit code 3` or `SIGABRT`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Exit {
    /// It exited with this code.
    Code(i32),
    /// The signal with this name ended it.
    Signal(&'static str),
}

impl std::fmt::Display for Exit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Code(code) => write!(f, "exit code {code}"),
            Self::Signal(name) => f.write_str(name),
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

/// An outside program that glass runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tool {
    Xvfb,
    Bwrap,
    DbusDaemon,
    AtspiLauncher,
    AtspiRegistry,
    Shell,
}

impl Tool {
    /// Its path, or `missing_dependency` with the command that installs it here.
    pub(crate) fn find(self) -> Result<PathBuf> {
        todo!()
    }
}

/// Owns a session's processes and its folder. Neither outlives the scope or this process.
pub(crate) struct Scope {}

impl Scope {
    pub(crate) async fn new() -> Result<Self> {
        todo!()
    }

    /// An owner-only folder with a short path. An app sees only what its `Access` names.
    pub(crate) fn dir(&self) -> &Path {
        todo!()
    }

    /// The app's `XDG_RUNTIME_DIR`, inside `dir`; it has the same path in the sandbox.
    pub(crate) fn runtime_dir(&self) -> PathBuf {
        todo!()
    }

    /// Starts a service with nothing of the host's environment but `PATH`, plus `env`.
    /// It is ended with SIGTERM, so that it can remove its own locks and sockets.
    pub(crate) async fn service(
        &self,
        tool: Tool,
        args: &[OsString],
        env: &[(&str, OsString)],
    ) -> Result<Service> {
        todo!()
    }

    /// Runs a shell command outside the sandbox, with its output going to `logs`. Failure is
    /// `build_failed` with the end of the output. Dropping the call kills the whole build.
    pub(crate) async fn build(&self, command: &str, spec: &AppSpec, logs: &Logs) -> Result<()> {
        todo!()
    }

    /// Starts the app. A program that is missing or cannot run is `launch_failed`.
    pub(crate) async fn launch(&self, spec: &AppSpec, access: &Access, logs: &Logs) -> Result<App> {
        todo!()
    }

    /// Ends every process and removes the folder. Dropping the scope does the same.
    pub(crate) async fn close(&self) {
        todo!()
    }

    /// Like `close`, for `Drop`: it blocks the thread, briefly, and needs no runtime.
    pub(crate) fn close_blocking(&self) {
        todo!()
    }
}

/// A service that runs until its scope closes, whether or not this handle is kept.
pub(crate) struct Service {}

impl Service {
    pub(crate) fn pid(&self) -> u32 {
        todo!()
    }

    /// The first line of its standard output (`-displayfd 1`, `--print-address`). If it exits
    /// first, `backend_failed` with the end of its standard error.
    pub(crate) async fn first_line(&mut self) -> Result<String> {
        todo!()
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

/// The app's processes, detached ones included. Dropping it kills them.
pub(crate) struct App {}

impl App {
    /// Whether `pid`, as this process numbers it, is one of them.
    pub(crate) fn owns(&self, pid: u32) -> bool {
        todo!()
    }

    /// How the launched program ended, once it has and its last output is in the logs.
    /// Processes that it started may still run.
    pub(crate) fn exit(&self) -> Option<Exit> {
        todo!()
    }

    pub(crate) async fn exited(&self) -> Exit {
        todo!()
    }

    /// Whether no process is left. Implies `exit().is_some()`.
    pub(crate) fn is_gone(&self) -> bool {
        todo!()
    }

    pub(crate) async fn gone(&self) {
        todo!()
    }

    /// Whether a thread is running, waiting for a core or waiting for the disk right now.
    /// An app that has input to read is busy, however loaded the machine is.
    pub(crate) fn is_busy(&self) -> bool {
        todo!()
    }

    /// Sends SIGTERM to every process.
    pub(crate) fn terminate(&self) {
        todo!()
    }

    /// Kills every process and returns when they are gone.
    pub(crate) async fn kill(&self) {
        todo!()
    }
}
