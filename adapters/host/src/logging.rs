//! `--log LEVEL`: the library's `tracing` events, as lines of text.

use std::io::{self, Write};
use std::sync::{LazyLock, OnceLock};

use tokio::sync::broadcast::{self, error::RecvError};
use tracing::{Level, Metadata};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::{self, MakeWriter};
use tracing_subscriber::prelude::*;

/// The values of `--log`.
pub const LEVELS: [&str; 5] = ["error", "warn", "info", "debug", "trace"];

static LEVEL: OnceLock<String> = OnceLock::new();
static LINES: LazyLock<broadcast::Sender<(Level, String)>> =
    LazyLock::new(|| broadcast::Sender::new(256));

/// Writes the events of `level`, which is one of [`LEVELS`], and those above it to standard error.
pub fn to_stderr(level: &str) {
    if let Ok(parsed) = level.parse() {
        LEVEL.get_or_init(|| level.to_owned());
        install(parsed, io::stderr);
    }
}

/// The level that [`to_stderr`] was given.
pub fn level() -> Option<&'static str> {
    LEVEL.get().map(String::as_str)
}

/// Installs the subscriber. Other crates' events are left out: they hold whole requests, with
/// whatever was typed.
fn install(level: Level, writer: impl for<'a> MakeWriter<'a> + Send + Sync + 'static) {
    // Whoever reads standard error may be gone, and reporting that would panic.
    let lines = fmt::layer().with_writer(writer).log_internal_errors(false);
    let ours = Targets::new().with_target("glass", level);
    let _ = tracing_subscriber::registry().with(lines).with(ours).try_init();
}

/// The events of this process from now on, for a daemon to pass to a client.
pub struct Subscription {
    level: Level,
    lines: broadcast::Receiver<(Level, String)>,
}

impl Subscription {
    /// A subscription, if `level` is one of [`LEVELS`].
    pub fn new(level: &str) -> Option<Self> {
        let level = level.parse().ok()?;
        install(Level::TRACE, Broadcast(Level::TRACE));
        Some(Self { level, lines: LINES.subscribe() })
    }

    /// The next line. Those that a slow client has missed are skipped.
    pub async fn next(&mut self) -> Option<String> {
        loop {
            match self.lines.recv().await {
                Ok((level, line)) if level <= self.level => return Some(line),
                Ok(_) | Err(RecvError::Lagged(_)) => {}
                Err(RecvError::Closed) => return None,
            }
        }
    }
}

/// Sends each write, which is one event of this level, to the subscriptions.
struct Broadcast(Level);

impl MakeWriter<'_> for Broadcast {
    type Writer = Self;

    fn make_writer(&self) -> Self {
        Self(self.0)
    }

    fn make_writer_for(&self, event: &Metadata<'_>) -> Self {
        Self(*event.level())
    }
}

impl Write for Broadcast {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let _ = LINES.send((self.0, String::from_utf8_lossy(line).into_owned()));
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
