//! The processes of one app, and what libproc tells of them.

use std::time::Duration;

use super::group::Group;

/// How often a group is checked for being empty, since no event reports that.
const POLL: Duration = Duration::from_millis(50);
const MAX_PROCESSES: usize = 4096;

/// The processes of one app: a process group.
pub(in crate::process) struct Family(pub Group);

impl Family {
    /// The processes, sorted by pid, which is the order of creation until the numbers wrap.
    pub(in crate::process) fn members(&self) -> Vec<u32> {
        let Some(anchor) = self.0.id() else { return Vec::new() };
        let mut pids = vec![0_u32; MAX_PROCESSES];
        let (buffer, size) = (pids.as_mut_ptr().cast(), size_of_val(&pids[..]) as i32);
        // SAFETY: `buffer` has room for `size` bytes.
        unsafe { libc::proc_listpgrppids(anchor.cast_signed(), buffer, size) };
        // One that has ended but is not yet reaped has no task.
        pids.retain(|&pid| pid != 0 && pid != anchor && task(pid).is_some());
        pids.sort_unstable();
        pids
    }

    pub(in crate::process) fn contains(&self, pid: u32) -> bool {
        self.members().contains(&pid)
    }

    pub(in crate::process) fn is_busy(&self) -> bool {
        self.members().into_iter().any(is_busy)
    }

    pub(in crate::process) fn terminate(&self) -> bool {
        self.0.terminate();
        true
    }

    pub(in crate::process) fn end(&self) {
        self.0.end();
    }

    pub(in crate::process) async fn wait_until_empty(&self, on_survivor: impl Fn()) {
        if !self.members().is_empty() {
            on_survivor();
        }
        while !self.members().is_empty() {
            tokio::time::sleep(POLL).await;
        }
    }
}

fn task(pid: u32) -> Option<libc::proc_taskinfo> {
    // SAFETY: all zeroes is a valid `proc_taskinfo`, and the call is told its size.
    unsafe {
        let mut task: libc::proc_taskinfo = std::mem::zeroed();
        let (buffer, size) = ((&raw mut task).cast(), size_of_val(&task) as i32);
        let written =
            libc::proc_pidinfo(pid.cast_signed(), libc::PROC_PIDTASKINFO, 0, buffer, size);
        (written == size).then_some(task)
    }
}

pub(in crate::process) fn is_busy(pid: u32) -> bool {
    task(pid).is_some_and(|task| task.pti_numrunning > 0)
}

/// Always empty: loaded files only serve to tell a native app's toolkit, and macOS has no backend
/// for native apps.
pub(crate) fn loaded_files(_pid: u32) -> Vec<String> {
    Vec::new()
}

/// The process of a window that glass attaches to. Without a native backend there is none.
pub(in crate::process) enum Process {}

impl Process {
    pub(in crate::process) fn watch(_pid: u32) -> Option<Self> {
        None
    }

    pub(in crate::process) fn has_ended(&self) -> bool {
        match *self {}
    }

    pub(in crate::process) async fn ended(&self) {
        match *self {}
    }
}
