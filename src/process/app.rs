//! A running program and everything that it has started.

use std::path::Path;
use std::sync::Arc;

use tokio::sync::watch;

use super::Exit;
use super::output::Output;
use super::platform::{Family, KILLED};
use crate::runtime;

/// One thread's stack, with the innermost call first.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Thread {
    pub title: String,
    pub frames: Vec<String>,
}

/// How far an app has got in ending.
#[derive(Clone, Copy, Default)]
struct Progress {
    exit: Option<Exit>,
    gone: bool,
}

/// The app's processes, detached ones included. Dropping it kills them.
pub(crate) struct App {
    pub(super) family: Arc<Family>,
    pub(super) sees: Box<dyn Fn(&Path) -> bool + Send + Sync>,
    outputs: Vec<Output>,
    progress: watch::Receiver<Progress>,
}

impl Drop for App {
    fn drop(&mut self) {
        self.family.end();
    }
}

impl App {
    /// Starts supervising the processes of an app. Call this on the runtime.
    ///
    /// `exit` gives how the launched program ended, unless it was killed with all the others.
    pub(super) fn new(
        family: Arc<Family>,
        exit: impl Future<Output = Option<Exit>> + Send + 'static,
        outputs: Vec<Output>,
    ) -> Self {
        let (report, progress) = watch::channel(Progress::default());
        tokio::spawn(supervise(family.clone(), exit, outputs.clone(), report));
        Self { family, sees: Box::new(|_| true), outputs, progress }
    }

    /// Whether `pid`, as this process numbers it, is one of the app's processes.
    pub(crate) fn owns(&self, pid: u32) -> bool {
        self.family.contains(pid)
    }

    /// Whether it finds this real path, or its sandbox hides that.
    pub(crate) fn sees(&self, path: &Path) -> bool {
        (self.sees)(path)
    }

    /// The oldest remaining process, which at first is the launched program.
    pub(crate) fn oldest_pid(&self) -> Option<u32> {
        self.family.members().first().copied()
    }

    /// How the launched program ended, once it has and its last output is in the logs.
    /// Processes that it started may still run.
    pub(crate) fn exit(&self) -> Option<Exit> {
        self.progress.borrow().exit
    }

    pub(crate) async fn exited(&self) -> Exit {
        let mut progress = self.progress.clone();
        let progress = progress.wait_for(|progress| progress.exit.is_some()).await;
        progress.ok().and_then(|progress| progress.exit).unwrap_or(KILLED)
    }

    /// Whether no process is left. Implies `exit().is_some()`.
    pub(crate) fn is_gone(&self) -> bool {
        self.progress.borrow().gone
    }

    pub(crate) async fn gone(&self) {
        let _ = self.progress.clone().wait_for(|progress| progress.gone).await;
    }

    /// Whether a thread is running, waiting for a core or waiting for the disk right now.
    /// An app that has input to read is busy, however loaded the machine is.
    pub(crate) fn is_busy(&self) -> bool {
        self.family.is_busy()
    }

    /// Returns once everything that the app has written so far is in the logs.
    pub(crate) async fn flush_output(&self) {
        flush(&self.outputs).await;
    }

    /// Sends SIGTERM to every process. False on a system that has no such request.
    pub(crate) fn terminate(&self) -> bool {
        self.family.terminate()
    }

    /// Kills every process and returns when they are gone.
    pub(crate) async fn kill(&self) {
        end(&self.family).await;
        self.gone().await;
    }
}

#[cfg(not(target_os = "linux"))]
impl App {
    pub(crate) async fn stack(
        &self,
        _scope: &super::Scope,
        pid: u32,
    ) -> crate::Result<(&'static str, Vec<Thread>)> {
        Err(crate::Error::unsupported(format!(
            "glass reads stacks only on Linux; attach a debugger to process {pid}"
        )))
    }
}

async fn flush(outputs: &[Output]) {
    futures_util::future::join_all(outputs.iter().map(Output::flush)).await;
}

async fn end(family: &Arc<Family>) {
    let family = family.clone();
    match runtime::handle() {
        Ok(runtime) => drop(runtime.spawn_blocking(move || family.end()).await),
        Err(_) => family.end(),
    }
}

async fn supervise(
    family: Arc<Family>,
    exit: impl Future<Output = Option<Exit>>,
    outputs: Vec<Output>,
    report: watch::Sender<Progress>,
) {
    let exit = exit.await;
    if exit.is_some() {
        flush(&outputs).await;
        // With no survivor, the exit is announced only together with the end.
        family.wait_until_empty(|| report.send_modify(|progress| progress.exit = exit)).await;
    }
    end(&family).await;
    flush(&outputs).await;
    report.send_replace(Progress { exit: exit.or(Some(KILLED)), gone: true });
}
