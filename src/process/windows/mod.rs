//! Children on Windows.
//!
//! Each app or build is born inside a Job object of its own, which it cannot leave. The host holds
//! the only handle to the job, so the system ends all its processes when the host dies.

mod command_line;
pub(crate) mod disk;
mod environment;
mod exit;
mod folder;
mod handle;
mod job;
mod launch;
mod overlapped;
#[cfg(feature = "windows")]
mod own_program;
mod pipe;
mod process;
pub(super) mod program;
mod sandboxie;
mod scope;
pub(crate) mod security;
mod spawn;
#[cfg(test)]
mod tests;
mod threads;
mod unowned;
mod watchdog;

pub(super) use self::exit::KILLED;
pub(super) use self::job::Job as Family;
pub(super) use self::pipe::{Source, debugging as debugging_pipe};
pub(super) use self::process::Process;
pub(crate) use self::process::loaded_files;
#[cfg(feature = "windows")]
pub(crate) use self::sandboxie::clipboard::ClipboardSwitch;
pub(super) use self::scope::Open;
pub(crate) use self::unowned::run_unowned;
#[cfg(feature = "windows")]
pub(crate) use self::watchdog::Watchdog;

/// Always false. An administrator is not root in the one way that matters: Chromium's own sandbox
/// works.
pub(crate) fn is_root() -> bool {
    false
}

pub(super) fn is_busy(pid: u32) -> bool {
    threads::any_is_busy(&[pid])
}
