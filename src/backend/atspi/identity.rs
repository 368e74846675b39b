//! Gives drafts their ids, which last and are never reused, and makes the tree from them.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use super::draft::{Draft, Synthetic};
use super::protocol::Address;
use super::rows::HEADER_ROW;
use super::store::{Handle, Store};
use super::toolkits::CellKeys;
use crate::a11y::{Node, Tree};
use crate::backend::services::{Entry, Part};
use crate::{ElementId, Role, WindowId};

/// How many elements that have left the tree are remembered, in case they come back.
const MAX_ABSENT: usize = 20_000;

/// What an element is recognised by.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Key {
    Object(Address),
    Synthetic(Address, Synthetic),
    /// A window that the app does not describe.
    Surface(WindowId),
    /// A part of what the desktop shows under a number.
    Panel(u32, Part),
    /// A row, or a cell of it, of a table that makes a new object each time it is asked for one.
    Place(Address, RowKey, Option<i32>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum RowKey {
    Number(i32),
    /// The name of its first cell, with its number if another row has that name too.
    Name(String, Option<i32>),
}

/// A table that makes a new object each time it is asked for a cell.
struct TransientTable {
    address: Address,
    /// The keys of a tree's rows, which change number whenever one above them opens.
    named_rows: HashMap<i32, RowKey>,
    headers_only: bool,
}

impl TransientTable {
    fn of(table: &Draft<'_>) -> Option<Self> {
        let keys = (table.facts().toolkit.tables.cell_keys)(table.facts());
        let named_rows = match keys {
            CellKeys::Object => return None,
            CellKeys::RowName => named_rows(&table.children),
            CellKeys::Place | CellKeys::PlaceOfHeaders => HashMap::new(),
        };
        let headers_only = keys == CellKeys::PlaceOfHeaders;
        Some(Self { address: table.object.address.clone(), named_rows, headers_only })
    }

    fn key(&self, row: i32, column: Option<i32>) -> Key {
        let row = self.named_rows.get(&row).cloned().unwrap_or(RowKey::Number(row));
        Key::Place(self.address.clone(), row, column)
    }
}

/// The key of each row, by its number. `children` are synthetic rows or cells, in order.
fn named_rows(children: &[Draft<'_>]) -> HashMap<i32, RowKey> {
    let mut names = HashMap::new();
    for child in children {
        if let Some((row @ 0.., _)) = child.cell {
            names.entry(row).or_insert(&child.object.facts.name);
        }
    }
    let is_shared = |name| names.values().filter(|other| **other == name).count() > 1;
    let key = |row, name| RowKey::Name(String::clone(name), is_shared(name).then_some(row));
    names.iter().map(|(&row, &name)| (row, key(row, name))).collect()
}

#[derive(Clone, Copy, Debug)]
struct KnownElement {
    id: ElementId,
    role: u32,
    /// A digest of its name or, for a row that may be recycled, of all its text.
    content: u64,
    last_seen: u64,
}

#[derive(Default)]
pub(super) struct Identities {
    known: HashMap<Key, KnownElement>,
    handles: HashMap<ElementId, (Handle, bool)>,
    on_panel: HashMap<ElementId, (u32, Part)>,
    issued: u64,
    pass: u64,
}

fn digest(draft: &Draft<'_>, deep: bool, hasher: &mut DefaultHasher) {
    draft.node.name.hash(hasher);
    if deep {
        draft.children.iter().for_each(|child| digest(child, true, hasher));
    }
}

impl Identities {
    /// The object behind an element, and whether it only stands in for a synthetic node.
    pub(super) fn source(&self, id: ElementId) -> Option<(Handle, bool)> {
        self.handles.get(&id).copied()
    }

    pub(super) fn place_on_panel(&self, id: ElementId) -> Option<(u32, Part)> {
        self.on_panel.get(&id).copied()
    }

    pub(super) fn forget(&mut self, address: &Address) {
        self.known.remove(&Key::Object(address.clone()));
        self.known.remove(&Key::Synthetic(address.clone(), Synthetic::Row));
    }

    /// The next revision of `previous`, or `None` if it would be the same. `undescribed` are the
    /// windows that have no object, and `entries` what the desktop shows.
    pub(super) fn assign(
        &mut self,
        mut roots: Vec<Draft<'_>>,
        undescribed: Vec<Node>,
        entries: Vec<(u32, Entry)>,
        store: &Store,
        previous: &Tree,
    ) -> Option<Tree> {
        self.pass += 1;
        self.handles.clear();
        // What is shown comes first, so that it gets the short ids.
        for hidden in [false, true] {
            roots.iter_mut().for_each(|root| self.identify(root, None, hidden, false));
        }
        let mut others = Vec::new();
        for window in undescribed {
            let Some(surface) = window.surface else { continue };
            others.push(Node { id: self.id_of(Key::Surface(surface)), ..window });
        }
        self.on_panel.clear();
        for (number, entry) in entries {
            self.add_entry(number, entry, None, &mut others);
        }
        if self.known.len() > self.handles.len() + others.len() + MAX_ABSENT {
            self.known.retain(|_, known| known.last_seen == self.pass);
        }

        let mut tree = Tree {
            revision: previous.revision + 1,
            roots: roots
                .iter()
                .map(|root| &root.node)
                .chain(others.iter().filter(|it| it.parent.is_none()))
                .map(|it| it.id)
                .collect(),
            nodes: HashMap::with_capacity(store.len()),
            ..Tree::default()
        };
        let mut changed = tree.roots != previous.roots;
        for root in roots {
            changed |= self.flatten(root, None, previous, &mut tree);
        }
        for node in others {
            changed |= insert(node, previous, &mut tree);
        }
        changed.then_some(tree)
    }

    /// The id of an element that has no object.
    fn id_of(&mut self, key: Key) -> ElementId {
        let known = self.known.entry(key).or_insert_with(|| {
            self.issued += 1;
            KnownElement { id: ElementId(self.issued), role: 0, content: 0, last_seen: 0 }
        });
        known.last_seen = self.pass;
        known.id
    }

    /// Adds an entry of the panel and all below it to `nodes`, and returns its id. `None` if the
    /// app has given two parts the same number.
    fn add_entry(
        &mut self,
        number: u32,
        Entry { part, node, children }: Entry,
        parent: Option<ElementId>,
        nodes: &mut Vec<Node>,
    ) -> Option<ElementId> {
        let id = self.id_of(Key::Panel(number, part));
        if self.on_panel.insert(id, (number, part)).is_some() {
            return None;
        }
        let children =
            children.into_iter().filter_map(|it| self.add_entry(number, it, Some(id), nodes));
        let children = children.collect();
        nodes.push(Node { id, parent, children, ..node });
        Some(id)
    }

    fn identify(
        &mut self,
        draft: &mut Draft<'_>,
        table: Option<&TransientTable>,
        hidden: bool,
        mut renew: bool,
    ) {
        if !hidden && draft.is_hidden() {
            return;
        }
        if draft.node.id == ElementId::default() {
            let object = draft.object;
            let address = object.address.clone();
            let place = table.zip(draft.cell);
            let place = place.filter(|(table, (row, _))| !table.headers_only || *row == HEADER_ROW);
            let key = match (place, draft.synthetic) {
                (Some((table, (row, column))), synthetic) => {
                    table.key(row, synthetic.is_none().then_some(column))
                }
                (None, Some(kind)) => Key::Synthetic(address, kind),
                (None, None) => Key::Object(address),
            };
            let recyclable = object.facts.toolkit.recycles_rows
                && matches!(
                    draft.node.role,
                    Role::ListItem | Role::Option | Role::Row | Role::GridCell
                );
            let mut hasher = DefaultHasher::new();
            digest(draft, recyclable, &mut hasher);
            let content = hasher.finish();

            let known = self.known.get(&key).filter(|known| known.role == object.facts.role);
            let differs = known.is_some_and(|known| known.content != content);
            renew |= differs && recyclable && object.moved;
            // Another column has taken this place.
            renew |= differs && place.is_some() && draft.node.role == Role::ColumnHeader;
            let was_away = known.is_some_and(|known| known.last_seen + 1 < self.pass);
            let kept = known.filter(|_| !(renew || (differs && was_away))).map(|known| known.id);
            let id = kept.unwrap_or_else(|| {
                self.issued += 1;
                ElementId(self.issued)
            });
            let known = KnownElement { id, role: object.facts.role, content, last_seen: self.pass };
            self.known.insert(key, known);
            self.handles.insert(id, (draft.handle, draft.synthetic.is_some()));
            draft.node.id = id;
        }
        let own = TransientTable::of(draft);
        let table = if draft.synthetic.is_some() { table } else { own.as_ref() };
        draft.children.iter_mut().for_each(|child| self.identify(child, table, hidden, renew));
    }

    /// Adds drafts to the tree, and returns whether any node differs from its earlier self.
    fn flatten(
        &self,
        draft: Draft<'_>,
        parent: Option<ElementId>,
        previous: &Tree,
        tree: &mut Tree,
    ) -> bool {
        let labels =
            draft.object.facts.details.labelled_by.iter().filter(|_| draft.synthetic.is_none());
        let labels = labels.filter_map(|label| self.known.get(&Key::Object(label.clone())));
        let node = Node {
            parent,
            children: draft.children.iter().map(|child| child.node.id).collect(),
            labelled_by: labels.filter(|l| l.last_seen == self.pass).map(|l| l.id).collect(),
            ..draft.node
        };
        let id = node.id;
        let mut changed = insert(node, previous, tree);
        for child in draft.children {
            changed |= self.flatten(child, Some(id), previous, tree);
        }
        changed
    }
}

/// Adds a node to `tree`, and returns whether it differs from its earlier self.
fn insert(node: Node, previous: &Tree, tree: &mut Tree) -> bool {
    let same = previous.nodes.get(&node.id).filter(|old| ***old == node);
    tree.nodes.insert(node.id, same.cloned().unwrap_or_else(|| Arc::new(node)));
    same.is_none()
}
