//! The one path that every call takes: validate, reserve an audit record, run under a deadline.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::BoxFuture;
use futures_util::{FutureExt, TryFutureExt};
use serde_json::Value;
use tokio::time::{Instant, timeout};

use super::announce::Announcement;
use super::events::Announcer;
use super::pause::Pause;
use super::video::VideoRecorder;
use super::{DEFAULT_TIMEOUT, Kind, Operation, Options, Triggers};
use crate::input::Delivery;
use crate::record::{CallInfo, CallRecorder, Caller, Command, Content, Entry, Recorder};
use crate::session::SessionState;
use crate::session::Settings;
use crate::thread_safety::send_and_sync;
use crate::{AuditLog, Delivered, Error, ErrorCode, Observe, Reply, Result};

const MAX_TIMEOUT: Duration = Duration::from_secs(24 * 60 * 60);
/// How many slow looks at the app a call has room for: in its default timeout, and after any.
const LOOKS_IN_TIME: u32 = 2;
const LOOKS_IN_OVERTIME: u32 = 4;

/// A session as operations see it: its state, to which it dereferences, and all that observes its
/// calls.
pub(crate) struct SessionContext {
    state: Arc<SessionState>,
    pub recorder: Arc<Recorder>,
    pub audit: Option<AuditLog>,
    pub announcer: Announcer,
    pub pause: Pause,
    pub(super) video: VideoRecorder,
    /// Tells it from any other session of this process, also from one of the same name.
    pub serial: u64,
    /// Whether an action has reached the app since its launch.
    pub is_used: AtomicBool,
    /// Whether the app's reaction to the last launch or action has been waited out.
    pub has_settled: AtomicBool,
    /// Whether the last launch has failed.
    pub failed_to_start: AtomicBool,
}

send_and_sync!(SessionContext {
    state,
    recorder,
    audit,
    announcer,
    pause,
    video,
    serial,
    is_used,
    has_settled,
    failed_to_start
});

impl SessionContext {
    pub(crate) fn new(settings: Settings, audit: Option<AuditLog>) -> Self {
        let state = Arc::new(SessionState::new(settings));
        let recorder = Arc::new(Recorder::new(state.clone()));
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let (announcer, pause, video, is_used, has_settled, failed_to_start) = Default::default();
        let serial = COUNT.fetch_add(1, Ordering::Relaxed) + 1;
        Self {
            state,
            recorder,
            audit,
            announcer,
            pause,
            video,
            serial,
            is_used,
            has_settled,
            failed_to_start,
        }
    }
}

impl std::ops::Deref for SessionContext {
    type Target = Arc<SessionState>;

    fn deref(&self) -> &Self::Target {
        &self.state
    }
}

/// What one call of an operation has to work with.
pub(crate) struct Context<'a> {
    pub session: &'a Arc<SessionContext>,
    pub options: Options,
    pub timeout: Duration,
    pub began: Instant,
    /// When to stop waiting. The operation is dropped if it also outruns its overtime.
    pub deadline: Instant,
    pub delivery: Delivery,
    pub call_recorder: CallRecorder,
    secret: AtomicBool,
    unseen: AtomicBool,
}

send_and_sync!(Context<'_> {
    session,
    options,
    timeout,
    began,
    deadline,
    delivery,
    call_recorder,
    secret,
    unseen,
});

impl Context<'_> {
    /// Says whether the content may be a password, of which the audit log keeps nothing.
    pub(crate) fn set_secret(&self, secret: bool) {
        self.secret.store(secret, Ordering::Relaxed);
    }

    /// Says that the content goes to no field in the tree, so that it may be a password too.
    pub(super) fn set_unseen(&self) {
        self.unseen.store(true, Ordering::Relaxed);
        self.call_recorder.set_unseen();
    }

    pub(super) fn is_secret(&self) -> bool {
        self.secret.load(Ordering::Relaxed)
    }

    pub(crate) fn elapsed_ms(&self) -> u64 {
        super::millis(self.began.elapsed())
    }
}

pub(crate) fn check_timeout(timeout: Duration) -> Result<Duration> {
    if timeout > MAX_TIMEOUT {
        return Err(Error::invalid_input("the timeout is over the limit of 24 hours"));
    }
    Ok(timeout)
}

