//! Curved pointer paths, like those of a person's mouse.

use std::sync::Mutex;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::runtime::lock;
use crate::{Point, Size};

/// The time between two points of a path.
pub(crate) const INTERVAL: Duration = Duration::from_millis(12);
/// How far the control point lies beside the straight line, as a share of its length.
const BEND: f64 = 0.2;

/// How the pointer gets to where it acts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Interaction {
    /// In one step.
    #[default]
    Fast,
    /// Along a curve from where it last was, speeding up and slowing down, in at most about half
    /// a second. In an open menu it still goes directly, since a menu follows what is crossed.
    Human,
}

/// Where the pointer was last sent.
#[derive(Default)]
pub(crate) struct PointerPosition(Mutex<Option<Point>>);

impl PointerPosition {
    /// The pointer's last position. One that has not moved yet is in the bottom right corner.
    pub(crate) fn last(&self, display: Size) -> Point {
        lock(&self.0).unwrap_or_else(|| far_corner(display))
    }

    pub(crate) fn moved_to(&self, point: Point) {
        *lock(&self.0) = Some(point);
    }
}

fn far_corner(display: Size) -> Point {
    let last = |side: u32| i32::try_from(side.saturating_sub(1)).unwrap_or(i32::MAX);
    Point::new(last(display.width), last(display.height))
}

/// The points after `from`, one for each [`INTERVAL`], of which the last is `to`.
/// The same ends give the same path, so that a run can be repeated.
pub(crate) fn curve(from: Point, to: Point, display: Size) -> Vec<Point> {
    if from == to {
        return Vec::new();
    }
    let corner = far_corner(display);
    let [x0, y0, x1, y1, right, bottom] =
        [from.x, from.y, to.x, to.y, corner.x, corner.y].map(f64::from);
    let (dx, dy, mid_x, mid_y) = (x1 - x0, y1 - y0, x0.midpoint(x1), y0.midpoint(y1));
    // It bends towards the middle of the display, where there is room.
    let bend = BEND.copysign(dx * (bottom / 2.0 - mid_y) - dy * (right / 2.0 - mid_x));
    let (control_x, control_y) = (mid_x - dy * bend, mid_y + dx * bend);
    // As in Fitts's law, each doubling of the distance adds the same time.
    let millis = (100.0 + 60.0 * (1.0 + dx.hypot(dy) / 20.0).log2()).min(550.0);
    let steps = (millis / INTERVAL.as_millis() as f64).ceil() as u32;
    let between = (1..steps).map(|step| {
        let time = f64::from(step) / f64::from(steps);
        let t = time * time * (3.0 - 2.0 * time);
        let along = |start: f64, control: f64, end: f64, limit: f64| {
            let place = (1.0 - t).powi(2) * start + 2.0 * (1.0 - t) * t * control + t * t * end;
            place.round().clamp(0.0, limit) as i32
        };
        Point::new(along(x0, control_x, x1, right), along(y0, control_y, y1, bottom))
    });
    between.chain([to]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_bends_and_eases() {
        let path = curve(Point::new(100, 0), Point::new(900, 0), Size::new(1280, 800));
        assert_eq!(path.iter().map(|point| point.y).max(), Some(80));
        let strides: Vec<_> = path.windows(2).map(|pair| pair[1].x - pair[0].x).collect();
        let (first, middle, last) =
            (strides[0], strides[strides.len() / 2], strides[strides.len() - 1]);
        assert!(0 < first && first * 3 < middle && last * 3 < middle, "{strides:?}");
    }

    #[test]
    fn any_path_is_short_stays_on_the_display_and_ends_on_its_target() {
        let mut random = fastrand::Rng::with_seed(7);
        for side in [1, 2, 50, 1280, 16_384] {
            for _ in 0..200 {
                let mut point = || Point::new(random.i32(0..side), random.i32(0..side));
                let (from, to) = (point(), point());
                let path = curve(from, to, Size::new(side as u32, side as u32));
                assert_eq!(path.last().copied().unwrap_or(from), to);
                assert!(INTERVAL * path.len() as u32 <= Duration::from_millis(560));
                assert!(path.iter().all(|p| (0..side).contains(&p.x) && (0..side).contains(&p.y)));
            }
        }
    }
}
