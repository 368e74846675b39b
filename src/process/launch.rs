//! Starting an app or a build.

use std::ffi::OsString;
use std::fmt::Display;

use tokio::io::{AsyncRead, AsyncWrite};

use super::{Access, App, AppSpec, Exit, Sandbox, Scope, disk, platform};
use crate::logs::{Logs, Stream};
use crate::{Error, Result};

/// How many of a failed build's last lines its error carries.
const BUILD_TAIL: usize = 40;

impl Scope {
    /// Runs a shell command outside the sandbox, with its output going to `logs`. Failure is
    /// `build_failed` with the end of the output. Dropping the call kills the whole build.
    pub(crate) async fn build(&self, command: &str, spec: &AppSpec, logs: &Logs) -> Result<()> {
        spec.validate()?;
        if command.contains('\0') {
            return Err(Error::invalid_input("the build command contains a NUL character"));
        }
        let start = logs.range().end;
        let build = self.start_build(command, spec, logs).await?;
        let exit = build.exited().await;
        build.kill().await;
        if exit == Exit::Code(0) {
            return Ok(());
        }
        let (tail, _) = logs.last(start, BUILD_TAIL, |stream, _| stream == Stream::Build);
        Err(Error::build_failed(format!("the build ended with {exit}"))
            .with_exit(exit)
            .with_app_text(tail.into_iter().map(|line| line.text)))
    }

    /// Starts the app. A program that is missing or cannot run is `launch_failed`.
    pub(crate) async fn launch(&self, spec: &AppSpec, access: &Access, logs: &Logs) -> Result<App> {
        spec.validate()?;
        spec.create_home()?;
        self.start_app(spec, access, logs, None).await
    }

    /// Like `launch`, with the connection that Chromium expects for `--remote-debugging-pipe`.
    /// Call this on the runtime.
    pub(crate) async fn launch_with_pipe(
        &self,
        spec: &AppSpec,
        access: &Access,
        logs: &Logs,
    ) -> Result<(App, impl AsyncRead + AsyncWrite + Send + use<>)> {
        spec.validate()?;
        spec.create_home()?;
        let failed = |cause| Error::launch_failed(format!("cannot make a pipe: {cause}"));
        let (ours, theirs) = platform::debugging_pipe().map_err(failed)?;
        Ok((self.start_app(spec, access, logs, Some(&theirs)).await?, ours))
    }
}

pub(super) fn cannot_build(cause: impl Display) -> Error {
    Error::build_failed(format!("cannot start the build: {cause}"))
}

pub(super) fn cannot_launch(cause: impl Display) -> Error {
    Error::launch_failed(format!("cannot start the app: {cause}"))
}

impl AppSpec {
    /// A program run in `/` that inherits and is granted nothing.
    pub(crate) fn bare(argv: Vec<OsString>, sandbox: Sandbox) -> Self {
        let (inherited, env, readable, writable, home) = Default::default();
        Self { argv, cwd: "/".into(), inherited, env, sandbox, readable, writable, home }
    }

    fn create_home(&self) -> Result<()> {
        let Some(folder) = self.home.folder() else { return Ok(()) };
        disk::create_private_folder(folder)
            .map_err(|cause| Error::invalid_input(format!("home {folder:?}: {cause}")))
    }

    fn validate(&self) -> Result<()> {
        let refuse = |message: String| Err(Error::invalid_input(message));
        if self.argv.iter().any(|arg| arg.as_encoded_bytes().contains(&0)) {
            return refuse("an argument of the app contains a NUL character".into());
        }
        for (name, value) in &self.env {
            if name.is_empty() || name.contains(['=', '\0']) || value.contains('\0') {
                return refuse(format!(
                    "env {name:?}: a name cannot be empty or contain `=`, and neither it nor its value a NUL"
                ));
            }
        }
        if !self.cwd.is_dir() {
            return refuse(format!("cwd {} is not a folder", self.cwd.display()));
        }
        Ok(())
    }
}
