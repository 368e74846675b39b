//! Scrolling to an element with the wheel.

use std::time::Duration;

use tokio::time::Instant;

use super::aim::{Need, assess, visible_part};
use super::query::is_menu_item;
use super::{ElementAction, UiState};
use crate::a11y::{Direction, Item, States};
use crate::backend::NativeAction;
use crate::input::gesture;
use crate::session::Recipient;
use crate::{ElementId, ErrorCode, Point, Rect, Result, Role, WindowId};

/// The pixels that one notch is assumed to scroll, until that has been measured.
const USUAL_NOTCH: f64 = 60.0;
pub(super) const MAX_NOTCHES: i32 = 1000;
/// The most notches in one turn of the wheel where each notch takes a frame.
const MAX_PACED_NOTCHES: i32 = 64;
/// How long an idle app may show no movement before it counts as scrolled to the end.
const MOVEMENT_TIMEOUT: Duration = Duration::from_millis(250);
/// How long content may glide on after the wheel has stopped.
const MAX_GLIDE: Duration = Duration::from_secs(4);
/// How much of an element has to show for a click.
const MIN_SHOWING: u32 = 12;
const MAX_NUDGES: u32 = 3;
/// How far a control may reach past the bounds that it reports.
const CONTROL_MARGIN: i32 = 10;
/// The height of the arrows at the ends of a menu that is too long for the display.
const MENU_ARROW: u32 = 24;

/// A scrollable area.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Pane {
    /// The element that holds the content.
    id: ElementId,
    pub area: Rect,
    surface: Option<WindowId>,
}

impl Pane {
    /// The pane of `scroller`. `None` for a window that merely cuts off its content, or an element
    /// that is not on the display.
    pub(super) fn of(ui: &UiState, scroller: Item<'_>) -> Option<Self> {
        let scrolls = scroller.states().contains(States::SCROLLS) || ui.is_in_popup(scroller);
        let area = scroller.visibility().rect()?.intersection(ui.windows.display)?;
        scrolls.then(|| Self { id: scroller.id(), area, surface: scroller.surface() })
    }

    /// The pane of a list, of which `area` is in view.
    pub(super) fn of_list(list: Item<'_>, area: Rect) -> Self {
        Self { id: list.id(), area, surface: list.surface() }
    }

    /// The popup that shows `item`, if its items do not all fit in it.
    pub(super) fn of_long_menu(ui: &UiState, item: Item<'_>) -> Option<Self> {
        let is_entry = |item: &Item<'_>| is_menu_item(*item) || item.role() == Role::Option;
        if !is_entry(&item) || !ui.is_in_popup(item) || item.scroller().is_some() {
            return None;
        }
        let (menu, popup) = (item.ancestors().next()?, ui.windows.window(item.surface()?).ok()?);
        let mut area = popup.bounds.intersection(ui.windows.display)?;
        let own =
            menu.descendants().filter(|other| is_entry(other) && other.surface() == item.surface());
        let all = own.filter_map(|other| other.node().bounds).reduce(Rect::union)?;
        let (above, below) = (all.y < area.y, all.bottom() > area.bottom());
        area.y += if above { MENU_ARROW as i32 } else { 0 };
        area.height =
            area.height.checked_sub(MENU_ARROW * (u32::from(above) + u32::from(below)))?;
        (above || below).then(|| Self { id: menu.id(), area, surface: item.surface() })
    }

