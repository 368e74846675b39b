//! Waiting for the app: for any sign of change, for still pixels, and for the end of a reaction.

use std::sync::atomic::Ordering;
use std::time::Duration;

use futures_util::future::{self, BoxFuture, FutureExt};
use serde::Serialize;
use tokio::sync::watch::Receiver;
use tokio::time::{Instant, sleep_until, timeout, timeout_at};

use super::{AppRun, Capture, WindowSet};
use crate::{ErrorCode, Rect, Result};

/// How often a wait looks again without being told to, since events get lost.
const SLOW_TIMER: Duration = Duration::from_millis(250);
/// The least time between two looks, so that an animation does not keep a core busy.
const LOOK_INTERVAL: Duration = Duration::from_millis(4);

/// A reaction is over after this long with nothing new.
const REACTION_QUIET: Duration = Duration::from_millis(50);
/// The same on a phone, where a new activity takes a moment to slide in.
const TRANSITION_QUIET: Duration = Duration::from_millis(200);
/// How long a reaction is followed while something keeps moving, and while the app works unseen.
const MOTION_TIMEOUT: Duration = Duration::from_millis(400);
const WORK_TIMEOUT: Duration = Duration::from_millis(1500);
/// How long a page's picture may hold up an action or its report.
const PICTURE_TIMEOUT: Duration = Duration::from_secs(2);

/// Wakes a wait when there is a reason to look again. Make it before the first look.
pub(crate) struct Watch<'a> {
    run: &'a AppRun,
    sources: Vec<Receiver<()>>,
    woke: Instant,
    saw_exit: bool,
    saw_gone: bool,
}

impl<'a> Watch<'a> {
    /// Watches pixels, windows and the app's exit.
    pub(super) fn new(run: &'a AppRun) -> Self {
        let watch = Self {
            run,
            sources: Vec::new(),
            woke: Instant::now(),
            saw_exit: false,
            saw_gone: false,
        };
        watch.also(run.screen().changes())
    }

    pub(crate) fn also(mut self, mut source: Receiver<()>) -> Self {
        source.mark_unchanged();
        self.sources.push(source);
        self
    }

    /// Returns true when it is time to look again, which includes once at `deadline`, and false
    /// if that last look has been had.
    pub(crate) async fn changed(&mut self, deadline: Instant) -> bool {
        if self.woke >= deadline {
            return false;
        }
        sleep_until(deadline.min(self.woke + LOOK_INTERVAL)).await;
        let app = &self.run.app;
        let mut reasons: Vec<BoxFuture<'_, ()>> =
            vec![sleep_until(deadline.min(self.woke + SLOW_TIMER)).boxed()];
        reasons.extend(self.sources.iter_mut().map(|source| signal(source).boxed()));
        if !self.saw_exit {
            reasons.push(app.exited().map(drop).boxed());
        } else if !self.saw_gone {
            reasons.push(app.gone().boxed());
        }
        future::select_all(reasons).await;
        self.sources.iter_mut().for_each(Receiver::mark_unchanged);
        (self.saw_exit, self.saw_gone) = (app.exit().is_some(), app.is_gone());
        self.woke = Instant::now();
        true
    }
}

/// A source that has closed never signals.
async fn signal(source: &mut Receiver<()>) {
    if source.changed().await.is_err() {
        future::pending::<()>().await;
    }
}

/// What has to hold still, and for how long.
pub(crate) struct Stillness<'a> {
    pub region: Option<Rect>,
    pub ignore: &'a [Rect],
    pub quiet: Duration,
}

/// Whether the pixels came to rest.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Stability {
    /// The app has handled all input, and nothing changed for the quiet period.
    pub settled: bool,
    /// Something changed during the wait.
    pub saw_motion: bool,
    /// If it did not settle, the rectangle that kept moving.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moving: Option<Rect>,
    /// The app never got round to the input that it was sent.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub not_responding: bool,
}

impl Capture {
    /// The rectangle in which this differs from `earlier`, in window coordinates.
    pub(crate) fn changed_since(&self, earlier: &Capture, ignore: &[Rect]) -> Option<Rect> {
        if self.area != earlier.area {
            return Some(self.area.union(earlier.area));
        }
        let origin = self.area.origin();
        let ignore: Vec<_> = ignore.iter().map(|rect| rect.relative_to(origin)).collect();
        self.frame.changed_area(&earlier.frame, &ignore).map(|rect| rect.offset(origin))
    }
}

impl AppRun {
    /// The pixels, for a report that can do without. A window that is off the display has none,
    /// and neither has a page that is frozen or between two documents.
    pub(super) async fn try_capture(&self, windows: &WindowSet) -> Option<Capture> {
        let capture = windows.capture(self.screen(), None);
        match self.app.pages() {
            None => capture.await.ok(),
            Some(browser) if browser.is_between_documents() => None,
            Some(_) => timeout(PICTURE_TIMEOUT, capture).await.ok()?.ok(),
        }
    }

