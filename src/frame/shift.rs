//! Finds how far content has scrolled between two frames.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::Frame;

/// The width of the strips that are compared one by one, so that a scroll bar spoils only its own.
const STRIP: usize = 32;

/// A movement up or to the left, in pixels.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Shift {
    pub distance: usize,
    /// The length of the area in which it is seen.
    pub extent: usize,
}

impl Frame {
    /// For each strip along the axis, a hash of each line across it. A plain line has `None`.
    fn strips(&self, is_vertical: bool) -> Vec<Vec<Option<u64>>> {
        let (width, height) = (self.width() as usize, self.height() as usize);
        let (along, across, steps) =
            if is_vertical { (height, width, (width, 1)) } else { (width, height, (1, width)) };
        let pixels = self.pixels();
        let line = |start: usize, at: usize| {
            let colour = |it| u32::from_le_bytes(pixels[at * steps.0 + it * steps.1]) << 8;
            let line = Vec::from_iter((start..across.min(start + STRIP)).map(colour));
            let mut hasher = DefaultHasher::new();
            line.hash(&mut hasher);
            line.iter().any(|it| *it != line[0]).then(|| hasher.finish())
        };
        let strip = |start| (0..along).map(|at| line(start, at)).collect();
        (0..across).step_by(STRIP).map(strip).collect()
    }

    /// The movement that best turns this frame into `other`, of the same size, if one does.
    pub(crate) fn shift_to(&self, other: &Frame, is_vertical: bool) -> Option<Shift> {
        let (old, new) = (self.strips(is_vertical), other.strips(is_vertical));
        let length = old.first().filter(|_| self.size == other.size)?.len();
        let score = |distance: usize| {
            let (mut score, mut best) = (0_i64, (0, 0));
            for (old, new) in old.iter().zip(&new) {
                let (mut count, mut first, mut last) = (0, length, 0);
                for at in
                    (0..length - distance).filter(|&at| new[at].is_some() && new[at] != old[at])
                {
                    if new[at] == old[at + distance] {
                        (count, first, last) = (count + 1, first.min(at), at);
                    } else {
                        score -= 1;
                    }
                }
                // A scroll bar may run past a fixed header, so only the best strip tells the extent.
                (score, best) = (score + 2 * count, best.max((count, last.saturating_sub(first))));
            }
            (score, Shift { distance, extent: best.1 + 1 + distance })
        };
        let (score, shift) = (1..length).rev().map(score).max_by_key(|(score, _)| *score)?;
        (score > 0).then_some(shift)
    }
}

#[test]
fn the_distance_and_the_extent_of_a_scroll_are_found() {
    let size = crate::Size::new(96, 200);
    let page = |top: u32| {
        let pixel = |at: u32| match (at % 96, at / 96) {
            (x, y @ 20..180) if x < 70 => {
                fastrand::Rng::with_seed(((y + top) * 96 + x).into()).u32(..)
            }
            (x, y) => x * y,
        };
        Frame::from_bgrx(size, Vec::from_iter((0..96 * 200).flat_map(|at| pixel(at).to_le_bytes())))
    };
    let [first, second, far] = [0, 37, 500].map(|top| page(top).unwrap());
    assert_eq!(first.shift_to(&second, true), Some(Shift { distance: 37, extent: 160 }));
    assert_eq!(first.shift_to(&far, true), None);
    assert_eq!(first.shift_to(&second, false), None);
}
