//! The report that an app prints when it panics or throws, found whole in its output.

use std::time::Duration;

use tokio::time::{Instant, timeout_at};

use super::AppRun;
use crate::logs::{Logs, starts_traceback};
use crate::text::shorten;
use crate::{LogLine, Stream};

const MAX_BYTES: usize = 14_000;
const MAX_LINE_BYTES: usize = 2000;
/// How many lines are looked at from a report's start.
const MAX_LINES: usize = 5000;
/// How long the rest of a report is waited for: while the app is idle, while it works, and while
/// it names the frames of a backtrace, which takes a debug build seconds.
const QUIET: Duration = Duration::from_millis(100);
const TIMEOUT: Duration = Duration::from_millis(500);
const BACKTRACE_TIMEOUT: Duration = Duration::from_secs(4);

/// The log lines of one traceback. They run from its first line to the end of its stream, since
/// nothing marks where a message ends.
pub(crate) struct Traceback(Vec<LogLine>);

impl Traceback {
    fn find(logs: &Logs, cursor: u64) -> Option<Self> {
        let is_start = |stream, text: &str| stream != Stream::Build && starts_traceback(text);
        let first = logs.first(cursor, 1, is_start).0.pop()?;
        Some(Self(logs.first(first.index, MAX_LINES, |stream, _| stream == first.stream).0))
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn holds(&self, line: &LogLine) -> bool {
        self.0.binary_search_by_key(&line.index, |own| own.index).is_ok()
    }

    pub(super) fn begins_before(&self, line: &LogLine) -> bool {
        self.0.first().is_some_and(|first| first.index < line.index)
    }

    /// Whether Rust has begun a backtrace, and not printed the note that ends a short one.
    fn is_within_backtrace(&self) -> bool {
        let mut lines = self.0.iter().rev().map(|line| line.text.as_str());
        let mark = lines.find(|line| *line == "stack backtrace:" || line.starts_with("note: "));
        mark == Some("stack backtrace:")
    }

    /// The traceback's text. If it is too long for a reply, its middle is left out.
    pub(crate) fn lines(&self) -> Vec<String> {
        let mut lines: Vec<_> = self.0.iter().map(|it| shorten(&it.text, MAX_LINE_BYTES)).collect();
        let fitting = |lines: &mut dyn Iterator<Item = &String>, mut room: usize| {
            let fits =
                |line: &&String| room.checked_sub(line.len() + 1).map(|r| room = r).is_some();
            lines.take_while(fits).count()
        };
        if fitting(&mut lines.iter(), MAX_BYTES) < lines.len() {
            let head = fitting(&mut lines.iter(), MAX_BYTES / 2);
            let tail = lines.len() - fitting(&mut lines.iter().rev(), MAX_BYTES / 2);
            let cursor = self.0[head].index;
            let note = format!("… {} more lines; see logs from cursor {cursor}", tail - head);
            lines.splice(head..tail, [note]);
        }
        lines
    }
}

impl AppRun {
    /// The part of a traceback that has been printed since `cursor`.
    pub(crate) fn traceback_so_far(&self, cursor: u64) -> Option<Traceback> {
        Traceback::find(&self.logs, cursor)
    }

    /// The traceback that began since `cursor`, once the app has finished printing it.
    pub(crate) async fn traceback(&self, cursor: u64) -> Option<Traceback> {
        let (mut arrivals, began) = (self.logs.changes(), Instant::now());
        self.app.flush_output().await;
        loop {
            arrivals.mark_unchanged();
            let found = self.traceback_so_far(cursor)?;
            let max_wait = if found.is_within_backtrace() { BACKTRACE_TIMEOUT } else { TIMEOUT };
            if self.app.is_gone() || began.elapsed() >= max_wait {
                return Some(found);
            }
            let quiet = timeout_at(Instant::now() + QUIET, arrivals.changed()).await.is_err();
            if quiet && !self.app.is_busy() {
                self.app.flush_output().await;
                return self.traceback_so_far(cursor);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(stderr: &str) -> Option<Vec<String>> {
        let logs = Logs::default();
        logs.append(Stream::Stderr, stderr);
        logs.append(Stream::Stdout, "unrelated\n");
        Traceback::find(&logs, 0).map(|traceback| traceback.lines())
    }

    #[test]
    fn it_runs_from_its_first_line_to_the_end_of_its_stream() {
        for start in ["thread 'main' (12) panicked at a.rs:1:2:", "Exception in Tkinter callback"] {
            assert_eq!(found(&format!("warning\n{start}\nwhy\n")).unwrap(), [start, "why"]);
        }
        assert_eq!(found("no Traceback here, and no thread 'x' panicked\n"), None);
    }

    #[test]
    fn a_huge_one_keeps_both_ends() {
        let frames = "  File \"a.py\", line 1, in recurse\n".repeat(2000);
        let lines = found(&format!("Traceback (most recent call last):\n{frames}Oops\n")).unwrap();
        assert!(lines.join("\n").len() < MAX_BYTES + 100);
        assert!(lines[0].starts_with("Traceback") && lines[lines.len() - 1] == "Oops");
        assert!(lines.iter().any(|line| line.contains("more lines; see logs")));
    }
}
