//! Converting between pixel layouts.
//!
//! The loops count by hand, because iterator adapters are many times slower in the unoptimised
//! builds that GUI tests usually run in.

use super::Pixel;
use super::simd::vectorised;

vectorised! {
    pub(super) fn bgrx_to_rgb(pixels: &[Pixel]) -> Vec<u8> {
        let mut rgb = vec![[0; 3]; pixels.len()];
        let (out, mut i) = (&mut rgb[..pixels.len()], 0);
        while i < pixels.len() {
            let [blue, green, red, _] = pixels[i];
            out[i] = [red, green, blue];
            i += 1;
        }
        rgb.into_flattened()
    }
}

vectorised! {
    pub(super) fn rgb_to_bgrx(rgb: &[u8]) -> Vec<u8> {
        let pixels = rgb.as_chunks::<3>().0;
        let mut bgrx = vec![[0; 4]; pixels.len()];
        let (out, mut i) = (&mut bgrx[..pixels.len()], 0);
        while i < pixels.len() {
            let [red, green, blue] = pixels[i];
            out[i] = [blue, green, red, 255];
            i += 1;
        }
        bgrx.into_flattened()
    }
}

vectorised! {
    /// Blends on white.
    pub(super) fn rgba_to_bgrx(rgba: Vec<u8>) -> Vec<u8> {
        let mut bytes = rgba;
        let (pixels, mut i) = (bytes.as_chunks_mut::<4>().0, 0);
        while i < pixels.len() {
            let [red, green, blue, alpha] = pixels[i];
            pixels[i] = [on_white(blue, alpha), on_white(green, alpha), on_white(red, alpha), 255];
            i += 1;
        }
        bytes
    }
}

vectorised! {
    /// Writes a pale grey copy of `pixels` to the start of `out`.
    pub(super) fn fade(pixels: &[Pixel], out: &mut [Pixel]) {
        let (out, mut i) = (&mut out[..pixels.len()], 0);
        while i < pixels.len() {
            let [blue, green, red, _] = pixels[i];
            let grey = (blue as u16 + 5 * green as u16 + 2 * red as u16) / 8;
            let pale = 192 + grey as u8 / 4;
            out[i] = [pale, pale, pale, 255];
            i += 1;
        }
    }
}

#[inline(always)]
fn on_white(channel: u8, alpha: u8) -> u8 {
    255 - (((255 - channel) as u16 * alpha as u16 + 127) / 255) as u8
}
