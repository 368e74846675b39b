//! A helper program that serves a session: a display or a bus.

use std::ffi::OsString;
use std::io::{self, PipeReader};
use std::process::Command;

use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe::Receiver;
use tokio::sync::watch;

use super::account::{self, Account};
use super::child::{Child, Role};
use super::{is_root, spawn};
use crate::process::{Exit, Scope, Tool, tool};
use crate::{Error, Result, runtime};

/// How much of each stream is kept.
const KEPT: usize = 4096;

/// A service that runs until its scope closes, whether or not this handle is kept.
pub(crate) struct Service {
    tool: Tool,
    pid: u32,
    first_line: watch::Receiver<Option<Result<String>>>,
}

impl Scope {
    /// Starts a service with nothing of the host's environment but `PATH`, plus `env`.
    /// It is ended with SIGTERM, so that it can remove its own locks and sockets.
    pub(crate) async fn service(
        &self,
        tool: Tool,
        args: &[OsString],
        env: &[(&str, OsString)],
    ) -> Result<Service> {
        let program = tool.find()?;
        let runtime = runtime::handle()?;
        let started = async {
            let (stdout, stdout_writer) = io::pipe()?;
            let (stderr, stderr_writer) = io::pipe()?;
            let mut command = spawn::command(&program, Vec::new())?;
            command.args(args).env("PATH", tool::host_path()).envs(env.iter().cloned());
            command.stdout(stdout_writer).stderr(stderr_writer);
            self.choose_user(tool, &mut command)?;
            spawn::signal_on_host_death(&mut command, rustix::process::Signal::TERM);
            let register = |pipe: PipeReader| {
                let _context = runtime.enter();
                Receiver::from_owned_fd(pipe.into())
            };
            let (stdout, stderr) = (register(stdout)?, register(stderr)?);
            let spawned = self.spawn(command, Role::Service, move |child| {
                let (report, first_line) = watch::channel(None);
                let started = (Service { tool, pid: child.pid(), first_line }, child.clone());
                runtime.spawn(async move { monitor(tool, &child, stdout, stderr, report).await });
                started
            });
            let (service, child) = spawned.await?;
            tracing::debug!("started {} as process {}", program.display(), child.pid());
            self.add_service(tool, child);
            Ok(service)
        };
        started.await.map_err(|cause: io::Error| {
            let message = format!("cannot run {}: {cause}", program.display());
            match cause.raw_os_error() {
                Some(libc::ENOENT | libc::ENOEXEC | libc::EACCES) => {
                    Error::missing_dependency(format!("{message}; {}", tool.remedy()))
                }
                _ => Error::backend_failed(message),
            }
        })
    }

    /// Makes the service a user that it can work as, and that agrees with the app's.
    fn choose_user(&self, tool: Tool, command: &mut Command) -> io::Result<()> {
        // These compare the user that a client claims to be with the one they see.
        let authenticates =
            matches!(tool, Tool::DbusDaemon | Tool::AtspiLauncher | Tool::AtspiRegistry);
        match self.mechanism.namespaces() {
            Some(namespaces) if tool.is_display_server() || (authenticates && is_root()) => {
                namespaces.enter(command, true)?;
            }
            // sway 1.7 runs only for an ordinary user.
            _ if tool == Tool::Sway && is_root() => spawn::map_root_to_nobody(command),
            // It turns away a user whose groups it cannot look up.
            _ if tool == Tool::DbusDaemon && Account::find().is_none() => {
                account::provide_entry(command, self.dir())?;
            }
            _ => {}
        }
        Ok(())
    }
}

impl Service {
    pub(crate) fn pid(&self) -> u32 {
        self.pid
    }

    /// The first line of its standard output (`-displayfd 1`, `--print-address`). If it exits
    /// first, `backend_failed` with the end of its standard error.
    pub(crate) async fn first_line(&mut self) -> Result<String> {
        let outcome = self.first_line.wait_for(Option::is_some).await;
        let outcome = outcome.ok().and_then(|outcome| outcome.clone());
        outcome.unwrap_or_else(|| Err(Error::backend_failed("a service was lost while starting")))
    }

    /// Waits until it has ended, whether or not it has printed a line, and says so.
    pub(crate) async fn ended(&mut self) -> Error {
        while self.first_line.changed().await.is_ok() {}
        let ended = Error::backend_failed(format!("{} has ended", self.tool.name()));
        self.first_line().await.err().unwrap_or(ended)
    }
}

/// Keeps the service's pipes from filling, reports how its start went, and reaps it.
async fn monitor(
    tool: Tool,
    child: &Child,
    mut stdout: Receiver,
    mut stderr: Receiver,
    report: watch::Sender<Option<Result<String>>>,
) {
    let (mut output, mut errors) = (Vec::new(), Vec::new());
    let announce = |output: &[u8]| {
        if let Some(line) = memchr::memchr(b'\n', output).and_then(|end| output.get(..end))
            && report.borrow().is_none()
        {
            report.send_replace(Some(Ok(String::from_utf8_lossy(line).trim().to_owned())));
        }
    };
    let reading = async {
        tokio::join!(
            keep_tail(&mut stdout, &mut output, announce),
            keep_tail(&mut stderr, &mut errors, |_| ())
        );
        std::future::pending().await
    };
    let status = tokio::select! {
        status = child.ended() => status,
        never = reading => never,
    };
    for (pipe, kept) in [(&stdout, &mut output), (&stderr, &mut errors)] {
        kept.reserve(64 << 10);
        let _ = rustix::io::read(pipe, rustix::buffer::spare_capacity(kept));
    }
    announce(&output);
    if report.borrow().is_none() {
        let exit = status.and_then(Exit::of);
        let how = exit.map(|exit| format!(" with {exit}")).unwrap_or_default();
        let errors = String::from_utf8_lossy(&errors);
        let mut lines: Vec<_> =
            errors.lines().rev().map(str::trim).filter(|line| !line.is_empty()).take(8).collect();
        lines.reverse();
        let said = if lines.is_empty() { "it printed nothing".into() } else { lines.join(" / ") };
        let message = format!("{} ended{how} before it was ready: {said}", tool.name());
        report.send_replace(Some(Err(Error::backend_failed(message))));
    }
}

async fn keep_tail(pipe: &mut Receiver, kept: &mut Vec<u8>, grown: impl Fn(&[u8])) {
    let mut buffer = [0; 1024];
    while let Ok(count @ 1..) = pipe.read(&mut buffer).await {
        kept.extend_from_slice(&buffer[..count]);
        grown(kept);
        kept.drain(..kept.len().saturating_sub(KEPT));
    }
}
