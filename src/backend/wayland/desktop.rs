//! The windows of a running compositor: listing them, keeping them in place, and asking them.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::{Instant, timeout_at};

use super::activity::Activity;
use super::ipc::{Ipc, WindowEvents};
use super::link::Link;
use super::manager::Manager;
use super::relay::Relay;
use super::windows::{Window, join};
use super::xwayland::{Xwayland, unless_gone};
use crate::backend::x11::Rootless;
use crate::backend::{WindowState, progress, window_gone};
use crate::{Rect, Result, WindowId};

/// How long an app that has read a request for a size gets to draw it.
const RESIZE_TIMEOUT: Duration = Duration::from_secs(1);
/// How long to wait before asking for the focus again. sway drops a request that comes at the wrong
/// moment.
const ASK_AGAIN_AFTER: Duration = Duration::from_millis(250);
/// The most windows that one listing moves, so that an app that fights back cannot hold it up.
const ROUNDS: usize = 32;

/// The connections to a running compositor, and the state of its window placement.
pub(super) struct Desktop {
    pub link: Arc<Link>,
    pub ipc: Ipc,
    pub relay: Relay,
    pub xwayland: Option<Xwayland>,
    pub activity: Activity,
    pub manager: Mutex<Manager>,
}

impl Desktop {
    pub(super) fn x_server(&self) -> Option<Arc<Rootless>> {
        self.xwayland.as_ref()?.server()
    }

    /// Places windows as they appear, also between calls.
    pub(super) async fn follow_windows(&self, mut window_events: WindowEvents) {
        let native = async {
            while window_events.next().await {
                self.activity.note();
                let _ = self.windows().await;
            }
            self.activity.note();
        };
        let foreign = async {
            let Some(xwayland) = &self.xwayland else { return std::future::pending().await };
            loop {
                let server = xwayland.next_server().await;
                let (mut layout, mut drawing) = (server.screen().changes(), server.drawing());
                layout.mark_changed();
                while server.is_alive() {
                    tokio::select! {
                        _ = layout.changed() => drop(self.windows().await),
                        _ = drawing.changed() => {}
                    }
                    self.activity.wake();
                }
                self.activity.note();
            }
        };
        tokio::select! {
            () = native => {}
            () = foreign => {}
        }
    }

    /// Everything that is shown, bottom to top, each in its place.
    pub(super) async fn windows(&self) -> Result<Vec<Window>> {
        self.arrange(&mut *self.manager.lock().await).await
    }

    async fn arrange(&self, manager: &mut Manager) -> Result<Vec<Window>> {
        let mut all = self.look().await?;
        for _ in 0..ROUNDS {
            let mut moved = false;
            for window in &all {
                if let Some((frame, known)) = manager.decide(window, &all) {
                    moved = self.put(window, frame).await?;
                    manager.record(window.surface.id, known);
                }
                if moved {
                    break;
                }
            }
            if !moved {
                break;
            }
            all = self.look().await?;
        }
        manager.settle(&all);
        Ok(all)
    }

    async fn look(&self) -> Result<Vec<Window>> {
        self.relay.catch_up();
        let x_windows = match self.x_server() {
            Some(server) => unless_gone(server.x_windows().await)?.unwrap_or_default(),
            None => Vec::new(),
        };
        let tree = self.ipc.windows().await?;
        Ok(join(&tree, &self.relay.toplevels(), &x_windows))
    }

    /// Moves and sizes a window's frame. False if it is there already.
    async fn put(&self, window: &Window, frame: Rect) -> Result<bool> {
        let Some(managed) = window.managed.as_ref().filter(|it| it.frame != frame) else {
            return Ok(false);
        };
        let Rect { x, y, width, height } = frame;
        let mut command = format!("move absolute position {x} px {y} px");
        if window.is_x11 {
            command = format!("resize set width {width} px height {height} px, {command}");
        } else if frame.size() != managed.frame.size()
            && !managed.maximised
            && let Some(owner) = self.relay.owner(window.surface.id)
        {
            owner.resize(window.surface.id, frame.size());
        }
        self.command(managed.container, &command).await?;
        Ok(true)
    }

    async fn command(&self, container: u64, command: &str) -> Result<bool> {
        // Also before, since the call may be dropped.
        self.activity.note();
        let obeyed = self.ipc.command(container, command).await;
        self.activity.note();
        obeyed
    }

    async fn find(&self, id: WindowId) -> Result<Window> {
        let mut all = self.windows().await?.into_iter();
        all.find(|window| window.surface.id == id).ok_or_else(window_gone)
    }

