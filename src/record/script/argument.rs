//! The values that the lines of a test pass.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;
use serde_json::{Map, Number, Value};

use crate::{Button, Modifier, Point, Selector};

/// A value, with as much of its type as some language needs in order to spell it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Argument {
    Text(String),
    Number(Number),
    Bool(bool),
    /// An option that is on. In Rust its setter takes nothing.
    Flag,
    /// A variant of the public enum `kind`, by its name in JSON.
    Choice {
        kind: &'static str,
        name: String,
    },
    /// On the wire it is milliseconds, under its name with `_ms` added.
    Duration(Duration),
    Locator(Selector),
    /// A file of the caller's, which is read or else written.
    File {
        path: PathBuf,
        is_read: bool,
    },
    /// The value of the environment variable with this name.
    Variable(String),
    List(Vec<Argument>),
    /// A list. In Rust its setter is called once for each item.
    Each(Vec<Argument>),
    /// A list, or in a language that has them a tuple.
    Tuple(Vec<Argument>),
    Object(Arguments),
}

impl Argument {
    pub(crate) fn choice(kind: &'static str, variant: impl Serialize) -> Self {
        let name = serde_json::to_value(variant).unwrap_or_default();
        Self::Choice { kind, name: name.as_str().unwrap_or_default().to_owned() }
    }

    /// `None` if no key is held.
    pub(crate) fn modifiers(keys: &[Modifier]) -> Option<Self> {
        let choices = keys.iter().map(|key| Self::choice("Modifier", key));
        (!keys.is_empty()).then(|| Self::List(choices.collect()))
    }

    /// `None` if there is no item.
    pub(crate) fn each(items: impl Iterator<Item = Self>) -> Option<Self> {
        Some(Vec::from_iter(items)).filter(|items| !items.is_empty()).map(Self::Each)
    }

    pub(crate) fn input_file(path: &Path) -> Self {
        Self::File { path: path.to_owned(), is_read: true }
    }

    pub(crate) fn output_file(path: &Path) -> Self {
        Self::File { path: path.to_owned(), is_read: false }
    }

    pub(crate) fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }
}

impl From<&str> for Argument {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<i32> for Argument {
    fn from(number: i32) -> Self {
        Self::Number(number.into())
    }
}

impl From<u32> for Argument {
    fn from(number: u32) -> Self {
        Self::Number(number.into())
    }
}

impl From<Point> for Argument {
    fn from(point: Point) -> Self {
        Self::Tuple(vec![point.x.into(), point.y.into()])
    }
}

impl From<Button> for Argument {
    fn from(button: Button) -> Self {
        Self::choice("Button", button)
    }
}

/// Named arguments, in the order in which they are written.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Arguments(Vec<(String, Argument)>);

impl Arguments {
    /// JSON fields as plain data. Nulls are left out.
    pub(crate) fn of_json(fields: Map<String, Value>) -> Self {
        fn convert(value: Value) -> Option<Argument> {
            Some(match value {
                Value::Null => return None,
                Value::Bool(it) => Argument::Bool(it),
                Value::Number(it) => Argument::Number(it),
                Value::String(it) => Argument::Text(it),
                Value::Array(items) => {
                    Argument::List(items.into_iter().filter_map(convert).collect())
                }
                Value::Object(fields) => Argument::Object(Arguments::of_json(fields)),
            })
        }
        fields.into_iter().filter_map(|(name, value)| Some((name, convert(value)?))).collect()
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Argument> {
        self.iter().find(|(other, _)| other == name).map(|(_, value)| value)
    }

    /// Replaces the argument called `name`, or else adds it at the end. `None` changes nothing.
    pub(crate) fn set(&mut self, name: &str, value: impl Into<Option<Argument>>) {
        let Some(value) = value.into() else { return };
        match self.iter_mut().find(|(other, _)| other == name) {
            Some((_, old)) => *old = value,
            None => self.push((name.to_owned(), value)),
        }
    }

    pub(crate) fn take(&mut self, name: &str) -> Option<Argument> {
        let index = self.iter().position(|(other, _)| other == name)?;
        Some(self.remove(index).1)
    }

    /// Each value, with the items of a list in place of the list.
    pub(crate) fn values_mut(&mut self) -> impl Iterator<Item = &mut Argument> {
        self.iter_mut().flat_map(|(_, value)| match value {
            Argument::List(items) | Argument::Each(items) => items.as_mut_slice(),
            single => std::slice::from_mut(single),
        })
    }

    /// The arguments as a tool takes them, after its `target`.
    pub(crate) fn on_the_wire(&self, target: Option<&Selector>) -> Self {
        let target = target.map(|target| ("target".to_owned(), Argument::Text(target.to_string())));
        let others = self.iter().map(|(name, value)| match value {
            Argument::Duration(time) => {
                (format!("{name}_ms"), Argument::Number(crate::runtime::millis(*time).into()))
            }
            _ => (name.clone(), value.clone()),
        });
        target.into_iter().chain(others).collect()
    }
}

impl FromIterator<(String, Argument)> for Arguments {
    fn from_iter<I: IntoIterator<Item = (String, Argument)>>(pairs: I) -> Self {
        Self(pairs.into_iter().collect())
    }
}

impl std::ops::Deref for Arguments {
    type Target = Vec<(String, Argument)>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl std::ops::DerefMut for Arguments {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}
