//! Which differing pixels a person would notice.
//!
//! A pixel is forgiven if its two colours are too close to tell apart, or if it is rendering
//! noise. Noise is faint beside an edge that both images have, and sparse: a shape that moved
//! changes some pixel by most of its contrast, and one that was recoloured changes many.

use super::colour::LAB;
use super::scan::{Block, LANES, channel_change, differing};
use super::simd::vectorised;
use super::{Frame, Pixel};
use crate::Rect;

/// One ΔE, the usual figure for a just noticeable difference.
const DEFAULT_THRESHOLD: f64 = 0.01;
/// How far from an edge noise reaches: one logical pixel at a scale of 2.
const EDGE_REACH: usize = 2;
/// Noise changes a pixel by at most the edge's contrast over this.
const FAINTNESS: u32 = 3;
/// How far around a pixel changes are added up: about a glyph.
const SUM_REACH: usize = 4;
/// Noise adds up to at most this many pixels at the edge's contrast.
const SUM_LIMIT: u32 = 2;

/// Up to this many pixels of a block are first looked at one by one.
const FEW: u32 = 2;

const EDGE_SPAN: usize = LANES + 2 * EDGE_REACH;
const SUM_SPAN: usize = LANES + 2 * SUM_REACH;

/// A perceptual comparison of two frames.
pub(super) struct Judge<'a> {
    frames: [&'a Frame; 2],
    /// The pixels being compared, but for `ignore`. Both frames have them.
    area: Rect,
    ignore: &'a [Rect],
    threshold: f32,
}

