//! The accessibility tree.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use tokio::sync::watch;

use crate::a11y::{ElementId, States, Tree};
use crate::timing::ANSWER_TIMEOUT;
use crate::{Point, Result};

/// A request through the accessibility interface, for where real input cannot do the job.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum NativeAction {
    /// The element's click-like action, and never another one.
    Press,
    Focus,
    /// Opens or closes the menu of an element that has no place to click.
    ShowMenu(bool),
    /// Opens or closes a row of a tree.
    ToggleExpanded,
    ScrollIntoView,
    /// Moves a scroll bar as far as so many wheel notches would. Only a toolkit that mishandles a
    /// quick run of notches offers it.
    ScrollBy(i32),
    /// Moves a vertical scroll bar, or that of a view, to this share of its range, from 0 to 1.
    ScrollTo(f64),
    Select,
    /// Selects all of the element's own text, and nothing around it.
    SelectText,
    SetText(String),
    SetNumber(f64),
}

/// The app's accessibility tree.
#[async_trait]
pub(crate) trait Accessibility: Send + Sync {
    /// A channel that signals when the tree may have changed.
    fn changes(&self) -> watch::Receiver<()>;

    /// Reads the app's current tree. It is the same `Arc` for as long as nothing changes, and has
    /// no roots while the app offers none.
    ///
    /// An app that leaves a question unanswered for `max_wait` is a `timeout` that says "the app is
    /// not responding". Progress is kept when the call is dropped.
    async fn tree(&self, max_wait: Duration) -> Result<Arc<Tree>>;

    /// Makes the next `tree` read `element` and its ancestors from the app again, or everything
    /// that is showing if it is `None`. Toolkits miss events.
    fn invalidate(&self, element: Option<ElementId>);

    /// The whole text of an element, of which the tree holds only the start. `stale` if it is gone.
    async fn text(&self, element: ElementId) -> Result<String>;

    /// Asks the app to perform `action` on the element.
    ///
    /// Returns false if the element does not offer it, in which case nothing was sent. True proves
    /// only that the app took the request.
    async fn perform(&self, element: ElementId, action: NativeAction) -> Result<bool>;

    /// Whether the element has the keyboard now. This is asked between keys, so it has to be quick.
    async fn has_focus(&self, element: ElementId) -> Result<bool> {
        self.invalidate(Some(element));
        let tree = self.tree(ANSWER_TIMEOUT).await?;
        Ok(tree.get(element).is_some_and(|node| node.states.contains(States::FOCUSED)))
    }

    /// Whether the app takes a `Press` that toggles the element for a click on it.
    async fn toggles_as_click(&self, _element: ElementId) -> bool {
        true
    }

    /// The app's description of what would take a click at `point` in place of the element. This is
    /// asked if the tree has `has_hit_test`, and else only inside a document.
    async fn cover(&self, _element: ElementId, _point: Point) -> Result<Option<String>> {
        Ok(None)
    }

    /// Whether a request gives a field the keyboard as surely as a click does.
    fn focuses_fields(&self) -> bool {
        false
    }

    /// The means to learn where a press lands, if the app can tell.
    fn press_check(&self) -> Option<&dyn PressCheck> {
        None
    }

    /// Whether `cover` gives the outcome of the call before it, once the app has drawn a frame.
    async fn hit_test_lags(&self, _: ElementId) -> bool {
        false
    }

    /// Returns once the keys that apps have offered to screen readers so far are handed back.
    async fn await_offered_keys(&self) {}
}

/// An app's own account of where a press lands.
#[async_trait]
pub(crate) trait PressCheck: Send + Sync {
    /// Whether any press that misses its element would be withheld, wherever it landed.
    fn withholds_every_miss(&self) -> bool;

    /// Has the app note where the next press lands, and withhold it unless that is `element`.
    async fn expect_press(&self, element: ElementId) -> Result<()>;

    /// Where the press after `expect_press` has landed.
    async fn landing(&self, element: ElementId) -> Result<Landing>;
}

/// Where a press has landed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Landing {
    Hit,
    /// On something else, which was kept from seeing it.
    Withheld,
    /// On the element, which moved from under the pointer before the release.
    Slipped,
    /// The element's document saw no press.
    Unseen,
}
