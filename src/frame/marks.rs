//! Numbered boxes on a screenshot.

use super::Frame;
use super::draw::Canvas;
use super::scan::channel_change;
use crate::{Point, Rect, Size};

/// The ten digits, each `DIGIT_WIDTH` wide and followed by a space.
const DIGITS: [&[u8]; 9] = [
    b".####. ..##.. .####. .####. ...##. ###### ..###. ###### .####. .####.",
    b"##..## .###.. ##..## ##..## ..###. ##.... .##... ....## ##..## ##..##",
    b"##..## ####.. ....## ....## .####. ##.... ##.... ....## ##..## ##..##",
    b"##..## ..##.. ....## ....## ##.##. #####. #####. ...##. ##..## ##..##",
    b"##..## ..##.. ...##. ..###. #..##. ....## ##..## ...##. .####. .#####",
    b"##..## ..##.. ..##.. ....## ###### ....## ##..## ..##.. ##..## ....##",
    b"##..## ..##.. .##... ....## ...##. ....## ##..## ..##.. ##..## ....##",
    b"##..## ..##.. ##.... ##..## ...##. ##..## ##..## ..##.. ##..## ...##.",
    b".####. ###### ###### .####. ...##. .####. .####. ..##.. .####. .###..",
];
const DIGIT_WIDTH: u32 = 6;
const PADDING: u32 = 2;
/// The side that screenshots are usually shrunk to. Marks on a larger one are drawn larger.
const USUAL_SIDE: u32 = 1568;
/// The colours of marks: dark enough for white digits, and distinct, to pair a label with its box.
const COLOURS: [[u8; 3]; 6] =
    [[208, 0, 32], [0, 80, 224], [0, 120, 48], [160, 0, 176], [176, 80, 0], [0, 112, 128]];
/// The difference between neighbouring pixels that is taken for text or a line.
const MIN_DETAIL: u32 = 20;

impl Frame {
    /// This image with a numbered box around each rectangle that is at least partly in it.
    pub(crate) fn with_marks(&self, marks: &[(u64, Rect)]) -> Frame {
        let scale = self.width().max(self.height()).div_ceil(USUAL_SIDE);
        let mut boxes: Vec<_> = (marks.iter().zip(COLOURS.into_iter().cycle()))
            .filter_map(|(&(id, area), rgb)| Some((id, area.intersection(self.size.into())?, rgb)))
            .collect();
        // Small boxes have the fewest good places for a label, so they choose first.
        boxes.sort_by_key(|(_, area, _)| area.area());

        let mut canvas = Canvas::copy_of(self);
        boxes.iter().rev().for_each(|&(_, area, rgb)| canvas.outline(area, scale, rgb));
        let mut layout = LabelPlacer { frame: self, taken: vec![false; self.pixels().len()] };
        for (id, area, rgb) in boxes {
            let number = id.to_string();
            let label = layout.place(label_size(&number, scale), area);
            canvas.fill(label, rgb);
            draw_number(&mut canvas, &number, label.origin(), scale);
        }
        canvas.finish()
    }
}

fn label_size(number: &str, scale: u32) -> Size {
    let width = number.len() as u32 * (DIGIT_WIDTH + 1) - 1;
    Size::new((width + 2 * PADDING) * scale, (DIGITS.len() as u32 + 2 * PADDING) * scale)
}

fn draw_number(canvas: &mut Canvas, number: &str, label: Point, scale: u32) {
    let advance = DIGIT_WIDTH as usize + 1;
    let offset = |cell: usize| ((PADDING + cell as u32) * scale) as i32;
    for (y, row) in DIGITS.iter().enumerate() {
        let cells = number.bytes().enumerate().flat_map(|(place, digit)| {
            let glyph = &row[usize::from(digit - b'0') * advance..][..DIGIT_WIDTH as usize];
            (place * advance..).zip(glyph)
        });
        for (x, _) in cells.filter(|&(_, &cell)| cell == b'#') {
            canvas.fill(Rect::new(offset(x), offset(y), scale, scale).offset(label), [255; 3]);
        }
    }
}

/// Chooses where labels go.
struct LabelPlacer<'a> {
    frame: &'a Frame,
    /// For each pixel, whether a label covers it.
    taken: Vec<bool>,
}

