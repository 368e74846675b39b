//! Painting on a copy of a frame.

use std::ops::Range;
use std::sync::Arc;

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

use super::{Frame, Pixel};
use crate::{Point, Rect, Size};

const FONT: (FontWeight, RasterHeight) = (FontWeight::Regular, RasterHeight::Size20);
/// The room that a character of [`Canvas::text`] takes.
pub(crate) const GLYPH: Size =
    Size::new(get_raster_width(FONT.0, FONT.1) as u32, FONT.1.val() as u32 + 2);
/// How many shades an edge has. Few keep an animation's palette small.
const SHADES: f64 = 7.0;

/// Pixels that can be painted on. Whatever falls outside is clipped.
pub(crate) struct Canvas {
    size: Size,
    pixels: Vec<Pixel>,
}

impl Canvas {
    pub fn new(size: Size, [red, green, blue]: [u8; 3]) -> Self {
        Self { size, pixels: [[blue, green, red, 255]].repeat(Rect::from(size).area() as usize) }
    }

    pub fn copy_of(frame: &Frame) -> Self {
        Self { size: frame.size, pixels: frame.pixels().to_vec() }
    }

    pub fn fill(&mut self, area: Rect, [red, green, blue]: [u8; 3]) {
        let Some(area) = area.intersection(self.size.into()) else { return };
        for y in area.y..area.bottom() {
            let start = y as usize * self.size.width as usize + area.x as usize;
            self.pixels[start..][..area.width as usize].fill([blue, green, red, 255]);
        }
    }

    /// Draws a line along the inside of `area`'s border.
    pub fn outline(&mut self, area: Rect, thickness: u32, rgb: [u8; 3]) {
        let (width, height) = (thickness.min(area.width), thickness.min(area.height));
        self.fill(Rect { height, ..area }, rgb);
        self.fill(Rect { y: area.bottom().saturating_sub_unsigned(height), height, ..area }, rgb);
        self.fill(Rect { width, ..area }, rgb);
        self.fill(Rect { x: area.right().saturating_sub_unsigned(width), width, ..area }, rgb);
    }

    pub fn paste(&mut self, frame: &Frame, at: Point) {
        let Some(area) = Rect::at(at, frame.size).intersection(self.size.into()) else { return };
        let (skipped, width) = (area.origin().relative_to(at), area.width as usize);
        for row in 0..area.height as usize {
            let start = (area.y as usize + row) * self.size.width as usize + area.x as usize;
            let source = &frame.row(skipped.y as usize + row)[skipped.x as usize..][..width];
            self.pixels[start..][..width].copy_from_slice(source);
        }
    }

    /// Covers a `share` of a pixel, from 0 to 1.
    fn blend(&mut self, at: Point, [red, green, blue]: [u8; 3], share: f64) {
        if share <= 0.0 || !Rect::from(self.size).contains(at) {
            return;
        }
        let share = (share.min(1.0) * SHADES).round() / SHADES;
        let pixel = &mut self.pixels[at.y as usize * self.size.width as usize + at.x as usize];
        for (old, new) in pixel.iter_mut().zip([blue, green, red]) {
            *old = (f64::from(*old) * (1.0 - share) + f64::from(new) * share).round() as u8;
        }
    }

    /// Paints what lies between two distances from `centre`.
    pub fn ring(&mut self, centre: Point, radii: Range<f64>, rgb: [u8; 3]) {
        let reach = radii.end.ceil() as i32;
        for (x, y) in (-reach..=reach).flat_map(|x| (-reach..=reach).map(move |y| (x, y))) {
            let distance = f64::from(x).hypot(f64::from(y));
            let inside = (distance - radii.start + 1.0).min(radii.end - distance);
            self.blend(centre.offset(Point::new(x, y)), rgb, inside);
        }
    }

    /// Writes one line from its top-left corner. The font has Latin letters only.
    pub fn text(&mut self, text: &str, at: Point, rgb: [u8; 3]) {
        let glyph = |c| get_raster(c, FONT.0, FONT.1).or_else(|| get_raster('?', FONT.0, FONT.1));
        for (left, glyph) in (0..).step_by(GLYPH.width as usize).zip(text.chars().filter_map(glyph))
        {
            for (y, row) in (0..).zip(glyph.rows()) {
                for (x, &ink) in (left..).zip(row) {
                    self.blend(at.offset(Point::new(x, y)), rgb, f64::from(ink) / 255.0);
                }
            }
        }
    }

    pub fn finish(self) -> Frame {
        Frame { size: self.size, bytes: Arc::new(self.pixels.into_flattened()) }
    }
}

impl Frame {
    /// A copy with each of `patches` laid over it in turn.
    pub(crate) fn with_patches(&self, patches: &[(Point, Frame)]) -> Frame {
        let mut canvas = Canvas::copy_of(self);
        patches.iter().for_each(|(at, patch)| canvas.paste(patch, *at));
        canvas.finish()
    }

    /// This image with `areas` painted over in the colour `rgb`.
    pub(crate) fn with_filled(&self, areas: &[Rect], rgb: [u8; 3]) -> Frame {
        if areas.is_empty() {
            return self.clone();
        }
        let mut canvas = Canvas::copy_of(self);
        areas.iter().for_each(|&area| canvas.fill(area, rgb));
        canvas.finish()
    }
}
