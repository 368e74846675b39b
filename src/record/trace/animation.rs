//! A trace as an animated image: the window, and beside it the steps so far.

use std::time::Duration;

use super::Trace;
use super::format::{StoredState, TraceStep};
use crate::frame::{Canvas, GLYPH, GifWriter};
use crate::{Error, Point, Rect, Result, Size};

const MAX_STEPS: usize = 200;
/// The largest size at which a window is shown. Larger ones are shrunk to it.
const MAX_WINDOW_SIZE: Size = Size::new(960, 720);
const MARGIN: u32 = 24;
const COLUMNS: usize = 56;
const MIN_ROWS: u32 = 15;
/// How many lines of each kind a step shows, and how many rows one line may take.
const DETAIL_LINES: usize = 3;
const MAX_WRAP: usize = 3;

const BACKDROP: [u8; 3] = [226, 232, 240];
const EDGE: [u8; 3] = [148, 163, 184];
const MARK: [u8; 3] = [236, 32, 128];
const PANEL: [u8; 3] = [15, 23, 42];
const BRIGHT: [u8; 3] = [241, 245, 249];
const QUIET: [u8; 3] = [148, 163, 184];
const GOOD: [u8; 3] = [110, 231, 160];
const BAD: [u8; 3] = [252, 140, 140];
const ODD: [u8; 3] = [250, 210, 110];

const AIMING: Duration = Duration::from_millis(700);
const RESTING: Duration = Duration::from_millis(1100);
const ENDING: Duration = Duration::from_millis(3000);

type Row = (String, [u8; 3]);

struct Layout {
    window_area: Size,
    /// By how much windows are shrunk.
    scale: f64,
    size: Size,
}

/// `text` after `lead`, broken at spaces where it has any.
fn wrap(lead: &str, text: &str, colour: [u8; 3]) -> Vec<Row> {
    let mut rest: Vec<_> = text.replace('…', "...").chars().take(COLUMNS * MAX_WRAP).collect();
    let (mut rows, mut lead) = (Vec::new(), lead.to_owned());
    while !rest.is_empty() && rows.len() < MAX_WRAP {
        let room = COLUMNS.saturating_sub(lead.len()).max(1);
        let space = rest.get(..=room).and_then(|row| row.iter().rposition(|&c| c == ' '));
        let end = space.filter(|&at| at > room / 2).unwrap_or(room).min(rest.len());
        rows.push((lead + rest.drain(..end).collect::<String>().trim_start(), colour));
        lead = " ".repeat(6);
    }
    rows
}

fn headline(step: &TraceStep) -> Vec<Row> {
    wrap(&format!("{:>2}  ", step.number), &step.headline(), BRIGHT)
}

fn details(step: &TraceStep) -> Vec<Row> {
    let reported = step.result.as_ref().map_or(0, |result| result.report.len().min(DETAIL_LINES));
    let colour = |index: usize, line: &str| match line.split(' ').next() {
        _ if index < reported => BAD,
        Some("+" | "opened") => GOOD,
        Some("-" | "closed") => BAD,
        Some("~") => ODD,
        _ => QUIET,
    };
    let unmatched = (step.has_failed() && reported == 0).then(|| ("    no match".to_owned(), BAD));
    let lines = step.details(DETAIL_LINES).into_iter().enumerate();
    unmatched
        .into_iter()
        .chain(lines.flat_map(|(index, line)| wrap("    ", &line, colour(index, &line))))
        .collect()
}

impl Layout {
    fn of(steps: &[&TraceStep]) -> Self {
        let areas = || steps.iter().flat_map(|step| step.states()).map(|state| state.area);
        let width = areas().map(|area| area.width).max().unwrap_or(0).clamp(1, Size::MAX_SIDE);
        let height = areas().map(|area| area.height).max().unwrap_or(0).clamp(1, Size::MAX_SIDE);
        let share = |most: u32, side: u32| f64::from(most) / f64::from(side);
        let scale =
            share(MAX_WINDOW_SIZE.width, width).min(share(MAX_WINDOW_SIZE.height, height)).min(1.0);
        let framed = |side: u32| (f64::from(side) * scale).ceil() as u32 + 2 * MARGIN;
        let window_area =
            Size::new(framed(width), framed(height).max(MIN_ROWS * GLYPH.height + 2 * MARGIN));
        let panel = COLUMNS as u32 * GLYPH.width + 2 * MARGIN;
        Self { window_area, scale, size: Size::new(window_area.width + panel, window_area.height) }
    }

