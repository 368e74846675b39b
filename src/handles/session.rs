//! The session handle: its identity, its life from start to close, and its streams.

use std::fmt;
use std::path::Path;
use std::sync::{Arc, Mutex};

use futures_util::FutureExt;
use futures_util::stream::BoxStream;

use super::Call;
use super::call::Prepared;
use crate::expect::{self, Destination, Reporter, Verify};
use crate::op::lifecycle::Restart;
use crate::op::{Job, Operation, SessionContext, Start, Stop, events, pictures};
use crate::runtime::lock;
use crate::session::Settings;
use crate::{AuditLog, Backend, EndedBy, Error, Event, Exit, Picture, Rect, Result, State};

/// A running app on a display of its own. Made by [`Launch`](crate::Launch).
///
/// Clones share the session, and any number of calls may be under way at once. When the last
/// clone is dropped the app is killed and everything that was started for it is removed;
/// [`close`](Session::close) asks the app first. In a test that cargo or nextest runs, dropping is
/// closing, and panics if that finds a [fault](Session::verify).
///
/// Positions are pixels from the top-left corner of the active window, which follows the app into
/// its dialogs and back.
#[derive(Clone)]
pub struct Session(Arc<Owner>);

/// What the caller's handles share. Calls under way hold only the context, so this is dropped with
/// the last handle, and then ends the session.
struct Owner {
    context: Arc<SessionContext>,
    evidence: Destination,
    /// The error of the last typed call, which a test may be returning as it drops the session.
    last_error: Arc<Mutex<Option<Error>>>,
}

impl Owner {
    fn reporter(&self) -> Reporter {
        Reporter::new(&self.context, &self.evidence)
    }
}

impl Session {
    pub(crate) fn new(settings: Settings, audit: Option<AuditLog>, evidence: Destination) -> Self {
        let context = Arc::new(SessionContext::new(settings, audit));
        Self(Arc::new(Owner { context, evidence, last_error: Arc::default() }))
    }

    /// Turns on the trace that the launch asks for, or that the evidence of a failure needs.
    pub(crate) fn prepare_trace(&self, file: Option<&Path>, in_memory: bool) -> Result<()> {
        let Owner { context, evidence, .. } = &*self.0;
        let keeps_evidence = !matches!(evidence, Destination::Nowhere);
        context.recorder.prepare(file, in_memory, keeps_evidence, context.audit.as_ref())
    }

    pub(crate) fn inner(&self) -> &Arc<SessionContext> {
        &self.0.context
    }

    /// The typed call for `op`.
    #[track_caller]
    pub(super) fn typed<O: Operation>(&self, op: O) -> Call<O::Output, O> {
        self.job(op, Job::of)
    }

    /// The typed call for an operation that has no options of its own.
    #[track_caller]
    pub(super) fn plain<O: Operation>(&self, op: O) -> Call<O::Output> {
        self.typed(op).without_options()
    }

