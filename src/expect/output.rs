//! Expectations about the app's log and its exit.

use std::fmt;
use std::sync::atomic::Ordering;

use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::claim::Check;
use super::element::compile;
use crate::a11y::Quoted;
use crate::op::ExpectLog;
use crate::session::AppRun;
use crate::text::{quote, shorten};
use crate::{Error, Exit, Result, Stream};

impl fmt::Display for ExpectLog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Quoted(&shorten(&self.expected, 400)).fmt(f)
    }
}

impl ExpectLog {
    pub(crate) fn of(expected: String) -> Self {
        Self { expected, stream: None, cursor: None }
    }

    pub(super) fn literal(&self) -> Result<Regex> {
        if self.expected.contains('\n') {
            return Err(Error::invalid_input("the text is looked for within one line"));
        }
        compile(&regex::escape(&self.expected), false)
    }

    pub(super) fn regex(&self) -> Result<Regex> {
        compile(&self.expected, false)
    }

    pub(super) async fn expect(&self, check: &Check<'_>, pattern: &Regex) -> Result<()> {
        let session = check.cx.session;
        let cursor = self.cursor.unwrap_or_else(|| session.launch_cursor());
        let end = session.logs.range().end;
        if cursor > end && !check.wanted {
            return Err(Error::invalid_input(format!("cursor is past the log's end at {end}")));
        }
        let mut search = Search { check, stream: self.stream, pattern, cursor, dropped: 0 };
        if check.wanted { search.present().await } else { search.absent().await }
    }
}

/// A search through the log, which reads each line once.
struct Search<'a> {
    check: &'a Check<'a>,
    stream: Option<Stream>,
    pattern: &'a Regex,
    cursor: u64,
    dropped: u64,
}

impl Search<'_> {
    fn next(&mut self) -> Option<String> {
        let logs = &self.check.cx.session.logs;
        let (lines, next) = logs.first(self.cursor, 1, |stream, text| {
            self.stream.map_or(stream != Stream::Build, |wanted| wanted == stream)
                && self.pattern.is_match(text)
        });
        // Counted afterwards, so that none can go between the count and the search.
        self.dropped += logs.range().start.min(next).saturating_sub(self.cursor);
        self.cursor = self.cursor.max(next);
        let line = lines.first()?;
        if self.check.wanted {
            logs.uncaught(|uncaught| uncaught.expect(&line.text, self.pattern));
        }
        Some(line.brief())
    }

    async fn present(&mut self) -> Result<()> {
        let cx = self.check.cx;
        let run = match cx.session.app_run() {
            Ok(run) => run,
            Err(error) => return self.next().map(drop).ok_or(error.failing_expectation()),
        };
        let mut watch = run.watch().also(run.logs.changes());
        loop {
            let exit = exit_of(&run).await?;
            run.app.flush_output().await;
            if self.next().is_some() {
                return Ok(());
            }
            if let Some(exit) = exit {
                return Err(run.exit_error(exit));
            }
            if !watch.changed(cx.deadline).await {
                return Err(match self.dropped {
                    0 => self.check.timed_out(),
                    n => self.check.timed_out_since(format!("{n} lines were dropped unread")),
                });
            }
        }
    }

    async fn absent(&mut self) -> Result<()> {
        let found = |line| {
            Error::timeout("it has written such a line").with_app_text([format!("found {line}")])
        };
        if let Some(line) = self.next() {
            return Err(found(line));
        }
        let run = self.check.cx.session.app_run()?;
        let rest = at_rest(self.check).await;
        run.app.flush_output().await;
        match (self.next(), rest) {
            (Some(line), _) => Err(found(line)),
            (None, Err(error)) if error.exit() != Some(Exit::Code(0)) => Err(error),
            (None, _) if self.dropped > 0 => Err(Error::timeout(format!(
                "no telling: {} lines were dropped unread; give a later cursor, or log less",
                self.dropped
            ))),
            (None, _) => Ok(()),
        }
    }
}

/// How the app ended, if it has. It asks the display only once the process has ended.
async fn exit_of(run: &AppRun) -> Result<Option<Exit>> {
    match run.app.exit() {
        Some(_) => run.exit().await,
        None => Ok(None),
    }
}

/// Returns once the app has handled all input, has finished reacting to it, and still runs.
async fn at_rest(check: &Check<'_>) -> Result<()> {
    check.caught_up().await?.wait_for_reaction(false).await?;
    check.caught_up().await?.windows(check.max_wait()).await.map(drop)
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub(crate) struct ExpectExit {
    pub code: Option<i32>,
    pub signal: Option<String>,
}

impl fmt::Display for ExpectExit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.code, &self.signal) {
            (Some(code), _) => write!(f, "exit with code {code}"),
            (None, Some(signal)) => write!(f, "be ended by the signal {}", quote(signal)),
            (None, None) => f.write_str("exit"),
        }
    }
}

impl ExpectExit {
    pub(super) fn validate(&self, negated: bool) -> Result<()> {
        match (self.code, &self.signal) {
            (Some(_), Some(_)) => Err(Error::invalid_input("give code or signal, not both")),
            (Some(_), _) | (_, Some(_)) if negated => Err(Error::invalid_input(
                "a code or signal has no opposite; expect the exit that you want, or no exit at all",
            )),
            _ => Ok(()),
        }
    }

    fn accepts(&self, exit: Exit) -> bool {
        match (exit, self.code, &self.signal) {
            (_, None, None) => true,
            (Exit::Unknown, ..) => false,
            (Exit::Code(code), wanted, _) => wanted == Some(code),
            (Exit::Signal(name), _, wanted) => wanted.as_ref().is_some_and(|wanted| {
                let wanted = wanted.trim().to_uppercase();
                name == wanted || name.strip_prefix("SIG") == Some(&wanted)
            }),
        }
    }

    pub(super) async fn expect(&self, check: &Check<'_>) -> Result<()> {
        if !check.wanted {
            return at_rest(check).await;
        }
        let run = check.cx.session.app_run()?;
        let mut watch = run.watch();
        loop {
            match exit_of(&run).await? {
                // What `stop` or `restart` ended did not end by itself.
                Some(_) if run.stop_requested.load(Ordering::Relaxed) => {
                    return Err(Error::cancelled("the session was stopped or restarted"));
                }
                Some(exit) if self.accepts(exit) => {
                    check.cx.session.accept_exit(&run, check.cx.session.action_cursor());
                    return Ok(());
                }
                Some(exit) => return Err(run.exit_error(exit)),
                None if watch.changed(check.cx.deadline).await => {}
                None => return Err(check.timed_out_since("the app is still running")),
            }
        }
    }
}
