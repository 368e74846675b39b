//! The elements of a window as data: nested, filtered, and with what can be done to each.

use std::collections::HashSet;

use async_trait::async_trait;
use serde::Serialize;

use super::{Context, Kind, Operation};
use crate::a11y::{Gap, Item, State, States};
use crate::element::{TreeWatcher, UiState, selectable};
use crate::{Element, ElementId, Error, Reply, Result, Role, WindowId};

/// See [`Session::a11y_tree`](crate::Session::a11y_tree).
#[derive(Debug, Default, Serialize)]
pub struct ReadTree {
    pub(crate) window: Option<WindowId>,
    pub(crate) contains: Option<String>,
    pub(crate) role: Option<Role>,
    pub(crate) interactive: bool,
    /// Whether to wait for some match, or for none.
    pub(crate) until_found: Option<bool>,
}

/// The elements of an app that match, with the windows that they are in.
#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
#[schemars(rename = "Tree")]
pub struct ElementTree {
    /// The active window first, and each element after its parent.
    pub nodes: Vec<TreeNode>,
    /// Whether there may be more, such as rows that the toolkit only holds while in view.
    pub partial: bool,
}

/// An element of an [`ElementTree`]. Its bounds are relative to its own window.
#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct TreeNode {
    /// The element.
    pub element: Element,
    /// The nearest one around it that is listed. A window has none.
    pub parent: Option<ElementId>,
    /// False for a window that is only listed to hold the matches.
    pub matches: bool,
    /// Whether it is in the active window or one of its popups.
    pub active: bool,
    /// What suits it now, of `click`, `fill`, `set_number`, `key`, `focus`, `toggle`, `expand`,
    /// `collapse`, `select`, `scroll`, `scroll_into_view` and `highlight`.
    pub actions: Vec<&'static str>,
}

fn actions(item: Item<'_>) -> Vec<&'static str> {
    let (role, states) = (item.role(), item.states());
    let is_radio = matches!(role, Role::Radio | Role::MenuItemRadio);
    let toggles = role.is_toggle() || states.intersects(States::CHECKABLE | States::CHECKED);
    let takes_keys = states.contains(States::FOCUSABLE);
    let scrolls = |item: Item<'_>| item.states().contains(States::SCROLLS);
    let input = [
        ("click", item.is_interactive()),
        ("fill", item.is(State::Editable) || role == Role::ComboBox),
        ("set_number", matches!(role, Role::Slider | Role::SpinButton)),
        ("key", takes_keys),
        ("focus", takes_keys),
        ("toggle", toggles && !(is_radio && item.is(State::Checked))),
        ("expand", item.is(State::Collapsed)),
        ("collapse", item.is(State::Expanded)),
        ("select", role == Role::ComboBox || selectable(item).is_some()),
        ("scroll", scrolls(item) || item.scroller().is_some()),
    ];
    let input = input.into_iter().filter(|(_, suits)| *suits && !item.is_disabled());
    input.map(|(name, _)| name).chain(["scroll_into_view", "highlight"]).collect()
}

impl ReadTree {
    fn matches(&self, item: Item<'_>, part: Option<&str>) -> bool {
        let has_text = |part: &str| {
            let holds = |text: &str| text.to_lowercase().contains(part);
            holds(item.name())
                || holds(&item.node().developer_id)
                || item.value().is_some_and(|value| holds(&value))
                || (item.name().is_empty() && item.label().is_some_and(|label| holds(&label)))
        };
        item.has_line()
            && self.role.is_none_or(|role| role.accepts(item.role()))
            && (!self.interactive || item.is_interactive())
            && part.is_none_or(has_text)
    }

    /// The tree, and whether it has a part that could not be read.
    fn collect(&self, ui: &UiState) -> Result<(ElementTree, bool)> {
        let wanted = self.window.map(|id| ui.windows.window(id)).transpose()?;
        let mut roots: Vec<_> = ui.windows().collect();
        roots.retain(|root| match wanted {
            Some(window) if window.id == ui.windows.active.id => ui.is_active(*root),
            Some(window) => root.surface() == Some(window.id),
            None => true,
        });
        let active = Some(ui.windows.active.id);
        roots.sort_by_key(|root| (root.surface() != active, !ui.is_active(*root)));
        if roots.is_empty() {
            return Err(Error::no_accessibility("the app offers no tree for this window"));
        }

        let part = self.contains.as_deref().map(str::to_lowercase);
        let (mut nodes, mut listed) = (Vec::new(), HashSet::new());
        let (mut partial, mut unread) = (false, false);
        for root in roots {
            let origin = ui.windows_of(root)?.origin();
            for item in [root]
                .into_iter()
                .chain(root.descendants().filter(|it| !it.is_hidden() && !it.is_drawn()))
            {
                partial |= item.gap().is_some();
                unread |=
                    matches!(item.gap(), Some(Gap::Truncated | Gap::Unreadable | Gap::Unread));
                let matches = self.matches(item, part.as_deref());
                if matches || item.id() == root.id() {
                    nodes.push(TreeNode {
                        element: item.element(origin),
                        parent: item.ancestors().map(Item::id).find(|id| listed.contains(id)),
                        matches,
                        active: ui.is_active(root),
                        actions: actions(item),
                    });
                    listed.insert(item.id());
                }
            }
        }
        Ok((ElementTree { nodes, partial }, unread))
    }
}

#[async_trait]
impl Operation for ReadTree {
    type Output = ElementTree;
    const NAME: &'static str = "a11y_tree";
    const KIND: Kind = Kind::Read;

    async fn run(&self, cx: &Context<'_>) -> Result<ElementTree> {
        let run = cx.session.app_run()?;
        let mut watcher = TreeWatcher::new(&run, cx.deadline)?;
        loop {
            let ui = watcher.ui_state().await?;
            let has_closed = self.window.is_some_and(|id| ui.windows.window(id).is_err());
            if has_closed && self.until_found == Some(false) {
                return Ok(ElementTree { nodes: Vec::new(), partial: false });
            }
            let (tree, unread) = self.collect(&ui)?;
            let found = tree.nodes.iter().filter(|node| node.matches);
            let seen: Vec<_> = found.take(5).map(|it| format!("matched {}", it.element)).collect();
            let lack = match (self.until_found, !seen.is_empty()) {
                (Some(true), false) => "nothing matches",
                (Some(false), true) => "there is still a match",
                (Some(false), false) if watcher.check_pixels() => continue,
                (Some(false), false) if unread => "a part of the tree that may hold one is unread",
                _ => return Ok(tree),
            };
            if !watcher.changed().await {
                let message = format!("timed out after {:?}: {lack}", cx.timeout);
                return Err(Error::timeout(message).with_app_text(seen));
            }
        }
    }

    async fn reply(&self, _: ElementTree) -> Result<Reply> {
        Ok(Reply::default())
    }
}
