//! The map from a frame's coordinates to those around it.

use serde::Deserialize;

use crate::{Point, Rect};

/// An affine map, with the six numbers of CSS's `matrix()`.
#[derive(Clone, Copy, Deserialize)]
pub(super) struct Transform([f64; 6]);

impl Transform {
    pub(super) fn scaling(factor: f64) -> Self {
        Self([factor, 0.0, 0.0, factor, 0.0, 0.0])
    }

    fn apply(self, x: f64, y: f64) -> (f64, f64) {
        let [a, b, c, d, e, f] = self.0;
        (a * x + c * y + e, b * x + d * y + f)
    }

    /// The map that applies `inner` first, and then this one.
    pub(super) fn around(self, Self([a, b, c, d, e, f]): Self) -> Self {
        let [own_a, own_b, own_c, own_d, ..] = self.0;
        let turn = Self([own_a, own_b, own_c, own_d, 0.0, 0.0]);
        let ((a, b), (c, d), (e, f)) = (turn.apply(a, b), turn.apply(c, d), self.apply(e, f));
        Self([a, b, c, d, e, f])
    }

    /// The upright rectangle around what a box becomes.
    pub(super) fn rect(self, [x, y, width, height]: [f64; 4]) -> Rect {
        let [a, b, c, d, ..] = self.0;
        let (middle_x, middle_y) = self.apply(x + width / 2.0, y + height / 2.0);
        let (width, height) =
            (a.abs() * width + c.abs() * height, b.abs() * width + d.abs() * height);
        let start = |middle: f64, side: f64| (middle - side / 2.0).round().clamp(-1e9, 1e9) as i32;
        let side = |length: f64| length.round().min(1e9) as u32;
        Rect::new(start(middle_x, width), start(middle_y, height), side(width), side(height))
    }

    /// The point that becomes `point`.
    pub(super) fn undo(self, point: Point) -> (f64, f64) {
        let [a, b, c, d, e, f] = self.0;
        let (x, y, determinant) = (f64::from(point.x) - e, f64::from(point.y) - f, a * d - b * c);
        ((d * x - c * y) / determinant, (a * y - b * x) / determinant)
    }
}

#[test]
fn a_turned_frame_in_a_scaled_page_maps_both_ways() {
    let place = Transform::scaling(2.0).around(Transform([0.0, 1.0, -1.0, 0.0, 100.0, 0.0]));
    assert_eq!(place.rect([10.0, 20.0, 30.0, 10.0]), Rect::new(140, 20, 20, 60));
    assert_eq!(place.undo(Point::new(150, 50)), (25.0, 25.0));
}
