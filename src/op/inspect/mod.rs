//! The `inspect` tool: one name for the ways to learn more about an app and a session.
//!
//! This file holds the arguments and picks the op. Each op is a file of its own.

mod lint;
mod ocr;
mod record;
mod stack;

use std::path::PathBuf;
use std::time::Duration;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::lint::{Lint, LintOptions};
pub use self::ocr::{Ocr, OcrText};
pub use self::record::{ExportTest, Picked};
pub use self::stack::Stack;
use self::stack::TakeStack;
use super::{Context, Kind, Operation, Target};
use crate::{Error, Frame, Language, LintReport, Rect, Reply, Result, Rule};

/// lint: accessibility faults. ocr: text from pixels. stack: where a hung app is.
/// trace: list the steps; path saves .html or .gif. export_test: the steps so far as a test.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub(super) struct Inspect {
    op: Topic,
    target: Option<Target>,
    region: Option<Rect>,
    /// lint: rules to leave out
    #[serde(default)]
    skip: Vec<Rule>,
    /// lint: selectors to leave out
    #[serde(default)]
    ignore: Vec<Target>,
    /// File to write
    path: Option<PathBuf>,
    /// trace: on (into path, a .jsonl) or off. export_test: begin here
    record: Option<bool>,
    /// trace: this one in full
    step: Option<u64>,
    language: Option<Language>,
    name: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Topic {
    Lint,
    Ocr,
    Stack,
    Trace,
    ExportTest,
}

impl Topic {
    /// The arguments that it takes. Any other is refused.
    fn arguments(self) -> &'static [&'static str] {
        match self {
            Self::Trace => &["path", "record", "step"],
            Self::ExportTest => &["path", "record", "language", "name"],
            Self::Lint => &["target", "skip", "ignore"],
            Self::Ocr => &["target", "region"],
            Self::Stack => &[],
        }
    }
}

/// What an op found. It serializes as the value inside, which is what bindings get.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
#[schemars(rename = "InspectResult")]
pub(super) enum Found {
    Lint(LintReport),
    Ocr(OcrText),
    Stack(Stack),
    Record(record::Answer),
}

impl Inspect {
    fn lint(&self) -> Lint {
        let options = LintOptions { skip: self.skip.clone(), ignore: self.ignore.clone() };
        Lint { target: self.target.clone(), options }
    }

    fn ocr(&self) -> Ocr {
        Ocr { target: self.target.clone(), region: self.region }
    }
}

#[async_trait]
impl Operation for Inspect {
    type Output = Found;
    const NAME: &'static str = "inspect";
    const KIND: Kind = Kind::Read;

    fn validate(&self) -> Result<()> {
        let given = serde_json::to_value(self).unwrap_or_default();
        let is_extra = |(name, value): &(&String, &Value)| {
            let is_set = !value.is_null() && value.as_array().is_none_or(|all| !all.is_empty());
            is_set && *name != "op" && !self.op.arguments().contains(&name.as_str())
        };
        if let Some((name, _)) = given.as_object().into_iter().flatten().find(is_extra) {
            let op = given["op"].as_str().unwrap_or_default();
            return Err(Error::invalid_input(format!("{op} takes no {name}")));
        }
        self.lint().validate().and(self.ocr().validate())
    }

    fn timeout(&self) -> Duration {
        if self.op == Topic::Stack { TakeStack.timeout() } else { super::DEFAULT_TIMEOUT }
    }

    fn overtime(&self) -> Duration {
        match self.op {
            Topic::Lint => self.lint().overtime(),
            Topic::Ocr => self.ocr().overtime(),
            Topic::Stack => TakeStack.overtime(),
            Topic::Trace | Topic::ExportTest => record::OVERTIME,
        }
    }

    fn frame(found: &Found) -> Option<&Frame> {
        match found {
            Found::Record(answer) => answer.frame(),
            _ => None,
        }
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Found> {
        match self.op {
            Topic::Lint => self.lint().run(cx).await.map(Found::Lint),
            Topic::Ocr => self.ocr().run(cx).await.map(Found::Ocr),
            Topic::Stack => TakeStack.run(cx).await.map(Found::Stack),
            Topic::Trace => record::trace(self, cx).await.map(Found::Record),
            Topic::ExportTest => record::export_test(self, cx).await.map(Found::Record),
        }
    }

    async fn reply(&self, found: Found) -> Result<Reply> {
        match found {
            Found::Lint(report) => self.lint().reply(report).await,
            Found::Ocr(read) => self.ocr().reply(read).await,
            Found::Stack(stack) => TakeStack.reply(stack).await,
            Found::Record(answer) => answer.into_reply().await,
        }
    }
}
