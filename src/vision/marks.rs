//! Telling whether a check or radio item is drawn as checked.

use super::boxes::{FAINT, MAX_CHECK_BOX};
use super::edges::Edges;
use super::{MIN_CONTRAST, luma, pixels};
use crate::{Frame, Rect};

/// The least size of a mark that is told from a letter by its size alone.
const MIN_MARK: u32 = 14;
/// How far the brightness of a button that is pressed in lies from that of its ground.
const MIN_SHADE: u8 = 18;

/// Whether the `item` of a `menu` is drawn as checked: with a tick or a dot in its mark, or pressed
/// in if it has no mark.
pub(crate) fn looks_checked(menu: &Frame, item: Rect) -> bool {
    let Some(row) = menu.crop(item) else { return false };
    let Some(mark) = mark_of(&row) else { return is_pressed_in(menu, item) };
    let margin = mark.width as i32 / 4;
    let middle = Rect::new(mark.x + margin, mark.y + margin, mark.width / 2, mark.height / 2);
    row.crop(middle).is_some_and(|it| !is_blank(&it))
}

/// Whether nothing is drawn in the picture.
pub(crate) fn is_blank(picture: &Frame) -> bool {
    Edges::of(picture, MIN_CONTRAST).shapes(MIN_CONTRAST).is_empty()
}

/// The largest shape at either end of the row that is as wide as it is high. One that reaches the
/// row's middle, or is set in from the left, is the icon of a button.
fn mark_of(row: &Frame) -> Option<Rect> {
    let width = row.width() as i32;
    let is_mark = |it: &Rect| {
        (MIN_MARK..=MAX_CHECK_BOX).contains(&it.width)
            && it.width.abs_diff(it.height) <= 2
            && (2 * it.x).min(width - it.right()) <= it.width as i32
            && !(it.x..=it.right()).contains(&(width / 2))
    };
    let shapes = Edges::of(row, FAINT).shapes(FAINT).into_iter();
    shapes.map(|shape| shape.bounds).filter(is_mark).max_by_key(|it| (it.width, it.x))
}

/// Whether the face of a button stands out from what lies just above and below it.
fn is_pressed_in(menu: &Frame, button: Rect) -> bool {
    let shade = |rows: [i32; 2]| {
        let lines = rows.map(|y| menu.crop(Rect::new(button.x, y, button.width, 1)));
        let mut all = Vec::from_iter(lines.iter().flatten().flat_map(pixels).copied().map(luma));
        all.sort_unstable();
        all.get(all.len() / 2).copied()
    };
    let inset = button.height as i32 / 6;
    let face = shade([button.y + inset, button.bottom() - inset]);
    let ground = shade([button.y - 2, button.bottom() + 1]);
    face.zip(ground).is_some_and(|(face, ground)| face.abs_diff(ground) >= MIN_SHADE)
}
