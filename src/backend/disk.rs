//! File operations that the standard library does not offer portably.

use std::fs::{File, OpenOptions, Permissions};
use std::io;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::Path;

use rustix::fs::FallocateFlags;
use rustix::io::Errno;
use rustix::process::Resource;

const OWNER_ONLY: u32 = 0o600;

/// Opens `path` to read and append, creating it if need be. A regular file is made owner-only;
/// a device or a pipe keeps its permissions and does not block.
pub(crate) fn open_owner_only(path: &Path) -> io::Result<File> {
    let file = OpenOptions::new()
        .read(true)
        .append(true)
        .create(true)
        .mode(OWNER_ONLY)
        .custom_flags(libc::O_NONBLOCK | libc::O_NOCTTY)
        .open(path)?;
    let metadata = file.metadata()?;
    if metadata.is_file() && metadata.permissions().mode() & 0o077 != 0 {
        file.set_permissions(Permissions::from_mode(OWNER_ONLY))?;
    }
    Ok(file)
}

/// Sets aside room to append `bytes` to a regular file, without changing what readers see.
pub(crate) fn reserve_room(file: &File, bytes: u64) -> io::Result<()> {
    let length = file.metadata()?.len();
    // Writing past this limit would kill the process.
    let limit = rustix::process::getrlimit(Resource::Fsize).current;
    if limit.is_some_and(|limit| length.saturating_add(bytes) > limit) {
        return Err(Errno::FBIG.into());
    }
    let allocate = || rustix::fs::fallocate(file, FallocateFlags::KEEP_SIZE, length, bytes);
    match rustix::io::retry_on_intr(allocate) {
        Err(Errno::OPNOTSUPP | Errno::NOSYS) => {
            let disk = rustix::fs::fstatvfs(file)?;
            // Some virtual file systems report no size at all.
            let full = disk.f_blocks > 0 && disk.f_bavail.saturating_mul(disk.f_frsize) < bytes;
            if full { Err(Errno::NOSPC.into()) } else { Ok(()) }
        }
        other => Ok(other?),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn new_and_existing_files_are_owner_only() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("log");
        let mode = || open_owner_only(&path).unwrap().metadata().unwrap().permissions().mode();
        assert_eq!(mode() & 0o777, 0o600);
        std::fs::set_permissions(&path, Permissions::from_mode(0o666)).unwrap();
        assert_eq!(mode() & 0o777, 0o600);
    }

    #[test]
    fn reserved_room_is_invisible() {
        let file = tempfile::tempfile().unwrap();
        reserve_room(&file, 10_000).unwrap();
        assert_eq!(file.metadata().unwrap().len(), 0);
        assert!(reserve_room(&file, u64::MAX).is_err());
    }
}
