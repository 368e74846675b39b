//! How an action reaches its element, and what it reports.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Element;
use crate::session::{Capture, ReactionProbe};

/// How a click reaches an element.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ClickMethod {
    /// The real pointer, unless the toolkit does not say where the element is.
    #[default]
    Auto,
    /// The real pointer.
    Pointer,
    /// The element's own action, as a screen reader would ask for it.
    Accessibility,
}

/// How an action reached its element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Method {
    /// With the real pointer.
    Pointer,
    /// With real keys.
    Keyboard,
    /// With real keys that pasted the text.
    Paste,
    /// Through the accessibility interface.
    Accessibility,
}

/// What an element action knows of its own result, before the app's reaction is observed.
#[derive(Default)]
pub(crate) struct ElementOutcome {
    pub element: Option<Element>,
    /// `None` if the element already was as asked, and nothing was sent.
    pub method: Option<Method>,
    /// Whether the result could not be read back.
    pub unverified: bool,
    /// After a click that could not be confirmed: it is unverified unless the app reacts.
    pub probe: Option<ReactionProbe>,
    /// A capture of the window with the element boxed, after a highlight.
    pub capture: Option<Capture>,
}
