//! The daemon's socket and process on Unix.
//!
//! The socket is in `glass-UID`, a name that every sandbox hides. The client that finds no daemon
//! binds it, and hands it to the new daemon as standard input; so a daemon is reachable from the
//! moment that it is decided on. Binding and removing happen under a lock on the folder.

use std::fs::{self, DirBuilder, File, Permissions, TryLockError};
use std::io::{self, ErrorKind};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::os::unix::net::UnixListener;
pub use std::os::unix::net::UnixStream as Stream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

pub use tokio::net::UnixStream as AsyncStream;

/// What to do about an address that cannot be used.
pub const REMEDY: &str = "set GLASS_DAEMON_DIR to a folder of your own with a short path";

const LOCK_TIMEOUT: Duration = Duration::from_secs(10);

fn own_uid() -> u32 {
    // SAFETY: the call takes nothing and cannot fail.
    unsafe { libc::geteuid() }
}

/// Where the daemon listens.
#[derive(Debug)]
pub struct Address {
    folder: PathBuf,
    socket: PathBuf,
}

impl Address {
    /// The address of this user's daemon. `TMPDIR` does not count, since two shells of one user
    /// often differ in it.
    pub fn of_user() -> io::Result<Self> {
        let base = std::env::var_os("GLASS_DAEMON_DIR").filter(|base| !base.is_empty());
        let base = std::path::absolute(base.unwrap_or_else(|| "/tmp".into()))?;
        Ok(Self::within(base.join(format!("glass-{}", own_uid()))))
    }

    fn within(folder: PathBuf) -> Self {
        Self { socket: folder.join("daemon.sock"), folder }
    }

    pub fn path(&self) -> &Path {
        &self.socket
    }

    /// Connects to the daemon, or gives `None` if none listens.
    pub fn connect(&self) -> io::Result<Option<Stream>> {
        match self.check_folder().and_then(|()| Stream::connect(&self.socket)) {
            Ok(stream) if peer(&stream)?.uid == own_uid() => Ok(Some(stream)),
            Ok(_) => Err(io::Error::new(ErrorKind::PermissionDenied, "another user listens there")),
            Err(e) if matches!(e.kind(), ErrorKind::NotFound | ErrorKind::ConnectionRefused) => {
                Ok(None)
            }
            Err(cause) => Err(cause),
        }
    }

    /// Connects, first starting `daemon` if none listens.
    pub fn connect_or_spawn(&self, mut daemon: Command) -> io::Result<Option<Stream>> {
        let Some(listener) = self.bind()? else { return self.connect() };
        let stream = self.connect()?;
        daemon.stdin(OwnedFd::from(listener)).stdout(Stdio::null()).stderr(Stdio::null());
        // SAFETY: the closure makes one system call, which cannot fail in a new child.
        unsafe { daemon.current_dir("/").pre_exec(|| Ok(_ = libc::setsid())) };
        let own = self.identity();
        let mut child = daemon.spawn().inspect_err(|_| self.remove(own))?;
        let _reaper = std::thread::Builder::new().spawn(move || child.wait());
        Ok(stream)
    }

    /// Removes the socket that a dead daemon left, if there is one.
    pub fn remove_stale(&self) {
        if self.identity().is_some() {
            self.remove(None);
        }
    }

    /// Removes the socket if it is `own` or nobody listens, and then the folder if it is empty.
    fn remove(&self, own: Option<Identity>) {
        let Ok(_lock) = self.lock() else { return };
        if own.is_some() && own == self.identity() || matches!(self.connect(), Ok(None)) {
            let _ = fs::remove_file(&self.socket);
            let _ = fs::remove_dir(&self.folder);
        }
    }

    /// Binds the socket, or gives `None` if a daemon listens already.
    fn bind(&self) -> io::Result<Option<UnixListener>> {
        let attempt = || {
            let _lock = self.lock()?;
            if self.connect()?.is_some() {
                return Ok(None);
            }
            let _ = fs::remove_file(&self.socket);
            let listener = UnixListener::bind(&self.socket)?;
            fs::set_permissions(&self.socket, Permissions::from_mode(0o600))?;
            Ok(Some(listener))
        };
        self.folder.parent().map(std::fs::create_dir_all).transpose()?;
        // Whoever leaves the folder empty removes it, which can be at any moment.
        for _ in 0..100 {
            match DirBuilder::new().mode(0o700).create(&self.folder) {
                Err(cause) if cause.kind() != ErrorKind::AlreadyExists => return Err(cause),
                _ => {}
            }
            let result: io::Result<_> = attempt();
            let raced =
                |e: &io::Error| matches!(e.kind(), ErrorKind::NotFound | ErrorKind::AddrInUse);
            if !result.as_ref().is_err_and(raced) {
                return result;
            }
        }
        Err(io::Error::other("the socket can be neither bound nor replaced"))
    }

    fn lock(&self) -> io::Result<File> {
        self.check_folder()?;
        let folder = File::open(&self.folder)?;
        let deadline = Instant::now() + LOCK_TIMEOUT;
        loop {
            match folder.try_lock() {
                Ok(()) if folder.metadata()?.ino() == self.folder.metadata()?.ino() => break,
                Ok(()) => return Err(ErrorKind::NotFound.into()),
                Err(TryLockError::WouldBlock) if Instant::now() < deadline => {
                    std::thread::sleep(Duration::from_millis(2));
                }
                Err(_) => return Err(io::Error::other("its folder cannot be locked")),
            }
        }
        Ok(folder)
    }

