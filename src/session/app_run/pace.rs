//! Reaching the app with input, at the pace at which it handles that.

use std::sync::atomic::Ordering;
use std::time::Duration;

use async_trait::async_trait;
use tokio::time::{Instant, sleep, sleep_until, timeout, timeout_at};

use super::{AppRun, IDLE_TIMEOUT};
use crate::backend::SurfaceKind;
#[cfg(target_os = "linux")]
use crate::backend::progress::has_work as main_thread_has_work;
use crate::input::{Delivery, InputGuard, Recipient};
use crate::session::WindowSet;
use crate::{Error, Result};

/// An app that is never idle has been through its loop once it has drawn this often, with at
/// least this long between two drawings, so that the parts of one frame count once.
const DRAWINGS: u32 = 3;
const DRAWING_GAP: Duration = Duration::from_millis(40);
/// How long a busy app is given to go idle before it is taken for one that never does.
const BUSY_GRACE: Duration = Duration::from_millis(500);
/// Longer than an action waits for an answer, so that it reports an app that is stuck in its work.
const BUSY_TIMEOUT: Duration = Duration::from_millis(1500);
/// The longest pause inside a gesture. It stays well short of a long press or key repeat.
const FRAME_TIMEOUT: Duration = Duration::from_millis(50);
/// How long each leg of a key's detour through the accessibility bus is waited for.
const DETOUR_TIMEOUT: Duration = Duration::from_millis(150);

impl AppRun {
    /// Takes the keyboard and pointer, and gives the scene that input will meet.
    pub(crate) async fn lock_input(
        &self,
        delivery: &Delivery,
        deadline: Instant,
    ) -> Result<(InputGuard<'_>, WindowSet)> {
        let display = &self.environment.desktop.display;
        let turn = async {
            let here = display.input_lock.clone().lock_owned().await;
            display.input.reserve().await.map(|everywhere| (everywhere, here))
        };
        let turn = timeout_at(deadline, turn).await;
        let turn = turn.map_err(|_| Error::timeout("another call is still sending input"))??;
        if let Some(touch) = self.touch() {
            touch.check_in_front().await?;
        }
        let mut windows = self.windows(deadline).await?;
        // Moving the focus would close an open menu.
        if (!windows.active.focused || windows.is_under_foreign_window()) && !windows.has_popup() {
            self.screen().focus(windows.active.id).await?;
            windows = self.windows(deadline).await?;
        }
        let is_restless = self.restless.load(Ordering::Relaxed) && self.app.pages().is_none();
        self.busy_before_input.store(is_restless && self.app.is_busy(), Ordering::Relaxed);
        let mut input = InputGuard::new(display.input.clone(), self, delivery.clone(), turn);
        input.follow(self.environment.trail.as_ref(), self.screen().size());
        if windows.popups().any(|popup| popup.kind == SurfaceKind::Popup) {
            input.go_directly();
        }
        Ok((input, windows))
    }

    /// Returns once the app has handled all input so far. If it can be asked, that waits for as
    /// long as it is frozen. Otherwise it has to go idle, or show that its loop runs all the same.
    pub(crate) async fn round_trip(&self) -> Result<()> {
        let Some(windows) = self.look().await? else { return Ok(()) };
        if !self.screen().round_trip(windows.active.id).await? {
            let never_rests = self.restless.load(Ordering::Relaxed)
                && self.busy_before_input.load(Ordering::Relaxed);
            let grace = sleep(if never_rests { Duration::ZERO } else { BUSY_GRACE });
            let rested = tokio::select! {
                () = self.idle() => true,
                ((), Ok(())) = async { tokio::join!(grace, self.drawings()) } => false,
                () = busy_in_the_background(windows.active.pid) => false,
                () = sleep(BUSY_TIMEOUT) => false,
            };
            self.restless.store(!rested, Ordering::Relaxed);
        }
        self.debounce.input_handled();
        Ok(())
    }

    async fn drawings(&self) -> Result<()> {
        let mut changes = self.screen().changes();
        for _ in 0..DRAWINGS {
            sleep(DRAWING_GAP).await;
            // The first look passes on what was drawn before, and the second makes sure of a signal.
            self.screen().surfaces().await?;
            changes.mark_unchanged();
            self.screen().surfaces().await?;
            changes.changed().await.map_err(|_| Error::backend_failed("the display has ended"))?;
        }
        Ok(())
    }

    /// An app that waits for the display looks idle, so it has to be so after a round trip too.
    async fn idle(&self) {
        loop {
            if !self.app.is_busy()
                && (self.screen().surfaces().await.is_err() || !self.app.is_busy())
            {
                return;
            }
            sleep(Duration::from_millis(1)).await;
        }
    }
}

/// Returns once the grace is over and the main thread of `pid` rests, whatever else is at work.
async fn busy_in_the_background(pid: Option<u32>) {
    sleep(BUSY_GRACE).await;
    while pid.is_none_or(main_thread_has_work) {
        sleep(Duration::from_millis(1)).await;
    }
}

#[cfg(not(target_os = "linux"))]
fn main_thread_has_work(_: u32) -> bool {
    true
}

#[async_trait]
impl Recipient for AppRun {
    async fn catch_up(&self) -> Result<()> {
        self.round_trip().await?;
        self.windows(Instant::now() + IDLE_TIMEOUT).await.map(drop)
    }

    async fn frame(&self) {
        if self.needs_frames() {
            let frame = async {
                self.idle().await;
                if self.screen().next_frame().await {
                    self.idle().await;
                }
            };
            let _ = timeout(FRAME_TIMEOUT, frame).await;
        }
    }

    async fn whole_frame(&self) -> Result<()> {
        self.catch_up().await?;
        if self.screen().next_frame().await {
            self.round_trip().await?;
        }
        Ok(())
    }

    fn needs_frames(&self) -> bool {
        self.app.pages().is_none() && self.touch().is_none()
    }

    /// Qt offers each key to screen readers and looks idle until it is handed back, but acts on a
    /// shortcut at once.
    async fn await_earlier_keys(&self) {
        let Some(accessibility) = &self.environment.desktop.accessibility else { return };
        let Ok(Some(windows)) = self.look().await else { return };
        let files = windows.active.pid.map(|pid| self.app.loaded_files(pid)).unwrap_or_default();
        if files.iter().any(|file| file.starts_with("libQt")) {
            let _ = timeout(DETOUR_TIMEOUT, self.idle()).await;
            let _ = timeout(DETOUR_TIMEOUT, accessibility.await_offered_keys()).await;
            let _ = timeout(DETOUR_TIMEOUT, self.idle()).await;
        }
    }

    fn text_sent(&self) {
        self.debounce.text_sent();
    }

    async fn await_text_check(&self) -> Result<bool> {
        let Some(end) = self.debounce.ends() else { return Ok(false) };
        let is_dialog =
            |windows: WindowSet| windows.active.modal || windows.active.parent.is_some();
        if !self.look().await?.is_some_and(is_dialog) {
            return Ok(false);
        }
        sleep_until(end).await;
        self.round_trip().await.map(|()| true)
    }
}
