//! Windows and pixels.

use std::sync::Arc;

use async_trait::async_trait;
use tokio::sync::watch;

use super::{InputLock, Repaints};
use crate::{Error, Frame, Rect, Result, Size, WindowId};

/// What a mapped surface is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SurfaceKind {
    /// A main window or a dialog.
    Window,
    /// A splash screen.
    Splash,
    /// A menu or drop-down, which counts as part of the window that opened it.
    Popup,
    /// A tooltip or drag icon: drawn, but it takes no input.
    Tooltip,
}

/// Something that is shown on the display.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Surface {
    pub id: WindowId,
    pub kind: SurfaceKind,
    pub title: String,
    pub class: String,
    /// The owning process, as this process numbers it.
    pub pid: Option<u32>,
    /// The visible part: no client-side shadow, and no frame of a window manager.
    pub bounds: Rect,
    /// The whole client area, shadow included.
    pub outer: Rect,
    /// The window that this one is a dialog or popup of.
    pub parent: Option<WindowId>,
    pub modal: bool,
    pub focused: bool,
    /// Whether the app has drawn into it since it appeared.
    pub painted: bool,
}

pub(in crate::backend) fn window_gone() -> Error {
    Error::not_found("the window has closed; list the windows again")
}

/// The windows and pixels of a display.
#[async_trait]
pub(crate) trait Screen: Send + Sync {
    /// The size of the display.
    fn size(&self) -> Size;

    /// Signals when pixels may have changed, when surfaces change, and when the display dies.
    /// A change after any `capture` or `surfaces` call is always signalled.
    fn changes(&self) -> watch::Receiver<()>;

    /// Lists every surface that is shown, bottom to top, as of this call.
    async fn surfaces(&self) -> Result<Vec<Surface>>;

    /// Captures the current pixels of `area`, which is not empty and lies on the display.
    async fn capture(&self, area: Rect) -> Result<Frame>;

    /// Raises the window and returns once it has the keyboard.
    async fn focus(&self, window: WindowId) -> Result<()>;

    /// Asks the window to close, as its close button does. Returns false if it takes no such
    /// request.
    async fn close(&self, window: WindowId) -> Result<bool>;

    /// Waits until the window's event loop has handled all input sent so far, and returns true.
    ///
    /// Returns false if the window cannot be asked that, or goes away. Waits for as long as the app
    /// is known to be frozen.
    async fn round_trip(&self, window: WindowId) -> Result<bool>;

    /// Like `round_trip`, but the app may only have read the input, and handle it straight after.
    async fn ping(&self, window: WindowId) -> Result<bool> {
        self.round_trip(window).await
    }

    /// Asks a window that takes no `round_trip` whether its event loop runs. Returns false if it is
    /// not known to answer that, and otherwise waits for the answer.
    async fn knock(&self, _window: WindowId) -> Result<bool> {
        Ok(false)
    }
}

/// Moves and resizes windows.
#[async_trait]
pub(crate) trait Placement: Send + Sync {
    /// Asks for the window's visible part to become `bounds`; its size limits may win.
    /// Returns once the request has been handled.
    async fn place(&self, window: WindowId, bounds: Rect) -> Result<()>;

    /// Asks for the window to be shown in this way, and returns once the request has been handled.
    /// `Screen::focus` brings back one that is minimised.
    async fn set_state(&self, window: WindowId, state: WindowState) -> Result<()>;
}

/// How a window is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WindowState {
    Normal,
    Maximised,
    Minimised,
    Fullscreen,
}

/// A display that tells apps when to draw, and is told by them where they have.
#[async_trait]
pub(crate) trait FrameClock: Send + Sync {
    /// Returns once the active window has been given its turn to draw, if it is waiting for that.
    /// Waits for as long as the display is frozen.
    async fn next_frame(&self);

    /// Takes the areas that may have changed between the last call and the latest
    /// `Screen::surfaces`. There is one caller: the tree's mirror.
    fn take_repaints(&self) -> Repaints;
}

/// A box on the display, which stays until this is dropped.
pub(crate) type DrawnBox = Box<dyn Send + Sync>;

/// Draws over the windows of a display that somebody may be watching.
#[async_trait]
pub(crate) trait Overlay: Send + Sync {
    /// Draws a box around `area`. It takes no input.
    async fn draw_box(self: Arc<Self>, area: Rect) -> Result<DrawnBox>;
}

/// Tells whether a surface is the app's.
pub(crate) type SurfaceFilter = Arc<dyn Fn(&Surface) -> bool + Send + Sync>;

/// A desktop on which sessions of other processes, and the user, work at the same time.
#[async_trait]
pub(crate) trait SharedDesktop: Send + Sync {
    /// Sets which surfaces are the app's from now on. Input and the tree ignore all others.
    fn claim(&self, filter: SurfaceFilter);

    /// The windows that `Screen::surfaces` last left out as minimised.
    fn minimised(&self) -> Vec<Surface>;

    /// Waits until no session of any process is sending input.
    async fn lock_input(&self) -> Result<InputLock>;
}

/// The place where a display names its accessibility bus to apps.
#[cfg(target_os = "linux")]
#[async_trait]
pub(crate) trait BusSetting: Send + Sync {
    /// Publishes this bus, unless the display is shared. Returns false if the display goes on
    /// naming another.
    async fn announce(&self, bus_address: &str) -> Result<bool>;

    /// The address of the bus that the display names.
    async fn address(&self) -> Option<String>;
}
