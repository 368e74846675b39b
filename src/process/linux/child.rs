//! A direct child of this process: signalling, ending and reaping it.

use std::collections::HashSet;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::process::{Command, ExitStatus};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{
    Pid, PidfdFlags, Signal, WaitId, WaitIdOptions, kill_process_group, pidfd_open,
    pidfd_send_signal, waitid,
};

use super::procfs;
use crate::process::unix::pipe::watch_readable;
use crate::runtime::lock;

/// How long a process gets to act on a request to end.
pub(super) const GRACE: Duration = Duration::from_secs(2);

/// How long SIGKILL may take. Only a process that is stuck in the kernel needs more.
const KILL_LIMIT: Duration = Duration::from_secs(5);

/// The kind of a child, which decides how it is ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// A display or bus. It is ended with SIGTERM, so that it can tidy up.
    Service,
    /// The shell above an app. It ends by itself once everything below it has been killed.
    Keeper,
}

enum State {
    Unreaped(std::process::Child),
    /// Ended, with its status. That is lost if the host program reaps children itself.
    Reaped(Option<ExitStatus>),
}

/// The leader of a process group. Dropping it kills the group.
pub(super) struct Child {
    pub role: Role,
    pid: Pid,
    handle: OwnedFd,
    /// Whether it has been reaped. The pid cannot be reused while this is locked and unreaped.
    state: Mutex<State>,
    killing: Mutex<()>,
}

impl Child {
    /// Starts the command. Call this on the permanent thread only.
    pub(super) fn spawn(mut command: Command, role: Role) -> io::Result<Self> {
        let mut process = command.spawn()?;
        let pid = Pid::from_child(&process);
        match pidfd_open(pid, PidfdFlags::empty()) {
            Ok(handle) => {
                let state = Mutex::new(State::Unreaped(process));
                Ok(Self { role, pid, handle, state, killing: Mutex::new(()) })
            }
            Err(cause) => {
                let _ = process.kill();
                let _ = process.wait();
                Err(io::Error::other(format!("pidfd_open (Linux 5.3 or later): {cause}")))
            }
        }
    }

    pub(super) fn pid(&self) -> u32 {
        self.pid.as_raw_pid().unsigned_abs()
    }

    pub(super) fn has_ended(&self) -> bool {
        ends_by(&self.handle, Instant::now())
    }

    /// Waits for it to end, then kills what is left of its group and reaps it.
    pub(super) async fn ended(&self) -> Option<ExitStatus> {
        end_of(&self.handle).await;
        self.reap()
    }

    /// Starts to end it; `finish` completes that. Blocks while a keeper's processes die.
    pub(super) fn begin_end(&self) {
        match self.role {
            Role::Service => {
                self.signal_group(Signal::TERM);
                self.signal_group(Signal::CONT);
            }
            Role::Keeper => {
                // One that is still starting may have another child to come.
                let deadline = Instant::now() + GRACE;
                while !self.has_ended() && Instant::now() < deadline {
                    self.kill_descendants();
                    ends_by(&self.handle, Instant::now() + Duration::from_millis(20));
                }
            }
        }
    }

    /// Blocks until it has ended, killing it at `deadline`.
    pub(super) fn finish(&self, deadline: Instant) {
        if !ends_by(&self.handle, deadline) {
            self.signal_group(Signal::KILL);
            ends_by(&self.handle, Instant::now() + KILL_LIMIT);
        }
        self.reap();
    }

    /// Blocks until it and everything below it have ended.
    pub(super) fn end(&self) {
        self.begin_end();
        self.finish(Instant::now() + GRACE);
    }

    /// Kills all that is below a keeper.
    ///
    /// A keeper inherits the children of each process that dies, so killing its own children until
    /// no new one appears reaches them all. It is stopped meanwhile, so that it cannot leave early.
    fn kill_descendants(&self) {
        let _alone = lock(&self.killing);
        let _ = pidfd_send_signal(&self.handle, Signal::STOP);
        let deadline = Instant::now() + KILL_LIMIT;
        let mut seen = HashSet::new();
        while !self.has_ended() && Instant::now() < deadline {
            let children = procfs::children(self.pid());
            let fresh: Vec<_> =
                children.into_iter().filter(|&pid| seen.insert(pid)).take(64).collect();
            if fresh.is_empty() {
                break;
            }
            let handles: Vec<_> =
                fresh.iter().filter_map(|&pid| procfs::open_descendant(pid, self.pid())).collect();
            for handle in &handles {
                let _ = pidfd_send_signal(handle, Signal::KILL);
            }
            for handle in &handles {
                ends_by(handle, deadline);
            }
        }
        let _ = pidfd_send_signal(&self.handle, Signal::URG);
        let _ = pidfd_send_signal(&self.handle, Signal::CONT);
    }

    fn signal_group(&self, signal: Signal) {
        if let State::Unreaped(_) = &*lock(&self.state) {
            self.signal_unreaped_group(signal);
        }
    }

    fn signal_unreaped_group(&self, signal: Signal) {
        // This fails if the host program has reaped it behind our back.
        let peek = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        if waitid(WaitId::Pid(self.pid), peek).is_ok() {
            let _ = kill_process_group(self.pid, signal);
        }
    }

    fn reap(&self) -> Option<ExitStatus> {
        let mut state = lock(&self.state);
        match &mut *state {
            State::Reaped(status) => *status,
            State::Unreaped(_) if !self.has_ended() => None,
            State::Unreaped(process) => {
                self.signal_unreaped_group(Signal::KILL);
                let status = process.try_wait().ok().flatten();
                *state = State::Reaped(status);
                status
            }
        }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.finish(Instant::now());
    }
}

/// Blocks until the process behind a pidfd has ended, or until `deadline`.
pub(super) fn ends_by(handle: impl AsFd, deadline: Instant) -> bool {
    loop {
        let left = Timespec::try_from(deadline.saturating_duration_since(Instant::now())).ok();
        match poll(&mut [PollFd::new(&handle, PollFlags::IN)], left.as_ref()) {
            Err(rustix::io::Errno::INTR) => {}
            ready => return ready.is_ok_and(|count| count > 0),
        }
    }
}

/// Waits until the process behind a pidfd has ended.
pub(super) async fn end_of(handle: &OwnedFd) {
    while !ends_by(handle, Instant::now()) {
        match handle.try_clone().and_then(watch_readable) {
            Ok(watched) => drop(watched.readable().await),
            // Out of descriptors.
            Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
        }
    }
}
