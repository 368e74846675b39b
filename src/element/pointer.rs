//! Actions that only point at an element.

use std::time::Duration;

use super::ElementAction;
use super::ElementOutcome;
use super::action::{done, unsuitable};
use super::aim::{Need, Obstacle, spot, visible_part};
use super::query::Query;
use crate::input::gesture;
use crate::{Button, ClickMethod, Error, Method, Modifier, Result, Selector};

const DRAG_TIME: Duration = Duration::from_millis(200);

impl ElementAction<'_> {
    pub(crate) async fn click(
        &mut self,
        selector: &Selector,
        method: ClickMethod,
        button: Button,
        count: u32,
        modifiers: &[Modifier],
    ) -> Result<ElementOutcome> {
        let need = match method {
            ClickMethod::Auto => Need::ClickIfPlaced,
            ClickMethod::Pointer => Need::Click,
            ClickMethod::Accessibility => Need::Native,
        };
        let mut ready = self.wait_until_ready(Query::Selector(selector), need).await?;
        let method = match ready.point {
            Some(point) => {
                ready.input.play(&gesture::click(point, button, count), modifiers).await?;
                Method::Pointer
            }
            None => self.tap(&mut ready).await?,
        };
        done(&ready.ui, ready.id, Some(method))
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
        let mut ready = self.wait_until_ready(Query::Selector(selector), Need::Click).await?;
        let item = ready.ui.item(destination)?;
        let end = visible_part(&ready.ui, item).and_then(|area| spot(&ready.ui, item, area));
        let end = end.map_err(|obstacle| match obstacle {
            Obstacle::OutOfView(..) => {
                Error::unsupported("the two do not fit in view at once; enlarge the window")
            }
            other => self.blocked(item, &other).context("the destination"),
        })?;
        let steps = ready.point.map(|start| gesture::drag(start, end, Button::Left, DRAG_TIME));
        ready.input.play(&steps.unwrap_or_default(), &[]).await?;
        done(&ready.ui, ready.id, Some(Method::Pointer))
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
        let (ui, id) = self.wait(Query::Selector(selector), Need::InView).await?;
        let item = ui.item(id)?;
        let area = visible_part(&ui, item)
            .map_err(|_| unsuitable(item, "the app does not say where it is"))?;
        self.begin().await?;
        self.run.highlight.set(id, area, lasts);
        let windows = ui.windows_of(item)?;
        let capture =
            self.run.highlight.draw(&windows, windows.capture(self.run.screen(), None).await?);
        Ok(ElementOutcome { capture: Some(capture), ..done(&ui, id, None)? })
    }
}
