//! The arithmetic of placing windows.

use crate::{Point, Rect, Size};

/// The client-side shadow around a window's visible part.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Margins {
    corner: Point,
    total: Size,
}

impl Margins {
    /// Reads left, right, top and bottom. Margins that leave nothing of `size` are ignored.
    pub(super) fn within(size: Size, sides: &[u32]) -> Self {
        let [left, right, top, bottom] = *sides else { return Self::default() };
        let total = Size::new(left.saturating_add(right), top.saturating_add(bottom));
        if total.width >= size.width || total.height >= size.height {
            return Self::default();
        }
        Self { corner: Point::new(left.cast_signed(), top.cast_signed()), total }
    }

    pub(super) fn between(outer: Rect, visible: Rect) -> Self {
        let width = outer.width.saturating_sub(visible.width);
        let height = outer.height.saturating_sub(visible.height);
        Self {
            corner: visible.origin().relative_to(outer.origin()),
            total: Size::new(width, height),
        }
    }

    pub(super) fn strip(self, outer: Rect) -> Rect {
        let width = outer.width.saturating_sub(self.total.width).max(1);
        let height = outer.height.saturating_sub(self.total.height).max(1);
        Rect::at(outer.origin().offset(self.corner), Size::new(width, height))
    }

    pub(super) fn surround(self, visible: Rect) -> Rect {
        let width = visible.width.saturating_add(self.total.width);
        let height = visible.height.saturating_add(self.total.height);
        Rect::at(visible.origin().relative_to(self.corner), Size::new(width, height))
    }
}

/// The sizes that a window allows for its client area.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Limits {
    pub min: Size,
    pub max: Size,
}

impl Limits {
    pub(super) const NONE: Self = Self { min: Size::new(1, 1), max: Size::new(32_767, 32_767) };

    /// Makes limits from a window's hints. A side of zero, or larger than any window, sets none.
    pub(super) fn of(min: Size, max: Size) -> Self {
        let sane = |asked: Size, otherwise: Size| {
            let side = |side| Some(side).filter(|side| (1..=Self::NONE.max.width).contains(side));
            let [width, height] = [asked.width, asked.height].map(side);
            Size::new(width.unwrap_or(otherwise.width), height.unwrap_or(otherwise.height))
        };
        Self { min: sane(min, Self::NONE.min), max: sane(max, Self::NONE.max) }
    }

    /// Clamps `outer` to the limits. The minimum wins over a maximum that contradicts it.
    pub(super) fn apply(self, outer: Rect) -> Rect {
        let width = outer.width.min(self.max.width).max(self.min.width);
        let height = outer.height.min(self.max.height).max(self.min.height);
        Rect { width, height, ..outer }
    }
}

pub(super) fn centered(size: Size, on: Rect) -> Rect {
    Rect::at(on.center().relative_to(Rect::from(size).center()), size)
}

/// Shrinks and moves `outer` until its visible part is on the display. Where its limits do not
/// allow that, the top-left corner stays in view.
pub(super) fn fit(outer: Rect, shadow: Margins, limits: Limits, display: Size) -> Rect {
    let mut visible = shadow.strip(outer);
    if visible.width > display.width || visible.height > display.height {
        visible.width = visible.width.min(display.width);
        visible.height = visible.height.min(display.height);
        visible = shadow.strip(limits.apply(shadow.surround(visible)));
    }
    visible.x = visible.x.clamp(0, display.width.saturating_sub(visible.width).cast_signed());
    visible.y = visible.y.clamp(0, display.height.saturating_sub(visible.height).cast_signed());
    shadow.surround(visible)
}

#[cfg(test)]
mod tests {
    use super::*;

    const DISPLAY: Size = Size::new(1280, 800);

    #[test]
    fn only_the_shadow_is_left_off_the_display() {
        let outer = Rect::new(500, -90, 1096, 856);
        let shadow = Margins::within(outer.size(), &[10, 20, 5, 15]);
        let fitted = fit(outer, shadow, Limits::NONE, DISPLAY);
        assert_eq!(shadow.strip(fitted), Rect::new(214, 0, 1066, 800));
    }

    #[test]
    fn a_window_that_cannot_shrink_shows_its_corner() {
        let limits = Limits { min: Size::new(1400, 100), ..Limits::NONE };
        let fitted = fit(Rect::new(-60, 750, 1500, 300), Margins::default(), limits, DISPLAY);
        assert_eq!(fitted, Rect::new(0, 500, 1400, 300));
    }

    #[test]
    fn absurd_margins_are_ignored() {
        for sides in [&[u32::MAX, 1, 0, 0][..], &[0, 0, 400, 400], &[1, 2, 3]] {
            assert_eq!(Margins::within(DISPLAY, sides), Margins::default());
        }
    }
}
