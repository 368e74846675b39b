//! Wayland: a private headless sway.
//!
//! ```text
//! app ── relay ── sway ─┬─ link     pixels, input, clipboard
//!                 │     └─ ipc      where windows are, and moving them
//! X app ─── Xwayland ────── x11     what its windows are
//! ```
//!
//! sway counts in logical pixels. Only this file turns them into those of the display.

mod activity;
mod capture;
mod clipboard;
mod compositor;
mod desktop;
mod drag;
mod ipc;
mod layout;
mod link;
mod manager;
mod relay;
mod seat;
mod windows;
mod xwayland;

use std::io;
use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use tokio::io::Interest;
use tokio::net::UnixStream;
use tokio::sync::{Mutex, watch};
use tokio_util::task::AbortOnDropHandle;

use self::activity::Activity;
use self::capture::Capture;
use self::clipboard::Selection;
use self::compositor::Compositor;
use self::desktop::Desktop;
use self::ipc::{Ipc, WindowEvents};
use self::link::Link;
use self::manager::Manager;
use self::relay::Relay;
use self::seat::Seat;
use self::xwayland::{Preparation, unless_gone};
use super::x11::Rootless;
use super::{
    Clip, ClipFormat, Clipboard, Display, Input, InputEvent, Keystroke, PRIVATE_DISPLAY, Repaints,
    Scale, Screen, Served, Surface, WindowId,
};
use super::{FrameClock, InputDevice, Placement, WindowState};
use crate::input::Keysym;
use crate::process::{Access, Scope};
use crate::runtime::{self, lock};
use crate::{Error, Frame, Rect, Result, Size};

const SOCKET_NAME: &str = "wayland-0";

/// The variables that make toolkits prefer Wayland. Those built without it fall back to Xwayland.
const PREFER_WAYLAND: [(&str, &str); 7] = [
    ("WAYLAND_DISPLAY", SOCKET_NAME),
    ("XDG_SESSION_TYPE", "wayland"),
    ("GDK_BACKEND", "wayland,x11"),
    ("QT_QPA_PLATFORM", "wayland;xcb"),
    ("QT_WAYLAND_DISABLE_WINDOWDECORATION", "1"),
    ("MOZ_ENABLE_WAYLAND", "1"),
    ("ELECTRON_OZONE_PLATFORM_HINT", "wayland"),
];

/// The file in a home that gives GTK the settings that an X display would publish itself.
const SETTINGS_FILE: &str = ".config/glib-2.0/settings/keyfile";
const GTK_SETTINGS: &str =
    "[org/gnome/desktop/interface]\ncursor-blink=false\nenable-animations=false\n";

/// Starts a sway whose output is `size` pixels large.
pub(crate) async fn start(scope: &Scope, size: Size, scale: Scale) -> Result<Display> {
    let folder = scope.dir().join("compositor");
    std::fs::create_dir(&folder).map_err(|cause| cannot_write(&folder, cause))?;
    let file = scope.private_home().join(SETTINGS_FILE);
    let written = file.parent().map_or(Ok(()), std::fs::create_dir_all);
    written
        .and_then(|()| std::fs::write(&file, GTK_SETTINGS))
        .map_err(|cause| cannot_write(&file, cause))?;
    let preparation = Preparation::new(&folder)?;
    let compositor = Compositor::start(scope, &folder, size, scale, preparation.as_ref()).await?;

    if preparation.is_some() && compositor.x_display.is_none() {
        scope.warn_at_launch(xwayland::explain_missing_display());
    }
    let socket = scope.runtime_dir().join(SOCKET_NAME);
    let (xwayland, mut access) = match preparation.zip(compositor.x_display) {
        Some((preparation, number)) => {
            preparation.finish(number, scope.dir()).map(|(it, access)| (Some(it), access))?
        }
        None => (None, Access::default()),
    };
    let variables = PREFER_WAYLAND.into_iter().chain(PRIVATE_DISPLAY);
    access.env.extend(variables.map(|(name, value)| (name.into(), value.into())));
    access.paths.push(socket.clone());

    let (link, ipc, window_events) = tokio::try_join!(
        Link::connect(&compositor.socket),
        Ipc::connect(&compositor.ipc_socket),
        WindowEvents::subscribe(&compositor.ipc_socket),
    )?;
    let (activity, logical) = (Activity::default(), scale.to_logical(size.into()).size());
    let relay = Relay::start(&socket, compositor.socket.clone(), logical, scale, activity.clone())?;
    let manager = Mutex::new(Manager::new(logical));
    let desktop = Arc::new(Desktop { link: link.clone(), ipc, relay, xwayland, activity, manager });
    let follower = desktop.clone();
    let following =
        runtime::handle()?.spawn(async move { follower.follow_windows(window_events).await });
    let capture = Capture::new(link.clone(), scale != Scale::default())?;
    let wayland = Arc::new(Wayland {
        seat: Seat::new(&link, size)?.into(),
        picture: Mutex::new(CachedCapture { capture, shows: None }),
        selection: Selection::new(link.clone())?,
        drag_origin: Default::default(),
        _following: AbortOnDropHandle::new(following),
        compositor,
        desktop,
        size,
        scale,
    });
    link.sync().await?;
    Ok(Display {
        clipboard: Some(wayland.clone()),
        drag_source: Some(wayland.clone()),
        placement: Some(wayland.clone()),
        frame_clock: Some(wayland.clone()),
        access,
        holds_back_motion: true,
        knows_modality: false,
        ..Display::new(wayland.clone(), InputDevice::Events(wayland))
    })
}

