//! The one loop that waits until an element can take input.

use std::time::Duration;

use tokio::time::{Instant, timeout};

use super::action::ReadyElement;
use super::aim::{Need, Obstacle, assess, spread, visible_part};
use super::query::Query;
use super::scroll::ScrollProgress;
use super::search::Search;
use super::tree_watcher::AMBIGUITY_TIMEOUT;
use super::{ElementAction, UiState};
use crate::a11y::Item;
use crate::backend::NativeAction;
use crate::session::{InputGuard, Recipient};
use crate::{ElementId, Point, Rect, Result, Role};

/// How long an element has to keep its place, and how long once it has been seen to move.
pub(super) const STILL: Duration = Duration::from_millis(35);
const STILL_AFTER_MOTION: Duration = Duration::from_millis(150);
/// How long an element gets to appear by itself before lists are scrolled in search of it.
const SEARCH_DELAY: Duration = Duration::from_millis(150);
/// How long an open menu gets to gain the item that it lacks.
const MENU_TIMEOUT: Duration = Duration::from_millis(700);
/// How long the last check may keep the keyboard and pointer from other calls.
const RECHECK_TIMEOUT: Duration = Duration::from_millis(700);
/// The limit of `RECHECK_TIMEOUT` for a check that reads the pixels again.
const REREAD_TIMEOUT: Duration = Duration::from_secs(5);

/// Tracks whether an element has stopped moving.
#[derive(Default)]
struct MotionTracker {
    place: Option<(ElementId, Option<Rect>, Instant)>,
    has_moved: bool,
}

impl MotionTracker {
    /// When the element will have been still for long enough.
    fn reached_at(&mut self, ui: &UiState, item: Item<'_>) -> Instant {
        let (id, bounds) = (item.id(), item.node().bounds);
        let since = match self.place {
            Some((was, then, since)) if (was, then) == (id, bounds) => since,
            other => {
                self.has_moved |= other.is_some();
                ui.placed_since(item)
            }
        };
        self.place = Some((id, bounds, since));
        since + if self.has_moved { STILL_AFTER_MOTION } else { STILL }
    }
}

impl<'a> ElementAction<'a> {
    /// Waits until `query` picks one element that meets `need`, and clears the way to it as a
    /// person would: by scrolling, raising its window, and dismissing suggestions.
    pub(super) async fn wait(
        &mut self,
        query: Query<'_>,
        need: Need,
    ) -> Result<(UiState, ElementId)> {
        match query {
            Query::Selector(selector) => self.watcher.prepare_for(selector),
            Query::Id(_) | Query::Named(..) => self.watcher.need_tree(),
        }
        let began = Instant::now();
        let (mut rest, mut approach, mut search) =
            (MotionTracker::default(), ScrollProgress::default(), Search::default());
        let mut cleared = Vec::new();
        // Since when the matches have been wrong in a way that waiting seldom mends.
        let mut hopeless_since = None;
        loop {
            let looked_at = Instant::now();
            let ui = self.ui_state().await?;
            let matches = query.find(&ui)?;
            if matches.gone.is_some() {
                return Err(query.explain(&ui));
            }
            let item = match ui.items(&matches)[..] {
                [only] if !matches.is_cut() => only,
                ref others => {
                    let list = search.next_list(&ui, &matches).filter(|_| others.is_empty());
                    if let Some(list) = list {
                        if !self.has_time() {
                            return Err(Search::unfinished(&self.timed_out(), list));
                        } else if looked_at < began + SEARCH_DELAY {
                            self.watcher.changed_before(began + SEARCH_DELAY).await;
                        } else {
                            self.search(&mut search, &ui, list, query.name()).await?;
                        }
                        continue;
                    }
                    let max_wait = match others.len() {
                        0 if query.is_in_open_menu(&ui) => Some(MENU_TIMEOUT),
                        0 | 1 => None,
                        _ => Some(AMBIGUITY_TIMEOUT),
                    };
                    hopeless_since = max_wait.and(hopeless_since.or(Some(looked_at)));
                    let until = hopeless_since.zip(max_wait).map(|(since, wait)| since + wait);
                    if !self.watcher.changed_before(until.unwrap_or(self.watcher.deadline)).await {
                        return Err(query.explain(&ui));
                    }
                    continue;
                }
            };
            hopeless_since = None;

            let still_at = rest.reached_at(&ui, item);
            let obstacle = match self.assess(&ui, item, need).await {
                Ok(_) if matches!(need, Need::Present | Need::Native) => {
                    return Ok((ui.clone(), item.id()));
                }
                Ok(_) if self.show_more(&mut approach, &ui, item, need).await? => {
                    rest = MotionTracker::default();
                    continue;
                }
                Ok(_) if looked_at >= still_at => return Ok((ui.clone(), item.id())),
                // However short the timeout, an element gets the time to prove that it is still.
                Ok(_) if self.has_time() || !rest.has_moved => {
                    self.watcher.sleep_until_changed(still_at).await;
                    continue;
                }
                Ok(_) => Obstacle::Moving,
                Err(obstacle) => obstacle,
            };
            let is_cleared = match &obstacle {
                Obstacle::OutOfView(pane, direction) if self.has_time() => {
                    self.approach(&mut approach, &ui, item, *pane, *direction).await?
                }
                Obstacle::InOtherWindow(_) | Obstacle::Suggestions
                    if !cleared.contains(&obstacle) =>
                {
                    cleared.push(obstacle.clone());
                    self.clear(&obstacle).await?;
                    true
                }
                // On a shared display, a person would bring the window to the front.
                Obstacle::Covered(_)
                    if ui.windows.is_under_foreign_window()
                        && !ui.windows.has_popup()
                        && !cleared.contains(&obstacle) =>
                {
                    cleared.push(obstacle.clone());
                    self.clear(&Obstacle::InOtherWindow(ui.windows.active.id)).await?;
                    true
                }
                // A sticky bar at a page's edge no longer covers an element in the middle.
                Obstacle::Covered(_) if ui.view.tree().has_hit_test && cleared.is_empty() => {
                    cleared.push(obstacle.clone());
                    let scroll = NativeAction::ScrollIntoView;
                    let scroll = self.watcher.accessibility.perform(item.id(), scroll);
                    matches!(timeout(self.recheck_timeout(), scroll).await, Ok(Ok(true)))
                }
                _ => false,
            };
            if is_cleared {
                rest = MotionTracker::default();
            } else if !self.watcher.changed().await {
                return Err(self.blocked(item, &obstacle));
            }
        }
    }

