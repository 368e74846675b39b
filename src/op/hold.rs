//! The arguments by which `key` and `click` hold what they press.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::record::{Argument, Command};
use crate::{Error, Result};

const MAX_HOLD_MS: u64 = 60_000;

/// One half of a press.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Phase {
    /// Presses, and holds until `Up`, a stop or a restart.
    Down,
    /// Releases what `Down` has pressed.
    Up,
}

/// How a press differs from a brief one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Hold {
    For(Duration),
    Half(Phase),
}

impl Hold {
    /// `None` for a brief press.
    pub(super) fn of(hold_ms: Option<u64>, phase: Option<Phase>) -> Result<Option<Self>> {
        match (hold_ms, phase) {
            (Some(_), Some(_)) => Err(Error::invalid_input("give hold_ms or phase, not both")),
            (Some(ms @ ..=MAX_HOLD_MS), _) => Ok(Some(Self::For(Duration::from_millis(ms)))),
            (Some(ms), _) => {
                Err(Error::invalid_input(format!("hold_ms is {ms}; the limit is 60,000 (60 s)")))
            }
            (None, phase) => Ok(phase.map(Self::Half)),
        }
    }

    /// The time that such a press adds to its call.
    pub(super) fn time(hold_ms: Option<u64>) -> Duration {
        Duration::from_millis(hold_ms.unwrap_or(0).min(MAX_HOLD_MS))
    }

    /// `command` with this as its option.
    pub(super) fn add_to(self, command: Command) -> Command {
        match self {
            Self::For(time) => command.with("hold", Argument::Duration(time)),
            Self::Half(phase) => command.with("phase", Argument::choice("Phase", phase)),
        }
    }
}
