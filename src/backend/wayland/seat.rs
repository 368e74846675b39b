//! A virtual keyboard and pointer that last as long as the display, so that apps find them there.

use std::fs::File;
use std::io::Write;
use std::os::fd::AsFd;

use rustix::fs::{MemfdFlags, memfd_create};
use wayland_client::delegate_noop;
use wayland_client::protocol::wl_keyboard::KeymapFormat;
use wayland_client::protocol::wl_pointer::{Axis, AxisSource, ButtonState};
use wayland_client::protocol::wl_seat::WlSeat;
use wayland_protocols_misc::zwp_virtual_keyboard_v1::client::zwp_virtual_keyboard_manager_v1::ZwpVirtualKeyboardManagerV1;
use wayland_protocols_misc::zwp_virtual_keyboard_v1::client::zwp_virtual_keyboard_v1::ZwpVirtualKeyboardV1;
use wayland_protocols_wlr::virtual_pointer::v1::client::zwlr_virtual_pointer_manager_v1::ZwlrVirtualPointerManagerV1;
use wayland_protocols_wlr::virtual_pointer::v1::client::zwlr_virtual_pointer_v1::ZwlrVirtualPointerV1;

use super::layout::{KERNEL_OFFSET, Layout, modifier_mask};
use super::link::{Events, Link};
use crate::backend::{InputEvent, KeyCode, Keystroke};
use crate::input::{Button, Keysym};
use crate::{Error, Point, Result, Size};

/// The distance that toolkits take for one notch.
const NOTCH: f64 = 10.0;
/// The parts of a pixel in which positions are sent. Each is one step past the pixel's edge, so
/// that none rounds down.
const SUBPIXELS: u32 = 1024;

/// The virtual keyboard and pointer, and what is held down on them.
pub(super) struct Seat {
    keyboard: ZwpVirtualKeyboardV1,
    pointer: ZwlrVirtualPointerV1,
    layout: Layout,
    /// Whether sway has yet to be told of a change to `layout`.
    outdated: bool,
    size: Size,
    at: Point,
    keys: Vec<KeyCode>,
    buttons: Vec<Button>,
}

impl Seat {
    pub(super) fn new(link: &Link, size: Size) -> Result<Self> {
        let seat: WlSeat = link.bind(1)?;
        let keyboards: ZwpVirtualKeyboardManagerV1 = link.bind(1)?;
        let pointers: ZwlrVirtualPointerManagerV1 = link.bind(1)?;
        let mut seat = Self {
            keyboard: keyboards.create_virtual_keyboard(&seat, &link.queue, ()),
            pointer: pointers.create_virtual_pointer(Some(&seat), &link.queue, ()),
            layout: Layout::new(),
            outdated: true,
            size,
            at: Point::new(size.width.cast_signed(), size.height.cast_signed()),
            keys: Vec::new(),
            buttons: Vec::new(),
        };
        seat.keystrokes(&[], false)?;
        seat.point();
        Ok(seat)
    }

    pub(super) fn keystrokes(
        &mut self,
        symbols: &[Keysym],
        rebind: bool,
    ) -> Result<Vec<Keystroke>> {
        let (strokes, changed) = self.layout.plan(symbols, rebind);
        self.outdated |= changed;
        if self.outdated {
            self.upload().map_err(|cause| {
                Error::backend_failed(format!("cannot hand sway a keymap: {cause}"))
            })?;
            self.outdated = false;
        }
        Ok(strokes)
    }

    fn upload(&self) -> std::io::Result<()> {
        let text = self.layout.text() + "\0";
        let mut file = File::from(memfd_create("glass-keymap", MemfdFlags::CLOEXEC)?);
        file.write_all(text.as_bytes())?;
        self.keyboard.keymap(KeymapFormat::XkbV1.into(), file.as_fd(), text.len() as u32);
        // A new keymap makes apps forget which modifiers are down.
        if self.modifiers() != 0 {
            self.keyboard.modifiers(0, 0, 0, 0);
            self.keyboard.modifiers(self.modifiers(), 0, 0, 0);
        }
        Ok(())
    }

