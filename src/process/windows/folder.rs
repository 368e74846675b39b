//! Where a session keeps its files.
//!
//! A folder's name tells which process it belongs to, so that the next session can remove what a
//! host that was killed has left, and its watchdog could not remove.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use windows::Win32::Foundation::ERROR_INVALID_PARAMETER;
use windows::Win32::System::Threading::PROCESS_SYNCHRONIZE;

use super::process::Process;

const PREFIX: &str = "glass-session-";

/// A path for a new session folder.
pub(super) fn choose() -> io::Result<PathBuf> {
    let pid = std::process::id();
    let born = Process::open(pid, PROCESS_SYNCHRONIZE)?.born()?;
    let unique = getrandom::u32().map_err(io::Error::other)?;
    let base = std::path::absolute(std::env::temp_dir())?;
    Ok(base.join(format!("{PREFIX}{pid}-{born:x}-{unique:08x}")))
}

/// A short name for the session that has this folder: letters, digits and `_`.
pub(super) fn tag(folder: &Path) -> String {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let unique =
        name.rsplit('-').next().unwrap_or_default().chars().filter(char::is_ascii_hexdigit);
    format!("glass_{}_{}", host_of(&name).unwrap_or_default().0, String::from_iter(unique))
}

/// The session folders whose host is gone.
pub(super) fn abandoned() -> Vec<PathBuf> {
    let entries = fs::read_dir(std::env::temp_dir()).into_iter().flatten().flatten();
    let is_abandoned = |entry: &fs::DirEntry| {
        entry.file_name().to_str().and_then(host_of).is_some_and(|(pid, born)| is_gone(pid, born))
    };
    entries.filter(is_abandoned).map(|entry| entry.path()).collect()
}

fn host_of(name: &str) -> Option<(u32, u64)> {
    let mut parts = name.strip_prefix(PREFIX)?.split('-');
    Some((parts.next()?.parse().ok()?, u64::from_str_radix(parts.next()?, 16).ok()?))
}

fn is_gone(pid: u32, born: u64) -> bool {
    match Process::open(pid, PROCESS_SYNCHRONIZE) {
        Ok(process) => process.has_ended() || process.born().is_ok_and(|other| other != born),
        Err(cause) => cause.raw_os_error() == Some(ERROR_INVALID_PARAMETER.0.cast_signed()),
    }
}

/// Removes a session folder, trying several times.
///
/// A virus scanner or the indexer may hold a file for a moment after its writer has ended, and
/// Sandboxie its registry's.
pub(super) fn remove(folder: &Path) {
    for pause in [10, 40, 200, 750, 2000].map(Duration::from_millis) {
        match fs::remove_dir_all(folder) {
            Err(cause) if cause.kind() != ErrorKind::NotFound => std::thread::sleep(pause),
            _ => return,
        }
    }
    if let Err(cause) = fs::remove_dir_all(folder) {
        tracing::warn!("cannot remove {}: {cause}", folder.display());
    }
}
