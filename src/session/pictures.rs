//! The active window's picture, for someone who watches.

use std::future::pending;
use std::sync::{Arc, Weak};
use std::time::Duration;

use futures_util::stream::{BoxStream, StreamExt, unfold};
use tokio::sync::{broadcast, watch};
use tokio::time::{Instant, sleep_until, timeout};
use tokio_util::task::AbortOnDropHandle;

use super::{Action, AppRun, Capture, Owner, Session, SessionState, Window};
use crate::{Rect, Result, Screenshot, runtime};

/// The least time between two looks.
const INTERVAL: Duration = Duration::from_millis(30);
/// A browser tells of no damage, so a still page is looked at ever more rarely, down to this.
/// It is also the pause after a look that failed.
const SLOWEST: Duration = Duration::from_secs(1);
/// Looking takes at most one part in so many of the display's time.
const SHARE: u32 = 4;
const TIMEOUT: Duration = Duration::from_secs(5);

/// What an app shows at one moment. See [`Session::pictures`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Picture {
    /// The active window with its popups. `None` if no app runs, or it has no window on display.
    pub screenshot: Option<Screenshot>,
    /// The part of the screenshot, in its own pixels, that differs from the one before.
    pub changed: Option<Rect>,
    /// The app's windows.
    pub windows: Vec<Window>,
}

#[derive(Default)]
struct Seen {
    capture: Option<Capture>,
    covered: bool,
    windows: Vec<Window>,
}

impl Seen {
    /// Unlike a screenshot, it never raises the window.
    async fn of(run: &AppRun) -> Result<Self> {
        let Some(windows) = run.look().await? else { return Ok(Self::default()) };
        let capture = match windows.active.bounds.intersection(windows.display) {
            Some(_) => Some(windows.capture(run.screen(), None).await?),
            None => None,
        };
        Ok(Self { capture, covered: windows.is_covered(), windows: windows.windows() })
    }

    /// `None` if there is nothing new.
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
        })
    }
}

struct Viewer {
    session: Arc<SessionState>,
    owner: Weak<Owner>,
    states: watch::Receiver<()>,
    actions: broadcast::Receiver<Arc<Action>>,
    /// `None` while no app runs.
    damage: Option<watch::Receiver<()>>,
    last: Option<Seen>,
    /// No look comes before the first, and only an action or a new state brings one before the
    /// second.
    rest: (Instant, Instant),
    still_pause: Duration,
}

impl Viewer {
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
            Some(run) => timeout(TIMEOUT, Seen::of(run)).await.ok().and_then(Result::ok),
            None => Some(Seen::default()),
        };
        let soonest = began + (began.elapsed() * SHARE).clamp(INTERVAL, SLOWEST);
        let Some(seen) = seen else {
            self.damage.iter_mut().for_each(watch::Receiver::mark_changed);
            self.rest = (soonest, Instant::now() + SLOWEST);
            return self.last.is_none().then(|| self.last.insert(Seen::default()).since(None))?;
        };
        let picture = seen.since(self.last.as_ref());
        let is_still_page = picture.is_none() && run.is_some_and(|it| it.app.pages().is_some());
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

impl Session {
    /// What the app shows now, and then each time that it shows something else, across restarts.
    ///
    /// A picture is only taken when the stream is polled, so a slow reader skips some and holds
    /// nothing up. Watching sends the app nothing, and is in no trace, audit log or exported test.
    /// The stream does not keep the session alive: it ends when the last handle is dropped.
    ///
    /// ```no_run
    /// # use futures_util::StreamExt;
    /// # async fn watch(app: glass::Session) -> glass::Result<()> {
    /// let mut pictures = app.pictures();
    /// while let Some(picture) = pictures.next().await {
    ///     if let Some(screenshot) = picture.screenshot {
    ///         screenshot.save("latest.png")?;
    ///     }
    /// }
    /// # Ok(()) }
    /// ```
    pub fn pictures(&self) -> BoxStream<'static, Picture> {
        let session = self.inner().clone();
        let viewer = Viewer {
            owner: Arc::downgrade(&self.0),
            states: session.state_changes(),
            actions: session.announcer.listen(),
            damage: None,
            last: None,
            rest: (Instant::now(), Instant::now()),
            still_pause: INTERVAL,
            session,
        };
        let next = |viewer: Viewer| async {
            AbortOnDropHandle::new(runtime::handle().ok()?.spawn(viewer.next())).await.ok()?
        };
        unfold(viewer, next).boxed()
    }
}
