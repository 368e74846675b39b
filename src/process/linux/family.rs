//! The processes of one app.

use std::collections::HashSet;
use std::os::fd::OwnedFd;
use std::sync::Arc;

use rustix::process::{Signal, pidfd_send_signal};

use super::child::{Child, end_of};
use super::procfs;

/// A guard that kills everything below a keeper when dropped, until an `App` takes that over.
pub(super) struct KillGuard {
    pub root: Arc<Child>,
    pub is_armed: bool,
}

impl Drop for KillGuard {
    fn drop(&mut self) {
        if self.is_armed {
            self.root.end();
        }
    }
}

/// The processes below one keeper.
pub(in crate::process) struct Family {
    /// The keeper, or the bwrap above it.
    root: Arc<Child>,
    keeper: u32,
    /// The keeper's own helper, which is no part of the app.
    anchor: u32,
}

impl Family {
    /// Finds the keeper and its anchor below `root`.
    ///
    /// Valid between the keeper's report that it is ready and the start of the program, when the
    /// tree is a chain that ends in the anchor.
    pub(super) fn before_start(root: Arc<Child>) -> Option<Self> {
        let anchor = *procfs::descendants(root.pid()).last()?;
        Some(Self { keeper: procfs::parent(anchor)?, anchor, root })
    }

    /// The ids of the app's processes, oldest first.
    pub(in crate::process) fn members(&self) -> Vec<u32> {
        let mut members = procfs::descendants(self.keeper);
        // Checked afterwards: had the keeper ended, its pid might have been somebody else's.
        members.retain(|&pid| pid != self.anchor);
        if self.root.has_ended() { Vec::new() } else { members }
    }

    pub(in crate::process) fn contains(&self, pid: u32) -> bool {
        pid != self.anchor && procfs::descends_from(pid, self.keeper) && !self.root.has_ended()
    }

    pub(super) fn open(&self, pid: u32) -> Option<OwnedFd> {
        procfs::open_descendant(pid, self.keeper)
    }

    pub(in crate::process) fn is_busy(&self) -> bool {
        self.members().into_iter().any(procfs::is_busy)
    }

    pub(in crate::process) fn terminate(&self) -> bool {
        for handle in self.members().into_iter().filter_map(|pid| self.open(pid)) {
            let _ = pidfd_send_signal(&handle, Signal::TERM);
            let _ = pidfd_send_signal(&handle, Signal::CONT);
        }
        true
    }

    /// Blocks until they have all been killed.
    pub(in crate::process) fn end(&self) {
        self.root.end();
    }

    pub(in crate::process) async fn wait_until_empty(&self, on_survivor: impl Fn()) {
        tokio::select! {
            biased;
            _ = self.root.ended() => {}
            () = self.childless(on_survivor) => {}
        }
    }

    /// Waits until the keeper has no living child but the anchor.
    async fn childless(&self, on_survivor: impl Fn()) {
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
