//! The colours of a line of text, and the line redrawn for an OCR engine.

use image::imageops::FilterType;
use image::{DynamicImage, GrayImage};

use super::{Pixel, distance, luma, pixels};
use crate::{Frame, Rect};

/// The height to which a line is brought, and the white margin around it.
const HEIGHT: f64 = 32.0;
const MARGIN: u32 = 12;
/// The widest image that Tesseract takes.
const WIDEST: f64 = 30_000.0;

/// A line of text with one pixel of its background on every side.
pub(crate) struct Ink {
    pub patch: Frame,
    /// Where the patch lies in the frame.
    pub area: Rect,
    ground: Pixel,
}

/// A line of text, redrawn in black on white.
pub(super) struct Strip {
    /// A PGM file.
    pub file: Vec<u8>,
    zoom: f64,
}

impl Strip {
    /// The column of the patch that column `x` of the strip shows.
    pub(super) fn column(&self, x: u32) -> u32 {
        (f64::from(x.saturating_sub(MARGIN)) / self.zoom).round() as u32
    }
}

impl Ink {
    pub(crate) fn at(frame: &Frame, text: Rect) -> Option<Self> {
        let area = Rect::new(text.x - 1, text.y - 1, text.width + 2, text.height + 2);
        let area = area.intersection(frame.size().into())?;
        let patch = frame.crop(area)?;
        let (all, width) = (pixels(&patch), area.width as usize);
        let sides = all.chunks_exact(width).flat_map(|row| [row[0], row[width - 1]]);
        let mut rim: Vec<_> = sides.collect();
        rim.extend(all[..width].iter().chain(&all[all.len() - width..]));
        let middle = rim.len() / 2;
        let ground = *rim.select_nth_unstable_by_key(middle, |pixel| luma(*pixel)).1;
        Some(Self { patch, area, ground })
    }

    /// The red, green and blue of the background.
    pub(crate) fn ground(&self) -> [u8; 3] {
        [self.ground[2], self.ground[1], self.ground[0]]
    }

    /// The red, green and blue of the text, where it covers a pixel best. Smoothing may leave a
    /// thin stroke with none that it covers in every channel, so each channel is taken where it
    /// goes furthest.
    pub(crate) fn colour(&self) -> [u8; 3] {
        let all = pixels(&self.patch).iter();
        let farthest = all.clone().max_by_key(|pixel| luma(**pixel).abs_diff(luma(self.ground)));
        let farthest = farthest.copied().unwrap_or(self.ground);
        [2, 1, 0].map(|channel| {
            let levels = all.clone().map(|pixel| pixel[channel]);
            let is_darker = farthest[channel] < self.ground[channel];
            if is_darker { levels.min() } else { levels.max() }.unwrap_or_default()
        })
    }

    /// How much ink each pixel has. It goes by brightness, unless only the hue tells.
    fn depths(&self) -> Vec<u8> {
        let (all, ground) = (pixels(&self.patch), luma(self.ground));
        let (darkest, lightest) = all.iter().fold((ground, ground), |(low, high), pixel| {
            (low.min(luma(*pixel)), high.max(luma(*pixel)))
        });
        let depth = |pixel: &Pixel| match (ground - darkest, lightest - ground) {
            (..24, ..24) => distance(*pixel, self.ground),
            (down, up) if down > up => ground.saturating_sub(luma(*pixel)),
            _ => luma(*pixel).saturating_sub(ground),
        };
        all.iter().map(depth).collect()
    }

    pub(super) fn strip(&self) -> Option<Strip> {
        let (width, height) = (self.area.width, self.area.height);
        let mut depths = self.depths();
        let deepest = u32::from(*depths.iter().max()?).max(1);
        erase_caret(&mut depths, width as usize, (deepest / 3) as u8);
        let greys = depths.iter().map(|depth| (255 - u32::from(*depth) * 255 / deepest) as u8);
        let small = DynamicImage::from(GrayImage::from_raw(width, height, greys.collect())?);
        let zoom = (HEIGHT / f64::from(height)).min(WIDEST / f64::from(width));
        let [width, height] = [width, height].map(|side| (f64::from(side) * zoom).ceil() as u32);
        let large = small.resize_exact(width, height, FilterType::CatmullRom).into_bytes();

        let (outer, rows) = (width + 2 * MARGIN, height + 2 * MARGIN);
        let mut file = format!("P5 {outer} {rows} 255\n").into_bytes();
        let first = file.len() + (MARGIN * outer + MARGIN) as usize;
        file.resize(file.len() + (outer * rows) as usize, 255);
        for (y, row) in large.chunks_exact(width as usize).enumerate() {
            file[first + y * outer as usize..][..row.len()].copy_from_slice(row);
        }
        Some(Strip { file, zoom })
    }
}

/// Erases a caret, if there is one.
///
/// A caret would be read as a letter. It is a bar that reaches above and below all else.
fn erase_caret(depths: &mut [u8], width: usize, least: u8) {
    let height = depths.len() / width;
    if height < 8 {
        return;
    }
    let is_inked = |x: usize, y: usize| depths[y * width + x] > least;
    let (bars, others): (Vec<_>, Vec<_>) =
        (0..width).partition(|&x| (1..height - 1).all(|y| is_inked(x, y)));
    // Where the frame ends with the line, there is no margin around it.
    let end =
        |margin, inner| if bars.iter().any(|&x| is_inked(x, margin)) { margin } else { inner };
    let (top, bottom) = (end(0, 1), end(height - 1, height - 2));
    let stands_out = others.iter().all(|&x| !is_inked(x, top) && !is_inked(x, bottom));
    if stands_out && others.len() > 2 * bars.len() + 2 && bars.len() <= height / 8 + 1 {
        for x in bars {
            depths.iter_mut().skip(x).step_by(width).for_each(|depth| *depth = 0);
        }
    }
}
