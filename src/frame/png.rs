//! The PNG encoder for screenshots.
//!
//! The `png` crate writes the file, and this module filters and compresses its pixels, which is
//! about twice as fast as the crate's fastest setting. `scripts/bench criterion png` compares them.
//!
//! On a screen most of a row repeats the row above. The Paeth filter turns such a stretch into
//! zeros, so only the rest is computed, and no copy of the image is made.

use std::io;

use bytemuck::cast;
use png::{ColorType, Encoder, chunk};
use wide::u8x16;

use super::deflate::Deflate;
use super::scan::any_differs;
use super::simd::{colours, distance, four, vectorised, zeros};
use super::threads::map_in_parallel;
use super::{Frame, Pixel};

/// The bytes to reserve for all of a file but its pixels.
const ROOM_FOR_CHUNKS: usize = 256;
/// The codes of two of PNG's filters. `UP` is much the quicker to undo.
const UP: u8 = 2;
const PAETH: u8 = 4;
/// How many pixels are skipped or filtered at a time.
const STRETCH: usize = 32;
/// About how many pixels, in whole rows, a thread takes at a time.
const BAND: usize = 1 << 16;
/// The fewest bands that are worth waking a thread for.
const BANDS_PER_THREAD: usize = 3;

/// `STRETCH` pixels of a row, after the pixel to its left.
type Stretch = [Pixel; STRETCH + 1];

/// The frame as a PNG file, with a `tEXt` chunk for each keyword and text in `labels`.
pub(crate) fn encode(frame: &Frame, labels: &[(&str, &str)]) -> io::Result<Vec<u8>> {
    let pixels = compress(frame);
    let mut file = Vec::with_capacity(pixels.len() + ROOM_FOR_CHUNKS);
    let mut encoder = Encoder::new(&mut file, frame.width(), frame.height());
    encoder.set_color(ColorType::Rgb);
    for &(keyword, text) in labels {
        encoder.add_text_chunk(keyword.into(), text.into())?;
    }
    let mut writer = encoder.write_header()?;
    writer.write_chunk(chunk::IDAT, &pixels)?;
    writer.finish()?;
    Ok(file)
}

/// The zlib stream of the filtered rows.
fn compress(frame: &Frame) -> Vec<u8> {
    let width = frame.width() as usize;
    let band_height = BAND.div_ceil(width);
    let bands: Vec<_> = frame.pixels().chunks(band_height * width).collect();
    let black = vec![[0; 4]; width];
    let parts = map_in_parallel(bands.len(), bands.len() / BANDS_PER_THREAD, |at| {
        let before = at.checked_sub(1).map_or(&black[..], |at| bands[at]);
        compress_band(bands[at], &before[before.len() - width..])
    });
    let mut stream = Deflate::start();
    for (band, part) in bands.iter().zip(parts) {
        stream.append(&part, band.len() / width + 3 * band.len());
    }
    stream.finish()
}

vectorised! {
    fn compress_band(band: &[Pixel], row_above: &[Pixel]) -> Deflate {
        let (mut above, width, mut stream) = (row_above, row_above.len(), Deflate::part());
        for row in band.chunks_exact(width) {
            stream.make_room(1 + 3 * width);
            if row == above {
                stream.bytes([UP]);
                stream.zeros(3 * width);
            } else {
                stream.bytes([PAETH]);
                write_filtered(row, above, &mut stream);
            }
            above = row;
        }
        stream
    }
}

#[inline(always)]
fn write_filtered(row: &[Pixel], above: &[Pixel], stream: &mut Deflate) {
    let (mut spare, mut spare_above) = ([[0; 4]; _], [[0; 4]; _]);
    let (mut errors, mut written) = ([[[0; 4]; 4]; STRETCH / 4], 0);
    for x in (0..row.len()).step_by(STRETCH) {
        let (here, up) = (stretch(row, x, &mut spare), stretch(above, x, &mut spare_above));
        if is_same(here, up) {
            continue;
        }
        let within_row = u32::MAX >> STRETCH.saturating_sub(row.len() - x);
        let mut mispredicted = filter(here, up, &mut errors) & within_row;
        while mispredicted != 0 {
            let lane = mispredicted.trailing_zeros() as usize;
            mispredicted &= mispredicted - 1;
            let [blue, green, red, _] = errors.as_flattened()[lane];
            stream.zeros(3 * (x + lane - written));
            stream.bytes([red, green, blue]);
            written = x + lane + 1;
        }
    }
    stream.zeros(3 * (row.len() - written));
}

