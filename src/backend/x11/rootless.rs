//! The X server of a Wayland compositor. The compositor manages its windows, shows them and sends
//! them input; only the server can say what they are.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use tokio::sync::watch;
use x11rb::NONE;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::damage::{ConnectionExt as _, Damage, ReportLevel};
use x11rb::protocol::shape::{ConnectionExt as _, SK, SO};
use x11rb::protocol::xproto::{
    AtomEnum, ClipOrdering, ConnectionExt as _, CreateGCAux, GX, GcontextWrapper, Rectangle,
    SubwindowMode, Window,
};

use super::address::{Address, Credentials};
use super::desktop::Desktop;
use super::link::{Outcome, optional};
use super::worker::{WorkerState, answer};
use super::{X11, head_start, native, reach};
use crate::backend::Placement;
use crate::backend::placement::Limits;
use crate::backend::{Clipboard, DragSource, Screen, Surface, WindowId, WindowState};
use crate::process::Access;
use crate::{Point, Result};

/// A display on which a compositor will start its X server.
pub(in crate::backend) struct RootlessDisplay {
    credentials: Credentials,
    number: u16,
}

impl RootlessDisplay {
    /// Writes the file `Xauthority` in `folder`, for the server.
    pub(in crate::backend) fn new(folder: &Path) -> Result<Self> {
        let credentials = Credentials::generate()?;
        credentials.save(folder, 0)?;
        Ok(Self { credentials, number: 0 })
    }

    /// Takes the number that the compositor listens on, and writes the apps' cookie to `folder`.
    pub(in crate::backend) fn assign(&mut self, number: u16, folder: &Path) -> Result<Access> {
        self.number = number;
        let authority = self.credentials.save(folder, number)?;
        Ok(reach(&format!(":{number}"), &Address::local(number), authority))
    }

    pub(in crate::backend) async fn connect(&self) -> Result<Rootless> {
        // What would fail here fails below too, with a better message.
        let _ = head_start::publish_resources(self.number, self.credentials.clone()).await;
        let x11 = X11::open(Address::local(self.number), Some(&self.credentials), None).await?;
        let drawing = watch::Sender::new(());
        let tracker = WindowTracker { drawing: drawing.clone(), ..WindowTracker::default() };
        let begin = |desktop: &mut Desktop| {
            desktop.tracker = Some(tracker);
            super::settings::announce(&desktop.link, crate::backend::Scale::ONE)
        };
        x11.desktop.call(begin).await?;
        Ok(Rootless { x11, drawing })
    }
}

/// An X window under a compositor, with what its app asks of a window manager.
pub(in crate::backend) struct XWindow {
    pub surface: Surface,
    /// Whether it bypasses the window manager, as menus do.
    pub unmanaged: bool,
    pub dialog: bool,
    pub maximised: bool,
    pub limits: Limits,
    pub wanted_origin: Option<Point>,
}

/// A connection to a compositor's X server.
pub(in crate::backend) struct Rootless {
    x11: X11,
    drawing: watch::Sender<()>,
}

impl Rootless {
    pub(in crate::backend) fn placement(&self) -> &dyn Placement {
        &self.x11
    }

    /// The server as a `Screen`, which has no pixels and whose `changes` report only windows.
    pub(in crate::backend) fn screen(&self) -> &dyn Screen {
        &self.x11
    }

    pub(in crate::backend) fn clipboard(&self) -> &dyn Clipboard {
        self.x11.clipboard.as_ref()
    }

    pub(in crate::backend) fn drag_source(&self) -> &dyn DragSource {
        self.x11.clipboard.as_ref()
    }

    pub(in crate::backend) fn is_alive(&self) -> bool {
        self.x11.desktop.is_running()
    }

    /// Signals the first drawing in any window after `x_windows` or `changes_so_far`.
    pub(in crate::backend) fn drawing(&self) -> watch::Receiver<()> {
        self.drawing.subscribe()
    }

    /// Returns once the server has been through its event loop, where it serves the compositor.
    pub(in crate::backend) async fn sync(&self) -> Result<()> {
        self.x11.desktop.call(|it| it.link.sync().and_then(|()| it.link.sync())).await
    }

    /// Returns once the app that has the keyboard has no more use for the keymap as it is.
    pub(in crate::backend) async fn recipient_at_rest(&self) -> Result<()> {
        self.x11.recipient_at_rest().await
    }

    /// A number that grows whenever a window has been drawn in, shown, hidden or moved.
    pub(in crate::backend) async fn changes_so_far(&self) -> Result<u64> {
        self.x11.desktop.call(Desktop::count_changes).await
    }

    /// Every window that is shown, bottom to top.
    pub(in crate::backend) async fn x_windows(&self) -> Result<Vec<XWindow>> {
        let desktop = &self.x11.desktop;
        let (windows, has_unwatched) = desktop.call(Desktop::list_x_windows).await?;
        if has_unwatched {
            answer(desktop.call(Desktop::barrier).await?).await?;
            desktop.call(Desktop::watch_new_windows).await?;
        }
        Ok(windows)
    }

    pub(in crate::backend) async fn set_state(
        &self,
        window: WindowId,
        state: WindowState,
    ) -> Result<()> {
        let window = native(window)?;
        let request = move |desktop: &mut Desktop| {
            super::control::ask_for_state(&desktop.link, window, state)?;
            desktop.barrier()
        };
        answer(self.x11.desktop.call(request).await?).await
    }
}

