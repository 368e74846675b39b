//! The events that SendInput takes.

use windows::Win32::UI::Input::KeyboardAndMouse::*;
use windows::Win32::UI::WindowsAndMessaging::WHEEL_DELTA;

use super::keys::Key;
use crate::input::Button;
use crate::{Point, Rect};

/// The events that press `keys`.
///
/// A character is whole only with both halves of its surrogate pair, so it goes down and up at once.
pub(super) fn press(keys: &[Key]) -> Vec<INPUT> {
    let events = |key: &Key| match key {
        Key::Unit(_) => vec![keyboard(*key, true), keyboard(*key, false)],
        Key::Real { .. } => vec![keyboard(*key, true)],
    };
    keys.iter().flat_map(events).collect()
}

pub(super) fn release(keys: &[Key]) -> Vec<INPUT> {
    let real = keys.iter().rev().filter(|key| matches!(key, Key::Real { .. }));
    real.map(|key| keyboard(*key, false)).collect()
}

fn keyboard(key: Key, down: bool) -> INPUT {
    let none = KEYBD_EVENT_FLAGS(0);
    let (code, scan, kind) = match key {
        Key::Real { code, scan, extended: true } => (code, scan, KEYEVENTF_EXTENDEDKEY),
        Key::Real { code, scan, extended: false } => (code, scan, none),
        Key::Unit(unit) => (VIRTUAL_KEY(0), unit, KEYEVENTF_UNICODE),
    };
    let flags = kind | if down { none } else { KEYEVENTF_KEYUP };
    let ki = KEYBDINPUT { wVk: code, wScan: scan, dwFlags: flags, ..Default::default() };
    INPUT { r#type: INPUT_KEYBOARD, Anonymous: INPUT_0 { ki } }
}

fn mouse(flags: MOUSE_EVENT_FLAGS, Point { x, y }: Point, data: i32) -> INPUT {
    let data = data.cast_unsigned();
    let mi = MOUSEINPUT { dx: x, dy: y, mouseData: data, dwFlags: flags, ..Default::default() };
    INPUT { r#type: INPUT_MOUSE, Anonymous: INPUT_0 { mi } }
}

pub(super) fn motion(to: Point, screen: Rect) -> INPUT {
    let to = to.relative_to(screen.origin());
    let at = Point::new(normalise(to.x, screen.width), normalise(to.y, screen.height));
    mouse(MOUSEEVENTF_MOVE | MOUSEEVENTF_ABSOLUTE | MOUSEEVENTF_VIRTUALDESK, at, 0)
}

/// The middle of a pixel, in 65,536ths of the screen.
fn normalise(pixel: i32, length: u32) -> i32 {
    ((i64::from(pixel) * 2 + 1) * 32_768 / i64::from(length)).clamp(0, 65_535) as i32
}

/// The event that presses or releases a button.
///
/// Events name physical buttons, which a left-handed user has `swapped`.
pub(super) fn button(button: Button, down: bool, swapped: bool) -> INPUT {
    let (press, release) = match (button, swapped) {
        (Button::Middle, _) => (MOUSEEVENTF_MIDDLEDOWN, MOUSEEVENTF_MIDDLEUP),
        (Button::Left, false) | (Button::Right, true) => (MOUSEEVENTF_LEFTDOWN, MOUSEEVENTF_LEFTUP),
        _ => (MOUSEEVENTF_RIGHTDOWN, MOUSEEVENTF_RIGHTUP),
    };
    mouse(if down { press } else { release }, Point::default(), 0)
}

/// The events that turn the wheel. To Windows, positive is right and up.
pub(super) fn wheel(dx: i32, dy: i32) -> Vec<INPUT> {
    let turns = [(MOUSEEVENTF_WHEEL, -dy), (MOUSEEVENTF_HWHEEL, dx)].into_iter();
    let turns = turns.filter(|(_, notches)| *notches != 0);
    turns
        .map(|(axis, notches)| mouse(axis, Point::default(), notches * WHEEL_DELTA as i32))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn as_mouse(input: INPUT) -> MOUSEINPUT {
        assert_eq!(input.r#type, INPUT_MOUSE);
        // SAFETY: the type says so.
        unsafe { input.Anonymous.mi }
    }

    #[test]
    fn every_pixel_of_any_screen_is_hit() {
        for length in [1, 800, 1366, 5760, 16_384] {
            let back = |pixel| (i64::from(normalise(pixel, length)) * i64::from(length)) >> 16;
            assert!((0..length as i32).all(|pixel| back(pixel) == i64::from(pixel)), "{length}");
        }
    }

    #[test]
    fn a_monitor_left_of_the_main_one_is_reached() {
        let event = as_mouse(motion(Point::new(-1920, 540), Rect::new(-1920, 0, 3840, 1080)));
        assert_eq!((event.dx, event.dy), (8, 32_798));
    }

    #[test]
    fn the_primary_button_follows_the_users_hand() {
        assert_eq!(as_mouse(button(Button::Left, true, true)).dwFlags, MOUSEEVENTF_RIGHTDOWN);
        assert_eq!(as_mouse(button(Button::Right, false, true)).dwFlags, MOUSEEVENTF_LEFTUP);
    }
}
