//! Telling whether a check or radio item is drawn as checked.

use super::MIN_CONTRAST;
use super::boxes::{FAINT, MAX_CHECK_BOX};
use super::edges::Edges;
use crate::{Frame, Rect};

/// The least size of a mark that is told from a letter by its size alone.
const MIN_MARK: u32 = 14;

/// Whether the picture of a check or radio item shows a tick or a dot in its mark.
///
/// The mark is the largest shape at the right end that is as wide as it is high. One that reaches
/// into the left half is the icon of a button.
pub(crate) fn has_filled_mark(row: &Frame) -> bool {
    let is_mark = |it: &Rect| {
        let gap = row.width() as i32 - it.right();
        (MIN_MARK..=MAX_CHECK_BOX).contains(&it.width)
            && it.width.abs_diff(it.height) <= 2
            && gap <= it.width as i32
            && it.x > row.width() as i32 / 2
    };
    let shapes = Edges::of(row, FAINT).shapes(FAINT).into_iter();
    let mark = shapes.map(|shape| shape.bounds).filter(is_mark).max_by_key(|it| it.width);
    let middle = mark.and_then(|it| {
        let margin = it.width as i32 / 4;
        row.crop(Rect::new(it.x + margin, it.y + margin, it.width / 2, it.height / 2))
    });
    middle.is_some_and(|middle| !Edges::of(&middle, MIN_CONTRAST).shapes(MIN_CONTRAST).is_empty())
}
