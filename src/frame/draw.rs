//! Painting on a copy of a frame.

use std::sync::Arc;

use super::{Frame, Pixel};
use crate::{Rect, Size};

/// Pixels that can be painted on. Whatever falls outside is clipped.
pub(super) struct Canvas {
    size: Size,
    pixels: Vec<Pixel>,
}

impl Canvas {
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

    pub fn finish(self) -> Frame {
        Frame { size: self.size, bytes: Arc::new(self.pixels.into_flattened()) }
    }
}

impl Frame {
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
