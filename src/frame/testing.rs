//! Generated images for tests.

use super::Frame;
use crate::Size;

/// A frame whose fourth bytes are junk that depends on `junk`.
pub(super) fn painted(
    width: u32,
    height: u32,
    junk: u8,
    rgb: impl Fn(u32, u32) -> [u8; 3],
) -> Frame {
    let pixels = (0..width * height).flat_map(|i| {
        let [red, green, blue] = rgb(i % width, i / width);
        [blue, green, red, junk.wrapping_mul(i as u8 | 1)]
    });
    Frame::from_bgrx(Size::new(width, height), pixels.collect::<Vec<u8>>()).unwrap()
}

pub(super) fn plain(width: u32, height: u32, rgb: [u8; 3]) -> Frame {
    painted(width, height, 0, |_, _| rgb)
}

/// A 48x40 frame of the shape `inside`, anti-aliased with `samples` squared samples a pixel.
pub(super) fn sampled(
    samples: u32,
    inside: impl Fn(f32, f32) -> bool,
    ink: [u8; 3],
    paper: [u8; 3],
) -> Frame {
    let all = samples * samples;
    let at = |pixel: u32, sample: u32| pixel as f32 + (sample as f32 + 0.5) / samples as f32;
    painted(48, 40, 0, |x, y| {
        let hits =
            (0..all).filter(|i| inside(at(x, i % samples), at(y, i / samples))).count() as u32;
        [0, 1, 2]
            .map(|c| ((u32::from(ink[c]) * hits + u32::from(paper[c]) * (all - hits)) / all) as u8)
    })
}

pub(super) fn scene(inside: impl Fn(f32, f32) -> bool, ink: [u8; 3], paper: [u8; 3]) -> Frame {
    sampled(4, inside, ink, paper)
}
