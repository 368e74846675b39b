//! The shapes in a frame: connected pixels at which the colour changes sharply.

use super::{distance, pixels};
use crate::{Frame, Rect};

/// How many pixels are skipped at once where the colour is even.
const STRIDE: usize = 16;
/// How many hundredths of a box's width or height one of its sides takes at least.
const SIDE_SHARE: u32 = 85;

/// The pixels that differ from the one to their left or above, row by row.
pub(super) struct Edges(Vec<Edge>);

struct Edge {
    x: u32,
    y: u32,
    strength: u8,
}

/// A letter, letters that touch, an icon or a border.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    /// The bounds, which include the row below and the column to the right, where the colour
    /// changes back.
    pub bounds: Rect,
    pub edge_pixels: u64,
}

struct Run {
    start: u32,
    end: u32,
    y: u32,
}

impl Edges {
    pub(super) fn of(frame: &Frame, least: u8) -> Self {
        let (width, all) = (frame.width() as usize, pixels(frame));
        let mut edges = Vec::new();
        for (y, row) in all.chunks_exact(width).enumerate() {
            let above = &all[y.saturating_sub(1) * width..][..width];
            for start in (1..width).step_by(STRIDE) {
                let end = width.min(start + STRIDE);
                let own = row[start..end].as_flattened();
                if own == row[start - 1..end - 1].as_flattened()
                    && own == above[start..end].as_flattened()
                {
                    continue;
                }
                for x in start..end {
                    let strength = distance(row[x], row[x - 1]).max(distance(row[x], above[x]));
                    if strength >= least {
                        edges.push(Edge { x: x as u32, y: y as u32, strength });
                    }
                }
            }
        }
        Self(edges)
    }

    /// The shapes that edges of at least this strength make.
    pub(super) fn shapes(&self, least: u8) -> Vec<Shape> {
        shapes(self.0.iter().filter(|edge| edge.strength >= least))
    }

    /// Like `shapes`, without the straight sides of the `boxes`. That frees what touches a side.
    pub(super) fn shapes_inside(&self, boxes: &[Rect], least: u8) -> Vec<Shape> {
        let inside = |&bounds: &Rect| {
            let rows = |y: i32| self.0.partition_point(|edge| (edge.y as i32) < y);
            let own = self.0[rows(bounds.y)..rows(bounds.bottom())].iter().filter(|edge| {
                edge.strength >= least && (bounds.x..bounds.right()).contains(&(edge.x as i32))
            });
            let place = |edge: &Edge| {
                (edge.x as usize - bounds.x as usize, edge.y as usize - bounds.y as usize)
            };
            let (mut columns, mut rows) =
                (vec![0; bounds.width as usize], vec![0; bounds.height as usize]);
            for (x, y) in own.clone().map(place) {
                columns[x] += 1;
                rows[y] += 1;
            }
            let is_side = |count: u32, length: u32| count * 100 >= length * SIDE_SHARE;
            shapes(own.filter(|edge| {
                let (x, y) = place(edge);
                !is_side(columns[x], bounds.height) && !is_side(rows[y], bounds.width)
            }))
        };
        boxes.iter().flat_map(inside).collect()
    }
}

fn shapes<'a>(edges: impl Iterator<Item = &'a Edge>) -> Vec<Shape> {
    let mut runs = Vec::<Run>::new();
    for edge in edges {
        match runs.last_mut() {
            Some(run) if run.y == edge.y && run.end == edge.x => run.end += 1,
            _ => runs.push(Run { start: edge.x, end: edge.x + 1, y: edge.y }),
        }
    }
    let mut leaders: Vec<_> = (0..runs.len()).collect();
    let mut first_above = 0;
    for (index, run) in runs.iter().enumerate() {
        while (runs[first_above].y + 1, runs[first_above].end) < (run.y, run.start) {
            first_above += 1;
        }
        let touches = |other: &usize| runs[*other].y < run.y && runs[*other].start <= run.end;
        for other in (first_above..index).take_while(touches) {
            let (a, b) = (leader(&mut leaders, index), leader(&mut leaders, other));
            leaders[a.max(b)] = a.min(b);
        }
    }
    let mut shapes = vec![None::<Shape>; runs.len()];
    for (index, run) in runs.iter().enumerate() {
        let bounds = Rect::new(run.start as i32, run.y as i32, run.end - run.start, 1);
        let shape = &mut shapes[leader(&mut leaders, index)];
        let shape = shape.get_or_insert(Shape { bounds, edge_pixels: 0 });
        shape.bounds = shape.bounds.union(bounds);
        shape.edge_pixels += u64::from(bounds.width);
    }
    shapes.into_iter().flatten().collect()
}

fn leader(leaders: &mut [usize], mut index: usize) -> usize {
    while leaders[index] != index {
        leaders[index] = leaders[leaders[index]];
        index = leaders[index];
    }
    index
}
