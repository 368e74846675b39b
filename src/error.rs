//! The one error type.

use std::any::Any;
use std::fmt;
use std::panic::{Location, RefUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Exit;
use crate::thread_safety::send_and_sync;

/// The result of any glass call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

macro_rules! error_codes {
    ($($(#[$doc:meta])* $variant:ident => $name:ident,)*) => {
        /// The stable kind of an [`Error`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        #[non_exhaustive]
        pub enum ErrorCode {
            $($(#[$doc])* $variant,)*
        }

        impl ErrorCode {
            /// The code as every adapter spells it, such as `not_found`.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($name),)*
                }
            }
        }

        impl Error {
            $(pub(crate) fn $name(message: impl Into<String>) -> Self {
                Self::new(ErrorCode::$variant, message)
            })*
        }
    };
}

error_codes! {
    /// An argument is wrong or past a limit, and nothing was done; or the app refused a value.
    InvalidInput => invalid_input,
    /// The session does not exist or was stopped.
    NoSession => no_session,
    /// The build command failed.
    BuildFailed => build_failed,
    /// The app could not be started, or showed no window.
    LaunchFailed => launch_failed,
    /// The app is no longer running.
    AppExited => app_exited,
    /// The app has printed an uncaught exception or a panic, or its page has thrown one.
    UncaughtException => uncaught_exception,
    /// No element, window or baseline matches.
    NotFound => not_found,
    /// Several elements match where one is needed.
    Ambiguous => ambiguous,
    /// The element is gone, or the tree is newer than the expected revision.
    Stale => stale,
    /// The deadline passed.
    Timeout => timeout,
    /// The caller gave up on the call.
    Cancelled => cancelled,
    /// The backend or the element cannot do this.
    Unsupported => unsupported,
    /// The app offers no accessibility tree.
    NoAccessibility => no_accessibility,
    /// A program that glass needs is missing or does not work.
    MissingDependency => missing_dependency,
    /// The operator's settings forbid this.
    Denied => denied,
    /// The display, a bus or the system failed.
    BackendFailed => backend_failed,
}

/// How much of a failed action's input reached the app.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Delivered {
    /// Nothing was sent, so the action is safe to repeat.
    None,
    /// The input stopped part way.
    Partial,
    /// All input was sent; what failed came afterwards.
    All,
}

/// The error of any glass call. `Debug` and `Display` both print the whole report.
///
/// Match on its [`code`](Self::code), which is stable.
///
/// ```no_run
/// use glass::{ErrorCode, Role};
///
/// # let app = glass::Launch::new("app").start().run()?;
/// match app.get_by_role(Role::Button, "Skip").click().run() {
///     Ok(_) => println!("skipped the tour"),
///     Err(error) if error.code() == ErrorCode::NotFound => println!("there was no tour"),
///     Err(error) => return Err(error),
/// }
/// # Ok::<(), glass::Error>(())
/// ```
#[derive(Clone, Serialize, schemars::JsonSchema)]
#[schemars(transparent)]
pub struct Error(Box<Report>);

/// The contents of an [`Error`], boxed to keep results small.
#[derive(Clone, Serialize, schemars::JsonSchema)]
#[schemars(inline)]
struct Report {
    #[schemars(with = "String")]
    code: ErrorCode,
    message: String,
    app_text: Vec<String>,
    delivered: Option<Delivered>,
    exit: Option<Exit>,
    step: Option<usize>,
    /// Which of the call's `handlers` has to run before the call is made again.
    #[serde(skip_serializing_if = "Option::is_none")]
    handler: Option<usize>,
    call: Option<String>,
    #[serde(skip)]
    caller: Option<&'static Location<'static>>,
    failed_expectation: bool,
    last_log: Vec<String>,
    #[serde(skip)]
    attachments: Option<Arc<dyn Attachment>>,
    #[serde(serialize_with = "lossy")]
    evidence: Option<PathBuf>,
}

send_and_sync!(Report {
    code,
    message,
    app_text,
    delivered,
    exit,
    step,
    handler,
    call,
    caller,
    failed_expectation,
    last_log,
    attachments,
    evidence,
});

/// Data that an error carries for whoever reports it, such as pictures.
pub(crate) trait Attachment: Any + Send + Sync + RefUnwindSafe {}

impl<T: Any + Send + Sync + RefUnwindSafe> Attachment for T {}

fn lossy<S: serde::Serializer>(path: &Option<PathBuf>, serializer: S) -> Result<S::Ok, S::Error> {
    path.as_deref().map(Path::to_string_lossy).serialize(serializer)
}

impl Error {
    /// An error whose `message` gives the cause and, where there is one, the remedy.
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self(Box::new(Report {
            code,
            message: message.into(),
            app_text: Vec::new(),
            delivered: None,
            exit: None,
            step: None,
            handler: None,
            call: None,
            caller: None,
            failed_expectation: false,
            last_log: Vec::new(),
            attachments: None,
            evidence: None,
        }))
    }

    /// The kind of failure.
    pub fn code(&self) -> ErrorCode {
        self.0.code
    }

    /// The cause and remedy, in glass's own words.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Lines that come from the app or its build and are not to be trusted: logs, candidates.
    pub fn app_text(&self) -> &[String] {
        &self.0.app_text
    }

    /// How much of its input a failed action had sent. `None` for other calls.
    pub fn delivered(&self) -> Option<Delivered> {
        self.0.delivered
    }

    /// How the app or its build ended, if that is the cause.
    pub fn exit(&self) -> Option<Exit> {
        self.0.exit
    }

    /// The index of the step that failed, if the call was a batch.
    pub fn step(&self) -> Option<usize> {
        self.0.step
    }

    /// The folder that holds a screenshot and outline of the failure, if they were saved.
    pub fn evidence(&self) -> Option<&Path> {
        self.0.evidence.as_deref()
    }

    /// Whether an [expectation](crate::Expect) did not hold, as opposed to a call that could not
    /// be made. The [`code`](Self::code) says why it did not.
    pub fn is_failed_expectation(&self) -> bool {
        self.0.failed_expectation
    }

    /// The app's last log lines, each after its stream's name, for a failed expectation or action.
    /// An `app_exited` has them in [`app_text`](Self::app_text).
    pub fn last_log(&self) -> &[String] {
        &self.0.last_log
    }

    pub(crate) fn failing_expectation(mut self) -> Self {
        self.0.failed_expectation = true;
        self
    }

    pub(crate) fn with_last_log(mut self, lines: Vec<String>) -> Self {
        self.0.last_log = lines;
        self
    }

    pub(crate) fn with_attachments(mut self, attachments: impl Attachment) -> Self {
        self.0.attachments = Some(Arc::new(attachments));
        self
    }

    pub(crate) fn take_attachments<T: Attachment + Clone>(&mut self) -> Option<T> {
        let attachments: Arc<dyn Any + Send + Sync> = self.0.attachments.take()?;
        attachments.downcast().ok().map(Arc::unwrap_or_clone)
    }

    pub(crate) fn with_app_text(mut self, lines: impl IntoIterator<Item = String>) -> Self {
        self.0.app_text.extend(lines);
        self
    }

    pub(crate) fn with_delivered(mut self, delivered: Delivered) -> Self {
        self.0.delivered = Some(delivered);
        self
    }

    pub(crate) fn with_exit(mut self, exit: Exit) -> Self {
        self.0.exit = Some(exit);
        self
    }

    pub(crate) fn with_step(mut self, index: usize) -> Self {
        self.0.step = Some(index);
        self
    }

    /// Which of the caller's handlers has to run before the call is made again.
    pub(crate) fn handler(&self) -> Option<usize> {
        self.0.handler
    }

    pub(crate) fn with_handler(mut self, index: usize) -> Self {
        self.0.handler = Some(index);
        self
    }

    pub(crate) fn with_evidence(mut self, folder: PathBuf) -> Self {
        self.0.evidence = Some(folder);
        self
    }

    /// Passes the lines that come from the app through `redact`.
    pub(crate) fn redacted(mut self, redact: impl Fn(&str) -> String) -> Self {
        let Report { app_text, last_log, .. } = &mut *self.0;
        app_text.iter_mut().chain(last_log).for_each(|line| *line = redact(line));
        self
    }

    /// Puts `context` in front of the message.
    pub(crate) fn context(mut self, context: impl fmt::Display) -> Self {
        self.0.message = format!("{context}: {}", self.0.message);
        self
    }

    /// Sets the description of the failed call, in place of the call's own.
    pub(crate) fn described_as(mut self, call: String) -> Self {
        self.0.call = Some(call);
        self
    }

    /// Names the call that failed and the line that made it.
    pub(crate) fn in_call(mut self, call: String, caller: &'static Location<'static>) -> Self {
        self.0.call.get_or_insert(call);
        self.0.caller = Some(caller);
        self
    }
}

impl fmt::Display for ErrorCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let report = &self.0;
        if let Some(call) = &report.call {
            write!(f, "{call}: ")?;
        }
        f.write_str(&report.message)?;
        match report.delivered {
            Some(Delivered::None) => f.write_str("; no input was sent")?,
            Some(Delivered::Partial) => f.write_str("; part of the input was sent")?,
            Some(Delivered::All) => f.write_str("; all input was sent")?,
            None => {}
        }
        if let Some(caller) = report.caller {
            write!(f, "\n  at {}:{}", caller.file(), caller.line())?;
        }
        for line in &report.app_text {
            write!(f, "\n  {line}")?;
        }
        for line in &report.last_log {
            write!(f, "\n  app {line}")?;
        }
        if let Some(folder) = &report.evidence {
            write!(f, "\n  evidence: {}/", folder.display())?;
        }
        Ok(())
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
