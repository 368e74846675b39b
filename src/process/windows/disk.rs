//! File operations that the standard library does not offer portably.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;

use windows::Win32::Security::{DACL_SECURITY_INFORMATION, SetKernelObjectSecurity};
use windows::Win32::Storage::FileSystem::{
    CREATE_NEW, CreateDirectoryW, CreateFileW, FILE_ACCESS_RIGHTS, FILE_ALLOCATION_INFO,
    FILE_ATTRIBUTE_NORMAL, FILE_CREATION_DISPOSITION, FILE_FLAGS_AND_ATTRIBUTES, FILE_GENERIC_READ,
    FILE_GENERIC_WRITE, FILE_SHARE_DELETE, FILE_SHARE_MODE, FILE_SHARE_READ, FILE_SHARE_WRITE,
    FILE_TYPE_DISK, FILE_WRITE_DATA, FileAllocationInfo, GetFileType, OPEN_ALWAYS, ReOpenFile,
    SetFileInformationByHandle, WRITE_DAC,
};
use windows::core::PCWSTR;

use super::handle::{os, own, raw, wide};
use super::security::OwnerOnly;

/// The share mode that lets an open file be read, renamed and removed, as on other systems.
const SHARED: FILE_SHARE_MODE =
    FILE_SHARE_MODE(FILE_SHARE_READ.0 | FILE_SHARE_WRITE.0 | FILE_SHARE_DELETE.0);

/// Creates a folder, and those above it, for this user alone.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    if path.is_dir() {
        return Ok(());
    }
    let parent = path.parent().filter(|parent| !parent.as_os_str().is_empty());
    parent.map_or(Ok(()), create_private_folder)?;
    match create_new_folder(path) {
        Err(cause) if cause.kind() == ErrorKind::AlreadyExists && path.is_dir() => Ok(()),
        result => result,
    }
}

pub(super) fn create_new_folder(path: &Path) -> io::Result<()> {
    let (path, security) = (wide(path), OwnerOnly::new()?);
    // SAFETY: `path` ends in a NUL, and `security` outlives the call.
    unsafe { CreateDirectoryW(PCWSTR(path.as_ptr()), Some(&security.attributes())) }.map_err(os)
}

/// Creates a file that must not exist yet, for this user alone.
pub fn create_owner_only(path: &Path) -> io::Result<File> {
    open(path, FILE_GENERIC_WRITE, CREATE_NEW, &OwnerOnly::new()?)
}

/// Whether `path` is a file to which others than its owner have access.
pub fn is_exposed(path: &Path) -> bool {
    path.is_file() && super::security::admits_others(path).unwrap_or(false)
}

/// Opens `path` to read and append, creating it if need be. A file is made owner-only; a device
/// or a pipe keeps its permissions.
pub(crate) fn open_owner_only(path: &Path) -> io::Result<File> {
    // Without the right to write elsewhere, every write goes to the end.
    let rights = FILE_GENERIC_READ | (FILE_GENERIC_WRITE & !FILE_WRITE_DATA) | WRITE_DAC;
    let security = OwnerOnly::new()?;
    let file = open(path, rights, OPEN_ALWAYS, &security)?;
    // SAFETY: the handle is open, and the descriptor valid.
    unsafe {
        if GetFileType(raw(&file)) == FILE_TYPE_DISK {
            SetKernelObjectSecurity(raw(&file), DACL_SECURITY_INFORMATION, security.descriptor())
                .map_err(os)?;
        }
    }
    Ok(file)
}

fn open(
    path: &Path,
    rights: FILE_ACCESS_RIGHTS,
    how: FILE_CREATION_DISPOSITION,
    security: &OwnerOnly,
) -> io::Result<File> {
    if path.as_os_str().as_encoded_bytes().contains(&0) {
        return Err(ErrorKind::InvalidFilename.into());
    }
    let (path, attributes) = (wide(path), security.attributes());
    let path = PCWSTR(path.as_ptr());
    // SAFETY: `path` ends in a NUL, `security` outlives the call, and the handle is ours.
    unsafe {
        let file = CreateFileW(
            path,
            rights.0,
            SHARED,
            Some(&attributes),
            how,
            FILE_ATTRIBUTE_NORMAL,
            None,
        );
        Ok(own(file.map_err(os)?).into())
    }
}

/// Sets aside room to append `bytes` to a file, without changing what readers see.
pub(crate) fn reserve_room(file: &File, bytes: u64) -> io::Result<()> {
    let size = file.metadata()?.len().saturating_add(bytes);
    let room = FILE_ALLOCATION_INFO {
        AllocationSize: size.try_into().map_err(|_| ErrorKind::FileTooLarge)?,
    };
    let (file, room, size) = (writable(file)?, &raw const room, size_of_val(&room) as u32);
    // SAFETY: `room` points to the structure that the class names.
    let set =
        unsafe { SetFileInformationByHandle(raw(&file), FileAllocationInfo, room.cast(), size) };
    match set.map_err(os) {
        Err(cause) if matches!(cause.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded) => {
            Err(cause)
        }
        // Not every file system can, and then the write has to tell.
        _ => Ok(()),
    }
}

/// Cuts a file from `open_owner_only` back to `length`.
pub(crate) fn truncate(file: &File, length: u64) -> io::Result<()> {
    writable(file)?.set_len(length)
}

/// The same file, with the right to change its size.
fn writable(file: &File) -> io::Result<File> {
    // SAFETY: the first handle is open, and the second is ours.
    unsafe {
        let again =
            ReOpenFile(raw(file), FILE_GENERIC_WRITE.0, SHARED, FILE_FLAGS_AND_ATTRIBUTES(0));
        Ok(own(again.map_err(os)?).into())
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_file_that_others_could_read_is_closed_to_them() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("log");
        drop(create_owner_only(&path).unwrap());
        assert!(!is_exposed(&path));
        let file = open_owner_only(&path).unwrap();
        let everybody = OwnerOnly::of("D:P(A;;FA;;;WD)").unwrap();
        // SAFETY: the handle is open, and the descriptor valid.
        unsafe {
            SetKernelObjectSecurity(raw(&file), DACL_SECURITY_INFORMATION, everybody.descriptor())
        }
        .unwrap();
        assert!(is_exposed(&path));
        drop(open_owner_only(&path).unwrap());
        assert!(!is_exposed(&path));
    }

    #[test]
    fn writes_go_to_the_end_and_reserved_room_is_invisible() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("log");
        let [mut first, mut second] = [(); 2].map(|()| open_owner_only(&path).unwrap());
        first.write_all(b"one ").unwrap();
        reserve_room(&second, 10_000).unwrap();
        second.write_all(b"two torn").unwrap();
        truncate(&second, 8).unwrap();
        first.write_all(b"three").unwrap();
        assert_eq!(std::fs::read(&path).unwrap(), b"one two three");
        assert!(reserve_room(&first, u64::MAX).is_err());
    }
}
