//! Raw keyboard and pointer events.

use super::Button;
use crate::Point;

/// A physical key, in the backend's own numbering.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct KeyCode(pub u32);

/// The keys that produce one symbol.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Keystroke {
    /// The keys that are held while `key` is pressed: Shift, AltGr.
    pub levels: Vec<KeyCode>,
    pub key: KeyCode,
}

/// One raw input event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum InputEvent {
    Key {
        code: KeyCode,
        down: bool,
    },
    Button {
        button: Button,
        down: bool,
    },
    Move(Point),
    /// Wheel notches; positive is right and down.
    Wheel {
        dx: i32,
        dy: i32,
    },
}
