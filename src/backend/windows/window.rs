//! Queries about a window. Only `answers_within` waits for its app.
//!
//! Windows checks a handle at each use, so a call on a window that has closed merely fails.

use std::time::Duration;

use windows::Win32::Foundation::{HWND, LPARAM, POINT, RECT, WPARAM};
use windows::Win32::Graphics::Dwm::{
    DWMWA_CLOAKED, DWMWA_EXTENDED_FRAME_BOUNDS, DWMWINDOWATTRIBUTE, DwmGetWindowAttribute,
};
use windows::Win32::Graphics::Gdi::GetUpdateRect;
use windows::Win32::UI::WindowsAndMessaging::*;
use windows::core::{BOOL, w};

use super::from_wide;
use crate::{Point, Rect, WindowId};

/// A window's handle, of which only 32 bits count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Window(i32);

impl From<WindowId> for Window {
    fn from(id: WindowId) -> Self {
        Self(u32::try_from(id.0).unwrap_or(0).cast_signed())
    }
}

/// The box around all monitors, in Windows's own coordinates. Those start at the main monitor.
pub(super) fn virtual_screen() -> Rect {
    let metrics = [SM_XVIRTUALSCREEN, SM_YVIRTUALSCREEN, SM_CXVIRTUALSCREEN, SM_CYVIRTUALSCREEN];
    // SAFETY: it takes a constant.
    let [x, y, width, height] = metrics.map(|metric| unsafe { GetSystemMetrics(metric) });
    Rect::new(x, y, width.max(1).cast_unsigned(), height.max(1).cast_unsigned())
}

pub(super) fn to_rect(RECT { left, top, right, bottom }: RECT) -> Rect {
    let length = |from: i32, to: i32| to.saturating_sub(from).max(0).cast_unsigned();
    Rect::new(left, top, length(left, right), length(top, bottom))
}

impl Window {
    pub(super) fn of(handle: HWND) -> Option<Self> {
        (!handle.is_invalid()).then_some(Self(handle.0 as isize as i32))
    }

    pub(super) fn handle(self) -> HWND {
        HWND(self.0 as isize as _)
    }

    pub(super) fn id(self) -> WindowId {
        WindowId(self.0.cast_unsigned().into())
    }

    /// The top-level windows, bottom to top.
    pub(super) fn all() -> Vec<Self> {
        unsafe extern "system" fn add(handle: HWND, list: LPARAM) -> BOOL {
            // SAFETY: `list` is the vector below, which nothing else uses during the call.
            unsafe { &mut *(list.0 as *mut Vec<Window>) }.extend(Window::of(handle));
            true.into()
        }
        let mut all = Vec::<Self>::new();
        // SAFETY: `add` is called only before this returns.
        let _ = unsafe { EnumWindows(Some(add), LPARAM(&raw mut all as isize)) };
        all.reverse();
        all
    }

    /// The top-level window that has the keyboard.
    pub(super) fn foreground() -> Option<Self> {
        // SAFETY: it takes nothing.
        Self::of(unsafe { GetForegroundWindow() })?.root()
    }

    /// The top-level window that would take a click at this point of the virtual screen.
    pub(super) fn at(Point { x, y }: Point) -> Option<Self> {
        // SAFETY: it takes plain numbers.
        Self::of(unsafe { WindowFromPoint(POINT { x, y }) })?.root()
    }

    pub(super) fn root(self) -> Option<Self> {
        // SAFETY: any handle will do.
        Self::of(unsafe { GetAncestor(self.handle(), GA_ROOT) })
    }

    pub(super) fn owner(self) -> Option<Self> {
        // SAFETY: any handle will do.
        Self::of(unsafe { GetWindow(self.handle(), GW_OWNER) }.ok()?)
    }

    /// The dialog of this window that had the keyboard last, or else itself.
    pub(super) fn last_dialog(self) -> Self {
        // SAFETY: any handle will do.
        Self::of(unsafe { GetLastActivePopup(self.handle()) }).unwrap_or(self)
    }

    /// The window in which a UWP app draws, if this is the frame that Windows puts around it.
    pub(super) fn hosted_app(self) -> Option<Self> {
        let class = w!("Windows.UI.Core.CoreWindow");
        // SAFETY: any handle will do, and the name is a constant.
        Self::of(unsafe { FindWindowExW(Some(self.handle()), None, class, None) }.ok()?)
    }

