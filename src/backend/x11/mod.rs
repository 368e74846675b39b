//! X11: a private Xvfb, or an existing display.

use super::Display;
use crate::process::Scope;
use crate::{Result, Size};

/// Starts an Xvfb of `size` and manages its windows.
pub(crate) async fn start(scope: &Scope, size: Size) -> Result<Display> {
    todo!()
}

/// Uses the existing display `name`, with or without a window manager.
pub(crate) async fn connect(scope: &Scope, name: &str) -> Result<Display> {
    todo!()
}
