//! Comparing two frames.

use serde::Serialize;

use super::perceptual::{Comparison, keep_noticeable};
use super::scan::{self, Block};
use super::spans::for_each_span;
use super::{DiffMode, DiffOptions, Frame, Pixel};
use crate::{Error, Rect, Result, Size};

const CHANGED: Pixel = [0, 0, 255, 255];
/// How many blocks are filtered at a time. By then the rows below them are in the cache.
const BATCH: usize = 512;

/// How two images differ.
#[derive(Clone, Debug, PartialEq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Diff {
    /// Pixels that differ.
    pub changed_pixels: u64,
    /// Pixels that were compared.
    pub total_pixels: u64,
    /// `changed_pixels` as a percentage of `total_pixels`; zero only if none changed.
    pub changed_pct: f64,
    /// Pixels in the region that were left out.
    pub ignored_pixels: u64,
    /// The smallest rectangle around the changed pixels, in the images' coordinates.
    pub bbox: Option<Rect>,
}

impl Frame {
    /// Compares with `expected`. Where sizes differ, pixels that only one has count as changed.
    ///
    /// Options that leave no pixel to compare are `invalid_input`.
    pub fn diff(&self, expected: &Frame, options: &DiffOptions) -> Result<Diff> {
        self.compare(expected, options, |_| {})
    }

    /// This image, faded, with the pixels that `diff` counts as changed marked.
    pub fn diff_image(&self, expected: &Frame, options: &DiffOptions) -> Result<Frame> {
        let size = extent(self, expected);
        let width = size.width as usize;
        let mut canvas = vec![[255; 4]; width * size.height as usize];
        for (y, row) in (0..self.height() as usize).zip(canvas.chunks_exact_mut(width)) {
            super::convert::fade(self.row(y), row);
        }
        self.compare(expected, options, |block| {
            block.columns().for_each(|x| canvas[block.y * width + x] = CHANGED);
        })?;
        Frame::from_bgrx(size, canvas.into_flattened())
    }

    /// The smallest rectangle around every pixel that differs at all, outside `ignore`.
    pub(crate) fn changed_area(&self, other: &Frame, ignore: &[Rect]) -> Option<Rect> {
        let exact = DiffOptions::new().mode(DiffMode::Exact);
        // The only error is that everything is ignored, and then nothing has changed.
        self.diff(other, &DiffOptions { ignore: ignore.to_vec(), ..exact }).ok()?.bbox
    }

    fn compare(
        &self,
        expected: &Frame,
        options: &DiffOptions,
        mut on_change: impl FnMut(Block),
    ) -> Result<Diff> {
        options.validate()?;
        let whole = Rect::from(extent(self, expected));
        let region = options.region.unwrap_or(whole);
        let outside = || {
            Error::invalid_input(format!("region {region} is outside the {} image", whole.size()))
        };
        let area = region.intersection(whole).ok_or_else(outside)?;
        let present = |frame: &Frame| area.intersection(frame.size.into());
        let (ours, theirs) = (present(self), present(expected));
        let shared = ours.zip(theirs).and_then(|(a, b)| a.intersection(b));
        let comparison = shared.filter(|_| options.mode == DiffMode::Perceptual).map(|shared| {
            Comparison::new([self, expected], shared, &options.ignore, options.threshold)
        });
        let tolerance =
            comparison.as_ref().map_or(options.tolerance.unwrap_or(0), Comparison::tolerance);
        let identical = self.shares_pixels(expected);

        let (mut changed_pixels, mut total_pixels, mut bbox) = (0, 0, None::<Rect>);
        let mut count = |block: Block| {
            let Some(bounds) = block.bounds() else { return };
            changed_pixels += u64::from(block.bits.count_ones());
            bbox = Some(bbox.map_or(bounds, |bbox| bbox.union(bounds)));
            on_change(block);
        };
        let mut found = Vec::new();
        let mut filter_found = |found: &mut Vec<Block>| {
            comparison.iter().for_each(|comparison| keep_noticeable(comparison, found));
            found.drain(..).for_each(&mut count);
        };
        let mut unmatched = Vec::new();
        for_each_span(area, &options.ignore, |y, span| {
            let (ours, theirs) = (self.row(y), expected.row(y));
            let clip = |length: usize| length.clamp(span.start, span.end);
            let both_end = clip(ours.len().min(theirs.len()));
            let either_end = clip(ours.len().max(theirs.len()));
            total_pixels += (either_end - span.start) as u64;
            if !identical && span.start < both_end {
                let (ours, theirs) = (&ours[span.start..both_end], &theirs[span.start..both_end]);
                scan::differences(ours, theirs, tolerance, |offset, bits| {
                    found.push(Block { x: span.start + offset, y, bits });
                });
            }
            if found.len() >= BATCH {
                filter_found(&mut found);
            }
            if both_end < either_end {
                unmatched.push((y, both_end..either_end));
            }
        });
        filter_found(&mut found);
        unmatched.into_iter().flat_map(|(y, columns)| Block::covering(y, columns)).for_each(count);

        let pixels = |rect: Option<Rect>| rect.map_or(0, Rect::area);
        let ignored_pixels = pixels(ours) + pixels(theirs) - pixels(shared) - total_pixels;
        match (total_pixels, ignored_pixels) {
            (0, 0) => Err(outside()),
            (0, _) => Err(Error::invalid_input(format!(
                "ignore covers all of {area}, so the comparison could not fail; ignore less"
            ))),
            _ => {
                let changed_pct = 100.0 * changed_pixels as f64 / total_pixels as f64;
                Ok(Diff { changed_pixels, total_pixels, changed_pct, ignored_pixels, bbox })
            }
        }
    }
}

/// The smallest size that holds both frames.
fn extent(a: &Frame, b: &Frame) -> Size {
    Size::new(a.width().max(b.width()), a.height().max(b.height()))
}
