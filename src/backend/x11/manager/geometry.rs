//! Where the window manager puts windows.

use x11rb::protocol::xproto::{
    CONFIGURE_NOTIFY_EVENT, ConfigWindow, ConfigureNotifyEvent, ConfigureRequestEvent,
    ConfigureWindowAux, ConnectionExt as _, EventMask, StackMode, Window,
};

use super::Manager;
use crate::Rect;
use crate::backend::SurfaceKind;
use crate::backend::placement::{centered, fit};
use crate::backend::x11::hints::Hints;
use crate::backend::x11::link::{Link, Outcome, coordinate, extent, optional};
use crate::backend::x11::paint::PaintTracker;

/// The request that gives a window the client area `outer`.
pub(in crate::backend::x11) fn position(outer: Rect) -> ConfigureWindowAux {
    ConfigureWindowAux::new()
        .x(i32::from(coordinate(outer.x)))
        .y(i32::from(coordinate(outer.y)))
        .width(u32::from(extent(outer.width)))
        .height(u32::from(extent(outer.height)))
        .border_width(0)
}

/// Moves the window, and confirms it even if nothing changed: Tk waits for that.
fn put(link: &Link, paint: &mut PaintTracker, window: Window, outer: Rect) -> Outcome {
    paint.ignoring_damage(link, || {
        Ok(link.conn.configure_window(window, &position(outer)).map(drop)?)
    })?;
    let confirmation = ConfigureNotifyEvent {
        response_type: CONFIGURE_NOTIFY_EVENT,
        event: window,
        window,
        x: coordinate(outer.x),
        y: coordinate(outer.y),
        width: extent(outer.width),
        height: extent(outer.height),
        ..Default::default()
    };
    link.conn.send_event(false, window, EventMask::STRUCTURE_NOTIFY, confirmation)?;
    Ok(())
}

impl Manager {
    /// Places a window that is about to be mapped.
    ///
    /// A main window goes to the top-left corner, which leaves most room for its popups, and a
    /// dialog over its parent, unless the app chose a position.
    pub(super) fn place_new(
        &mut self,
        link: &Link,
        paint: &mut PaintTracker,
        window: Window,
        hints: &Hints,
    ) -> Outcome {
        if hints.is_helper(link.size) {
            return put(link, paint, window, hints.outer);
        }
        let size = hints.bounds().size();
        let parent = self.client(window).and_then(|client| client.parent);
        let visible = match parent.or(self.active.filter(|_| hints.dialog)) {
            _ if hints.positioned => hints.bounds(),
            Some(parent) => {
                let parent = optional(Hints::read(link, parent))?;
                centered(size, parent.map_or(link.size.into(), |parent| parent.bounds()))
            }
            None if hints.kind == SurfaceKind::Window => size.into(),
            None => hints.bounds(),
        };
        let outer = fit(hints.shadow.surround(visible), hints.shadow, hints.limits, link.size);
        put(link, paint, window, self.apply_states(link, window, outer))
    }

    pub(super) fn configure(
        &mut self,
        link: &Link,
        paint: &mut PaintTracker,
        request: &ConfigureRequestEvent,
    ) -> Outcome {
        let window = request.window;
        let Some(client) = self.client(window) else {
            let aux = ConfigureWindowAux::from_configure_request(request).sibling(None);
            link.conn.configure_window(window, &aux)?;
            return Ok(());
        };
        let (stretched, was_focusable) = (client.restore.is_some(), client.focusable);
        let asks = |part| request.value_mask.contains(part);
        let mut hints = Hints::read(link, window)?;
        let old = hints.outer;
        if !stretched {
            hints.outer = Rect {
                x: if asks(ConfigWindow::X) { request.x.into() } else { old.x },
                y: if asks(ConfigWindow::Y) { request.y.into() } else { old.y },
                width: if asks(ConfigWindow::WIDTH) { request.width.into() } else { old.width },
                height: if asks(ConfigWindow::HEIGHT) { request.height.into() } else { old.height },
            };
        }
        let helper = hints.is_helper(link.size);
        if hints.outer != old && !helper {
            hints.outer = fit(hints.outer, hints.shadow, hints.limits, link.size);
        }
        put(link, paint, window, hints.outer)?;
        if !was_focusable && !helper && hints.kind == SurfaceKind::Window {
            self.client_mut(window).into_iter().for_each(|client| client.focusable = true);
            return self.switch_to(link, paint, window);
        }
        match request.stack_mode {
            _ if !asks(ConfigWindow::STACK_MODE) => Ok(()),
            StackMode::ABOVE => self.raise(link, paint, window),
            StackMode::BELOW => {
                self.clients.sort_by_key(|client| client.id != window);
                self.restack(link, paint)
            }
            _ => Ok(()),
        }
    }

    /// Gives the window exactly the client area `outer`, even off the display.
    pub(in crate::backend::x11) fn place(
        &mut self,
        link: &Link,
        paint: &mut PaintTracker,
        window: Window,
        outer: Rect,
    ) -> Outcome {
        let atoms = &link.atoms;
        let stretching = [
            atoms._NET_WM_STATE_FULLSCREEN,
            atoms._NET_WM_STATE_MAXIMIZED_HORZ,
            atoms._NET_WM_STATE_MAXIMIZED_VERT,
        ];
        if let Some(client) = self.client_mut(window)
            && client.restore.take().is_some()
        {
            client.states.retain(|state| !stretching.contains(state));
            self.publish_state(link, window)?;
        }
        put(link, paint, window, outer)
    }

    pub(super) fn follow_states(
        &mut self,
        link: &Link,
        paint: &mut PaintTracker,
        window: Window,
    ) -> Outcome {
        let outer = Hints::read(link, window)?.outer;
        put(link, paint, window, self.apply_states(link, window, outer))
    }

    /// Where a window that is now at `outer` belongs, given its states.
    fn apply_states(&mut self, link: &Link, window: Window, outer: Rect) -> Rect {
        let Some(client) = self.client_mut(window) else { return outer };
        let atoms = &link.atoms;
        let fullscreen = client.states.contains(&atoms._NET_WM_STATE_FULLSCREEN);
        let wide = fullscreen || client.states.contains(&atoms._NET_WM_STATE_MAXIMIZED_HORZ);
        let tall = fullscreen || client.states.contains(&atoms._NET_WM_STATE_MAXIMIZED_VERT);
        let mut area = client.restore.unwrap_or(outer);
        client.restore = (wide || tall).then_some(area);
        if wide {
            (area.x, area.width) = (0, link.size.width);
        }
        if tall {
            (area.y, area.height) = (0, link.size.height);
        }
        area
    }
}