    pub(super) fn has_controls(self) -> bool {
        // SAFETY: any handle will do.
        let first = unsafe { GetWindow(self.handle(), GW_CHILD) };
        first.ok().and_then(Self::of).is_some_and(|child| child.has(WS_VISIBLE))
    }

    /// The control that has the keyboard in this window, or else the window.
    pub(super) fn focus(self) -> Self {
        let mut info =
            GUITHREADINFO { cbSize: size_of::<GUITHREADINFO>() as u32, ..Default::default() };
        // SAFETY: `info` states its size.
        let _ = unsafe { GetGUIThreadInfo(self.thread(), &mut info) };
        Self::of(info.hwndFocus).filter(|focus| focus.root() == Some(self)).unwrap_or(self)
    }

    pub(super) fn thread(self) -> u32 {
        // SAFETY: any handle will do.
        unsafe { GetWindowThreadProcessId(self.handle(), None) }
    }

    pub(super) fn pid(self) -> Option<u32> {
        let mut pid = 0;
        // SAFETY: any handle will do, and `pid` outlives the call.
        unsafe { GetWindowThreadProcessId(self.handle(), Some(&mut pid)) };
        (pid != 0).then_some(pid)
    }

    pub(super) fn exists(self) -> bool {
        self.thread() != 0
    }

    pub(super) fn title(self) -> String {
        let mut units = [0; 1024];
        // SAFETY: it is told the buffer's length.
        unsafe { InternalGetWindowText(self.handle(), &mut units) };
        from_wide(&units)
    }

    pub(super) fn class(self) -> String {
        let mut units = [0; 257];
        // SAFETY: it is told the buffer's length.
        unsafe { GetClassNameW(self.handle(), &mut units) };
        from_wide(&units)
    }

    pub(super) fn style(self) -> WINDOW_STYLE {
        // SAFETY: any handle will do.
        WINDOW_STYLE(unsafe { GetWindowLongW(self.handle(), GWL_STYLE) }.cast_unsigned())
    }

    pub(super) fn extended_style(self) -> WINDOW_EX_STYLE {
        // SAFETY: any handle will do.
        WINDOW_EX_STYLE(unsafe { GetWindowLongW(self.handle(), GWL_EXSTYLE) }.cast_unsigned())
    }

    pub(super) fn has(self, style: WINDOW_STYLE) -> bool {
        self.style().contains(style)
    }

    /// Whether the window is cloaked, which Windows counts as visible but does not draw: it is on
    /// another virtual desktop, or belongs to a suspended app.
    pub(super) fn is_cloaked(self) -> bool {
        self.attribute::<u32>(DWMWA_CLOAKED).is_some_and(|reasons| reasons != 0)
    }

    /// The bounds, with the invisible borders by which the window is resized.
    pub(super) fn outer(self) -> Option<Rect> {
        let mut rect = RECT::default();
        // SAFETY: `rect` outlives the call.
        unsafe { GetWindowRect(self.handle(), &mut rect) }.ok()?;
        Some(to_rect(rect))
    }

    /// The bounds that a person sees, title bar included.
    pub(super) fn frame(self) -> Option<Rect> {
        self.attribute(DWMWA_EXTENDED_FRAME_BOUNDS).map(to_rect).or_else(|| self.outer())
    }

    fn attribute<T: Default>(self, which: DWMWINDOWATTRIBUTE) -> Option<T> {
        let mut value = T::default();
        let (place, size) = ((&raw mut value).cast(), size_of::<T>() as u32);
        // SAFETY: it writes at most `size` bytes, and callers ask for plain numbers.
        unsafe { DwmGetWindowAttribute(self.handle(), which, place, size) }.ok()?;
        Some(value)
    }

    pub(super) fn awaits_painting(self) -> bool {
        // SAFETY: any handle will do. Without erasing, it sends the window nothing.
        unsafe { GetUpdateRect(self.handle(), None, false) }.as_bool()
    }

    /// Whether the window's thread answers an empty message within `max_wait`.
    pub(super) fn answers_within(self, max_wait: Duration) -> bool {
        let millis = max_wait.as_millis().clamp(1, i32::MAX as u128) as u32;
        let (handle, flags) = (self.handle(), SMTO_ERRORONEXIT);
        // SAFETY: the message carries no pointers.
        unsafe { SendMessageTimeoutW(handle, WM_NULL, WPARAM(0), LPARAM(0), flags, millis, None) }.0
            != 0
    }
}
