//! The state that all element actions share: the deadline, the keyboard and pointer, and the report
//! of changes.

use std::time::Duration;

use async_trait::async_trait;
use tokio::time::{Instant, timeout_at};

use super::ElementOutcome;
use super::aim::Obstacle;
use super::{TreeWatcher, UiState};
use crate::a11y::Item;
use crate::backend::{Landing, NativeAction};
use crate::input::{Delivery, gesture, keys};
use crate::session::{AppRun, Before, InputGuard};
use crate::{Button, Delivered, ElementId, Error, Method, Point, Result};

/// The least time for each step that follows input, however late that was sent.
pub(super) const STEP_TIMEOUT: Duration = Duration::from_millis(1500);

/// What an element action needs of the call that it is a part of.
#[async_trait]
pub(crate) trait ActionContext: Sync {
    /// The record of how much of the call's input has been sent.
    fn delivery(&self) -> &Delivery;

    /// How long the call may wait.
    fn timeout(&self) -> Duration;
    /// When the call's timeout ends.
    fn deadline(&self) -> Instant;

    /// The pause after each typed character.
    fn dwell(&self) -> Duration;

    /// Notes whether the call's text goes into a password field.
    fn set_secret(&self, is_secret: bool);

    /// Notes the app as it is just before the first input.
    async fn before(&self, run: &AppRun) -> Result<Option<Before>>;
}

/// Performs one element action.
pub(crate) struct ElementAction<'a> {
    pub(super) cx: &'a dyn ActionContext,
    pub run: &'a AppRun,
    pub(super) watcher: TreeWatcher<'a>,
    /// The revision that the tree must have until glass itself changes something.
    pub(super) revision: Option<u64>,
    /// The one point of the element to aim at, from its top left corner.
    pub position: Option<Point>,
    /// The state in which a wait has just found its element, and when.
    pub(super) found: Option<(UiState, Instant)>,
    /// Whether a field's text is selected through accessibility, since the app keeps Ctrl+A.
    pub(super) selects_by_request: bool,
    /// Whether the pointer moves and presses in one go, where the app would withhold a miss.
    pub(super) may_press_at_once: bool,
    /// Whether the page was too busy to say for sure what lies at the point that was aimed at.
    pub(super) is_aim_in_doubt: bool,
    /// How much longer the last check may take, since earlier ones ran out of time.
    pub(super) recheck_overtime: Duration,
    /// The app's state before the first input. Set once the report of changes has begun.
    before: Option<Option<Before>>,
}

/// An element that was ready for input a moment ago, with the keyboard and pointer locked for it.
pub(super) struct ReadyElement<'a> {
    pub input: InputGuard<'a>,
    pub ui: UiState,
    pub id: ElementId,
    pub point: Option<Point>,
}

impl ReadyElement<'_> {
    pub(super) fn item(&self) -> Result<Item<'_>> {
        self.ui.item(self.id)
    }

    pub(super) async fn key(&mut self, chord: &str) -> Result<()> {
        self.input.press(&keys::parse(chord)?, Duration::ZERO).await
    }
}

impl<'a> ElementAction<'a> {
    pub(crate) fn new(
        cx: &'a dyn ActionContext,
        run: &'a AppRun,
        revision: Option<u64>,
    ) -> Result<Self> {
        let watcher = TreeWatcher::new(run, cx.deadline())?;
        let (position, found, selects_by_request, recheck_overtime, before) = Default::default();
        Ok(Self {
            cx,
            run,
            watcher,
            revision,
            position,
            found,
            selects_by_request,
            may_press_at_once: false,
            is_aim_in_doubt: false,
            recheck_overtime,
            before,
        })
    }

    /// Starts the report of changes, so that it leaves out what happened during the wait.
    pub(super) async fn begin(&mut self) -> Result<()> {
        if self.before.is_none() {
            self.before = Some(self.cx.before(self.run).await?);
        }
        Ok(())
    }

    /// Ends an action that worked, and gives the app as it was before.
    pub(crate) async fn into_before(mut self) -> Result<Option<Before>> {
        self.begin().await?;
        self.cx.delivery().set(Delivered::All);
        Ok(self.before.flatten())
    }

    pub(super) async fn ui_state(&mut self) -> Result<UiState> {
        let ui = self.watcher.ui_state().await?;
        ui.check_revision(self.revision.filter(|_| self.cx.delivery().get() == Delivered::None))?;
        Ok(ui)
    }

