//! The one path that every call takes: validate, reserve an audit record, run under a deadline.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use async_trait::async_trait;
use serde_json::Value;
use tokio::time::{Instant, timeout};

use super::announce::Announcement;
use super::{Kind, Operation, Options};
use crate::input::Delivery;
use crate::record::{CallRecorder, Content, Entry, Recorder};
use crate::session::SessionState;
use crate::{AuditLog, Delivered, Error, ErrorCode, Reply, Result};

const MAX_TIMEOUT: Duration = Duration::from_secs(24 * 60 * 60);
/// How many slow looks at the app a call has room for: in its default timeout, and after any.
const LOOKS_IN_TIME: u32 = 2;
const LOOKS_IN_OVERTIME: u32 = 4;

/// What an operation has to work with.
pub(crate) struct Context<'a> {
    pub session: &'a Arc<SessionState>,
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

impl Context<'_> {
    /// Says whether the content may be a password, of which the audit log keeps nothing.
    pub(crate) fn set_secret(&self, secret: bool) {
        self.secret.store(secret, Ordering::Relaxed);
    }

    /// Says that the content goes to no field in the tree, so that it may be a password too.
    pub(super) fn set_unseen(&self) {
        self.unseen.store(true, Ordering::Relaxed);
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

pub(crate) async fn execute<O: Operation>(
    session: &Arc<SessionState>,
    op: &O,
    options: Options,
) -> Result<O::Output> {
    session.settings.overrides.during_task(perform(session, op, options)).await
}

async fn perform<O: Operation>(
    session: &Arc<SessionState>,
    op: &O,
    options: Options,
) -> Result<O::Output> {
    let began = Instant::now();
    let lag = session.settings.desktop.backend.lag().saturating_mul(op.calls());
    let limit = options.timeout.unwrap_or_else(|| op.timeout() + lag * LOOKS_IN_TIME);
    let delivery = Delivery::new();
    let cx = Context {
        session,
        options,
        timeout: limit,
        began,
        deadline: began + limit.min(MAX_TIMEOUT),
        call_recorder: CallRecorder::new(session, &delivery),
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
    let mut record = Record::reserve(op, &cx).map_err(annotate)?;
    cx.call_recorder.open(op, options).await;
    let mut announcement = Announcement::of(op, &cx);
    let run = session.app_run().ok().filter(|run| run.app.pages().is_some());
    let _css = run.and_then(|run| Some(run.answer_css(&op.target()?.parse().ok()?)));
    let stops = session.stops();
    let overtime = op.overtime() + lag * LOOKS_IN_OVERTIME;
    let result = timeout(limit + overtime, op.run(&cx)).await.unwrap_or_else(|_| {
        let waited = began.elapsed();
        Err(Error::timeout(format!(
            "timed out after {waited:.1?}: the app or its display is not responding"
        )))
    });
    let was_stopped = O::KIND != Kind::Lifecycle && stops.has_changed().unwrap_or(true);
    let result = match result {
        // A stop takes the display, the buses and the pages away, which is no fault of theirs.
        Err(error)
            if was_stopped
                && matches!(error.code(), ErrorCode::BackendFailed | ErrorCode::Stale) =>
        {
            let name = &session.settings.name;
            Err(Error::no_session(format!("session {name:?} was stopped during the call")))
        }
        Err(error) if cx.delivery.get() != Delivered::None => Err(cx.with_traceback(error).await),
        result => result,
    };
    let result = result.map_err(|error| annotate(blame_lost_service(session, error)));
    record.write(result.as_ref().map(drop));
    announcement.make(&result);
    let last_seen = result.as_ref().map(O::last_seen).unwrap_or_default().to_vec();
    cx.call_recorder.close(result.as_ref().map(O::matched), last_seen, cx.is_secret()).await;
    let error = match result {
        Ok(output) if options.required && !O::matched(&output) => unmatched(op, &output, &cx),
        Ok(output) => return Ok(output),
        Err(error) => error,
    };
    Err(error.redacted(Recorder::redactor(session)))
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

/// Without its display or a bus, a healthy app seems to hang or to have no tree.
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

/// An actuation's audit record. One that is dropped unwritten says that the call was cancelled.
struct Record<'a> {
    pending: Option<(&'a AuditLog, Entry)>,
    cx: &'a Context<'a>,
}

impl<'a> Record<'a> {
    fn reserve<O: Operation>(op: &O, cx: &'a Context<'a>) -> Result<Self> {
        let Some(log) = cx.session.settings.audit.as_ref().filter(|_| op.actuates()) else {
            return Ok(Self { pending: None, cx });
        };
        let mut args = match serde_json::to_value(op) {
            Ok(Value::Object(args)) => args,
            _ => serde_json::Map::new(),
        };
        let content = op.content();
        let withheld = if content.is_some() { O::CONTENT_ARGUMENTS } else { &[] };
        args.retain(|name, value| !value.is_null() && !withheld.contains(&name.as_str()));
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

impl Drop for Record<'_> {
    fn drop(&mut self) {
        if self.pending.is_some() {
            let cancelled = Error::cancelled("the call was cancelled");
            self.write(Err(&cancelled.with_delivered(self.cx.delivery.get())));
        }
    }
}

/// Any operation with its options, answered as JSON callers want it.
#[derive(Clone)]
pub(crate) struct Step {
    pub name: &'static str,
    pub kind: Kind,
    pub options: Options,
    op: Arc<dyn AnyOperation>,
}

impl Step {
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

    /// The longest that it can take.
    pub(crate) fn duration(&self) -> Duration {
        self.op.duration(self.options)
    }

    pub(crate) async fn execute(&self, session: &Arc<SessionState>) -> Result<Reply> {
        self.op.answer(session, self.options).await
    }
}

#[async_trait]
trait AnyOperation: Send + Sync {
    fn check(&self) -> Result<()>;
    fn duration(&self, options: Options) -> Duration;
    async fn answer(&self, session: &Arc<SessionState>, options: Options) -> Result<Reply>;
}

#[async_trait]
impl<O: Operation> AnyOperation for O {
    fn check(&self) -> Result<()> {
        self.validate()
    }

    fn duration(&self, options: Options) -> Duration {
        options.timeout.unwrap_or_else(|| self.timeout()).min(MAX_TIMEOUT) + self.overtime()
    }

    async fn answer(&self, session: &Arc<SessionState>, options: Options) -> Result<Reply> {
        self.reply(execute(session, self, options).await?).await
    }
}
