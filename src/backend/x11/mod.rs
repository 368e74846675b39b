//! X11: a private Xvfb, or an existing display.
//!
//! Each display has two connections, each owned by a [`Worker`] thread: the [`Desktop`] and the
//! clipboard. Neither is ever opened again, since a dead display's number may be reused.

mod address;
mod atoms;
mod capture;
mod clipboard;
mod composite;
mod control;
mod desktop;
mod head_start;
mod hints;
mod input;
mod keyboard;
mod link;
mod manager;
mod overlay;
mod paint;
mod rootless;
mod server;
mod settings;
mod shm;
mod surfaces;
#[cfg(test)]
mod tests;
mod text;
mod users_display;
mod worker;

use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::Duration;

use async_trait::async_trait;
use tokio::sync::{Mutex, watch};
use x11rb::protocol::xproto::{AtomEnum, ConnectionExt as _, Window};

use self::address::{Address, Credentials};
use self::clipboard::Selection;
use self::desktop::Desktop;
use self::link::Fault;
pub(super) use self::rootless::{Rootless, RootlessDisplay, XWindow};
use self::server::Server;
pub(super) use self::server::hold_lockless_displays;
pub(super) use self::users_display::UsersDisplay;
use self::worker::{Worker, answer};
use super::{BusSetting, InputDevice, Placement, WindowState};
use super::{
    Display, Input, InputEvent, Keystroke, PRIVATE_DISPLAY, Scale, Screen, Surface, WindowId,
    progress,
};
use crate::input::Keysym;
use crate::process::{Access, Scope};
use crate::{Frame, Rect, Result, Size};

/// The variables that keep toolkits off Wayland.
const USE_X11: [(&str, &str); 8] = [
    ("XDG_SESSION_TYPE", "x11"),
    ("GDK_BACKEND", "x11"),
    ("QT_QPA_PLATFORM", "xcb"),
    ("SDL_VIDEODRIVER", "x11"),
    ("CLUTTER_BACKEND", "x11"),
    ("WINIT_UNIX_BACKEND", "x11"),
    ("MOZ_ENABLE_WAYLAND", "0"),
    ("ELECTRON_OZONE_PLATFORM_HINT", "x11"),
];

/// Starts an Xvfb of `size` and manages its windows.
pub(crate) async fn start(scope: &Scope, size: Size, scale: Scale) -> Result<Display> {
    let server = Server::start(scope, size).await?;
    let (address, authority) = (server.address.clone(), server.authority.clone());
    let mut access = access(&format!(":{}", address.number), &address, authority);
    access.env.extend(PRIVATE_DISPLAY.map(|(name, value)| (name.into(), value.into())));
    let credentials = server.credentials.clone();
    let x11 = Arc::new(X11::open(address, Some(&credentials), Some(server)).await?);
    if scale != Scale::ONE {
        x11.desktop.call(move |desktop| settings::announce(&desktop.link, scale)).await?;
    }
    Ok(x11.display(access))
}

/// Uses the existing display `name`, with or without a window manager.
pub(crate) async fn connect(scope: &Scope, name: &str) -> Result<Display> {
    let x11 = X11::shared(Address::parse(name)?, None).await;
    let x11 = x11.map_err(|error| error.context(format_args!("display {name}")))?;
    let authority = x11.credentials.save(scope.dir(), x11.address.number)?;
    let access = access(name, &x11.address, authority);
    Ok(x11.display(access))
}

fn access(name: &str, address: &Address, authority: PathBuf) -> Access {
    let mut access = reach(name, address, authority);
    access.env.extend(USE_X11.map(|(name, value)| (name.into(), value.into())));
    access
}

/// The access that lets an app connect, without making it prefer X11.
fn reach(name: &str, address: &Address, authority: PathBuf) -> Access {
    let mut access = Access::default();
    access.env.insert("DISPLAY".into(), name.into());
    access.env.insert("XAUTHORITY".into(), authority.clone().into());
    access.paths.extend(address.socket_file());
    access.paths.push(authority);
    access
}

/// One X display: the workers of its two connections, and its server if it is private.
struct X11 {
    desktop: Worker<Desktop>,
    clipboard: Arc<Worker<Selection>>,
    changes: watch::Sender<()>,
    input_lock: Arc<Mutex<()>>,
    size: Size,
    address: Address,
    credentials: Credentials,
    /// The server, for a private display.
    server: Option<Server>,
}

