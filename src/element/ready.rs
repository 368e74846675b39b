//! The last steps before input: aim at the element, move the pointer there, let the app react, and
//! check that the element is still what lies under it.

use std::time::Duration;

use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::action::ReadyElement;
use super::aim::{Need, Obstacle, assess};
use super::focus::click_only_focuses;
use super::query::{Query, is_in_menu_bar, is_menu_item};
use super::{ElementAction, UiState, hit};
use crate::a11y::{Item, States};
use crate::backend::Landing;
use crate::input::gesture::GestureStep;
use crate::session::{InputGuard, Recipient};
use crate::{ElementId, Modifier, Point, Rect, Result, Role};

/// How long the last check may keep the keyboard and pointer from other calls.
const RECHECK_TIMEOUT: Duration = Duration::from_millis(700);
/// How much longer a check may take that reads the pixels again.
const REREAD_TIME: Duration = Duration::from_millis(4300);
/// The most that is added for an app whose earlier checks ran out of time.
const MAX_OVERTIME: Duration = Duration::from_secs(5);
/// How long a web view that never rests gets to work out a hit test.
const HIT_TEST_TIMEOUT: Duration = Duration::from_secs(1);
/// How long after the click on its title GTK 3 lets a menu ignore a release.
const MENU_DELAY: Duration = Duration::from_millis(500);
/// How long GTK 3 holds down a button that a key has pressed, if the key's release goes elsewhere.
const BUTTON_DELAY: Duration = Duration::from_millis(275);
/// How many points of an element are tried, where the pointer's arrival brings up something there.
const MAX_AIMS: usize = 4;

fn is_in_menu(item: Item<'_>) -> bool {
    item.ancestors().any(|around| around.role() == Role::Menu)
}

fn is_beside_held_button(ui: &UiState, item: Item<'_>) -> bool {
    let mut held = ui.view.items().filter(|it| it.states().contains(States::HELD_DOWN));
    held.any(|button| button.surface() == item.surface())
}

impl<'a> ElementAction<'a> {
    /// Whether the app's own check of the press stands in for the one after the pointer's move. That
    /// spares the frame for which a page holds a move back.
    pub(super) fn presses_at_once(&self, item: Item<'_>) -> bool {
        let check = self.watcher.accessibility.press_check();
        self.may_press_at_once
            && !item.id().is_spot()
            && !self.run.acts_human()
            && check.is_some_and(|app| app.withholds_every_miss())
    }

    /// Whether the pointer goes to the element ahead of the last check.
    ///
    /// It does where a press follows, but for a menu, in which pointing opens and closes things, and
    /// for a spot, whose pixels it would change.
    fn is_pointed_at_first(&self, ui: &UiState, item: Item<'_>, need: Need) -> bool {
        let is_pressed = match need {
            Need::Click | Need::ClickIfPlaced => true,
            Need::Keys | Need::Write => {
                click_only_focuses(item) && !item.has_focus() && !self.needs_no_click(item)
            }
            _ => false,
        };
        is_pressed
            && !self.presses_at_once(item)
            && self.run.touch().is_none()
            && !item.id().is_spot()
            && !ui.windows.has_popup()
            && !is_in_menu(item)
    }

    /// The point to aim at, if `need` calls for one. That is `current` for as long as it will do.
    pub(super) async fn aim(
        &self,
        ui: &UiState,
        item: Item<'_>,
        need: Need,
        current: Option<Point>,
    ) -> Result<Option<Point>, Obstacle> {
        let needs_enabled = !matches!(need, Need::Present | Need::InView | Need::Hover);
        if needs_enabled && item.id().is_spot() && self.run.is_on_disabled_control(item).await {
            return Err(Obstacle::Disabled);
        }
        match assess(ui, item, need)? {
            Some(area) if need != Need::InView => {
                let corner = item.node().bounds.unwrap_or(area).origin();
                let area = match self.position.map(|position| position.offset(corner)) {
                    Some(at) if area.contains(at) => Rect::new(at.x, at.y, 1, 1),
                    Some(_) => return Err(Obstacle::PositionOutOfView),
                    None => area,
                };
                self.aim_in(ui, item, area, current).await.map(Some)
            }
            _ => Ok(None),
        }
    }

