//! The arguments that say which element an operation is aimed at.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use super::Context;
use crate::element::ElementAction;
use crate::session::AppRun;
use crate::text::shorten;
use crate::{ElementId, Error, Result, Selector};

/// A selector whose faults are reported when it is used.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub(crate) enum Target {
    Parsed(Selector),
    Faulty { source: String, error: Error },
}

impl Target {
    pub(crate) fn selector(&self) -> Result<&Selector> {
        match self {
            Self::Parsed(selector) => Ok(selector),
            Self::Faulty { error, .. } => Err(error.clone()),
        }
    }

    /// The two selectors made into one, or the first fault.
    pub(crate) fn join(self, other: Self, join: fn(Selector, Selector) -> Selector) -> Self {
        match (self, other) {
            (Self::Parsed(first), Self::Parsed(second)) => Self::Parsed(join(first, second)),
            (faulty @ Self::Faulty { .. }, _) | (_, faulty) => faulty,
        }
    }

    /// Checks one that may be left out.
    pub(super) fn check(target: &Option<Self>) -> Result<Option<&Selector>> {
        target.as_ref().map(Self::selector).transpose()
    }
}

impl From<String> for Target {
    fn from(source: String) -> Self {
        match source.parse() {
            Ok(selector) => Self::Parsed(selector),
            Err(error) => Self::Faulty { source: shorten(&source, 200), error },
        }
    }
}

impl From<Target> for String {
    fn from(target: Target) -> Self {
        target.to_string()
    }
}

impl std::fmt::Display for Target {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Parsed(selector) => selector.fmt(f),
            Self::Faulty { source, .. } => f.write_str(source),
        }
    }
}

impl JsonSchema for Target {
    fn schema_name() -> Cow<'static, str> {
        "Target".into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string" })
    }
}

/// The element that an action is aimed at, by selector or by id.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[schemars(description = "")]
pub(crate) struct Subject {
    target: Option<Target>,
    id: Option<u64>,
    pub expected_revision: Option<u64>,
}

impl Subject {
    pub(crate) fn of(target: &Target) -> Self {
        Self { target: Some(target.clone()), ..Self::default() }
    }

    pub(super) fn optional(&self) -> Result<Option<Selector>> {
        match (Target::check(&self.target)?, self.id) {
            (Some(_), Some(_)) => Err(Error::invalid_input("give target or id, not both")),
            (selector, id) => Ok(selector.cloned().or(id.map(|id| ElementId(id).into()))),
        }
    }

    pub(super) fn selector(&self) -> Result<Selector> {
        self.optional()?.ok_or_else(|| {
            Error::invalid_input(
                r#"give a target, such as button "Save", or an id from a snapshot"#,
            )
        })
    }

    /// The revision that the tree has to be at, from the argument or from `r7:b42`.
    pub(super) fn revision(&self) -> Option<u64> {
        let own = Target::check(&self.target).ok().flatten().and_then(Selector::expected_revision);
        own.into_iter().chain(self.expected_revision).min()
    }

    /// Begins an action that respects the expected revision.
    pub(super) fn action<'a>(
        &self,
        cx: &'a Context<'a>,
        run: &'a AppRun,
    ) -> Result<ElementAction<'a>> {
        ElementAction::new(cx, run, self.revision())
    }

    pub(super) fn text(&self) -> Option<String> {
        self.target.as_ref().map(Target::to_string).or(self.id.map(|id| format!("#{id}")))
    }
}