    /// Like [`assess`], and where the backend can tell, at a point that nothing else lies over.
    async fn assess(
        &self,
        ui: &UiState,
        item: Item<'_>,
        need: Need,
    ) -> Result<Option<Point>, Obstacle> {
        let best = assess(ui, item, need)?;
        let can_tell = ui.view.tree().has_hit_test && !item.id().is_spot();
        let Some(best) = best.filter(|_| can_tell && need != Need::InView) else {
            return Ok(best);
        };
        let mut first_cover = None;
        for point in [best].into_iter().chain(spread(visible_part(ui, item)?)) {
            let cover = self.watcher.accessibility.cover(item.id(), point);
            match timeout(self.recheck_timeout(), cover).await {
                Ok(Ok(None)) => return Ok(Some(point)),
                Ok(Ok(Some(cover))) => first_cover = first_cover.or(Some(cover)),
                // The next read tells what became of it.
                _ => break,
            }
        }
        Err(first_cover.map_or(Obstacle::Moving, Obstacle::Covered))
    }

    async fn clear(&mut self, obstacle: &Obstacle) -> Result<()> {
        self.revision = None;
        match obstacle {
            Obstacle::InOtherWindow(window) => {
                let _turn = self.lock_input().await?;
                self.run.select(*window).await
            }
            _ => self.close_popups().await,
        }
    }

    /// Waits as `wait` does, takes the keyboard and pointer, and asks the app once more.
    pub(super) async fn wait_until_ready(
        &mut self,
        query: Query<'_>,
        need: Need,
    ) -> Result<ReadyElement<'a>> {
        let mut has_travelled = false;
        loop {
            let (seen, id) = self.wait(query, need).await?;
            self.begin().await?;
            let mut input = self.lock_input().await?;
            let start = match has_travelled {
                true => None,
                false => self.move_pointer_to(&mut input, &seen, id, need).await?,
            };
            input.go_directly();
            self.watcher.accessibility.invalidate(Some(id));
            let max_wait =
                if self.watcher.reads_pixels() { REREAD_TIMEOUT } else { RECHECK_TIMEOUT };
            if let Ok(ui) = timeout(max_wait + self.run.lag(), self.ui_state()).await {
                let ui = ui?;
                let place = |ui: &UiState| ui.view.get(id).map(|item| item.node().bounds);
                if query.find(&ui)?.ids == [id]
                    && place(&ui) == place(&seen)
                    && let Ok(point) = self.assess(&ui, ui.item(id)?, need).await
                {
                    return Ok(ReadyElement { input, ui, id, point });
                }
            }
            // Leaving may have closed what the pointer held open by hovering.
            if let Some(start) = start {
                input.put(start).await?;
                has_travelled = true;
                self.extend();
            }
            if Instant::now() >= self.watcher.deadline + RECHECK_TIMEOUT {
                return Err(self.blocked(seen.item(id)?, &Obstacle::Moving));
            }
        }
    }

    /// Moves the pointer to an element as a person would, if the session asks for that, and returns
    /// where it was. The time that this takes is not waiting, so the deadline moves with it.
    async fn move_pointer_to(
        &mut self,
        input: &mut InputGuard<'a>,
        ui: &UiState,
        id: ElementId,
        need: Need,
    ) -> Result<Option<Point>> {
        let (item, began) = (ui.item(id)?, Instant::now());
        let Ok(Some(point)) = assess(ui, item, need) else { return Ok(None) };
        if item.ancestors().any(|around| around.role() == Role::Menu) {
            return Ok(None);
        }
        let start = input.approach(point).await?;
        if start.is_some() {
            self.run.frame().await;
            self.revision = None;
            self.watcher.deadline += began.elapsed();
        }
        Ok(start)
    }

    fn recheck_timeout(&self) -> Duration {
        RECHECK_TIMEOUT + self.run.lag()
    }
}
