//! The wait after typing. Dialogs check typed text a moment after the last key, and ignore Return
//! until they have.

use std::sync::Mutex;

use tokio::time::Instant;

use crate::runtime::lock;
use crate::timing::DEBOUNCE;

/// How far the app has got with the text that was last typed.
#[derive(Default)]
pub(super) struct Debounce(Mutex<Typing>);

/// The state of the text that was last typed.
#[derive(Clone, Copy, Default)]
enum Typing {
    #[default]
    Nothing,
    Sent,
    Handled(Instant),
}

impl Debounce {
    pub(super) fn text_sent(&self) {
        *lock(&self.0) = Typing::Sent;
    }

    pub(super) fn input_handled(&self) {
        let mut typing = lock(&self.0);
        if matches!(*typing, Typing::Sent) {
            *typing = Typing::Handled(Instant::now());
        }
    }

    /// When the app will have checked the text, if that is still to come.
    pub(super) fn ends(&self) -> Option<Instant> {
        match *lock(&self.0) {
            Typing::Nothing => None,
            Typing::Sent => Some(Instant::now() + DEBOUNCE),
            Typing::Handled(at) => Some(at + DEBOUNCE).filter(|&end| end > Instant::now()),
        }
    }
}
