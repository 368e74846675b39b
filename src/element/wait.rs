//! The one loop that waits until an element can take input.

use std::time::Duration;

use tokio::time::{Instant, timeout};

use super::aim::{Need, Obstacle, assess};
use super::hit::{has_hit_test, points};
use super::query::Query;
use super::scroll::ScrollProgress;
use super::search::Search;
use super::tree_watcher::AMBIGUITY_TIMEOUT;
use super::{ElementAction, UiState};
use crate::a11y::Item;
use crate::backend::NativeAction;
use crate::timing::{LOOK_INTERVAL, STILL};
use crate::{Delivered, ElementId, Point, Rect, Result, Role};

/// How long an element has to keep its place once it has been seen to move.
const STILL_AFTER_MOTION: Duration = Duration::from_millis(150);
/// How long an element gets to appear by itself before lists are scrolled in search of it.
const SEARCH_DELAY: Duration = Duration::from_millis(150);
/// How long an open menu gets to gain the item that it lacks.
const MENU_TIMEOUT: Duration = Duration::from_millis(700);

/// Tracks whether an element has stopped moving.
#[derive(Default)]
struct MotionTracker {
    place: Option<(ElementId, Option<Rect>, Instant)>,
    has_moved: bool,
}

impl MotionTracker {
    /// How long the element has to keep its place.
    fn still_time(&self) -> Duration {
        if self.has_moved { STILL_AFTER_MOTION } else { STILL }
    }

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
        since + self.still_time()
    }
}

/// Whether the element is a tab that reaches past the end of its bar.
fn is_past_its_bar(item: Item<'_>) -> bool {
    let bar = item.ancestors().next().filter(|bar| bar.role() == Role::TabList);
    let places = bar.and_then(|bar| bar.node().bounds).zip(item.node().bounds);
    item.role() == Role::Tab && places.is_some_and(|(bar, tab)| !bar.encloses(tab))
}

/// Whether a popup is open in which the tree has nothing to work.
fn may_be_under_tooltip(ui: &UiState) -> bool {
    let is_offered = |item: Item<'_>| item.is_interactive() && !item.is_hidden();
    ui.windows.has_popup() && !ui.view.items().any(|item| is_offered(item) && ui.is_in_popup(item))
}

/// Whether a click on the element would have to wait for the app to change, since something lies
/// over it or it is off the display.
pub(crate) fn is_out_of_reach(ui: &UiState, item: Item<'_>) -> bool {
    let aim = assess(ui, item, Need::ClickIfPlaced)
        .and_then(|area| area.map(|area| points(ui, item, area, 0)).transpose());
    matches!(aim, Err(Obstacle::Covered(_) | Obstacle::OffDisplay)) && !is_past_its_bar(item)
}

