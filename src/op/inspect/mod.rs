//! The `inspect` tool: one name for the ways to learn more about an app and a session.
//!
//! This file holds the arguments and picks the op. Each op is a file of its own.

mod record;

use std::path::PathBuf;
use std::time::Duration;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::record::{ExportTest, Picked};
use super::{Context, Kind, Operation};
use crate::{Error, Frame, Language, Reply, Result};

/// trace: list the steps; path saves .html or .gif. export_test: the steps so far as a test.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub(super) struct Inspect {
    op: Topic,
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
    Trace,
    ExportTest,
}

impl Topic {
    /// The arguments that it takes. Any other is refused.
    fn arguments(self) -> &'static [&'static str] {
        match self {
            Self::Trace => &["path", "record", "step"],
            Self::ExportTest => &["path", "record", "language", "name"],
        }
    }
}

/// What an op found. It serializes as the value inside, which is what bindings get.
#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Found {
    Record(record::Answer),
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
        Ok(())
    }

    fn overtime(&self) -> Duration {
        record::OVERTIME
    }

    fn frame(found: &Found) -> Option<&Frame> {
        match found {
            Found::Record(answer) => answer.frame(),
        }
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Found> {
        match self.op {
            Topic::Trace => record::trace(self, cx).await.map(Found::Record),
            Topic::ExportTest => record::export_test(self, cx).await.map(Found::Record),
        }
    }

    async fn reply(&self, found: Found) -> Result<Reply> {
        match found {
            Found::Record(answer) => answer.into_reply().await,
        }
    }
}
