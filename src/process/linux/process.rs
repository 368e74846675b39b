//! A handle on any process.

use std::os::fd::OwnedFd;
use std::time::Instant;

use rustix::process::{Pid, PidfdFlags, pidfd_open};
use tokio::io::unix::AsyncFd;

use super::child::ends_by;
use crate::process::unix::pipe::watch_readable;

/// A pidfd, which is readable once the process has ended.
pub(in crate::process) struct Process(AsyncFd<OwnedFd>);

impl Process {
    pub(in crate::process) fn watch(pid: u32) -> Option<Self> {
        let handle = pidfd_open(Pid::from_raw(pid.try_into().ok()?)?, PidfdFlags::empty()).ok()?;
        watch_readable(handle).ok().map(Self)
    }

    pub(in crate::process) fn has_ended(&self) -> bool {
        ends_by(self.0.get_ref(), Instant::now())
    }

    pub(in crate::process) async fn ended(&self) {
        let _ = self.0.readable().await;
    }
}
