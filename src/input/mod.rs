//! Keys, raw events and the plans of gestures.

mod delivery;
mod event;
pub(crate) mod gesture;
mod key_names;
pub(crate) mod keys;
pub(crate) mod path;

pub(crate) use delivery::Delivery;
pub(crate) use event::{InputEvent, KeyCode, Keystroke};
pub use path::Interaction;
pub(crate) use path::PointerPosition;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub(crate) use xkeysym::Keysym;

pub use keys::Modifier;

/// A pointer button.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Button {
    /// The primary button.
    #[default]
    Left,
    /// The wheel's button.
    Middle,
    /// The button that opens context menus.
    Right,
}