/// The stretch from column `x`. All is black beyond the row.
#[inline(always)]
fn stretch<'a>(row: &'a [Pixel], x: usize, spare: &'a mut Stretch) -> &'a Stretch {
    let from_left = &row[x.saturating_sub(1)..];
    if let Some(inside) = from_left.first_chunk().filter(|_| x > 0) {
        return inside;
    }
    *spare = [[0; 4]; _];
    let room = &mut spare[usize::from(x == 0)..];
    let count = room.len().min(from_left.len());
    room[..count].copy_from_slice(&from_left[..count]);
    spare
}

/// Whether the stretch repeats the one above, and so does the pixel to its left.
#[inline(always)]
fn is_same([left, here @ ..]: &Stretch, [corner, above @ ..]: &Stretch) -> bool {
    left == corner && !any_differs(here, above)
}

/// Writes how far each pixel is from its prediction, and gives a bit for each that is off.
#[inline(always)]
fn filter(row: &Stretch, above: &Stretch, errors: &mut [[Pixel; 4]; STRETCH / 4]) -> u32 {
    let (mut predicted, mut i) = (0, 0);
    while i < STRETCH {
        let prediction = paeth(four(row, i), four(above, i + 1), four(above, i));
        let error = colours(four(row, i + 1) - prediction);
        errors[i / 4] = cast(error);
        predicted |= zeros(error) << i;
        i += 4;
    }
    !predicted
}

/// The neighbour that is nearest to `left + above - corner`.
#[inline(always)]
fn paeth(left: u8x16, above: u8x16, corner: u8x16) -> u8x16 {
    #[inline(always)]
    fn at_most(a: u8x16, b: u8x16) -> u8x16 {
        a.min(b).simd_eq(a)
    }
    let (to_left, to_above) = (distance(above, corner), distance(left, corner));
    let same_side = at_most(corner, above).simd_eq(at_most(corner, left));
    let to_corner = same_side.select(to_left.saturating_add(to_above), distance(to_left, to_above));
    let other = at_most(to_above, to_corner).select(above, corner);
    at_most(to_left, to_above.min(to_corner)).select(left, other)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::testing::painted;
    use super::*;

    #[test]
    fn noise_is_read_back_at_the_widest_size() {
        let mut random = fastrand::Rng::with_seed(1);
        let noise: Vec<_> = std::iter::repeat_with(|| random.u8(..)).take(16_384 * 4 * 8).collect();
        let frame = Frame::from_bgrx(crate::Size::new(16_384, 8), noise).unwrap();
        assert_eq!(Frame::decode(&encode(&frame, &[]).unwrap()).unwrap(), frame);
    }

    #[test]
    fn a_picture_that_threads_share_is_read_back() {
        let frame =
            painted(1000, 900, 1, |x, y| [(x / 7) as u8, (y / 5) as u8, (x * y / 999) as u8]);
        let read = image::load_from_memory(&encode(&frame, &[]).unwrap()).unwrap();
        assert!(read.into_rgb8().into_raw() == frame.to_rgb());
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(64))]
        #[test]
        fn any_image_is_read_back_as_it_was(
            width in 1..100u32,
            height in 1..6u32,
            junk in 0..2u8,
            colours: [[u8; 3]; 8],
            specks in prop::collection::vec((0..100u32, 0..6u32, any::<[u8; 3]>()), 0..40),
        ) {
            let frame = painted(width, height, junk, |x, y| {
                let speck = specks.iter().find(|speck| (speck.0, speck.1) == (x, y));
                speck.map_or(colours[(x / 16 + y / 3) as usize], |speck| speck.2)
            });
            let read = image::load_from_memory(&encode(&frame, &[]).unwrap()).unwrap();
            prop_assert_eq!(read.into_rgb8().into_raw(), frame.to_rgb());
        }
    }
}
