//! Fingers on a page.

use std::time::Duration;

use async_trait::async_trait;
use serde_json::json;
use tokio::time::{Instant, sleep_until};

use super::Browser;
use crate::backend::MultiTouch;
use crate::input::Delivery;
use crate::{Delivered, Point, Result};

const METHOD: &str = "Input.dispatchTouchEvent";
const INTERVAL: Duration = Duration::from_millis(16);
const MIN_MOVES: u32 = 5;

/// The fingers on the page of a session. Dropping it lifts them.
struct Fingers<'a>(&'a Browser, &'a str);

impl Drop for Fingers<'_> {
    fn drop(&mut self) {
        self.0.link.tell(self.1, METHOD, json!({ "type": "touchEnd", "touchPoints": [] }));
    }
}

#[async_trait]
impl MultiTouch for Browser {
    async fn slide(
        &self,
        strokes: &[(Point, Point)],
        duration: Duration,
        delivery: &Delivery,
    ) -> Result<()> {
        self.state().check_unblocked()?;
        let ((_, session), scale) = (self.front()?, self.state().scale.factor());
        let moves = (duration.div_duration_f64(INTERVAL) as u32).max(MIN_MOVES);
        delivery.set(Delivered::Partial);
        let (_fingers, began) = (Fingers(self, &session), Instant::now());
        for step in 0..=moves {
            let share = f64::from(step) / f64::from(moves);
            let points = strokes.iter().enumerate().map(|(id, (from, to))| {
                let at = from.towards(*to, share);
                json!({ "id": id, "x": f64::from(at.x) / scale, "y": f64::from(at.y) / scale })
            });
            let kind = if step == 0 { "touchStart" } else { "touchMove" };
            let event = json!({ "type": kind, "touchPoints": Vec::from_iter(points) });
            sleep_until(began + duration.mul_f64(share)).await;
            self.ask(&session, METHOD, event).await?;
        }
        Ok(())
    }
}