/// Runs an operation. No input reaches an app in any other way.
pub(crate) async fn execute<O: Operation>(
    session: &Arc<SessionContext>,
    op: &O,
    options: Options,
) -> Result<O::Output> {
    let triggers = Triggers::take();
    let is_step = op.actuates() || matches!(O::KIND, Kind::Wait | Kind::Batch);
    if let Some(caller) = Caller::current()
        && triggers.is_some()
        && is_step
        && session.pause.is_stepping()
    {
        let step = session.recorder.redactor()(&op.describe());
        session.pause.hold(session, format!("before {step}, at {caller}")).await;
    }
    let is_handled = (is_step || op.target().is_some()) && O::KIND != Kind::Lifecycle;
    let triggers = triggers.filter(|_| is_handled).unwrap_or_default();
    session.settings.overrides.during_task(perform(session, op, options, triggers)).await
}

/// How long an operation may wait if its caller does not say.
fn usual_timeout<O: Operation>(session: &SessionState, op: &O) -> Duration {
    match (session.default_timeout(), op.timeout()) {
        (Some(default), own) if O::KIND == Kind::Batch => own + default.saturating_mul(op.calls()),
        (Some(default), DEFAULT_TIMEOUT) => default,
        (_, own) => own,
    }
}

/// The error for a trigger that shows while the call has yet to send input. Else it never ends.
async fn interruption(cx: &Context<'_>, triggers: &Triggers) -> Error {
    match triggers.sight(cx.session, Some(cx.deadline)).await {
        Some(error) if cx.delivery.get() == Delivered::None => error,
        _ => std::future::pending().await,
    }
}

async fn perform<O: Operation>(
    session: &Arc<SessionContext>,
    op: &O,
    options: Options,
    triggers: Triggers,
) -> Result<O::Output> {
    let began = Instant::now();
    let lag = session.settings.backend.timing.lag.saturating_mul(op.calls());
    let limit = options.timeout.unwrap_or_else(|| usual_timeout(session, op) + lag * LOOKS_IN_TIME);
    let delivery = Delivery::new();
    let cx = Context {
        session,
        options,
        timeout: limit,
        began,
        deadline: began + limit.min(MAX_TIMEOUT),
        call_recorder: CallRecorder::new(&session.recorder, &delivery),
        delivery,
        secret: AtomicBool::new(false),
        unseen: AtomicBool::new(false),
    };
    let sends_input = matches!(O::KIND, Kind::Action | Kind::Batch);
    let annotate = |error: Error| match sends_input {
        true => error.with_delivered(cx.delivery.get()),
        false => error,
    };

    options.timeout.map(check_timeout).transpose().map_err(annotate)?;
    op.validate().map_err(annotate)?;
    if let Some(error) = triggers.sight(session, None).boxed().await {
        return Err(annotate(error));
    }
    let mut record = AuditRecord::reserve(op, &cx).map_err(annotate)?;
    if op.actuates() || O::KIND == Kind::Wait {
        cx.call_recorder.open(call_info(op, options)).await;
    }
    if op.actuates() || !matches!(O::KIND, Kind::Read | Kind::Wait) {
        session.has_settled.store(false, Ordering::Relaxed);
    }
    let mut announcement = Announcement::of(op, &cx);
    let run = session.app_run().ok();
    let _css = run.and_then(|run| Some(run.answer_css(&op.target()?.parse().ok()?)));
    let stops = session.stops();
    let overtime = op.overtime() + lag * LOOKS_IN_OVERTIME;
    let run = async {
        tokio::select! {
            biased;
            result = op.run(&cx) => result,
            // A batch that has begun cannot be made again.
            error = interruption(&cx, &triggers).boxed(), if O::KIND != Kind::Batch => Err(error),
        }
    };
    let result = timeout(limit + overtime, run).await.unwrap_or_else(|_| {
        let waited = began.elapsed();
        Err(Error::timeout(format!(
            "timed out after {waited:.1?}: the app or its display is not responding"
        )))
    });
    let was_stopped = O::KIND != Kind::Lifecycle && stops.has_changed().unwrap_or(true);
    let result = match result {
        // A stop takes the windows, the display, the buses and the pages away, which is no fault of theirs.
        Err(error)
            if was_stopped
                && matches!(
                    error.code(),
                    ErrorCode::BackendFailed | ErrorCode::Stale | ErrorCode::NotFound
                ) =>
        {
            let name = &session.settings.name;
            Err(Error::no_session(format!("session {name:?} was stopped during the call")))
        }
        Err(error) if cx.delivery.get() != Delivered::None => Err(cx.with_traceback(error).await),
        result => result,
    };
    let result = result.map_err(|error| annotate(blame_lost_service(session, error)));
    if O::KIND == Kind::Action
        && op.actuates()
        && (result.is_ok() || cx.delivery.get() != Delivered::None)
    {
        session.is_used.store(true, Ordering::Relaxed);
    }
    record.write(result.as_ref().map(drop));
    announcement.make(&result);
    let last_seen = result.as_ref().map(O::last_seen).unwrap_or_default().to_vec();
    cx.call_recorder.close(result.as_ref().map(O::matched), last_seen, cx.is_secret()).await;
    let error = match result {
        Ok(output) if options.required && !O::matched(&output) => unmatched(op, &output, &cx),
        Ok(output) => return Ok(output),
        Err(error) => error,
    };
    Err(error.redacted(session.recorder.redactor()))
}

