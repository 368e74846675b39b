//! Scrolls by pages. No toolkit says how far a notch of the wheel goes, so that is measured.

use std::time::Duration;

use tokio::time::Instant;

use super::{AppRun, Capture, InputGuard, Recipient, Stillness};
use crate::input::gesture;
use crate::runtime::compute;
use crate::{Delivered, Error, Modifier, Point, Result};

const QUIET: Duration = Duration::from_millis(80);
/// How long content may glide on after the wheel has stopped.
const MAX_GLIDE: Duration = Duration::from_secs(1);

impl AppRun {
    /// Scrolls what is at `at` by `pages` along one axis. A page is a little less than is in view,
    /// so that nothing is passed over.
    pub(crate) async fn scroll_pages(
        &self,
        input: &mut InputGuard<'_>,
        at: Point,
        (pages, is_vertical): (i32, bool),
        modifiers: &[Modifier],
        deadline: Instant,
    ) -> Result<()> {
        let sign = pages.signum();
        let (dx, dy) = if is_vertical { (0, sign) } else { (sign, 0) };
        let notch = gesture::scroll(at, dx, dy);
        input.point_at(at).await?;
        let before = self.at_rest(deadline).await?;
        input.play(&notch, modifiers).await?;
        let after = self.at_rest(deadline).await?;
        let Some(changed) = after.changed_since(&before, &[]) else { return Ok(()) };
        let [old, new] =
            [before, after].map(|it| it.frame.crop(changed.relative_to(it.area.origin())));
        let (first, second) = if sign > 0 { (old, new) } else { (new, old) };
        let measure = move || Ok(first.zip(second).and_then(|(a, b)| a.shift_to(&b, is_vertical)));
        // Where nothing has merely moved, a notch turns the page.
        let each = compute(measure).await?.map_or(1, |it| (it.extent / it.distance).max(1));
        for _ in 1..each * pages.unsigned_abs() as usize {
            if Instant::now() >= deadline {
                let error = Error::timeout("the pages were not all scrolled; raise the timeout");
                return Err(error.with_delivered(Delivered::Partial));
            }
            // Some views drop the notches that come within one frame.
            input.play(&notch, modifiers).await?;
            self.frame().await;
        }
        self.at_rest(deadline).await.map(drop)
    }

    async fn at_rest(&self, deadline: Instant) -> Result<Capture> {
        let still = Stillness { region: None, ignore: &[], quiet: QUIET };
        self.stabilise(still, Instant::now() + MAX_GLIDE).await?;
        self.capture_active(None, deadline).await
    }
}
