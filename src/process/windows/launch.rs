//! Starting an app or a build.

use std::io;
use std::os::windows::io::AsRawHandle;
use std::path::Path;

use super::command_line::{CommandLine, PERCENT};
use super::environment::Environment;
use super::pipe::{DebuggingEnd, Source, debugging_flag};
use super::program;
use super::spawn::{Spawn, null_device};
use crate::logs::{Logs, Stream};
use crate::process::launch::{cannot_build, cannot_launch};
use crate::process::{Access, App, AppSpec, Exit, Sandbox, Scope};
use crate::{Error, Result};

impl Scope {
    pub(in crate::process) async fn start_build(
        &self,
        command: &str,
        spec: &AppSpec,
        logs: &Logs,
    ) -> Result<App> {
        let (line, env) = (&CommandLine::shell(command)?, &Environment::for_build(spec));
        let start = || {
            let (input, (source, output)) = (null_device()?, Source::new()?);
            let standard = [&input, &output, &output];
            let spawn = Spawn { line, cwd: &spec.cwd, env, standard, extra: &[] };
            self.adopt(|job| spawn.start(job), vec![(source, Stream::Build)], logs)
        };
        start().map_err(cannot_build)
    }

    pub(in crate::process) async fn start_app(
        &self,
        spec: &AppSpec,
        access: &Access,
        logs: &Logs,
        debugging: Option<&DebuggingEnd>,
    ) -> Result<App> {
        let mut env = Environment::for_app(spec, access);
        let (name, arguments) =
            spec.argv.split_first().ok_or_else(|| cannot_launch("no program"))?;
        let program = program::resolve(name, &spec.cwd, &env)?;
        let mut line = CommandLine::new(&program, arguments)?;
        if line.program != program {
            env.set(PERCENT, "%");
        }
        if spec.sandbox != Sandbox::Off {
            let sandboxie = self.sandboxie()?;
            sandboxie.prepare(self, spec).await?;
            return sandboxie.launch(self, &line, &spec.cwd, env, debugging, logs).await;
        }
        if let Some(DebuggingEnd { input, output }) = debugging {
            let handles = [input, output].map(|end| end.as_raw_handle() as usize);
            line.arguments += &format!(" {}", debugging_flag(handles));
        }
        self.run(&line, &spec.cwd, &env, debugging, logs)
            .map_err(|cause| cannot_launch(format!("{}: {cause}", program.display())))
    }

    /// Starts a program outside any box.
    pub(super) fn run(
        &self,
        line: &CommandLine,
        cwd: &Path,
        env: &Environment,
        debugging: Option<&DebuggingEnd>,
        logs: &Logs,
    ) -> io::Result<App> {
        let (input, (out, stdout), (err, stderr)) =
            (null_device()?, Source::new()?, Source::new()?);
        let extra: Vec<_> = debugging.iter().flat_map(|it| [&it.input, &it.output]).collect();
        let spawn = Spawn { line, cwd, env, standard: [&input, &stdout, &stderr], extra: &extra };
        self.adopt(|job| spawn.start(job), vec![(out, Stream::Stdout), (err, Stream::Stderr)], logs)
    }

    /// Sets up a sandbox as a launch does. Failure is `missing_dependency` with the remedy.
    pub(crate) async fn probe_sandbox(&self) -> Result<String> {
        let argv = vec![program::shell().into(), "/d".into(), "/c".into(), "exit".into()];
        let (spec, logs) = (AppSpec::bare(argv, self.sandbox), Logs::default());
        match self.launch(&spec, &Access::default(), &logs).await?.exited().await {
            Exit::Code(0) => Ok("Sandboxie".into()),
            exit => Err(Error::missing_dependency(format!("cmd in the sandbox ended with {exit}"))),
        }
    }
}