fn cannot_write(folder: &Path, cause: io::Error) -> Error {
    Error::backend_failed(format!("cannot write to {}: {cause}", folder.display()))
}

/// Makes `socket` wait for its next change. The caller then reads and writes until it would block.
fn forget_readiness(socket: &UnixStream) {
    for interest in [Interest::READABLE, Interest::WRITABLE] {
        let _ = socket.try_io(interest, || Err::<(), _>(io::ErrorKind::WouldBlock.into()));
    }
}

/// A private Wayland display.
struct Wayland {
    compositor: Compositor,
    desktop: Arc<Desktop>,
    seat: std::sync::Mutex<Seat>,
    picture: Mutex<CachedCapture>,
    selection: Selection,
    /// What drags begin on. It is set up for the first of them.
    drag_origin: std::sync::Mutex<Option<Arc<drag::Origin>>>,
    size: Size,
    scale: Scale,
    _following: AbortOnDropHandle<()>,
}

/// The capture, with the state of the display that its last copy shows.
struct CachedCapture {
    capture: Capture,
    /// The counts of all changes, and of those on the X server, when the last copy was begun.
    shows: Option<(u64, Option<u64>)>,
}

impl Wayland {
    async fn current_pixels(&self, area: Rect) -> Result<Frame> {
        let Desktop { link, relay, activity, .. } = &*self.desktop;
        let mut picture = self.picture.lock().await;
        let server = self.desktop.x_server();
        let drawn = match &server {
            Some(server) => unless_gone(server.changes_so_far().await)?,
            None => None,
        };
        relay.catch_up();
        let now = (activity.count(), drawn);
        link.sync().await?;
        if picture.capture.extend_to(area) || picture.shows != Some(now) {
            let before = picture.shows.take();
            // Xwayland holds its drawing back until sway has shown a frame since the last.
            if drawn.is_some() && before.is_none_or(|(_, before)| before != drawn) {
                picture.capture.copy().await?;
                self.sync_xwayland().await?;
            }
            picture.capture.copy().await?;
            picture.shows = Some(now);
        }
        picture.capture.part(area)
    }

    /// Returns once sway has handled our requests, and Xwayland, if it runs, what came of them.
    async fn sync_xwayland(&self) -> Result<()> {
        self.desktop.link.sync().await?;
        if let Some(server) = self.desktop.x_server() {
            self.desktop.link.sync().await?;
            unless_gone(server.sync().await)?;
        }
        Ok(())
    }

    /// The X server, if one of its windows has the keyboard. sway bridges the two clipboards only
    /// then, and in its own time, so the X clipboard is the one to use.
    async fn focused_x_server(&self) -> Result<Option<Arc<Rootless>>> {
        let Some(server) = self.desktop.x_server() else { return Ok(None) };
        let windows = self.desktop.windows().await?;
        Ok(windows.iter().any(|it| it.is_x11 && it.surface.focused).then_some(server))
    }
}

#[async_trait]
impl Screen for Wayland {
    fn size(&self) -> Size {
        self.size
    }

    fn changes(&self) -> watch::Receiver<()> {
        self.desktop.activity.changes()
    }

    async fn surfaces(&self) -> Result<Vec<Surface>> {
        let windows = self.compositor.unless_suspended(self.desktop.windows()).await?;
        let in_pixels = |surface: Surface| Surface {
            bounds: self.scale.to_pixels(surface.bounds),
            outer: self.scale.to_pixels(surface.outer),
            ..surface
        };
        Ok(windows.into_iter().map(|window| in_pixels(window.surface)).collect())
    }