    /// A point of `area` that nothing lies over, by the app's own hit test if it has one.
    pub(super) async fn aim_in(
        &self,
        ui: &UiState,
        item: Item<'_>,
        area: Rect,
        current: Option<Point>,
    ) -> Result<Point, Obstacle> {
        let last = &self.run.last_click;
        let mut points = hit::points(ui, item, area, last.distance)?;
        // A click beside the last one need not wait to be a new one.
        if let [best, beside, ..] = points[..]
            && last.joins_until(best).is_some()
            && beside == best.offset(Point::new(last.distance as i32, 0))
        {
            points.swap(0, 1);
        }
        points.sort_by_key(|point| Some(*point) != current);
        let can_tell = hit::has_hit_test(ui, item);
        let mut first_cover = None;
        for point in points {
            if !can_tell {
                return Ok(point);
            }
            let cover = self.watcher.accessibility.cover(item.id(), point);
            match timeout(self.recheck_timeout(), cover).await {
                Ok(Ok(None)) => return Ok(point),
                Ok(Ok(Some(cover))) => first_cover = first_cover.or(Some(cover)),
                // The next read tells what became of it.
                Ok(Err(_)) => break,
                Err(_) => return Err(first_cover.map_or(Obstacle::Unconfirmed, Obstacle::Covered)),
            }
        }
        Err(first_cover.map_or(Obstacle::Moving, Obstacle::Covered))
    }

