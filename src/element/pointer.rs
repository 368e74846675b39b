//! Actions that only point at an element.

use std::time::Duration;

use super::ElementAction;
use super::ElementOutcome;
use super::action::{ReadyElement, done, unsuitable};
use super::aim::{Need, Obstacle, check_dialogs, visible_part};
use super::query::Query;
use crate::a11y::{DrawnQuery, same_name};
use crate::backend::{Clip, Landing};
use crate::input::gesture;
use crate::session::ReactionProbe;
use crate::vision::locate_words;
use crate::{Button, ClickMethod, Delivered, Error, Method, Modifier, Rect, Result, Selector};

pub(super) const DRAG_TIME: Duration = Duration::from_millis(200);

impl ElementAction<'_> {
    pub(crate) async fn click(
        &mut self,
        selector: &Selector,
        method: ClickMethod,
        button: Button,
        count: u32,
        modifiers: &[Modifier],
    ) -> Result<ElementOutcome> {
        let is_plain = (button, count, self.position) == (Button::Left, 1, None);
        if self.is_tree_only() && is_plain && modifiers.is_empty() && method != ClickMethod::Pointer
        {
            return self.click_by_request(Query::Selector(selector)).await;
        }
        let need = match method {
            ClickMethod::Auto => Need::ClickIfPlaced,
            ClickMethod::Pointer => Need::Click,
            ClickMethod::Accessibility => Need::Native,
        };
        if let Some(position) = self.position {
            let (ui, id) = self.wait(Query::Selector(selector), Need::InView).await?;
            let (item, size) = (ui.item(id)?, ui.item(id)?.node().bounds.map(Rect::size));
            if let Some(size) = size.filter(|size| !Rect::from(*size).contains(position)) {
                return Err(unsuitable(
                    item,
                    &format!("the position is outside its {size} pixels"),
                ));
            }
        }
        self.may_press_at_once = need != Need::Native;
        loop {
            let mut ready = self.wait_until_ready(Query::Selector(selector), need).await?;
            let was_at_once = std::mem::take(&mut self.may_press_at_once);
            let is_aimed = self.aim_at_words(&mut ready, selector).await?;
            let probe = ReactionProbe::new(self.run).await?;
            let Some(point) = ready.point else {
                let method = self.tap(&mut ready).await?;
                return Ok(ElementOutcome { probe, ..done(&ready.ui, ready.id, Some(method))? });
            };
            let outcome = done(&ready.ui, ready.id, Some(Method::Pointer))?;
            let click = gesture::click(point, button, count);
            return match self.press_on(&mut ready, &click, modifiers).await? {
                Some(Landing::Withheld) if was_at_once || self.has_time() => continue,
                Some(Landing::Withheld) => Err(self.blocked(ready.item()?, &Obstacle::Moving)),
                Some(Landing::Slipped) => {
                    self.cx.delivery().set(Delivered::All);
                    let message = "the press moved the element from under the pointer, so it got \
                                   no click; click it again";
                    Err(Error::stale(message)
                        .with_app_text([format!("matched {}", ready.item()?.line(None))]))
                }
                Some(Landing::Hit) => Ok(outcome),
                Some(Landing::Unseen) => Ok(ElementOutcome { unverified: true, ..outcome }),
                None => {
                    let unverified = !is_aimed || self.is_aim_in_doubt;
                    Ok(ElementOutcome { probe, unverified, ..outcome })
                }
            };
        }
    }

    /// Aims at the words that `selector` asks for, if they are only a part of a label: they may be a
    /// link, of which few toolkits tell. Returns false if they were not found in its pixels.
    async fn aim_at_words(
        &self,
        ready: &mut ReadyElement<'_>,
        selector: &Selector,
    ) -> Result<bool> {
        let (ui, item) = (&ready.ui, ready.item()?);
        let [DrawnQuery::Text(pattern)] = selector.drawn_queries()[..] else { return Ok(true) };
        let is_label = item.role().is_text()
            && self.position.is_none()
            && !item.id().is_spot()
            && !ui.view.tree().holds_all_text
            && !item.ancestors().any(|up| up.role().is_control() || up.role().is_item());
        let is_part = |words: &&str| !same_name(&words.to_lowercase(), &item.name().to_lowercase());
        let words = pattern.literal().filter(|_| is_label).filter(is_part);
        let (Some(words), Some(_), Ok(area)) = (words, ready.point, visible_part(ui, item)) else {
            return Ok(true);
        };
        let origin = ui.windows.origin();
        let capture = ui.windows.capture(self.run.screen(), Some(area.relative_to(origin))).await?;
        let lines = self.run.read_text(&capture).await.unwrap_or_default();
        let Some(found) = locate_words(&lines, words) else { return Ok(false) };
        let area = found.offset(origin);
        let Ok(point) = self.aim_in(ui, item, area, Some(area.center())).await else {
            return Ok(false);
        };
        ready.point = Some(point);
        ready.input.point_at(point).await?;
        Ok(true)
    }

    pub(crate) async fn hover(&mut self, selector: &Selector) -> Result<ElementOutcome> {
        let mut ready = self.wait_until_ready(Query::Selector(selector), Need::Hover).await?;
        let steps = ready.point.map(gesture::hover).unwrap_or_default();
        ready.input.play(&steps, &[]).await?;
        done(&ready.ui, ready.id, Some(Method::Pointer))
    }

    pub(crate) async fn drag(
        &mut self,
        selector: &Selector,
        onto: &Selector,
    ) -> Result<ElementOutcome> {
        self.wait(Query::Selector(selector), Need::Present).await?;
        let (_, destination) = self.wait(Query::Selector(onto), Need::InView).await?;
        loop {
            let mut ready = self.wait_until_ready(Query::Selector(selector), Need::Click).await?;
            let (ui, start) = (ready.ui.clone(), ready.point);
            let item = ui.item(destination)?;
            let end = match check_dialogs(&ui, item).and_then(|()| visible_part(&ui, item)) {
                Ok(area) => self.aim_in(&ui, item, area, None).await,
                Err(obstacle) => Err(obstacle),
            };
            let obstacle = match end {
                Ok(end) => {
                    let steps = start.map(|at| gesture::drag(at, &[end], Button::Left, DRAG_TIME));
                    ready.input.play(&steps.unwrap_or_default(), &[]).await?;
                    return done(&ui, ready.id, Some(Method::Pointer));
                }
                Err(Obstacle::OutOfView(..)) => {
                    let message = "the two do not fit in view at once; enlarge the window";
                    return Err(Error::unsupported(message));
                }
                Err(obstacle) => obstacle,
            };
            drop(ready);
            if !self.watcher.changed().await {
                return Err(self.blocked(item, &obstacle).context("the destination"));
            }
        }
    }

    pub(crate) async fn drop_on(
        &mut self,
        selector: &Selector,
        clip: Clip,
    ) -> Result<ElementOutcome> {
        let ready = self.wait_until_ready(Query::Selector(selector), Need::Click).await?;
        let Some(point) = ready.point else {
            return Err(unsuitable(ready.item()?, "the app does not say where it is"));
        };
        let probe = ReactionProbe::new(self.run).await?;
        let is_taken = self.run.drop_at(clip, point, self.cx.delivery()).await?;
        let outcome = done(&ready.ui, ready.id, Some(Method::Pointer))?;
        let unverified = !is_taken && probe.is_none();
        Ok(ElementOutcome { probe: probe.filter(|_| !is_taken), unverified, ..outcome })
    }

    pub(crate) async fn scroll_into_view(&mut self, selector: &Selector) -> Result<ElementOutcome> {
        // Here the scrolling is the change to report.
        self.watcher.prepare_for(selector);
        self.watcher.ui_state().await?;
        self.begin().await?;
        let (ui, id) = self.wait(Query::Selector(selector), Need::InView).await?;
        done(&ui, id, None)
    }

    pub(crate) async fn highlight(
        &mut self,
        selector: &Selector,
        lasts: Option<std::time::Duration>,
    ) -> Result<ElementOutcome> {
        self.run.desktop.display.check_reach("tell where on the display an element is")?;
        let (ui, id) = self.wait(Query::Selector(selector), Need::InView).await?;
        let item = ui.item(id)?;
        let area = visible_part(&ui, item)
            .map_err(|_| unsuitable(item, "the app does not say where it is"))?;
        self.begin().await?;
        self.run.highlight.set(&self.run.desktop.display, id, area, lasts).await?;
        let windows = ui.windows_of(item)?;
        let capture =
            self.run.highlight.draw(&windows, windows.capture(self.run.screen(), None).await?);
        Ok(ElementOutcome { capture: Some(capture), ..done(&ui, id, None)? })
    }
}
