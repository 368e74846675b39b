//! Laying frames over one another.

use crate::{Frame, Point, Rect, Result, Size};

/// The pixels of an area of the display. What nothing is drawn on stays black.
pub(super) struct Canvas {
    area: Rect,
    bytes: Vec<u8>,
    /// The one frame that covers the area, which stands in for `bytes` until another is drawn.
    whole: Option<Frame>,
}

impl Canvas {
    pub(super) fn new(area: Rect) -> Self {
        Self { area, bytes: Vec::new(), whole: None }
    }

    pub(super) fn draw(&mut self, frame: &Frame, at: Point) {
        let place = Rect::at(at, frame.size());
        if place == self.area {
            self.whole = Some(frame.clone());
            return;
        }
        if let Some(whole) = self.whole.take() {
            self.bytes = whole.bgrx().to_vec();
        }
        self.bytes.resize(self.area.area() as usize * 4, 0);
        let Some(part) = place.intersection(self.area) else { return };
        let span = |within: Rect, y: i32| {
            let pixels = (y - within.y) as usize * within.width as usize;
            let start = (pixels + (part.x - within.x) as usize) * 4;
            start..start + part.width as usize * 4
        };
        for y in part.y..part.bottom() {
            self.bytes[span(self.area, y)].copy_from_slice(&frame.bgrx()[span(place, y)]);
        }
    }

    pub(super) fn finish(self) -> Result<Frame> {
        self.whole.map_or_else(|| Frame::from_bgrx(self.area.size(), self.bytes), Ok)
    }
}

/// A frame from rows that start every `pitch` bytes, as a graphics card lays them out.
pub(super) fn unpad(rows: &[u8], pitch: usize, size: Size) -> Result<Frame> {
    let length = size.width as usize * 4;
    let mut bytes = Vec::with_capacity(length * size.height as usize);
    for row in rows.chunks(pitch.max(1)).take(size.height as usize) {
        bytes.extend_from_slice(row.get(..length).unwrap_or_default());
    }
    Frame::from_bgrx(size, bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grey(width: u32, levels: &[u8]) -> Frame {
        let size = Size::new(width, levels.len() as u32 / width);
        Frame::from_bgrx(size, levels.iter().flat_map(|&it| [it; 4]).collect::<Vec<_>>()).unwrap()
    }

    #[test]
    fn frames_are_cut_to_the_area_and_later_ones_lie_on_top() {
        let mut canvas = Canvas::new(Rect::new(10, 10, 3, 2));
        canvas.draw(&grey(2, &[1, 2, 3, 4]), Point::new(9, 9));
        canvas.draw(&grey(2, &[5, 6, 7, 8]), Point::new(12, 11));
        assert_eq!(canvas.finish().unwrap(), grey(3, &[4, 0, 0, 0, 0, 5]));

        let mut canvas = Canvas::new(Rect::new(10, 10, 2, 1));
        canvas.draw(&grey(2, &[1, 2]), Point::new(10, 10));
        canvas.draw(&grey(1, &[9]), Point::new(11, 10));
        assert_eq!(canvas.finish().unwrap(), grey(2, &[1, 9]));
    }

    #[test]
    fn padding_is_dropped_and_a_short_buffer_is_an_error() {
        let rows = grey(3, &[1, 2, 99, 3, 4, 99]);
        assert_eq!(unpad(rows.bgrx(), 12, Size::new(2, 2)).unwrap(), grey(2, &[1, 2, 3, 4]));
        assert!(unpad(rows.bgrx(), 12, Size::new(2, 3)).is_err());
    }
}
