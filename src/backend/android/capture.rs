//! The raw output of `screencap`.

use crate::{Frame, Size};

/// The possible lengths of the header: width, height and format, and from API 28 on the colour
/// space.
const HEADERS: [usize; 2] = [12, 16];

/// Decodes the output of `screencap`. Returns `None` if it is cut short, or in an unknown format.
pub(super) fn decode(mut raw: Vec<u8>) -> Option<Frame> {
    let &[width, height, format] = raw.as_chunks().0.first_chunk()?;
    let [width, height, format] = [width, height, format].map(u32::from_le_bytes);
    let size = Size::new(width, height);
    size.check_sides().ok()?;
    let depth = match format {
        1 | 2 | 5 => 4,
        3 => 3,
        4 => 2,
        _ => return None,
    };
    let header = raw.len().checked_sub(width as usize * height as usize * depth)?;
    raw.drain(..HEADERS.into_iter().find(|known| *known == header)?);
    match format {
        1 | 2 => Frame::from_rgbx(size, raw),
        3 => Frame::from_bgrx(size, widen(&raw, |[red, green, blue]| [blue, green, red, 255])),
        4 => Frame::from_bgrx(size, widen(&raw, from_565)),
        _ => Frame::from_bgrx(size, raw),
    }
    .ok()
}

fn widen<const N: usize>(raw: &[u8], pixel: impl Fn([u8; N]) -> [u8; 4]) -> Vec<u8> {
    raw.as_chunks().0.iter().flat_map(|bytes| pixel(*bytes)).collect()
}

fn from_565(bytes: [u8; 2]) -> [u8; 4] {
    let bits = u16::from_le_bytes(bytes);
    let channel = |shift: u16, most: u16| ((bits >> shift & most) * 255 / most) as u8;
    [channel(0, 31), channel(5, 63), channel(11, 31), 255]
}
