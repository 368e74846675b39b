//! A window's pixels as half blocks, two to a cell.

use std::sync::Arc;

use glass::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Color;

/// How many colours the terminal has, if it has enough for a picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Palette {
    Indexed,
    True,
}

impl Palette {
    pub fn of_terminal() -> Option<Self> {
        let variable = |name| std::env::var(name).unwrap_or_default();
        let term = variable("TERM");
        if !variable("NO_COLOR").is_empty() {
            None
        } else if matches!(variable("COLORTERM").as_str(), "truecolor" | "24bit")
            || term.ends_with("-direct")
        {
            Some(Self::True)
        } else {
            ["256color", "kitty", "alacritty", "foot", "ghostty"]
                .iter()
                .any(|it| term.contains(it))
                .then_some(Self::Indexed)
        }
    }

    fn colour(self, rgb: [u8; 3]) -> Color {
        if self == Self::True {
            return Color::Rgb(rgb[0], rgb[1], rgb[2]);
        }
        // The nearer of xterm's 6x6x6 cube and its 24 greys.
        const LEVELS: [u8; 6] = [0, 95, 135, 175, 215, 255];
        let step = |value: u8| {
            (0..6_u8).min_by_key(|&n| LEVELS[usize::from(n)].abs_diff(value)).unwrap_or(0)
        };
        let [r, g, b] = rgb.map(step);
        let mean = rgb.iter().map(|&value| u32::from(value)).sum::<u32>() / 3;
        let grey = (mean.saturating_sub(3) / 10).min(23) as u8;
        let distance = |other: [u8; 3]| {
            rgb.iter().zip(other).map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum::<u32>()
        };
        match distance([r, g, b].map(|n| LEVELS[usize::from(n)])) <= distance([8 + 10 * grey; 3]) {
            true => Color::Indexed(16 + 36 * r + 6 * g + b),
            false => Color::Indexed(232 + grey),
        }
    }
}

#[derive(Clone, PartialEq)]
pub struct Thumbnail {
    width: usize,
    height: usize,
    rgb: Arc<[u8]>,
}

impl Thumbnail {
    pub fn of(frame: &Frame) -> Self {
        Self {
            width: frame.width() as usize,
            height: frame.height() as usize,
            rgb: frame.to_rgb().into(),
        }
    }

    /// Draws it as large as fits, in the middle of `area`.
    pub fn draw(&self, area: Rect, buffer: &mut Buffer, palette: Palette) {
        let (room_x, room_y) = (usize::from(area.width), usize::from(area.height) * 2);
        let columns = room_x.min(room_y * self.width / self.height.max(1)).max(1).min(room_x);
        let rows = (columns * self.height / self.width.max(1) / 2).max(1).min(room_y / 2);
        let (left, top) = ((room_x - columns) / 2, (room_y / 2 - rows) / 2);
        for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column)))
        {
            let half = |which| {
                palette.colour(self.average((column, columns), (row * 2 + which, rows * 2)))
            };
            let place = (area.x + (left + column) as u16, area.y + (top + row) as u16);
            if let Some(cell) = buffer.cell_mut(place) {
                cell.set_char('▀').set_fg(half(0)).set_bg(half(1));
            }
        }
    }

    /// The colour of one part of the picture. Each axis is an index and the number of parts.
    fn average(&self, x: (usize, usize), y: (usize, usize)) -> [u8; 3] {
        let span = |(index, parts): (usize, usize), length: usize| {
            let start = index * length / parts;
            start..((index + 1) * length / parts).max(start + 1)
        };
        let (columns, (pixels, _)) = (span(x, self.width), self.rgb.as_chunks::<3>());
        let (mut sum, mut count) = ([0; 3], 0);
        for row in span(y, self.height).map(|row| row * self.width) {
            for &[r, g, b] in pixels.get(row + columns.start..row + columns.end).unwrap_or_default()
            {
                sum = [sum[0] + usize::from(r), sum[1] + usize::from(g), sum[2] + usize::from(b)];
                count += 1;
            }
        }
        sum.map(|total| (total / count.max(1)) as u8)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_holds_two_pixels_and_any_area_will_do() {
        let picture = Thumbnail { width: 1, height: 2, rgb: [255, 0, 0, 128, 128, 128].into() };
        let mut buffer = Buffer::empty(Rect::new(0, 0, 5, 5));
        for (width, height) in [(0, 0), (0, 3), (3, 0), (5, 5), (1, 1)] {
            picture.draw(Rect::new(0, 0, width, height), &mut buffer, Palette::Indexed);
        }
        let cell = &buffer[(0, 0)];
        assert_eq!(
            (cell.symbol(), cell.fg, cell.bg),
            ("▀", Color::Indexed(196), Color::Indexed(244))
        );
    }
}
