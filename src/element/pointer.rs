//! Actions that only point at an element.

use std::time::Duration;

use super::Actor;
use super::actor::{done, unfit};
use super::aim::{Need, Obstacle, spot, visible_part};
use super::query::Query;
use crate::input::gesture;
use crate::{Button, ClickMethod, Error, Method, Modifier, Outcome, Result, Selector};

const DRAG_TIME: Duration = Duration::from_millis(200);

impl Actor<'_> {
    pub(crate) async fn click(
        &mut self,
        selector: &Selector,
        method: ClickMethod,
        button: Button,
        count: u32,
        modifiers: &[Modifier],
    ) -> Result<Outcome> {
        let need = match method {
            ClickMethod::Auto => Need::ClickIfPlaced,
            ClickMethod::Pointer => Need::Click,
            ClickMethod::Accessibility => Need::Native,
        };
        let mut grip = self.grip(Query::Selector(selector), need).await?;
        let method = match grip.point {
            Some(point) => {
                grip.hand.play(&gesture::click(point, button, count), modifiers).await?;
                Method::Pointer
            }
            None => self.tap(&mut grip).await?,
        };
        done(&grip.sight, grip.id, Some(method))
    }

    pub(crate) async fn hover(&mut self, selector: &Selector) -> Result<Outcome> {
        let mut grip = self.grip(Query::Selector(selector), Need::Hover).await?;
        let beats = grip.point.map(gesture::hover).unwrap_or_default();
        grip.hand.play(&beats, &[]).await?;
        done(&grip.sight, grip.id, Some(Method::Pointer))
    }

    pub(crate) async fn drag(&mut self, selector: &Selector, onto: &Selector) -> Result<Outcome> {
        self.wait(Query::Selector(selector), Need::Present).await?;
        let (_, destination) = self.wait(Query::Selector(onto), Need::InView).await?;
        let mut grip = self.grip(Query::Selector(selector), Need::Click).await?;
        let item = grip.sight.item(destination)?;
        let end = visible_part(&grip.sight, item).and_then(|area| spot(&grip.sight, item, area));
        let end = end.map_err(|obstacle| match obstacle {
            Obstacle::OutOfView(..) => {
                Error::unsupported("the two do not fit in view at once; enlarge the window")
            }
            other => self.blocked(item, &other).context("the destination"),
        })?;
        let beats = grip.point.map(|start| gesture::drag(start, end, Button::Left, DRAG_TIME));
        grip.hand.play(&beats.unwrap_or_default(), &[]).await?;
        done(&grip.sight, grip.id, Some(Method::Pointer))
    }

    pub(crate) async fn scroll_into_view(&mut self, selector: &Selector) -> Result<Outcome> {
        // Here the scrolling is the change to report.
        self.lookout.prepare_for(selector);
        self.lookout.sight().await?;
        self.begin().await?;
        let (sight, id) = self.wait(Query::Selector(selector), Need::InView).await?;
        done(&sight, id, None)
    }

    pub(crate) async fn highlight(
        &mut self,
        selector: &Selector,
        lasts: Option<std::time::Duration>,
    ) -> Result<Outcome> {
        let (sight, id) = self.wait(Query::Selector(selector), Need::InView).await?;
        let item = sight.item(id)?;
        let area = visible_part(&sight, item)
            .map_err(|_| unfit(item, "the app does not say where it is"))?;
        self.begin().await?;
        self.live.highlight.set(id, area, lasts);
        let scene = sight.scene_of(item)?;
        let shot = self.live.highlight.draw(&scene, scene.shoot(self.live.screen(), None).await?);
        Ok(Outcome { screenshot: Some(shot.into()), ..done(&sight, id, None)? })
    }
}
