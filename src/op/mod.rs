//! The operations. Each type here holds one call's arguments, and selects the options that a
//! [`Call`](crate::Call) offers. You never need to name one, and which one a method uses may
//! change.

pub(crate) mod act;
pub(crate) mod action;
mod announce;
mod batch;
mod catalog;
pub(crate) mod clipboard;
pub(crate) mod compare;
mod data;
mod element;
mod element_read;
pub(crate) mod events;
mod execute;
mod expected;
mod group;
mod hint;
mod hold;
pub(crate) mod inspect;
mod keyboard;
pub(crate) mod lifecycle;
pub(crate) mod logs;
mod loose;
mod pause;
pub(crate) mod pictures;
pub(crate) mod pointer;
#[cfg(test)]
mod recording_tests;
mod reply;
mod resolve;
mod schema;
pub(crate) mod screenshot;
pub(crate) mod snapshot;
pub(crate) mod stability;
mod target;
mod tree;
mod triggers;
pub(crate) mod video;
pub(crate) mod web;
pub(crate) mod windows;

use std::time::Duration;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::act::Act;
pub use self::batch::Batch;
#[cfg(test)]
pub(crate) use self::catalog::SETTLE;
pub(crate) use self::catalog::deserialize;
pub use self::compare::{Compare, WaitForRegion};
pub use self::element::{ClickElement, SetValue};
pub use self::element_read::WaitForElement;
pub(crate) use self::element_read::{FindAll, FindOne, ReadAll, ReadRows, ReadText};
pub(crate) use self::execute::{Context, Invocation, Job, SessionContext, check_timeout, execute};
pub(crate) use self::expected::Stored;
pub use self::expected::{ExpectLog, ExpectOutlineFile, ExpectScreenshot, ExpectText, ExpectTexts};
pub use self::inspect::{ExportTest, Lint, LintOptions, Ocr};
pub use self::keyboard::Key;
pub(crate) use self::keyboard::Type;
pub(crate) use self::lifecycle::{Start, Stop};
pub use self::logs::{ReadLogs, WaitForLog};
pub use self::pointer::{Click, Drag, Gesture, Move, Scroll};
pub use self::resolve::Resolve;
pub use self::screenshot::TakeScreenshot;
pub use self::snapshot::TakeSnapshot;
pub use self::stability::WaitStable;
pub(crate) use self::target::{Subject, Target};
pub use self::tree::ReadTree;
pub(crate) use self::triggers::Triggers;
pub use self::web::RouteRequests;
pub(crate) use crate::record::Kind;
use crate::record::{Command, Content, Recording};
pub(crate) use crate::runtime::millis;
use crate::{Observe, Reply, Result};

/// What operations give back, and the values that they take.
pub(crate) mod types {
    pub use super::action::{Observe, Outcome};
    pub use super::batch::BatchOutcome;
    pub use super::catalog::Tool;
    pub use super::compare::{Comparison, RegionMatch, Until};
    pub use super::data::Data;
    pub use super::element_read::{Condition, ElementMatch};
    pub use super::events::{Action, Event};
    pub use super::hold::Phase;
    pub use super::inspect::{OcrText, Picked, Stack};
    pub use super::logs::{LogMatch, LogPage};
    pub use super::pictures::Picture;
    pub use super::reply::{Image, Reply};
    pub use super::screenshot::Screenshot;
    pub use super::snapshot::{Marks, Snapshot};
    pub use super::tree::{ElementTree, TreeNode};
}

pub(crate) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(5);

/// The options that every operation takes beside its own arguments.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Options {
    pub timeout: Option<Duration>,
    pub observe: Observe,
    /// A wait that does not match is an error.
    pub required: bool,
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
            Kind::Action | Kind::Batch => crate::timing::OBSERVATION_TIME,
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

    /// How an exported test repeats it. It is only asked of a valid action, wait, launch or stop.
    fn recording(&self) -> Recording {
        command_by_name(self).into()
    }

    /// The operation for a caller that takes a result of any length.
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

/// The command that calls the tool of `op` by name, with its arguments as plain data.
fn command_by_name<O: Operation>(op: &O) -> Command {
    let mut arguments = execute::arguments_of(op);
    // The history finds a selector that outlasts ids and revisions.
    arguments.retain(|name, _| !matches!(name.as_str(), "target" | "id" | "expected_revision"));
    Command::with_data(O::NAME, arguments)
}

/// An operation that JSON callers can name.
pub(crate) trait Listed:
    Operation<Output: Serialize + JsonSchema> + DeserializeOwned + JsonSchema
{
}

impl<O: Operation<Output: Serialize + JsonSchema> + DeserializeOwned + JsonSchema> Listed for O {}
