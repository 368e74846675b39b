//! A shell that outlives this process just long enough to clean up after it.

use std::io::{self, PipeReader, PipeWriter, Write};
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use super::child::{Child, Role};
use super::{program, spawn};
use crate::process::tool;

/// Dropping it ends the shell before it can act.
pub(super) struct Watchdog {
    _shell: Child,
    roll: PipeWriter,
    /// Keeps a write to `roll` from raising SIGPIPE if somebody has killed the shell.
    _roll_reader: PipeReader,
    lifeline: PipeReader,
}

impl Watchdog {
    /// Call this on the permanent thread only.
    pub(super) fn start(shell: &Path, folder: &Path) -> io::Result<Self> {
        let (roll_reader, roll) = io::pipe()?;
        let (lifeline, held) = io::pipe()?;
        rustix::io::ioctl_fionbio(&roll, true)?;
        let mut command = spawn::command(shell, Vec::new())?;
        // The script travels in a variable to keep process listings readable.
        command.args(["-c", r#"eval "$script""#, "glass-watchdog"]).arg(folder);
        command.env("script", include_str!("watchdog.sh")).env("PATH", search_path());
        command.stdin(roll_reader.try_clone()?).stdout(held);
        // Harmless if it comes before the shell has set its trap.
        spawn::signal_on_host_death(&mut command, rustix::process::Signal::URG);
        let shell = Child::spawn(command, Role::Service)?;
        Ok(Self { _shell: shell, roll, _roll_reader: roll_reader, lifeline })
    }

    /// A pipe that carries nothing, and closes when the watchdog has ended.
    pub(super) fn lifeline(&self) -> io::Result<OwnedFd> {
        Ok(self.lifeline.try_clone()?.into())
    }

    /// Has the child report itself before it runs, so that there is no moment when it is unknown.
    pub(super) fn watch(&self, command: &mut Command, role: Role) -> io::Result<()> {
        let roll = spawn::set_aside(&self.roll)?;
        let role = match role {
            Role::Service => "service",
            Role::Keeper => "keeper",
        };
        let report = move || {
            let mut line = io::Cursor::new([0; 32]);
            writeln!(line, "{role} {}", std::process::id())?;
            rustix::io::write(&roll, &line.get_ref()[..line.position() as usize])?;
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
