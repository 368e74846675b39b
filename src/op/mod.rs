//! The operations. Each type here holds one call's arguments, and selects the options that a
//! [`Call`] offers. You never need to name one, and which one a method uses may change.

/// Gives the calls of one or more operations a builder method.
macro_rules! option_setters {
    ($($op:ty),+ => $setters:tt) => { $(option_setters!(@each $op $setters);)+ };
    (@each $op:ty { $($(#[$doc:meta])* fn $name:ident($it:ident $(, $arg:ident: $type:ty)*) $body:block)+ }) => {
        impl<T: Send + 'static> $crate::Call<T, $op> {
            $($(#[$doc])* pub fn $name(self $(, $arg: $type)*) -> Self {
                self.with(|$it| $body)
            })+
        }
    };
}

mod action;
mod announce;
mod batch;
mod catalog;
mod clipboard;
mod compare;
mod data;
mod element;
mod element_read;
mod execute;
mod hint;
mod inspect;
mod keyboard;
mod lifecycle;
mod logs;
mod loose;
mod pointer;
mod reply;
mod resolve;
mod schema;
mod screenshot;
mod snapshot;
mod stability;
mod target;
mod tree;
mod web;
mod windows;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::FutureExt;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::batch::Batch;
pub use self::compare::{Compare, WaitForRegion};
pub(crate) use self::element::Verb;
pub use self::element::{Act, ClickElement, SetValue};
pub use self::element_read::WaitForElement;
pub(crate) use self::element_read::{FindAll, FindOne, ReadText};
pub(crate) use self::execute::{Context, Step, check_timeout, execute};
pub use self::inspect::ExportTest;
pub use self::inspect::{Lint, LintOptions, Ocr};
pub(crate) use self::keyboard::{Key, Type};
pub(crate) use self::lifecycle::{Start, Stop};
pub use self::logs::{ReadLogs, WaitForLog};
pub use self::pointer::{Click, Drag, Gesture, Move, Scroll};
pub use self::resolve::Resolve;
pub use self::screenshot::TakeScreenshot;
pub use self::snapshot::TakeSnapshot;
pub use self::stability::WaitStable;
pub(crate) use self::target::Target;
pub use self::tree::ReadTree;
use crate::call::Prepared;
use crate::expect::Reporter;
pub use crate::expect::{ExpectLog, ExpectOutlineFile, ExpectScreenshot, ExpectText};
use crate::record::Content;
use crate::runtime::lock;
use crate::{
    Call, ElementMatch, LogMatch, Observe, RegionMatch, Reply, Result, Session, Stability,
};

/// What operations give back, and the values that they take.
pub(crate) mod types {
    pub use super::action::{Method, Observe, Outcome};
    pub use super::batch::BatchOutcome;
    pub use super::catalog::Tool;
    pub use super::compare::{Comparison, RegionMatch, Until};
    pub use super::data::Data;
    pub use super::element::ClickMethod;
    pub use super::element_read::{Condition, ElementMatch};
    pub use super::inspect::Picked;
    pub use super::inspect::{OcrText, Stack};
    pub use super::logs::{LogMatch, LogPage};
    pub use super::reply::{Image, Reply};
    pub use super::screenshot::Screenshot;
    pub use super::snapshot::{Marks, Snapshot};
    pub use super::tree::{ElementTree, TreeNode};
    pub use super::web::{Consent, Storage, Web};
}

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(5);

pub(crate) fn millis(duration: Duration) -> u64 {
    duration.as_millis().try_into().unwrap_or(u64::MAX)
}

/// What every operation takes beside its own arguments.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Options {
    pub timeout: Option<Duration>,
    pub observe: Observe,
    /// A wait that does not match is an error.
    pub required: bool,
}

/// How an operation is treated by the audit log, batches and clients.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Leaves the app as it is.
    Read,
    /// Reads until something holds, and times out softly unless it is required.
    Wait,
    /// Acts on the app, and can say what that changed.
    Action,
    /// Runs other operations, which are audited one by one.
    Batch,
    /// Starts or ends the app.
    Lifecycle,
}

