//! Presses that last: for a time, or until a later call.

use std::time::Duration;

use super::InputGuard;
use crate::input::keys::Chord;
use crate::input::{InputEvent, Modifier};
use crate::session::Holdable;
use crate::{Button, Point, Result};

impl InputGuard<'_> {
    /// Presses a chord, and leaves it down.
    pub(crate) async fn keys_down(&mut self, chord: &Chord) -> Result<()> {
        self.chord_down(chord).await.map(drop)
    }

    /// Presses a button at `at` with `modifiers`, and leaves all of them down.
    pub(crate) async fn button_down(
        &mut self,
        at: Point,
        button: Button,
        modifiers: &[Modifier],
    ) -> Result<()> {
        let press = InputEvent::Button { button, down: true };
        self.input.events()?;
        if self.held.covers(&press) {
            return Err(self.held.refusal());
        }
        self.app.await_new_click(at).await;
        self.approach(at).await?;
        self.point_at(at).await?;
        self.hold(modifiers).await?;
        self.app.clicked(at);
        self.send(&[press]).await
    }

    /// Releases what this guard has left down, after `time`.
    pub(crate) async fn release_after(&mut self, time: Duration) -> Result<()> {
        tokio::time::sleep(time).await;
        self.release_held(self.releases.len().saturating_sub(1)).await
    }

    /// Moves the pointer to `at`, and releases what this guard has left down.
    pub(crate) async fn release_at(&mut self, at: Point) -> Result<()> {
        self.send(&[InputEvent::Move(at)]).await?;
        self.release_after(Duration::ZERO).await
    }

    /// Has what this guard has left down stay so, until `take_over` is called for `what`.
    pub(crate) fn keep(&mut self, what: Holdable, name: &str) {
        self.held.add(what, name, std::mem::take(&mut self.releases));
    }

    /// Makes what an earlier call has left down this guard's to release.
    pub(crate) fn take_over(&mut self, what: &Holdable) -> Result<()> {
        self.releases.extend(self.held.take(what)?);
        Ok(())
    }
}