    fn content(self, ui: &UiState) -> impl Iterator<Item = Item<'_>> {
        let all = ui.view.get(self.id).into_iter().flat_map(Item::descendants);
        all.filter(|item| !item.is_hidden() && item.role() != Role::ScrollBar)
    }

    /// The ids and bounds of the visible content, which differ whenever it has moved.
    fn content_layout(self, ui: &UiState) -> Vec<(ElementId, Option<Rect>)> {
        let shown = self.content(ui).filter(|item| item.visibility().rect().is_some());
        shown.map(|item| (item.id(), item.node().bounds)).collect()
    }

    /// Where to turn the wheel, and whether that stays safe while the content moves.
    fn wheel_spot(self, ui: &UiState, vertical: bool) -> Option<(Point, bool)> {
        let takes_wheel = |item: &Item<'_>| {
            let is_other_pane = item.states().contains(States::SCROLLS)
                && !item.node().bounds.is_some_and(|own| grown(own).encloses(self.area));
            is_other_pane
                || matches!(
                    item.role(),
                    Role::SpinButton | Role::Slider | Role::ComboBox | Role::TabList
                )
        };
        let hazards: Vec<_> =
            self.content(ui).filter(takes_wheel).map(|i| i.node().bounds.map(grown)).collect();
        let is_reachable = |point: &Point| {
            ui.windows
                .surface_at(*point)
                .is_some_and(|top| self.surface.is_none_or(|own| own == top.id))
        };
        let steps = |length: u32| {
            let middle = length as i32 / 2;
            (0..=middle.max(4) - 4).step_by(4).flat_map(move |off| [middle + off, middle - off])
        };
        let Self { area, .. } = self;
        let points = || {
            let grid =
                steps(area.height).flat_map(|y| steps(area.width).map(move |x| Point::new(x, y)));
            grid.map(|point| point.offset(area.origin())).filter(is_reachable)
        };
        let crosses = |hazard: Rect, at: Point| match vertical {
            true => (hazard.x..hazard.right()).contains(&at.x),
            false => (hazard.y..hazard.bottom()).contains(&at.y),
        };
        let is_lane = |at: &Point| !hazards.iter().flatten().any(|hazard| crosses(*hazard, *at));
        let lane = || hazards.iter().all(Option::is_some).then(|| points().find(is_lane)).flatten();
        let bar =
            || self.scroll_bar(ui, vertical).map(|(_, bar)| bar.center()).filter(is_reachable);
        let is_free = |at: &Point| !hazards.iter().flatten().any(|hazard| hazard.contains(*at));
        let lasting = lane().or_else(bar).map(|point| (point, true));
        lasting.or_else(|| points().find(is_free).map(|point| (point, false)))
    }

    fn scroll_bar(self, ui: &UiState, vertical: bool) -> Option<(ElementId, Rect)> {
        let pane = ui.view.get(self.id)?;
        let owners = [pane].into_iter().chain(pane.ancestors().take(1));
        let bars = owners.flat_map(Item::children).filter(|item| item.role() == Role::ScrollBar);
        bars.filter_map(|bar| Some((bar.id(), bar.visibility().rect()?))).find(|(_, bar)| {
            (bar.height > bar.width) == vertical && grown(*bar).intersection(self.area).is_some()
        })
    }

    /// How many pixels past the middle `item` lies, going by its place in the tree if need be.
    fn distance(self, ui: &UiState, item: Item<'_>, direction: Direction) -> f64 {
        let vertical = is_vertical(direction);
        let along = |point: Point| f64::from(if vertical { point.y } else { point.x });
        let mut placed =
            [item].into_iter().chain(item.ancestors()).take_while(|up| up.id() != self.id);
        let is_outside = |bounds: &Rect| bounds.intersection(self.area).is_none();
        let bounds = item
            .node()
            .bounds
            .or_else(|| placed.find_map(|up| up.node().bounds.filter(is_outside)));
        let pixels = bounds.map(|bounds| along(bounds.center()) - along(self.area.center()));
        let by_order = || {
            let own: Vec<_> = (self.content(ui))
                .filter(|other| {
                    other.id() == item.id()
                        || (other.has_line() && other.scroller().is_some_and(|s| s.id() == self.id))
                })
                .collect();
            let is_shown = |other: &Item<'_>| other.visibility().rect().is_some();
            let (first, last) = (own.iter().position(is_shown)?, own.iter().rposition(is_shown)?);
            let at = own.iter().position(|other| other.id() == item.id())?;
            let page = f64::from(if vertical { self.area.height } else { self.area.width });
            Some((at as f64 - (first + last) as f64 / 2.0) * page / (last - first + 1) as f64)
        };
        pixels.or_else(by_order).unwrap_or(0.0).abs().max(1.0) * f64::from(sign(direction))
    }
}

fn grown(rect: Rect) -> Rect {
    let (corner, more) = (Point::new(CONTROL_MARGIN, CONTROL_MARGIN), 2 * CONTROL_MARGIN as u32);
    Rect {
        width: rect.width.saturating_add(more),
        height: rect.height.saturating_add(more),
        ..rect.relative_to(corner)
    }
}

fn is_vertical(direction: Direction) -> bool {
    matches!(direction, Direction::Up | Direction::Down)
}

fn across(direction: Direction) -> Direction {
    match direction {
        Direction::Up => Direction::Left,
        Direction::Left => Direction::Up,
        Direction::Down => Direction::Right,
        Direction::Right => Direction::Down,
    }
}

fn sign(direction: Direction) -> i32 {
    if matches!(direction, Direction::Down | Direction::Right) { 1 } else { -1 }
}

