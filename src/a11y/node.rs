//! The tree that a backend returns, with its toolkit's quirks already corrected.

use std::collections::HashMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Engine, Role};
use crate::{Rect, WindowId};

/// Identifies an element for a whole session, and is never reused: the `12` of `#12`.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
)]
#[serde(transparent)]
pub struct ElementId(pub u64);

impl ElementId {
    /// The first id of the range for what `ocr=` and `image=` find in the pixels.
    pub(crate) const FIRST_SPOT: Self = Self(1_000_000_000);

    pub(crate) fn is_spot(self) -> bool {
        self >= Self::FIRST_SPOT
    }
}

bitflags::bitflags! {
    /// The ways in which an element differs from the usual.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct States: u64 {
        /// Not shown, along with all below it, and no scrolling would show it: a closed menu,
        /// another tab. An element that is only scrolled out of view is not hidden.
        const HIDDEN = 1;
        const DISABLED = 1 << 1;
        const FOCUSABLE = 1 << 2;
        const FOCUSED = 1 << 3;
        const CHECKABLE = 1 << 4;
        /// Checked, or a toggle button that is down.
        const CHECKED = 1 << 5;
        const MIXED = 1 << 6;
        const SELECTABLE = 1 << 7;
        const SELECTED = 1 << 8;
        const EXPANDABLE = 1 << 9;
        const EXPANDED = 1 << 10;
        const EDITABLE = 1 << 11;
        const READONLY = 1 << 12;
        const MULTILINE = 1 << 13;
        const PASSWORD = 1 << 14;
        const MODAL = 1 << 15;
        const BUSY = 1 << 16;
        const INVALID = 1 << 17;
        const REQUIRED = 1 << 18;
        const HAS_POPUP = 1 << 19;
        const VERTICAL = 1 << 20;
        /// Shows only the part of its descendants that lies within its bounds, and scrolls.
        const SCROLLS = 1 << 21;
        /// A spin button that may have an arrow at each end, so that only its middle is a field.
        const ARROWS_AT_ENDS = 1 << 22;
        /// With `SCROLLS`: it takes only one of the wheel notches that arrive within a frame.
        const DROPS_NOTCHES = 1 << 23;
        /// It shows text that no element accounts for. No backend sets this; the pixels tell.
        const UNREAD = 1 << 24;
        /// A line of text or a field in such a part, which only the pixels show.
        const DRAWN = 1 << 25;
        /// A field that is one paragraph of a document, which is edited as a whole.
        const PARAGRAPH = 1 << 26;
        /// A button that shows its menu only while it is held down, or is pressed at its far end. A
        /// click on it may run a command.
        const OPENS_WHEN_HELD = 1 << 27;
        /// The app draws its content itself, so its name says nothing of that.
        const CANVAS = 1 << 28;
        /// With `SCROLLS`: only the app can scroll it, not a person.
        const CLIPS = 1 << 29;
        /// Only a request can set its value, not input: a web page's built-in drop-down or date
        /// field, whose parts the browser does not expose.
        const OPAQUE = 1 << 30;
        /// A field that lies over the cell that it edits, and so has no label.
        const CELL_EDITOR = 1 << 31;
        /// The root of what the desktop shows for the app, such as a notification. It is on no
        /// surface, so only requests work it.
        const DESKTOP = 1 << 32;
        /// A field whose window gets shortcuts before it does, so that Ctrl+A may run a command.
        const BEHIND_SHORTCUTS = 1 << 33;
        /// A cell that is focused and expanded by request. A click may activate its row, and the
        /// keys that expand it may start a search.
        const WORKED_BY_REQUEST = 1 << 34;
        /// A button that shows as down. If a key has pressed it, its window takes no click meanwhile.
        const HELD_DOWN = 1 << 35;
    }
}

/// The number in a slider, spin button, scroll bar or progress bar.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Range {
    /// The number that it holds.
    pub value: f64,
    /// The least that it takes.
    pub min: f64,
    /// The most that it takes.
    pub max: f64,
    /// The size of one step, or zero if it is unknown.
    pub step: f64,
}

/// Why a node has children that the tree does not hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Gap {
    /// Only the children in view are held, and scrolling brings in this many others. Zero if the
    /// backend cannot tell how many, nor of what kind.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "only AT-SPI counts rows"))]
    Virtual(u64),
    /// The walk reached its cap.
    Truncated,
    /// The app failed to describe them.
    Unreadable,
    /// The pixels show text there that no element accounts for.
    Unread,
    /// It is a text area, of whose text the tree holds only the start. Only a search gives this.
    LongText,
    /// Text there that was hard to read may be what is sought. Only a search gives this.
    Illegible,
}

