//! The keys and buttons that stay down from one call to the next.

use std::sync::{Arc, Mutex};

use crate::backend::{Input, InputDevice};
use crate::input::InputEvent;
use crate::input::keys::Chord;
use crate::runtime::{self, lock};
use crate::{Button, Error, Result};

/// Something that can be held down.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Holdable {
    Keys(Chord),
    Button(Button),
}

struct Hold {
    what: Holdable,
    /// What the caller called it.
    name: String,
    /// The events that release it, in the order of pressing.
    releases: Vec<InputEvent>,
}

/// What one run holds down. Dropping it releases that.
pub(crate) struct Held {
    input: Option<Arc<dyn Input>>,
    holds: Mutex<Vec<Hold>>,
}

impl Held {
    pub(crate) fn new(input: &InputDevice) -> Self {
        Self { input: input.events().ok().cloned(), holds: Mutex::default() }
    }

    pub(crate) fn names(&self) -> Vec<String> {
        lock(&self.holds).iter().map(|hold| hold.name.clone()).collect()
    }

    /// Whether `event` presses or releases something that is held.
    pub(super) fn covers(&self, event: &InputEvent) -> bool {
        let release = match *event {
            InputEvent::Key { code, .. } => InputEvent::Key { code, down: false },
            InputEvent::Button { button, .. } => InputEvent::Button { button, down: false },
            _ => return false,
        };
        lock(&self.holds).iter().any(|hold| hold.releases.contains(&release))
    }

    /// The error for input that needs a key or button that is down already.
    pub(super) fn refusal(&self) -> Error {
        let names = self.names().join(", ");
        Error::invalid_input(format!("it is held down; release it with phase up (held: {names})"))
    }

    pub(super) fn add(&self, what: Holdable, name: &str, releases: Vec<InputEvent>) {
        lock(&self.holds).push(Hold { what, name: name.to_owned(), releases });
    }

    /// Forgets `what`, and gives the events that release it.
    pub(super) fn take(&self, what: &Holdable) -> Result<Vec<InputEvent>> {
        let hold = lock(&self.holds).extract_if(.., |hold| hold.what == *what).next();
        hold.map(|hold| hold.releases).ok_or_else(|| {
            let names = Some(self.names().join(", ")).filter(|names| !names.is_empty());
            let names = names.as_deref().unwrap_or("nothing");
            Error::invalid_input(format!("it is not held down (held: {names})"))
        })
    }

    /// Releases everything. The work goes on if the result is dropped.
    pub(super) fn release_all(&self) -> impl Future<Output = ()> + use<> {
        let holds = std::mem::take(&mut *lock(&self.holds));
        let releases: Vec<_> = holds.into_iter().flat_map(|hold| hold.releases).rev().collect();
        let (done, is_done) = tokio::sync::oneshot::channel::<()>();
        if let Some(input) = self.input.clone().filter(|_| !releases.is_empty()) {
            runtime::detach(async move {
                // This fails only on a dead display, where nothing is held.
                let _ = input.send(&releases).await;
                drop(done);
            });
        }
        async { drop(is_done.await) }
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        drop(self.release_all());
    }
}
