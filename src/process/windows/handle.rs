//! Handles, wide strings and errors, between the standard library's forms and Win32's.

use std::ffi::{OsStr, c_void};
use std::io;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Notify;
use windows::Win32::Foundation::{HANDLE, INVALID_HANDLE_VALUE, WAIT_OBJECT_0, WIN32_ERROR};
use windows::Win32::System::Threading::{
    INFINITE, RegisterWaitForSingleObject, UnregisterWaitEx, WT_EXECUTEINWAITTHREAD,
    WT_EXECUTEONLYONCE, WaitForSingleObject,
};

pub(super) fn raw(handle: &impl AsRawHandle) -> HANDLE {
    HANDLE(handle.as_raw_handle())
}

/// Takes ownership of a raw handle.
///
/// # Safety
///
/// `handle` is open, and nothing else closes it.
pub(super) unsafe fn own(handle: HANDLE) -> OwnedHandle {
    // SAFETY: the caller's promise.
    unsafe { OwnedHandle::from_raw_handle(handle.0) }
}

/// Encodes `text` as UTF-16 with a NUL at its end.
pub(super) fn wide(text: impl AsRef<OsStr>) -> Vec<u16> {
    text.as_ref().encode_wide().chain([0]).collect()
}

/// Converts a Win32 error. Unlike the conversion that `?` makes, this keeps the error's kind.
pub(super) fn os(error: windows::core::Error) -> io::Error {
    match WIN32_ERROR::from_error(&error) {
        Some(code) => io::Error::from_raw_os_error(code.0.cast_signed()),
        None => error.into(),
    }
}

/// Blocks until the process has ended or the event is set, or `limit` has passed.
pub(super) fn is_signalled_within(handle: &OwnedHandle, limit: Duration) -> bool {
    let limit = limit.as_millis().try_into().unwrap_or(INFINITE);
    // SAFETY: the handle is open.
    unsafe { WaitForSingleObject(raw(handle), limit) == WAIT_OBJECT_0 }
}

/// Waits until the process has ended or the manual-reset event is set.
pub(super) async fn signalled(handle: &OwnedHandle) {
    while !is_signalled_within(handle, Duration::ZERO) {
        match Wait::register(handle) {
            Some(wait) => wait.fired.notified().await,
            // Out of memory or threads.
            None => tokio::time::sleep(Duration::from_millis(50)).await,
        }
    }
}

/// A wait on the system's thread pool.
struct Wait<'a> {
    registration: usize,
    fired: Arc<Notify>,
    _handle: &'a OwnedHandle,
}

impl<'a> Wait<'a> {
    fn register(handle: &'a OwnedHandle) -> Option<Self> {
        unsafe extern "system" fn fire(fired: *mut c_void, _timed_out: bool) {
            // SAFETY: the `Wait` keeps it alive until no callback can run any more.
            unsafe { &*fired.cast::<Notify>() }.notify_one();
        }
        let (fired, mut registration) = (Arc::new(Notify::new()), HANDLE::default());
        let context = Some(Arc::as_ptr(&fired).cast());
        let once = WT_EXECUTEINWAITTHREAD | WT_EXECUTEONLYONCE;
        // SAFETY: the handle and the context outlive the registration.
        unsafe {
            RegisterWaitForSingleObject(
                &mut registration,
                raw(handle),
                Some(fire),
                context,
                INFINITE,
                once,
            )
        }
        .ok()?;
        Some(Self { registration: registration.0 as usize, fired, _handle: handle })
    }
}

impl Drop for Wait<'_> {
    fn drop(&mut self) {
        let registration = HANDLE(self.registration as *mut c_void);
        // SAFETY: it is registered. With this argument the call returns only after any callback.
        let _ = unsafe { UnregisterWaitEx(registration, Some(INVALID_HANDLE_VALUE)) };
    }
}
