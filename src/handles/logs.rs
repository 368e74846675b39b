//! The app's output, and where its threads are.

use super::{Call, Session};
use crate::op::inspect::TakeStack;
use crate::op::{ReadLogs, WaitForLog};
use crate::{LogMatch, LogPage, Stack, Stream};

impl Session {
    /// The output of the app and its builds: the newest 16 MiB, also after it has ended.
    #[track_caller]
    pub fn logs(&self) -> Call<LogPage, ReadLogs> {
        self.typed(ReadLogs { max_lines: usize::MAX, ..ReadLogs::default() })
    }

    /// Waits for a line that holds `text` and was written since the last action began.
    ///
    /// ```no_run
    /// # let app = glass::Launch::new("app").start().run()?;
    /// app.key("ctrl+s").run()?;
    /// if !app.wait_for_log("saved").optional().run()?.matched {
    ///     print!("{}", app.logs().run()?);
    /// }
    /// # Ok::<(), glass::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `timeout`, or `app_exited` if the app ends first, unless the wait is `.optional()`.
    #[track_caller]
    pub fn wait_for_log(&self, text: impl Into<String>) -> Call<LogMatch, WaitForLog> {
        self.typed(WaitForLog { contains: Some(text.into()), ..WaitForLog::default() })
    }

    /// Like [`wait_for_log`](Session::wait_for_log), for a line that a regular expression finds
    /// a match in.
    #[track_caller]
    pub fn wait_for_log_regex(&self, pattern: impl Into<String>) -> Call<LogMatch, WaitForLog> {
        self.typed(WaitForLog { regex: Some(pattern.into()), ..WaitForLog::default() })
    }

    /// Asks a debugger where the process of the active window is, as when the app is not
    /// responding. The process is suspended meanwhile, and then goes on.
    ///
    /// # Errors
    ///
    /// `missing_dependency` with no debugger, and `backend_failed` if it may not attach.
    #[track_caller]
    pub fn stack(&self) -> Call<Stack> {
        self.plain(TakeStack {})
    }
}

option_setters! { ReadLogs, WaitForLog => {
    /// Starts at this cursor. 0 is the beginning.
    fn cursor(op, cursor: u64) { op.cursor = Some(cursor) }
    /// Looks at one stream only.
    fn stream(op, stream: Stream) { op.stream = Some(stream) }
}}

option_setters! { ReadLogs => {
    /// Gives only lines that hold `text`.
    fn contains(op, text: impl Into<String>) { op.contains = Some(text.into()) }
    /// Gives at most this many lines: the first after a cursor, and else the newest.
    fn max_lines(op, count: usize) { op.max_lines = count }
}}