    /// The character that `events` type, if they type one alone and it takes more than 16 bits.
    pub(super) fn wide_character(&self, events: &[InputEvent]) -> Option<char> {
        let mut presses = events.iter().filter_map(|event| match event {
            InputEvent::Key { code, down: true } => Some(*code),
            _ => None,
        });
        let symbol = self.layout.lent(presses.next()?, presses.next()?)?;
        let is_alone = self.keys.is_empty() && presses.next().is_none();
        symbol.key_char().filter(|character| is_alone && character.len_utf16() > 1)
    }

    /// Whether a button is down, with which sway may move a window or an icon.
    pub(super) fn is_dragging(&self) -> bool {
        !self.buttons.is_empty()
    }

    pub(super) fn send(&mut self, event: InputEvent) {
        match event {
            InputEvent::Key { code, down } => self.key(code, down),
            InputEvent::Button { button, down } => self.button(button, down),
            InputEvent::Move(to) => {
                self.at = to;
                self.point();
            }
            InputEvent::Wheel { dx, dy } => {
                self.point();
                for (notches, axis) in [(dy, Axis::VerticalScroll), (dx, Axis::HorizontalScroll)] {
                    let step = notches.signum();
                    for _ in 0..notches.unsigned_abs() {
                        self.pointer.axis_discrete(now(), axis, NOTCH * f64::from(step), step);
                        self.pointer.axis_source(AxisSource::Wheel);
                        self.pointer.frame();
                    }
                }
            }
        }
    }

    fn key(&mut self, code: KeyCode, down: bool) {
        let before = self.modifiers();
        if hold(&mut self.keys, code, down) {
            self.keyboard.key(now(), code.0.saturating_sub(KERNEL_OFFSET), down.into());
        }
        // sway does not work these out for a virtual keyboard.
        if self.modifiers() != before {
            self.keyboard.modifiers(self.modifiers(), 0, 0, 0);
        }
    }

    fn modifiers(&self) -> u32 {
        self.keys.iter().fold(0, |mask, key| mask | modifier_mask(*key))
    }

    fn button(&mut self, button: Button, down: bool) {
        // A window that has appeared under the pointer learns of it only when it moves.
        if down {
            self.point();
        }
        if !hold(&mut self.buttons, button, down) {
            return;
        }
        let code = match button {
            Button::Left => 0x110,
            Button::Right => 0x111,
            Button::Middle => 0x112,
        };
        let state = if down { ButtonState::Pressed } else { ButtonState::Released };
        self.pointer.button(now(), code, state);
        self.pointer.frame();
    }

    fn point(&self) {
        let Size { width, height } = self.size;
        let fine = |at: i32, side: u32| at.max(0).cast_unsigned().min(side - 1) * SUBPIXELS + 1;
        let (x, y) = (fine(self.at.x, width), fine(self.at.y, height));
        // Entering a surface is no motion within it, and menus wait for that.
        let approach = (!self.is_dragging()).then_some(x + SUBPIXELS / 4);
        for x in approach.into_iter().chain([x]) {
            self.pointer.motion_absolute(now(), x, y, width * SUBPIXELS, height * SUBPIXELS);
            self.pointer.frame();
        }
    }
}

/// Records a press or release. False if it changes nothing: sway would count it all the same.
fn hold<T: PartialEq>(held: &mut Vec<T>, item: T, down: bool) -> bool {
    let was_down = held.contains(&item);
    held.retain(|other| *other != item);
    held.extend(down.then_some(item));
    was_down != down
}

/// Milliseconds on the clock that apps compare the times of events with.
fn now() -> u32 {
    let mut time = libc::timespec::default();
    // SAFETY: the call writes only to `time`.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut time) };
    (time.tv_sec as u32).wrapping_mul(1000).wrapping_add(time.tv_nsec as u32 / 1_000_000)
}

delegate_noop!(Events: ZwpVirtualKeyboardManagerV1);
delegate_noop!(Events: ZwpVirtualKeyboardV1);
delegate_noop!(Events: ZwlrVirtualPointerManagerV1);
delegate_noop!(Events: ZwlrVirtualPointerV1);
