//! Starting an app or a build under a keeper.

use std::ffi::{OsStr, OsString};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::Arc;

use super::child::Role;
use super::environment::{self, Environment};
use super::family::{Family, KillGuard};
use super::keeper::{self, Channel};
use super::sandbox::{self, Confinement};
use super::terminal::terminal;
use super::{Source, procfs, program};
use crate::logs::{Logs, Stream};
use crate::process::launch::{cannot_build, cannot_launch};
use crate::process::output::Output;
use crate::process::unix::pipe::pipe;
use crate::process::{Access, App, AppSpec, Exit, Sandbox, Scope, Tool};
use crate::{Error, Result, runtime};

/// The meaning of `EBUSY` from a sandbox that needs a seccomp supervisor.
const ALREADY_SUPERVISED: &str = "glass has to check the app's system calls here, but another \
    program already checks those of glass, and Linux allows only one; under bubblewrap, sandbox \
    `strict` needs no such check";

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
    pub(in crate::process) async fn start_build(
        &self,
        command: &str,
        spec: &AppSpec,
        logs: &Logs,
    ) -> Result<App> {
        let shell = &Tool::Shell.find()?;
        let argv = &[shell.into(), "-c".into(), command.into()];
        let env = environment::for_build(spec);
        let job =
            Job { shell, argv, cwd: &spec.cwd, setting: Setting::Build(&env), logs, pipe: None };
        self.start(job).await.map_err(cannot_build)
    }

    pub(in crate::process) async fn start_app(
        &self,
        spec: &AppSpec,
        access: &Access,
        logs: &Logs,
        pipe: Option<&OwnedFd>,
    ) -> Result<App> {
        let shell = &Tool::Shell.find()?;
        let mut env = environment::for_app(spec, access, self.dir());
        let mut argv = spec.argv.clone();
        if let Some(name) = argv.first_mut() {
            *name = program::resolve(name, &spec.cwd, &env)?.into();
        }
        for (name, folder, default) in &access.searched_first {
            if !spec.env.contains_key(*name) {
                let rest = env.remove(OsStr::new(name)).filter(|it| !it.is_empty());
                let list = [folder.as_os_str(), rest.as_deref().unwrap_or(default.as_ref())];
                env.insert(name.into(), list.join(OsStr::new(":")));
            }
        }
        tracing::debug!(
            "starting {:?} at sandbox {}",
            argv.first().cloned().unwrap_or_default(),
            spec.sandbox
        );
        if let Some(warning) = self.launch_warning() {
            logs.append(Stream::Stderr, &format!("glass: {warning}"));
        }
        let line = &keeper::wrap_in_env(spec, &argv);
        let job = Job {
            shell,
            argv: line,
            cwd: &spec.cwd,
            setting: Setting::Unconfined(&env),
            logs,
            pipe,
        };
        if spec.sandbox == Sandbox::Off {
            return self.start(job).await.map_err(cannot_launch);
        }
        let plan = || Confinement::plan(self, shell, &argv, spec, access, &env);
        let mut confinement = plan()?;
        for _ in 0..4 {
            let attempt = Job { setting: Setting::Confined(&confinement), ..job };
            let cause = match self.start(attempt).await {
                Ok(mut app) => {
                    app.sees = Box::new(move |path| confinement.shows(path));
                    return Ok(app);
                }
                Err(cause) => cause,
            };
            // Something that was to be shown or hidden may have vanished in the meantime.
            if std::mem::replace(&mut confinement, plan()?) == confinement {
                self.probe_sandbox().await?;
                return Err(cannot_launch(cause));
            }
        }
        Err(Error::launch_failed("the paths to show in the sandbox keep changing; try again"))
    }

    /// Sets up its sandbox as a launch does, and says what that is made with. Failure is
    /// `missing_dependency` with the remedy.
    pub(crate) async fn probe_sandbox(&self) -> Result<String> {
        self.lifeline().map_err(|cause| Error::launch_failed(cause.to_string()))?;
        let shell = &Tool::Shell.find()?;
        let spec = AppSpec::bare(vec![shell.into(), "-c".into(), ":".into()], self.sandbox);
        let (argv, access) = (&spec.argv, &Access::default());
        let confinement = Confinement::plan(self, shell, argv, &spec, access, &spec.inherited)?;
        let setting = Setting::Confined(&confinement);
        let job = Job { shell, argv, cwd: &spec.cwd, setting, logs: &Logs::default(), pipe: None };
        let probe = self.start(job).await.map_err(|cause| sandbox::unavailable(&cause))?;
        match probe.exited().await {
            Exit::Code(0) => Ok(self.mechanism.to_string()),
            exit => Err(sandbox::unavailable(&format!("a shell inside it ended with {exit}"))),
        }
    }

    /// The error is the cause, for the caller to put into a sentence.
    async fn start(&self, job: Job<'_>) -> Result<App, String> {
        let runtime = runtime::handle().map_err(|error| error.message().to_owned())?;
        let explain = |cause: io::Error| match (job.setting, cause.raw_os_error()) {
            (Setting::Confined(_), Some(libc::EBUSY)) => ALREADY_SUPERVISED.to_owned(),
            _ => cause.to_string(),
        };
        let (mut guard, mut channel, outputs) =
            self.spawn_keeper(job, runtime).await.map_err(explain)?;
        channel.ready(&guard.root).await?;
        let root = guard.root.clone();
        let family = Family::before_start(root.clone()).ok_or("it was killed while starting")?;
        let exit = async move {
            tokio::select! {
                biased;
                exit = channel.run() => exit,
                _ = root.ended() => None,
            }
        };
        guard.is_armed = false;
        let _context = runtime.enter();
        Ok(App::new(Arc::new(family), exit, outputs))
    }

    async fn spawn_keeper(
        &self,
        job: Job<'_>,
        runtime: &tokio::runtime::Handle,
    ) -> io::Result<(KillGuard, Channel, Vec<Output>)> {
        let (sources, stdout, stderr) = if let Setting::Build(_) = job.setting {
            let (reader, writer) = pipe()?;
            (vec![(reader, Stream::Build)], writer.try_clone()?, writer)
        } else {
            let ((out, stdout), (err, stderr)) = (terminal()?, pipe()?);
            (vec![(out, Stream::Stdout), (err, Stream::Stderr)], stdout, stderr)
        };
        let extra: [_; keeper::EXTRA_DESCRIPTORS] = [stderr, self.lifeline()?];
        let mut extra = Vec::from(extra);
        extra.extend(job.pipe.map(OwnedFd::try_clone).transpose()?);
        let line = keeper::command_line(job.shell, job.argv, job.pipe.is_some());
        let mut command = match job.setting {
            Setting::Confined(confinement) => confinement.command(self, &line, extra)?,
            Setting::Build(env) | Setting::Unconfined(env) => {
                keeper::command(&line, extra, env, job.cwd)?
            }
        };
        let (ours, theirs) = UnixStream::pair()?;
        let theirs = OwnedFd::from(theirs);
        command.stdin(theirs.try_clone()?).stdout(stdout).stderr(theirs);
        let guard =
            self.spawn(command, Role::Keeper, |root| KillGuard { root, is_armed: true }).await?;

        let _context = runtime.enter();
        let pid = guard.root.pid();
        let is_busy = move || procfs::descendants(pid).into_iter().any(procfs::is_busy);
        let outputs = sources.into_iter().map(|(source, stream)| {
            Ok(Output::start(Source::new(source)?, stream, job.logs.clone(), is_busy))
        });
        let outputs = outputs.collect::<io::Result<_>>()?;
        Ok((guard, Channel::new(ours)?, outputs))
    }
}
