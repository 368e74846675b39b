//! Finding drawn boxes: the field that a text labels, and the check box in a row.

use super::edges::Edges;
use super::layout::{is_straight, shared_rows};
use super::{MIN_CONTRAST, distance, pixels, text_areas};
use crate::{Frame, Rect};

/// The least contrast of a field's border.
pub(super) const FAINT: u8 = 12;
const MIN_HEIGHT: u32 = 14;
/// The greatest height of a field of one line, in heights of its label.
const MAX_HEIGHT: u32 = 5;
/// How far below its label a field may begin, in heights of that.
const REACH_BELOW: i32 = 2;
const MIN_CHECK_BOX: u32 = 11;
pub(super) const MAX_CHECK_BOX: u32 = 48;

/// The field of one line that is nearest to the right of `label`, or else right below it.
///
/// A box with its text in the middle is a button, and no field. Nor does a label reach past
/// another text.
pub(crate) fn field_beside(frame: &Frame, label: Rect) -> Option<Rect> {
    let texts = text_areas(frame, MIN_CONTRAST);
    let is_box = |it: &Rect| {
        let is_side = |y| is_straight(frame, *it, y, FAINT);
        (MIN_HEIGHT..=MAX_HEIGHT * label.height.max(10)).contains(&it.height)
            && it.width >= it.height * 3 / 2
            && (it.y..it.y + 3).any(is_side)
            && (it.bottom() - 3..it.bottom()).any(is_side)
    };
    let shapes = Edges::of(frame, FAINT).shapes(FAINT).into_iter();
    let boxes: Vec<_> = shapes.map(|shape| shape.bounds).filter(is_box).collect();
    let is_in_row =
        |it: Rect| it.x >= label.right() - 2 && shared_rows(it, label) * 2 > label.height as i32;
    let is_next = |it: &&Rect| {
        let is_between =
            |text: &Rect| is_in_row(*text) && text.right() < it.x && text.width > 2 * text.height;
        is_in_row(**it) && !texts.iter().any(is_between)
    };
    let is_below = |it: &&Rect| {
        (0..=REACH_BELOW * label.height as i32).contains(&(it.y - label.bottom()))
            && (it.x - it.height as i32..it.right()).contains(&label.x)
    };
    let is_field = |it: &&Rect| {
        let inside = texts.iter().copied().filter(|text| it.contains(text.center()));
        inside.reduce(Rect::union).is_none_or(|text| {
            let (left, right) = (text.x - it.x, it.right() - text.right());
            left < 6 || left.abs_diff(right) > it.height / 2
        })
    };
    let right = boxes.iter().filter(is_next).min_by_key(|it| it.x).filter(is_field);
    right.or_else(|| boxes.iter().filter(is_below).min_by_key(|it| it.y).filter(is_field)).copied()
}

/// The first square in the picture of one row that has the size of a check box and upright sides.
pub(crate) fn check_box_in(row: &Frame) -> Option<Rect> {
    let (width, all) = (row.width() as usize, pixels(row));
    let is_side = |bounds: Rect, x: i32| {
        let at = |y: i32| y as usize * width + x as usize;
        let rows = (bounds.y..bounds.bottom()).filter(|_| x > 0);
        let edges = rows.filter(|&y| distance(all[at(y)], all[at(y) - 1]) >= FAINT);
        edges.count() * 100 >= bounds.height as usize * 60
    };
    let is_square = |it: &Rect| {
        (MIN_CHECK_BOX..=MAX_CHECK_BOX).contains(&it.width)
            && it.width.abs_diff(it.height) <= 3
            && (it.x..it.x + 2).any(|x| is_side(*it, x))
            && (it.right() - 2..it.right()).any(|x| is_side(*it, x))
    };
    let shapes = Edges::of(row, FAINT).shapes(FAINT).into_iter();
    shapes.map(|shape| shape.bounds).filter(is_square).min_by_key(|it| it.x)
}