    pub(super) async fn focus(&self, id: WindowId) -> Result<()> {
        let mut manager = self.manager.lock().await;
        if let Some((container, Rect { x, y, .. })) = manager.unminimise(id) {
            let show = format!("scratchpad show, move absolute position {x} px {y} px");
            self.command(container, &show).await?;
        }
        drop(manager);
        loop {
            let window = self.find(id).await?;
            let Some(managed) = window.managed else {
                let server = self.x_server().filter(|_| window.is_x11);
                let Some(server) = server else { return Ok(()) };
                return server.screen().focus(id).await;
            };
            if self.command(managed.container, "focus").await? {
                return Ok(());
            }
            tokio::time::sleep(ASK_AGAIN_AFTER).await;
        }
    }

    /// Gives the window's visible part the place `bounds`, as far as its limits allow.
    pub(super) async fn place(&self, id: WindowId, bounds: Rect) -> Result<()> {
        let mut manager = self.manager.lock().await;
        let mut window =
            self.arrange(&mut manager).await?.into_iter().find(|it| it.surface.id == id);
        if let Some(managed) = window.as_ref().and_then(|it| it.managed.as_ref())
            && managed.fullscreen
        {
            self.command(managed.container, "fullscreen disable").await?;
            window = self.look().await?.into_iter().find(|it| it.surface.id == id);
        }
        let window = window.ok_or_else(window_gone)?;
        let server = self.x_server().filter(|_| window.is_x11);
        let Some(managed) = &window.managed else {
            let Some(server) = server else { return Ok(()) };
            return server.placement().place(id, bounds).await;
        };
        let frame = managed.limits.apply(window.shadow().surround(bounds));
        if managed.maximised {
            match (server, self.relay.owner(id)) {
                (Some(server), _) => server.set_state(id, WindowState::Normal).await?,
                (None, owner) => owner.iter().for_each(|owner| owner.resize(id, frame.size())),
            }
        }
        manager.pin(id, frame);
        self.put(&window, frame).await?;
        drop(manager);

        if frame.size() != managed.frame.size() && !window.is_x11 {
            self.round_trip(id).await?;
        }
        self.await_resizing(id).await
    }

    pub(super) async fn set_state(&self, id: WindowId, state: WindowState) -> Result<()> {
        let window = self.find(id).await?;
        let Some(managed) = &window.managed else { return Ok(()) };
        if state == WindowState::Minimised {
            self.manager.lock().await.minimise(id, managed.container);
            return self.command(managed.container, "move scratchpad").await.map(drop);
        }
        let is_fullscreen = state == WindowState::Fullscreen;
        if managed.fullscreen != is_fullscreen {
            let command = if is_fullscreen { "fullscreen enable" } else { "fullscreen disable" };
            self.command(managed.container, command).await?;
            self.round_trip(id).await?;
        }
        let is_maximised = state == WindowState::Maximised;
        if managed.maximised != is_maximised && !is_fullscreen {
            match (self.x_server().filter(|_| window.is_x11), self.relay.owner(id)) {
                (Some(server), _) => server.set_state(id, state).await?,
                (None, owner) => owner.iter().for_each(|owner| owner.maximise(id, is_maximised)),
            }
            self.round_trip(id).await?;
        }
        self.await_resizing(id).await
    }

    async fn await_resizing(&self, id: WindowId) -> Result<()> {
        let mut changes = self.activity.changes();
        let deadline = Instant::now() + RESIZE_TIMEOUT;
        while self.find(id).await?.managed.is_some_and(|managed| managed.resizing)
            && timeout_at(deadline, changes.changed()).await.is_ok()
        {}
        Ok(())
    }

    pub(super) async fn close(&self, id: WindowId) -> Result<bool> {
        let window = self.find(id).await?;
        match (self.x_server().filter(|_| window.is_x11), window.managed) {
            (Some(server), _) => server.screen().close(id).await,
            // Despite its name, this only asks a Wayland window to close.
            (None, Some(managed)) if !window.is_x11 => {
                self.command(managed.container, "kill").await
            }
            (None, _) => Ok(false),
        }
    }

    /// Gives the focused window `text` behind all keys so far. False if it is to be typed.
    pub(super) async fn insert(&self, text: &str) -> Result<bool> {
        self.link.sync_all().await?;
        let focused = self.windows().await?.into_iter().find(|window| window.surface.focused);
        let Some(id) = focused.map(|window| window.surface.id) else { return Ok(false) };
        let Some(owner) = self.relay.owner(id) else { return Ok(false) };
        Ok(owner.insert(id, text).await)
    }

    pub(super) async fn round_trip(&self, id: WindowId) -> Result<bool> {
        self.link.sync_all().await?;
        if let Some(owner) = self.relay.owner(id) {
            // Toolkits answer as they read, and handle the input that they read only afterwards.
            if !owner.ping().await {
                return Ok(false);
            }
            if let Some(pid) = owner.pid {
                progress::await_progress(pid).await;
            }
            return Ok(owner.ping().await);
        }
        let Some(server) = self.x_server() else { return Ok(false) };
        Ok(unless_gone(server.screen().round_trip(id).await)?.unwrap_or(false))
    }
}
