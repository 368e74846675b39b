//! Paces input to the speed at which the app handles it.

use std::sync::atomic::Ordering;
use std::time::Duration;

use async_trait::async_trait;
use tokio::time::{Instant, sleep, sleep_until, timeout, timeout_at};

use super::AppRun;
use crate::backend::SurfaceKind;
#[cfg(target_os = "linux")]
use crate::backend::progress::has_work as main_thread_has_work;
use crate::input::Delivery;
use crate::runtime::poll_pause;
use crate::session::{InputGuard, Recipient, WindowSet};
use crate::timing::{
    BUSY_GRACE, BUSY_TIMEOUT, DETOUR_TIMEOUT, DRAWING_GAP, FRAME_PERIOD, FRAME_TIMEOUT,
    IDLE_TIMEOUT, STALL_TIMEOUT,
};
use crate::{Error, Point, Result, WindowId};

/// How many times an app that is never idle has to draw to have been through its event loop.
const MIN_REDRAWS: u32 = 3;
/// How many requests an app makes for one paste, as it asks for one format after another. One that
/// goes on asking is watching the clipboard.
const MAX_PASTE_REQUESTS: u32 = 4;
/// The longest that a click holds its button down. GTK takes 500 ms for a long press.
const MAX_CLICK_TIME: Duration = Duration::from_millis(400);

impl AppRun {
    /// Takes the keyboard and pointer, whether or not the app has a window.
    pub(crate) async fn take_turn(
        &self,
        delivery: &Delivery,
        deadline: Instant,
    ) -> Result<InputGuard<'_>> {
        let display = &self.desktop.display;
        display.check_reach("use the keyboard or the pointer on it")?;
        let turn = async {
            let here = display.input_lock.clone().lock_owned().await;
            display.lock_shared_input().await.map(|everywhere| (everywhere, here))
        };
        let turn = timeout_at(deadline, turn).await;
        let turn = turn.map_err(|_| Error::timeout("another call is still sending input"))??;
        Ok(InputGuard::new(display.input.clone(), self, &self.held, delivery.clone(), turn))
    }

    /// Takes the keyboard and pointer, and gives the windows that input will meet.
    pub(crate) async fn lock_input(
        &self,
        delivery: &Delivery,
        deadline: Instant,
    ) -> Result<(InputGuard<'_>, WindowSet)> {
        let mut input = self.take_turn(delivery, deadline).await?;
        if let Some(touch) = self.touch() {
            touch.check_in_front().await?;
        }
        let mut windows = self.windows(deadline).await?;
        // Moving the focus would close an open menu.
        if (!windows.active.focused || windows.is_under_foreign_window()) && !windows.has_popup() {
            self.screen().focus(windows.active.id).await?;
            windows = self.windows(deadline).await?;
        }
        let is_restless = self.restless.load(Ordering::Relaxed);
        self.busy_before_input.store(is_restless && self.app.is_busy(), Ordering::Relaxed);
        input.follow(self.pointer_position.as_deref(), self.screen().size());
        if windows.popups().any(|popup| popup.kind == SurfaceKind::Popup) {
            input.go_directly();
        }
        Ok((input, windows))
    }

    /// Returns once the app has handled all input so far.
    ///
    /// That includes a paste of what glass has put on the clipboard. GTK takes further input while
    /// it waits for the content, so the Return after a paste would submit the old text.
    pub(crate) async fn round_trip(&self) -> Result<()> {
        let mut requests = 0;
        loop {
            let began = std::time::Instant::now();
            self.await_event_loop().await?;
            let Some(clipboard) = &self.desktop.display.clipboard else { return Ok(()) };
            match clipboard.last_served().await {
                Some(it) if it.is_partial && it.at.elapsed() < STALL_TIMEOUT => {
                    poll_pause(began).await
                }
                Some(it) if it.at >= began && requests < MAX_PASTE_REQUESTS => requests += 1,
                _ => return Ok(()),
            }
        }
    }

    /// Returns once the app has handled the events that it has been sent.
    ///
    /// If the app can be asked, this waits for as long as it is frozen. Otherwise it has to go
    /// idle, or show that its loop runs all the same.
    async fn await_event_loop(&self) -> Result<()> {
        let Some(windows) = self.look().await? else { return Ok(()) };
        if !self.screen().round_trip(windows.active.id).await? {
            if self.toolkits().has_java {
                self.await_event_thread().await;
            }
            let never_rests = self.restless.load(Ordering::Relaxed)
                && self.busy_before_input.load(Ordering::Relaxed);
            let grace = sleep(if never_rests { Duration::ZERO } else { BUSY_GRACE });
            let late_knock = async {
                sleep(BUSY_GRACE).await;
                self.screen().knock(windows.active.id).await
            };
            let rested = tokio::select! {
                () = self.idle() => true,
                ((), Ok(())) = async { tokio::join!(grace, self.await_redraws()) } => false,
                Ok(true) = late_knock => false,
                () = busy_in_the_background(windows.active.pid) => false,
                () = sleep(BUSY_TIMEOUT) => false,
            };
            self.restless.store(!rested, Ordering::Relaxed);
        }
        self.debounce.input_handled();
        Ok(())
    }

    /// Returns once the key that was just sent to `window` has reached its widget.
    pub(crate) async fn await_key(&self, window: WindowId) -> Result<()> {
        // Qt takes the questions that follow only after the input that it has read.
        let asks_app = self.desktop.accessibility.is_some() && self.toolkits().has_qt;
        if !(asks_app && self.screen().ping(window).await?) {
            self.round_trip().await?;
        }
        self.await_earlier_keys().await;
        Ok(())
    }

    /// Returns once Java's event thread has answered a question about the tree. Another thread reads
    /// the display, so nothing else tells that this one is stuck.
    async fn await_event_thread(&self) {
        let Some(accessibility) = &self.desktop.accessibility else { return };
        // The tree is only read if no window that is still open is known.
        let roots = self.views.latest().map(|view| view.tree().roots.clone());
        for root in roots.unwrap_or_default() {
            if accessibility.has_focus(root).await.is_ok() {
                return;
            }
        }
        let _ = accessibility.tree(Duration::from_secs(3600)).await;
    }

    /// Waits until all of the app's threads sleep, as they also do while they wait for an answer.
    pub(super) async fn asleep(&self) {
        let began = std::time::Instant::now();
        while self.app.is_busy() {
            poll_pause(began).await;
        }
    }

    /// Waits for the app's next turn to draw. Returns false on a display that has no such turns.
    async fn next_frame(&self) -> bool {
        let Some(clock) = &self.desktop.display.frame_clock else { return false };
        clock.next_frame().await;
        true
    }

    async fn await_redraws(&self) -> Result<()> {
        let mut changes = self.screen().changes();
        for _ in 0..MIN_REDRAWS {
            sleep(DRAWING_GAP).await;
            // The first call passes on what was drawn before, and the second makes sure of a
            // signal.
            self.screen().surfaces().await?;
            changes.mark_unchanged();
            self.screen().surfaces().await?;
            changes.changed().await.map_err(|_| Error::backend_failed("the display has ended"))?;
        }
        Ok(())
    }

    /// Waits until the app is idle, and is so again after the time of each of `count` frames.
    pub(crate) async fn idle_after_frames(&self, count: u32) {
        self.idle().await;
        for _ in 0..count {
            sleep(FRAME_PERIOD).await;
            self.idle().await;
        }
    }

    /// Waits until the app is idle. One that waits for the display looks idle, so it has to be so
    /// after a round trip too.
    async fn idle(&self) {
        loop {
            self.asleep().await;
            if self.screen().surfaces().await.is_err() || !self.app.is_busy() {
                return;
            }
        }
    }
}

