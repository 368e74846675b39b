//! The accessibility tree of Linux apps.

use std::sync::Arc;

use super::bus::Bus;
use super::{Accessibility, Screen};
use crate::Result;
use crate::process::{Access, Scope};

/// A private accessibility bus that is ready for apps.
pub(crate) struct Registry {
    /// What an app needs to publish its tree here.
    pub access: Access,
}

impl Registry {
    /// Starts it. This needs no display, so that the two can start side by side.
    pub(crate) async fn start(scope: &Scope, session_bus: &Bus) -> Result<Self> {
        todo!()
    }

    /// Mirrors every app on the bus, placed on `screen`. `display` is how apps reach the screen.
    /// Called before the first app starts.
    pub(crate) async fn mirror(
        self,
        screen: Arc<dyn Screen>,
        display: &Access,
    ) -> Result<Arc<dyn Accessibility>> {
        todo!()
    }
}
