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
    /// Widens RGB to BGRX. It works in place, from the end, since fresh memory costs more.
    pub(super) fn rgb_to_bgrx(rgb: Vec<u8>) -> Vec<u8> {
        const AT_ONCE: usize = 1024;
        let (mut bytes, mut spare) = (rgb, [[0; 3]; AT_ONCE]);
        let count = bytes.len() / 3;
        bytes.reserve_exact(count);
        bytes.resize(count * 4, 0);
        for start in (0..count).step_by(AT_ONCE).rev() {
            let pixels = &mut spare[..AT_ONCE.min(count - start)];
            pixels.copy_from_slice(&bytes.as_chunks().0[start..][..pixels.len()]);
            let (out, mut i) = (&mut bytes.as_chunks_mut().0[start..][..pixels.len()], 0);
            while i < pixels.len() {
                let [red, green, blue] = pixels[i];
                out[i] = [blue, green, red, 255];
                i += 1;
            }
        }
        bytes
    }
}

vectorised! {
    pub(super) fn swap_red_and_blue(pixels: &mut [Pixel]) {
        let mut i = 0;
        while i < pixels.len() {
            let [red, green, blue, _] = pixels[i];
            pixels[i] = [blue, green, red, 255];
            i += 1;
        }
    }
}

vectorised! {
    /// Converts RGBA to BGRX, blending it on white.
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
