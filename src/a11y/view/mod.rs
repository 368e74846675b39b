//! A tree as a person sees it. All rectangles here are in display pixels.

mod label;
mod prune;
mod visibility;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

pub(super) use prune::Kind;
pub(crate) use visibility::{Direction, Visibility};

use super::{ElementId, Gap, Node, Role, States, Tree, text};
use crate::thread_safety::send_and_sync;
use crate::{Rect, WindowId};

/// A [`Tree`] with what is derived from it, computed once and in linear time.
///
/// Inside `a11y` an element goes by its position in document order, called `at`.
pub(crate) struct View {
    tree: Arc<Tree>,
    pub(super) entries: Vec<Entry>,
    positions: HashMap<ElementId, usize>,
    /// The positions of the elements that have a gap.
    pub(super) gaps: Vec<usize>,
    captions: OnceLock<label::Captions>,
}

send_and_sync!(View { tree, entries, positions, gaps, captions });

/// A node and what the view has derived for it.
pub(super) struct Entry {
    pub node: Arc<Node>,
    pub parent: Option<usize>,
    /// The position after its last descendant.
    pub end: usize,
    pub gap: Option<Gap>,
    /// The node's own states and those that it inherits.
    pub states: States,
    pub visibility: Visibility,
    pub kind: Kind,
    /// The nearest ancestor that has a line in the outline.
    pub outline_parent: Option<usize>,
    root: usize,
    surface: Option<WindowId>,
    /// The nearest ancestor on its surface that cuts off what lies outside it.
    clipper: Option<usize>,
    /// The element whose name it goes by: itself or a descendant.
    named_by: usize,
    /// Whether it is a piece of a control, such as a spin button's arrow.
    in_control: bool,
}

impl View {
    pub(crate) fn new(tree: Arc<Tree>) -> Self {
        Self::of_windows(Arc::clone(&tree), &tree.roots)
    }

    /// A view of only the windows `roots`, as if the app had no others.
    pub(crate) fn of_windows(tree: Arc<Tree>, roots: &[ElementId]) -> Self {
        let mut view = Self {
            entries: Vec::with_capacity(tree.nodes.len()),
            positions: HashMap::with_capacity(tree.nodes.len()),
            gaps: Vec::new(),
            captions: OnceLock::new(),
            tree: Arc::clone(&tree),
        };
        for root in roots {
            view.add(&tree, *root, None, 0);
        }
        view.gaps = view.all().filter(|&at| view.entries[at].gap.is_some()).collect();
        visibility::compute(&mut view.entries);
        prune::compute(&mut view.entries);
        view
    }

    /// Appends a subtree. False if the tree does not hold it as it should.
    fn add(&mut self, tree: &Tree, id: ElementId, parent: Option<usize>, depth: usize) -> bool {
        let Some(node) = tree.nodes.get(&id) else { return false };
        if depth > Tree::MAX_DEPTH || self.positions.contains_key(&id) {
            return false;
        }
        let at = self.entries.len();
        let above = parent.map(|parent| &self.entries[parent]);
        let mut inherited = States::HIDDEN | States::PASSWORD;
        // A modal dialog works while its owner is disabled.
        inherited.set(States::DISABLED, !node.role.is_window());
        self.positions.insert(id, at);
        self.entries.push(Entry {
            node: Arc::clone(node),
            parent,
            end: at + 1,
            gap: node.gap.or(node.states.contains(States::UNREAD).then_some(Gap::Unread)),
            states: node.states | above.map_or(States::empty(), |above| above.states & inherited),
            visibility: Visibility::Unplaced,
            kind: Kind::Line,
            outline_parent: None,
            root: above.map_or(at, |above| above.root),
            surface: node.surface.or(above.and_then(|above| above.surface)),
            clipper: None,
            named_by: at,
            in_control: false,
        });
        for child in &node.children {
            if !self.add(tree, *child, Some(at), depth + 1) {
                self.entries[at].gap = Some(Gap::Unreadable);
            }
        }
        self.entries[at].end = self.entries.len();
        true
    }

    pub(crate) fn tree(&self) -> &Arc<Tree> {
        &self.tree
    }

    pub(crate) fn revision(&self) -> u64 {
        self.tree.revision
    }