/// Tracks the positions of the windows on a compositor's X server, and the drawing in them.
#[derive(Default)]
pub(super) struct WindowTracker {
    /// Where each child of the root was until it was shown, and whether it has been.
    origins: HashMap<Window, (Point, bool)>,
    /// The windows of the last listing that are not yet watched, and have stayed shown since.
    unwatched: HashSet<Window>,
    watched: HashMap<Window, Damage>,
    /// Damage objects that are silent until they are emptied.
    spent: Vec<Damage>,
    obsolete: Vec<Damage>,
    count: u64,
    drawing: watch::Sender<()>,
}

impl WindowTracker {
    pub(super) fn observe(&mut self, event: &Event) {
        let at = |x: i16, y: i16| (Point::new(x.into(), y.into()), false);
        match event {
            Event::CreateNotify(new) => drop(self.origins.insert(new.window, at(new.x, new.y))),
            Event::ConfigureNotify(moved) => {
                if !matches!(self.origins.get(&moved.window), Some((_, true))) {
                    self.origins.insert(moved.window, at(moved.x, moved.y));
                }
            }
            Event::MapNotify(map) => self.origins.entry(map.window).or_default().1 = true,
            Event::UnmapNotify(unmap) => {
                self.origins.entry(unmap.window).or_default().1 = false;
                self.unwatched.remove(&unmap.window);
                self.obsolete.extend(self.watched.remove(&unmap.window));
            }
            Event::DestroyNotify(gone) => drop(self.origins.remove(&gone.window)),
            Event::DamageNotify(drawn)
                if self.watched.get(&drawn.drawable) == Some(&drawn.damage) =>
            {
                self.spent.push(drawn.damage);
                self.drawing.send_replace(());
            }
            _ => return,
        }
        self.count += 1;
    }
}

impl Desktop {
    fn count_changes(&mut self) -> Outcome<u64> {
        self.link.sync()?;
        self.pump()?;
        let Some(tracker) = &mut self.tracker else { return Ok(0) };
        let emptied = !tracker.spent.is_empty();
        for damage in tracker.spent.drain(..) {
            self.link.conn.damage_subtract(damage, NONE, NONE)?;
        }
        for damage in tracker.obsolete.drain(..) {
            self.link.conn.damage_destroy(damage)?;
        }
        let count = tracker.count;
        if emptied {
            self.link.sync()?;
        }
        Ok(count)
    }

    /// Lists the windows that are shown, and says whether any of them is not yet watched.
    fn list_x_windows(&mut self) -> Outcome<(Vec<XWindow>, bool)> {
        self.count_changes()?;
        let surfaces = self.surfaces()?;
        let (mut list, mut unwatched) = (Vec::new(), HashSet::new());
        let Some(tracker) = &self.tracker else { return Ok((list, false)) };
        let is_listed = |id: &WindowId| surfaces.iter().any(|surface| surface.id == *id);
        for (window, hints) in self.clients() {
            let Some(surface) = surfaces.iter().find(|it| it.id.0 == u64::from(window)) else {
                continue;
            };
            // The compositor may stack a window over its own dialog.
            let named = hints.transient_for.map(|parent| WindowId(parent.into())).filter(is_listed);
            let parent = named.filter(|_| !hints.override_redirect).or(surface.parent);
            let origin = tracker.origins.get(&window).map(|(origin, _)| *origin);
            list.push(XWindow {
                surface: Surface { parent, ..surface.clone() },
                unmanaged: hints.override_redirect,
                dialog: hints.dialog,
                maximised: hints.states.contains(&self.link.atoms._NET_WM_STATE_MAXIMIZED_VERT),
                limits: hints.limits,
                wanted_origin: origin.filter(|_| hints.positioned),
            });
            unwatched.extend((!tracker.watched.contains_key(&window)).then_some(window));
        }
        let has_unwatched = !unwatched.is_empty();
        self.tracker.iter_mut().for_each(|tracker| tracker.unwatched.clone_from(&unwatched));
        Ok((list, has_unwatched))
    }

    fn watch_new_windows(&mut self) -> Outcome {
        let unwatched = self.tracker.as_mut().map(|tracker| std::mem::take(&mut tracker.unwatched));
        unwatched.into_iter().flatten().try_for_each(|window| self.watch_window(window))
    }

    /// Starts to watch a window that the compositor has heard of, and has Xwayland send it again.
    ///
    /// If its first picture overtook the news of the window, wlroots waits for a second commit, and
    /// Xwayland for the first to be shown. Xwayland 22 ends its wait when commits are allowed anew.
    /// Xwayland 24 does not, but commits whenever an input shape is set, even to what it was.
    fn watch_window(&mut self, window: Window) -> Outcome {
        let (link, conn) = (&self.link, &self.link.conn);
        let Some(tracker) = &mut self.tracker else { return Ok(()) };
        let damage = conn.generate_id()?;
        conn.damage_create(damage, window, ReportLevel::NON_EMPTY)?;
        tracker.watched.insert(window, damage);
        let redraw = || {
            for allowed in [0, 1] {
                let property = link.atoms._XWAYLAND_ALLOW_COMMITS;
                link.set_words(window, property, AtomEnum::CARDINAL, &[allowed])?;
            }
            conn.shape_rectangles(SO::UNION, SK::INPUT, ClipOrdering::UNSORTED, window, 0, 0, &[])?;
            let aux = CreateGCAux::new().function(GX::NOOP);
            let aux = aux.subwindow_mode(SubwindowMode::INCLUDE_INFERIORS);
            let context = GcontextWrapper::create_gc(conn, window, &aux)?;
            let all = Rectangle { x: 0, y: 0, width: 0x7fff, height: 0x7fff };
            conn.poly_fill_rectangle(window, context.gcontext(), &[all])?;
            Ok(())
        };
        optional(self.paint.ignoring_damage(link, redraw)).map(drop)
    }
}