impl<'a> Judge<'a> {
    pub fn new(
        frames: [&'a Frame; 2],
        area: Rect,
        ignore: &'a [Rect],
        threshold: Option<f64>,
    ) -> Self {
        Self { frames, area, ignore, threshold: threshold.unwrap_or(DEFAULT_THRESHOLD) as f32 }
    }

    /// The channel difference that is never noticed: rounding, unless asked to be stricter.
    pub fn tolerance(&self) -> u8 {
        u8::from(self.threshold >= DEFAULT_THRESHOLD as f32)
    }
}

vectorised! {
    /// Those of the block's differing pixels that count as changed.
    pub(super) fn noticeable(judge: &Judge<'_>, block: Block) -> u32 {
        let ours = &judge.frames[0].row(block.y)[block.x..];
        let theirs = &judge.frames[1].row(block.y)[block.x..];
        // No edge has the contrast to excuse these, and they are all several ΔE apart.
        let strong = block.bits & differing(ours, theirs, (255 / FAINTNESS) as u8);
        let mut noticed = if judge.threshold <= DEFAULT_THRESHOLD as f32 { strong } else { 0 };

        let (mut unsure, lab) = (block.bits & !noticed, &*LAB);
        let mut last = None;
        while unsure != 0 {
            let lane = unsure.trailing_zeros() as usize;
            unsure &= unsure - 1;
            let pair = (u32::from_ne_bytes(ours[lane]), u32::from_ne_bytes(theirs[lane]));
            // Flat areas repeat one pair of colours.
            let distinct = match last {
                Some((a, b, distinct)) if a == pair.0 && b == pair.1 => distinct,
                _ => lab.distance(ours[lane], theirs[lane]) > judge.threshold,
            };
            last = Some((pair.0, pair.1, distinct));
            noticed |= (distinct as u32) << lane;
        }
        match noticed & !strong {
            0 => noticed,
            bits => noticed & !noise(judge, Block { bits, ..block }),
        }
    }
}

/// Those of the block's pixels that are rendering noise.
#[inline(always)]
fn noise(judge: &Judge<'_>, block: Block) -> u32 {
    let [ours, theirs] = judge.frames;
    if block.bits.count_ones() <= FEW {
        let mut may_be_faint = false;
        for x in block.columns() {
            let change = channel_change(ours.row(block.y)[x], theirs.row(block.y)[x]);
            let contrast = contrast_around::<4, { 4 + 2 * EDGE_REACH }>(ours, x, block.y);
            may_be_faint |= contrast.is_some_and(|contrast| change * FAINTNESS <= contrast[0]);
        }
        if !may_be_faint {
            return 0;
        }
    }
    let (mut our_spare, mut their_spare) = ([[0; 4]; LANES], [[0; 4]; LANES]);
    let our_row = strip(ours, block.x as isize, block.y, &mut our_spare);
    let their_row = strip(theirs, block.x as isize, block.y, &mut their_spare);

    let (mut faint, mut contrast) = (block.bits, [u32::MAX; LANES]);
    for frame in judge.frames {
        let Some(own) = contrast_around::<LANES, EDGE_SPAN>(frame, block.x, block.y) else {
            return 0;
        };
        let (mut masked, mut lane) = (0, 0);
        while lane < LANES {
            contrast[lane] = contrast[lane].min(own[lane]);
            let change = channel_change(our_row[lane], their_row[lane]);
            masked |= ((change * FAINTNESS <= own[lane]) as u32) << lane;
            lane += 1;
        }
        faint &= masked;
        if faint == 0 {
            return 0;
        }
    }

    let columns = changes_by_column(judge, block);
    let mut sparse = 0;
    for lane in 0..LANES {
        let sum: u32 = columns[lane..lane + 2 * SUM_REACH + 1].iter().sum();
        sparse |= ((sum <= SUM_LIMIT * contrast[lane]) as u32) << lane;
    }
    faint & sparse
}

/// For `N` pixels from `x`, `y`, the widest range of a channel within `EDGE_REACH`; `None` if all
/// is flat. `SPAN` is `N` with that reach on both sides.
#[inline(always)]
fn contrast_around<const N: usize, const SPAN: usize>(
    frame: &Frame,
    x: usize,
    y: usize,
) -> Option<[u32; N]> {
    let (left, mut spare) = (x as isize - EDGE_REACH as isize, [[0; 4]; SPAN]);
    let middle = *strip(frame, left, y, &mut spare);
    let (mut low, mut high) = (middle, middle);
    let mut flat = middle[1..] == middle[..SPAN - 1];
    let bottom = (y + EDGE_REACH + 1).min(frame.height() as usize);
    for y in y.saturating_sub(EDGE_REACH)..bottom {
        let row = strip(frame, left, y, &mut spare);
        if *row != middle {
            flat = false;
            widen(&mut low, &mut high, row, row);
        }
    }
    if flat {
        return None;
    }

    let (mut lowest, mut highest) = ([[255; 4]; N], [[0; 4]; N]);
    for shift in 0..2 * EDGE_REACH + 1 {
        widen(&mut lowest, &mut highest, &low[shift..], &high[shift..]);
    }
    let (mut contrast, mut lane) = ([0; N], 0);
    while lane < N {
        contrast[lane] = channel_change(lowest[lane], highest[lane]);
        lane += 1;
    }
    Some(contrast)
}

/// Lowers each channel of `low` to that of `under`, and raises each of `high` to that of `over`.
#[inline(always)]
fn widen<const N: usize>(
    low: &mut [Pixel; N],
    high: &mut [Pixel; N],
    under: &[Pixel],
    over: &[Pixel],
) {
    let (low, high) = (low.as_flattened_mut(), high.as_flattened_mut());
    let (under, over) = (under[..N].as_flattened(), over[..N].as_flattened());
    let mut i = 0;
    while i < N * 4 {
        low[i] = if under[i] < low[i] { under[i] } else { low[i] };
        high[i] = if over[i] > high[i] { over[i] } else { high[i] };
        i += 1;
    }
}

/// The changes of compared pixels within `SUM_REACH` of the block, added up by column.
#[inline(always)]
fn changes_by_column(judge: &Judge<'_>, block: Block) -> [u32; SUM_SPAN] {
    let (left, top) = (block.x as i32 - SUM_REACH as i32, block.y as i32 - SUM_REACH as i32);
    let mut sums = [0; SUM_SPAN];
    let around = Rect::new(left, top, SUM_SPAN as u32, 2 * SUM_REACH as u32 + 1);
    let Some(around) = around.intersection(judge.area) else { return sums };
    let columns = |rect: Rect| (rect.x - left) as usize..(rect.right() - left) as usize;
    let holes: Vec<Rect> =
        judge.ignore.iter().filter_map(|hole| hole.intersection(around)).collect();

    let (mut our_spare, mut their_spare) = ([[0; 4]; SUM_SPAN], [[0; 4]; SUM_SPAN]);
    for y in around.y..around.bottom() {
        let ours = strip(judge.frames[0], left as isize, y as usize, &mut our_spare);
        let theirs = strip(judge.frames[1], left as isize, y as usize, &mut their_spare);
        let (before, mut i) = (sums, 0);
        while i < SUM_SPAN {
            sums[i] += channel_change(ours[i], theirs[i]);
            i += 1;
        }
        for &hole in holes.iter().filter(|hole| (hole.y..hole.bottom()).contains(&y)) {
            sums[columns(hole)].copy_from_slice(&before[columns(hole)]);
        }
    }
    sums[..columns(around).start].fill(0);
    sums[columns(around).end..].fill(0);
    sums
}

/// `N` pixels of row `y` from column `left`. Past its ends, the row repeats its outermost pixels.
#[inline(always)]
fn strip<'a, const N: usize>(
    frame: &'a Frame,
    left: isize,
    y: usize,
    spare: &'a mut [Pixel; N],
) -> &'a [Pixel; N] {
    let row = frame.row(y);
    if let Some(inside) = usize::try_from(left).ok().and_then(|x| row.get(x..)?.first_chunk()) {
        return inside;
    }
    for (x, pixel) in (left..).zip(spare.iter_mut()) {
        *pixel = row[x.clamp(0, row.len() as isize - 1) as usize];
    }
    spare
}

#[cfg(test)]
mod tests {
    use super::super::testing::{painted, plain, sampled, scene};
    use super::*;
    use crate::DiffOptions;

    /// Ink and paper: light, dark, disabled and selected.
    const THEMES: [([u8; 3], [u8; 3]); 4] =
        [([0; 3], [255; 3]), ([238; 3], [53; 3]), ([170; 3], [250; 3]), ([255; 3], [53, 132, 228])];

