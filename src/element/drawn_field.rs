//! Filling a field that only the pixels show.

use tokio::time::Instant;

use super::action::{done, unsuitable};
use super::aim::Need;
use super::fill::VALUE_TIMEOUT;
use super::query::Query;
use super::typing::Leaving;
use super::{ElementAction, ElementOutcome};
use crate::input::keys;
use crate::session::{AppRun, Capture, WindowSet};
use crate::vision::{TextLine, in_reading_order};
use crate::{Delivered, Error, Method, Rect, Result, Selector};

/// How thick a drawn field's border is taken to be.
const BORDER: u32 = 2;

impl AppRun {
    /// The pixels inside the drawn field at `bounds` of the display.
    async fn capture_field(&self, windows: &WindowSet, bounds: Rect) -> Result<Capture> {
        let [width, height] =
            [bounds.width, bounds.height].map(|it| it.saturating_sub(2 * BORDER + 1));
        let inside = Rect::new(bounds.x + BORDER as i32, bounds.y + BORDER as i32, width, height);
        windows.capture(self.screen(), Some(inside.relative_to(windows.origin()))).await
    }

    /// The text that the drawn field at `bounds` of the display shows.
    pub(super) async fn read_field(
        &self,
        windows: &WindowSet,
        bounds: Rect,
    ) -> Result<Vec<TextLine>> {
        let lines = self.read_text(&self.capture_field(windows, bounds).await?).await?;
        Ok(in_reading_order(lines, |line| line.bounds))
    }
}

impl ElementAction<'_> {
    /// Clicks the field, types over its text, and reads it back from the pixels.
    ///
    /// A field that does not change has refused the text. One that reads otherwise may be masking
    /// it, be too narrow or be misread, and so is unverified.
    pub(super) async fn fill_drawn_field(
        &mut self,
        selector: &Selector,
        text: &str,
    ) -> Result<ElementOutcome> {
        self.cx.set_secret(true);
        let mut ready = self.wait_until_ready(Query::Selector(selector), Need::Click).await?;
        let (windows, item) = (ready.ui.windows.clone(), ready.item()?);
        if text.contains(['\n', '\t']) {
            return Err(unsuitable(
                item,
                "a line break or tab might submit or leave a drawn field",
            ));
        }
        let bounds = item.node().bounds.unwrap_or_default();
        let old = self.run.read_field(&windows, bounds).await?;
        self.tap(&mut ready).await?;
        self.catch_up().await?;
        let before = self.run.capture_field(&windows, bounds).await?;
        // Toolkits differ in the keys that select all, but not in these.
        let mut chords = keys::parse("{End}{shift+Home}{BackSpace}")?;
        chords.extend(keys::of_text(text)?);
        self.type_into(&mut ready, &chords, Leaving::Never).await?;
        self.catch_up().await?;

        let outcome = done(&ready.ui, ready.id, Some(Method::Keyboard))?;
        let until = Instant::now() + VALUE_TIMEOUT;
        let lines = loop {
            let lines = self.run.read_field(&windows, bounds).await?;
            let is_empty = || text.is_empty() && !lines.iter().any(TextLine::is_legible);
            if TextLine::spell(&lines, text) || is_empty() {
                self.cx.set_secret(false);
                return Ok(outcome);
            }
            if !self.watcher.sleep_until_changed(until).await {
                break lines;
            }
        };
        let after = self.run.capture_field(&windows, bounds).await?;
        let is_caret = |changed: Rect| changed.width <= 2 * BORDER;
        let words = |lines: &[TextLine]| {
            Vec::from_iter(lines.iter().filter(|it| it.is_legible()).map(|it| it.text.clone()))
        };
        if after.changed_since(&before, &[]).is_none_or(is_caret) && words(&lines) == words(&old) {
            self.cx.delivery().set(Delivered::All);
            return Err(Error::invalid_input(
                "the app did not take the value: the field has not changed",
            ));
        }
        Ok(ElementOutcome { unverified: true, ..outcome })
    }
}
