//! The keyboard layout of the window that is typed in. Each thread has its own layout.

use windows::Win32::UI::Input::KeyboardAndMouse::*;

use super::keys::{Layout, Position};
use crate::backend::windows::window::Window;

/// The language ids of Chinese, Japanese and Korean, where an input method would compose what is
/// typed.
const COMPOSED: [usize; 3] = [0x04, 0x11, 0x12];
/// The flag that makes `ToUnicodeEx` leave a pending dead key alone.
const KEEP_STATE: u32 = 1 << 2;

pub(super) struct WindowLayout(HKL);

impl WindowLayout {
    pub(super) fn of(window: Window) -> Self {
        // SAFETY: it takes a plain number.
        Self(unsafe { GetKeyboardLayout(window.thread()) })
    }
}

impl Layout for WindowLayout {
    fn position(&self, unit: u16) -> Option<Position> {
        // SAFETY: it takes plain numbers.
        match unsafe { VkKeyScanExW(unit, self.0) }.to_le_bytes() {
            [code, level @ (0 | 1)] => {
                Some(Position { code: VIRTUAL_KEY(code.into()), shifted: level == 1 })
            }
            _ => None,
        }
    }

    fn types(&self, Position { code, shifted }: Position, unit: u16) -> bool {
        let (mut state, mut typed) = ([0; 256], [0; 8]);
        state[usize::from(VK_SHIFT.0)] = if shifted { 0x80 } else { 0 };
        // SAFETY: it takes a plain number.
        state[usize::from(VK_CAPITAL.0)] = unsafe { GetKeyState(VK_CAPITAL.0.into()) } as u8 & 1;
        let (code, scan) = (code.0.into(), self.scan_code(code).into());
        // SAFETY: it is told the buffer's length.
        let count =
            unsafe { ToUnicodeEx(code, scan, &state, &mut typed, KEEP_STATE, Some(self.0)) };
        count == 1 && typed[0] == unit && !COMPOSED.contains(&(self.0.0 as usize & 0x3ff))
    }

    fn scan_code(&self, code: VIRTUAL_KEY) -> u16 {
        // SAFETY: it takes plain numbers.
        unsafe { MapVirtualKeyExW(code.0.into(), MAPVK_VK_TO_VSC, Some(self.0)) as u16 }
    }
}
