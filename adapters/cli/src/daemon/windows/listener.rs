//! The daemon's end of the pipe.

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::os::windows::io::AsRawHandle;

use glass::__private::owner_only::{OwnerOnly, Principal};
use tokio::net::windows::named_pipe::{NamedPipeServer, ServerOptions};
use tokio::task::JoinSet;
use windows::Win32::Foundation::HANDLE;
use windows::Win32::System::Pipes::GetNamedPipeClientProcessId;

use super::PIPE_VARIABLE;

/// How many clients can connect while the daemon does nothing. One has to, to end a frozen daemon.
const BACKLOG: usize = 16;

/// The daemon's end of the pipe. Dropping it closes the instances of the pipe that have no client.
pub struct Listener {
    pipe: OsString,
    owner: Principal,
    waiting: JoinSet<io::Result<NamedPipeServer>>,
}

impl Listener {
    /// Makes the pipe that [`Address::connect_or_spawn`](super::Address) named, unless it exists.
    pub fn open() -> io::Result<Self> {
        let pipe = std::env::var_os(PIPE_VARIABLE).ok_or(ErrorKind::InvalidInput)?;
        let owner = Principal::of(std::process::id())?;
        let mut listener = Self { pipe, owner, waiting: JoinSet::new() };
        listener.add(true).map(|()| listener)
    }

    fn add(&mut self, is_first: bool) -> io::Result<()> {
        let security = OwnerOnly::new()?;
        let mut attributes = security.attributes();
        let mut options = ServerOptions::new();
        options.first_pipe_instance(is_first).reject_remote_clients(true);
        // SAFETY: the attributes are valid for as long as `security` is.
        let instance = unsafe {
            options.create_with_security_attributes_raw(&self.pipe, (&raw mut attributes).cast())
        }?;
        self.waiting.spawn(async { instance.connect().await.map(|()| instance) });
        Ok(())
    }

    /// The next client that is of this user, with the same rights.
    pub async fn accept(&mut self) -> io::Result<NamedPipeServer> {
        loop {
            while self.waiting.len() < BACKLOG {
                self.add(false)?;
            }
            if let Some(Ok(Ok(client))) = self.waiting.join_next().await
                && client_of(&client).is_ok_and(|peer| peer == self.owner)
            {
                return Ok(client);
            }
        }
    }

    /// Whether clients can reach this daemon. They always can, since nothing removes a pipe.
    pub fn stay_reachable(&mut self) -> bool {
        true
    }
}

fn client_of(pipe: &NamedPipeServer) -> io::Result<Principal> {
    let mut pid = 0;
    // SAFETY: the handle is open.
    unsafe { GetNamedPipeClientProcessId(HANDLE(pipe.as_raw_handle()), &mut pid) }?;
    Principal::of(pid)
}
