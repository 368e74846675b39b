//! A shell that outlives this process just long enough to clean up after it.

use std::io::{self, PipeReader, PipeWriter, Write};
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use super::child::{Child, Role};
use super::{program, spawn};
use crate::process::tool;

/// A running watchdog shell. Dropping it ends the shell before it can act.
pub(super) struct Watchdog {
    _shell: Child,
    /// The pipe on which each child reports its process id.
    pids: PipeWriter,
    /// Keeps a write to `pids` from raising SIGPIPE if somebody has killed the shell.
    _pids_reader: PipeReader,
    lifeline: PipeReader,
}

impl Watchdog {
    /// Starts one that is to remove `folder`. Call this on the permanent thread only.
    pub(super) fn start(shell: &Path, folder: &Path) -> io::Result<Self> {
        let (pids_reader, pids) = io::pipe()?;
        let (lifeline, held) = io::pipe()?;
        rustix::io::ioctl_fionbio(&pids, true)?;
        let mut command = spawn::command(shell, Vec::new())?;
        // The script travels in a variable to keep process listings readable.
        command.args(["-c", r#"eval "$script""#, "glass-watchdog"]).arg(folder);
        command.env("script", include_str!("watchdog.sh")).env("PATH", search_path());
        command.stdin(pids_reader.try_clone()?).stdout(held);
        // Harmless if it comes before the shell has set its trap.
        spawn::signal_on_host_death(&mut command, rustix::process::Signal::URG);
        let shell = Child::spawn(command, Role::Service)?;
        Ok(Self { _shell: shell, pids, _pids_reader: pids_reader, lifeline })
    }

    /// A pipe that carries nothing, and closes when the watchdog has ended.
    pub(super) fn lifeline(&self) -> io::Result<OwnedFd> {
        Ok(self.lifeline.try_clone()?.into())
    }

    /// Has the child report itself before it runs, so that there is no moment when it is unknown.
    pub(super) fn watch(&self, command: &mut Command, role: Role) -> io::Result<()> {
        let pids = spawn::dup_for_child(&self.pids)?;
        let role = match role {
            Role::Service => "service",
            Role::Keeper => "keeper",
        };
        let report = move || {
            let mut line = io::Cursor::new([0; 32]);
            writeln!(line, "{role} {}", std::process::id())?;
            rustix::io::write(&pids, &line.get_ref()[..line.position() as usize])?;
            Ok(())
        };
        // SAFETY: the closure formats on the stack and makes system calls; it neither allocates nor locks.
        unsafe { command.pre_exec(report) };
        Ok(())
    }
}

fn search_path() -> std::ffi::OsString {
    let mut path = std::ffi::OsString::from(format!("{}:", program::SYSTEM_PATH));
    path.push(tool::host_path());
    path
}