fn call_info<O: Operation>(op: &O, options: Options) -> CallInfo {
    let content = op.content();
    let mut args = arguments_of(op);
    args.retain(|_, value| value.as_array().is_none_or(|items| !items.is_empty()));
    if content.is_some() {
        args.retain(|name, _| !O::CONTENT_ARGUMENTS.contains(&name.as_str()));
    }
    CallInfo {
        name: O::NAME,
        kind: O::KIND,
        title: op.describe(),
        args,
        target: op.target().and_then(|target| target.parse().ok()),
        content_argument: O::CONTENT_ARGUMENTS.first().copied().filter(|_| content.is_some()),
        content,
        timeout: options.timeout,
        recording: op.recording(),
        is_observed: options.observe != Observe::None,
    }
}

/// The JSON arguments of `op` that are set.
pub(super) fn arguments_of(op: &impl serde::Serialize) -> serde_json::Map<String, Value> {
    let Ok(Value::Object(mut arguments)) = serde_json::to_value(op) else {
        return serde_json::Map::new();
    };
    arguments.retain(|_, value| !value.is_null());
    arguments
}

/// The error of a required wait that did not match.
fn unmatched<O: Operation>(op: &O, output: &O::Output, cx: &Context<'_>) -> Error {
    match cx.session.app_run().map(|run| run.known_exit().map(|exit| run.exit_error(exit))) {
        Ok(Some(error)) | Err(error) => error,
        Ok(None) => {
            Error::timeout(format!("timed out after {:?}: {}", cx.timeout, op.shortfall(output)))
                .with_app_text(O::last_seen(output).iter().cloned())
        }
    }
}

/// Names a display or bus that has died as the cause of `error`. Without those, a healthy app
/// seems to hang or to have no tree.
fn blame_lost_service(session: &SessionState, error: Error) -> Error {
    if !matches!(error.code(), ErrorCode::Timeout | ErrorCode::NoAccessibility) {
        return error;
    }
    match session.app_run().and_then(|run| run.scope()).ok().and_then(|scope| scope.lost_service())
    {
        // A batch's step has said so already.
        Some(lost) if !error.message().contains(&lost) => {
            error.context(format!("{lost}, so restart the session"))
        }
        _ => error,
    }
}

/// The audit record of an actuation that is under way.
///
/// If it is dropped before `write`, the call is recorded as cancelled.
struct AuditRecord<'a> {
    pending: Option<(&'a AuditLog, Entry)>,
    cx: &'a Context<'a>,
}

impl<'a> AuditRecord<'a> {
    fn reserve<O: Operation>(op: &O, cx: &'a Context<'a>) -> Result<Self> {
        let Some(log) = cx.session.audit.as_ref().filter(|_| op.actuates()) else {
            return Ok(Self { pending: None, cx });
        };
        let mut args = arguments_of(op);
        let content = op.content();
        let withheld = if content.is_some() { O::CONTENT_ARGUMENTS } else { &[] };
        args.retain(|name, _| !withheld.contains(&name.as_str()));
        let entry = Entry {
            session: cx.session.settings.name.clone(),
            action: O::NAME,
            target: op.target(),
            args: Value::Object(args),
            content,
        };
        log.reserve(&entry)?;
        Ok(Self { pending: Some((log, entry)), cx })
    }

