//! Asking things of a window: to come to the front, to move, to close, and to catch up.

use std::time::Duration;

use tokio::time::{Instant, sleep};
use windows::Win32::Foundation::{LPARAM, RECT, WPARAM};
use windows::Win32::Graphics::Gdi::InvalidateRect;
use windows::Win32::System::Threading::{AttachThreadInput, GetCurrentThreadId};
use windows::Win32::UI::WindowsAndMessaging::*;

use super::threads::blocking;
use super::window::{Window, virtual_screen};
use super::{access, cannot, input, not_responding};
use crate::backend::{WindowState, window_gone};
use crate::{Error, Rect, Result};

/// The length of one wait for a frozen app. Waiting in slices lets a dropped call free its thread.
const SLICE: Duration = Duration::from_millis(250);
/// How long a window gets to answer a request for the front, and then to be there.
const FOCUS_TIMEOUT: Duration = Duration::from_secs(2);
/// How often an app may answer without having painted, besides twice for each event that it was
/// sent, before it is taken never to be done painting.
const PAINT_ROUNDS: u64 = 32;

pub(super) async fn focus(window: Window) -> Result<()> {
    blocking(move || {
        access::check_desktop()?;
        check(window)?;
        if !window.answers_within(FOCUS_TIMEOUT) {
            return Err(if window.exists() { not_responding() } else { window_gone() });
        }
        if window.has(WS_MINIMIZE) {
            // SAFETY: any handle will do.
            let _ = unsafe { ShowWindow(window.handle(), SW_RESTORE) };
        }
        Ok(())
    })
    .await?;
    let began = Instant::now();
    loop {
        let insists = began.elapsed() > FOCUS_TIMEOUT / 8;
        if blocking(move || bring_to_front(window, insists)).await? {
            return Ok(());
        }
        if began.elapsed() > FOCUS_TIMEOUT {
            return Err(Error::denied(
                "Windows keeps another program in front; close its menu, or click the app once",
            ));
        }
        sleep(Duration::from_millis(10)).await;
    }
}

fn check(window: Window) -> Result<()> {
    access::check_process(window.pid().ok_or_else(window_gone)?)
}

/// Tries to give the window the keyboard, and returns whether it has it now. A window that a dialog
/// blocks passes that on to the dialog.
fn bring_to_front(window: Window, insists: bool) -> Result<bool> {
    if !window.exists() {
        return Err(window_gone());
    }
    let window = if window.has(WS_DISABLED) { window.last_dialog() } else { window };
    let holder = Window::foreground();
    if holder != Some(window) {
        // Windows lets only the source of the latest input change the foreground.
        input::send_nothing();
    }
    // So it does a thread that shares the holder's input, but one that hangs would hang this too.
    let partner = holder.filter(|holder| insists && holder.answers_within(SLICE));
    let share_input = |on| {
        // SAFETY: it takes plain numbers.
        partner.map(|it| unsafe { AttachThreadInput(GetCurrentThreadId(), it.thread(), on) })
    };
    share_input(true);
    // SAFETY: any handle will do.
    unsafe {
        let _ = SetForegroundWindow(window.handle());
        let flags = SWP_NOMOVE | SWP_NOSIZE | SWP_NOACTIVATE | SWP_ASYNCWINDOWPOS;
        let _ = SetWindowPos(window.handle(), Some(HWND_TOP), 0, 0, 0, 0, flags);
    }
    share_input(false);
    // The app activates the window once it gets round to that.
    Ok(window.answers_within(SLICE) && Window::foreground() == Some(window))
}