impl ElementAction<'_> {
    /// Waits until `query` picks one element that meets `need`, and clears the way to it as a
    /// person would: by scrolling, raising its window, and dismissing suggestions.
    pub(super) async fn wait(
        &mut self,
        query: Query<'_>,
        need: Need,
    ) -> Result<(UiState, ElementId)> {
        self.found = None;
        self.wait_and_aim(query, need).await.map(|(ui, id, _)| (ui, id))
    }

    /// Like `wait`, and also gives the point to aim at. It may begin with the state that the last
    /// wait has ended on.
    pub(super) async fn wait_and_aim(
        &mut self,
        query: Query<'_>,
        need: Need,
    ) -> Result<(UiState, ElementId, Option<Point>)> {
        match query {
            Query::Selector(selector) => self.watcher.prepare_for(selector),
            Query::Id(_) | Query::Named(..) => self.watcher.need_tree(),
        }
        let began = Instant::now();
        let (mut motion, mut approach, mut search) =
            (MotionTracker::default(), ScrollProgress::default(), Search::default());
        let mut cleared = Vec::new();
        // Since when the matches have been wrong in a way that waiting seldom mends.
        let mut hopeless_since = None;
        // Whether the last wait has ended on proof that the app would change nothing by itself.
        let mut has_rested = false;
        // What stood in the way at the last look, which says more than that the next took too long.
        let mut blocked = None;
        loop {
            let (now, is_final) = (Instant::now(), std::mem::take(&mut has_rested));
            let (ui, looked_at) = match self.take_found() {
                Some(found) => found,
                None => match (self.ui_state().await, blocked.take()) {
                    (Err(_), Some(blocked)) if self.watcher.was_cut_short => return Err(blocked),
                    (ui, _) => (ui?, now),
                },
            };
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
                        } else if looked_at < began + SEARCH_DELAY && !is_final && search.is_new() {
                            has_rested = self.rests(began + SEARCH_DELAY, SEARCH_DELAY).await;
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

            let still_at = motion.reached_at(&ui, item);
            let may_move = matches!(need, Need::Keys | Need::Write) && self.needs_no_click(item);
            let obstacle = match self.aim(&ui, item, need, None).await {
                Ok(_) if matches!(need, Need::Present | Need::Native) => {
                    self.found = Some((ui.clone(), Instant::now()));
                    return Ok((ui.clone(), item.id(), None));
                }
                Ok(_) if self.show_more(&mut approach, &ui, item, need).await? => {
                    motion = MotionTracker::default();
                    continue;
                }
                Ok(point) if is_final || looked_at >= still_at || may_move => {
                    let is_kept = may_move || self.presses_at_once(item);
                    self.found = is_kept.then(|| (ui.clone(), Instant::now()));
                    return Ok((ui.clone(), item.id(), point));
                }
                // However short the timeout, an element gets the time to prove that it is still.
                Ok(_) if self.has_time() || !motion.has_moved => {
                    has_rested = self.rests(still_at, motion.still_time()).await;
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
                // A tooltip that passes for a popup goes once the pointer has left its control.
                Obstacle::Covered(_)
                    if may_be_under_tooltip(&ui)
                        && self.run.touch().is_none()
                        && !self.is_tree_only()
                        && !cleared.contains(&obstacle) =>
                {
                    cleared.push(obstacle.clone());
                    self.revision = None;
                    self.lock_input().await?.point_at(ui.windows.origin()).await?;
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
                Obstacle::Covered(_) if has_hit_test(&ui, item) && cleared.is_empty() => {
                    cleared.push(obstacle.clone());
                    let scroll = NativeAction::ScrollIntoView;
                    let scroll = self.watcher.accessibility.perform(item.id(), scroll);
                    matches!(timeout(self.recheck_timeout(), scroll).await, Ok(Ok(true)))
                }
                // A tab bar scrolls to the tab that is chosen, and a tab that is clicked will be.
                Obstacle::OffDisplay | Obstacle::Covered(_)
                    if is_past_its_bar(item)
                        && matches!(need, Need::Click | Need::ClickIfPlaced)
                        && !cleared.contains(&obstacle) =>
                {
                    cleared.push(obstacle.clone());
                    self.begin().await?;
                    self.request(item.id(), NativeAction::Press).await?
                        && self.catch_up().await.is_ok()
                }
                _ => false,
            };
            if is_cleared {
                motion = MotionTracker::default();
            } else if self.watcher.changed().await {
                blocked = Some(self.blocked(item, &obstacle));
            } else {
                return Err(self.blocked(item, &obstacle));
            }
        }
    }

    /// The state that the last wait has ended on, if that was a moment ago and no input was sent.
    pub(super) fn take_found(&mut self) -> Option<(UiState, Instant)> {
        let is_untouched = self.cx.delivery().get() == Delivered::None;
        self.found.take().filter(|(_, at)| is_untouched && at.elapsed() < LOOK_INTERVAL)
    }

    /// Waits for a change until `until`. Returns true, sooner, if the app is at rest for `quiet`.
    async fn rests(&mut self, until: Instant, quiet: Duration) -> bool {
        tokio::select! {
            biased;
            () = self.run.await_rest(quiet) => true,
            _ = self.watcher.sleep_until_changed(until) => false,
        }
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
}
