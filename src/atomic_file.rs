//! Atomic replacement of a file's content.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use crate::process::disk;
use crate::{Error, ErrorCode, Result};

/// Makes `bytes` the content of `path`, creating its folder if need be. Readers see the old file
/// or the new one, and a failure leaves the old one whole and no temporary file.
/// An existing file keeps its permissions, and a symbolic link is followed.
pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    write(path, bytes, false)
}

/// Like `write_atomically`, for secrets: the file is for its owner alone, whatever it was before.
pub(crate) fn write_privately(path: &Path, bytes: &[u8]) -> Result<()> {
    write(path, bytes, true)
}

/// The error code for a failed write to a path that the caller chose.
///
/// A full disk is not the caller's mistake, so it does not count as invalid input.
pub(crate) fn code_of(cause: &io::Error) -> ErrorCode {
    match cause.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => ErrorCode::BackendFailed,
        _ => ErrorCode::InvalidInput,
    }
}

fn write(path: &Path, bytes: &[u8], is_private: bool) -> Result<()> {
    replace(path, bytes, is_private).map_err(|cause| {
        Error::new(code_of(&cause), format!("cannot write {}: {cause}", path.display()))
    })
}

fn replace(path: &Path, bytes: &[u8], is_private: bool) -> io::Result<()> {
    let path = dunce::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let old = fs::metadata(&path).ok();
    // Renaming over a device or a pipe would destroy it.
    let replaceable = old.as_ref().is_none_or(|old| old.is_file());
    let Some(folder) = path.parent().filter(|_| replaceable) else {
        return Err(io::Error::other("it is not a regular file"));
    };
    fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    builder.prefix(".glass-");
    let mut draft = match is_private {
        true => builder.make_in(folder, disk::create_owner_only)?,
        // Unlike a plain temporary file, this one gets the permissions that the umask allows.
        false => builder.make_in(folder, |name| File::create_new(name))?,
    };
    if let Some(old) = old.filter(|_| !is_private) {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.as_file_mut().write_all(bytes)?;
    draft.as_file().sync_data()?;
    // Unlike `persist`, this also replaces a file that is open on Windows.
    let mut draft = draft.into_temp_path();
    fs::rename(&draft, &path)?;
    draft.disable_cleanup(true);
    Ok(())
}