    /// Waits until the app has handled its input and the pixels hold still.
    pub(crate) async fn stabilise(
        &self,
        still: Stillness<'_>,
        deadline: Instant,
    ) -> Result<Stability> {
        let mut watch = self.watch();
        let capture =
            async || self.windows(deadline).await?.capture(self.screen(), still.region).await;
        self.uncovered_windows(deadline).await?;
        let mut last = capture().await?;
        let answer = timeout_at(deadline, self.round_trip()).await;
        let not_responding = answer.ok().transpose()?.is_none();

        let mut quiet_since = Instant::now();
        // Early motion is the app's reaction. What moves in the second half is what never stops.
        let second_half = quiet_since + deadline.saturating_duration_since(quiet_since) / 2;
        let (mut latest, mut lasting) = (None, None::<Rect>);
        loop {
            let looked_at = Instant::now();
            let capture = capture().await?;
            if let Some(changed) = capture.changed_since(&last, still.ignore) {
                quiet_since = Instant::now();
                latest = Some(changed);
                if quiet_since >= second_half {
                    lasting = Some(lasting.map_or(changed, |area| area.union(changed)));
                }
            }
            last = capture;
            let settled = !not_responding && looked_at >= quiet_since + still.quiet;
            if settled || looked_at >= deadline {
                let moving = lasting.or(latest).filter(|_| !settled);
                return Ok(Stability {
                    settled,
                    saw_motion: latest.is_some(),
                    moving,
                    not_responding,
                });
            }
            watch.changed(deadline.min(quiet_since + still.quiet)).await;
        }
    }

    /// Where a tree takes seconds to read, it is read once, when the pixels have come to rest.
    async fn await_transition(&self) -> Result<()> {
        let still = Stillness { region: None, ignore: &[], quiet: TRANSITION_QUIET };
        match self.stabilise(still, Instant::now() + WORK_TIMEOUT).await {
            Err(error) if error.code() == ErrorCode::AppExited => Err(error),
            // The report can do without a window or a picture.
            _ => Ok(()),
        }
    }

    /// Waits briefly for the end of the app's reaction to input that it has handled.
    /// Motion that stays in one place, as a caret's or spinner's does, is not waited for.
    /// `with_tree`, a change in the tree that no pixel shows is waited for too.
    pub(crate) async fn wait_for_reaction(&self, with_tree: bool) -> Result<()> {
        if !self.lag().is_zero() {
            return self.await_transition().await;
        }
        let began = Instant::now();
        let mut watch = self.watch();
        // A page's picture costs many times what its tree does, and tells little more.
        let with_pixels = !with_tree || self.app.pages().is_none();
        let mut news_at = began;
        let (mut moved, mut motions) = (None::<Rect>, 0);
        let mut last = None::<(Vec<_>, Capture)>;
        // The tree as it was early in the current quiet spell.
        let mut revision = None;
        let mut log_end = self.logs.range().end;
        loop {
            let windows = self.look().await?;
            // A window that is missing or still blank is about to be something else.
            let mut working = windows.as_ref().is_none_or(|windows| !windows.active.painted);
            let mut news = std::mem::replace(&mut log_end, self.logs.range().end) != log_end;
            if let Some(windows) = windows.filter(|_| with_pixels) {
                let Some(capture) = self.try_capture(&windows).await else { return Ok(()) };
                if let Some((surfaces, earlier)) = &last {
                    news |= *surfaces != windows.surfaces;
                    if let Some(changed) = capture.changed_since(earlier, &[]) {
                        motions += 1;
                        news |= !moved.is_some_and(|area| area.encloses(changed));
                        moved = Some(moved.map_or(changed, |area| area.union(changed)));
                    }
                }
                last = Some((windows.surfaces, capture));
            }
            // An app that animates is always busy, so there it tells nothing.
            let busy = motions < 3 && self.app.is_busy();
            let restless = self.restless.fetch_and(busy || motions >= 3, Ordering::Relaxed);
            working |= busy && !restless;

            let now = Instant::now();
            if news || working {
                (news_at, revision) = (now, None);
            }
            let max_wait = if working { WORK_TIMEOUT } else { MOTION_TIMEOUT };
            if now >= began + max_wait {
                self.restless.fetch_or(busy, Ordering::Relaxed);
                return Ok(());
            }
            let is_over = now >= news_at + REACTION_QUIET;
            if with_tree && (is_over || (revision.is_none() && now >= news_at + REACTION_QUIET / 4))
            {
                let Some(view) = self.try_tree(MOTION_TIMEOUT).await else { return Ok(()) };
                if revision.replace(view.revision()).is_some_and(|was| was != view.revision()) {
                    news_at = Instant::now();
                } else if is_over {
                    return Ok(());
                }
                // Answering keeps the app busy for a moment, which is no reaction.
                sleep_until(Instant::now() + LOOK_INTERVAL).await;
            } else if is_over {
                return Ok(());
            }
            watch.changed((news_at + REACTION_QUIET).min(now + REACTION_QUIET / 3)).await;
        }
    }
}
