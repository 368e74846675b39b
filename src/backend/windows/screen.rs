//! The windows and pixels of all monitors.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use async_trait::async_trait;
use tokio::sync::watch;

use super::capture::Capturer;
use super::desk::WindowList;
use super::hooks::Hooks;
use super::threads::{Worker, blocking, unscaled};
use super::window::virtual_screen;
use super::{capture, control};
use crate::backend::{Placement, Screen, Surface, WindowState};
use crate::{Frame, Rect, Result, Size, WindowId, runtime};

/// How soon a wait looks again at what raises no event when it changes.
const POLL_INTERVAL: Duration = Duration::from_millis(16);

pub(super) struct Monitors {
    desk: Arc<WindowList>,
    capturer: Worker<Capturer>,
    changes: watch::Sender<()>,
    is_signal_due: Arc<AtomicBool>,
    _hooks: Hooks,
}

impl Monitors {
    pub(super) fn new(desk: Arc<WindowList>) -> Result<Self> {
        let changes = watch::Sender::new(());
        let frames = changes.clone();
        Ok(Self {
            desk,
            capturer: Worker::start("capture", || Capturer::new(frames))?,
            _hooks: Hooks::start(changes.clone())?,
            is_signal_due: Arc::default(),
            changes,
        })
    }

    fn signal_soon(&self) {
        if self.is_signal_due.swap(true, Ordering::Relaxed) {
            return;
        }
        let (changes, is_due) = (self.changes.clone(), self.is_signal_due.clone());
        runtime::detach(async move {
            tokio::time::sleep(POLL_INTERVAL).await;
            is_due.store(false, Ordering::Relaxed);
            changes.send_replace(());
        });
    }
}

#[async_trait]
impl Screen for Monitors {
    fn size(&self) -> Size {
        unscaled(virtual_screen).size()
    }

    fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    async fn surfaces(&self) -> Result<Vec<Surface>> {
        let desk = self.desk.clone();
        let surfaces = blocking(move || Ok(desk.surfaces())).await?;
        if surfaces.iter().any(|surface| !surface.painted) {
            self.signal_soon();
        }
        Ok(surfaces)
    }

    async fn capture(&self, area: Rect) -> Result<Frame> {
        let desk = self.desk.clone();
        let capture::CapturedFrame { frame, announces_changes } =
            self.capturer.ask(move |capturer| capturer.capture(&desk, area)).await?;
        if !announces_changes {
            self.signal_soon();
        }
        Ok(frame)
    }

    async fn focus(&self, window: WindowId) -> Result<()> {
        self.desk.note_change();
        control::focus(window.into()).await
    }

    async fn close(&self, window: WindowId) -> Result<bool> {
        self.desk.note_change();
        control::close(window.into()).map(|()| true)
    }

    async fn round_trip(&self, window: WindowId) -> Result<bool> {
        let backlog = self.desk.backlog.load(Ordering::Relaxed);
        let has_caught_up = control::round_trip(window.into(), backlog).await?;
        let rest = |now: u64| Some(now.saturating_sub(backlog));
        let _ = self.desk.backlog.fetch_update(Ordering::Relaxed, Ordering::Relaxed, rest);
        Ok(has_caught_up)
    }
}

#[async_trait]
impl Placement for Monitors {
    async fn place(&self, window: WindowId, bounds: Rect) -> Result<()> {
        self.desk.note_change();
        control::place(window.into(), bounds).await
    }

    async fn set_state(&self, window: WindowId, state: WindowState) -> Result<()> {
        self.desk.note_change();
        control::set_state(window.into(), state).await
    }
}