pub(super) async fn place(window: Window, bounds: Rect) -> Result<()> {
    check(window)?;
    answer(window).await?;
    blocking(move || {
        if window.has(WS_MAXIMIZE) {
            // SAFETY: any handle will do.
            let _ = unsafe { ShowWindow(window.handle(), SW_SHOWNOACTIVATE) };
        }
        let (frame, outer) = window.frame().zip(window.outer()).ok_or_else(window_gone)?;
        let Rect { x, y, width, height } =
            with_borders(bounds.offset(virtual_screen().origin()), frame, outer);
        let mut flags = SWP_NOZORDER | SWP_NOACTIVATE;
        // Windows would resize even a window that a person cannot.
        if window.has(WS_CAPTION) && !window.has(WS_THICKFRAME) {
            flags |= SWP_NOSIZE;
        }
        // SAFETY: any handle will do.
        unsafe { SetWindowPos(window.handle(), None, x, y, width as i32, height as i32, flags) }
            .map_err(cannot("move the window"))
    })
    .await
}

pub(super) async fn set_state(window: Window, state: WindowState) -> Result<()> {
    let command = match state {
        WindowState::Normal => SW_RESTORE,
        WindowState::Maximised => SW_MAXIMIZE,
        WindowState::Minimised => SW_MINIMIZE,
        WindowState::Fullscreen => {
            return Err(Error::unsupported("on Windows only the app itself can go full screen"));
        }
    };
    check(window)?;
    answer(window).await?;
    blocking(move || {
        // SAFETY: any handle will do.
        let _ = unsafe { ShowWindow(window.handle(), command) };
        Ok(())
    })
    .await
}

/// The outer bounds at which a window that is now at `frame` and `outer` shows at `wanted`.
fn with_borders(wanted: Rect, frame: Rect, outer: Rect) -> Rect {
    Rect {
        width: (wanted.width + outer.width).saturating_sub(frame.width),
        height: (wanted.height + outer.height).saturating_sub(frame.height),
        ..wanted.offset(outer.origin()).relative_to(frame.origin())
    }
}

pub(super) fn close(window: Window) -> Result<()> {
    check(window)?;
    // SAFETY: the message carries no pointers.
    unsafe { PostMessageW(Some(window.handle()), WM_CLOSE, WPARAM(0), LPARAM(0)) }
        .map_err(|_| window_gone())
}

/// Waits until the app has handled the input that it was sent. Returns whether that is certain.
///
/// A message that is sent overtakes the input that is queued, so an answer proves only that the app
/// is alive. But a window is told to paint only once no input is left: one pixel serves as a mark.
pub(super) async fn round_trip(window: Window, backlog: u64) -> Result<bool> {
    if check(window).is_err() {
        return Ok(false);
    }
    let control = window.focus();
    let pixel = RECT { left: 0, top: 0, right: 1, bottom: 1 };
    if !answer(control).await? {
        return Ok(false);
    }
    // SAFETY: `pixel` outlives the call.
    let _ = unsafe { InvalidateRect(Some(control.handle()), Some(&pixel), false) };
    // It is not if a child lies over the pixel.
    let is_marked = control.awaits_painting();
    for _ in 0..PAINT_ROUNDS + 2 * backlog {
        if !answer(control).await? {
            return Ok(false);
        }
        if !control.awaits_painting() {
            return Ok(answer(control).await? && is_marked);
        }
        // The runtime's timer would take a whole tick of 16 ms.
        let pause = || {
            std::thread::sleep(Duration::from_millis(1));
            Ok(())
        };
        blocking(pause).await?;
    }
    Ok(false)
}

/// Waits for the window's thread to answer. False if the window goes away.
async fn answer(window: Window) -> Result<bool> {
    loop {
        let asked = Instant::now();
        if blocking(move || Ok(window.answers_within(SLICE))).await? {
            return Ok(true);
        }
        if !window.exists() {
            return Ok(false);
        }
        // Windows may refuse at once.
        tokio::time::sleep_until(asked + SLICE / 8).await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_invisible_borders_lie_outside_the_place_that_is_asked_for() {
        let (frame, outer) = (Rect::new(107, 100, 386, 293), Rect::new(100, 100, 400, 300));
        let placed = with_borders(Rect::new(-1920, 0, 800, 600), frame, outer);
        assert_eq!(placed, Rect::new(-1927, 0, 814, 607));
    }
}
