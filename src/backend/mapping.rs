//! A read-only view of a memory file, into which a display server copies its picture.

use std::ffi::c_void;
use std::os::fd::OwnedFd;

use rustix::fs::{MemfdFlags, SealFlags};
use rustix::mm::{MapFlags, ProtFlags};

pub(super) struct Mapping {
    start: *mut c_void,
    length: usize,
}

// SAFETY: the mapping belongs to no thread.
unsafe impl Send for Mapping {}
// SAFETY: it is only ever read.
unsafe impl Sync for Mapping {}

impl Mapping {
    pub(super) fn new(length: usize) -> rustix::io::Result<(Self, OwnedFd)> {
        let flags = MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING;
        let file = rustix::fs::memfd_create("glass-frame", flags)?;
        rustix::fs::ftruncate(&file, length as u64)?;
        rustix::fs::fcntl_add_seals(&file, SealFlags::SHRINK)?;
        let anywhere = std::ptr::null_mut();
        // SAFETY: the kernel picks the address, so no other memory is affected.
        let start = unsafe {
            rustix::mm::mmap(anywhere, length, ProtFlags::READ, MapFlags::SHARED, &file, 0)
        }?;
        Ok((Self { start, length }, file))
    }

    pub(super) fn bytes(&self) -> &[u8] {
        // SAFETY: the range stays mapped until drop, and the seal keeps the file as long. The
        // server writes to it only during a capture, which needs sole ownership.
        unsafe { std::slice::from_raw_parts(self.start.cast(), self.length) }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: this is the range that `new` mapped, and no borrow of it outlives `self`.
        let _ = unsafe { rustix::mm::munmap(self.start, self.length) };
    }
}
