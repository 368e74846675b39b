//! One overlapped operation on a pipe.

use std::io;
use std::os::windows::io::OwnedHandle;

use windows::Win32::Foundation::{ERROR_IO_PENDING, HANDLE};
use windows::Win32::Storage::FileSystem::ReadFile;
use windows::Win32::System::IO::{CancelIoEx, GetOverlappedResult, OVERLAPPED};
use windows::Win32::System::Threading::CreateEventW;

use super::handle::{os, own, raw};

/// An overlapped operation in progress.
///
/// Dropping it cancels it, and waits until the system has let go of its memory.
pub(super) struct Operation<'a> {
    pipe: &'a OwnedHandle,
    /// The event that is set once the operation has ended.
    pub done: OwnedHandle,
    state: Box<OVERLAPPED>,
}

// SAFETY: the pointers in `state` are a handle and an unused offset, which belong to no thread.
unsafe impl Send for Operation<'_> {}

impl<'a> Operation<'a> {
    pub(super) fn start(
        pipe: &'a OwnedHandle,
        begin: impl FnOnce(HANDLE, *mut OVERLAPPED) -> windows::core::Result<()> + 'a,
    ) -> io::Result<Self> {
        // SAFETY: the call is given no pointers, and the handle that it gives is ours.
        let done = unsafe { own(CreateEventW(None, true, false, None).map_err(os)?) };
        let mut state = Box::new(OVERLAPPED { hEvent: raw(&done), ..Default::default() });
        match begin(raw(pipe), &raw mut *state) {
            Err(cause) if cause.code() != ERROR_IO_PENDING.to_hresult() => Err(os(cause)),
            _ => Ok(Self { pipe, done, state }),
        }
    }

    pub(super) fn read(pipe: &'a OwnedHandle, buffer: &'a mut [u8]) -> io::Result<Self> {
        // SAFETY: the buffer and the state stay in place until the operation is dropped.
        Self::start(pipe, |pipe, state| unsafe { ReadFile(pipe, Some(buffer), None, Some(state)) })
    }

    /// Blocks until it has ended, and gives the number of bytes.
    pub(super) fn finish(&self) -> io::Result<usize> {
        let mut count = 0;
        // SAFETY: the state is that of an operation on this pipe.
        unsafe { GetOverlappedResult(raw(self.pipe), &*self.state, &mut count, true) }
            .map_err(os)?;
        Ok(count as usize)
    }
}

impl Drop for Operation<'_> {
    fn drop(&mut self) {
        // SAFETY: the state is that of an operation on this pipe.
        let _ = unsafe { CancelIoEx(raw(self.pipe), Some(&*self.state)) };
        let _ = self.finish();
    }
}
