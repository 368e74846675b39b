//! Translating mouse input into touch gestures.

use std::time::Duration;

use super::layout::Layout;
use crate::backend::InputEvent;
use crate::input::gesture::GestureStep;
use crate::{Button, Error, Point, Result};

/// How far Android scrolls for a notch of a wheel, in density-independent pixels.
const NOTCH: i32 = 64;
/// How far a finger moves before anything scrolls.
const SLOP: i32 = 8;
/// The width of the screen's edge, from which a swipe is the system's: back, home, or the
/// notifications.
const EDGE: i32 = 48;
/// The speed of a scrolling swipe, in density-independent pixels a second. A list coasts on after
/// each stroke, and far after a fast one.
const SPEED: i32 = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Swipe {
    pub from: Point,
    pub to: Point,
    pub duration: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Gesture {
    Taps(Point, usize),
    LongPress(Point),
    Swipe(Swipe),
    Scroll { at: Point, dx: i32, dy: i32 },
}

impl Swipe {
    pub(super) fn command(self) -> String {
        let Self { from, to, duration } = self;
        format!(
            "input swipe {} {} {} {} {}",
            from.x,
            from.y,
            to.x,
            to.y,
            duration.as_millis().max(1)
        )
    }
}

impl Gesture {
    pub(super) fn of(steps: &[GestureStep]) -> Result<Self> {
        let (mut points, mut presses, mut duration) = (Vec::new(), Vec::new(), Duration::ZERO);
        let (mut dx, mut dy) = (0, 0);
        for step in steps {
            match *step {
                GestureStep::Send(InputEvent::Move(to)) => points.push(to),
                GestureStep::Send(InputEvent::Button { button, down: true }) => {
                    presses.push(button)
                }
                GestureStep::Send(InputEvent::Wheel { dx: x, dy: y }) => {
                    (dx, dy) = (dx + x, dy + y)
                }
                GestureStep::Pause(pause) => duration += pause,
                _ => {}
            }
        }
        match (&points[..], &presses[..]) {
            (&[at], []) if (dx, dy) != (0, 0) => Ok(Self::Scroll { at, dx, dy }),
            (&[at], [Button::Left, ..]) => Ok(Self::Taps(at, presses.len())),
            (&[at], [Button::Right]) => Ok(Self::LongPress(at)),
            (&[from, .., to], [Button::Left]) => Ok(Self::Swipe(Swipe { from, to, duration })),
            (_, []) => Err(Error::unsupported("a touch screen has no pointer to hover with")),
            _ => Err(Error::unsupported(
                "a touch screen has no such button; left taps and drags, and right is one long press",
            )),
        }
    }
}

/// The swipes that scroll what is under `at`. None is so short that it would be a tap.
pub(super) fn scroll(layout: &Layout, at: Point, dx: i32, dy: i32) -> Vec<Swipe> {
    let (width, height) = (layout.size.width as i32, layout.size.height as i32);
    let down = strokes(layout, at.y, height, dy);
    let across = strokes(layout, at.x, width, dx);
    let down = down.map(|(from, to, time)| (Point::new(at.x, from), Point::new(at.x, to), time));
    let across =
        across.map(|(from, to, time)| (Point::new(from, at.y), Point::new(to, at.y), time));
    down.chain(across).map(|(from, to, duration)| Swipe { from, to, duration }).collect()
}

/// The start, end and duration of each stroke along one axis of length `extent`. The finger moves
/// against the direction of scrolling.
fn strokes(
    layout: &Layout,
    at: i32,
    extent: i32,
    notches: i32,
) -> impl Iterator<Item = (i32, i32, Duration)> {
    let (slop, edge) = (layout.dp(SLOP), layout.dp(EDGE).min(extent / 4));
    // Counted from the side that the finger moves towards.
    let mirror = move |place: i32| if notches > 0 { place } else { extent - 1 - place };
    let room = mirror(at).max(edge + slop).min(extent - 1 - edge).max(0);
    let total = layout.dp(NOTCH) * notches.abs();
    let most = (room - slop).max(1);
    let count = (total + most - 1) / most;
    let speed = layout.dp(SPEED);
    (0..count).map(move |_| {
        let length = (total / count + slop).min(room);
        let time = Duration::from_secs_f64(f64::from(length) / f64::from(speed));
        (mirror(room), mirror(room - length), time)
    })
}
