//! Tracks how much of a call's input was sent.

use std::sync::{Arc, OnceLock};

use tokio::sync::watch;

use super::gesture::GestureStep;
use crate::input::InputEvent;
use crate::{Delivered, Point};

/// How much of one call's input has been sent, and where its first gesture began and ended.
#[derive(Clone)]
pub(crate) struct Delivery {
    sent: watch::Sender<Delivered>,
    path: Arc<OnceLock<Vec<Point>>>,
}

impl Delivery {
    pub(crate) fn new() -> Self {
        Self { sent: watch::Sender::new(Delivered::None), path: Arc::default() }
    }

    /// The first gesture's ends, on the display. One point if the pointer did not move on, and none
    /// without a gesture.
    pub(crate) fn path(&self) -> Vec<Point> {
        self.path.get().cloned().unwrap_or_default()
    }

    pub(crate) fn note_path(&self, steps: &[GestureStep]) {
        let mut moves = steps.iter().filter_map(|step| match step {
            GestureStep::Send(InputEvent::Move(to)) => Some(*to),
            _ => None,
        });
        if let Some(start) = moves.next() {
            let end = moves.next_back().filter(|end| *end != start);
            self.path.get_or_init(|| [start].into_iter().chain(end).collect());
        }
    }

    pub(crate) fn get(&self) -> Delivered {
        *self.sent.borrow()
    }

    pub(crate) fn set(&self, delivered: Delivered) {
        self.sent.send_replace(delivered);
    }
}
