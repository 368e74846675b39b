//! Tools that stand for several verbs, of which the argument `op` picks one.
//!
//! On the wire such a tool has one flat set of arguments, which keeps its schema small. Each verb
//! is a struct whose fields are the arguments that it takes, and parsing refuses any other.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Value};

use super::execute::arguments_of;
use super::{deserialize, schema};
use crate::{Error, Result};

/// The flat arguments of a tool with several verbs.
pub(crate) trait Group: Serialize + DeserializeOwned + JsonSchema {
    /// The trait object that its verbs make.
    type Verb: ?Sized + Send + Sync;

    /// The verb that these arguments ask for.
    fn parse(&self) -> Result<Grouped<Self>>;
}

/// A verb of the group `G`. It is serialized as the arguments of that tool.
pub(crate) struct Grouped<G: Group> {
    /// The value of `op`.
    pub name: &'static str,
    pub verb: Box<G::Verb>,
    pub arguments: Map<String, Value>,
}

impl<G: Group> Grouped<G> {
    pub(super) fn new(
        name: &'static str,
        mut arguments: Map<String, Value>,
        verb: Box<G::Verb>,
    ) -> Self {
        arguments.shift_insert(0, "op".to_owned(), name.into());
        Self { name, verb, arguments }
    }
}

/// Reads the verb called `op` from its group's arguments.
///
/// The `description` of a required field says what to give in the error for leaving it out.
pub(super) fn parse<V: DeserializeOwned + JsonSchema>(
    op: &str,
    arguments: &impl Serialize,
) -> Result<V> {
    let mut given = arguments_of(arguments);
    given.shift_remove("op");
    check_names(op, &given, &schema::of::<V>().into())?;
    deserialize(given)
}

fn check_names(op: &str, given: &Map<String, Value>, schema: &Value) -> Result<()> {
    let mut required =
        schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    if let Some(name) = required.find(|name| !given.contains_key(*name)) {
        return Err(Error::invalid_input(
            match schema["properties"][name]["description"].as_str() {
                Some(what) => format!("{op} needs a {name}: {what}"),
                None => format!("{op} needs {name}"),
            },
        ));
    }
    match given.keys().find(|name| schema["properties"].get(name).is_none()) {
        Some(name) => Err(Error::invalid_input(format!("{op} takes no {name}"))),
        None => Ok(()),
    }
}

impl<G: Group> Serialize for Grouped<G> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.arguments.serialize(serializer)
    }
}

impl<'de, G: Group> Deserialize<'de> for Grouped<G> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        G::deserialize(deserializer)?.parse().map_err(|error| D::Error::custom(error.message()))
    }
}

impl<G: Group> JsonSchema for Grouped<G> {
    fn schema_name() -> Cow<'static, str> {
        G::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        G::json_schema(generator)
    }
}

/// Lists the verbs of a group. It defines `Op`, the type of the argument that picks one, and lets
/// each verb convert into the group's operation.
macro_rules! verbs {
    ($group:ty { $($name:literal => $verb:ident,)* }) => {
        #[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
        enum Op {
            $(#[serde(rename = $name)] $verb,)*
        }

        impl Op {
            fn parse(self, arguments: &$group) -> Result<Grouped<$group>> {
                match self {
                    $(Self::$verb => $crate::op::group::parse::<$verb>($name, arguments).map(Into::into),)*
                }
            }
        }

        $(impl From<$verb> for Grouped<$group> {
            fn from(verb: $verb) -> Self {
                Self::new($name, $crate::op::execute::arguments_of(&verb), Box::new(verb))
            }
        })*
    };
}

pub(super) use verbs;