/// A window's answer to a ping.
struct Pong {
    /// Its process, if that is known.
    pid: Option<u32>,
}

impl X11 {
    /// Pings a window, and waits for its answer. Returns `None` if it takes no pings.
    async fn exchange_ping(&self, window: WindowId) -> Result<Option<Pong>> {
        let Ok(window) = native(window) else { return Ok(None) };
        let Some(ping) = self.desktop.call(move |desktop| desktop.ping(window)).await? else {
            return Ok(None);
        };
        Ok(answer(ping.pong).await?.then_some(Pong { pid: ping.pid }))
    }

    /// Opens both connections, with this process's credentials unless others are given.
    async fn open(
        address: Address,
        credentials: Option<&Credentials>,
        server: Option<Server>,
    ) -> Result<Self> {
        let private = server.is_some();
        let main = address.dial(credentials).await?;
        let credentials = main.credentials.clone();
        let second = address.dial(Some(&credentials)).await?;
        let changes = watch::Sender::new(());
        let signal = changes.clone();
        let (desktop, clipboard) = tokio::try_join!(
            Worker::spawn("glass-x11", main, move |link| Desktop::new(link, private, signal)),
            Worker::spawn("glass-clipboard", second, Selection::new),
        )?;
        let size = desktop.call(|desktop| Ok(desktop.link.size)).await?;
        let (clipboard, input_lock) = (Arc::new(clipboard), Arc::default());
        Ok(Self { desktop, clipboard, changes, input_lock, size, address, credentials, server })
    }

    /// Returns the open connections to `address`, or opens them.
    ///
    /// Sessions on one display share its connections, and so its input lock and spare keys.
    async fn shared(address: Address, credentials: Option<&Credentials>) -> Result<Arc<Self>> {
        type Slot = Arc<Mutex<Weak<X11>>>;
        static SLOTS: Mutex<Vec<(Address, Slot)>> = Mutex::const_new(Vec::new());
        let slot = {
            let mut slots = SLOTS.lock().await;
            let known = slots.iter().find(|(known, _)| *known == address);
            known.map(|(_, slot)| slot.clone()).unwrap_or_else(|| {
                let slot = Slot::default();
                slots.push((address.clone(), slot.clone()));
                slot
            })
        };
        let mut slot = slot.lock().await;
        if let Some(x11) = slot.upgrade()
            && x11.desktop.call(|desktop| desktop.link.sync()).await.is_ok()
        {
            return Ok(x11);
        }
        let x11 = Arc::new(Self::open(address, credentials, None).await?);
        *slot = Arc::downgrade(&x11);
        Ok(x11)
    }

    /// Waits until the focused app is idle, if it takes no pings.
    ///
    /// Such an app may only seem to have caught up, because it fetches each new keymap.
    async fn recipient_at_rest(&self) -> Result<()> {
        let Some(pid) = self.desktop.call(Desktop::unpingable_recipient).await? else {
            return Ok(());
        };
        let server = self.server.as_ref().map(|server| server.pid);
        progress::await_idle(pid, server, || self.desktop.call(|desktop| desktop.link.sync())).await
    }

    fn display(self: Arc<Self>, access: Access) -> Display {
        Display {
            clipboard: Some(self.clipboard.clone()),
            drag_source: Some(self.clipboard.clone()),
            access,
            shared: self.server.is_none(),
            input_lock: self.input_lock.clone(),
            placement: Some(self.clone()),
            bus_setting: Some(self.clone()),
            overlay: self.server.is_none().then(|| self.clone() as _),
            ..Display::new(self.clone(), InputDevice::Events(self))
        }
    }
}

impl Drop for X11 {
    fn drop(&mut self) {
        if self.server.is_none() {
            self.desktop.leave();
        }
    }
}

fn native(window: WindowId) -> Result<Window> {
    Window::try_from(window.0).map_err(|_| Fault::window_gone().into())
}

#[async_trait]
impl Screen for X11 {
    fn size(&self) -> Size {
        self.size
    }

    fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    async fn surfaces(&self) -> Result<Vec<Surface>> {
        self.desktop.call(Desktop::surfaces).await
    }

    async fn capture(&self, area: Rect) -> Result<Frame> {
        self.desktop.call(move |desktop| desktop.capture(area)).await
    }

