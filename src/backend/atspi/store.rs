//! The objects of all apps as they were last read, and which of their facts are stale.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

use super::facts::{Facts, Parts};
use super::protocol::{Address, Interfaces, Native, State};
use super::questions::Context;
use super::scroll_bars::Position;
use super::toolkits::Toolkit;
use crate::Rect;
use crate::a11y::Tree;

const MAX_OBJECTS: usize = 200_000;
/// The number of objects from which submenus that have never been open are left unread.
const MANY_OBJECTS: usize = 600;
/// The greatest depth that is read, which leaves room for the synthetic rows of tables.
pub(super) const MAX_DEPTH: usize = Tree::MAX_DEPTH / 2 - 1;
/// The most children that a repaint lists again. GTK and Qt take time in the square of the number.
const CHEAP_TO_LIST: i32 = 64;

/// The key of an object in the store, which is never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Handle(u64);

#[derive(Debug)]
pub(super) struct Object {
    pub address: Address,
    pub facts: Facts,
    pub parent: Option<Handle>,
    /// In step with `facts.listing`, but shorter if the store is full.
    pub children: Vec<Handle>,
    /// It is the root of another toolkit's tree, or is served by another process than its parent.
    pub is_plug: bool,
    /// The app failed to describe it.
    pub broken: bool,
    /// It is broken because it is dead, as the app itself says, so nothing is missing.
    pub defunct: bool,
    /// A submenu that has never been on show. Its items, in an office suite thousands, are unread.
    pub folded: bool,
    /// Where on the display it could be drawn when the tree was last built.
    pub shown: Option<Rect>,
    /// It has moved since then.
    pub moved: bool,
    /// It cannot be shown before its parent is, which has it read again.
    pub parent_is_dormant: bool,
    /// How far a view that has only headers is scrolled sideways.
    pub sideways: Position,
    depth: usize,
    is_placed_by_parent: bool,
    in_root_pane: bool,
    dormant: bool,
    stale: Parts,
    /// What has been read in round `.0`. Nothing is read twice in a round, so each one ends.
    fresh: (u64, Parts),
}

/// One object to read.
pub(super) struct Job {
    pub handle: Handle,
    pub address: Address,
    pub facts: Facts,
    pub parts: Parts,
    pub context: Context,
    /// Set for a plug whose toolkit is yet to be found: whether its host's connection serves it.
    pub new_plug: Option<bool>,
}

#[derive(Default)]
pub(super) struct Store {
    objects: HashMap<Handle, Object>,
    handles: HashMap<Address, Handle>,
    pub roots: Vec<Handle>,
    /// The field in which a cell is being edited, if its toolkit lists that nowhere.
    pub editor: Option<Handle>,
    /// Whether anything differs from the tree that was last built.
    pub changed: bool,
    queue: VecDeque<Handle>,
    reading: HashSet<Handle>,
    /// Objects whose children have all been marked stale in this round.
    marked_parents: HashSet<Handle>,
    may_have_orphans: bool,
    round: u64,
    issued: u64,
}

impl Store {
    pub(super) fn get(&self, handle: Handle) -> Option<&Object> {
        self.objects.get(&handle)
    }

    pub(super) fn find(&self, address: &Address) -> Option<Handle> {
        self.handles.get(address).copied()
    }

    pub(super) fn objects(&self) -> impl Iterator<Item = &Object> {
        self.objects.values()
    }

    pub(super) fn len(&self) -> usize {
        self.objects.len()
    }

    /// Records where objects are on the display; all others are nowhere.
    pub(super) fn set_shown(&mut self, shown: Vec<(Handle, Rect)>) {
        for object in self.objects.values_mut() {
            (object.shown, object.moved) = (None, false);
        }
        for (handle, bounds) in shown {
            self.objects.entry(handle).and_modify(|object| object.shown = Some(bounds));
        }
    }

    pub(super) fn set_sideways(&mut self, view: Handle, position: Position) {
        if let Some(view) = self.objects.get_mut(&view) {
            self.changed |= std::mem::replace(&mut view.sideways, position) != position;
        }
    }

