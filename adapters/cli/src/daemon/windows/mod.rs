//! The daemon's pipe and process on Windows.
//!
//! The pipe's name holds the user, the logon session and whether that is elevated, and each side
//! checks that the other has the same. A pipe vanishes with its last handle, so none is ever stale.
//! Clients that find none each start a daemon, and all but the first to make the pipe exit.

mod listener;
mod spawn;
mod stream;

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use glass::__private::owner_only::Principal;
pub use tokio::net::windows::named_pipe::NamedPipeServer as AsyncStream;
use windows::Win32::Foundation::ERROR_PIPE_BUSY;

pub use self::listener::Listener;
pub use self::stream::{Stream, kill_peer};

/// What to do about an address that cannot be used.
pub const REMEDY: &str = "end the glass.exe that holds it, or set GLASS_DAEMON_DIR to another name";

/// How long to wait for a daemon that is starting, or is ending and takes no more clients.
const TIMEOUT: Duration = Duration::from_secs(20);
const POLL: Duration = Duration::from_millis(5);
/// The variable in which a client tells a new daemon its pipe.
const PIPE_VARIABLE: &str = "GLASS_DAEMON_PIPE";

/// Where the daemon listens.
#[derive(Debug)]
pub struct Address {
    pipe: PathBuf,
    owner: Principal,
}

impl Address {
    /// The address of this user's daemon. `GLASS_DAEMON_DIR` holds nothing here; it only tells
    /// daemons apart.
    pub fn of_user() -> io::Result<Self> {
        let owner = Principal::of(std::process::id())?;
        let base = std::env::var_os("GLASS_DAEMON_DIR").filter(|base| !base.is_empty());
        let base = base.map(std::path::absolute).transpose()?.unwrap_or_default();
        Ok(Self { pipe: pipe_name(&owner, &base).into(), owner })
    }

    pub fn path(&self) -> &Path {
        &self.pipe
    }

    /// Connects to the daemon, or gives `None` if none listens.
    pub fn connect(&self) -> io::Result<Option<Stream>> {
        let deadline = Instant::now() + TIMEOUT;
        let is_busy = |it: &io::Error| it.raw_os_error() == Some(ERROR_PIPE_BUSY.0.cast_signed());
        loop {
            match Stream::open(&self.pipe) {
                Ok(stream) => return self.check(stream),
                Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
                Err(cause) if is_busy(&cause) && Instant::now() < deadline => {
                    std::thread::sleep(POLL)
                }
                Err(cause) => return Err(cause),
            }
        }
    }

    fn check(&self, stream: Stream) -> io::Result<Option<Stream>> {
        match stream.peer().and_then(Principal::of) {
            Ok(peer) if peer == self.owner => Ok(Some(stream)),
            // It has exited since.
            Err(cause) if cause.kind() != ErrorKind::PermissionDenied => Ok(None),
            _ => Err(io::Error::new(ErrorKind::PermissionDenied, "another user listens there")),
        }
    }

    /// Connects, first starting `daemon` if none listens. `None` if that exits and leaves none.
    pub fn connect_or_spawn(&self, mut daemon: Command) -> io::Result<Option<Stream>> {
        if let Some(stream) = self.connect()? {
            return Ok(Some(stream));
        }
        let daemon = spawn::detached(daemon.env(PIPE_VARIABLE, &self.pipe))?;
        let deadline = Instant::now() + TIMEOUT;
        while Instant::now() < deadline {
            let has_exited = daemon.exits_within(POLL);
            match self.connect()? {
                None if !has_exited => {}
                None => return Ok(None),
                Some(stream) => {
                    // One that is slow to start could otherwise appear after a later shutdown.
                    daemon.end_unless_it_is(stream.peer()?);
                    return Ok(Some(stream));
                }
            }
        }
        Err(io::Error::other("the daemon has started, but does not listen"))
    }

    /// Does nothing, since a dead daemon leaves no pipe behind.
    pub fn remove_stale(&self) {}
}

fn pipe_name(Principal { user, session, is_elevated }: &Principal, base: &Path) -> String {
    // FNV-1a, which unlike the standard hasher is the same in every build.
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    let base = base.to_string_lossy().to_lowercase();
    let hash = base.trim_end_matches('\\').bytes().fold(0xcbf2_9ce4_8422_2325, step);
    let rights = if *is_elevated { "-elevated" } else { "" };
    format!(r"\\.\pipe\glass-daemon-{user}-{session}{rights}-{hash:016x}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_same_user_rights_and_folder_share_a_pipe() {
        let name = |user: &str, session, is_elevated, base: &str| {
            pipe_name(&Principal { user: user.into(), session, is_elevated }, base.as_ref())
        };
        let usual = name("S-1", 1, false, r"C:\a");
        assert_eq!(usual, name("S-1", 1, false, r"c:\A\"));
        for other in [
            name("S-2", 1, false, r"C:\a"),
            name("S-1", 2, false, r"C:\a"),
            name("S-1", 1, true, r"C:\a"),
            name("S-1", 1, false, ""),
        ] {
            assert_ne!(usual, other);
        }
    }
}
