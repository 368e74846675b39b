//! WinEvent hooks that report windows which appear, move, take the keyboard or close.

use std::cell::OnceCell;
use std::sync::mpsc;

use tokio::sync::watch;
use windows::Win32::Foundation::{HWND, LPARAM, WPARAM};
use windows::Win32::System::Threading::GetCurrentThreadId;
use windows::Win32::UI::Accessibility::{HWINEVENTHOOK, SetWinEventHook, UnhookWinEvent};
use windows::Win32::UI::WindowsAndMessaging::*;

use super::window::Window;
use super::{cannot, threads};
use crate::Result;

const EVENTS: [(u32, u32); 5] = [
    (EVENT_SYSTEM_FOREGROUND, EVENT_SYSTEM_FOREGROUND),
    (EVENT_SYSTEM_MINIMIZESTART, EVENT_SYSTEM_MINIMIZEEND),
    (EVENT_OBJECT_DESTROY, EVENT_OBJECT_HIDE),
    (EVENT_OBJECT_LOCATIONCHANGE, EVENT_OBJECT_NAMECHANGE),
    (EVENT_OBJECT_CLOAKED, EVENT_OBJECT_UNCLOAKED),
];

thread_local! {
    static CHANGES: OnceCell<watch::Sender<()>> = const { OnceCell::new() };
}

/// Signals `changes` until it is dropped. The hooks run on a thread of glass's, not in the apps.
pub(super) struct Hooks {
    thread: u32,
}

impl Hooks {
    pub(super) fn start(changes: watch::Sender<()>) -> Result<Self> {
        let (report, started) = mpsc::channel();
        threads::spawn("hooks", move || {
            CHANGES.with(|cell| drop(cell.set(changes)));
            let mut message = MSG::default();
            // SAFETY: `heard` has the type that a hook needs, `message` outlives each call, and
            // the hooks are removed by the thread that has set them.
            unsafe {
                // This gives the thread the queue to which `drop` posts.
                let _ = PeekMessageW(&mut message, None, 0, 0, PM_NOREMOVE);
                let _ = report.send(GetCurrentThreadId());
                let hooks = EVENTS.map(|(first, last)| {
                    SetWinEventHook(first, last, None, Some(heard), 0, 0, WINEVENT_OUTOFCONTEXT)
                });
                while GetMessageW(&mut message, None, 0, 0).0 > 0 {}
                for hook in hooks {
                    let _ = UnhookWinEvent(hook);
                }
            }
        })?;
        Ok(Self { thread: started.recv().map_err(cannot("watch the windows"))? })
    }
}

impl Drop for Hooks {
    fn drop(&mut self) {
        // SAFETY: the message carries no pointers.
        let _ = unsafe { PostThreadMessageW(self.thread, WM_QUIT, WPARAM(0), LPARAM(0)) };
    }
}

extern "system" fn heard(_: HWINEVENTHOOK, _: u32, of: HWND, part: i32, _: i32, _: u32, _: u32) {
    // A window that is gone by now has no style, and so counts too.
    if part == OBJID_WINDOW.0 && Window::of(of).is_some_and(|window| !window.has(WS_CHILD)) {
        CHANGES.with(|changes| changes.get().map(|changes| changes.send_replace(())));
    }
}
