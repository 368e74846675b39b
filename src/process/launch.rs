//! Starting an app or a build under a keeper.

use std::ffi::OsString;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;

use tokio::io::{AsyncRead, AsyncWrite};

use super::app::Guard;
use super::child::Role;
use super::environment::{self, Environment};
use super::keeper::{self, Channel};
use super::output::{self, Output};
use super::sandbox::{self, Confinement};
use super::{Access, App, AppSpec, Exit, Sandbox, Scope, Tool, procfs, program, spawn};
use crate::logs::{Logs, Stream};
use crate::{Error, Result, runtime};

/// How many of a failed build's last lines its error carries.
const BUILD_TAIL: usize = 40;

/// What a keeper is to run.
#[derive(Clone, Copy)]
struct Job<'a> {
    shell: &'a Path,
    argv: &'a [OsString],
    cwd: &'a Path,
    setting: Setting<'a>,
    logs: &'a Logs,
    /// The program's end of its debugging pipe.
    pipe: Option<&'a OwnedFd>,
}

#[derive(Clone, Copy)]
enum Setting<'a> {
    Build(&'a Environment),
    Unconfined(&'a Environment),
    Confined(&'a Confinement),
}

impl Scope {
    /// Runs a shell command outside the sandbox, with its output going to `logs`. Failure is
    /// `build_failed` with the end of the output. Dropping the call kills the whole build.
    pub(crate) async fn build(&self, command: &str, spec: &AppSpec, logs: &Logs) -> Result<()> {
        spec.validate()?;
        if command.contains('\0') {
            return Err(Error::invalid_input("the build command contains a NUL character"));
        }
        let shell = &Tool::Shell.find()?;
        let argv = &[shell.into(), "-c".into(), command.into()];
        let env = environment::for_build(spec);
        let start = logs.range().end;
        let job =
            Job { shell, argv, cwd: &spec.cwd, setting: Setting::Build(&env), logs, pipe: None };
        let failed = |cause| Error::build_failed(format!("cannot start the build: {cause}"));
        let build = self.start(job).await.map_err(failed)?;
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
        self.launch_given(spec, access, logs, None).await
    }

    /// Like `launch`, with a connection that the app reads as descriptor 3 and writes as 4.
    /// Call this on the runtime.
    pub(crate) async fn launch_with_pipe(
        &self,
        spec: &AppSpec,
        access: &Access,
        logs: &Logs,
    ) -> Result<(App, impl AsyncRead + AsyncWrite + Send + use<>)> {
        let pair = UnixStream::pair().and_then(|(ours, theirs)| {
            ours.set_nonblocking(true)?;
            Ok((tokio::net::UnixStream::from_std(ours)?, OwnedFd::from(theirs)))
        });
        let failed = |cause| Error::launch_failed(format!("cannot make a pipe: {cause}"));
        let (ours, theirs) = pair.map_err(failed)?;
        Ok((self.launch_given(spec, access, logs, Some(&theirs)).await?, ours))
    }

    async fn launch_given(
        &self,
        spec: &AppSpec,
        access: &Access,
        logs: &Logs,
        pipe: Option<&OwnedFd>,
    ) -> Result<App> {
        spec.validate()?;
        let shell = &Tool::Shell.find()?;
        let env = environment::for_app(spec, access, &self.runtime_dir());
        let mut argv = spec.argv.clone();
        if let Some(name) = argv.first_mut() {
            *name = program::resolve(name, &spec.cwd, &env)?.into();
        }
        let line = &environment::past_shell(spec, &argv);
        let job = Job {
            shell,
            argv: line,
            cwd: &spec.cwd,
            setting: Setting::Unconfined(&env),
            logs,
            pipe,
        };
        let failed = |cause| Error::launch_failed(format!("cannot start the app: {cause}"));
        if spec.sandbox == Sandbox::Off {
            return self.start(job).await.map_err(failed);
        }
        let plan = || Confinement::plan(self.dir(), shell, &argv, spec, access, &env);
        let mut confinement = plan()?;
        for _ in 0..4 {
            let attempt = Job { setting: Setting::Confined(&confinement), ..job };
            let cause = match self.start(attempt).await {
                Ok(app) => return Ok(app),
                Err(cause) => cause,
            };
            // Something that was to be shown or hidden may have vanished in the meantime.
            if std::mem::replace(&mut confinement, plan()?) == confinement {
                self.probe_sandbox(spec.sandbox).await?;
                return Err(failed(cause));
            }
        }
        Err(Error::launch_failed("the paths to show in the sandbox keep changing; try again"))
    }

    /// Sets up a sandbox as a launch does. Failure is `missing_dependency` with the remedy.
    pub(crate) async fn probe_sandbox(&self, level: Sandbox) -> Result<()> {
        self.lifeline().map_err(|cause| Error::launch_failed(cause.to_string()))?;
        let shell = &Tool::Shell.find()?;
        let spec = AppSpec::bare(vec![shell.into(), "-c".into(), ":".into()], level);
        let (argv, access) = (&spec.argv, &Access::default());
        let confinement =
            Confinement::plan(self.dir(), shell, argv, &spec, access, &spec.inherited)?;
        let setting = Setting::Confined(&confinement);
        let job = Job { shell, argv, cwd: &spec.cwd, setting, logs: &Logs::default(), pipe: None };
        let probe = self.start(job).await.map_err(|cause| sandbox::unavailable(&cause))?;
        match probe.exited().await {
            Exit::Code(0) => Ok(()),
            exit => Err(sandbox::unavailable(&format!("a shell inside it ended with {exit}"))),
        }
    }

    /// The error is the cause, for the caller to put into a sentence.
    async fn start(&self, job: Job<'_>) -> Result<App, String> {
        let runtime = runtime::handle().map_err(|error| error.message().to_owned())?;
        let (guard, mut channel, outputs) =
            self.spawn_keeper(job, runtime).await.map_err(|cause| cause.to_string())?;
        if let Err(said) = channel.ready().await {
            guard.0.end();
            let exit = guard.0.ended().await.and_then(Exit::of);
            return Err(match exit {
                _ if !said.is_empty() => said,
                Some(exit) => format!("it ended with {exit} and printed nothing"),
                None => "it ended and printed nothing".into(),
            });
        }
        let _context = runtime.enter();
        App::release(guard, channel, outputs).ok_or_else(|| "it was killed while starting".into())
    }

    async fn spawn_keeper(
        &self,
        job: Job<'_>,
        runtime: &tokio::runtime::Handle,
    ) -> io::Result<(Guard, Channel, Vec<Output>)> {
        let (sources, stdout, stderr) = if let Setting::Build(_) = job.setting {
            let (reader, writer) = output::pipe()?;
            (vec![(reader, Stream::Build)], writer.try_clone()?, writer)
        } else {
            let ((out, stdout), (err, stderr)) = (output::terminal()?, output::pipe()?);
            (vec![(out, Stream::Stdout), (err, Stream::Stderr)], stdout, stderr)
        };
        let extra: [_; keeper::EXTRA_DESCRIPTORS] = [stderr, self.lifeline()?];
        let mut extra = Vec::from(extra);
        extra.extend(job.pipe.map(OwnedFd::try_clone).transpose()?);
        let line = keeper::command_line(job.shell, job.argv, job.pipe.is_some());
        let mut command = match job.setting {
            Setting::Confined(confinement) => confinement.command(&line, extra)?,
            Setting::Build(env) | Setting::Unconfined(env) => {
                let mut command = spawn::command(job.shell, extra)?;
                command.args(line.iter().skip(1)).envs(env).current_dir(job.cwd);
                let adopt_orphans =
                    || Ok(rustix::process::set_child_subreaper(Some(rustix::process::Pid::INIT))?);
                // SAFETY: the closure makes one system call.
                unsafe { command.pre_exec(adopt_orphans) };
                command
            }
        };
        let (ours, theirs) = UnixStream::pair()?;
        let theirs = OwnedFd::from(theirs);
        command.stdin(theirs.try_clone()?).stdout(stdout).stderr(theirs);
        let guard = self.spawn(command, Role::Keeper, Guard).await?;

        let _context = runtime.enter();
        let pid = guard.0.pid();
        let is_busy = move || procfs::descendants(pid).into_iter().any(procfs::is_busy);
        let outputs = sources
            .into_iter()
            .map(|(source, stream)| Output::start(source, stream, job.logs.clone(), is_busy));
        let outputs = outputs.collect::<io::Result<_>>()?;
        Ok((guard, Channel::new(ours)?, outputs))
    }
}

impl AppSpec {
    /// A program run in `/` that inherits and is granted nothing.
    pub(crate) fn bare(argv: Vec<OsString>, sandbox: Sandbox) -> Self {
        let (inherited, env, readable, writable) = Default::default();
        Self { argv, cwd: "/".into(), inherited, env, sandbox, readable, writable }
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