impl LabelPlacer<'_> {
    /// Takes the place on the border of `area`, within the image, that hides least.
    fn place(&mut self, size: Size, area: Rect) -> Rect {
        let (width, height) = (size.width as i32, size.height as i32);
        let (left, right) = (area.x, area.right() - width);
        let (top, bottom) = (area.y, area.bottom() - height);
        let (before, after) = (left - width, area.right());
        let (above, below) = (top - height, area.bottom());
        let inside = [(left, top), (right, top), (left, bottom), (right, bottom)];
        let beside = [(before, top), (after, top), (before, bottom), (after, bottom)];
        let stacked = [(left, above), (right, above), (left, below), (right, below)];

        let image = Rect::from(self.frame.size);
        let mut best = (u32::MAX, image);
        for (x, y) in inside.into_iter().chain(beside).chain(stacked) {
            let (x, y) = (x.min(image.right() - width), y.min(image.bottom() - height));
            let label = Rect::at(Point::new(x.max(0), y.max(0)), size);
            let Some(label) = label.intersection(image) else { continue };
            // A label that leaves its box could be taken for a neighbour's.
            let cost =
                self.hidden_by(label, area) + if area.encloses(label) { 0 } else { size.height };
            if cost < best.0 {
                best = (cost, label);
            }
            if cost == 0 {
                break;
            }
        }
        let label = best.1;
        for y in label.y..label.bottom() {
            let start = y as usize * image.width as usize + label.x as usize;
            self.taken[start..][..label.width as usize].fill(true);
        }
        label
    }

    /// How much would be lost under `label`: other labels above all, then text and icons.
    /// The border of `area`, the box that it names, is no loss.
    fn hidden_by(&self, label: Rect, area: Rect) -> u32 {
        let on_border =
            |at: i32, start: i32, end: i32| at.abs_diff(start).min(at.abs_diff(end)) <= 2;
        let mut cost = 0;
        for y in label.y as usize..label.bottom() as usize {
            let (row, above) = (self.frame.row(y), self.frame.row(y.saturating_sub(1)));
            for x in label.x as usize..label.right() as usize {
                let across = channel_change(row[x], row[x.saturating_sub(1)]) > MIN_DETAIL
                    && !on_border(x as i32, area.x, area.right());
                let down = channel_change(row[x], above[x]) > MIN_DETAIL
                    && !on_border(y as i32, area.y, area.bottom());
                cost += match (self.taken[y * row.len() + x], across, down) {
                    (true, ..) => 64,
                    (_, true, true) => 4,
                    _ => u32::from(across || down),
                };
            }
        }
        cost
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::{plain, scene};
    use super::*;

    const GREY: [u8; 3] = [200; 3];

    fn digit_pixels(frame: &Frame) -> usize {
        frame.to_rgb().chunks(3).filter(|rgb| *rgb == [255; 3]).count()
    }

    #[test]
    fn labels_stay_whole_at_the_borders_and_in_a_crowd() {
        let frame = plain(120, 90, GREY);
        let alone = digit_pixels(&frame.with_marks(&[(890, Rect::new(40, 40, 50, 30))]));
        assert!(alone > 60);
        for area in [Rect::new(-5, -5, 7, 7), Rect::new(118, 88, 50, 50), frame.size.into()] {
            assert_eq!(digit_pixels(&frame.with_marks(&[(890, area)])), alone, "{area}");
        }
        let crowd = [(890, Rect::new(50, 40, 16, 16)); 4];
        assert_eq!(digit_pixels(&frame.with_marks(&crowd)), 4 * alone);
    }

    #[test]
    fn a_label_keeps_off_the_content() {
        let frame = scene(|x, y| (x - 9.0).hypot(y - 9.0) < 5.0, [0; 3], GREY);
        let (marked, dot) = (frame.with_marks(&[(7, frame.size.into())]), Rect::new(3, 3, 12, 12));
        assert_eq!(marked.crop(dot), frame.crop(dot));
        assert_eq!(marked.pixel(0, 20), Some(COLOURS[0]));
    }

    #[test]
    fn every_digit_looks_different() {
        let frame = plain(30, 30, GREY);
        let marked: Vec<_> =
            (0..10).map(|id| frame.with_marks(&[(id, frame.size.into())])).collect();
        assert!((0..10).all(|id| !marked[..id].contains(&marked[id])));
    }

    #[test]
    fn marks_that_do_not_fit_are_clipped() {
        let frame = plain(3, 2, GREY);
        let outside = [(1, Rect::new(i32::MAX, i32::MIN, u32::MAX, 9)), (2, Rect::default())];
        assert_eq!(frame.with_marks(&outside), frame);
        assert_ne!(frame.with_marks(&[(u64::MAX, Rect::new(0, 0, u32::MAX, 1))]), frame);
    }
}
