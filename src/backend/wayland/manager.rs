//! The rules for placing windows. sway puts each in the middle, whatever its size; the rules here
//! are those of a private X display. All lengths are logical pixels.

use std::collections::HashMap;

use super::windows::{Managed, Window};
use crate::backend::placement::{Margins, centered, fit};
use crate::backend::{Surface, SurfaceKind};
use crate::{Rect, Size, WindowId};

/// Decides where each window belongs.
pub(super) struct Manager {
    screen: Size,
    known: HashMap<WindowId, Placement>,
    /// The windows that are in sway's scratchpad, each with its container and where it was.
    minimised: HashMap<WindowId, (u64, Placement)>,
    /// The window that had the keyboard before the newest one opened.
    active: Option<WindowId>,
}

/// The last known placement of a window.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    frame: Rect,
    /// Where it goes when it is no longer maximised.
    restore: Option<Rect>,
    /// Whether a caller has placed it, perhaps off the display on purpose.
    pinned: bool,
}

impl Manager {
    pub(super) fn new(screen: Size) -> Self {
        Self { screen, known: HashMap::new(), minimised: HashMap::new(), active: None }
    }

    /// Where the frame of `window`, one of `all`, belongs, and what to `record` once it is there.
    pub(super) fn decide(&self, window: &Window, all: &[Window]) -> Option<(Rect, Placement)> {
        let managed = window.managed.as_ref().filter(|it| !it.fullscreen)?;
        let (frame, shadow) = (managed.frame, window.shadow());
        let on_screen = |frame| fit(frame, shadow, managed.limits, self.screen);
        let Some(mut known) = self.known.get(&window.surface.id).copied() else {
            let opening = on_screen(shadow.surround(self.opening(&window.surface, managed, all)));
            let restore = managed.maximised.then_some(opening);
            let target = if managed.maximised { self.screen.into() } else { opening };
            return Some((target, Placement { frame: target, restore, pinned: false }));
        };
        // sway puts an X window back in the middle whenever its app asks for a size or place.
        let middle = centered(frame.size(), self.screen.into());
        let recentred = window.is_x11
            && frame.origin() != known.frame.origin()
            && frame.x.abs_diff(middle.x).max(frame.y.abs_diff(middle.y)) <= 1;
        let target = match known.restore {
            _ if managed.resizing => return None,
            None if managed.maximised => {
                known.restore = Some(known.frame);
                self.screen.into()
            }
            Some(_) if managed.maximised => Rect::at(known.frame.origin(), frame.size()),
            Some(restore) => {
                known.restore = None;
                on_screen(if window.is_x11 {
                    restore
                } else {
                    Rect::at(restore.origin(), frame.size())
                })
            }
            None if recentred => on_screen(Rect::at(known.frame.origin(), frame.size())),
            None if frame.size() != known.frame.size() && !known.pinned => on_screen(frame),
            None => frame,
        };
        // An app that will not shrink is asked only once for each size that it takes.
        let size = if window.is_x11 { target.size() } else { frame.size() };
        Some((target, Placement { frame: Rect::at(target.origin(), size), ..known }))
    }

    /// Where a new window opens: a main window in the top-left corner, and a dialog over its
    /// parent.
    fn opening(&self, surface: &Surface, managed: &Managed, all: &[Window]) -> Rect {
        let size = surface.bounds.size();
        let parent = surface.parent.or(self.active.filter(|_| managed.dialog));
        let parent = all.iter().find(|it| Some(it.surface.id) == parent);
        match (managed.wanted_origin, parent) {
            (Some(origin), _) => surface.bounds.offset(origin.relative_to(managed.frame.origin())),
            (None, Some(parent)) => centered(size, parent.surface.bounds),
            (None, None) if surface.kind == SurfaceKind::Window => size.into(),
            (None, None) => surface.bounds,
        }
    }

    pub(super) fn record(&mut self, window: WindowId, known: Placement) {
        self.known.insert(window, known);
    }

    /// Leaves the window where a caller has put it.
    pub(super) fn pin(&mut self, window: WindowId, frame: Rect) {
        self.known.insert(window, Placement { frame, restore: None, pinned: true });
    }

    pub(super) fn minimise(&mut self, window: WindowId, container: u64) {
        self.minimised.extend(self.known.get(&window).map(|known| (window, (container, *known))));
    }

    /// The container and the frame of a window that was minimised, and is now to be shown.
    pub(super) fn unminimise(&mut self, window: WindowId) -> Option<(u64, Rect)> {
        let (container, known) = self.minimised.remove(&window)?;
        self.record(window, known);
        Some((container, known.frame))
    }

    /// Takes note of what is shown, once all of it is in place.
    pub(super) fn settle(&mut self, all: &[Window]) {
        self.known.retain(|id, _| all.iter().any(|window| window.surface.id == *id));
        self.active = all.iter().find(|it| it.surface.focused).map(|it| it.surface.id);
    }
}

impl Window {
    /// The margins between the window's frame and its visible part.
    pub(super) fn shadow(&self) -> Margins {
        let frame = self.managed.as_ref().map_or(self.surface.bounds, |managed| managed.frame);
        Margins::between(frame, self.surface.bounds)
    }
}
