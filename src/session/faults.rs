//! The app's faults, which fail a test: a bad exit, an uncaught exception, or a soft expectation.

use std::sync::atomic::Ordering;

use super::{AppRun, SessionState, State};
use crate::runtime::lock;
use crate::{EndedBy, Error, Exit, Result};

/// How many uncaught exceptions an error shows.
const MAX_SHOWN: usize = 3;
const MAX_DEFERRED_SHOWN: usize = 50;

impl AppRun {
    /// Whether an exit is the app's fault, given how it came about.
    pub(crate) fn is_failure(&self, exit: Exit, ended_by: EndedBy) -> bool {
        match (ended_by, exit) {
            (EndedBy::Kill | EndedBy::Detached, _) | (_, Exit::Code(0) | Exit::Unknown) => false,
            (EndedBy::Exited, _) => true,
            // A dialog that is closed answers Cancel.
            (EndedBy::Close, _) => exit != Exit::Code(1),
            (EndedBy::Term, Exit::Code(_)) => false,
            (EndedBy::Term, Exit::Signal(name)) => {
                matches!(name, "SIGSEGV" | "SIGBUS" | "SIGILL" | "SIGFPE" | "SIGABRT")
            }
        }
    }
}

impl SessionState {
    /// How the app ended, if it ended by itself. A stop does not forget that.
    pub(crate) fn own_exit(&self) -> Option<Exit> {
        match self.app_run() {
            Ok(run) => run.known_exit(),
            Err(_) => lock(&self.last_exit).filter(|_| self.state() == State::Stopped),
        }
    }

    /// Notes how a run has ended, unless its exit has already been accepted or noted.
    pub(super) fn record_exit(&self, run: &AppRun, exit: Option<Exit>, ended_by: EndedBy) {
        *lock(&self.last_exit) = exit.filter(|_| ended_by == EndedBy::Exited);
        let is_new = !run.exit_is_recorded.swap(true, Ordering::Relaxed);
        let Some(exit) = exit.filter(|exit| is_new && run.is_failure(*exit, ended_by)) else {
            return;
        };
        let message = match ended_by {
            EndedBy::Exited => {
                format!("the app has ended with {exit}; if it should, expect its exit")
            }
            _ => format!("the app ended with {exit} while it was closing"),
        };
        let error = Error::app_exited(message).with_exit(exit).with_app_text(run.last_lines());
        lock(&self.bad_exit).get_or_insert(error);
    }

    /// Accepts the end of a run as expected. After a failure, also accepts what the app printed of
    /// it from `cursor` on.
    pub(crate) fn accept_exit(&self, run: &AppRun, cursor: u64) {
        run.exit_is_recorded.store(true, Ordering::Relaxed);
        if run.known_exit() != Some(Exit::Code(0)) {
            self.logs.uncaught(|uncaught| uncaught.accept_since(cursor));
        }
    }

    /// Keeps the report of a soft expectation that has failed, for the end of the test.
    pub(crate) fn defer_failure(&self, report: String) {
        lock(&self.soft_failures).push(report);
    }

    /// Fails with the faults that are known and have been neither expected nor reported.
    pub(crate) fn take_faults(&self) -> Result<()> {
        let deferred = std::mem::take(&mut *lock(&self.soft_failures));
        let error = match (self.take_own_faults(), deferred.len()) {
            (own, 0) => return own,
            (Err(error), _) => error,
            (Ok(()), 1) => Error::timeout("an expectation has failed earlier in the test"),
            (Ok(()), count) => {
                Error::timeout(format!("{count} expectations have failed earlier in the test"))
            }
        };
        let reports = deferred.iter().take(MAX_DEFERRED_SHOWN);
        Err(error.with_app_text(reports.flat_map(|report| report.lines().map(String::from))))
    }

    fn take_own_faults(&self) -> Result<()> {
        if let Ok(run) = self.app_run()
            && let Some(exit) = run.known_exit()
            && !run.stop_requested.load(Ordering::Relaxed)
        {
            self.record_exit(&run, Some(exit), EndedBy::Exited);
        }
        let reports = self.logs.uncaught(|uncaught| uncaught.take());
        let what = match (lock(&self.bad_exit).take(), reports.len()) {
            (Some(error), _) => return Err(error),
            (None, 0) => return Ok(()),
            (None, 1) => "an uncaught exception or panic".to_owned(),
            (None, count) => format!("{count} uncaught exceptions or panics"),
        };
        let message =
            format!("the app has had {what}; if it should, expect the message in its log");
        Err(Error::uncaught_exception(message)
            .with_app_text(reports.into_iter().take(MAX_SHOWN).flatten()))
    }
}