/// The state of scrolling to one element.
#[derive(Default)]
pub(super) struct ScrollProgress {
    asked_natively: bool,
    nudges: u32,
    /// Whether the element has no bounds, and nothing moved along the axis that was guessed for it.
    is_across: bool,
    axis_progress: Option<AxisProgress>,
}

/// What has been measured while scrolling one pane along one axis.
struct AxisProgress {
    of: (ElementId, bool),
    notch: f64,
    /// The distance before the last turn, and its notches.
    last: Option<(f64, i32)>,
    /// The most notches in a turn. Some views are flung far by a few, and so go past the element.
    most: i32,
    /// Whether the tree lists the content from its end.
    is_reversed: bool,
    /// The revision at which the wheel moved nothing.
    stuck_at: Option<u64>,
}

impl ElementAction<'_> {
    /// Scrolls one step towards `item`. Returns false if that did nothing.
    pub(super) async fn approach(
        &mut self,
        approach: &mut ScrollProgress,
        ui: &UiState,
        item: Item<'_>,
        pane: Pane,
        direction: Direction,
    ) -> Result<bool> {
        if !std::mem::replace(&mut approach.asked_natively, true) {
            let taken = match self.request(item.id(), NativeAction::ScrollIntoView).await {
                // Out of view, a toolkit may replace an object unnoticed. The next look tells.
                Err(error) if error.code() == ErrorCode::Stale => return Ok(true),
                taken => taken?,
            };
            if taken && self.movement(ui, pane).await?.is_some() {
                return Ok(true);
            }
        }
        let is_guess = item.node().bounds.is_none();
        let direction = if is_guess && approach.is_across { across(direction) } else { direction };
        let of = (pane.id, is_vertical(direction));
        approach.axis_progress.take_if(|axis_progress| axis_progress.of != of);
        let fresh = AxisProgress {
            of,
            notch: USUAL_NOTCH,
            most: MAX_NOTCHES,
            last: None,
            is_reversed: false,
            stuck_at: None,
        };
        let axis_progress = approach.axis_progress.get_or_insert(fresh);
        if axis_progress.stuck_at == Some(ui.view.revision()) {
            return Ok(false);
        }
        let distance = pane.distance(ui, item, direction)
            * if axis_progress.is_reversed && is_guess { -1.0 } else { 1.0 };
        if let Some((before, notches)) = axis_progress.last
            && let moved @ 1.0.. = (before - distance) / f64::from(notches)
        {
            axis_progress.notch = moved;
        }
        let count =
            ((distance.abs() / axis_progress.notch).round() as i32).clamp(1, axis_progress.most);
        let wanted = count * distance.signum() as i32;
        let (notches, after) = self.turn(ui, pane, of.1, wanted).await?;
        axis_progress.last = after.is_some().then_some((distance, notches));
        if after.as_ref().is_some_and(|after| after.view.get(item.id()).is_none()) {
            axis_progress.most = (notches.abs() / 4).max(1);
        }
        if after.is_none() {
            if is_guess && !axis_progress.is_reversed {
                axis_progress.is_reversed = true;
                return Ok(true);
            }
            if is_guess && !std::mem::replace(&mut approach.is_across, true) {
                return Ok(true);
            }
            axis_progress.stuck_at = Some(ui.view.revision());
        }
        Ok(after.is_some())
    }

    /// Scrolls a little if too much of `item` is cut off. Returns false if there is nothing more to
    /// do.
    pub(super) async fn show_more(
        &mut self,
        approach: &mut ScrollProgress,
        ui: &UiState,
        item: Item<'_>,
        need: Need,
    ) -> Result<bool> {
        let (Some(whole), Ok(part)) = (item.node().bounds, visible_part(ui, item)) else {
            return Ok(false);
        };
        let lacks = |shown: u32, length: u32, room: u32| match need {
            Need::InView if length <= room => shown < length,
            _ => shown < length.min(MIN_SHOWING),
        };
        let panes = std::iter::successors(item.scroller(), |inner| inner.scroller());
        let mut panes =
            panes.filter_map(|scroller| Some((Pane::of(ui, scroller)?, scroller.node().bounds?)));
        let cut = panes.find_map(|(pane, frame)| {
            let short = lacks(part.height, whole.height, pane.area.height);
            let narrow = lacks(part.width, whole.width, pane.area.width);
            let sides = [
                (short && whole.y < frame.y, Direction::Up),
                (short && whole.bottom() > frame.bottom(), Direction::Down),
                (narrow && whole.x < frame.x, Direction::Left),
                (narrow && whole.right() > frame.right(), Direction::Right),
            ];
            sides.into_iter().find_map(|(is_cut, side)| is_cut.then_some((pane, side)))
        });
        let may_scroll = approach.nudges < MAX_NUDGES && self.has_time();
        match cut.filter(|_| may_scroll && assess(ui, item, Need::Hover).is_ok()) {
            Some((pane, direction)) => {
                approach.nudges += 1;
                self.approach(approach, ui, item, pane, direction).await
            }
            None => Ok(false),
        }
    }

    /// Sets the vertical scroll bar to a `share` of its range. Returns false if nothing moved.
    pub(super) async fn scroll_to(&mut self, ui: &UiState, pane: Pane, share: f64) -> Result<bool> {
        let holder = pane.scroll_bar(ui, true).map_or(pane.id, |(bar, _)| bar);
        Ok(self.request(holder, NativeAction::ScrollTo(share)).await?
            && self.movement(ui, pane).await?.is_some())
    }

    /// Turns the wheel by at most `notches`. Returns how many, and the new state if anything moved.
    pub(super) async fn turn(
        &mut self,
        ui: &UiState,
        pane: Pane,
        vertical: bool,
        notches: i32,
    ) -> Result<(i32, Option<UiState>)> {
        if let Some((bar, _)) = pane.scroll_bar(ui, vertical)
            && self.request(bar, NativeAction::ScrollBy(notches)).await?
        {
            return Ok((notches, self.movement(ui, pane).await?));
        }
        if self.is_tree_only() {
            return Ok((notches, self.move_bar(ui, pane, vertical, notches).await?));
        }
        let Some((point, is_lasting)) = pane.wheel_spot(ui, vertical) else {
            return Ok((0, None));
        };
        let notches = if is_lasting { notches } else { notches.signum() };
        let is_paced =
            ui.view.get(pane.id).is_some_and(|it| it.states().contains(States::DROPS_NOTCHES));
        let (turns, each) = match is_paced {
            true => (notches.abs().min(MAX_PACED_NOTCHES), notches.signum()),
            false => (1, notches),
        };
        let (dx, dy) = if vertical { (0, each) } else { (each, 0) };
        let (mut input, windows) =
            self.run.lock_input(self.cx.delivery(), self.watcher.deadline).await?;
        if windows.surface_at(point).map(|top| top.id)
            != ui.windows.surface_at(point).map(|top| top.id)
        {
            return Ok((0, None));
        }
        for turn in 0..turns {
            if turn > 0 {
                self.run.frame().await;
            }
            input.play(&gesture::scroll(point, dx, dy), &[]).await?;
        }
        drop(input);
        Ok((turns * each, self.movement(ui, pane).await?))
    }

    /// Sets a scroll bar as far on as `notches` would, where there is no wheel. Returns the new state
    /// if anything moved.
    async fn move_bar(
        &mut self,
        ui: &UiState,
        pane: Pane,
        vertical: bool,
        notches: i32,
    ) -> Result<Option<UiState>> {
        let Some((bar, _)) = pane.scroll_bar(ui, vertical) else { return Ok(None) };
        let Some(range) = ui.item(bar)?.node().range else { return Ok(None) };
        let value = (range.value + f64::from(notches) * USUAL_NOTCH).min(range.max).max(range.min);
        match self.request(bar, NativeAction::SetNumber(value)).await? {
            true => self.movement(ui, pane).await,
            false => Ok(None),
        }
    }

    /// Waits until the content has moved and stopped, and returns the new state. `None` if it stays
    /// as `before`.
    async fn movement(&mut self, before: &UiState, pane: Pane) -> Result<Option<UiState>> {
        let deadline = self.watcher.deadline;
        self.catch_up().await?;
        let limit = std::mem::replace(&mut self.watcher.deadline, deadline)
            .min(Instant::now() + super::action::STEP_TIMEOUT);
        let rest_by = (Instant::now() + MAX_GLIDE).min(deadline);
        let mut until = Instant::now() + MOVEMENT_TIMEOUT;
        let (start, mut last) = (pane.content_layout(before), None);
        loop {
            let ui = self.watcher.ui_state().await?;
            let content_layout = pane.content_layout(&ui);
            if content_layout != start {
                if last.replace(content_layout.clone()) == Some(content_layout)
                    || Instant::now() >= rest_by
                {
                    return Ok(Some(ui));
                }
                self.run.frame().await;
            } else if !self.watcher.sleep_until_changed(until).await {
                if Instant::now() >= limit || !self.run.app.is_busy() {
                    return Ok(None);
                }
                until = Instant::now() + MOVEMENT_TIMEOUT;
            }
        }
    }
}