    /// The typed call for an operation that is made from `arguments` once they are final.
    #[track_caller]
    pub(super) fn typed_as<A: Send + 'static, O: Operation>(
        &self,
        arguments: A,
        make: impl FnOnce(A) -> O + Send + 'static,
    ) -> Call<O::Output, A> {
        self.job(arguments, |arguments| Job::of(make(arguments)))
    }

    /// The call that runs a job, and completes the report of its failure.
    #[track_caller]
    pub(super) fn job<A: Send + 'static, T: Send + 'static>(
        &self,
        arguments: A,
        make: impl FnOnce(A) -> Job<T> + Send + 'static,
    ) -> Call<T, A> {
        let (session, reporter) = (self.inner().clone(), self.0.reporter());
        let last_error = self.0.last_error.clone();
        let prepare = |arguments| {
            let Job { step, run } = make(arguments);
            let (name, batch_step) = (step.describe(), Some(step.clone()));
            let work = |options| {
                async move {
                    let result = match run(session, options).await {
                        Ok(output) => Ok(output),
                        Err(error) => Err(reporter.complete(&step, error).await),
                    };
                    *lock(&last_error) = result.as_ref().err().cloned();
                    result
                }
                .boxed()
            };
            Prepared { name, work: Box::new(work), step: batch_step }
        };
        let mut call = Call::new(arguments, prepare).keeping(self);
        call.options.required = true;
        call
    }

    pub(crate) fn is(&self, other: &Session) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// The name that it was launched with.
    pub fn name(&self) -> &str {
        &self.inner().settings.name
    }

    /// The kind of display that it runs on.
    pub fn backend(&self) -> Backend {
        self.inner().settings.backend.desktop.backend
    }

    /// What to know about how the app is run, such as that a browser's own sandbox is off.
    pub fn warning(&self) -> Option<&str> {
        self.inner().settings.backend.warning.get().copied()
    }

    /// The folder that the app has as its home. Unless it [was given](crate::Launch::home), it is
    /// there only from the start until the stop. `None` on Windows, on Android and after `attach`.
    pub fn home(&self) -> Option<std::path::PathBuf> {
        self.inner().home()
    }

    /// What tells its baselines from those of other backends and looks: the `x11.dark` of
    /// `form.x11.dark.png`.
    pub(crate) fn variant(&self) -> String {
        self.inner().settings.backend.desktop.variant()
    }

    /// `text` without whatever has been typed in this session that may be a password.
    pub(crate) fn redact(&self, text: &str) -> String {
        self.inner().recorder.redactor()(text)
    }

    /// Where it is in its life.
    pub fn state(&self) -> State {
        self.inner().state()
    }

    /// A random number for this run of the app, which changes with each start and restart. Keep
    /// it with an [`ElementId`](crate::ElementId) that has to be told from those of other runs.
    pub(crate) fn run_id(&self) -> Option<u32> {
        Some(self.inner().app_run().ok()?.id)
    }

    /// How the app ended, if it ended by itself.
    pub fn exit(&self) -> Option<Exit> {
        self.inner().app_run().ok()?.known_exit()
    }

    /// Builds and launches a session that was [prepared](crate::Launch::prepare), and gives its
    /// window's place on the display.
    #[track_caller]
    pub fn start(&self) -> Call<Rect> {
        self.plain(Start::of(self.inner()))
    }

    /// Builds and launches again with the same settings, keeping the display and the baselines.
    ///
    /// ```no_run
    /// # let app = glass::Launch::new("app").start().run()?;
    /// app.key("ctrl+s").run()?;
    /// app.restart().run()?;
    /// app.locator("textbox").expect().value("Ada").run()?;
    /// # Ok::<(), glass::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`Launch::start`](crate::Launch::start). After `build_failed` the old app is still
    /// running.
    #[track_caller]
    pub fn restart(&self) -> Call<Rect> {
        self.plain(Restart {})
    }

    /// Asks the app's windows to close, then signals it, then kills it, and removes all that was
    /// started for it. Its [logs](Session::logs) stay readable, and its faults are left
    /// for [`verify`](Session::verify).
    #[track_caller]
    pub fn stop(&self) -> Call<EndedBy> {
        self.plain(Stop {}).map(|stopped| stopped.ended_by)
    }

    /// Checks that the app has not crashed, exited with an error or had an uncaught exception.
    ///
    /// It first lets the app handle its input and go quiet. Runs that [`restart`](Self::restart)
    /// or [`stop`](Self::stop) have ended count too. Each fault is reported once.
    ///
    /// # Errors
    ///
    /// `app_exited`, unless an [expectation](crate::Expect::exit) has accepted that exit.
    /// `uncaught_exception`, unless a wait or an [expectation](crate::Expect::log) has found its
    /// message in the log. Both are [failed expectations](Error::is_failed_expectation).
    #[track_caller]
    pub fn verify(&self) -> Call<()> {
        self.plain(Verify {})
    }

    /// Ends a test: [stops](Self::stop) the session and [verifies](Self::verify) the app, up to
    /// and including its way out.
    ///
    /// ```no_run
    /// let app = glass::Launch::new("app").start().run()?;
    /// app.key("ctrl+s").run()?;
    /// app.close().run()?;
    /// # Ok::<(), glass::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of `verify`. The session is stopped all the same.
    #[track_caller]
    pub fn close(&self) -> Call<()> {
        let reporter = self.0.reporter();
        Call::of("close", |options| expect::close(reporter, options)).keeping(self)
    }

    /// What happens from now on: changes of state, actions by any caller, and log lines.
    ///
    /// The stream has to be polled within a tokio runtime. It never holds up the session and does
    /// not keep it alive: it ends when the last handle is dropped.
    pub fn events(&self) -> BoxStream<'static, Event> {
        events::stream(self.inner().clone(), Arc::downgrade(&self.0) as _)
    }

    /// What the app shows now, and then each time that it shows something else, across restarts.
    ///
    /// A picture is only taken when the stream is polled, so a slow reader skips some and holds
    /// nothing up. Watching sends the app nothing, and is in no trace, audit log or exported test.
    /// The stream does not keep the session alive: it ends when the last handle is dropped.
    ///
    /// ```no_run
    /// # use futures_util::StreamExt;
    /// # async fn watch(app: glass::Session) -> glass::Result<()> {
    /// let mut pictures = app.pictures();
    /// while let Some(picture) = pictures.next().await {
    ///     if let Some(screenshot) = picture.screenshot {
    ///         screenshot.save("latest.png")?;
    ///     }
    /// }
    /// # Ok(()) }
    /// ```
    pub fn pictures(&self) -> BoxStream<'static, Picture> {
        pictures::stream(self.inner().clone(), Arc::downgrade(&self.0) as _)
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        let fault = if std::thread::panicking() {
            expect::report_panic(self.reporter());
            None
        } else {
            let last_error = lock(&self.last_error).take();
            expect::close_in_test(self.reporter(), last_error)
        };
        self.context.abandon();
        if let Some(report) = fault {
            panic!("{report}");
        }
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session").field("name", &self.name()).field("state", &self.state()).finish()
    }
}
