//! The window manager of a private display. It draws nothing and reparents nothing.

mod ewmh;
mod focus;
mod geometry;

use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    Atom, AtomEnum, ClientMessageEvent, ConnectionExt as _, UnmapNotifyEvent, Window,
};

pub(super) use self::ewmh::ICONIC;
pub(super) use self::focus::give_focus;
pub(super) use self::geometry::position;
use super::hints::Hints;
use super::link::{Link, Outcome};
use super::paint::PaintTracker;
use super::surfaces::observe;
use crate::Rect;
use crate::backend::SurfaceKind;

/// The window manager's state: its clients, and which of them is active.
pub(super) struct Manager {
    /// The managed windows, least recently raised first. `stacking` lifts dialogs over their
    /// parents.
    clients: Vec<Client>,
    active: Option<Window>,
}

/// A top-level window that is managed.
struct Client {
    id: Window,
    parent: Option<Window>,
    /// Whether it can take the focus, which splash screens and invisible helpers cannot.
    focusable: bool,
    iconic: bool,
    /// Whether the next `UnmapNotify` is our own doing.
    unmapping: bool,
    /// Its `_NET_WM_STATE`, less what follows from `iconic` and `active`.
    states: Vec<Atom>,
    /// Where it goes when it is no longer maximised or fullscreen.
    restore: Option<Rect>,
}

impl Manager {
    /// Announces the window manager. The caller must have selected `SubstructureRedirect` on the
    /// root.
    pub(super) fn new(link: &Link) -> Outcome<Self> {
        ewmh::announce(link)?;
        Ok(Self { clients: Vec::new(), active: None })
    }

    pub(super) fn manages(&self, window: Window) -> bool {
        self.client(window).is_some()
    }

    fn client(&self, window: Window) -> Option<&Client> {
        self.clients.iter().find(|client| client.id == window)
    }

    fn client_mut(&mut self, window: Window) -> Option<&mut Client> {
        self.clients.iter_mut().find(|client| client.id == window)
    }

    pub(super) fn handle(
        &mut self,
        link: &Link,
        paint: &mut PaintTracker,
        event: &Event,
    ) -> Outcome {
        match event {
            Event::MapRequest(request) => self.map(link, paint, request.window),
            Event::ConfigureRequest(request) => self.configure(link, paint, request),
            Event::UnmapNotify(unmap) if unmap.event == link.root => {
                self.unmapped(link, paint, unmap)
            }
            Event::DestroyNotify(gone) if gone.event == link.root => {
                self.remove(link, paint, gone.window)
            }
            Event::FocusIn(focus) => self.focus_arrived(link, focus),
            Event::ClientMessage(message) if message.format == 32 => {
                self.handle_message(link, paint, message)
            }
            Event::PropertyNotify(change)
                if change.atom == u32::from(AtomEnum::WM_TRANSIENT_FOR) =>
            {
                self.adopt(change.window, &Hints::read(link, change.window)?);
                self.restack(link, paint)
            }
            _ => Ok(()),
        }
    }

    fn map(&mut self, link: &Link, paint: &mut PaintTracker, window: Window) -> Outcome {
        if self.manages(window) {
            return self.activate(link, paint, window);
        }
        observe(link, window)?;
        let hints = Hints::read(link, window)?;
        let derived = [link.atoms._NET_WM_STATE_FOCUSED, link.atoms._NET_WM_STATE_HIDDEN];
        let focusable = hints.kind == SurfaceKind::Window && !hints.is_helper(link.size);
        self.clients.push(Client {
            id: window,
            parent: None,
            focusable,
            iconic: false,
            unmapping: false,
            states: hints.states.iter().copied().filter(|it| !derived.contains(it)).collect(),
            restore: None,
        });
        self.adopt(window, &hints);
        link.set_words(window, link.atoms._NET_FRAME_EXTENTS, AtomEnum::CARDINAL, &[0; 4])?;
        link.set_words(window, link.atoms._NET_WM_DESKTOP, AtomEnum::CARDINAL, &[0])?;
        self.place_new(link, paint, window, &hints)?;
        self.restack(link, paint)?;
        self.show(link, paint, window, &hints)?;
        if focusable { self.switch_to(link, paint, window) } else { Ok(()) }
    }

