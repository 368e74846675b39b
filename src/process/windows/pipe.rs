//! The pipes between the host and a program. They are named ones, since no other kind can be read
//! without blocking a thread.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::windows::io::{IntoRawHandle, OwnedHandle};

use tokio::io::Join;
use tokio::net::windows::named_pipe::NamedPipeServer;
use windows::Win32::Foundation::ERROR_PIPE_CONNECTED;
use windows::Win32::Storage::FileSystem::{
    FILE_FLAG_FIRST_PIPE_INSTANCE, FILE_FLAG_OVERLAPPED, PIPE_ACCESS_DUPLEX, WriteFile,
};
use windows::Win32::System::Pipes::{
    ConnectNamedPipe, CreateNamedPipeW, GetNamedPipeClientProcessId, PIPE_REJECT_REMOTE_CLIENTS,
    PeekNamedPipe,
};
use windows::core::PCWSTR;

use super::handle::{os, own, raw, signalled, wide};
use super::overlapped::Operation;
use super::security::OwnerOnly;

const CAPACITY: u32 = 64 << 10;

/// The host's end of a pipe that takes one client, which is of this user.
pub(super) struct Listener(OwnedHandle);

impl Listener {
    pub(super) fn new(name: &str) -> io::Result<Self> {
        let (name, security) = (wide(name), OwnerOnly::new()?);
        let mode = PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE;
        let (local, attributes) = (PIPE_REJECT_REMOTE_CLIENTS, security.attributes());
        // SAFETY: `name` ends in a NUL, `security` outlives the call, and a valid handle is ours.
        unsafe {
            let name = PCWSTR(name.as_ptr());
            match CreateNamedPipeW(name, mode, local, 1, CAPACITY, CAPACITY, 0, Some(&attributes)) {
                pipe if pipe.is_invalid() => Err(io::Error::last_os_error()),
                pipe => Ok(Self(own(pipe))),
            }
        }
    }

    /// Waits for the client.
    pub(super) async fn opened(&self) -> io::Result<()> {
        // SAFETY: the state stays in place until the operation is dropped.
        let connect = |pipe, state| unsafe { ConnectNamedPipe(pipe, Some(state)) };
        match Operation::start(&self.0, connect) {
            Err(cause) if cause.raw_os_error() == Some(ERROR_PIPE_CONNECTED.0.cast_signed()) => {
                Ok(())
            }
            started => {
                let connecting = started?;
                signalled(&connecting.done).await;
                connecting.finish().map(drop)
            }
        }
    }

    /// The process that opened it.
    pub(super) fn client(&self) -> io::Result<u32> {
        let mut pid = 0;
        // SAFETY: the handle is open.
        unsafe { GetNamedPipeClientProcessId(raw(&self.0), &mut pid) }.map_err(os).map(|()| pid)
    }

    /// Sends the client all that it will get, which has to fit into the pipe.
    pub(super) fn send(self, text: &str) -> io::Result<()> {
        // SAFETY: the text and the state stay in place until the operation is dropped.
        let write =
            |pipe, state| unsafe { WriteFile(pipe, Some(text.as_bytes()), None, Some(state)) };
        Operation::start(&self.0, write)?.finish().map(drop)
    }
}

impl From<Listener> for Source {
    fn from(opened: Listener) -> Self {
        Self(opened.0)
    }
}

/// The host's end, which is overlapped, and the program's, which is not.
fn pair() -> io::Result<(OwnedHandle, OwnedHandle)> {
    let name = format!(r"\\.\pipe\glass-{:016x}", getrandom::u64().map_err(io::Error::other)?);
    let ours = Listener::new(&name)?;
    Ok((ours.0, File::options().read(true).write(true).open(name)?.into()))
}

/// The flag that tells Chromium the handles of its input and output.
pub(super) fn debugging_flag([input, output]: [usize; 2]) -> String {
    format!("--remote-debugging-io-pipes={input},{output}")
}

/// The program's ends of its debugging pipe. One handle would not do: while a read of it blocks,
/// so does a write.
pub(in crate::process) struct DebuggingEnd {
    pub input: OwnedHandle,
    pub output: OwnedHandle,
}

/// Creates the two ends of a debugging pipe. Call this on the runtime.
pub(in crate::process) fn debugging()
-> io::Result<(Join<NamedPipeServer, NamedPipeServer>, DebuggingEnd)> {
    let ((writer, input), (reader, output)) = (pair()?, pair()?);
    // SAFETY: the handle is an overlapped pipe's, and is given away.
    let register =
        |end: OwnedHandle| unsafe { NamedPipeServer::from_raw_handle(end.into_raw_handle()) };
    Ok((tokio::io::join(register(reader)?, register(writer)?), DebuggingEnd { input, output }))
}

/// The host's end of a program's output. Nothing is read ahead, so whatever has been written is
/// either in the pipe or has been returned by `read`.
pub(in crate::process) struct Source(OwnedHandle);

impl Source {
    /// Creates a pipe, and returns the host's end and the program's.
    pub(super) fn new() -> io::Result<(Self, OwnedHandle)> {
        pair().map(|(ours, theirs)| (Self(ours), theirs))
    }

    /// Waits until `read` may return data or the end.
    pub(in crate::process) async fn readable(&self) -> io::Result<()> {
        // A read of nothing ends when there is something.
        if let Ok(read) = Operation::read(&self.0, &mut []) {
            signalled(&read.done).await;
        }
        Ok(())
    }

    /// Fills the spare capacity of `buffer` with what has been written so far, without waiting.
    pub(in crate::process) fn read(&self, buffer: &mut Vec<u8>) -> io::Result<usize> {
        let mut waiting = 0;
        // SAFETY: the handle is open.
        unsafe { PeekNamedPipe(raw(&self.0), None, 0, None, Some(&mut waiting), None) }
            .map_err(os)?;
        if waiting == 0 {
            return Err(ErrorKind::WouldBlock.into());
        }
        let start = buffer.len();
        buffer.resize(buffer.capacity().min(start + waiting as usize), 0);
        let count = Operation::read(&self.0, &mut buffer[start..]).and_then(|read| read.finish());
        let count = count.unwrap_or(0);
        buffer.truncate(start + count);
        // A read of nothing is not the end here. That makes the next peek fail.
        if count == 0 { Err(ErrorKind::WouldBlock.into()) } else { Ok(count) }
    }
}
