//! The verb `select`.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Acted, ElementVerb};
use crate::element::Choice;
use crate::op::{Context, Subject};
use crate::record::Command;
use crate::record::Slot::One;
use crate::{Error, Result};

/// Selects an element, one of its options, or exactly those with these `names` and `values`.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Select {
    #[serde(flatten)]
    pub target: Subject,
    #[serde(rename = "value")]
    pub option: Option<String>,
    pub names: Option<Vec<String>>,
    pub values: Option<Vec<String>>,
}

#[async_trait]
impl ElementVerb for Select {
    fn target(&self) -> &Subject {
        &self.target
    }

    fn validate(&self) -> Result<()> {
        if [self.option.is_some(), self.names.is_some(), self.values.is_some()]
            .iter()
            .filter(|it| **it)
            .count()
            > 1
        {
            return Err(Error::invalid_input("give one of value, names and values"));
        }
        self.target.selector().map(drop)
    }

    fn command(&self, plain: Command) -> Option<Command> {
        Some(match (&self.option, &self.names, &self.values) {
            (Some(_), ..) => plain.method("select_option", &[One("value")]),
            (None, None, None) => plain,
            // The languages spell these too differently for one method.
            _ => Command { method: None, ..plain },
        })
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Acted> {
        let (run, selector) = (cx.session.app_run()?, self.target.selector()?);
        let mut action = self.target.action(cx, &run)?;
        let names = self.names.iter().flatten().map(|name| Choice::Name(name));
        let values = self.values.iter().flatten().map(|value| Choice::Value(value));
        let outcome = match self.names.is_some() || self.values.is_some() {
            true => action.select_several(&selector, &Vec::from_iter(names.chain(values))).await,
            false => action.select(&selector, self.option.as_deref()).await,
        };
        cx.finish(action, outcome?).await.map(Acted::from)
    }
}
