//! A lock that allows one gesture at a time on a desktop, whichever process it comes from.

use std::sync::mpsc;

use tokio::sync::oneshot;
use windows::Win32::Foundation::WAIT_FAILED;
use windows::Win32::System::Threading::{
    CreateMutexExW, INFINITE, MUTEX_MODIFY_STATE, ReleaseMutex, SYNCHRONIZATION_SYNCHRONIZE,
    WaitForSingleObject,
};
use windows::core::{HSTRING, Owned};

use crate::backend::InputLock;
use crate::backend::windows::{access, cannot, threads};
use crate::{Result, runtime};

/// Takes a named mutex, which Windows frees if its holder dies. Only a thread can hold one.
pub(super) async fn take() -> Result<InputLock> {
    let (grant, granted) = oneshot::channel();
    let (turn, over) = mpsc::channel::<()>();
    threads::spawn("turn", move || {
        let name = HSTRING::from(format!(r"Local\glass-input-{}", access::desktop_name()));
        let rights = SYNCHRONIZATION_SYNCHRONIZE | MUTEX_MODIFY_STATE;
        // SAFETY: `name` outlives the call, and the handle is new.
        let mutex = unsafe { CreateMutexExW(None, &name, 0, rights.0).map(|it| Owned::new(it)) };
        // SAFETY: the handle is open.
        let held = mutex.and_then(|mutex| match unsafe { WaitForSingleObject(*mutex, INFINITE) } {
            WAIT_FAILED => Err(windows::core::Error::from_thread()),
            _ => Ok(mutex),
        });
        let _ = grant.send(held.as_ref().map(drop).map_err(cannot("take the input lock")));
        if let Ok(mutex) = held {
            let _ = over.recv();
            // SAFETY: this thread holds it.
            let _ = unsafe { ReleaseMutex(*mutex) };
        }
    })?;
    granted.await.map_err(runtime::crashed)??;
    Ok(Box::new(turn))
}
