//! Keeps an app from the abstract sockets of its network namespace, by checking its system calls.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::process::Command;

use libc::{AF_UNIX, SOCK_DGRAM, SOCK_RAW, SYS_bind, SYS_connect, SYS_io_uring_setup, SYS_socket};
use rustix::io::Errno;
use rustix::net::{AddressFamily, SocketAddrUnix, SocketFlags, SocketType};
use seccompiler::SeccompCmpOp::{Eq, MaskedEq, Ne};

use super::Confinement;
use crate::process::linux::seccomp::{self, Call, Match, Verdict};

/// The abstract names that an app may connect to: those that it has bound, and its display's.
pub(super) struct AllowedNames(BTreeSet<Vec<u8>>);

impl AllowedNames {
    pub(super) fn new(plan: &Confinement) -> Self {
        Self(plan.display_socket.iter().map(|name| name.as_os_str().as_bytes().to_vec()).collect())
    }

    /// Checks the address at `position` of a call that binds or connects. If it names a socket
    /// file, that path is returned unchecked.
    pub(super) fn check(&mut self, call: &Call, position: usize) -> Result<Option<PathBuf>, Errno> {
        let length = (call.int(position + 1) as usize).min(size_of::<libc::sockaddr_un>());
        let address = call.bytes(position, length)?;
        match address.strip_prefix(&(AF_UNIX as u16).to_ne_bytes()) {
            None | Some([]) => Ok(None),
            Some([0, name @ ..]) if self.0.contains(name) => Ok(None),
            Some([0, name @ ..]) if call.number == SYS_bind => {
                require_free(name)?;
                self.0.insert(name.to_vec());
                Ok(None)
            }
            // With this error, an X client goes on to the display's socket file.
            Some([0, ..]) => Err(Errno::CONNREFUSED),
            Some(path) => {
                let path = path.split(|&byte| byte == 0).next().unwrap_or(path);
                Ok(Some(OsStr::from_bytes(path).into()))
            }
        }
    }
}

/// Fails if somebody has bound this abstract name.
fn require_free(name: &[u8]) -> Result<(), Errno> {
    let address = SocketAddrUnix::new_abstract_name(name)?;
    [SocketType::STREAM, SocketType::SEQPACKET].into_iter().try_for_each(|kind| {
        let socket =
            rustix::net::socket_with(AddressFamily::UNIX, kind, SocketFlags::CLOEXEC, None)?;
        rustix::net::bind(socket, &address)
    })
}

/// The calls that make a Unix datagram socket, which have to be refused: each `sendmsg` on one can
/// name an address, and that call is too frequent to check.
pub(super) fn datagram_sockets() -> [Match; 2] {
    let of_type = |kind: i32| vec![(0, Eq, AF_UNIX as u64), (1, MaskedEq(0xf), kind as u64)];
    [SOCK_DGRAM, SOCK_RAW].map(|kind| (SYS_socket, of_type(kind)))
}

/// Keeps the command to its [`AllowedNames`], in a sandbox that checks no other calls.
pub(super) fn supervise(command: &mut Command, plan: &Confinement) -> io::Result<()> {
    seccomp::skip(command, vec![(SYS_io_uring_setup, vec![])], Some(Errno::NOSYS))?;
    seccomp::skip(command, datagram_sockets().into(), Some(Errno::PERM))?;
    let calls =
        vec![(SYS_bind, vec![]), (SYS_connect, vec![]), (libc::SYS_sendto, vec![(4, Ne, 0)])];
    let mut names = AllowedNames::new(plan);
    seccomp::supervise(command, calls, move |call| {
        let position = if call.number == libc::SYS_sendto { 4 } else { 1 };
        names.check(call, position).map(|_| Verdict::Proceed)
    })
}
