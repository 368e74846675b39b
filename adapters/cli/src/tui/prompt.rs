//! The command line and its history.

use ratatui::crossterm::event::Event;
use tui_input::backend::crossterm::EventHandler;
use tui_input::{Input, InputRequest};

const MAX_PASTE: usize = 4096;

/// The line being typed, and those before it. The history is not saved, since a command may hold a
/// password.
#[derive(Default)]
pub struct Prompt {
    pub input: Input,
    history: Vec<String>,
    /// How far back in the history the line is, and what was typed before going there.
    back: usize,
    draft: String,
}

impl Prompt {
    pub fn edit(&mut self, event: &Event) {
        self.input.handle_event(event);
    }

    /// Inserts pasted text. A line break in it runs nothing. False if it is too long to take.
    pub fn paste(&mut self, text: &str) -> bool {
        let fits = text.len() <= MAX_PASTE;
        for c in text.trim_end_matches(['\r', '\n']).chars().filter(|_| fits) {
            self.input.handle(InputRequest::InsertChar(if c.is_control() { ' ' } else { c }));
        }
        fits
    }

    /// Goes `steps` further back in the history, or forth if negative.
    pub fn recall(&mut self, steps: isize) {
        if self.back == 0 {
            self.draft = self.input.value().to_owned();
        }
        self.back = self.back.saturating_add_signed(steps).min(self.history.len());
        let line = self.history.get(self.history.len() - self.back).unwrap_or(&self.draft);
        self.input = Input::new(line.clone());
    }

    pub fn clear(&mut self) -> String {
        self.back = 0;
        self.input.value_and_reset()
    }

    /// Takes the line, and remembers it.
    pub fn submit(&mut self) -> String {
        let line = self.clear().trim().to_owned();
        if !line.is_empty() && self.history.last() != Some(&line) {
            self.history.push(line.clone());
        }
        line
    }
}
