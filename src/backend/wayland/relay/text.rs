//! Sends Chromium text as an input method would, because it keeps only 16 bits of a key's
//! character.

use super::protocol::{DESTROY, text_input};
use super::wire::Argument::{self, Word};
use super::wire::put;

/// An app's `zwp_text_input_v3`.
#[derive(Default)]
pub(super) struct TextInput {
    object: u32,
    /// How many commits the app has made. There is no input method to invite them, so only Chromium
    /// makes any.
    commits: u32,
    enabled: bool,
}

impl TextInput {
    pub(super) fn follow(&mut self, object: u32, opcode: u16) {
        if self.object != object {
            *self = Self { object, ..Self::default() };
        }
        match opcode {
            DESTROY => *self = Self::default(),
            text_input::ENABLE | text_input::DISABLE => self.enabled = opcode == text_input::ENABLE,
            text_input::COMMIT => self.commits = self.commits.wrapping_add(1),
            _ => {}
        }
    }

    /// Asks whether `surface` has a text field in focus. False for apps that do well with keys.
    pub(super) fn enter(&mut self, surface: u32, to_app: &mut Vec<u8>) -> bool {
        self.enabled = false;
        if self.commits > 0 {
            put(to_app, self.object, text_input::ON_ENTER, &[Word(surface)]);
        }
        self.commits > 0
    }

    /// Ends what `enter` began, once the app has answered. True if `text` went to a field.
    pub(super) fn leave(&mut self, surface: u32, text: &str, to_app: &mut Vec<u8>) -> bool {
        if self.enabled {
            put(to_app, self.object, text_input::ON_COMMIT_STRING, &[Argument::String(text)]);
            put(to_app, self.object, text_input::ON_DONE, &[Word(self.commits)]);
        }
        if self.commits > 0 {
            put(to_app, self.object, text_input::ON_LEAVE, &[Word(surface)]);
        }
        self.enabled
    }
}
