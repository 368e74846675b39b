//! One line on a terminal that shows how a launch is going.

use std::io::{self, IsTerminal, Write};

use crate::show::harmless;

const FRAMES: &str = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const CLEAR: &str = "\r\x1b[2K";
/// Turns wrapping off, so that a line of any length stays on one row.
const NO_WRAP: &str = "\x1b[?7l";
const WRAP: &str = "\x1b[?7h";

/// A line of progress on standard error. Dropping it clears the line.
pub struct Spinner {
    turns: usize,
}

impl Spinner {
    /// A spinner, if standard error is a terminal that can redraw a line.
    pub fn new() -> Option<Self> {
        let is_dumb = std::env::var_os("TERM").is_some_and(|term| term == "dumb");
        (io::stderr().is_terminal() && !is_dumb).then(|| Self { turns: 0 })
    }

    pub fn turn(&mut self, build_line: Option<&str>) {
        let frame = FRAMES.chars().cycle().nth(self.turns % FRAMES.chars().count()).unwrap_or(' ');
        self.turns += 1;
        let text = harmless(build_line.unwrap_or("starting").trim()).replace(['\n', '\t'], " ");
        let line = format!("{CLEAR}{NO_WRAP}{frame} {text}{WRAP}");
        let _ = io::stderr().write_all(line.as_bytes());
    }
}

impl Drop for Spinner {
    fn drop(&mut self) {
        if self.turns > 0 {
            let _ = io::stderr().write_all(CLEAR.as_bytes());
        }
    }
}
