//! Joins sway's tree with what the relay and the X server know, in logical pixels.

use super::ipc::Container;
use super::relay::{Outline, Toplevel};
use crate::backend::placement::Limits;
use crate::backend::x11::XWindow;
use crate::backend::{Surface, SurfaceKind};
use crate::{Point, Rect};

/// A surface, with what it takes to manage it.
#[derive(Clone, Debug)]
pub(super) struct Window {
    pub surface: Surface,
    /// Its state in sway, or `None` for popups and the other surfaces that sway leaves to their
    /// app.
    pub managed: Option<Managed>,
    pub is_x11: bool,
}

/// The state of a window that sway manages.
#[derive(Clone, Debug)]
pub(super) struct Managed {
    pub container: u64,
    /// What sway moves and sizes: an X window's shadow is part of it.
    pub frame: Rect,
    /// The limits on the size of `frame`.
    pub limits: Limits,
    pub fullscreen: bool,
    pub maximised: bool,
    pub resizing: bool,
    /// Whether it is a dialog even if it names no parent.
    pub dialog: bool,
    /// Where its app wanted `frame` to open.
    pub wanted_origin: Option<Point>,
}

/// Everything that is shown, bottom to top.
pub(super) fn join(
    tree: &[Container],
    toplevels: &[Toplevel],
    x_windows: &[XWindow],
) -> Vec<Window> {
    let (mut windows, mut popups) = (Vec::new(), Vec::new());
    for container in tree {
        let x_id = container.window.map(u64::from);
        if let Some(x_window) =
            x_windows.iter().find(|x_window| Some(x_window.surface.id.0) == x_id)
        {
            windows.push(managed_x_window(container, x_window));
        } else if let Some(toplevel) =
            toplevels.iter().find(|it| container.app_id == Some(it.id.to_string()))
        {
            let window = native(container, toplevel);
            popups.extend(native_popups(&window.surface, toplevel));
            windows.push(window);
        }
    }
    let unmanaged = x_windows.iter().filter(|x_window| x_window.unmanaged);
    for surface in unmanaged.map(|x_window| x_window.surface.clone()) {
        if surface.focused {
            windows.iter_mut().for_each(|window| window.surface.focused = false);
        }
        popups.push(Window { surface, managed: None, is_x11: true });
    }
    windows.extend(popups);
    windows
}

fn managed_x_window(container: &Container, x_window: &XWindow) -> Window {
    // The X server hears of a move only after sway has made it.
    let shift = container.rect.origin().relative_to(x_window.surface.outer.origin());
    let surface = Surface {
        bounds: x_window.surface.bounds.offset(shift),
        outer: x_window.surface.outer.offset(shift),
        focused: container.focused,
        ..x_window.surface.clone()
    };
    let managed = Managed {
        container: container.id,
        frame: surface.outer,
        limits: x_window.limits,
        fullscreen: container.is_fullscreen(),
        maximised: x_window.maximised,
        resizing: surface.outer.size() != container.rect.size(),
        dialog: x_window.dialog,
        wanted_origin: x_window.wanted_origin,
    };
    Window { surface, managed: Some(managed), is_x11: true }
}

fn native(container: &Container, toplevel: &Toplevel) -> Window {
    let Outline { bounds, outer } = toplevel.outline;
    let origin = container.rect.origin();
    let surface = Surface {
        id: toplevel.id,
        kind: SurfaceKind::Window,
        title: toplevel.title.clone(),
        class: toplevel.app_id.clone(),
        pid: toplevel.pid,
        bounds: bounds.offset(origin),
        outer: outer.offset(origin),
        parent: toplevel.parent,
        modal: toplevel.modal,
        focused: container.focused,
        // A Wayland window appears with its first picture.
        painted: true,
    };
    let managed = Managed {
        container: container.id,
        frame: surface.bounds,
        limits: toplevel.limits,
        fullscreen: container.is_fullscreen(),
        maximised: toplevel.maximised,
        resizing: toplevel.resizing,
        dialog: toplevel.modal,
        wanted_origin: None,
    };
    Window { surface, managed: Some(managed), is_x11: false }
}

fn native_popups(window: &Surface, toplevel: &Toplevel) -> impl Iterator<Item = Window> {
    toplevel.popups.iter().map(|popup| {
        let surface = Surface {
            id: popup.id,
            kind: popup.kind,
            title: String::new(),
            bounds: popup.outline.bounds.offset(window.bounds.origin()),
            outer: popup.outline.outer.offset(window.bounds.origin()),
            parent: Some(popup.parent),
            modal: false,
            focused: false,
            ..window.clone()
        };
        Window { surface, managed: None, is_x11: false }
    })
}
