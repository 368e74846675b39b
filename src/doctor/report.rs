//! The report that `doctor` returns.

use std::fmt;

use serde::Serialize;

/// How one check went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[schemars(inline)]
pub enum Status {
    /// It works.
    Ok,
    /// Apps can be launched, but something will be missing.
    Warn,
    /// A launch with the current settings will fail.
    Fail,
}

/// One thing that was checked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Check {
    /// What it was: a program, a variable or a part of a session.
    pub name: String,
    /// How it went.
    pub status: Status,
    /// What was found.
    pub detail: String,
    /// What to do, unless the status is `Ok`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remedy: Option<String>,
}

/// What one backend can do on this machine.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Support {
    /// The backend's name, such as `x11`.
    pub backend: &'static str,
    /// Such as `screenshots` and `accessibility`; empty if the backend cannot start.
    pub capabilities: Vec<&'static str>,
}

/// Every check, and what follows for each backend. `Display` prints it for a terminal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Report {
    healthy: bool,
    /// The checks.
    pub checks: Vec<Check>,
    /// What each backend can do here.
    pub backends: Vec<Support>,
    /// The one command that installs every package that is missing.
    pub install: Option<String>,
    /// Whether an app was launched with the current settings, and its tree read.
    #[serde(skip)]
    is_proven: bool,
}

impl Report {
    pub(super) fn new(
        checks: Vec<Check>,
        backends: Vec<Support>,
        install: Option<String>,
        is_proven: bool,
    ) -> Self {
        let healthy = checks.iter().all(|check| check.status != Status::Fail);
        Self { healthy, checks, backends, install, is_proven }
    }

    /// Whether no check failed. Warnings do not count.
    pub fn is_healthy(&self) -> bool {
        self.healthy
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Ok => "ok",
            Self::Warn => "warn",
            Self::Fail => "fail",
        })
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:4} {}: {}", self.status, self.name, self.detail)?;
        self.remedy.iter().try_for_each(|remedy| write!(f, "\n     remedy: {remedy}"))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.checks.iter().try_for_each(|check| writeln!(f, "{check}"))?;
        for Support { backend, capabilities } in &self.backends {
            match capabilities.as_slice() {
                [] => writeln!(f, "backend {backend}: cannot start")?,
                some => writeln!(f, "backend {backend}: {}", some.join(", "))?,
            }
        }
        if let Some(command) = &self.install {
            writeln!(f, "to install all that is missing: {command}")?;
        }
        f.write_str(match (self.healthy, self.is_proven) {
            (true, true) => "glass is ready",
            (true, false) => "no check failed, but no app was launched",
            (false, _) => "glass is not ready",
        })
    }
}
