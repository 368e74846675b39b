//! Finding the file that a command names, and the interpreter that runs it.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustix::fs::Access;

use super::environment::Environment;
use crate::process::tool::search;
use crate::{Error, Result};

/// The folders that are searched after `PATH`, which an MCP client may leave out.
pub(in crate::process) const SYSTEM_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

/// The absolute path of a program that can run, looked up as the app's own shell would.
pub(in crate::process) fn resolve(name: &OsStr, cwd: &Path, env: &Environment) -> Result<PathBuf> {
    let path = find(name, cwd, env).map_err(Error::launch_failed)?;
    let interpreter = shebang(&path).into_iter().next();
    match interpreter.and_then(|name| Some((obstacle(&cwd.join(&name))?, name))) {
        Some((cause, name)) => Err(Error::launch_failed(format!(
            "{} names the interpreter {name:?}, which {cause}",
            path.display()
        ))),
        None => Ok(path),
    }
}

/// Finds the program `name`. The error gives the cause and the remedy.
pub(in crate::process) fn find(
    name: &OsStr,
    cwd: &Path,
    env: &Environment,
) -> Result<PathBuf, String> {
    if name.as_bytes().contains(&b'/') {
        let path: PathBuf = cwd.join(name).components().collect();
        return match obstacle(&path) {
            Some(cause) => Err(format!("{} {cause}", path.display())),
            None => Ok(path),
        };
    }
    let path = env.get(OsStr::new("PATH")).cloned().unwrap_or_default();
    search(name, std::env::split_paths(&path).map(|folder| cwd.join(folder))).map_err(|unusable| {
        unusable.unwrap_or_else(|| {
            let remedy = if name.as_bytes().contains(&b' ') {
                "give the program and each argument separately".into()
            } else if cwd.join(name).is_file() {
                format!("write ./{} for the one in cwd", name.display())
            } else if name.as_bytes().contains(&b':') {
                format!("for a web page, write http://{}", name.display())
            } else {
                "install it, or give its path".to_owned()
            };
            format!("no program called {name:?} is on PATH; {remedy}")
        })
    })
}

/// The words of a script's `#!` line; none for any other file.
pub(in crate::process) fn shebang(path: &Path) -> Vec<String> {
    let start = head(path, 256);
    let line = start.strip_prefix("#!").and_then(|rest| rest.split('\n').next());
    let words = line.unwrap_or_default().split([' ', '\t']).filter(|word| !word.is_empty());
    words.map(str::to_owned).collect()
}

/// The start of a regular file as text; empty if it cannot be read.
pub(in crate::process) fn head(path: &Path, limit: u64) -> String {
    let mut bytes = Vec::new();
    if path.is_file() {
        let _ = File::open(path).and_then(|file| file.take(limit).read_to_end(&mut bytes));
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// The files that the command `name` may mean.
pub(in crate::process) fn file_names(name: &OsStr) -> Vec<OsString> {
    vec![name.into()]
}

/// Why `path` cannot be run, as the rest of a sentence about it.
pub(in crate::process) fn obstacle(path: &Path) -> Option<String> {
    match path.metadata() {
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => Some("does not exist".into()),
        Err(cause) => Some(format!("cannot be reached: {cause}")),
        Ok(file) if file.is_dir() => Some("is a folder".into()),
        Ok(file) if file.is_file() && rustix::fs::access(path, Access::EXEC_OK).is_ok() => None,
        Ok(_) => Some("is not executable".into()),
    }
}
