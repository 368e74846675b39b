//! Running an outside program to its end, for what it prints or writes.

use std::ffi::OsString;
use std::path::Path;

use tempfile::TempDir;

use super::{Access, AppSpec, Exit, Sandbox, Scope};
use crate::logs::{Logs, Stream};
use crate::{Error, Result};

const MAX_LINES: usize = 20_000;

/// How a program ended, and what it printed.
pub(crate) struct CommandOutput {
    pub exit: Exit,
    pub output: Vec<String>,
    pub errors: Vec<String>,
}

impl CommandOutput {
    /// The last few lines of standard error, for an error message.
    pub(crate) fn error_lines(&self) -> impl Iterator<Item = String> {
        let lines = self.errors.iter().filter(|line| !line.trim().is_empty());
        let earlier = lines.clone().count().saturating_sub(5);
        lines.skip(earlier).map(|line| crate::text::shorten(line, 400))
    }
}

impl Scope {
    /// Runs `program` outside the sandbox, with nothing of the host's environment. Dropping the
    /// call kills it.
    pub(crate) async fn run_tool(
        &self,
        program: &Path,
        arguments: impl IntoIterator<Item: Into<OsString>>,
        env: &[(&str, OsString)],
    ) -> Result<CommandOutput> {
        let argv = [program.into()].into_iter().chain(arguments.into_iter().map(Into::into));
        let mut spec = AppSpec::bare(argv.collect(), Sandbox::Off);
        spec.inherited.extend(env.iter().map(|(name, value)| (name.into(), value.clone())));
        let logs = Logs::default();
        let exit = self.launch(&spec, &Access::default(), &logs).await?.exited().await;
        let [output, errors] = [Stream::Stdout, Stream::Stderr].map(|wanted| {
            let (lines, _) = logs.first(0, MAX_LINES, |stream, _| stream == wanted);
            lines.into_iter().map(|line| line.text).collect()
        });
        Ok(CommandOutput { exit, output, errors })
    }

    /// Creates a temporary folder for a tool's files, which no app can see.
    pub(crate) fn workspace(&self) -> Result<TempDir> {
        tempfile::tempdir_in(self.dir())
            .map_err(|cause| Error::backend_failed(format!("cannot make a folder: {cause}")))
    }
}
