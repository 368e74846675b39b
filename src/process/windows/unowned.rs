//! Running a program that starts a server which is meant to outlive this process.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;

use super::command_line::CommandLine;
use super::environment::Environment;
use super::program::system_folder;
use super::spawn::{Spawn, null_device};
use crate::{Error, Result};

/// Runs a program and waits for it, but not for what it leaves running. That must not hold the
/// host's pipes open, so it inherits no handle.
pub(crate) async fn run_unowned(
    program: &Path,
    arguments: &[OsString],
    env: &BTreeMap<OsString, OsString>,
) -> Result<()> {
    let (line, cwd) = (&CommandLine::new(program, arguments)?, &system_folder());
    let mut whole = Environment::vital();
    env.iter().for_each(|(name, value)| whole.set(name, value));
    let started = null_device().and_then(|null| {
        Spawn { line, cwd, env: &whole, standard: [&null; 3], extra: &[] }.start_to_outlive_host()
    });
    started.map_err(|cause| Error::launch_failed(cause.to_string()))?.ended().await;
    Ok(())
}
