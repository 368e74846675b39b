//! Drawing. All text passes through [`safe`] on its way to the screen.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Paragraph, Wrap};

use super::app::{App, Origin, Pane};
use crate::show::harmless;

/// The least size for several panes. Below it there is one, with no border.
const MIN_FOR_PANES: (u16, u16) = (50, 14);
const KEYS: &str = "Tab pane  PgUp/PgDn scroll  ↑↓ history  F2 picture  F3 session  Ctrl-D quit";

fn safe(text: &str) -> String {
    harmless(text).replace('\t', "    ").replace('\n', " ")
}

pub fn draw(frame: &mut Frame<'_>, app: &mut App) {
    let area = frame.area();
    let is_roomy = area.width >= MIN_FOR_PANES.0 && area.height >= MIN_FOR_PANES.1;
    let bars =
        [area.height >= 4, true, area.height >= 6].map(|shown| Constraint::Length(shown.into()));
    let [header, body, prompt, footer] =
        Layout::vertical([bars[0], Constraint::Fill(1), bars[1], bars[2]]).areas(area);
    frame.render_widget(sessions(app), header);
    frame.render_widget(Line::from(status(app)).dim(), footer);
    draw_prompt(frame, app, prompt);

    let palette = app.palette.filter(|_| is_roomy && app.shows_picture);
    if app.watchers.focus().wants_picture != palette.is_some() {
        app.watchers.change(|focus| focus.wants_picture = palette.is_some());
    }
    if !is_roomy || app.pane == Pane::Help {
        return draw_text(frame, app, app.pane, body);
    }
    let [top, bottom] = Layout::vertical([Constraint::Fill(3), Constraint::Fill(2)]).areas(body);
    let halves = Layout::horizontal([Constraint::Fill(1); 2]);
    let ([left, right], [logs, output]) = (halves.areas(top), halves.areas(bottom));
    let outline = if palette.is_some() { left } else { top };
    for (pane, title, area) in [
        (Pane::Outline, "Outline", outline),
        (Pane::Logs, "Logs", logs),
        (Pane::Output, "Commands", output),
    ] {
        let inside = border(frame, title, pane == app.pane, area);
        draw_text(frame, app, pane, inside);
    }
    if let Some(palette) = palette {
        let inside = border(frame, "Window", false, right);
        match &app.picture {
            Ok(picture) => picture.draw(inside, frame.buffer_mut(), palette),
            Err(reason) => draw_reason(frame, reason, inside),
        }
    }
}

/// Draws a border, and gives the area inside it.
fn border(frame: &mut Frame<'_>, title: &str, is_chosen: bool, area: Rect) -> Rect {
    let block = Block::bordered().title(format!(" {title} "));
    let block = match is_chosen {
        true => block.border_type(BorderType::Thick).border_style(Style::new().cyan()),
        false => block.border_style(Style::new().dim()),
    };
    frame.render_widget(&block, area);
    block.inner(area)
}

fn sessions(app: &App) -> Line<'static> {
    let shown = app.session();
    let mut spans = Vec::new();
    for session in &app.sessions {
        let part = |name| safe(session[name].as_str().unwrap_or_default());
        if session["name"].as_str() == shown.as_deref() {
            let text = format!(
                " {}: {}, {} {}",
                part("name"),
                part("backend"),
                part("state"),
                part("app_exited")
            );
            spans.insert(0, format!("{} ", text.trim_end()).reversed());
        } else {
            spans.push(format!("  {}", part("name")).dim());
        }
    }
    spans.insert(0, "glass ".bold());
    Line::from(spans)
}

fn status(app: &App) -> String {
    match (&app.job, app.queue.len()) {
        (None, _) if app.pane == Pane::Help => "PgUp/PgDn scroll  Esc back".to_owned(),
        (None, _) => KEYS.to_owned(),
        (Some(job), 0) => format!("Esc cancels: {}", safe(&job.line)),
        (Some(job), waiting) => format!("Esc cancels: {} (and {waiting} more)", safe(&job.line)),
    }
}

