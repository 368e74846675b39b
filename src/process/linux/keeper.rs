//! The shell that runs a program and adopts its orphans, and the conversation with it.
//!
//! Under bubblewrap it is the first process of the PID namespace; otherwise, a subreaper.

use std::ffi::OsString;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use rustix::process::{Pid, set_child_subreaper};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;

use super::child::Child;
use super::environment::Environment;
use super::spawn;
use crate::process::{AppSpec, Exit};

/// The keeper's descriptors beyond the standard ones: the program's standard error, the lifeline.
pub(super) const EXTRA_DESCRIPTORS: usize = 2;

/// The command line of a keeper that runs `argv`.
pub(super) fn command_line(shell: &Path, argv: &[OsString], has_pipe: bool) -> Vec<OsString> {
    let lines = include_str!("keeper.sh").lines().map(str::trim);
    let lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
    let pipe = if has_pipe { "glass_pipe=1" } else { "unset glass_pipe" };
    let script: Vec<_> = [pipe].into_iter().chain(lines).collect();
    let start = [shell.into(), "-c".into(), script.join("\n").into(), "glass-keeper".into()];
    start.into_iter().chain(argv.iter().cloned()).collect()
}

/// The command that runs such a line as a subreaper, with `extra` as descriptors 3 and up.
pub(super) fn command(
    line: &[OsString],
    extra: Vec<OwnedFd>,
    env: &Environment,
    cwd: &Path,
) -> io::Result<Command> {
    let (shell, arguments) = line.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let mut command = spawn::command(shell.as_ref(), extra)?;
    command.args(arguments).envs(env).current_dir(cwd);
    let adopt_orphans = || Ok(set_child_subreaper(Some(Pid::INIT))?);
    // SAFETY: the closure makes one system call.
    unsafe { command.pre_exec(adopt_orphans) };
    Ok(command)
}

/// `argv`, behind `env` if that is needed to set variables whose names a shell would drop.
pub(super) fn wrap_in_env(spec: &AppSpec, argv: &[OsString]) -> Vec<OsString> {
    let is_shell_name = |name: &str| {
        !name.starts_with(|c: char| c.is_ascii_digit())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    let odd = spec.env.iter().filter(|(name, _)| !is_shell_name(name));
    let mut line: Vec<_> = odd.map(|(name, value)| format!("{name}={value}").into()).collect();
    if !line.is_empty() {
        line.splice(..0, ["/usr/bin/env".into(), "--".into()]);
    }
    line.extend_from_slice(argv);
    line
}

/// The host's end of the keeper's standard input and error.
pub(super) struct Channel(BufReader<UnixStream>);

impl Channel {
    /// Wraps the socket. Call this on the runtime.
    pub(super) fn new(socket: std::os::unix::net::UnixStream) -> io::Result<Self> {
        socket.set_nonblocking(true)?;
        Ok(Self(BufReader::with_capacity(512, UnixStream::from_std(socket)?)))
    }

    /// Waits until the keeper is in place. Otherwise ends `root`, and says what was printed instead.
    pub(super) async fn ready(&mut self, root: &Child) -> Result<(), String> {
        let mut said = Vec::new();
        while let Some(line) = self.line().await {
            if line == "glass:ready" {
                return Ok(());
            } else if said.len() < 8 {
                said.push(line);
            }
        }
        root.end();
        Err(match root.ended().await.and_then(Exit::of) {
            _ if !said.is_empty() => said.join(" / "),
            Some(exit) => format!("it ended with {exit} and printed nothing"),
            None => "it ended and printed nothing".into(),
        })
    }

    /// Lets the program start, and waits for its end. `None` if the keeper ends first.
    pub(super) async fn run(&mut self) -> Option<Exit> {
        self.0.write_all(b"\n").await.ok()?;
        let mut remarked = false;
        loop {
            match self.line().await?.strip_prefix("glass:exit ") {
                Some(status) => return Some(interpret(status.parse().ok()?, remarked)),
                None => remarked = true,
            }
        }
    }

    async fn line(&mut self) -> Option<String> {
        let mut line = Vec::new();
        let count = (&mut self.0).take(1024).read_until(b'\n', &mut line).await.ok()?;
        (count > 0).then(|| String::from_utf8_lossy(&line).trim().to_owned())
    }
}

/// The exit that a shell's status stands for.
///
/// A shell gives 128 + n both for signal n and for that exit code, but remarks on a signal.
/// It keeps quiet about SIGINT and SIGPIPE, so their codes are taken to mean them.
fn interpret(status: i32, remarked: bool) -> Exit {
    match status.saturating_sub(128) {
        signal @ (libc::SIGINT | libc::SIGPIPE) => Exit::signal(signal),
        signal @ 1..=64 if remarked => Exit::signal(signal),
        _ => Exit::Code(status),
    }
}
