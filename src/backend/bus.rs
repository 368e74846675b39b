//! A private D-Bus bus with nothing to activate.

use crate::Result;
use crate::process::{Access, Scope};

/// A running bus.
pub(crate) struct Bus {
    pub address: String,
    /// What an app needs to use it as its session bus.
    pub access: Access,
}

/// Starts a bus whose socket is called `name`, and returns once it takes connections.
pub(crate) async fn start(scope: &Scope, name: &str) -> Result<Bus> {
    todo!()
}
