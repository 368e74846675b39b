//! The whole result of an operation that was called by name, for bindings to other languages.

use serde::Serialize;
use serde_json::Value;

use crate::Frame;

/// The result of [`Session::call_data`](crate::Session::call_data).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Data {
    /// What the typed call gives, serialized.
    pub value: Value,
    /// The picture in it, if any, at full size.
    pub frame: Option<Frame>,
}

impl Data {
    pub(crate) fn of(value: impl Serialize) -> Self {
        // Outputs have no map with other keys than strings, which is all that could fail.
        Self { value: serde_json::to_value(value).unwrap_or_default(), frame: None }
    }
}
