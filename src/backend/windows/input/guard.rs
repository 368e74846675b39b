//! The last checks before a press: that it will reach the app, and mean what it should.

use std::time::{Duration, Instant};

use windows::Win32::Foundation::RECT;
use windows::Win32::UI::Input::KeyboardAndMouse::*;
use windows::Win32::UI::WindowsAndMessaging::{GetClipCursor, WS_DISABLED};

use super::keys::Key;
use crate::backend::windows::access;
use crate::backend::windows::desk::{WindowList, describe};
use crate::backend::windows::window::{Window, to_rect};
use crate::text::quote;
use crate::{Error, Point, Result};

/// How long a person gets to let go of a key or button.
const RELEASE_TIMEOUT: Duration = Duration::from_secs(1);
/// How long to wait while the keyboard passes between two of an app's windows, since for a moment
/// neither has it.
const HAND_OVER_TIMEOUT: Duration = Duration::from_millis(200);

const MODIFIERS: [(VIRTUAL_KEY, &str); 8] = [
    (VK_LSHIFT, "Shift"),
    (VK_RSHIFT, "Shift"),
    (VK_LCONTROL, "Ctrl"),
    (VK_RCONTROL, "Ctrl"),
    (VK_LMENU, "Alt"),
    (VK_RMENU, "Alt"),
    (VK_LWIN, "the Windows key"),
    (VK_RWIN, "the Windows key"),
];
const BUTTONS: [VIRTUAL_KEY; 3] = [VK_LBUTTON, VK_MBUTTON, VK_RBUTTON];

/// Repeats `check` until it passes or `max_wait` is over.
fn within<T>(max_wait: Duration, check: impl Fn() -> Result<T>) -> Result<T> {
    let began = Instant::now();
    loop {
        match check() {
            Err(_) if began.elapsed() < max_wait => std::thread::sleep(Duration::from_millis(2)),
            result => return result,
        }
    }
}

pub(super) fn is_down(key: VIRTUAL_KEY) -> bool {
    // SAFETY: it takes a plain number.
    unsafe { GetAsyncKeyState(key.0.into()) < 0 }
}

/// Waits until no person holds a modifier or a button, or fails with `denied`.
///
/// What a person holds would turn a letter into a shortcut, or a motion into a drag.
pub(super) fn wait_for_user_release(own: &[Key], holds_button: bool) -> Result<()> {
    within(RELEASE_TIMEOUT, || match held_by_others(own, holds_button, is_down) {
        Some(name) => Err(Error::denied(format!("{name} is being held down; let go of it"))),
        None => Ok(()),
    })
}

fn held_by_others(
    own: &[Key],
    holds_button: bool,
    is_down: impl Fn(VIRTUAL_KEY) -> bool,
) -> Option<&'static str> {
    let is_own = |key| own.iter().any(|own| own.is(key));
    // Where the right Alt is AltGr, Windows presses Ctrl with it.
    let is_own = |key| is_own(key) || (key == VK_LCONTROL && is_own(VK_RMENU));
    let modifier = MODIFIERS.into_iter().find(|&(key, _)| !is_own(key) && is_down(key));
    let button = (!holds_button && BUTTONS.into_iter().any(&is_down)).then_some("a mouse button");
    modifier.map(|(_, name)| name).or(button)
}

/// The window that has the keyboard, if it is the app's.
pub(super) fn keyboard(desk: &WindowList) -> Result<Window> {
    within(HAND_OVER_TIMEOUT, || keyboard_now(desk))
}

pub(super) fn keyboard_now(desk: &WindowList) -> Result<Window> {
    check(desk, Window::foreground(), "has taken the keyboard")
}

/// Fails unless a click at `aim` would reach the app.
///
/// Another program that is in front may have captured the mouse, so that counts too.
pub(super) fn pointer(desk: &WindowList, aim: Point) -> Result<()> {
    keyboard(desk)?;
    let mut clip = RECT::default();
    // SAFETY: `clip` outlives the call.
    if unsafe { GetClipCursor(&mut clip) }.is_ok() && !to_rect(clip).contains(aim) {
        return Err(Error::denied("the pointer is confined to another part of the screen"));
    }
    under_pointer(desk, aim)
}

/// Fails unless the window at `aim` is the app's.
pub(super) fn under_pointer(desk: &WindowList, aim: Point) -> Result<()> {
    check(desk, Window::at(aim), "is under the pointer").map(drop)
}

fn check(desk: &WindowList, window: Option<Window>, action: &str) -> Result<Window> {
    let surface = window.and_then(|window| describe(window, Point::default()));
    let Some(own) = surface.as_ref().filter(|surface| desk.owns(surface)) else {
        access::check_desktop()?;
        let error = Error::denied(format!("another program {action}, so no more input was sent"));
        return Err(error.with_app_text(surface.map(|it| format!("window {}", quote(&it.title)))));
    };
    own.pid.map(access::check_process).transpose()?;
    let window = Window::from(own.id);
    if window.has(WS_DISABLED) {
        return Err(Error::denied("the app has disabled the window, as it does behind a dialog"));
    }
    Ok(window)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_glass_does_not_hold_is_in_the_way() {
        let shift = [Key::plain(VK_LSHIFT)];
        let held = |own: &[Key], button, down: &[VIRTUAL_KEY]| {
            held_by_others(own, button, |key| down.contains(&key))
        };
        assert_eq!(held(&shift, true, &[VK_LSHIFT, VK_LBUTTON, VK_A]), None);
        assert_eq!(held(&shift, false, &[VK_LSHIFT, VK_RCONTROL]), Some("Ctrl"));
        assert_eq!(held(&[], false, &[VK_RBUTTON]), Some("a mouse button"));
        assert_eq!(held(&[Key::plain(VK_RMENU)], false, &[VK_RMENU, VK_LCONTROL]), None);
    }
}
