//! Capturing through memory that is shared with the X server.

use std::ffi::c_void;
use std::os::fd::OwnedFd;

use rustix::fs::{MemfdFlags, SealFlags};
use rustix::mm::{MapFlags, ProtFlags};
use rustix::net::AddressFamily;
use x11rb::connection::Connection;
use x11rb::protocol::shm::{self, ConnectionExt as _, Seg};
use x11rb::protocol::xproto::ImageFormat;

use super::link::{Link, Outcome, coordinate, extent, optional};
use crate::{Frame, Rect};

pub(super) struct SharedMemory {
    id: Seg,
    mapping: Mapping,
}

impl SharedMemory {
    /// `None` if the server cannot take a descriptor.
    pub(super) fn offered(link: &Link) -> Outcome<Option<Self>> {
        let domain = rustix::net::sockopt::socket_domain(link.conn.stream());
        if domain != Ok(AddressFamily::UNIX) || !link.has_extension(shm::X11_EXTENSION_NAME)? {
            return Ok(None);
        }
        let version = optional(link.conn.shm_query_version()?.reply())?;
        if version.is_none_or(|it| (it.major_version, it.minor_version) < (1, 2)) {
            return Ok(None);
        }
        let length = Rect::from(link.size).area() as usize * 4;
        let Ok((mapping, file)) = Mapping::new(length) else { return Ok(None) };
        let id = link.conn.generate_id()?;
        Ok(optional(link.conn.shm_attach_fd(id, file, false)?.check())?
            .map(|()| Self { id, mapping }))
    }

    pub(super) fn read(&mut self, link: &Link, area: Rect) -> Outcome<Option<Frame>> {
        let (x, y) = (coordinate(area.x), coordinate(area.y));
        let (width, height) = (extent(area.width), extent(area.height));
        let format = ImageFormat::Z_PIXMAP.into();
        link.conn.shm_get_image(link.root, x, y, width, height, !0, format, self.id, 0)?.reply()?;
        let Some(pixels) = self.mapping.bytes().get(..area.area() as usize * 4) else {
            return Ok(None);
        };
        Ok(Some(Frame::from_bgrx(area.size(), pixels.to_vec())?))
    }
}

/// A read-only view of a memory file.
struct Mapping {
    start: *mut c_void,
    length: usize,
}

impl Mapping {
    fn new(length: usize) -> rustix::io::Result<(Self, OwnedFd)> {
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

    fn bytes(&self) -> &[u8] {
        // SAFETY: the range stays mapped until drop, and the seal keeps the file as long. The
        // server writes to it only during a capture, when nothing borrows it.
        unsafe { std::slice::from_raw_parts(self.start.cast(), self.length) }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: this is the range that `new` mapped, and no borrow of it outlives `self`.
        let _ = unsafe { rustix::mm::munmap(self.start, self.length) };
    }
}