    fn show(
        &mut self,
        link: &Link,
        paint: &mut PaintTracker,
        window: Window,
        hints: &Hints,
    ) -> Outcome {
        if let Some(client) = self.client_mut(window) {
            client.iconic = false;
        }
        self.publish_state(link, window)?;
        paint.watch(link, window, hints)?;
        paint.ignoring_damage(link, || Ok(link.conn.map_window(window).map(drop)?))
    }

    /// Records whose dialog `window` is. One that names no window belongs to the active one.
    fn adopt(&mut self, window: Window, hints: &Hints) {
        let named = hints.transient_for.filter(|parent| self.manages(*parent));
        let parent = named.or(self.active.filter(|_| hints.transient_for.is_some()));
        let parent = parent.filter(|parent| !self.lineage(*parent).any(|id| id == window));
        if let Some(client) = self.client_mut(window) {
            client.parent = parent;
        }
    }

    /// `window`, its parent, and so on. `adopt` lets no cycle in.
    fn lineage(&self, window: Window) -> impl Iterator<Item = Window> {
        std::iter::successors(Some(window), |id| self.client(*id)?.parent)
    }

    fn unmapped(
        &mut self,
        link: &Link,
        paint: &mut PaintTracker,
        event: &UnmapNotifyEvent,
    ) -> Outcome {
        const SENT_BY_CLIENT: u8 = 0x80;
        let Some(client) = self.client_mut(event.window) else { return Ok(()) };
        let by_request = event.response_type & SENT_BY_CLIENT != 0;
        if !by_request && std::mem::take(&mut client.unmapping) {
            return Ok(());
        }
        // Unmapping does nothing to a window whose map request we had yet to handle.
        if by_request {
            link.conn.unmap_window(event.window)?;
        }
        link.conn.delete_property(event.window, link.atoms._NET_WM_STATE)?;
        link.set_words(
            event.window,
            link.atoms.WM_STATE,
            link.atoms.WM_STATE,
            &[ewmh::WITHDRAWN, 0],
        )?;
        self.remove(link, paint, event.window)
    }

    fn remove(&mut self, link: &Link, paint: &mut PaintTracker, window: Window) -> Outcome {
        let Some(index) = self.clients.iter().position(|it| it.id == window) else { return Ok(()) };
        let parent = self.clients.remove(index).parent;
        for orphan in self.clients.iter_mut().filter(|client| client.parent == Some(window)) {
            orphan.parent = parent;
        }
        self.publish_clients(link)?;
        self.pass_focus_on(link, paint, window, parent)
    }

    fn iconify(&mut self, link: &Link, paint: &mut PaintTracker, window: Window) -> Outcome {
        let Some(client) = self.client_mut(window).filter(|it| !it.iconic) else { return Ok(()) };
        (client.iconic, client.unmapping) = (true, true);
        let parent = client.parent;
        link.conn.unmap_window(window)?;
        self.publish_state(link, window)?;
        self.pass_focus_on(link, paint, window, parent)
    }

    fn handle_message(
        &mut self,
        link: &Link,
        paint: &mut PaintTracker,
        message: &ClientMessageEvent,
    ) -> Outcome {
        let (atoms, window, data) = (&link.atoms, message.window, message.data.as_data32());
        match message.type_ {
            kind if kind == atoms._NET_REQUEST_FRAME_EXTENTS => {
                link.set_words(window, atoms._NET_FRAME_EXTENTS, AtomEnum::CARDINAL, &[0; 4])
            }
            _ if !self.manages(window) => Ok(()),
            kind if kind == atoms._NET_ACTIVE_WINDOW => self.switch_to(link, paint, window),
            kind if kind == atoms._NET_CLOSE_WINDOW => {
                link.send_protocol(window, atoms.WM_DELETE_WINDOW, link.now()?)
            }
            kind if kind == atoms.WM_CHANGE_STATE && data[0] == ewmh::ICONIC => {
                self.iconify(link, paint, window)
            }
            kind if kind == atoms._NET_WM_STATE => {
                self.change_states(link, window, data[0], [data[1], data[2]])?;
                self.follow_states(link, paint, window)?;
                self.restack(link, paint)
            }
            _ => Ok(()),
        }
    }
}