    pub(super) fn begin_round(&mut self) {
        self.round += 1;
        self.marked_parents.clear();
    }

    pub(super) fn set_roots(
        &mut self,
        roots: impl IntoIterator<Item = (Address, &'static Toolkit)>,
    ) {
        let adopt = |(address, toolkit)| self.adopt(&address, toolkit, None, 0, false);
        let roots: Vec<_> = roots.into_iter().filter_map(adopt).collect();
        if roots != self.roots {
            (self.roots, self.changed, self.may_have_orphans) = (roots, true, true);
            self.drop_orphans();
        }
    }

    pub(super) fn set_editor(&mut self, editor: Option<(&Address, &'static Toolkit)>) {
        self.editor = editor.and_then(|(at, toolkit)| self.adopt(at, toolkit, None, 1, false));
        (self.changed, self.may_have_orphans) = (true, true);
    }

    pub(super) fn mark_stale(&mut self, handle: Handle, mut parts: Parts) {
        let Some(object) = self.objects.get_mut(&handle) else { return };
        if parts.contains(Parts::CHILDREN) {
            parts |= Parts::COUNT;
        }
        if object.fresh.0 == self.round {
            parts -= object.fresh.1;
        }
        if !parts.is_empty() {
            object.stale |= parts;
            self.queue.push_back(handle);
        }
    }

    /// Marks `parts(object)` of every object stale.
    pub(super) fn mark_each_stale(&mut self, parts: impl Fn(&Object) -> Parts) {
        let stale = self.objects.iter().map(|(handle, object)| (*handle, parts(object)));
        let mut stale: Vec<_> = stale.filter(|(_, parts)| !parts.is_empty()).collect();
        stale.sort_unstable_by_key(|(handle, _)| *handle);
        for (handle, parts) in stale {
            self.mark_stale(handle, parts);
        }
    }

    /// Marks stale `parts(object)` of every object that may be drawn where `is_hit` holds, and the
    /// states of their children that are not shown, which may have come into view there.
    pub(super) fn mark_drawn_stale(
        &mut self,
        is_hit: impl Fn(Rect) -> bool,
        parts: fn(&Object) -> Parts,
    ) {
        let (mut stale, mut tables) = (Vec::new(), Vec::new());
        for (handle, object) in &self.objects {
            if !object.shown.is_some_and(&is_hit) {
                continue;
            }
            if object.facts.renews_cells() {
                tables.push(*handle);
            } else if object
                .parent
                .and_then(|it| self.get(it))
                .is_some_and(|it| it.facts.renews_cells())
            {
                continue;
            }
            stale.push((*handle, parts(object)));
            if object.children.len() <= CHEAP_TO_LIST as usize && !object.facts.is_virtual() {
                let is_unshown = |it: &&Handle| self.get(**it).is_some_and(|it| it.shown.is_none());
                stale.extend(
                    object
                        .children
                        .iter()
                        .filter(is_unshown)
                        .map(|it| (*it, Parts::PLACE | Parts::COUNT)),
                );
            }
        }
        stale.sort_unstable_by_key(|(handle, _)| *handle);
        for (handle, parts) in stale {
            self.mark_stale(handle, parts);
        }
        for table in tables {
            self.renew_cells(table, |cell| cell.shown.is_some_and(&is_hit));
        }
    }

    /// Has a table that [renews its cells](Facts::renews_cells) asked again for some of them.
    pub(super) fn renew_cells(&mut self, table: Handle, is_due: impl Fn(&Object) -> bool) {
        let cells = self.get(table).into_iter().flat_map(|table| &table.children);
        let due: Vec<_> = cells.map(|cell| self.get(*cell).is_some_and(&is_due)).collect();
        if let Some(table) = self.objects.get_mut(&table) {
            let listed = Arc::make_mut(&mut table.facts.listing).children.iter_mut();
            listed.zip(due).for_each(|(cell, is_due)| cell.is_outdated |= is_due);
        }
        self.mark_stale(table, Parts::PLACE);
    }

    pub(super) fn mark_stale_with_ancestors(&mut self, handle: Handle) {
        self.mark_stale(handle, Parts::all());
        let mut next = self.get(handle).and_then(|object| object.parent);
        for _ in 0..MAX_DEPTH {
            let Some((handle, object)) = next.and_then(|at| Some((at, self.get(at)?))) else {
                break;
            };
            next = object.parent;
            self.mark_stale(handle, object.repainted());
        }
    }

    /// Forgets a destroyed object, so that whatever has its path next is a new one.
    pub(super) fn forget(&mut self, address: &Address) {
        let object = self.handles.remove(address).and_then(|handle| self.objects.remove(&handle));
        let Some(object) = object else { return };
        (self.changed, self.may_have_orphans) = (true, true);
        if let Some(parent) = object.parent {
            self.mark_stale(parent, Parts::CHILDREN);
        }
    }

    /// Takes children out of their parent. The count is then checked against the app's.
    pub(super) fn remove_children(&mut self, parent: &Address, gone: &HashSet<Address>) {
        let Some(handle) = self.find(parent) else { return };
        let Some(Object { facts, children, .. }) = self.objects.get_mut(&handle) else { return };
        let listed = facts.listing.children.iter().zip(children.iter());
        let (kept, handles): (Vec<_>, Vec<_>) = listed
            .filter(|(child, _)| !gone.contains(&child.address))
            .map(|(c, h)| (c.clone(), *h))
            .unzip();
        if facts.is_virtual() || kept.len() + gone.len() != facts.listing.children.len() {
            return self.mark_stale(handle, Parts::CHILDREN);
        }
        facts.child_count -= gone.len() as i32;
        (Arc::make_mut(&mut facts.listing).children, *children) = (kept, handles);
        (self.changed, self.may_have_orphans) = (true, true);
        self.mark_stale(handle, Parts::COUNT);
    }

    pub(super) fn next_job(&mut self) -> Option<Job> {
        while let Some(handle) = self.queue.pop_front() {
            let Some(object) = self.objects.get(&handle) else { continue };
            let parent = object.parent.and_then(|parent| self.objects.get(&parent));
            let context = Context {
                parent_is_dormant: parent.is_some_and(|p| p.dormant || p.facts.unmapped),
                parent: parent.map(|p| p.facts.native()),
                parent_is_oriented: parent.is_some_and(|p| p.facts.is_oriented()),
                is_placed_by_parent: object.is_placed_by_parent,
                parent_is_off_screen: parent.is_some_and(|p| !p.facts.is(State::Showing)),
                in_root_pane: object.in_root_pane,
                viewport: parent.and_then(|Object { facts, .. }| {
                    facts.extents.filter(|_| facts.native() == Native::Viewport)
                }),
            };
            let sleeps = object.dormant && context.is_dormant(&object.facts);
            let idle = if sleeps { Parts::WHEN_SHOWN } else { Parts::empty() };
            if (object.stale - idle).is_empty() || !self.reading.insert(handle) {
                continue;
            }
            let is_new_plug = object.is_plug && object.facts.role == 0;
            let new_plug =
                parent.filter(|_| is_new_plug).map(|p| p.address.app == object.address.app);
            let (address, facts) = (object.address.clone(), object.facts.clone());
            let object = self.objects.get_mut(&handle)?;
            let parts = std::mem::take(&mut object.stale);
            let earlier =
                if object.fresh.0 == self.round { object.fresh.1 } else { Parts::empty() };
            object.fresh = (self.round, earlier | parts);
            return Some(Job { handle, address, facts, parts, context, new_plug });
        }
        None
    }

    /// Takes note that the app could not describe the object. It is tried again whenever it is
    /// marked stale or its parent lists it.
    pub(super) fn fail(&mut self, job: Job) {
        self.reading.remove(&job.handle);
        let Some(object) = self.objects.get_mut(&job.handle) else { return };
        object.stale |= job.parts;
        let defunct = job.facts.is(State::Defunct);
        self.changed |= std::mem::replace(&mut object.defunct, defunct) != defunct;
        if !std::mem::replace(&mut object.broken, true) {
            self.changed = true;
            if let Some(parent) = object.parent {
                self.mark_stale(parent, Parts::CHILDREN);
            }
        }
    }

    /// Stores what a job has read, and marks stale whatever may have changed along with it.
    pub(super) fn finish(&mut self, job: Job, deferred: Parts) {
        let Job { handle, facts, context, parts, .. } = job;
        self.reading.remove(&handle);
        let is_large = self.objects.len() > MANY_OBJECTS;
        let Some(object) = self.objects.get_mut(&handle) else { return };
        let old = std::mem::replace(&mut object.facts, facts);
        let new = &object.facts;
        let was_dormant = std::mem::replace(&mut object.dormant, context.is_dormant(new));
        object.parent_is_dormant = context.parent_is_dormant;
        let was_broken = std::mem::take(&mut object.broken);
        object.stale |= deferred;
        object.fresh.1 -= deferred;
        self.changed |= was_broken || old != *new;

        let is_known = old.role != 0;
        let flipped = |state| old.is(state) != new.is(state);
        let moved = is_known && old.extents.map(Rect::origin) != new.extents.map(Rect::origin);
        let resized = is_known && old.size != new.size;
        let opens = matches!(new.native(), Native::Menu | Native::MenuItem | Native::PageTab);
        let remapped = is_known && old.unmapped != new.unmapped;
        let woke = is_known && was_dormant && !object.dormant;
        let revealed = is_known
            && (was_dormant != object.dormant
                || remapped
                || flipped(State::Showing)
                || flipped(State::Expanded)
                || (opens && flipped(State::Selected)));
        let enabled = is_known && flipped(State::Sensitive);
        let folded =
            is_large && object.children.is_empty() && (new.toolkit.may_stay_unread)(new, context);
        let was_folded = std::mem::replace(&mut object.folded, folded);
        let relisted = !folded
            && (was_folded || parts.contains(Parts::CHILDREN) || old.listing != new.listing);
        let (parent, is_virtual) = (object.parent, new.is_virtual());
        // Qt offers no bounds for as long as an object has none.
        let when_revealed =
            if woke { object.repainted() | Parts::KIND } else { Parts::PLACE | Parts::COUNT };
        object.moved |= moved || remapped;
        let reuses_paths = is_virtual && new.toolkit.tables.reuses_paths;
        let mut displaced =
            if reuses_paths { new.listing.displaced(&old.listing) } else { Vec::new() };
        displaced.extend(new.listing.kept_though_outdated(&old.listing));
        let has_only_renewed = new.renews_cells()
            && !parts.contains(Parts::CHILDREN)
            && new.listing.places().eq(old.listing.places());

        self.queue.push_back(handle);
        // Children that were read earlier in this round have taken it for what it was then.
        if woke {
            self.marked_parents.remove(&handle);
        }
        if relisted {
            self.relist(handle);
        }
        for address in displaced {
            if let Some(child) = self.find(&address) {
                self.mark_stale(child, Parts::all());
            }
        }
        if moved || resized || revealed || enabled || (relisted && is_virtual && !has_only_renewed)
        {
            self.mark_children_stale(handle);
        }
        if revealed || resized {
            self.mark_stale(handle, when_revealed);
        }
        if revealed && is_virtual {
            self.mark_stale(handle, Parts::CHILDREN);
        }
        // Neighbours that look alike can trade places without a pixel changing.
        if let Some(parent) = parent.filter(|_| moved || resized || remapped) {
            self.mark_children_stale(parent);
        }
    }

    /// Marks the place of each child stale.
    fn mark_children_stale(&mut self, handle: Handle) {
        if self.marked_parents.insert(handle) {
            let children = self.get(handle).map(|object| object.children.clone());
            for child in children.unwrap_or_default() {
                self.mark_stale(child, Parts::PLACE);
                self.queue.push_back(child);
            }
        }
    }

    fn relist(&mut self, handle: Handle) {
        let Some(object) = self.get(handle) else { return };
        let (listing, toolkit) = (object.facts.listing.clone(), object.facts.toolkit);
        let (depth, is_virtual) = (object.depth + 1, object.facts.is_virtual());
        let children = listing.children.iter().map_while(|child| {
            self.adopt(
                &child.address,
                toolkit,
                Some(handle),
                depth,
                is_virtual || child.place.is_some(),
            )
        });
        let children: Vec<_> = children.collect();
        if let Some(object) = self.objects.get_mut(&handle)
            && object.children != children
        {
            self.may_have_orphans |= !object.children.is_empty();
            (object.children, self.changed) = (children, true);
        }
    }

    fn adopt(
        &mut self,
        address: &Address,
        toolkit: &'static Toolkit,
        parent: Option<Handle>,
        depth: usize,
        is_placed_by_parent: bool,
    ) -> Option<Handle> {
        if let Some(handle) = self.find(address) {
            let object = self.objects.get_mut(&handle)?;
            let (retry, has_moved) = (object.broken, object.parent != parent);
            if parent.is_some() {
                (object.parent, object.depth) = (parent, depth);
                object.is_placed_by_parent |= is_placed_by_parent;
            }
            if retry || (has_moved && parent.is_some()) {
                self.mark_stale(handle, Parts::PLACE);
            }
            return Some(handle);
        }
        if self.objects.len() >= MAX_OBJECTS || depth >= MAX_DEPTH {
            return None;
        }
        let above = parent.and_then(|parent| self.get(parent));
        let in_root_pane =
            above.is_some_and(|it| it.in_root_pane || it.facts.native() == Native::RootPane);
        let is_plug = above.is_some_and(|it| it.facts.is_socket || it.address.app != address.app);
        self.issued += 1;
        let handle = Handle(self.issued);
        let object = Object {
            address: address.clone(),
            facts: Facts { toolkit, ..Facts::default() },
            is_plug,
            parent,
            children: Vec::new(),
            broken: false,
            defunct: false,
            folded: false,
            shown: None,
            moved: false,
            parent_is_dormant: false,
            sideways: Position::default(),
            depth,
            is_placed_by_parent,
            in_root_pane,
            dormant: false,
            stale: Parts::all(),
            fresh: (0, Parts::empty()),
        };
        self.objects.insert(handle, object);
        self.handles.insert(address.clone(), handle);
        self.queue.push_back(handle);
        Some(handle)
    }

    /// Drops the objects that no root leads to.
    pub(super) fn drop_orphans(&mut self) {
        if !std::mem::take(&mut self.may_have_orphans) {
            return;
        }
        let mut reached = HashSet::with_capacity(self.objects.len());
        let mut pending = Vec::from_iter(self.roots.iter().copied().chain(self.editor));
        while let Some(handle) = pending.pop() {
            if let Some(object) = self.get(handle).filter(|_| reached.insert(handle)) {
                pending.extend(&object.children);
            }
        }
        self.objects.retain(|handle, _| reached.contains(handle));
        self.handles.retain(|_, handle| reached.contains(handle));
    }
}

impl Object {
    /// What may have changed, unannounced, when pixels within it have.
    pub(super) fn repainted(&self) -> Parts {
        let mut parts = self.everything() - Parts::DETAILS;
        if self.facts.child_count > CHEAP_TO_LIST {
            parts -= Parts::CHILDREN;
        }
        parts
    }

    /// All that may change in an object that stays the same one.
    pub(super) fn everything(&self) -> Parts {
        let facts = &self.facts;
        let mut parts = Parts::all();
        // One that shows and has offered no bounds may have come to offer them.
        parts.set(Parts::KIND, facts.is(State::Showing) && !facts.offers(Interfaces::COMPONENT));
        // A view's cells are listed again whenever it has scrolled or one of them is gone.
        let is_large_view = facts.is_virtual() && facts.child_count > CHEAP_TO_LIST;
        if is_large_view || (facts.toolkit.tables.renews_children)(facts) {
            parts -= Parts::CHILDREN;
        }
        if self.is_placed_by_parent {
            parts -= Parts::DETAILS | Parts::DESCRIPTION;
        }
        parts
    }
}