    fn scaled(&self, length: f64) -> i32 {
        (length * self.scale).round() as i32
    }

    /// Draws one frame of the animation, with the pointer and the element of `aimed` marked.
    fn draw(
        &self,
        trace: &Trace,
        state: Option<&StoredState>,
        aimed: Option<&TraceStep>,
        rows: &[Row],
    ) -> Result<Canvas> {
        let mut canvas = Canvas::new(self.size, BACKDROP);
        if let Some((state, frame)) = state.and_then(|state| Some((state, trace.pixels(state)?))) {
            let longest = self.scaled(frame.width().max(frame.height()).into());
            let frame = frame.shrink_to(longest.max(1) as u32)?;
            let centre = |room: u32, side: u32| (room.saturating_sub(side) / 2) as i32;
            let corner = Point::new(
                centre(self.window_area.width, frame.width()),
                centre(self.window_area.height, frame.height()),
            );
            canvas.fill(
                Rect::new(corner.x - 1, corner.y - 1, frame.width() + 2, frame.height() + 2),
                EDGE,
            );
            canvas.paste(&frame, corner);
            let place = |point: Point| {
                let Point { x, y } = point.relative_to(state.area.origin());
                Point::new(self.scaled(x.into()), self.scaled(y.into())).offset(corner)
            };
            if let Some(area) = aimed.and_then(|step| step.element.as_ref()?.bounds) {
                let side = |length: u32| self.scaled(length.into()) as u32;
                canvas.outline(
                    Rect::at(place(area.origin()), Size::new(side(area.width), side(area.height))),
                    2,
                    MARK,
                );
            }
            for &point in aimed.iter().flat_map(|step| &step.pointer).take(2) {
                canvas.ring(place(point), 9.0..15.0, [255; 3]);
                canvas.ring(place(point), 10.5..13.5, MARK);
                canvas.ring(place(point), 0.0..3.0, MARK);
            }
        }
        let left = self.window_area.width as i32;
        canvas.fill(Rect::new(left, 0, self.size.width, self.size.height), PANEL);
        let room = ((self.size.height - 2 * MARGIN) / GLYPH.height) as usize;
        for (index, (text, colour)) in (0..).zip(&rows[rows.len().saturating_sub(room)..]) {
            let at = Point::new(left + MARGIN as i32, (MARGIN + index * GLYPH.height) as i32);
            canvas.text(text, at, *colour);
        }
        Ok(canvas)
    }
}

impl Trace {
    /// A GIF of the last 200 steps: the window with each click marked, and beside it each step
    /// with what it changed.
    ///
    /// # Errors
    ///
    /// `invalid_input` if there is no step.
    pub fn to_gif(&self) -> Result<Vec<u8>> {
        let steps: Vec<_> =
            self.steps.values().skip(self.len().saturating_sub(MAX_STEPS)).collect();
        let last =
            steps.last().ok_or_else(|| Error::invalid_input("the trace has no step to show"))?;
        let layout = Layout::of(&steps);
        let (mut film, mut rows, mut shown) = (GifWriter::new(layout.size)?, Vec::new(), None);
        for step in &steps {
            rows.extend(headline(step));
            if step.before.is_some() && (step.element.is_some() || !step.pointer.is_empty()) {
                film.add(
                    layout.draw(self, step.before.as_ref(), Some(step), &rows)?.finish(),
                    AIMING,
                )?;
            }
            rows.extend(details(step));
            shown = step.states().last().or(shown);
            let time = if step.number == last.number { ENDING } else { RESTING };
            film.add(layout.draw(self, shown, None, &rows)?.finish(), time)?;
        }
        film.finish()
    }
}
