//! The areas that apps report as redrawn.

use crate::{Rect, WindowId};

/// The most areas that are tracked separately.
const MAX_AREAS: usize = 64;

/// The areas that hold every change to the display over some time. The default is no change.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Repaints {
    /// Areas of windows, each relative to its window's visible corner.
    Within(Vec<(WindowId, Rect)>),
    Anywhere,
}

impl Default for Repaints {
    fn default() -> Self {
        Self::Within(Vec::new())
    }
}

impl Repaints {
    pub(crate) fn add(&mut self, more: Self) {
        let (Self::Within(areas), Self::Within(more)) = (&mut *self, more) else {
            *self = Self::Anywhere;
            return;
        };
        for (window, area) in more {
            if !areas.iter().any(|(known, around)| *known == window && around.encloses(area)) {
                areas.push((window, area));
            }
        }
        if areas.len() > MAX_AREAS {
            *self = Self::Anywhere;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spinner_stays_one_area_and_a_flood_is_anywhere() {
        let speck = |x| Repaints::Within(vec![(WindowId(1), Rect::new(x, 0, 1, 1))]);
        let mut all = Repaints::default();
        (0..1000).for_each(|_| all.add(speck(0)));
        assert_eq!(all, speck(0));
        (0..1000).for_each(|x| all.add(speck(x)));
        assert_eq!(all, Repaints::Anywhere);
    }
}
