//! Keeps two separate clicks from being a double click.

use std::sync::Mutex;
use std::time::Duration;

use tokio::time::Instant;

use crate::runtime::lock;
use crate::{Point, Rect};

/// How far apart two clicks have to be at scale 1. Qt on Wayland allows a double click 10 pixels.
const APART: f64 = 12.0;

/// The place and time of the latest click.
pub(crate) struct LastClick {
    double_click: Duration,
    scale: f64,
    /// How many pixels away a click is a new one in most toolkits, however soon it comes.
    pub distance: u32,
    /// Its place and time, and that distance in its own toolkit.
    latest: Mutex<Option<(Point, Instant, u32)>>,
}

impl LastClick {
    pub(super) fn new(double_click: Duration, scale: f64) -> Self {
        Self {
            double_click,
            scale,
            distance: (APART * scale).ceil() as u32,
            latest: Mutex::default(),
        }
    }

    /// Notes a click. `reach` is how many logical pixels the app allows a double click, if more than
    /// is usual.
    pub(super) fn note(&self, at: Point, reach: Option<u32>) {
        let beyond = |reach| (f64::from(reach + 1) * self.scale).ceil() as u32;
        *lock(&self.latest) = Some((at, Instant::now(), reach.map_or(self.distance, beyond)));
    }

    /// When the latest click was, if it was within `area`.
    pub(crate) fn time_within(&self, area: Rect) -> Option<Instant> {
        lock(&self.latest).filter(|(at, ..)| area.contains(*at)).map(|(_, time, _)| time)
    }

    /// Until when a click at `point` would join the latest. `None` if it would not now.
    pub(crate) fn joins_until(&self, point: Point) -> Option<Instant> {
        let (at, time, distance) = (*lock(&self.latest))?;
        let (is_near, until) = (
            at.x.abs_diff(point.x).max(at.y.abs_diff(point.y)) < distance,
            time + self.double_click,
        );
        (is_near && Instant::now() < until).then_some(until)
    }
}