/// Returns once `BUSY_GRACE` is over and the main thread of `pid` is idle, whatever other threads
/// do.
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
                if self.next_frame().await {
                    self.idle().await;
                }
            };
            let _ = timeout(FRAME_TIMEOUT, frame).await;
        }
    }

    async fn whole_frame(&self) -> Result<()> {
        self.catch_up().await?;
        if self.next_frame().await {
            self.round_trip().await?;
        }
        Ok(())
    }

    fn needs_frames(&self) -> bool {
        self.timing.needs_frames
    }

    fn has_just_drawn(&self) -> bool {
        self.needs_frames() && self.last_drawing.next_frame() > Instant::now()
    }

    async fn await_due_frame(&self) {
        self.sleep_unless_at_rest(self.last_drawing.next_frame(), FRAME_PERIOD).await;
    }

    /// After a layout, GTK 4 asks the X display which buttons are down. It cancels the click if the
    /// answer overtakes the release, so that waits for the frames that the press has made due.
    async fn frame_before_release(&self) {
        let is_x11 = cfg!(target_os = "linux") && self.desktop.display.frame_clock.is_none();
        if !(is_x11 && self.needs_frames() && self.toolkits().has_gtk_4) {
            return self.frame().await;
        }
        let frames = async {
            // One frame lays out, and the next one asks.
            for _ in 0..2 {
                self.round_trip().await?;
                if timeout(FRAME_PERIOD, self.await_rest(FRAME_PERIOD)).await.is_ok() {
                    return Ok(());
                }
            }
            self.round_trip().await
        };
        let _ = timeout(MAX_CLICK_TIME, frames).await;
    }

    fn may_hold_back_motion(&self) -> bool {
        self.desktop.display.holds_back_motion
    }

    /// Waits until the keys sent so far have reached their widget. Qt offers each key to screen
    /// readers and looks idle until it is handed back, but acts on a shortcut at once.
    async fn await_earlier_keys(&self) {
        let Some(accessibility) = &self.desktop.accessibility else { return };
        if self.toolkits().has_qt {
            let _ = timeout(DETOUR_TIMEOUT, accessibility.await_offered_keys()).await;
        }
    }

    async fn await_new_click(&self, at: Point) {
        if let Some(until) = self.last_click.joins_until(at) {
            sleep_until(until).await;
        }
    }

    fn clicked(&self, at: Point) {
        self.last_click.note(at, self.toolkits().double_click_reach);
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
