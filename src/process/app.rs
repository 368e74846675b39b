//! A running program and everything that it has started.

use std::collections::HashSet;
use std::os::fd::OwnedFd;
use std::sync::Arc;

use rustix::process::{Signal, pidfd_send_signal};
use tokio::sync::watch;

use super::child::{Child, end_of};
use super::keeper::Channel;
use super::output::Output;
use super::{Exit, procfs};
use crate::runtime;

/// Kills everything below a keeper when dropped.
pub(super) struct Guard(pub Arc<Child>);

impl Drop for Guard {
    fn drop(&mut self) {
        self.0.end();
    }
}

/// The processes below one keeper.
#[derive(Clone)]
struct Family {
    /// The keeper, or the bwrap above it.
    root: Arc<Child>,
    keeper: u32,
    /// The keeper's own helper, which is no part of the app.
    anchor: u32,
}

impl Family {
    /// Valid between the keeper's report that it is ready and the start of the program, when the
    /// tree is a chain that ends in the anchor.
    fn before_start(root: Arc<Child>) -> Option<Self> {
        let anchor = *procfs::descendants(root.pid()).last()?;
        Some(Self { keeper: procfs::parent(anchor)?, anchor, root })
    }

    fn members(&self) -> Vec<u32> {
        let mut members = procfs::descendants(self.keeper);
        // Checked afterwards: had the keeper ended, its pid might have been somebody else's.
        members.retain(|&pid| pid != self.anchor);
        if self.root.has_ended() { Vec::new() } else { members }
    }

    /// Waits until the keeper has no living child but the anchor.
    async fn extinct(&self, on_survivor: impl Fn()) {
        let mut ended = HashSet::from([self.anchor]);
        // A listing can miss a process while another is being reaped, so it takes two.
        let mut empty_listings = 0;
        while empty_listings < 2 {
            let children = procfs::children(self.keeper);
            ended.retain(|pid| *pid == self.anchor || children.contains(pid));
            let Some(&pid) = children.iter().find(|pid| !ended.contains(pid)) else {
                empty_listings += 1;
                continue;
            };
            empty_listings = 0;
            on_survivor();
            if let Some(handle) = procfs::open_descendant(pid, self.keeper) {
                end_of(&handle).await;
            }
            ended.insert(pid);
            tokio::task::yield_now().await;
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Progress {
    exit: Option<Exit>,
    gone: bool,
}

/// The app's processes, detached ones included. Dropping it kills them.
pub(crate) struct App {
    family: Family,
    outputs: Vec<Output>,
    progress: watch::Receiver<Progress>,
    _guard: Guard,
}

impl App {
    /// Lets a keeper that is ready start its program. Call this on the runtime.
    pub(super) fn release(guard: Guard, channel: Channel, outputs: Vec<Output>) -> Option<Self> {
        let family = Family::before_start(guard.0.clone())?;
        let (report, progress) = watch::channel(Progress::default());
        tokio::spawn(supervise(family.clone(), channel, outputs.clone(), report));
        Some(Self { family, outputs, progress, _guard: guard })
    }

    /// Whether `pid`, as this process numbers it, is one of them.
    pub(crate) fn owns(&self, pid: u32) -> bool {
        let Family { root, keeper, anchor } = &self.family;
        pid != *anchor && procfs::descends_from(pid, *keeper) && !root.has_ended()
    }

    /// Its oldest process that is left, which at first is the launched program.
    pub(crate) fn eldest(&self) -> Option<u32> {
        self.family.members().first().copied()
    }

    pub(super) fn open(&self, pid: u32) -> Option<OwnedFd> {
        procfs::open_descendant(pid, self.family.keeper)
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
        self.family.members().into_iter().any(procfs::is_busy)
    }

    /// The names of the libraries and other files that its process `pid` has loaded.
    pub(crate) fn loaded_files(&self, pid: u32) -> Vec<String> {
        procfs::mapped_files(pid)
    }

    /// Returns once everything that the app has written so far is in the logs.
    pub(crate) async fn flush_output(&self) {
        flush(&self.outputs).await;
    }

    /// Sends SIGTERM to every process.
    pub(crate) fn terminate(&self) {
        let members = self.family.members().into_iter();
        for handle in members.filter_map(|pid| procfs::open_descendant(pid, self.family.keeper)) {
            let _ = pidfd_send_signal(&handle, Signal::TERM);
            let _ = pidfd_send_signal(&handle, Signal::CONT);
        }
    }

    /// Kills every process and returns when they are gone.
    pub(crate) async fn kill(&self) {
        end(&self.family.root).await;
        self.gone().await;
    }
}

const KILLED: Exit = Exit::Signal("SIGKILL");

async fn flush(outputs: &[Output]) {
    futures_util::future::join_all(outputs.iter().map(Output::flush)).await;
}

async fn end(root: &Arc<Child>) {
    let root = root.clone();
    match runtime::handle() {
        Ok(runtime) => drop(runtime.spawn_blocking(move || root.end()).await),
        Err(_) => root.end(),
    }
}

async fn supervise(
    family: Family,
    mut channel: Channel,
    outputs: Vec<Output>,
    report: watch::Sender<Progress>,
) {
    let exit = tokio::select! {
        biased;
        exit = channel.run() => exit,
        _ = family.root.ended() => None,
    };
    if exit.is_some() {
        flush(&outputs).await;
        // With no survivor, the exit is announced only together with the end.
        let announce = || report.send_modify(|progress| progress.exit = exit);
        tokio::select! {
            biased;
            _ = family.root.ended() => {}
            () = family.extinct(announce) => {}
        }
    }
    end(&family.root).await;
    flush(&outputs).await;
    report.send_replace(Progress { exit: exit.or(Some(KILLED)), gone: true });
}