impl Gap {
    /// A gap of rows like those in view, whose number is unknown.
    pub(crate) const UNCOUNTED_ROWS: Self = Self::Virtual(u64::MAX);
}

/// One element.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Node {
    pub id: ElementId,
    pub parent: Option<ElementId>,
    pub children: Vec<ElementId>,
    pub gap: Option<Gap>,
    pub role: Role,
    /// The toolkit's own word for the role.
    pub native: String,
    /// The accessible name, never a toolkit's class name. For `Role::Text`, the text.
    pub name: String,
    pub description: String,
    /// The start of an entry's text, or a combo box's choice. Never set for a password.
    pub value: Option<String>,
    /// Whether the text goes on past `value`.
    pub value_is_cut: bool,
    pub range: Option<Range>,
    /// The developer's own id.
    pub developer_id: String,
    /// A page's `data-testid`.
    pub test_id: String,
    /// The hint in an empty field, where the toolkit has a place of its own for that.
    pub placeholder: String,
    /// What a page's option sends when its form is submitted.
    pub option_value: Option<String>,
    /// The level of a heading or tree item, from 1.
    pub level: Option<u32>,
    pub labelled_by: Vec<ElementId>,
    /// The list that a combo box opens, where that lies elsewhere in the tree.
    pub controls: Vec<ElementId>,
    pub states: States,
    /// The bounds in display pixels, not clipped by scrolling. `None` where the toolkit gives
    /// nothing usable, as some do for whatever is out of view.
    pub bounds: Option<Rect>,
    /// The window that the node is drawn on. It is set on a window's root, and on the root of what
    /// is drawn in a popup, which no ancestor clips. Descendants are on the same surface.
    pub surface: Option<WindowId>,
}

impl Node {
    /// The id by which tests know it.
    pub(crate) fn test_id(&self) -> &str {
        if self.test_id.is_empty() { &self.developer_id } else { &self.test_id }
    }

    /// The hint in an empty field. Qt and Windows give it as the description.
    pub(crate) fn placeholder(&self) -> &str {
        match self.placeholder.is_empty() && self.role.accepts_text() {
            true => &self.description,
            false => &self.placeholder,
        }
    }
}

/// An app's windows and all that is in them, at one moment. The backend guarantees that it is a
/// tree: no cycle, no node with two parents, and no more than [`Tree::MAX_DEPTH`] levels.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tree {
    /// A counter that grows whenever another field changes.
    pub revision: u64,
    /// Windows, dialogs and free-standing popups.
    pub roots: Vec<ElementId>,
    pub nodes: HashMap<ElementId, Arc<Node>>,
    /// The matches of the CSS selectors in use, by id; `None` for one that is not valid.
    pub css: HashMap<String, Option<Vec<ElementId>>>,
    /// What `ocr=` and `image=` have found for each query, in a tree that was made for them.
    pub spots: HashMap<(Engine, String), Vec<ElementId>>,
    /// Whether the backend can tell what covers an element, so that there is no need to guess.
    pub has_hit_test: bool,
    /// Whether the pixels need to be checked against it only inside a canvas.
    pub holds_all_text: bool,
}

impl Tree {
    pub(crate) const MAX_DEPTH: usize = 256;

    /// Whether the desktop shows anything for the app.
    pub(crate) fn has_desktop_part(&self) -> bool {
        self.roots
            .iter()
            .filter_map(|id| self.get(*id))
            .any(|it| it.states.contains(States::DESKTOP))
    }

    /// The tree with these roots and nodes: this one if it has just those, or else its next revision.
    #[cfg_attr(target_os = "linux", allow(dead_code, reason = "AT-SPI changes its tree in place"))]
    pub(crate) fn followed_by(
        self: &Arc<Self>,
        roots: Vec<ElementId>,
        nodes: HashMap<ElementId, Node>,
    ) -> Arc<Self> {
        let is_same = roots == self.roots
            && nodes.len() == self.nodes.len()
            && nodes.iter().all(|(id, node)| self.get(*id) == Some(node));
        if is_same {
            return self.clone();
        }
        let nodes = nodes.into_iter().map(|(id, node)| (id, Arc::new(node))).collect();
        Arc::new(Self { revision: self.revision + 1, roots, nodes, ..Self::default() })
    }

    pub(crate) fn get(&self, id: ElementId) -> Option<&Node> {
        self.nodes.get(&id).map(Arc::as_ref)
    }
}