    fn changed_with(a: &Frame, b: &Frame, options: DiffOptions) -> u64 {
        a.diff(b, &options).unwrap().changed_pixels
    }

    fn changed(a: &Frame, b: &Frame) -> u64 {
        changed_with(a, b, DiffOptions::new())
    }

    fn ring(x: f32, y: f32) -> bool {
        (3.0..4.3).contains(&(x - 30.0).hypot(y - 20.0))
    }

    fn near(value: f32, middle: f32, reach: f32) -> bool {
        (value - middle).abs() < reach
    }

    #[test]
    fn another_rasteriser_is_forgiven() {
        for (ink, paper) in THEMES {
            let (coarse, fine) = (sampled(4, ring, ink, paper), sampled(9, ring, ink, paper));
            assert_ne!(coarse, fine);
            assert_eq!(changed(&coarse, &fine), 0, "{ink:?}");
        }
    }

    #[test]
    fn small_changes_of_shape_are_caught() {
        type Shape = fn(f32, f32) -> bool;
        fn stop(x: f32, y: f32) -> bool {
            ring(x, y) || (near(x, 36.5, 0.7) && near(y, 23.5, 0.7))
        }
        let changes: [(&str, Shape, Shape); 5] = [
            ("o to c", ring, |x, y| ring(x, y) && !(x > 30.0 && near(y, 20.0, 1.0))),
            ("caret", ring, |x, y| ring(x, y) || (near(x, 35.5, 0.5) && near(y, 20.0, 6.0))),
            ("tick", ring, |x, y| ring(x, y) || (near(x + y, 50.0, 0.7) && near(x, 30.0, 1.5))),
            ("border", |x, _| near(x, 31.5, 0.5), |x, _| near(x, 32.5, 0.5)),
            ("comma", stop, |x, y| stop(x, y) || (near(x, 36.2, 0.5) && near(y, 24.8, 0.8))),
        ];
        for (ink, paper) in THEMES {
            for (name, before, after) in changes {
                let count = changed(&scene(before, ink, paper), &scene(after, ink, paper));
                assert!(count > 0, "{name} in {ink:?}");
            }
        }
    }

    #[test]
    fn recoloured_shapes_are_caught() {
        assert!(changed(&scene(ring, [0; 3], [255; 3]), &scene(ring, [40; 3], [255; 3])) > 0);
        let border = |grey| scene(|_, y| near(y, 9.5, 0.5), [grey; 3], [255; 3]);
        assert!(changed(&border(204), &border(187)) > 0);
        assert!(changed(&scene(ring, [0; 3], [246; 3]), &scene(ring, [0; 3], [250; 3])) > 1500);
    }

    #[test]
    fn a_faint_pixel_counts_unless_both_images_have_an_edge_there() {
        let frame = plain(48, 40, [255; 3]).with_filled(&[Rect::new(0, 0, 32, 40)], [0; 3]);
        let speck = |x| frame.with_filled(&[Rect::new(x, 39, 1, 1)], [235; 3]);
        assert_eq!([33, 34, 47].map(|x| changed(&frame, &speck(x))), [0, 1, 1]);
    }

    #[test]
    fn rounding_is_forgiven_and_the_threshold_is_obeyed() {
        let frame = plain(5, 5, [100; 3]);
        let (rounded, tinted) = (plain(5, 5, [101, 99, 101]), plain(5, 5, [110; 3]));
        let at =
            |other, threshold| changed_with(&frame, other, DiffOptions::new().threshold(threshold));
        assert_eq!((changed(&frame, &rounded), at(&rounded, 0.0)), (0, 25));
        assert_eq!((at(&tinted, 0.03), at(&tinted, 0.05)), (25, 0));
    }

    #[test]
    fn strong_changes_are_over_the_default_threshold() {
        for (channel, i) in (0..3).flat_map(|channel| (0..4096).map(move |i| (channel, i))) {
            let from = [i % 16 * 17, i / 16 % 16 * 17, i / 256 * 17, 0].map(|level| level as u8);
            let mut to = from;
            let Some(level) = to[channel].checked_add((255 / FAINTNESS) as u8) else { continue };
            to[channel] = level;
            assert!(LAB.distance(from, to) > DEFAULT_THRESHOLD as f32, "{from:?} {to:?}");
        }
    }

    #[test]
    fn changes_that_are_left_out_do_not_make_noise_count() {
        let frame = painted(48, 40, 0, |x, _| [if x < 20 { 0 } else { 255 }; 3]);
        let clock = Rect::new(22, 0, 26, 40);
        let noisy =
            frame.with_filled(&[Rect::new(20, 9, 1, 1)], [230; 3]).with_filled(&[clock], [9; 3]);
        assert_eq!(changed(&frame, &noisy), clock.area() + 1);
        assert_eq!(changed_with(&frame, &noisy, DiffOptions::new().ignore(clock)), 0);
        assert_eq!(
            changed_with(&frame, &noisy, DiffOptions::new().region(Rect::new(0, 0, 22, 40))),
            0
        );
    }
}