    /// Waits as `wait` does, takes the keyboard and pointer, and checks the aim.
    pub(super) async fn wait_until_ready(
        &mut self,
        query: Query<'_>,
        need: Need,
    ) -> Result<ReadyElement<'a>> {
        self.run.desktop.display.check_reach("use the keyboard or the pointer on it")?;
        let mut has_travelled = false;
        loop {
            let (seen, id, point) = self.wait_and_aim(query, need).await?;
            self.begin().await?;
            let mut input = match seen.item(id)?.is_on_desktop() {
                true => self.run.take_turn(self.cx.delivery(), self.watcher.deadline).await?,
                false => self.lock_input().await?,
            };
            if self.revision.is_some() {
                // From here on the pointer itself may change the tree.
                self.watcher.accessibility.invalidate(Some(id));
                self.ui_state().await?;
                self.revision = None;
            }
            let item = seen.item(id)?;
            if point.is_some() && is_beside_held_button(&seen, item) {
                sleep(BUTTON_DELAY).await;
            }
            let start = match point.filter(|_| !has_travelled && !is_in_menu(item)) {
                Some(point) => self.travel(&mut input, point).await?,
                None => None,
            };
            input.go_directly();
            // No second look is needed where the app itself aims, or checks the press.
            let is_checked = matches!(need, Need::Keys | Need::Write) || self.presses_at_once(item);
            if let Some((ui, _)) = self.take_found().filter(|_| is_checked) {
                return Ok(ReadyElement { input, ui, id, point });
            }
            let obstacle = match self.check_aim(&mut input, query, need, &seen, id, point).await? {
                Ok((ui, point)) => return Ok(ReadyElement { input, ui, id, point }),
                Err(obstacle) => obstacle,
            };
            // Leaving may have closed what the pointer held open by hovering.
            if let Some(start) = start {
                input.put(start).await?;
                has_travelled = true;
                self.extend();
            }
            if Instant::now() >= self.watcher.deadline + RECHECK_TIMEOUT {
                return Err(self.blocked(item, &obstacle));
            }
        }
    }

    /// Points at the element that was `seen`, and reads the app again. Returns that state and the
    /// point to press, or what keeps the element from taking the input now.
    async fn check_aim(
        &mut self,
        input: &mut InputGuard<'a>,
        query: Query<'_>,
        need: Need,
        seen: &UiState,
        id: ElementId,
        mut point: Option<Point>,
    ) -> Result<Result<(UiState, Option<Point>), Obstacle>> {
        let mut points_first = self.is_pointed_at_first(seen, seen.item(id)?, need);
        let for_pixels = if self.watcher.reads_pixels() { REREAD_TIME } else { Duration::ZERO };
        let place = |ui: &UiState| ui.view.get(id).map(|item| item.node().bounds);
        self.await_menu_delay(seen, seen.item(id)?).await;
        for _ in 0..MAX_AIMS {
            if let Some(point) = point.filter(|_| points_first) {
                self.run.await_new_click(point).await;
                input.point_at(point).await?;
            }
            self.is_aim_in_doubt = point.is_some()
                && self.watcher.accessibility.hit_test_lags(id).await
                && timeout(HIT_TEST_TIMEOUT, self.run.idle_after_frames(2)).await.is_err();
            self.watcher.accessibility.invalidate(Some(id));
            let max_wait = self.recheck_timeout() + for_pixels;
            let Ok(ui) = timeout(max_wait, self.ui_state()).await else {
                // Or an app that is always this slow could never be clicked.
                self.recheck_overtime = max_wait.min(MAX_OVERTIME);
                return Ok(Err(Obstacle::Unconfirmed));
            };
            let ui = ui?;
            if query.find(&ui)?.ids != [id] || place(&ui) != place(seen) {
                break;
            }
            let now = match self.aim(&ui, ui.item(id)?, need, point).await {
                Ok(now) => now,
                Err(obstacle) => return Ok(Err(obstacle)),
            };
            let has_pointed = points_first && now == point;
            points_first |= self.is_pointed_at_first(&ui, ui.item(id)?, need);
            if has_pointed || !points_first {
                return Ok(Ok((ui, now)));
            }
            point = now;
        }
        Ok(Err(Obstacle::Moving))
    }

    /// Waits out the time in which a menu of the bar may ignore a click. GTK 3 takes the first release
    /// for that of the click on the title, and can miss that one if the menu opens over the title.
    async fn await_menu_delay(&self, ui: &UiState, item: Item<'_>) {
        let title = item.ancestors().find(|up| is_menu_item(*up)).filter(|up| is_in_menu_bar(*up));
        let popup = item.surface().filter(|_| ui.is_in_popup(item));
        let popup = popup.and_then(|id| ui.windows.window(id).ok());
        let covered = title.zip(popup).and_then(|(a, b)| a.node().bounds?.intersection(b.bounds));
        if let Some(clicked) = covered.and_then(|area| self.run.last_click.time_within(area)) {
            sleep_until(clicked + MENU_DELAY).await;
        }
    }

    /// Moves the pointer to `point` as a person would, if the session asks for that, and returns
    /// where it was. The time that this takes is not waiting, so the deadline moves with it.
    async fn travel(&mut self, input: &mut InputGuard<'a>, point: Point) -> Result<Option<Point>> {
        let began = Instant::now();
        let start = input.approach(point).await?;
        if start.is_some() {
            self.run.frame().await;
            self.watcher.deadline += began.elapsed();
        }
        Ok(start)
    }

    /// Plays a gesture that presses on the ready element. Returns where the press has landed, if
    /// the app can tell.
    pub(super) async fn press_on(
        &self,
        ready: &mut ReadyElement<'_>,
        steps: &[GestureStep],
        modifiers: &[Modifier],
    ) -> Result<Option<Landing>> {
        let limit = self.recheck_timeout();
        let mut check = self.watcher.accessibility.press_check();
        if let Some(app) = check
            && !matches!(timeout(limit, app.expect_press(ready.id)).await, Ok(Ok(())))
        {
            check = None;
        }
        ready.input.play(steps, modifiers).await?;
        let Some(app) = check else { return Ok(None) };
        // An app that cannot answer is busy with the press, or has moved on because of it.
        Ok(timeout(limit, app.landing(ready.id)).await.ok().and_then(Result::ok))
    }

    pub(super) fn recheck_timeout(&self) -> Duration {
        RECHECK_TIMEOUT + self.recheck_overtime + self.run.lag()
    }
}
