//! Listing, selecting and arranging windows.

use super::{Call, Session};
use crate::op::windows::{ArrangeWindow, ListWindows, SelectWindow, WindowOp};
use crate::{Outcome, Rect, Window, WindowId};

impl Session {
    /// The app's windows, bottom to top. Popups are part of their window and are not listed.
    #[track_caller]
    pub fn list_windows(&self) -> Call<Vec<Window>> {
        self.plain(ListWindows {})
    }

    /// Raises and focuses a window, and makes it the active one.
    ///
    /// ```no_run
    /// # let app = glass::Launch::new("app").start().run()?;
    /// for window in app.list_windows().run()? {
    ///     if window.title == "Settings" {
    ///         app.select_window(window.id).run()?;
    ///     }
    /// }
    /// # Ok::<(), glass::Error>(())
    /// ```
    #[track_caller]
    pub fn select_window(&self, id: WindowId) -> Call<Outcome> {
        self.plain(SelectWindow { id })
    }

    /// The active window's place on the display.
    #[track_caller]
    pub fn geometry(&self) -> Call<Rect> {
        self.plain(ArrangeWindow { op: WindowOp::Geometry, ..ArrangeWindow::default() })
            .map(|outcome| outcome.window.unwrap_or_default())
    }

    /// Moves the active window to `x`, `y` of the display.
    #[track_caller]
    pub fn move_window(&self, x: i32, y: i32) -> Call<Outcome> {
        let (op, x, y) = (WindowOp::Move, Some(x), Some(y));
        self.plain(ArrangeWindow { op, x, y, ..ArrangeWindow::default() })
    }

    /// Resizes the active window. [`Outcome::window`] is what its own size limits made of that.
    #[track_caller]
    pub fn resize_window(&self, width: u32, height: u32) -> Call<Outcome> {
        let (op, width, height) = (WindowOp::Resize, Some(width), Some(height));
        self.plain(ArrangeWindow { op, width, height, ..ArrangeWindow::default() })
    }

    /// Asks the active window to close. [`Outcome::window`] is `None` if it did.
    #[track_caller]
    pub fn close_window(&self) -> Call<Outcome> {
        self.plain(ArrangeWindow { op: WindowOp::Close, ..ArrangeWindow::default() })
    }

    /// Maximises the active window.
    #[track_caller]
    pub fn maximize_window(&self) -> Call<Outcome> {
        self.plain(ArrangeWindow { op: WindowOp::Maximize, ..ArrangeWindow::default() })
    }

    /// Minimises the active window. It is then not listed.
    #[track_caller]
    pub fn minimize_window(&self) -> Call<Outcome> {
        self.plain(ArrangeWindow { op: WindowOp::Minimize, ..ArrangeWindow::default() })
    }

    /// Puts the active window in full screen.
    #[track_caller]
    pub fn fullscreen_window(&self) -> Call<Outcome> {
        self.plain(ArrangeWindow { op: WindowOp::Fullscreen, ..ArrangeWindow::default() })
    }

    /// Gives the active window its usual size again, or with none brings back the last to be minimised.
    #[track_caller]
    pub fn restore_window(&self) -> Call<Outcome> {
        self.plain(ArrangeWindow { op: WindowOp::Restore, ..ArrangeWindow::default() })
    }
}
