//! Writing PNG at about the speed of reading the pixels.
//!
//! On a screen most of a row repeats the row above. The Paeth filter turns such a stretch into
//! zeros, so only the rest is computed, and no copy of the whole image is made.

use std::io;

use super::scan::same_colours;
use super::simd::vectorised;
use super::{Frame, Pixel};

const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
/// Bit depth, colour type, compression, filtering and interlacing.
const PLAIN_RGB: [u8; 5] = [8, 2, 0, 0, 0];
/// Two of the filters. `UP` is much the quicker to undo.
const UP: u8 = 2;
const PAETH: u8 = 4;
/// How many pixels are skipped or filtered at a time.
const STRETCH: usize = 32;

pub(super) fn encode(frame: &Frame) -> io::Result<Vec<u8>> {
    let width = frame.width() as usize;
    let mut compressor = fdeflate::Compressor::new(Vec::new())?;
    let (black, mut line) = (vec![[0; 4]; width], vec![0; 1 + width * 3]);
    let mut above = &black[..];
    for row in frame.pixels().chunks_exact(width) {
        line.fill(0);
        line[0] = if same_colours(row, above) { UP } else { PAETH };
        if line[0] == PAETH {
            filter(row, above, line[1..].as_chunks_mut().0);
        }
        compressor.write_data(&line)?;
        above = row;
    }
    let data = compressor.finish()?;
    let header = [&frame.width().to_be_bytes()[..], &frame.height().to_be_bytes(), &PLAIN_RGB];

    let mut file = Vec::with_capacity(data.len() + 64);
    file.extend_from_slice(SIGNATURE);
    for (name, body) in [(b"IHDR", &header.concat()[..]), (b"IDAT", &data), (b"IEND", &[])] {
        file.extend(u32::try_from(body.len()).map_err(io::Error::other)?.to_be_bytes());
        let start = file.len();
        file.extend_from_slice(name);
        file.extend_from_slice(body);
        file.extend(crc32fast::hash(&file[start..]).to_be_bytes());
    }
    Ok(file)
}

vectorised! {
    /// Writes how far red, green and blue of each pixel are from their prediction, over zeros.
    fn filter(row: &[Pixel], above: &[Pixel], out: &mut [[u8; 3]]) {
        out[0] = [2, 1, 0].map(|channel| row[0][channel].wrapping_sub(above[0][channel]));
        // A stretch is read together with the pixel to its left.
        for left in (0..row.len() - 1).step_by(STRETCH) {
            let (row, above, out) = (&row[left..], &above[left..], &mut out[left + 1..]);
            match (row.first_chunk::<{ STRETCH + 1 }>(), above.first_chunk::<{ STRETCH + 1 }>()) {
                (Some(row), Some(above)) if row == above => {}
                (Some(row), Some(above)) => filter_stretch(row, above, &mut out[..STRETCH]),
                _ => filter_stretch(row, above, out),
            }
        }
    }
}

/// `row` and `above` begin one pixel before `out`, which has at most `STRETCH`.
#[inline(always)]
fn filter_stretch(row: &[Pixel], above: &[Pixel], out: &mut [[u8; 3]]) {
    let length = out.len() * 4;
    let (row, above) = (&row.as_flattened()[..length + 4], &above.as_flattened()[..length + 4]);
    let mut errors = [[0; 4]; STRETCH];
    let (bytes, mut i) = (&mut errors.as_flattened_mut()[..length], 0);
    while i < length {
        bytes[i] = row[i + 4].wrapping_sub(paeth(row[i], above[i + 4], above[i]));
        i += 1;
    }
    i = 0;
    while i < out.len() {
        let [blue, green, red, _] = errors[i];
        out[i] = [red, green, blue];
        i += 1;
    }
}

/// The neighbour that is nearest to `left + above - corner`.
#[inline(always)]
fn paeth(left: u8, above: u8, corner: u8) -> u8 {
    let (across, down) = (above as i16 - corner as i16, left as i16 - corner as i16);
    let (to_left, to_above, to_corner) = (across.abs(), down.abs(), (across + down).abs());
    let other = if to_above <= to_corner { above } else { corner };
    if (to_left <= to_above) & (to_left <= to_corner) { left } else { other }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::testing::painted;
    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(64))]
        #[test]
        fn any_image_is_read_back_as_it_was(
            width in 1..100u32,
            height in 1..6u32,
            colours: [[u8; 3]; 8],
            specks in prop::collection::vec((0..100u32, 0..6u32, any::<[u8; 3]>()), 0..40),
        ) {
            let frame = painted(width, height, 0, |x, y| {
                let speck = specks.iter().find(|speck| (speck.0, speck.1) == (x, y));
                speck.map_or(colours[(x / 16 + y / 3) as usize], |speck| speck.2)
            });
            let read = image::load_from_memory(&encode(&frame).unwrap()).unwrap();
            prop_assert_eq!(read.into_rgb8().into_raw(), frame.to_rgb());
        }
    }
}
