//! A process that glass did not start. It is watched, and never signalled.

use std::os::fd::OwnedFd;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, PidfdFlags, pidfd_open};
use tokio::io::unix::AsyncFd;
use tokio_util::sync::CancellationToken;

use super::child::watch_readable;
use super::{Exit, procfs};

pub(crate) struct Foreign {
    pub pid: u32,
    /// Readable once the process has ended. It never comes to mean another one, as a pid may.
    handle: AsyncFd<OwnedFd>,
    released: CancellationToken,
}

impl Foreign {
    /// `None` if there is no such process.
    pub(crate) fn watch(pid: u32) -> Option<Self> {
        let handle = pidfd_open(Pid::from_raw(pid.try_into().ok()?)?, PidfdFlags::empty()).ok()?;
        let handle = watch_readable(handle).ok()?;
        Some(Self { pid, handle, released: CancellationToken::new() })
    }

    /// Only a parent learns how a process ended. One that was let go of counts as ended too.
    pub(crate) fn exit(&self) -> Option<Exit> {
        let mut handles = [PollFd::new(self.handle.get_ref(), PollFlags::IN)];
        let has_ended = poll(&mut handles, Some(&Timespec::default())).is_ok_and(|ready| ready > 0);
        (has_ended || self.released.is_cancelled()).then_some(Exit::Unknown)
    }

    pub(crate) async fn exited(&self) -> Exit {
        self.released.run_until_cancelled(self.handle.readable()).await;
        Exit::Unknown
    }

    /// Ends every wait on it, and leaves it running.
    pub(crate) fn release(&self) {
        self.released.cancel();
    }

    pub(crate) fn is_busy(&self) -> bool {
        procfs::is_busy(self.pid)
    }

    pub(crate) fn loaded_files(&self) -> Vec<String> {
        procfs::mapped_files(self.pid)
    }
}