    pub(super) fn has_time(&self) -> bool {
        Instant::now() < self.watcher.deadline
    }

    /// Makes sure that there is time for one more step.
    pub(super) fn extend(&mut self) {
        let least = Instant::now() + STEP_TIMEOUT + self.run.lag();
        self.watcher.deadline = self.watcher.deadline.max(least);
    }

    pub(super) async fn lock_input(&self) -> Result<InputGuard<'a>> {
        Ok(self.run.lock_input(self.cx.delivery(), self.watcher.deadline).await?.0)
    }

    /// Presses Escape until no popup is open, or one stays.
    pub(super) async fn close_popups(&mut self) -> Result<()> {
        let escape = keys::parse("Escape")?;
        let mut watch = self.run.watch();
        loop {
            let until = Instant::now() + STEP_TIMEOUT;
            let (mut input, windows) = self.run.lock_input(self.cx.delivery(), until).await?;
            // One Escape too many would close a dialog.
            let open @ 1.. = windows.popups().count() else { return Ok(()) };
            input.press(&escape, Duration::ZERO).await?;
            drop(input);
            let _ = timeout_at(until, self.run.round_trip()).await;
            while self.run.windows(until).await?.popups().count() >= open {
                if !watch.changed(until).await {
                    return Ok(());
                }
            }
        }
    }

    pub(super) fn timed_out(&self) -> String {
        format!("timed out after {:?}", self.cx.timeout())
    }

    pub(super) fn blocked(&self, item: Item<'_>, obstacle: &Obstacle) -> Error {
        let cover = match obstacle {
            Obstacle::Covered(by) => Some(format!("covered by {by}")),
            _ => None,
        };
        Error::timeout(format!("{}: {}", self.timed_out(), obstacle.as_str()))
            .with_app_text([format!("matched {}", item.line(None))].into_iter().chain(cover))
    }

    /// Checks with the app whether the element is already as wanted, and if so returns the state.
    pub(super) async fn confirm(
        &mut self,
        id: ElementId,
        is_wanted: impl Fn(Item<'_>) -> bool + Send,
    ) -> Result<Option<UiState>> {
        self.watcher.accessibility.invalidate(Some(id));
        let ui = self.ui_state().await?;
        Ok(is_wanted(ui.item(id)?).then_some(ui))
    }

    /// Clicks once, or, where the element has no place, asks it to act as if clicked.
    pub(super) async fn tap(&mut self, ready: &mut ReadyElement<'_>) -> Result<Method> {
        if let Some(point) = ready.point {
            let click = gesture::click(point, Button::Left, 1);
            return match self.press_on(ready, &click, &[]).await? {
                Some(Landing::Withheld) => Err(self.blocked(ready.item()?, &Obstacle::Moving)),
                _ => Ok(Method::Pointer),
            };
        }
        match self.request(ready.id, NativeAction::Press).await? {
            true => Ok(Method::Accessibility),
            false => Err(Error::unsupported("the element offers no action like a click")
                .with_app_text([format!("matched {}", ready.item()?.line(None))])),
        }
    }

    /// Sends `action` through the accessibility interface. Returns false if the element does not
    /// offer it.
    pub(super) async fn request(&mut self, id: ElementId, action: NativeAction) -> Result<bool> {
        if id.is_spot() {
            return Ok(false);
        }
        let until = self.watcher.deadline.max(Instant::now() + STEP_TIMEOUT);
        let earlier = self.cx.delivery().get();
        self.cx.delivery().set(Delivered::Partial);
        let request = self.watcher.accessibility.perform(id, action);
        let taken = timeout_at(until, request).await.map_err(|_| {
            Error::timeout("the app is not responding; the action may have happened")
        })?;
        if !matches!(taken, Ok(true)) {
            self.cx.delivery().set(earlier);
        }
        taken
    }
}

/// The outcome of an action on `id`.
pub(super) fn done(ui: &UiState, id: ElementId, method: Option<Method>) -> Result<ElementOutcome> {
    Ok(ElementOutcome {
        element: Some(ui.element(ui.item(id)?)),
        method,
        ..ElementOutcome::default()
    })
}

/// The error for an element of the wrong kind.
pub(super) fn unsuitable(item: Item<'_>, message: &str) -> Error {
    Error::invalid_input(message).with_app_text([format!("matched {}", item.line(None))])
}
