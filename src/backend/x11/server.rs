//! The private Xvfb.
//!
//! Left to pick a number, Xvfb relies on its abstract socket to notice that one is taken, and
//! without it replaces another server's socket file. Yet an abstract socket can be reached from
//! every sandbox. So glass picks the number, and holds the abstract name without listening on it.

use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::os::fd::OwnedFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};

use rustix::io::Errno;
use rustix::net::{AddressFamily, SocketAddrUnix, SocketFlags, SocketType};

use super::address::{Address, Credentials, SOCKET_FOLDER, socket_path};
use crate::process::{Scope, Tool};
use crate::{Error, Result, Size};

/// The display numbers to choose from: far above those that desktops and `xvfb-run` use, and too
/// many to be reused soon.
const NUMBERS: std::ops::Range<u16> = 1_000..20_000;

/// A running Xvfb. Its scope ends it.
pub(super) struct Server {
    pub address: Address,
    pub credentials: Credentials,
    pub authority: PathBuf,
    pub pid: u32,
    _reservation: Option<OwnedFd>,
    socket_inode: Option<u64>,
}

impl Server {
    pub(super) async fn start(scope: &Scope, size: Size) -> Result<Self> {
        let (number, reservation) = reserve_number()?;
        let credentials = Credentials::generate()?;
        let authority = credentials.save(scope.dir(), number)?;
        // WSL mounts the folder read-only, which leaves only the abstract socket.
        let reservation = socket_folder_is_writable().then_some(reservation);
        let unused_transport = if reservation.is_some() { "local" } else { "unix" };
        let options = format!(
            ":{number} -displayfd 1 -screen 0 {size}x24 -dpi 96 -noreset -nocursor -s 0 \
             -nolisten tcp -nolisten {unused_transport} -auth"
        );
        let mut args: Vec<OsString> = options.split(' ').map(Into::into).collect();
        args.push(authority.clone().into());
        let mut service = scope.service(Tool::Xvfb, &args, &[]).await?;
        service.first_line().await?;
        Ok(Self {
            address: Address::local(number),
            credentials,
            authority,
            pid: service.pid(),
            _reservation: reservation,
            socket_inode: inode(&socket_path(number)),
        })
    }
}

impl Drop for Server {
    /// Removes the socket, which a killed server cannot do itself.
    fn drop(&mut self) {
        let path = socket_path(self.address.number);
        if self.socket_inode.is_some() && inode(&path) == self.socket_inode {
            let _ = fs::remove_file(path);
        }
    }
}

fn inode(path: &Path) -> Option<u64> {
    fs::symlink_metadata(path).ok().map(|file| file.ino())
}

fn reserve_number() -> Result<(u16, OwnedFd)> {
    let failed = |cause| Error::backend_failed(format!("cannot reserve an X display: {cause}"));
    for number in std::iter::repeat_with(|| fastrand::u16(NUMBERS)).take(1_000) {
        if inode(&socket_path(number)).is_some() || is_locked(number) {
            continue;
        }
        match hold(number) {
            Ok(socket) => return Ok((number, socket)),
            Err(Errno::ADDRINUSE) => {}
            Err(cause) => return Err(failed(cause)),
        }
    }
    Err(Error::backend_failed(format!(
        "no X display is free; remove old sockets in {SOCKET_FOLDER}"
    )))
}

fn is_locked(number: u16) -> bool {
    inode(format!("/tmp/.X{number}-lock").as_ref()).is_some()
}

/// Takes the display's abstract name, without listening on it.
fn hold(number: u16) -> rustix::io::Result<OwnedFd> {
    let (family, flags) = (AddressFamily::UNIX, SocketFlags::CLOEXEC);
    let socket = rustix::net::socket_with(family, SocketType::STREAM, flags, None)?;
    let path = socket_path(number);
    let name = SocketAddrUnix::new_abstract_name(path.as_os_str().as_encoded_bytes())?;
    rustix::net::bind(&socket, &name).map(|()| socket)
}

/// Keeps a compositor that is starting from replacing a socket file that has neither a lock nor
/// an abstract name, as the host's has in a container.
pub(in crate::backend) fn hold_lockless_displays() -> Arc<Vec<OwnedFd>> {
    // A name can be taken only once, so sessions that start together share them.
    static HELD: Mutex<Weak<Vec<OwnedFd>>> = Mutex::new(Weak::new());
    let mut held = crate::runtime::lock(&HELD);
    let is_exposed = |number: &u16| inode(&socket_path(*number)).is_some() && !is_locked(*number);
    let take = || (0..=32).filter(is_exposed).filter_map(|number| hold(number).ok()).collect();
    let names = held.upgrade().unwrap_or_else(|| Arc::new(take()));
    *held = Arc::downgrade(&names);
    names
}

fn socket_folder_is_writable() -> bool {
    if fs::create_dir(SOCKET_FOLDER).is_ok() {
        let _ = fs::set_permissions(SOCKET_FOLDER, Permissions::from_mode(0o1777));
    }
    rustix::fs::access(SOCKET_FOLDER, rustix::fs::Access::WRITE_OK).is_ok()
}
