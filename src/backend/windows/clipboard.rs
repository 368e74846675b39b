//! The user's clipboard.

use std::time::Duration;

use async_trait::async_trait;
use windows::Win32::Foundation::{HANDLE, HGLOBAL, HWND};
use windows::Win32::System::DataExchange::*;
use windows::Win32::System::Memory::{
    GMEM_MOVEABLE, GlobalAlloc, GlobalLock, GlobalSize, GlobalUnlock,
};
use windows::Win32::System::Ole::CF_UNICODETEXT;
use windows::Win32::UI::WindowsAndMessaging::{CreateWindowExW, DestroyWindow, HWND_MESSAGE};
use windows::core::{Owned, w};

use super::threads::blocking;
use super::{cannot, from_wide};
use crate::backend::{Clipboard, clipboard_is_not_text, clipboard_is_too_large};
use crate::{Error, Result};

const TEXT: u32 = CF_UNICODETEXT.0 as u32;
const RETRY_INTERVAL: Duration = Duration::from_millis(10);

pub(super) struct SystemClipboard;

#[async_trait]
impl Clipboard for SystemClipboard {
    async fn get(&self, max_bytes: usize) -> Result<Option<String>> {
        when_open(move |open| open.read(max_bytes)).await
    }

    async fn set(&self, text: String) -> Result<()> {
        if text.contains('\0') {
            return Err(Error::invalid_input("text on the Windows clipboard cannot hold a NUL"));
        }
        let units: std::sync::Arc<[u16]> = text.encode_utf16().chain([0]).collect();
        when_open(move |open| open.write(&units).map_err(cannot("set the clipboard"))).await
    }
}

/// Runs `work` with the clipboard open, and waits for as long as another program has it.
///
/// One program at a time has the clipboard open, and many look at it after each change.
async fn when_open<T: Send + 'static>(
    work: impl Fn(&Open) -> Result<T> + Clone + Send + Sync + 'static,
) -> Result<T> {
    loop {
        let work = work.clone();
        if let Some(result) = blocking(move || Open::new()?.as_ref().map(work).transpose()).await? {
            return Ok(result);
        }
        tokio::time::sleep(RETRY_INTERVAL).await;
    }
}

/// The open clipboard, with the window that it takes to own it. The text outlasts that window.
struct Open(HWND);

impl Open {
    /// Opens the clipboard. Returns `None` while another program has it open.
    fn new() -> Result<Option<Self>> {
        let (extended, style, parent) = (Default::default(), Default::default(), HWND_MESSAGE);
        // SAFETY: the class is one of Windows's own, and the window stays on this thread.
        unsafe {
            let class = w!("STATIC");
            let window = CreateWindowExW(
                extended,
                class,
                None,
                style,
                0,
                0,
                0,
                0,
                Some(parent),
                None,
                None,
                None,
            );
            let open = Self(window.map_err(cannot("open the clipboard"))?);
            Ok(OpenClipboard(Some(open.0)).is_ok().then_some(open))
        }
    }

    fn read(&self, max_bytes: usize) -> Result<Option<String>> {
        // SAFETY: the clipboard is open, so its memory stays, and no more than its size is read.
        let text = unsafe {
            if CountClipboardFormats() == 0 {
                return Ok(None);
            }
            IsClipboardFormatAvailable(TEXT).map_err(|_| clipboard_is_not_text())?;
            let memory = HGLOBAL(GetClipboardData(TEXT).map_err(cannot("read the clipboard"))?.0);
            let start = GlobalLock(memory).cast::<u16>();
            if start.is_null() {
                return Ok(Some(String::new()));
            }
            // A unit is at least one byte of UTF-8.
            let count = (GlobalSize(memory) / 2).min(max_bytes.saturating_add(1));
            let text = from_wide(std::slice::from_raw_parts(start, count));
            let _ = GlobalUnlock(memory);
            text
        };
        if text.len() > max_bytes { Err(clipboard_is_too_large(max_bytes)) } else { Ok(Some(text)) }
    }

    fn write(&self, units: &[u16]) -> windows::core::Result<()> {
        // SAFETY: the memory is as large as `units`. It is freed unless the clipboard has taken it.
        unsafe {
            let memory = Owned::new(GlobalAlloc(GMEM_MOVEABLE, size_of_val(units))?);
            let start = GlobalLock(*memory).cast::<u16>();
            if start.is_null() {
                return Err(windows::core::Error::from_thread());
            }
            start.copy_from_nonoverlapping(units.as_ptr(), units.len());
            let _ = GlobalUnlock(*memory);
            EmptyClipboard()?;
            SetClipboardData(TEXT, Some(HANDLE(memory.0)))?;
            std::mem::forget(memory);
        }
        Ok(())
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        // SAFETY: the window is this thread's. Closing fails if the clipboard was never opened.
        unsafe {
            let _ = CloseClipboard();
            let _ = DestroyWindow(self.0);
        }
    }
}
