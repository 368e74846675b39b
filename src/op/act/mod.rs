//! The `act` tool: the actions on an element other than clicking and filling.

mod clock;
mod drag_to;
mod drop;
mod highlight;
mod menu;
mod read;
mod select;
mod simple;

use std::path::PathBuf;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use self::clock::SetClock;
pub(crate) use self::drag_to::DragTo;
pub(crate) use self::drop::DropOn;
pub(crate) use self::highlight::Highlight;
pub(crate) use self::menu::Menu;
use self::read::Read;
pub(crate) use self::select::Select;
pub(crate) use self::simple::*;
use super::element::Acted;
use super::group::{Group, Grouped, verbs};
use super::screenshot::picture;
use super::{Context, Kind, Operation, Subject, command_by_name};
use crate::record::{Command, Content, Recording};
use crate::text::quote;
use crate::{Error, Frame, Reply, Result};

verbs!(ActArguments {
    "hover" => Hover,
    "focus" => Focus,
    "check" => Check,
    "uncheck" => Uncheck,
    "toggle" => Toggle,
    "expand" => Expand,
    "collapse" => Collapse,
    "select" => Select,
    "scroll_into_view" => ScrollIntoView,
    "drag_to" => DragTo,
    "highlight" => Highlight,
    "read" => Read,
    "menu" => Menu,
    "drop" => DropOn,
    "set_clock" => SetClock,
});

/// Other element actions, read back.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct ActArguments {
    #[serde(flatten)]
    subject: Subject,
    op: Op,
    /// select: an option's name; drag_to: a selector; menu: File > Save As
    value: Option<String>,
    /// read: first character
    offset: Option<usize>,
    files: Option<Vec<PathBuf>>,
    names: Option<Vec<String>>,
    values: Option<Vec<String>>,
}

impl Group for ActArguments {
    type Verb = dyn ElementVerb;

    fn parse(&self) -> Result<ElementOperation> {
        if self.offset.is_some() && self.op != Op::Read {
            return Err(Error::invalid_input("offset is for op read"));
        }
        self.op.parse(self)
    }
}

/// The options of an action on an element, such as [`Locator::hover`](crate::Locator::hover).
#[derive(Debug)]
pub struct Act {
    pub(crate) subject: Subject,
}

/// A verb of the `act` tool. Its methods mean what those of [`Operation`] do.
#[async_trait]
pub(crate) trait ElementVerb: Send + Sync {
    fn target(&self) -> &Subject;

    fn validate(&self) -> Result<()> {
        self.target().selector().map(drop)
    }

    fn actuates(&self) -> bool {
        true
    }

    fn content(&self) -> Option<Content> {
        None
    }

    /// How errors show its `value`.
    fn describe_value(&self, value: &str) -> String {
        quote(value)
    }

    /// How an exported test repeats it, if at all. `plain` calls the method of the verb's name.
    fn command(&self, plain: Command) -> Option<Command> {
        Some(plain)
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Acted>;

    async fn reply(&self, Acted { mut outcome, .. }: Acted) -> Result<Reply> {
        let shown = match outcome.screenshot.take() {
            Some(screenshot) => picture(screenshot).await?,
            None => Reply::default(),
        };
        Ok(outcome.into_reply().merge(shown))
    }
}

/// Any verb of the `act` tool, as an operation.
pub(crate) type ElementOperation = Grouped<ActArguments>;

#[async_trait]
impl Operation for ElementOperation {
    type Output = Acted;
    const NAME: &'static str = "act";
    const KIND: Kind = Kind::Action;
    const WAITS: bool = true;
    const CONTENT_ARGUMENTS: &'static [&'static str] = &["value"];

    fn validate(&self) -> Result<()> {
        self.verb.validate()
    }

    fn actuates(&self) -> bool {
        self.verb.actuates()
    }

    fn content(&self) -> Option<Content> {
        self.verb.content()
    }

    fn target(&self) -> Option<String> {
        self.verb.target().text()
    }

    fn describe(&self) -> String {
        let value = self.arguments.get("value").and_then(|value| value.as_str());
        let value =
            value.filter(|_| self.content().is_none()).map(|value| self.verb.describe_value(value));
        let words = [Some(self.name.to_owned()), self.target(), value];
        words.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    fn recording(&self) -> Recording {
        let plain =
            Command { arguments: command_by_name(self).arguments, ..Command::act(self.name) };
        self.verb.command(plain).map(Recording::from).unwrap_or_default()
    }

    fn frame(acted: &Acted) -> Option<&Frame> {
        acted.outcome.screenshot.as_deref()
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Acted> {
        self.verb.run(cx).await
    }

    async fn reply(&self, acted: Acted) -> Result<Reply> {
        self.verb.reply(acted).await
    }
}