/// One thing that a session can do. The struct is the arguments, and its doc comments are what
/// MCP clients read, so every word in them costs tokens.
#[async_trait]
pub(crate) trait Operation: Serialize + Send + Sync + Sized + 'static {
    type Output: Send + 'static;

    const NAME: &'static str;
    const KIND: Kind;
    /// Whether `timeout_ms` is worth a place in the schema. Every operation accepts it.
    const WAITS: bool = matches!(Self::KIND, Kind::Wait);
    /// Arguments that the audit log leaves out when there is `content`.
    const CONTENT_ARGUMENTS: &'static [&'static str] = &[];

    /// Checks all that can be checked without the app.
    fn validate(&self) -> Result<()> {
        Ok(())
    }

    /// How long the operation may wait, if the caller does not say.
    fn timeout(&self) -> Duration {
        DEFAULT_TIMEOUT
    }

    /// How far past its timeout it may run, to send input or to describe what it last saw.
    fn overtime(&self) -> Duration {
        match Self::KIND {
            Kind::Action | Kind::Batch => action::OBSERVATION_TIME,
            _ => Duration::from_secs(2),
        }
    }

    /// For how many calls a slow backend is to allow it time.
    fn calls(&self) -> u32 {
        1
    }

    /// Whether the audit log records it.
    fn actuates(&self) -> bool {
        matches!(Self::KIND, Kind::Action | Kind::Lifecycle)
    }

    /// Text of the caller's, which the audit log redacts.
    fn content(&self) -> Option<Content> {
        None
    }

    /// The selector or id that the operation is aimed at.
    fn target(&self) -> Option<String> {
        None
    }

    /// What errors call it.
    fn describe(&self) -> String {
        self.target().map_or_else(|| Self::NAME.to_owned(), |t| format!("{} {t}", Self::NAME))
    }

    /// The same, for a caller that takes a result of any length.
    fn unbounded(self) -> Self {
        self
    }

    /// The picture in an output, which its JSON form leaves out.
    fn frame(_: &Self::Output) -> Option<&crate::Frame> {
        None
    }

    /// False for the output of a wait that timed out.
    fn matched(_: &Self::Output) -> bool {
        true
    }

    /// What such a wait saw in place of what it wanted.
    fn last_seen(_: &Self::Output) -> &[String] {
        &[]
    }

    /// Why such a wait did not match, for its error.
    fn shortfall(&self, _: &Self::Output) -> String {
        "the condition was not met".to_owned()
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Self::Output>;

    /// The output as JSON callers get it, with its text bounded.
    async fn reply(&self, output: Self::Output) -> Result<Reply>;
}

/// An operation that JSON callers can name.
pub(crate) trait Listed:
    Operation<Output: Serialize + JsonSchema> + DeserializeOwned + JsonSchema
{
}

impl<O: Operation<Output: Serialize + JsonSchema> + DeserializeOwned + JsonSchema> Listed for O {}

/// Lets the calls of waits end without an error.
macro_rules! optional_waits {
    ($($call:ty),*) => {$(
        impl $call {
            /// Makes it no error if the wait does not match: the result then says so.
            pub fn optional(mut self) -> Self {
                self.options.required = false;
                self
            }
        }
    )*};
}

optional_waits! {
    Call<ElementMatch, WaitForElement>,
    Call<LogMatch, WaitForLog>,
    Call<RegionMatch, WaitForRegion>,
    Call<Stability, WaitStable>,
    Call<bool>
}

impl Session {
    /// The typed call for `op`.
    #[track_caller]
    pub(crate) fn typed<O: Operation>(&self, op: O) -> Call<O::Output, O> {
        self.typed_as(op, |op| op)
    }

    /// The same, for an operation that is made from `arguments` once they are final.
    #[track_caller]
    pub(crate) fn typed_as<A: Send + 'static, O: Operation>(
        &self,
        arguments: A,
        make: impl FnOnce(A) -> O + Send + 'static,
    ) -> Call<O::Output, A> {
        let (session, reporter) = (self.inner().clone(), Reporter::new(self.inner()));
        let prepare = |arguments| {
            let op = Arc::new(make(arguments));
            let (name, step) = (op.describe(), Some(Step::new(op.clone())));
            let work = |options| {
                async move {
                    let result = match execute(&session, &*op, options).await {
                        Ok(output) => Ok(output),
                        Err(error) => Err(reporter.complete(&*op, error).await),
                    };
                    *lock(&session.last_error) = result.as_ref().err().cloned();
                    result
                }
                .boxed()
            };
            Prepared { name, work: Box::new(work), step }
        };
        let mut call = Call::new(arguments, prepare).keeping(self);
        call.options.required = true;
        call
    }

    /// The same, for an operation that has no options of its own.
    #[track_caller]
    pub(crate) fn plain<O: Operation>(&self, op: O) -> Call<O::Output> {
        self.typed(op).without_options()
    }
}
