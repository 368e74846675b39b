//! The active window's picture, for someone who watches.

use std::future::pending;
use std::sync::{Arc, Weak};
use std::time::Duration;

use futures_util::stream::{BoxStream, StreamExt, unfold};
use tokio::sync::{broadcast, watch};
use tokio::time::{Instant, sleep_until, timeout};
use tokio_util::task::AbortOnDropHandle;

use super::SessionContext;
use super::events::Action;
use crate::session::{AppRun, Capture, Window};
use crate::{Frame, Rect, Result, Screenshot, runtime};

/// The least time between two looks.
const INTERVAL: Duration = Duration::from_millis(30);
/// A browser tells of no damage, so a still page is looked at ever more rarely, down to this.
/// It is also the pause after a look that failed.
const SLOWEST: Duration = Duration::from_secs(1);
/// Looking takes at most one part in so many of the display's time.
const SHARE: u32 = 4;
const TIMEOUT: Duration = Duration::from_secs(5);

/// What an app shows at one moment. See [`Session::pictures`](crate::Session::pictures).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Picture {
    /// The active window with its popups. `None` if no app runs, or it has no window on display.
    pub screenshot: Option<Screenshot>,
    /// The part of the screenshot, in its own pixels, that differs from the one before.
    pub changed: Option<Rect>,
    /// The app's windows.
    pub windows: Vec<Window>,
    /// Where its popups are, in pixels of the active window.
    pub popups: Vec<Rect>,
}

/// What the active window showed at one look.
#[derive(Default)]
struct WindowState {
    capture: Option<Capture>,
    covered: bool,
    windows: Vec<Window>,
    popups: Vec<Rect>,
}

impl WindowState {
    /// Captures the active window. Unlike a screenshot, it never raises the window.
    async fn of(run: &AppRun) -> Result<Self> {
        let Some(windows) = run.look().await? else { return Ok(Self::default()) };
        let capture = match windows.active.bounds.intersection(windows.display) {
            Some(_) => Some(windows.capture(run.screen(), None).await?),
            None => None,
        };
        let origin = windows.active.bounds;
        let place = |it: Rect| Rect::new(it.x - origin.x, it.y - origin.y, it.width, it.height);
        let popups = windows.popups().map(|popup| place(popup.bounds)).collect();
        Ok(Self { capture, covered: windows.is_covered(), windows: windows.windows(), popups })
    }

    /// The picture to pass on, or `None` if nothing differs from `earlier`.
    fn since(&self, earlier: Option<&Self>) -> Option<Picture> {
        let old = earlier.and_then(|earlier| earlier.capture.as_ref());
        let changed = self.capture.as_ref().and_then(|capture| match old {
            Some(old) if old.area == capture.area => capture.frame.changed_area(&old.frame, &[]),
            _ => Some(capture.frame.size().into()),
        });
        let is_same = |earlier: &Self| {
            (earlier.capture.is_some(), earlier.covered, &earlier.windows)
                == (self.capture.is_some(), self.covered, &self.windows)
        };
        (changed.is_some() || !earlier.is_some_and(is_same)).then(|| Picture {
            screenshot: (self.capture.clone())
                .map(|capture| Screenshot { covered: self.covered, ..capture.into() }),
            changed,
            windows: self.windows.clone(),
            popups: self.popups.clone(),
        })
    }
}

/// The state of one stream of pictures.
struct PictureStream {
    session: Arc<SessionContext>,
    owner: Weak<dyn Send + Sync>,
    states: watch::Receiver<()>,
    actions: broadcast::Receiver<Arc<Action>>,
    /// `None` while no app runs.
    damage: Option<watch::Receiver<()>>,
    last: Option<WindowState>,
    /// No look comes before the first, and only an action or a new state brings one before the
    /// second.
    rest: (Instant, Instant),
    still_pause: Duration,
}

impl PictureStream {
    async fn next(mut self) -> Option<(Picture, Self)> {
        loop {
            if self.last.is_some() {
                self.reason_to_look().await;
            }
            self.states.mark_unchanged();
            self.actions = self.actions.resubscribe();
            if self.owner.strong_count() == 0 {
                return None;
            }
            if let Some(picture) = self.look().await {
                return Some((picture, self));
            }
        }
    }

    async fn look(&mut self) -> Option<Picture> {
        let run = self.session.app_run().ok().filter(|run| run.known_exit().is_none());
        self.damage = run.as_ref().map(|run| run.screen().changes());
        self.damage.iter_mut().for_each(watch::Receiver::mark_unchanged);
        let began = Instant::now();
        let seen = match &run {
            Some(run) => timeout(TIMEOUT, WindowState::of(run)).await.ok().and_then(Result::ok),
            None => Some(WindowState::default()),
        };
        let soonest = began + (began.elapsed() * SHARE).clamp(INTERVAL, SLOWEST);
        let Some(seen) = seen else {
            self.damage.iter_mut().for_each(watch::Receiver::mark_changed);
            self.rest = (soonest, Instant::now() + SLOWEST);
            return self
                .last
                .is_none()
                .then(|| self.last.insert(WindowState::default()).since(None))?;
        };
        let picture = seen.since(self.last.as_ref());
        let is_still_page = picture.is_none() && run.is_some_and(|it| !it.timing.reports_damage);
        self.still_pause = if is_still_page { SLOWEST.min(self.still_pause * 2) } else { INTERVAL };
        self.rest = (soonest, began + self.still_pause);
        self.last = Some(seen);
        picture
    }

    async fn reason_to_look(&mut self) {
        let (soonest, unprompted) = self.rest;
        sleep_until(soonest).await;
        let damaged = async {
            sleep_until(unprompted).await;
            let Some(damage) = &mut self.damage else { return pending().await };
            if damage.changed().await.is_err() {
                pending().await
            }
        };
        tokio::select! {
            () = damaged => {}
            _ = self.states.changed() => {}
            _ = self.actions.recv() => self.still_pause = INTERVAL,
        }
    }
}

/// What the active window shows now, if the app has one.
pub(super) async fn current_frame(session: &SessionContext) -> Option<Frame> {
    let run = session.app_run().ok()?;
    Some(timeout(SLOWEST, WindowState::of(&run)).await.ok()?.ok()?.capture?.frame)
}

/// The session's pictures from now on, until `owner` is gone.
pub(crate) fn stream(
    session: Arc<SessionContext>,
    owner: Weak<dyn Send + Sync>,
) -> BoxStream<'static, Picture> {
    let viewer = PictureStream {
        owner,
        states: session.state_changes(),
        actions: session.announcer.listen(),
        damage: None,
        last: None,
        rest: (Instant::now(), Instant::now()),
        still_pause: INTERVAL,
        session,
    };
    let next = |viewer: PictureStream| async {
        AbortOnDropHandle::new(runtime::handle().ok()?.spawn(viewer.next())).await.ok()?
    };
    unfold(viewer, next).boxed()
}
