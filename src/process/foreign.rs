//! A process that glass did not start. It is watched, and never signalled.

use tokio_util::sync::CancellationToken;

use super::Exit;
use super::platform::{self, Process};

pub(crate) struct Foreign {
    pub pid: u32,
    /// A handle that, unlike a pid, never comes to mean another process.
    process: Process,
    released: CancellationToken,
}

impl Foreign {
    /// Starts watching `pid`. Returns `None` if there is no such process.
    pub(crate) fn watch(pid: u32) -> Option<Self> {
        Some(Self { pid, process: Process::watch(pid)?, released: CancellationToken::new() })
    }

    /// `Exit::Unknown` once the process has ended or been released.
    ///
    /// Only a parent learns how a process ended.
    pub(crate) fn exit(&self) -> Option<Exit> {
        (self.process.has_ended() || self.released.is_cancelled()).then_some(Exit::Unknown)
    }

    pub(crate) async fn exited(&self) -> Exit {
        self.released.run_until_cancelled(self.process.ended()).await;
        Exit::Unknown
    }

    /// Ends every wait on it, and leaves it running.
    pub(crate) fn release(&self) {
        self.released.cancel();
    }

    pub(crate) fn is_busy(&self) -> bool {
        platform::is_busy(self.pid)
    }
}
