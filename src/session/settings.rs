//! What a session was launched with.

use std::sync::Weak;
use std::time::Duration;

use super::SessionState;
use crate::backend::{Selection, WindowHint};
use crate::process::AppSpec;
use crate::{Interaction, env};

/// A checked launch, with every default filled in.
pub(crate) struct Settings {
    pub name: String,
    pub app: AppSpec,
    pub build: Option<String>,
    pub backend: Selection,
    /// The session whose desktop it joins.
    pub beside: Option<Weak<SessionState>>,
    pub hint: WindowHint,
    pub timeout: Option<Duration>,
    pub dwell: Duration,
    pub interaction: Interaction,
    pub overrides: env::Overrides,
    /// The arguments of `start` that would launch it again.
    pub recipe: serde_json::Map<String, serde_json::Value>,
}
