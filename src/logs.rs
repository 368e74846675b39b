//! An app's output: bounded, and read with a cursor.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

/// Where a log line came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stream {
    /// The app's standard output.
    Stdout,
    /// The app's standard error.
    Stderr,
    /// Either stream of the build command.
    Build,
}

/// One line of output, without its line ending or ANSI escapes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LogLine {
    /// Its position: lines are numbered from 0, and a cursor is the number of the next to read.
    pub index: u64,
    /// Where it came from.
    pub stream: Stream,
    /// The text.
    pub text: String,
}

/// A shared handle to the newest 16 MiB of a session's output.
#[derive(Clone, Default)]
pub(crate) struct Logs {}

impl Logs {
    /// The index of the oldest line that is kept, and of the next line to arrive.
    pub(crate) fn range(&self) -> std::ops::Range<u64> {
        todo!()
    }

    /// Signals when lines arrive.
    pub(crate) fn changes(&self) -> watch::Receiver<()> {
        todo!()
    }

    /// The first `limit` lines at or after `cursor` that `keep` accepts, and the cursor to go on from.
    pub(crate) fn first(
        &self,
        cursor: u64,
        limit: usize,
        keep: impl Fn(Stream, &str) -> bool,
    ) -> (Vec<LogLine>, u64) {
        todo!()
    }

    /// The last `limit` such lines, oldest first, and the cursor past the end.
    pub(crate) fn last(
        &self,
        cursor: u64,
        limit: usize,
        keep: impl Fn(Stream, &str) -> bool,
    ) -> (Vec<LogLine>, u64) {
        todo!()
    }
}
