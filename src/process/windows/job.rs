//! A Job object: the processes of one app.

use std::io;
use std::os::windows::io::OwnedHandle;
use std::time::{Duration, Instant};

use windows::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, IsProcessInJob,
    JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectBasicProcessIdList,
    JobObjectExtendedLimitInformation, QueryInformationJobObject, SetInformationJobObject,
    TerminateJobObject,
};

use super::exit::KILLED_CODE;
use super::handle::{is_signalled_within, os, own, raw};
use super::process::Process;
use super::threads;

/// How long ending may take. Only a process that is stuck in a driver needs more.
const KILL_LIMIT: Duration = Duration::from_secs(5);
/// How often a process is checked that cannot be opened, and so cannot be waited for.
const POLL: Duration = Duration::from_millis(20);
const MAX_PROCESSES: usize = 1024;

/// JOBOBJECT_BASIC_PROCESS_ID_LIST, with room for the list.
#[repr(C)]
struct Members {
    assigned: u32,
    listed: u32,
    pids: [usize; MAX_PROCESSES],
}

/// A Job object. Dropping it kills its processes.
pub(in crate::process) struct Job(pub OwnedHandle);

impl Job {
    pub(super) fn new() -> io::Result<Self> {
        // SAFETY: the call is given no pointers, and the handle that it gives is ours.
        let job = Self(unsafe { own(CreateJobObjectW(None, None).map_err(os)?) });
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        // Without the second, a crashed app would stay, behind the system's dialog about it.
        limits.BasicLimitInformation.LimitFlags =
            JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
        let (limits, size) = ((&raw const limits).cast(), size_of_val(&limits) as u32);
        // SAFETY: `limits` points to the structure that the class names.
        unsafe {
            SetInformationJobObject(raw(&job.0), JobObjectExtendedLimitInformation, limits, size)
        }
        .map_err(os)?;
        Ok(job)
    }

    /// Takes in a process that has no children yet.
    pub(super) fn adopt(&self, process: &Process) -> io::Result<()> {
        // SAFETY: both handles are open.
        unsafe { AssignProcessToJobObject(raw(&self.0), raw(&process.0)) }.map_err(os)
    }

    /// The pids of the job's processes, in the order in which they joined.
    pub(in crate::process) fn members(&self) -> Vec<u32> {
        let mut members = Members { assigned: 0, listed: 0, pids: [0; MAX_PROCESSES] };
        let (list, size) = ((&raw mut members).cast(), size_of::<Members>() as u32);
        // SAFETY: `list` has room for `size` bytes. With too many, it fails but lists what fits.
        let _ = unsafe {
            QueryInformationJobObject(
                Some(raw(&self.0)),
                JobObjectBasicProcessIdList,
                list,
                size,
                None,
            )
        };
        members.pids.iter().take(members.listed as usize).map(|&pid| pid as u32).collect()
    }

    pub(in crate::process) fn contains(&self, pid: u32) -> bool {
        self.members().contains(&pid)
    }

    /// A handle on a member, and never on a later process with its pid.
    fn open(&self, pid: u32) -> Option<Process> {
        let (process, mut is_member) = (Process::watch(pid)?, false.into());
        // SAFETY: both handles are open.
        unsafe { IsProcessInJob(raw(&process.0), Some(raw(&self.0)), &mut is_member) }.ok()?;
        is_member.as_bool().then_some(process)
    }

    pub(in crate::process) fn is_busy(&self) -> bool {
        threads::any_is_busy(&self.members())
    }

    /// Does nothing and returns false: Windows has nothing between asking a window to close and
    /// killing.
    pub(in crate::process) fn terminate(&self) -> bool {
        false
    }

    /// Kills every process, and blocks until they have all released their files.
    pub(in crate::process) fn end(&self) {
        let deadline = Instant::now() + KILL_LIMIT;
        loop {
            let members = self.members();
            if members.is_empty() || Instant::now() >= deadline {
                return;
            }
            // Opened first: a process leaves the list before it has quite ended.
            let processes: Vec<_> = members.into_iter().filter_map(|pid| self.open(pid)).collect();
            // SAFETY: the handle is open.
            let _ = unsafe { TerminateJobObject(raw(&self.0), KILLED_CODE) };
            for process in &processes {
                is_signalled_within(&process.0, deadline.saturating_duration_since(Instant::now()));
            }
            if !self.members().is_empty() {
                std::thread::sleep(Duration::from_millis(1));
            }
        }
    }

    pub(in crate::process) async fn wait_until_empty(&self, on_survivor: impl Fn()) {
        while let Some(&pid) = self.members().first() {
            match self.open(pid) {
                Some(process) if process.has_ended() => tokio::time::sleep(POLL / 10).await,
                Some(process) => {
                    on_survivor();
                    process.ended().await;
                }
                None => {
                    on_survivor();
                    tokio::time::sleep(POLL).await;
                }
            }
        }
    }
}
