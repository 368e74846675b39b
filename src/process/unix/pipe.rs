//! The pipes between the host and a program.

use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;

use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

/// The program's end of its debugging pipe, which it gets as descriptors 3 and 4.
pub(in crate::process) type DebuggingEnd = OwnedFd;

/// Creates the two ends of a debugging pipe. Call this on the runtime.
pub(in crate::process) fn debugging() -> io::Result<(tokio::net::UnixStream, DebuggingEnd)> {
    let (ours, theirs) = UnixStream::pair()?;
    ours.set_nonblocking(true)?;
    Ok((tokio::net::UnixStream::from_std(ours)?, theirs.into()))
}

/// The reading and writing ends of a pipe.
pub(in crate::process) fn pipe() -> io::Result<(OwnedFd, OwnedFd)> {
    io::pipe().map(|(reader, writer)| (reader.into(), writer.into()))
}

/// The host's end of a program's output.
pub(in crate::process) struct Source(AsyncFd<OwnedFd>);

impl Source {
    /// Wraps the reading end of a pipe. Call this on the runtime.
    pub(in crate::process) fn new(reader: OwnedFd) -> io::Result<Self> {
        rustix::io::ioctl_fionbio(&reader, true)?;
        watch_readable(reader).map(Self)
    }

    /// Waits until `read` may return data or the end.
    pub(in crate::process) async fn readable(&self) -> io::Result<()> {
        self.0.readable().await.map(drop)
    }

    /// Fills the spare capacity of `buffer` with what has been written so far, without waiting.
    pub(in crate::process) fn read(&self, buffer: &mut Vec<u8>) -> io::Result<usize> {
        let mut read = || {
            let once = || rustix::io::read(&self.0, rustix::buffer::spare_capacity(buffer));
            Ok(rustix::io::retry_on_intr(once)?)
        };
        // The first clears the runtime's mark; the second finds what it has not heard of yet.
        match self.0.try_io(Interest::READABLE, |_| read()) {
            Err(cause) if cause.kind() == io::ErrorKind::WouldBlock => read(),
            result => result,
        }
    }
}

/// Registers a descriptor with the current runtime.
pub(in crate::process) fn watch_readable(fd: OwnedFd) -> io::Result<AsyncFd<OwnedFd>> {
    // SAFETY: the result owns the descriptor, which therefore stays open and the same.
    Ok(unsafe { AsyncFd::register_with_interest(fd, Interest::READABLE) }?)
}
