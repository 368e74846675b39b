//! The user's clipboard.

use std::time::Duration;

use async_trait::async_trait;
use windows::Win32::Foundation::{HANDLE, HGLOBAL, HWND};
use windows::Win32::System::DataExchange::*;
use windows::Win32::System::Memory::{GlobalLock, GlobalSize, GlobalUnlock};
use windows::Win32::UI::WindowsAndMessaging::{CreateWindowExW, DestroyWindow, HWND_MESSAGE};
use windows::core::w;

use super::threads::blocking;
use super::{cannot, formats};
use crate::Result;
use crate::backend::{Clip, ClipFormat, Clipboard, clipboard_is_too_large, clipboard_lacks};

const RETRY_INTERVAL: Duration = Duration::from_millis(10);

pub(super) struct SystemClipboard;

#[async_trait]
impl Clipboard for SystemClipboard {
    async fn read(&self, format: ClipFormat, max_bytes: usize) -> Result<Option<Clip>> {
        // A character takes up to twice as much here as in UTF-8, and a NUL follows.
        let room = if format == ClipFormat::Text { max_bytes * 2 + 2 } else { max_bytes };
        let Some((id, bytes)) = when_open(move |open| open.read(format, room + 1)).await? else {
            return Ok(None);
        };
        let is_cut = bytes.len() > room;
        match blocking(move || formats::decode(format, id, bytes)).await {
            Ok(Clip::Text(text)) if text.len() <= max_bytes => Ok(Some(Clip::Text(text))),
            Ok(Clip::Text(_)) => Err(clipboard_is_too_large(max_bytes)),
            _ if is_cut => Err(clipboard_is_too_large(max_bytes)),
            clip => clip.map(Some),
        }
    }

    async fn write(&self, clip: Clip) -> Result<()> {
        let blocks = std::sync::Arc::new(blocking(|| formats::encode(clip)).await?);
        when_open(move |open| open.write(&blocks).map_err(cannot("set the clipboard"))).await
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

/// The open clipboard, with the window that it takes to own it. The content outlasts that window.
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

    /// The best of the system's formats for `format`, and at most `max_bytes` of the content.
    fn read(&self, format: ClipFormat, max_bytes: usize) -> Result<Option<(u32, Vec<u8>)>> {
        // SAFETY: the clipboard is open, so its memory stays, and no more than its size is read.
        unsafe {
            if CountClipboardFormats() == 0 {
                return Ok(None);
            }
            let id =
                formats::ids(format).into_iter().find(|id| IsClipboardFormatAvailable(*id).is_ok());
            let id = id.ok_or_else(|| clipboard_lacks(format))?;
            let memory = HGLOBAL(GetClipboardData(id).map_err(cannot("read the clipboard"))?.0);
            let start = GlobalLock(memory).cast::<u8>();
            if start.is_null() {
                return Ok(Some((id, Vec::new())));
            }
            let bytes =
                std::slice::from_raw_parts(start, GlobalSize(memory).min(max_bytes)).to_vec();
            let _ = GlobalUnlock(memory);
            Ok(Some((id, bytes)))
        }
    }

    fn write(&self, blocks: &[(u32, Vec<u8>)]) -> windows::core::Result<()> {
        // SAFETY: the clipboard is open.
        unsafe { EmptyClipboard() }?;
        for (id, bytes) in blocks {
            let memory = formats::global_memory(bytes)?;
            // SAFETY: the clipboard is open. The memory is freed unless the clipboard has taken it.
            unsafe { SetClipboardData(*id, Some(HANDLE(memory.0))) }?;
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
