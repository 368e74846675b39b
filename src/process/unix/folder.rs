//! Where a session keeps its files.
//!
//! All of a user's session folders share one parent, so that a sandbox can hide them, present and
//! future, by hiding that. The last session to leave removes the parent.

use std::fs::{self, DirBuilder, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::Access;
use rustix::process::geteuid;

/// Folders that every sandbox replaces with empty ones.
pub(in crate::process) const SCRATCH: [&str; 3] = ["/tmp", "/var/tmp", "/run"];

/// The longest path of a session's folder. A socket's is limited to 107 bytes, and Chromium adds
/// 50 for one.
const MAX_PATH: usize = 57;

/// The name of the parent of this user's session folders.
pub(in crate::process) fn parent_name() -> String {
    format!("glass-{}", geteuid().as_raw())
}

/// A path for a new session folder.
///
/// `TMPDIR` counts if no sandbox shows it, and it is short and plain: programs put the path into
/// socket names, D-Bus addresses and lists without escaping it.
pub(in crate::process) fn choose() -> io::Result<PathBuf> {
    let name = format!("{:012x}", getrandom::u64().map_err(io::Error::other)? >> 16);
    let bases = [std::env::temp_dir(), "/tmp".into(), "/var/tmp".into()];
    let bases = bases.iter().filter_map(|base| base.canonicalize().ok());
    let usable =
        bases.filter(|base| base.is_dir() && rustix::fs::access(base, Access::WRITE_OK).is_ok());
    let suits = |path: &Path| {
        let bytes = path.as_os_str().as_encoded_bytes();
        let is_hidden =
            |scratch: &&str| fs::canonicalize(scratch).is_ok_and(|it| path.starts_with(it));
        bytes.len() <= MAX_PATH
            && bytes.iter().all(|byte| byte.is_ascii_alphanumeric() || b"/._-".contains(byte))
            && SCRATCH.iter().any(is_hidden)
    };
    let paths = usable.map(|base| base.join(parent_name()).join(&name));
    paths.min_by_key(|path| !suits(path)).ok_or_else(|| {
        io::Error::other("none of TMPDIR, /tmp and /var/tmp is a folder that can be written to")
    })
}

/// Creates the session folder at a path from `choose`.
pub(in crate::process) fn create(folder: &Path) -> io::Result<()> {
    let parent = folder.parent().ok_or(ErrorKind::InvalidInput)?;
    let attempt = || {
        create_private(parent)?;
        require_own(parent)?;
        DirBuilder::new().mode(0o700).create(folder)?;
        // Only now that it is not empty can the parent no longer be replaced.
        require_own(parent)
    };
    // Another session may remove the empty parent at any moment.
    let vanished = |result: &io::Result<()>| {
        result.as_ref().is_err_and(|cause| cause.kind() == ErrorKind::NotFound)
    };
    let settled = std::iter::repeat_with(attempt).take(100).find(|result| !vanished(result));
    settled.unwrap_or_else(|| Err(ErrorKind::NotFound.into()))
}

/// Creates an owner-only folder, unless the name is taken.
pub(in crate::process) fn create_private(folder: &Path) -> io::Result<()> {
    match DirBuilder::new().mode(0o700).create(folder) {
        Err(cause) if cause.kind() == ErrorKind::AlreadyExists => Ok(()),
        result => result,
    }
}

fn require_own(folder: &Path) -> io::Result<()> {
    let found = folder.symlink_metadata()?;
    if found.is_dir() && found.uid() == geteuid().as_raw() && found.mode() & 0o022 == 0 {
        return Ok(());
    }
    Err(io::Error::other(format!(
        "{} is not a private folder of this user; remove it, or set TMPDIR to a folder under /tmp",
        folder.display()
    )))
}

/// Removes a session folder, whatever permissions the app gave its contents.
pub(in crate::process) fn remove(folder: &Path) {
    if fs::remove_dir_all(folder).is_err_and(|cause| cause.kind() != ErrorKind::NotFound) {
        unlock(folder);
        if let Err(cause) = fs::remove_dir_all(folder) {
            tracing::warn!("cannot remove {}: {cause}", folder.display());
        }
    }
    if let Some(parent) = folder.parent() {
        let _ = fs::remove_dir(parent);
    }
}

fn unlock(folder: &Path) {
    let mut pending = vec![folder.to_owned()];
    while let Some(folder) = pending.pop() {
        let _ = fs::set_permissions(&folder, Permissions::from_mode(0o700));
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        pending.extend(folders.map(|entry| entry.path()));
    }
}
