//! Pixels: comparing, resizing and encoding them.

#[cfg(feature = "gif")]
mod animation;
mod codec;
mod colour;
mod convert;
mod deflate;
mod diff;
mod draw;
mod marks;
mod options;
mod perceptual;
mod png;
mod resize;
mod scan;
mod shift;
mod simd;
mod spans;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod threads;

use std::fmt;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

pub(crate) use self::png::encode as encode_png;
#[cfg(feature = "gif")]
pub(crate) use animation::GifWriter;
pub use codec::ImageFormat;
pub use diff::Diff;
pub(crate) use draw::{Canvas, GLYPH};
pub use options::{DiffMode, DiffOptions};

use crate::{Error, Rect, Result, Size};

/// One pixel: blue, green, red and a byte that is ignored.
type Pixel = [u8; 4];

/// An opaque image. Cloning is cheap. Equality compares size and colour.
#[derive(Clone)]
pub struct Frame {
    size: Size,
    bytes: Arc<dyn Storage>,
}

/// Memory that holds a frame's pixels, and does not change while the frame has it.
pub(crate) trait Storage: AsRef<[u8]> + Send + Sync + RefUnwindSafe + 'static {}

impl<T: AsRef<[u8]> + Send + Sync + RefUnwindSafe + 'static> Storage for T {}

impl Frame {
    /// A frame from rows as `from_bgrx` takes them, but with red first.
    pub(crate) fn from_rgbx(size: Size, mut pixels: Vec<u8>) -> Result<Self> {
        convert::swap_red_and_blue(pixels.as_chunks_mut().0);
        Self::from_bgrx(size, pixels)
    }

    /// A frame from unpadded rows of blue, green, red and one byte that is ignored.
    pub(crate) fn from_bgrx(size: Size, pixels: impl Storage) -> Result<Self> {
        check_size(size)?;
        let (needed, given) = (Rect::from(size).area() * 4, pixels.as_ref().len());
        if needed != given as u64 {
            let message = format!("a {size} image takes {needed} bytes, not {given}");
            return Err(Error::backend_failed(message));
        }
        Ok(Self { size, bytes: Arc::new(pixels) })
    }

    /// The width and height.
    pub fn size(&self) -> Size {
        self.size
    }

    /// The width in pixels, at least 1.
    pub fn width(&self) -> u32 {
        self.size.width
    }

    /// The height in pixels, at least 1.
    pub fn height(&self) -> u32 {
        self.size.height
    }

    /// Red, green and blue at `x`, `y`, or `None` outside the image.
    pub fn pixel(&self, x: u32, y: u32) -> Option<[u8; 3]> {
        let &[blue, green, red, _] = self.row(y as usize).get(x as usize)?;
        Some([red, green, blue])
    }

    /// Red, green and blue of every pixel, in unpadded rows from the top.
    pub fn to_rgb(&self) -> Vec<u8> {
        convert::bgrx_to_rgb(self.pixels())
    }

    /// The part of the image inside `area`, or `None` if there is none.
    pub fn crop(&self, area: Rect) -> Option<Frame> {
        let area = area.intersection(self.size.into())?;
        if area.size() == self.size {
            return Some(self.clone());
        }
        let mut bytes = Vec::with_capacity(area.area() as usize * 4);
        for y in area.y..area.bottom() {
            let row = &self.row(y as usize)[area.x as usize..area.right() as usize];
            bytes.extend_from_slice(row.as_flattened());
        }
        Some(Self { size: area.size(), bytes: Arc::new(bytes) })
    }

    /// The bytes as `from_bgrx` takes them.
    pub(crate) fn bgrx(&self) -> &[u8] {
        (*self.bytes).as_ref()
    }

    fn pixels(&self) -> &[Pixel] {
        (*self.bytes).as_ref().as_chunks().0
    }

    /// Row `y`, which is empty below the image.
    fn row(&self, y: usize) -> &[Pixel] {
        let width = self.size.width as usize;
        if y < self.size.height as usize { &self.pixels()[y * width..][..width] } else { &[] }
    }

    fn shares_pixels(&self, other: &Frame) -> bool {
        Arc::ptr_eq(&self.bytes, &other.bytes)
    }
}

fn check_size(size: Size) -> Result<()> {
    let sides = 1..=Size::MAX_SIDE;
    if sides.contains(&size.width) && sides.contains(&size.height) {
        return Ok(());
    }
    let limit = Size::MAX_SIDE;
    Err(Error::invalid_input(format!("an image must be 1 to {limit} pixels a side, not {size}")))
}

impl PartialEq for Frame {
    fn eq(&self, other: &Self) -> bool {
        let same_row = |y| scan::same_colours(self.row(y), other.row(y));
        self.size == other.size
            && (self.shares_pixels(other) || (0..self.height() as usize).all(same_row))
    }
}

impl Eq for Frame {}

impl fmt::Debug for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Frame({})", self.size)
    }
}