    async fn focus(&self, window: WindowId) -> Result<()> {
        const ASK_AGAIN_AFTER: Duration = Duration::from_millis(250);
        let window = native(window)?;
        let mut changes = self.changes();
        // An app or window manager that is still setting the window up may drop the request.
        loop {
            let request = move |desktop: &mut Desktop| {
                desktop.request_focus(window)?;
                desktop.barrier()
            };
            answer(self.desktop.call(request).await?).await?;
            let ask_again = tokio::time::Instant::now() + ASK_AGAIN_AFTER;
            while tokio::time::Instant::now() < ask_again {
                if self.desktop.call(move |desktop| desktop.has_focus(window)).await? {
                    return Ok(());
                }
                let _ = tokio::time::timeout_at(ask_again, changes.changed()).await;
            }
        }
    }

    async fn close(&self, window: WindowId) -> Result<bool> {
        let window = native(window)?;
        self.desktop.call(move |desktop| desktop.close(window)).await
    }

    async fn round_trip(&self, window: WindowId) -> Result<bool> {
        let Some(Pong { pid }) = self.exchange_ping(window).await? else {
            return self.knock(window).await.map(|_| false);
        };
        // Qt answers as it reads, and handles the input that it read only when it has read all.
        // So a second ping is needed, which must not arrive in time for the same read.
        if let Some(pid) = pid {
            progress::await_progress(pid).await;
        }
        self.ping(window).await
    }

    async fn ping(&self, window: WindowId) -> Result<bool> {
        Ok(self.exchange_ping(window).await?.is_some())
    }

    /// Also waits for as long as the client is known to be stopped.
    async fn knock(&self, window: WindowId) -> Result<bool> {
        let Ok(window) = native(window) else { return Ok(false) };
        let knock = self.desktop.call(move |desktop| desktop.knock(window)).await?;
        if let Some(refusal) = knock.answer {
            return answer(refusal).await;
        }
        if let Some(pid) = knock.pid {
            progress::await_continued(pid).await;
        }
        Ok(false)
    }
}

#[async_trait]
impl Input for X11 {
    async fn keystrokes(&self, symbols: &[Keysym], rebind: bool) -> Result<Vec<Keystroke>> {
        if rebind {
            self.recipient_at_rest().await?;
        }
        let symbols = symbols.to_vec();
        let plan = self.desktop.call(move |desktop| desktop.plan_keys(&symbols, rebind)).await?;
        // Xlib overlooks a change that comes while it fetches another, until the app gets to the
        // event. Tk looks a key up ahead of the events before it.
        if !plan.bindings.is_empty() {
            self.recipient_at_rest().await?;
        }
        Ok(plan.strokes)
    }

    async fn send(&self, events: &[InputEvent]) -> Result<()> {
        let events = events.to_vec();
        // A release has to reach a frozen server when it wakes, however long ago its caller left.
        self.desktop.commit(move |desktop| desktop.send(&events)).await
    }
}

#[async_trait]
impl Placement for X11 {
    async fn place(&self, window: WindowId, bounds: Rect) -> Result<()> {
        let window = native(window)?;
        let request = move |desktop: &mut Desktop| {
            desktop.place(window, bounds)?;
            desktop.barrier()
        };
        answer(self.desktop.call(request).await?).await
    }

    async fn set_state(&self, window: WindowId, state: WindowState) -> Result<()> {
        let window = native(window)?;
        let request = move |desktop: &mut Desktop| {
            desktop.set_state(window, state)?;
            desktop.barrier()
        };
        answer(self.desktop.call(request).await?).await
    }
}

#[async_trait]
impl BusSetting for X11 {
    async fn announce(&self, bus_address: &str) -> Result<bool> {
        let (address, private) = (bus_address.to_owned(), self.server.is_some());
        let announce = move |Desktop { link, .. }: &mut Desktop| {
            let (root, name) = (link.root, link.atoms.AT_SPI_BUS);
            if private {
                link.set_bytes(root, name, AtomEnum::STRING, address.as_bytes())?;
            }
            let named = link.conn.get_property(false, root, name, AtomEnum::ANY, 0, 1)?.reply()?;
            Ok(private || named.value.is_empty())
        };
        self.desktop.call(announce).await
    }

    async fn address(&self) -> Option<String> {
        let read = |Desktop { link, .. }: &mut Desktop| {
            let (root, name) = (link.root, link.atoms.AT_SPI_BUS);
            Ok(link.conn.get_property(false, root, name, AtomEnum::ANY, 0, 1024)?.reply()?.value)
        };
        String::from_utf8(self.desktop.call(read).await.ok()?).ok()
    }
}
