//! Running a program that starts a server which is meant to outlive this process.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;

use crate::{Error, Result, runtime};

/// Runs a program and waits for it, but not for what it leaves running. That must not hold the
/// host's pipes open, so it gets no standard streams, and on Linux no other descriptor either.
pub(crate) async fn run_unowned(
    program: &Path,
    arguments: &[OsString],
    env: &BTreeMap<OsString, OsString>,
) -> Result<()> {
    let failed = |cause: std::io::Error| Error::launch_failed(cause.to_string());
    #[cfg(target_os = "linux")]
    let mut command = crate::process::linux::spawn_command(program, Vec::new()).map_err(failed)?;
    #[cfg(not(target_os = "linux"))]
    let mut command = {
        let (mut command, null) = (std::process::Command::new(program), std::process::Stdio::null);
        command.env_clear().current_dir("/").stdin(null()).stdout(null()).stderr(null());
        command
    };
    command.args(arguments).envs(env);
    runtime::compute(move || command.status().map(drop).map_err(failed)).await
}