    async fn capture(&self, area: Rect) -> Result<Frame> {
        self.compositor.unless_suspended(self.current_pixels(area)).await
    }

    async fn focus(&self, window: WindowId) -> Result<()> {
        self.compositor.unless_suspended(self.desktop.focus(window)).await?;
        self.compositor.unless_suspended(self.sync_xwayland()).await
    }

    async fn close(&self, window: WindowId) -> Result<bool> {
        self.compositor.unless_suspended(self.desktop.close(window)).await
    }

    async fn round_trip(&self, window: WindowId) -> Result<bool> {
        self.compositor.unless_suspended(self.desktop.round_trip(window)).await
    }

    async fn knock(&self, window: WindowId) -> Result<bool> {
        let Some(server) = self.desktop.x_server() else { return Ok(false) };
        Ok(unless_gone(server.screen().knock(window).await)?.unwrap_or(false))
    }
}

#[async_trait]
impl Input for Wayland {
    async fn keystrokes(&self, symbols: &[Keysym], rebind: bool) -> Result<Vec<Keystroke>> {
        // A Wayland app gets keys and keymaps in one order, but an X app fetches its keymap.
        if let Some(server) = self.desktop.x_server().filter(|_| rebind) {
            self.compositor
                .unless_suspended(async { unless_gone(server.recipient_at_rest().await) })
                .await?;
        }
        lock(&self.seat).keystrokes(symbols, rebind)
    }

    async fn send(&self, events: &[InputEvent]) -> Result<()> {
        let wide = lock(&self.seat).wide_character(events).map(String::from);
        if let Some(text) = wide
            && self.compositor.unless_suspended(self.desktop.insert(&text)).await?
        {
            return Ok(());
        }
        let moves_pixels = {
            let mut seat = lock(&self.seat);
            let was_dragging = seat.is_dragging();
            events.iter().for_each(|event| seat.send(*event));
            was_dragging || seat.is_dragging()
        };
        if moves_pixels {
            self.desktop.activity.note();
        }
        // Waiting for Xwayland also keeps its socket from filling, for which sway would drop it.
        self.compositor.unless_suspended(self.sync_xwayland()).await
    }
}

#[async_trait]
impl Clipboard for Wayland {
    async fn read(&self, format: ClipFormat, max_bytes: usize) -> Result<Option<Clip>> {
        let get = async {
            self.desktop.relay.catch_up();
            match self.focused_x_server().await? {
                Some(server) => server.clipboard().read(format, max_bytes).await,
                None => self.selection.read(format, max_bytes).await,
            }
        };
        self.compositor.unless_suspended(get).await
    }

    async fn write(&self, clip: Clip) -> Result<()> {
        let set = async {
            match self.focused_x_server().await? {
                Some(server) => server.clipboard().write(clip).await,
                None => self.selection.write(clip).await,
            }
        };
        self.compositor.unless_suspended(set).await
    }

    async fn last_served(&self) -> Option<Served> {
        let native = self.compositor.unless_suspended(self.selection.last_served()).await.ok()?;
        let Some(server) = self.desktop.x_server() else { return native };
        let on_x11 = server.clipboard().last_served().await;
        native.into_iter().chain(on_x11).max_by_key(|it| it.at)
    }
}

#[async_trait]
impl Placement for Wayland {
    async fn place(&self, window: WindowId, bounds: Rect) -> Result<()> {
        self.compositor
            .unless_suspended(self.desktop.place(window, self.scale.to_logical(bounds)))
            .await
    }

    async fn set_state(&self, window: WindowId, state: WindowState) -> Result<()> {
        self.compositor.unless_suspended(self.desktop.set_state(window, state)).await
    }
}

#[async_trait]
impl FrameClock for Wayland {
    async fn next_frame(&self) {
        self.desktop.relay.next_frame_callback().await;
    }

    fn take_repaints(&self) -> Repaints {
        match self.desktop.activity.take_repaints() {
            // What X apps draw does not pass through the relay.
            Repaints::Within(areas) if self.desktop.x_server().is_none() => {
                let in_pixels = |(window, area)| (window, self.scale.to_pixels(area));
                Repaints::Within(areas.into_iter().map(in_pixels).collect())
            }
            _ => Repaints::Anywhere,
        }
    }
}
