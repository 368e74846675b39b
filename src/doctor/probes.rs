//! The individual checks. Each returns what it found, or a gap with its remedy.

use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use crate::logs::Logs;
use crate::process::{Access, AppSpec, Scope, Tool};
use crate::{Error, Exit, Sandbox};

const TIMEOUT: Duration = Duration::from_secs(10);

/// Something that is missing or broken on this machine, and its remedy.
pub(super) struct Gap {
    pub cause: String,
    pub remedy: String,
}

/// The result of one probe: what it found, or the gap.
pub(super) type Finding = Result<String, Gap>;

impl Gap {
    pub(super) fn new(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { cause: cause.into(), remedy: remedy.into() }
    }

    /// Makes a gap from an error, whose message gives the cause, then perhaps a semicolon and the
    /// remedy.
    pub(super) fn from_error(error: &Error, fallback: &str) -> Self {
        let (cause, remedy) =
            error.message().split_once("; ").unwrap_or((error.message(), fallback));
        Self::new(cause, remedy)
    }
}

pub(super) async fn in_time<T>(
    what: &str,
    remedy: &str,
    probe: impl Future<Output = crate::Result<T>>,
) -> Result<T, Gap> {
    match tokio::time::timeout(TIMEOUT, probe).await {
        Ok(result) => result.map_err(|error| Gap::from_error(&error, remedy)),
        Err(_) => Err(Gap::new(format!("{what} timed out after {TIMEOUT:?}"), remedy)),
    }
}

/// Finds the tool and, if there is a scope to do it in, runs it.
pub(super) async fn tool(tool: Tool, scope: Option<&Scope>) -> Finding {
    let path = tool.locate().map_err(|cause| Gap::new(cause, tool.remedy()))?;
    match scope.zip(tool.trial()) {
        Some((scope, arguments)) => program(scope, &path, arguments, &tool.remedy()).await,
        None => Ok(path.display().to_string()),
    }
}

async fn program(scope: &Scope, path: &Path, arguments: &[&str], remedy: &str) -> Finding {
    let name = path.display().to_string();
    let argv = std::iter::once(path.into()).chain(arguments.iter().map(OsString::from));
    let mut spec = AppSpec::bare(argv.collect(), Sandbox::Off);
    spec.inherited.extend(std::env::var_os("PATH").map(|path| ("PATH".into(), path)));
    let logs = Logs::default();
    let trial = async {
        let exit = scope.launch(&spec, &Access::default(), &logs).await?.exited().await;
        let how = match exit {
            Exit::Code(0) => return Ok(name.clone()),
            Exit::Code(_) | Exit::Unknown => "failed",
            Exit::Signal(_) => "crashed",
        };
        let (last, _) = logs.last(0, 1, |_, text| !text.is_empty());
        let said = last.first().map(|line| format!(": {:.200}", line.text.replace(';', ",")));
        Err(Error::missing_dependency(format!(
            "{name} {how} with {exit}{}",
            said.unwrap_or_default()
        )))
    };
    in_time(&name, remedy, trial).await
}

/// Sets up a sandbox of this level, and gives the scope that has it.
pub(super) async fn sandbox(level: Sandbox) -> Finding {
    let probe = async {
        let scope = Scope::for_sandbox(level).await?;
        Ok(format!("works, with {}", scope.probe_sandbox().await?))
    };
    in_time("the sandbox", "ask for sandbox `off` (GLASS_SANDBOX=off)", probe).await
}