    fn check_folder(&self) -> io::Result<()> {
        let found = self.folder.symlink_metadata()?;
        if found.is_dir() && found.uid() == own_uid() && found.mode() & 0o022 == 0 {
            return Ok(());
        }
        let cause = "its folder is not a private folder of this user";
        Err(io::Error::new(ErrorKind::PermissionDenied, cause))
    }

    fn identity(&self) -> Option<Identity> {
        self.socket.symlink_metadata().ok().map(|file| (file.dev(), file.ino()))
    }
}

type Identity = (u64, u64);

/// The daemon's end. Dropping it removes the socket.
pub struct Listener {
    socket: tokio::net::UnixListener,
    address: Address,
    identity: Option<Identity>,
}

impl Listener {
    /// Takes the socket that [`Address::connect_or_spawn`] passed.
    pub fn open() -> io::Result<Self> {
        let socket = UnixListener::from(io::stdin().as_fd().try_clone_to_owned()?);
        let bound = socket.local_addr()?;
        let folder = bound.as_pathname().and_then(Path::parent).ok_or(ErrorKind::InvalidInput)?;
        // SAFETY: the call takes a descriptor and a number. Clients now see this process as peer.
        unsafe { libc::listen(socket.as_raw_fd(), libc::SOMAXCONN) };
        let null = File::open("/dev/null")?;
        // SAFETY: standard input is replaced, not closed, and nothing is reading it.
        unsafe { libc::dup2(null.as_raw_fd(), 0) };
        Self::new(socket, Address::within(folder.to_owned()))
    }

    fn new(socket: UnixListener, address: Address) -> io::Result<Self> {
        socket.set_nonblocking(true)?;
        let socket = tokio::net::UnixListener::from_std(socket)?;
        Ok(Self { socket, identity: address.identity(), address })
    }

    /// The next client that is of this user.
    pub async fn accept(&mut self) -> io::Result<AsyncStream> {
        loop {
            let (stream, _) = self.socket.accept().await?;
            if stream.peer_cred().is_ok_and(|peer| peer.uid() == own_uid()) {
                return Ok(stream);
            }
        }
    }

    /// Binds again if the socket has been deleted. False if no client can reach this daemon.
    pub fn stay_reachable(&mut self) -> bool {
        if self.identity.is_some() && self.identity == self.address.identity() {
            return true;
        }
        let Ok(Some(socket)) = self.address.bind() else { return false };
        let address = Address::within(self.address.folder.clone());
        Self::new(socket, address).map(|new| *self = new).is_ok()
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.address.remove(self.identity);
    }
}

/// Closes what the caller's shell left open, so that no pipe or lock of its is held.
/// To be called before this process opens anything.
pub fn close_inherited_descriptors() {
    let entries = fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let open: Vec<i32> = entries.filter_map(|it| it.file_name().to_str()?.parse().ok()).collect();
    for descriptor in open.into_iter().filter(|&descriptor| descriptor > 2) {
        // SAFETY: nothing in this process owns a descriptor yet, and there is no other thread.
        unsafe { libc::close(descriptor) };
    }
}

/// Kills the daemon at the other end. Its sessions clear themselves up.
pub fn kill_peer(stream: &Stream) -> io::Result<()> {
    let pid = peer(stream)?.pid.filter(|&pid| pid > 1);
    let pid = pid.ok_or_else(|| io::Error::other("its process cannot be seen from here"))?;
    // SAFETY: the call takes two numbers, and the first names one process.
    match unsafe { libc::kill(pid, libc::SIGKILL) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

struct Peer {
    uid: u32,
    pid: Option<i32>,
}

#[cfg(target_os = "linux")]
fn peer(stream: &Stream) -> io::Result<Peer> {
    let mut found = libc::ucred { pid: 0, uid: u32::MAX, gid: u32::MAX };
    let mut size = size_of_val(&found) as libc::socklen_t;
    let place = (&raw mut found).cast();
    // SAFETY: the kernel writes at most `size` bytes to `found`.
    match unsafe {
        libc::getsockopt(stream.as_raw_fd(), libc::SOL_SOCKET, libc::SO_PEERCRED, place, &mut size)
    } {
        0 => Ok(Peer { uid: found.uid, pid: Some(found.pid) }),
        _ => Err(io::Error::last_os_error()),
    }
}

#[cfg(target_os = "macos")]
fn peer(stream: &Stream) -> io::Result<Peer> {
    let (mut uid, mut gid, mut pid) = (u32::MAX, u32::MAX, 0_i32);
    let (socket, mut size) = (stream.as_raw_fd(), size_of_val(&pid) as libc::socklen_t);
    // SAFETY: the pointers are to live numbers, and `size` is that of `pid`.
    unsafe {
        if libc::getpeereid(socket, &mut uid, &mut gid) != 0 {
            return Err(io::Error::last_os_error());
        }
        let place = (&raw mut pid).cast();
        let told = libc::getsockopt(socket, libc::SOL_LOCAL, libc::LOCAL_PEERPID, place, &mut size);
        // Until the daemon has accepted, the peer is whoever bound the socket.
        Ok(Peer { uid, pid: (told == 0 && pid != libc::getpid()).then_some(pid) })
    }
}
