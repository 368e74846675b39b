//! Keys, gesture plans and the player that sends them.

mod delivery;
pub(crate) mod gesture;
mod key_names;
pub(crate) mod keys;
mod path;
mod player;

pub(crate) use delivery::Delivery;
pub use path::Interaction;
pub(crate) use path::Trail;
pub(crate) use player::{InputGuard, Recipient};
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
