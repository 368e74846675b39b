//! Shrinking frames.

use std::fmt::Display;

use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::U8x4;
use fast_image_resize::{FilterType, ResizeAlg, ResizeOptions, Resizer};

use super::Frame;
use crate::{Error, Result, Size};

impl Frame {
    /// Shrinks the image until neither side is over `max_side`. Never enlarges it.
    pub fn shrink_to(&self, max_side: u32) -> Result<Frame> {
        if max_side == 0 {
            return Err(Error::invalid_input("an image's longest side must be at least 1 pixel"));
        }
        let longest = self.width().max(self.height());
        if longest <= max_side {
            return Ok(self.clone());
        }
        let scale = |side: u32| ((side * max_side + longest / 2) / longest).max(1);
        let size = Size::new(scale(self.width()), scale(self.height()));
        let mut bytes = vec![0; size.width as usize * size.height as usize * 4];

        let pixels = self.pixels().as_flattened();
        let source = TypedImageRef::<U8x4>::from_buffer(self.width(), self.height(), pixels)
            .map_err(failed)?;
        let mut target =
            TypedImage::from_buffer(size.width, size.height, &mut bytes).map_err(failed)?;
        // Hamming keeps text sharp with the smallest kernel, and adds no halo around it.
        let options = ResizeOptions::new()
            .resize_alg(ResizeAlg::Convolution(FilterType::Hamming))
            .use_alpha(false);
        Resizer::new().resize_typed(&source, &mut target, &options).map_err(failed)?;
        Frame::from_bgrx(size, bytes)
    }
}

fn failed(cause: impl Display) -> Error {
    Error::backend_failed(format!("cannot shrink the image: {cause}"))
}