    /// The element with this id, or `None` if it is gone.
    pub(crate) fn get(&self, id: ElementId) -> Option<Item<'_>> {
        self.position(id).map(|at| self.item(at))
    }

    /// Every element in document order, hidden ones too.
    pub(crate) fn items(&self) -> impl DoubleEndedIterator<Item = Item<'_>> {
        self.all().map(|at| self.item(at))
    }

    pub(super) fn position(&self, id: ElementId) -> Option<usize> {
        self.positions.get(&id).copied()
    }

    pub(super) fn item(&self, at: usize) -> Item<'_> {
        Item { view: self, at }
    }

    pub(super) fn all(&self) -> Range<usize> {
        0..self.entries.len()
    }

    /// The positions of `roots` in document order, or of the tree's own if there are none.
    pub(super) fn roots(&self, roots: &[ElementId]) -> Vec<usize> {
        let ids = if roots.is_empty() { &self.tree.roots } else { roots };
        let mut found: Vec<_> = ids.iter().filter_map(|id| self.position(*id)).collect();
        found.sort_unstable();
        found.dedup();
        found
    }

    /// The elements at and below `roots`, or all if there are none; each once.
    pub(super) fn within(&self, roots: &[ElementId]) -> impl Iterator<Item = Item<'_>> + use<'_> {
        let mut done = 0;
        let spans = self.roots(roots).into_iter().flat_map(move |root| {
            let span = root.max(done)..self.entries[root].end;
            done = done.max(span.end);
            span
        });
        spans.map(|at| self.item(at))
    }
}

/// One element of a [`View`].
#[derive(Clone, Copy)]
pub(crate) struct Item<'a> {
    pub(super) view: &'a View,
    pub(super) at: usize,
}

