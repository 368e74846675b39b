//! Finding a picture in a frame, at its own size.

use std::collections::HashMap;
use std::path::Path;

use super::{Pixel, distance, in_reading_order, luma, pixels};
use crate::{Error, Frame, Rect, Result};

/// By how much a channel may differ, which allows for lossy files and a hover's tint.
const TOLERANCE: u8 = 32;
/// The number of distinctive pixels for each one that may be wrong.
const PIXELS_PER_FLAW: usize = 25;
/// How many pixels, distinctive and plain by turns, are tested first to rule out most places.
const QUICK_PROBES: usize = 8;
/// How many pixels far a lossy file blurs a hue.
const BLUR: usize = 2;
const MAX_PLACES: usize = 1000;

/// A picture to look for.
pub(crate) struct ImagePattern {
    width: usize,
    height: usize,
    /// The pixels to test, the most distinctive first.
    probes: Vec<Probe>,
    allowed_flaws: usize,
}

#[derive(Clone, Copy)]
struct Probe {
    x: usize,
    y: usize,
    colour: Pixel,
    /// Whether the frame must have this colour here, or else any other.
    is_wanted: bool,
    /// By how much more a channel may differ, if the brightness is right.
    hue_slack: u8,
}

impl ImagePattern {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        // Not `not_found`, which would say that the app lacks it.
        let file = Frame::open_file(path).map_err(|error| Error::invalid_input(error.message()))?;
        let pattern = Self::new(&file.frame, &file.opacity);
        let pattern = pattern.map_err(|error| error.context(path.display()))?;
        Ok(if file.may_be_lossy { pattern.allowing_for_blur(&file.frame) } else { pattern })
    }

    /// Allows for a lossy file, which keeps each pixel's brightness but blurs its hue with that of
    /// its neighbours.
    pub(super) fn allowing_for_blur(mut self, frame: &Frame) -> Self {
        let around = |at: usize, end: usize| at.saturating_sub(BLUR)..end.min(at + BLUR + 1);
        for probe in &mut self.probes {
            let rows = around(probe.y, self.height);
            let near =
                rows.flat_map(|y| &pixels(frame)[y * self.width..][around(probe.x, self.width)]);
            probe.hue_slack = near.map(|pixel| distance(*pixel, probe.colour)).max().unwrap_or(0);
        }
        self
    }

    /// Prepares a picture for searching.
    ///
    /// Pixels that are not opaque match anything, except that a shape of one colour has to end
    /// where it does in the picture.
    pub(super) fn new(frame: &Frame, opacity: &[u8]) -> Result<Self> {
        let (width, height, all) = (frame.width() as usize, frame.height() as usize, pixels(frame));
        let probe = |at: usize, colour, is_wanted| Probe {
            x: at % width,
            y: at / width,
            colour,
            is_wanted,
            hue_slack: 0,
        };
        let opaque = (0..all.len()).filter(|&at| opacity[at] >= 240);
        let mut counts = HashMap::<_, usize>::new();
        opaque
            .clone()
            .for_each(|at| *counts.entry([0, 1, 2].map(|c| all[at][c])).or_default() += 1);
        let Some(([blue, green, red], _)) = counts.into_iter().max_by_key(|&(it, n)| (n, it))
        else {
            return Err(Error::invalid_input("the picture has no opaque pixel"));
        };
        let usual = [blue, green, red, 0];
        let (mut plain, mut telling): (Vec<_>, Vec<_>) = (opaque
            .map(|at| probe(at, all[at], true)))
        .partition(|probe| distance(probe.colour, usual) <= TOLERANCE);
        if telling.is_empty() {
            let clear = (0..all.len()).filter(|&at| opacity[at] == 0);
            telling.extend(clear.map(|at| probe(at, usual, false)));
        }
        let allowed_flaws = telling.len().min(plain.len()) / PIXELS_PER_FLAW;

        // Neighbours say the same, so each kind is spread out.
        let mut random = fastrand::Rng::with_seed(0);
        random.shuffle(&mut plain);
        random.shuffle(&mut telling);
        let mut probes = Vec::new();
        while probes.len() < QUICK_PROBES && plain.len() + telling.len() > 0 {
            probes.extend(telling.pop().into_iter().chain(plain.pop()));
        }
        probes.extend(telling.into_iter().chain(plain));
        Ok(Self { width, height, probes, allowed_flaws })
    }

    /// Finds the picture in `frame`, and returns the places in reading order. Of places that
    /// overlap, only the best is kept.
    pub(crate) fn find(&self, frame: &Frame) -> Result<Vec<Rect>> {
        let (width, height, all) = (frame.width() as usize, frame.height() as usize, pixels(frame));
        let mut places = Vec::<(u64, Rect)>::new();
        for y in 0..(height + 1).saturating_sub(self.height) {
            for x in 0..(width + 1).saturating_sub(self.width) {
                let Some(error) = self.error_at(&all[y * width + x..], width) else { continue };
                let place = Rect::new(x as i32, y as i32, self.width as u32, self.height as u32);
                let is_same = |other: Rect| {
                    other.intersection(place).is_some_and(|both| both.area() * 4 > place.area())
                };
                match places.iter_mut().rfind(|(_, other)| is_same(*other)) {
                    Some(best) if error < best.0 => *best = (error, place),
                    Some(_) => {}
                    None => places.push((error, place)),
                }
                if places.len() > MAX_PLACES {
                    return Err(Error::ambiguous(format!(
                        "the picture fits in over {MAX_PLACES} places; use one with more detail"
                    )));
                }
            }
        }
        Ok(in_reading_order(places.into_iter().map(|(_, place)| place).collect(), |place| *place))
    }

    /// How far the pixels from this corner on are from the picture; `None` if too far.
    fn error_at(&self, corner: &[Pixel], stride: usize) -> Option<u64> {
        let (mut flaws, mut error, mut index) = (0, 0, 0);
        let probes = &self.probes[..];
        while index < probes.len() {
            let probe = &probes[index];
            let pixel = corner[probe.y * stride + probe.x];
            let apart = distance(pixel, probe.colour);
            let is_alike = apart <= TOLERANCE
                || (apart - TOLERANCE <= probe.hue_slack
                    && luma(pixel).abs_diff(luma(probe.colour)) <= TOLERANCE);
            if is_alike != probe.is_wanted {
                flaws += 1;
                if flaws > self.allowed_flaws || flaws > 2 + index / QUICK_PROBES {
                    return None;
                }
                error += 255;
            } else if probe.is_wanted {
                error += u64::from(apart);
            }
            index += 1;
        }
        Some(error)
    }
}
