//! Points, sizes and rectangles in pixels. No arithmetic here overflows.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// A position in pixels; `y` grows downwards.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[schemars(description = "")]
#[allow(missing_docs)]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

/// A width and height in pixels.
///
/// ```
/// let size: glass::Size = "1280x800".parse()?;
/// assert_eq!(size, glass::Size::new(1280, 800));
/// # Ok::<(), glass::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[allow(missing_docs)]
pub struct Size {
    pub width: u32,
    pub height: u32,
}

/// A rectangle in pixels, given by its top-left corner and its size.
///
/// ```
/// use glass::{Point, Rect};
///
/// let button = Rect::new(10, 20, 80, 30);
/// assert_eq!(button.center(), Point::new(50, 35));
/// assert!(!button.contains(Point::new(90, 20)));
/// assert_eq!(button.intersection(Rect::new(0, 0, 50, 100)), Some(Rect::new(10, 20, 40, 30)));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[schemars(description = "")]
#[allow(missing_docs)]
pub struct Rect {
    pub x: i32,
    pub y: i32,
    pub width: u32,
    pub height: u32,
}

impl Point {
    /// The point at `x`, `y`.
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    pub(crate) fn offset(self, by: Point) -> Self {
        Self::new(self.x.saturating_add(by.x), self.y.saturating_add(by.y))
    }

    /// The point at `share`, from 0 to 1, of the way to `end`.
    pub(crate) fn towards(self, end: Point, share: f64) -> Self {
        let along = |a: i32, b: i32| (f64::from(a) * (1.0 - share) + f64::from(b) * share).round();
        Self::new(along(self.x, end.x) as i32, along(self.y, end.y) as i32)
    }

    pub(crate) fn relative_to(self, origin: Point) -> Self {
        Self::new(self.x.saturating_sub(origin.x), self.y.saturating_sub(origin.y))
    }
}

impl Size {
    /// The longest side of a display or an image.
    pub const MAX_SIDE: u32 = 16_384;

    /// The size `width` by `height`.
    pub const fn new(width: u32, height: u32) -> Self {
        Self { width, height }
    }

    /// Refuses a side that is zero or over the limit.
    pub(crate) fn check_sides(self) -> Result<()> {
        if [self.width, self.height].iter().all(|side| (1..=Self::MAX_SIDE).contains(side)) {
            return Ok(());
        }
        Err(Error::invalid_input(format!("the size {self} needs sides of 1 to 16,384 px")))
    }
}

impl Rect {
    /// The rectangle with its top-left corner at `x`, `y`.
    pub const fn new(x: i32, y: i32, width: u32, height: u32) -> Self {
        Self { x, y, width, height }
    }

    pub(crate) const fn at(origin: Point, size: Size) -> Self {
        Self::new(origin.x, origin.y, size.width, size.height)
    }

    /// The top-left corner.
    pub const fn origin(self) -> Point {
        Point::new(self.x, self.y)
    }

    /// The width and height.
    pub const fn size(self) -> Size {
        Size::new(self.width, self.height)
    }

    /// The middle pixel.
    pub fn center(self) -> Point {
        Point::new(
            self.x.saturating_add_unsigned(self.width / 2),
            self.y.saturating_add_unsigned(self.height / 2),
        )
    }

    /// Whether the rectangle has no pixels.
    pub const fn is_empty(self) -> bool {
        self.width == 0 || self.height == 0
    }

    /// Whether `point` is inside the rectangle.
    pub fn contains(self, point: Point) -> bool {
        (self.x..self.right()).contains(&point.x) && (self.y..self.bottom()).contains(&point.y)
    }

    /// The overlap of the two rectangles, if there is one.
    pub fn intersection(self, other: Rect) -> Option<Rect> {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        let right = self.right().min(other.right());
        let bottom = self.bottom().min(other.bottom());
        (x < right && y < bottom).then(|| Rect::new(x, y, right.abs_diff(x), bottom.abs_diff(y)))
    }

    /// The smallest rectangle that holds both.
    pub fn union(self, other: Rect) -> Rect {
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        let right = self.right().max(other.right());
        let bottom = self.bottom().max(other.bottom());
        Rect::new(x, y, right.abs_diff(x), bottom.abs_diff(y))
    }

    /// The first column past the rectangle.
    pub(crate) fn right(self) -> i32 {
        self.x.saturating_add_unsigned(self.width)
    }

    /// The first row past the rectangle.
    pub(crate) fn bottom(self) -> i32 {
        self.y.saturating_add_unsigned(self.height)
    }

    pub(crate) fn area(self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }

    pub(crate) fn encloses(self, other: Rect) -> bool {
        self.intersection(other) == Some(other)
    }

    pub(crate) fn offset(self, by: Point) -> Rect {
        Rect::at(self.origin().offset(by), self.size())
    }

    pub(crate) fn relative_to(self, origin: Point) -> Rect {
        Rect::at(self.origin().relative_to(origin), self.size())
    }
}

impl From<Size> for Rect {
    fn from(size: Size) -> Self {
        Rect::at(Point::default(), size)
    }
}

impl From<(i32, i32)> for Point {
    fn from((x, y): (i32, i32)) -> Self {
        Self::new(x, y)
    }
}

/// Reads `1280x800`. A trailing colour depth, `x24`, is fine.
impl FromStr for Size {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let numbers: Vec<_> = text.split(['x', 'X', '×']).map(|n| n.trim().parse().ok()).collect();
        match numbers[..] {
            [Some(width), Some(height)] | [Some(width), Some(height), Some(24)] => {
                let size = Self::new(width, height);
                size.check_sides().map(|()| size)
            }
            _ => Err(Error::invalid_input("a size is written like 1280x800")),
        }
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", self.x, self.y)
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

impl fmt::Display for Rect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.origin(), self.size())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn touching_rectangles_do_not_intersect() {
        let left = Rect::new(0, 0, 10, 10);
        assert_eq!(left.intersection(Rect::new(10, 0, 5, 5)), None);
        assert_eq!(left.intersection(Rect::new(9, -2, 5, 5)), Some(Rect::new(9, 0, 1, 3)));
    }

    #[test]
    fn extreme_rectangles_do_not_overflow() {
        let huge = Rect::new(i32::MAX, i32::MAX, u32::MAX, u32::MAX);
        let low = Rect::new(i32::MIN, i32::MIN, 1, 1);
        assert_eq!(huge.intersection(low), None);
        assert_eq!(huge.union(low).width, u32::MAX);
    }
}