    fn write(&mut self, result: Result<(), &Error>) {
        if let Some((log, mut entry)) = self.pending.take() {
            if self.cx.is_secret() || (self.cx.unseen.load(Ordering::Relaxed) && !log.keeps_all()) {
                entry.content = entry.content.map(|_| Content::Secret);
            }
            log.write(entry, result);
        }
    }
}

impl Drop for AuditRecord<'_> {
    fn drop(&mut self) {
        if self.pending.is_some() {
            let cancelled = Error::cancelled("the call was cancelled");
            self.write(Err(&cancelled.with_delivered(self.cx.delivery.get())));
        }
    }
}

/// An operation of any type with its options, which is answered with a [`Reply`]. A batch is made
/// of these.
#[derive(Clone)]
pub(crate) struct Invocation {
    pub name: &'static str,
    pub kind: Kind,
    pub options: Options,
    op: Arc<dyn AnyOperation>,
}

impl Invocation {
    pub(crate) fn new<O: Operation>(op: Arc<O>) -> Self {
        Self { name: O::NAME, kind: O::KIND, options: Options::default(), op }
    }

    pub(crate) fn with_options(self, options: Options) -> Self {
        Self { options, ..self }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        self.options.timeout.map(check_timeout).transpose()?;
        self.op.check().map_err(|error| match self.kind {
            Kind::Action | Kind::Batch => error.with_delivered(Delivered::None),
            _ => error,
        })
    }

    pub(crate) fn describe(&self) -> String {
        self.op.title()
    }

    pub(crate) fn target(&self) -> Option<String> {
        self.op.selector()
    }

    /// The line that repeats it in a test, with its target as it was given.
    pub(crate) fn command(&self) -> Option<Command> {
        Some(self.op.line()?.on(self.target().and_then(|target| target.parse().ok())))
    }

    /// The longest that it can take.
    pub(crate) fn duration(&self) -> Duration {
        self.op.duration(self.options)
    }

    pub(crate) async fn execute(&self, session: &Arc<SessionContext>) -> Result<Reply> {
        self.op.answer(session, self.options).await
    }
}

/// An operation of any type that gives a `T`.
pub(crate) struct Job<T> {
    /// The same operation, answered with a reply.
    pub step: Invocation,
    pub run: Box<Run<T>>,
}

type Run<T> = dyn Fn(Arc<SessionContext>, Options) -> BoxFuture<'static, Result<T>> + Send + Sync;

impl<T: Send + 'static> Job<T> {
    pub(crate) fn of<O: Operation<Output = T>>(op: O) -> Self {
        let op = Arc::new(op);
        let step = Invocation::new(op.clone());
        let run = move |session, options| {
            let op = op.clone();
            async move { execute(&session, &*op, options).await }.boxed()
        };
        Self { step, run: Box::new(run) }
    }

    pub(super) fn map<U: 'static>(self, convert: fn(T) -> U) -> Job<U> {
        let Self { step, run } = self;
        Job {
            step,
            run: Box::new(move |session, options| run(session, options).map_ok(convert).boxed()),
        }
    }
}

/// An [`Operation`] as a trait object.
#[async_trait]
trait AnyOperation: Send + Sync {
    fn check(&self) -> Result<()>;
    fn title(&self) -> String;
    fn selector(&self) -> Option<String>;
    fn line(&self) -> Option<Command>;
    fn duration(&self, options: Options) -> Duration;
    async fn answer(&self, session: &Arc<SessionContext>, options: Options) -> Result<Reply>;
}

#[async_trait]
impl<O: Operation> AnyOperation for O {
    fn check(&self) -> Result<()> {
        self.validate()
    }

    fn title(&self) -> String {
        self.describe()
    }

    fn selector(&self) -> Option<String> {
        self.target()
    }

    fn line(&self) -> Option<Command> {
        self.recording().command
    }

    fn duration(&self, options: Options) -> Duration {
        options.timeout.unwrap_or_else(|| self.timeout()).min(MAX_TIMEOUT) + self.overtime()
    }

    async fn answer(&self, session: &Arc<SessionContext>, options: Options) -> Result<Reply> {
        self.reply(execute(session, self, options).await?).await
    }
}
