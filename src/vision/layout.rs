//! Finding the areas of a frame that may be lines of text.

use std::collections::HashSet;

use super::edges::{Edges, Shape};
use super::{MIN_CONTRAST, distance, pixels};
use crate::{Frame, Rect};

/// The edge strength at which text is looked for again, where a texture or a faint line has tied
/// it to its surroundings.
const STRONG: u8 = 80;
const TALLEST: u32 = 200;
const SHORTEST: u32 = 6;
/// The greatest thickness of a line that is drawn with one stroke.
const STROKE: u32 = 4;
/// How many rows above and below a change are looked at with it.
const BAND_MARGIN: u32 = 64;
/// By how much the colour along a straight border may vary from one pixel to the next.
const EVEN: u8 = 6;

/// The rectangles around runs of words whose colour is at least `least` from their ground's.
/// Icons are among them; borders and rules are not.
pub(crate) fn text_areas(frame: &Frame, least: u8) -> Vec<Rect> {
    let edges = Edges::of(frame, least);
    let mut areas = lines(frame, &edges, least);
    for strong in lines(frame, &edges, STRONG) {
        // Faint and strong edges outline the same text alike. Whatever is much taller is clutter.
        let is_same = |area: &Rect| {
            area.intersection(strong).is_some_and(|shared| shared.width * 2 > strong.width)
                && area.height <= (strong.height * 2).max(20)
        };
        if !areas.iter().any(is_same) {
            areas.push(strong);
        }
    }
    areas
}

/// The text areas in the rows that `changed` touches. Only a band around those is looked at.
pub(crate) fn text_areas_near(frame: &Frame, changed: Rect) -> Vec<Rect> {
    let top = changed.y - BAND_MARGIN as i32;
    let band = Rect::new(0, top, frame.width(), changed.height + 2 * BAND_MARGIN);
    let Some(band) = band.intersection(frame.size().into()) else { return Vec::new() };
    let areas = frame.crop(band).map(|part| text_areas(&part, MIN_CONTRAST)).unwrap_or_default();
    let areas = areas.into_iter().map(|area| area.offset(band.origin()));
    areas.filter(|area| shared_rows(*area, changed) >= 0).collect()
}

fn lines(frame: &Frame, edges: &Edges, least: u8) -> Vec<Rect> {
    let mut shapes = edges.shapes(least);
    let is_pane = |it: &Rect| it.height > TALLEST && !is_rule(*it);
    let mut boxes: Vec<_> = shapes.iter().map(|shape| shape.bounds).filter(is_pane).collect();
    shapes.retain(|shape| shape.bounds.height <= TALLEST && !is_rule(shape.bounds));
    let (borders, letters): (Vec<&Shape>, _) =
        shapes.iter().partition(|shape| is_border(frame, shape, &shapes, least));
    let mut lines: Vec<_> = letters.iter().map(|shape| shape.bounds).collect();
    boxes.extend(borders.iter().map(|border| border.bounds));
    lines.extend(letters_at_borders(edges, &boxes, &shapes, least));
    // Letters first, so that a dot or a quote goes to its own line, and then what those connect.
    for fits in [continues, continues, is_marked, continues] {
        lines = join(lines, fits);
    }
    for border in borders {
        lines.iter_mut().for_each(|line| fill_highlight(frame, line, border.bounds));
    }
    lines.retain(|line| {
        line.height >= SHORTEST && (line.width > STROKE || line.height <= 4 * STROKE)
    });
    // Edges reach one pixel past the ink.
    let trim =
        |line: &Rect| Rect { width: line.width.max(2) - 1, height: line.height - 1, ..*line };
    lines.iter().map(trim).collect()
}

/// The letters that touch the side of a box, and so are one shape with it. Each lies on the line of
/// a free shape beside it, which the rest of a round corner does not.
fn letters_at_borders(edges: &Edges, boxes: &[Rect], free: &[Shape], least: u8) -> Vec<Rect> {
    let known: HashSet<_> = free.iter().map(|shape| shape.bounds).collect();
    let freed = edges.shapes_inside(boxes, least).into_iter().map(|shape| shape.bounds);
    let is_letter = |it: &Rect| {
        let is_next = |other: &Shape| {
            let other = other.bounds;
            (-2..=it.height as i32 / 2).contains(&(other.x - it.right()))
                && it.bottom().abs_diff(other.bottom()) <= it.height / 3
                && continues(*it, other)
        };
        it.width > 2 && !known.contains(it) && free.iter().any(is_next)
    };
    freed.filter(is_letter).collect()
}

fn is_rule(bounds: Rect) -> bool {
    let (short, long) = (bounds.width.min(bounds.height), bounds.width.max(bounds.height));
    long > 7 * STROKE && (short <= STROKE || bounds.height > 12 * bounds.width)
}