impl<'a> Item<'a> {
    pub(super) fn entry(self) -> &'a Entry {
        &self.view.entries[self.at]
    }

    /// The node as the backend gave it, with unclipped bounds.
    pub(crate) fn node(self) -> &'a Node {
        &self.entry().node
    }

    pub(crate) fn id(self) -> ElementId {
        self.node().id
    }

    pub(crate) fn role(self) -> Role {
        self.node().role
    }

    /// Its own name, or that of the text that it only wraps.
    pub(crate) fn name(self) -> &'a str {
        self.view.entries[self.entry().named_by].own_name()
    }

    /// Its text, else its number. Never a password.
    pub(crate) fn value(self) -> Option<String> {
        if self.states().contains(States::PASSWORD) {
            return None;
        }
        let node = self.node();
        let number = node.range.map(|range| range.value).filter(|value| value.is_finite());
        node.value.clone().or_else(|| number.map(text::number))
    }

    /// What it shows: its value, else its name, else that of each element inside it. A row of a
    /// table is one line, with tabs between its cells.
    pub(crate) fn content(self) -> String {
        let own = |item: Self| item.value().unwrap_or_else(|| item.name().to_owned());
        let is_shown = |item: &Self| item.has_line() && !item.is_hidden();
        let role = self.role();
        if role.is_field() || (!role.is_container() && !own(self).is_empty()) {
            return own(self);
        }
        let (mut lines, mut next) = (Vec::new(), self.at);
        for item in self.descendants().filter(is_shown) {
            if item.at < next {
                continue;
            }
            if let Some(cells) = item.cells() {
                let cells = cells.iter().map(|cell| cell.replace(['\n', '\t'], " "));
                lines.push(cells.collect::<Vec<_>>().join("\t"));
                next = item.entry().end;
            } else {
                lines.extend(Some(own(item)).filter(|text| !text.is_empty()));
            }
        }
        let inside = lines.join("\n");
        if inside.is_empty() { own(self) } else { inside }
    }

    /// What each of its cells shows, if it is a row of a table.
    fn cells(self) -> Option<Vec<String>> {
        let is_row = self.role() == Role::Row && self.children().any(|cell| cell.is_cell());
        is_row.then(|| self.children().filter(|it| !it.is_hidden()).map(Self::content).collect())
    }

    /// The cells of each row in it. Column headers that are in no row make the first.
    pub(crate) fn rows(self) -> Vec<Vec<String>> {
        let (mut headers, mut rows, mut next) = (Vec::new(), Vec::new(), self.at);
        for item in self.descendants().filter(|item| !item.is_hidden()) {
            if item.at < next {
                continue;
            } else if let Some(cells) = item.cells() {
                rows.push(cells);
            } else if item.role() == Role::ColumnHeader {
                headers.push(item.content());
            } else {
                continue;
            }
            next = item.entry().end;
        }
        Some(headers).filter(|it| !it.is_empty()).into_iter().chain(rows).collect()
    }

    /// Whether the tree holds all that is in it.
    pub(crate) fn is_read_whole(self) -> bool {
        let inside = |at: &&usize| (self.at..self.entry().end).contains(at);
        self.view.gaps.iter().filter(inside).all(|&at| self.view.item(at).is_hidden())
    }

    fn is_cell(self) -> bool {
        matches!(self.role(), Role::Cell | Role::GridCell | Role::ColumnHeader | Role::RowHeader)
    }

    /// Whether it has the keyboard, or, for a control or an item, a piece of it has.
    pub(crate) fn has_focus(self) -> bool {
        let is_focused = |item: Self| item.states().contains(States::FOCUSED);
        is_focused(self)
            || ((self.role().is_control() || self.role().is_item())
                && self.descendants().any(is_focused))
    }

    /// Its states, with `DISABLED`, `HIDDEN` and `PASSWORD` inherited.
    pub(crate) fn states(self) -> States {
        self.entry().states
    }

    pub(crate) fn is_disabled(self) -> bool {
        self.states().contains(States::DISABLED)
    }

    pub(crate) fn visibility(self) -> Visibility {
        self.entry().visibility
    }

    /// Why the view lacks some of its children, if it does.
    pub(crate) fn gap(self) -> Option<Gap> {
        self.entry().gap
    }

    pub(crate) fn is_hidden(self) -> bool {
        self.visibility() == Visibility::Hidden
    }

    /// The window or popup that it is drawn on.
    pub(crate) fn surface(self) -> Option<WindowId> {
        self.entry().surface
    }

    /// The root of its tree.
    pub(crate) fn window(self) -> Item<'a> {
        self.view.item(self.entry().root)
    }

    /// The nearest ancestor on its surface that scrolls.
    pub(crate) fn scroller(self) -> Option<Item<'a>> {
        let clipper = self.view.item(self.entry().clipper?);
        clipper.states().contains(States::SCROLLS).then_some(clipper)
    }

    /// Its ancestors, from its parent up to its window.
    pub(crate) fn ancestors(self) -> impl Iterator<Item = Item<'a>> {
        let parent = |item: &Item<'a>| item.entry().parent.map(|at| item.view.item(at));
        std::iter::successors(parent(&self), parent)
    }

    /// Its descendants in document order, including hidden ones.
    pub(crate) fn descendants(self) -> impl DoubleEndedIterator<Item = Item<'a>> {
        (self.at + 1..self.entry().end).map(move |at| self.view.item(at))
    }

    /// Its children, including hidden ones.
    pub(crate) fn children(self) -> impl Iterator<Item = Item<'a>> {
        let end = self.entry().end;
        let at = move |at: usize| (at < end).then(|| self.view.item(at));
        std::iter::successors(at(self.at + 1), move |child| at(child.entry().end))
    }

    /// What comes after it and its descendants in its window.
    pub(crate) fn following(self) -> impl Iterator<Item = Item<'a>> {
        (self.entry().end..self.window().entry().end).map(move |at| self.view.item(at))
    }

    /// Whether `other`, of the same view, is this element or lies below it.
    pub(crate) fn contains(self, other: Item<'_>) -> bool {
        (self.at..self.entry().end).contains(&other.at)
    }

    /// Whether it is a spot that was found in an unread part.
    pub(crate) fn is_drawn(self) -> bool {
        self.id().is_spot() && self.node().states.contains(States::DRAWN)
    }

    pub(crate) fn is_drawn_text(self) -> bool {
        self.is_drawn() && self.role().is_text()
    }

    /// Whether the desktop shows it, and not the app.
    pub(crate) fn is_on_desktop(self) -> bool {
        self.window().states().contains(States::DESKTOP)
    }

    /// Whether it is a paragraph of a document that is edited as a whole.
    pub(crate) fn is_part_of_document(self) -> bool {
        self.states().contains(States::PARAGRAPH)
    }

    /// Whether it is worth a line: not a wrapper, an icon or a repeat of its parent.
    pub(crate) fn has_line(self) -> bool {
        self.entry().kind == Kind::Line
    }

    /// Whether it is something to click or type in.
    pub(crate) fn is_interactive(self) -> bool {
        let (role, states) = (self.role(), self.states());
        let takes_input = States::SELECTABLE | States::CHECKABLE | States::EXPANDABLE;
        let in_menu = |parent: Item<'_>| matches!(parent.role(), Role::MenuBar | Role::Menu);
        role.is_interactive()
            || states.intersects(takes_input | States::EDITABLE)
            || (states.contains(States::FOCUSABLE) && (role.is_item() || role == Role::Generic))
            || (role == Role::Menu && self.ancestors().next().is_some_and(in_menu))
    }
}

impl Entry {
    fn own_name(&self) -> &str {
        // Text inside a password field is its content.
        let inherits_secrecy = (self.states - self.node.states).contains(States::PASSWORD);
        if inherits_secrecy && self.node.role.is_text() { "" } else { text::trim(&self.node.name) }
    }

    fn bounds(&self) -> Option<Rect> {
        self.node.bounds.filter(|bounds| !bounds.is_empty())
    }
}
