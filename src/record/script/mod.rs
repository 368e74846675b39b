//! The typed description of a call, from which each line of an exported test is derived.
//!
//! An operation gives a [`Recording`]. The history reads its [`Intent`], and keeps its [`Command`]
//! or [`Assertion`] with selectors that last. The exporters spell those, and know no verb.

mod argument;
mod assertion;
mod command;

pub(crate) use self::argument::{Argument, Arguments};
pub(crate) use self::assertion::{Assertion, Predicate};
pub(crate) use self::command::{Command, Method, Secret, Slot};
use crate::{Point, Selector, WindowId};

/// What the history is told of a call. The default leaves nothing in a test.
#[derive(Default)]
pub(crate) struct Recording {
    /// The line that repeats it, without its target.
    pub command: Option<Command>,
    pub intent: Intent,
    /// The pixels of the window that it aims at.
    pub points: Vec<Point>,
    pub on_elements: Option<OnElements>,
}

/// Turns a command at coordinates into one that does the same on the element at its first point.
/// It gets the selector of the element at its second point, if that is another.
pub(crate) type OnElements = fn(Command, Option<Selector>) -> Option<Command>;

/// What a call means to the history, beyond the line that repeats it.
#[derive(Default)]
pub(crate) enum Intent {
    #[default]
    Other,
    /// Starts or restarts the app.
    Launch,
    Stop,
    /// Clicks. A plain click has the left button and no key held.
    Click {
        is_plain: bool,
    },
    /// Only moves the pointer.
    Move,
    /// Puts its content in a field, and reads it back.
    Fill,
    /// Types its content.
    Type,
    /// Presses the chords in its content.
    Key,
    /// Puts its content on the clipboard.
    Copy,
    /// Gives the browser an address, a script or a stored value. None of those is a password.
    Browser,
    /// Acts on this window, which a test has to bring to the front first.
    Window(WindowId),
    /// Waits for what the assertion says.
    Expect(Assertion),
    /// Waits for any match of its target, which the assertion says if there is only one.
    WaitForElement(Option<Assertion>),
}

impl Recording {
    pub(crate) fn new(command: Command, intent: Intent) -> Self {
        Self { command: Some(command), ..intent.into() }
    }

    pub(crate) fn at(self, points: impl Into<Vec<Point>>, on_elements: Option<OnElements>) -> Self {
        Self { points: points.into(), on_elements, ..self }
    }
}

impl From<Command> for Recording {
    fn from(command: Command) -> Self {
        Self::new(command, Intent::Other)
    }
}

impl From<Intent> for Recording {
    fn from(intent: Intent) -> Self {
        Self { intent, ..Self::default() }
    }
}

/// A line of a test.
#[derive(Clone, Debug)]
pub(crate) enum Line {
    Command(Command),
    Assertion(Assertion),
    /// A comment, in glass's own words.
    Note(String),
}