fn draw_prompt(frame: &mut Frame<'_>, app: &App, area: Rect) {
    let [sign, field] =
        Layout::horizontal([Constraint::Length(2), Constraint::Fill(1)]).areas(area);
    frame.render_widget(if app.job.is_some() { "…".yellow() } else { ">".cyan() }, sign);
    let input = &app.prompt.input;
    let before: String = input.value().chars().take(input.cursor()).collect();
    let cursor = u16::try_from(Span::raw(safe(&before)).width()).unwrap_or(u16::MAX / 2);
    let scroll = cursor.saturating_sub(field.width.saturating_sub(1));
    frame.render_widget(Paragraph::new(safe(input.value())).scroll((0, scroll)), field);
    frame.set_cursor_position((field.x + (cursor - scroll), field.y));
}

fn draw_reason(frame: &mut Frame<'_>, reason: &str, area: Rect) {
    frame.render_widget(Paragraph::new(safe(reason)).dim().wrap(Wrap { trim: true }), area);
}

fn draw_text(frame: &mut Frame<'_>, app: &mut App, pane: Pane, area: Rect) {
    let (width, height) = (usize::from(area.width), usize::from(area.height));
    let scroll = &mut app.scrolls[pane as usize];
    scroll.page = height.saturating_sub(1).max(1);
    let wanted = scroll.away + height;
    let mut rows: Vec<Line<'_>> = match (pane, &app.outline, &app.logs) {
        (Pane::Outline, Err(reason), _) | (Pane::Logs, _, Err(reason)) => {
            return draw_reason(frame, reason, area);
        }
        (Pane::Outline, Ok(outline), _) => outline.lines().take(wanted).map(outline_row).collect(),
        (Pane::Logs, _, Ok(logs)) => logs
            .lines()
            .rev()
            .flat_map(|line| wrap(line, Style::new(), width).rev())
            .take(wanted)
            .collect(),
        (Pane::Help, ..) => {
            app.help.lines().flat_map(|line| wrap(line, Style::new(), width)).take(wanted).collect()
        }
        (Pane::Output, ..) => {
            let style = |origin| match origin {
                Origin::Typed => Style::new().bold(),
                Origin::Printed => Style::new(),
                Origin::Trouble => Style::new().red(),
            };
            let lines = app.output.iter().rev();
            lines
                .flat_map(|(origin, line)| wrap(line, style(*origin), width).rev())
                .take(wanted)
                .collect()
        }
    };
    scroll.away = rows.len().saturating_sub(height);
    rows.drain(..scroll.away);
    if !pane.rests_at_top() {
        rows.reverse();
    }
    frame.render_widget(Paragraph::new(rows), area);
}

fn outline_row(line: &str) -> Line<'static> {
    let line = safe(line);
    let indent = line.len() - line.trim_start().len();
    match line[indent..].find(' ').filter(|_| line[indent..].starts_with('#')) {
        Some(end) => {
            let (id, rest) = line.split_at(indent + end);
            Line::from(vec![id.to_owned().cyan(), rest.to_owned().into()])
        }
        None => Line::from(line).dim(),
    }
}

/// The rows that a line takes.
fn wrap(
    line: &str,
    style: Style,
    width: usize,
) -> impl DoubleEndedIterator<Item = Line<'static>> + use<> {
    let (mut rows, mut row, mut used) = (Vec::new(), String::new(), 0);
    for grapheme in Span::raw(safe(line)).styled_graphemes(style) {
        let columns = Span::raw(grapheme.symbol).width();
        if used + columns > width && used > 0 {
            rows.push(std::mem::take(&mut row));
            used = 0;
        }
        row.push_str(grapheme.symbol);
        used += columns;
    }
    rows.push(row);
    rows.into_iter().map(move |row| Line::styled(row, style))
}