/// Whether it is the outline of a button, a field or the like. Letters are taller than wide, and
/// words are dense.
fn is_border(frame: &Frame, shape: &Shape, all: &[Shape], least: u8) -> bool {
    let Rect { width, height, .. } = shape.bounds;
    if height < 12 || width * 10 < height * 9 {
        return false;
    }
    let density = shape.edge_pixels * 100 / shape.bounds.area();
    let holds_label = || {
        let is_label = |inner: Rect| inner.height >= SHORTEST && inner.height * 3 < height * 2;
        all.iter().any(|other| is_label(other.bounds) && shape.bounds.encloses(other.bounds))
    };
    let is_straight = |y| is_straight(frame, shape.bounds, y, least);
    let (top, bottom) = (shape.bounds.y, shape.bounds.bottom());
    (height >= 16 && width > 2 * height && density < 18)
        || ((top..top + 3).any(is_straight) && (bottom - 3..bottom).any(is_straight))
        || (height >= 20 && density < 28 && holds_label())
}

/// Whether the colour changes alike, from row `y - 1` to row `y`, all along the middle of `bounds`.
pub(super) fn is_straight(frame: &Frame, bounds: Rect, y: i32, least: u8) -> bool {
    let (width, all) = (frame.width() as usize, pixels(frame));
    let corner = (bounds.width / 5).min(bounds.height) as usize;
    let row = y as usize * width;
    y > 0
        && (row + bounds.x as usize + corner..row + bounds.right() as usize - corner).all(|at| {
            distance(all[at], all[at - width]) >= least && distance(all[at], all[at - 1]) <= EVEN
        })
}

/// Joins pieces into lines, by adding each, from left to right, to the line that it continues.
fn join(mut pieces: Vec<Rect>, fits: fn(Rect, Rect) -> bool) -> Vec<Rect> {
    pieces.sort_unstable_by_key(|piece| (piece.x, piece.y));
    let (mut open, mut done) = (Vec::<Rect>::new(), Vec::new());
    for piece in pieces {
        let is_past = |line: &mut Rect| line.right() + reach(line.height * 2) < piece.x;
        done.extend(open.extract_if(.., is_past));
        let continued = open.iter_mut().filter(|line| fits(**line, piece));
        match continued.min_by_key(|line| line.center().y.abs_diff(piece.center().y)) {
            Some(line) => *line = line.union(piece),
            None => open.push(piece),
        }
    }
    done.extend(open);
    done
}

/// The widest gap between two words of this height.
fn reach(height: u32) -> i32 {
    height as i32 + 1
}

fn by_height(a: Rect, b: Rect) -> (Rect, Rect) {
    if a.height < b.height { (a, b) } else { (b, a) }
}

/// How many rows two pieces share; negative for those between them.
pub(super) fn shared_rows(a: Rect, b: Rect) -> i32 {
    a.bottom().min(b.bottom()) - a.y.max(b.y)
}

/// Whether they are letters of one size, side by side.
fn continues(line: Rect, piece: Rect) -> bool {
    let (small, large) = by_height(line, piece);
    small.height >= SHORTEST
        && small.height * 9 >= large.height * 4
        && piece.x - line.right() <= reach(large.height.min(small.height * 3 / 2))
        && shared_rows(line, piece) * 5 >= small.height as i32 * 3
}

/// Whether one is a dot, dash, quote or accent of the other.
fn is_marked(line: Rect, piece: Rect) -> bool {
    let (small, large) = by_height(line, piece);
    let (gap, shared) = (piece.x - line.right(), shared_rows(line, piece));
    let is_word = small.height >= 8 && small.width * 2 >= small.height * 3;
    let is_mark = small.height < SHORTEST || (small.height * 9 < large.height * 4 && !is_word);
    let is_accent = gap <= 0 && small.y < large.y && -shared * 4 <= large.height as i32;
    let is_near = gap * 4 <= reach(large.height) * 3 && gap <= 3 * small.width as i32;
    is_mark && small.width <= large.height * 3 / 2 && (is_accent || (shared > 0 && is_near))
}

/// Widens a selected line to its highlight.
///
/// The letters at the ends of a selection touch its edge, and so count as part of that.
fn fill_highlight(frame: &Frame, line: &mut Rect, border: Rect) {
    let is_tight = border.encloses(*line)
        && border.y < line.y
        && border.height <= line.height + 2 * STROKE
        && border.width <= line.width + 8 * line.height;
    let colour = |y: i32| pixels(frame)[y as usize * frame.width() as usize + line.x as usize];
    if is_tight && distance(colour(border.y), colour(line.y - 1)) <= EVEN {
        (line.x, line.width) = (border.x + 1, border.width - 2);
    }
}
