//! Keeping a program's processes together with nothing but POSIX: a process group.
//!
//! ```text
//! host ─┬─ sweeper             removes the folder once the host and every anchor are gone
//!       ├─ anchor ┐ one group  the anchor kills the group if the host dies
//!       └─ app    ┘
//! ```
//!
//! The anchor leads the group and is reaped last, so the group's id cannot come to mean another.
//! A process that makes a group or session of its own is out of reach.

use std::io::{self, PipeWriter};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};
use tokio::sync::oneshot;

use super::program::SYSTEM_PATH;
use crate::runtime::lock;

/// How long SIGKILL may take.
const KILL_LIMIT: Duration = Duration::from_secs(2);

const ANCHOR: &str = "read -r line; kill -s KILL 0";
const SWEEPER: &str = r#"read -r line
for try in 1 2 3; do rm -rf -- "$1" && break; chmod -R u+rwx "$1"; sleep 1; done
rmdir -- "${1%/*}""#;

/// A shell that runs the rest of its script once `alive` is closed, as it is when the host dies.
struct WatchdogShell {
    shell: Child,
    alive: PipeWriter,
}

impl WatchdogShell {
    fn start(shell: &Path, script: &str, argument: &Path, output: Stdio) -> io::Result<Self> {
        let (input, alive) = io::pipe()?;
        let mut command = Command::new(shell);
        command.args(["-c", script, "glass-watchdog"]).arg(argument);
        command.env_clear().env("PATH", SYSTEM_PATH).current_dir("/").process_group(0);
        command.stdin(input).stdout(output).stderr(Stdio::null());
        let ignore_requests = || {
            for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM] {
                // SAFETY: ignoring a signal installs no handler.
                unsafe { libc::signal(signal, libc::SIG_IGN) };
            }
            Ok(())
        };
        // SAFETY: the closure only makes system calls; it neither allocates nor locks.
        unsafe { command.pre_exec(ignore_requests) };
        Ok(Self { shell: command.spawn()?, alive })
    }
}

impl Drop for WatchdogShell {
    fn drop(&mut self) {
        let _ = self.shell.kill();
        let _ = self.shell.wait();
    }
}

/// Removes a folder if the host dies. Dropping it ends it before it can act.
pub(in crate::process) struct Sweeper(WatchdogShell);

impl Sweeper {
    pub(in crate::process) fn start(shell: &Path, folder: &Path) -> io::Result<Self> {
        WatchdogShell::start(shell, SWEEPER, folder, Stdio::null()).map(Self)
    }
}

/// A program and the processes that it starts. Dropping it kills them.
pub(in crate::process) struct Group {
    id: Pid,
    /// The shell that leads the group, or `None` once the group has been ended.
    anchor: Mutex<Option<WatchdogShell>>,
}

impl Group {
    /// Starts `program` in a new group. Returns the group, and a receiver of the program's exit
    /// status.
    pub(in crate::process) fn start(
        shell: &Path,
        sweeper: &Sweeper,
        mut program: Command,
    ) -> io::Result<(Self, oneshot::Receiver<ExitStatus>)> {
        let anchor =
            WatchdogShell::start(shell, ANCHOR, "/".as_ref(), sweeper.0.alive.try_clone()?.into())?;
        let group = Self { id: Pid::from_child(&anchor.shell), anchor: Mutex::new(Some(anchor)) };
        let mut program = program.process_group(group.id.as_raw_pid()).spawn()?;
        let (report, exit) = oneshot::channel();
        let wait = move || program.wait().map(|status| report.send(status));
        std::thread::Builder::new().name("glass-wait".into()).spawn(wait)?;
        Ok((group, exit))
    }

    /// The group's id, which is also the anchor's pid. `None` once the group has been ended.
    pub(in crate::process) fn id(&self) -> Option<u32> {
        lock(&self.anchor).as_ref().map(|anchor| anchor.shell.id())
    }

    pub(in crate::process) fn terminate(&self) {
        if lock(&self.anchor).is_some() {
            let _ = kill_process_group(self.id, Signal::TERM);
            let _ = kill_process_group(self.id, Signal::CONT);
        }
    }

    /// Kills every process, and blocks until they are gone.
    pub(in crate::process) fn end(&self) {
        let mut anchor = lock(&self.anchor);
        if anchor.is_some() {
            let _ = kill_process_group(self.id, Signal::KILL);
            *anchor = None;
            let deadline = Instant::now() + KILL_LIMIT;
            while test_kill_process_group(self.id).is_ok() && Instant::now() < deadline {
                std::thread::sleep(Duration::from_millis(2));
            }
        }
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.end();
    }
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, PipeReader, Read};
    use std::os::unix::process::ExitStatusExt;

    use super::*;

    const SHELL: &str = "/bin/sh";

    /// The output ends only when every process of the script has.
    fn run(sweeper: &Sweeper, script: &str) -> (Group, oneshot::Receiver<ExitStatus>, PipeReader) {
        let (output, writer) = io::pipe().unwrap();
        let mut program = Command::new(SHELL);
        program.args(["-c", script]).stdout(writer);
        let (group, exit) = Group::start(SHELL.as_ref(), sweeper, program).unwrap();
        BufReader::new(&output).read_line(&mut String::new()).unwrap();
        (group, exit, output)
    }

    fn sweeper() -> (tempfile::TempDir, std::path::PathBuf, Sweeper) {
        let parent = tempfile::tempdir().unwrap();
        let folder = parent.path().join("session");
        std::fs::create_dir_all(folder.join("run")).unwrap();
        let sweeper = Sweeper::start(SHELL.as_ref(), &folder).unwrap();
        (parent, folder, sweeper)
    }

    fn rest(mut output: PipeReader) -> String {
        let mut text = String::new();
        output.read_to_string(&mut text).unwrap();
        text
    }

    #[test]
    fn what_a_launcher_leaves_behind_is_killed_with_the_group() {
        let (_parent, _, sweeper) = sweeper();
        let (group, exit, output) = run(&sweeper, "(sleep 60; echo survived) & echo up; exit 3");
        assert_eq!(exit.blocking_recv().unwrap().code(), Some(3));
        group.end();
        assert_eq!((rest(output).as_str(), group.id()), ("", None));
    }

    #[test]
    fn the_anchor_outlasts_a_request_to_end() {
        let (_parent, _, sweeper) = sweeper();
        let (group, exit, _output) = run(&sweeper, "echo up; exec sleep 60");
        group.terminate();
        assert_eq!(exit.blocking_recv().unwrap().signal(), Some(libc::SIGTERM));
        assert!(lock(&group.anchor).as_mut().unwrap().shell.try_wait().unwrap().is_none());
    }

    #[test]
    fn the_death_of_the_host_ends_the_group_and_removes_the_folder() {
        let (_parent, folder, mut sweeper) = sweeper();
        let (group, exit, output) = run(&sweeper, "(sleep 60; echo survived) & echo up; wait");
        // All that the shells see of that death is that these close.
        let unrelated = || io::pipe().unwrap().1;
        sweeper.0.alive = unrelated();
        lock(&group.anchor).as_mut().unwrap().alive = unrelated();
        assert_eq!(exit.blocking_recv().unwrap().signal(), Some(libc::SIGKILL));
        assert_eq!(rest(output), "");
        sweeper.0.shell.wait().unwrap();
        assert!(!folder.exists());
    }
}
