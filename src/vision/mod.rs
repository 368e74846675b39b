//! Finding text and pictures in pixels.
//!
//! An OCR engine is made for pages, and misreads a window: borders, icons, and light text beside
//! dark. So `edges` and `layout` find each line of text, `ink` redraws it black on white, and
//! `reader` has Tesseract read those lines that it has not seen before. `words` matches a query
//! against them, and `picture` looks for an image. `unread` and `misnamed` compare the lines with the
//! tree, `boxes` finds fields and check boxes, and `marks` reads those. Only `tesseract` does I/O.

mod boxes;
mod edges;
mod ink;
mod layout;
#[cfg(target_os = "linux")]
mod marks;
mod misnamed;
mod picture;
mod reader;
mod tesseract;
mod unread;
mod words;

pub(crate) use self::boxes::{check_box_in, field_beside};
pub(crate) use self::ink::Ink;
pub(crate) use self::layout::{text_areas, text_areas_near};
#[cfg(target_os = "linux")]
pub(crate) use self::marks::{is_blank, looks_checked};
pub(crate) use self::misnamed::misnamed_areas;
pub(crate) use self::picture::ImagePattern;
pub(crate) use self::reader::{Reader, cut_at_edges};
pub(crate) use self::unread::Account;
pub use self::words::TextLine;
pub(crate) use self::words::{
    find_text, in_reading_order, locate_words, may_be_misread, near_misses,
};

/// How far the colour of text has to be from that of its ground.
const MIN_CONTRAST: u8 = 24;

/// A pixel as blue, green, red and an unused byte.
type Pixel = [u8; 4];

fn pixels(frame: &crate::Frame) -> &[Pixel] {
    frame.bgrx().as_chunks().0
}

fn luma([blue, green, red, _]: Pixel) -> u8 {
    ((29 * u32::from(blue) + 150 * u32::from(green) + 77 * u32::from(red)) >> 8) as u8
}

/// The largest difference between two pixels in any channel.
#[inline(always)]
fn distance(a: Pixel, b: Pixel) -> u8 {
    let (mut most, mut channel) = (0, 0);
    while channel < 3 {
        let (a, b) = (a[channel], b[channel]);
        let apart = a.abs_diff(b);
        if apart > most {
            most = apart;
        }
        channel += 1;
    }
    most
}

#[cfg(test)]
mod tests;
