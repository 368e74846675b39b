//! The signals that end the server.

use std::io;

use tokio::signal::unix::{SignalKind, signal};

/// Returns on SIGTERM, SIGINT or SIGHUP, which are caught from the moment of this call.
pub fn termination() -> io::Result<impl Future<Output = ()>> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut hang_up = signal(SignalKind::hangup())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
            _ = hang_up.recv() => {}
        }
    })
}
