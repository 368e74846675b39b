//! The session handle: its identity, its life from start to close, and its streams.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::stream::BoxStream;

use super::Call;
use super::call::Prepared;
use super::handlers::Handlers;
use crate::expect::{self, Destination, Expectation, Holds, Reporter, Verify};
use crate::op::lifecycle::Restart;
use crate::op::{
    Job, Operation, Options, SessionContext, Start, Stop, check_timeout, events, execute, pictures,
};
use crate::record::Caller;
use crate::runtime::lock;
use crate::session::Settings;
use crate::text::shorten;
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
    evidence: Mutex<Destination>,
    handlers: Arc<Handlers>,
    /// The error of the last typed call, which a test may be returning as it drops the session.
    last_error: Arc<Mutex<Option<Error>>>,
    /// The name of a handle that only looks on. Dropping that leaves the session as it is.
    observer: Option<String>,
}

/// A handle that does not keep its session alive.
pub(super) struct WeakSession(Weak<Owner>);

impl WeakSession {
    pub(super) fn upgrade(&self) -> Option<Session> {
        self.0.upgrade().map(Session)
    }
}

impl Owner {
    fn reporter(&self) -> Reporter {
        Reporter::new(&self.context, &lock(&self.evidence))
    }
}

impl Session {
    pub(crate) fn new(settings: Settings, audit: Option<AuditLog>, evidence: Destination) -> Self {
        let context = Arc::new(SessionContext::new(settings, audit));
        Self::of(context, evidence, None)
    }

    fn of(context: Arc<SessionContext>, evidence: Destination, observer: Option<String>) -> Self {
        let (evidence, (handlers, last_error)) = (Mutex::new(evidence), Default::default());
        Self(Arc::new(Owner { context, evidence, handlers, last_error, observer }))
    }

    /// A handle called `name` that does not keep the app alive, and has no part in its test.
    pub(crate) fn observer(&self, name: String) -> Self {
        Self::of(self.inner().clone(), Destination::Nowhere, Some(name))
    }

    /// Whether the expectation called `name` comes to hold.
    #[track_caller]
    pub(crate) fn holds(&self, name: &str, arguments: serde_json::Value) -> Call<bool> {
        let session = self.inner().clone();
        Call::by_name(name, arguments, |arguments| {
            let (expectation, timeout) = Expectation::from_json(name, arguments, None, false)?;
            Ok(Call::of(name, move |options| async move {
                execute(&session, &Holds(expectation), Options { timeout, ..options }).await
            }))
        })
    }

    /// Turns on the trace that the launch asks for, and the records that a failure's evidence needs.
    pub(crate) fn prepare_trace(&self, file: Option<&Path>, in_memory: bool) -> Result<()> {
        let Owner { context, evidence, .. } = &*self.0;
        let keeps_evidence = !matches!(*lock(evidence), Destination::Nowhere);
        if keeps_evidence || in_memory {
            context.prepare_video()?;
        }
        context.recorder.prepare(file, in_memory, keeps_evidence, context.audit.as_ref())
    }

    pub(crate) fn inner(&self) -> &Arc<SessionContext> {
        &self.0.context
    }

    pub(super) fn handlers(&self) -> &Handlers {
        &self.0.handlers
    }

    /// Has later failures save their evidence in `folder`.
    pub(crate) fn keep_evidence_in(&self, folder: PathBuf) {
        *lock(&self.0.evidence) = Destination::Folder(folder);
    }

    /// The error of the last typed call, if that has failed.
    pub(crate) fn last_error(&self) -> Option<Error> {
        lock(&self.0.last_error).clone()
    }

    /// Waits until the test is resumed, or the session is stopped.
    #[track_caller]
    pub(crate) fn pause(&self, reason: String) -> Call<()> {
        let (session, reason) = (self.inner().clone(), self.redact(&reason));
        let hold = |_| async move {
            let place =
                Caller::current().filter(|it| it.line > 0).map(|caller| format!("at {caller}"));
            let words = [Some(shorten(&reason, 2000)).filter(|it| !it.is_empty()), place];
            session
                .pause
                .hold(&session, Vec::from_iter(words.into_iter().flatten()).join(", "))
                .await;
            Ok(())
        };
        Call::of("pause", hold).keeping(self)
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
        let (last_error, handlers) = (self.0.last_error.clone(), self.0.handlers.clone());
        let owner = WeakSession(Arc::downgrade(&self.0));
        let prepare = |arguments| {
            let Job { step, run } = make(arguments);
            let (name, batch_step) = (step.describe(), Some(step.clone()));
            let work = |options| {
                async move {
                    let result =
                        match handlers.around(&owner, || run(session.clone(), options)).await {
                            // A handler's own call has made its report.
                            Err(error) if error.evidence().is_none() => {
                                Err(reporter.complete(&step, error).await)
                            }
                            result => result,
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
        self.0.observer.as_ref().unwrap_or(&self.inner().settings.name)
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
    pub fn home(&self) -> Option<PathBuf> {
        self.inner().home()
    }

    /// The id of the app's process, as this process numbers it. `None` while none runs, and for
    /// a page or an Android app.
    pub fn pid(&self) -> Option<u32> {
        self.inner().app_run().ok()?.pid()
    }

    /// How long later calls and expectations wait in place of 5 seconds, unless they are given a
    /// [timeout](Call::timeout).
    ///
    /// # Errors
    ///
    /// `invalid_input` for over 24 hours.
    pub fn set_default_timeout(&self, timeout: Duration) -> Result<()> {
        check_timeout(timeout).map(|timeout| self.inner().set_default_timeout(timeout))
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
        self.inner().own_exit()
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
    /// message in the log. `timeout` if a [soft](crate::Expect::soft) expectation has failed. All
    /// are [failed expectations](Error::is_failed_expectation).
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
        self.handlers().clear();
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
        if self.observer.is_some() {
            return;
        }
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
