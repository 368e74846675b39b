//! One round of bringing the mirror up to date.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::StreamExt;
use futures_util::future::join_all;
use futures_util::stream::FuturesUnordered;
use tokio::sync::watch;

use super::bulk::BulkReader;
use super::damage::Pictures;
use super::events::Inbox;
use super::facts::Parts;
use super::identity::Identities;
use super::link::{Answer, Fault, Link, lock, optional};
use super::mirror::Feed;
use super::peer::Peer;
use super::protocol::{
    ACCESSIBLE, Address, DBUS, DBUS_PATH, Native, NativeStates, REGISTRY, ROOT_PATH, Reference,
    State,
};
use super::questions::{self, Questions};
use super::scroll_bars::{self, ScrollBars};
use super::store::{Job, Object, Store};
use super::toolkits::Toolkit;
use super::{children, draft, drawn, read, table, tidy};
use crate::a11y::{Gap, States, Tree};
use crate::backend::services::Panel;
use crate::backend::{Display, Surface, SurfaceKind};
use crate::{Error, Rect, Result, Role};

/// How many objects are read at once: enough to keep the app busy.
const IN_FLIGHT: usize = 48;

/// How long after a repaint a toolkit that lags may still change its answers.
const LAG: Duration = Duration::from_secs(1);
/// How long a toolkit that loads lazily gets between two readings of a new document.
const LOADING_PAUSE: Duration = Duration::from_millis(40);
const MAX_LOADING_READINGS: usize = 8;

/// A top-level object.
type Root = (Address, &'static Toolkit);

pub(super) struct Refresher {
    bus: Arc<Link>,
    feed: Feed,
    display: Display,
    repaints: watch::Receiver<()>,
    panel: Arc<Panel>,
    panel_changes: watch::Receiver<()>,
    pictures: Pictures,
    /// The area that was last repainted, and when, while a toolkit that lags may yet catch up there.
    lagging: Option<(Rect, Instant)>,
    /// Whether the tree has states or values that were read from the pixels.
    depends_on_pixels: bool,
    corrector: drawn::Corrector,
    surfaces: Vec<Surface>,
    pids: HashMap<Arc<str>, Option<u32>>,
    /// Popups that no app lists among its windows.
    unlisted_popups: Vec<Address>,
    pub scroll_bars: ScrollBars,
    /// The documents that have been read until they stopped filling in.
    loaded: HashSet<Address>,
    pub peers: HashMap<Arc<str>, Arc<Peer>>,
    pub store: Store,
    pub identities: Identities,
    pub tree: Arc<Tree>,
}

pub(super) fn bus_failed() -> Error {
    Error::backend_failed("the accessibility bus has ended; restart the session")
}

impl Refresher {
    pub(super) fn new(bus: Arc<Link>, feed: Feed, display: Display, panel: Arc<Panel>) -> Self {
        Self {
            bus,
            feed,
            repaints: display.screen.changes(),
            display,
            panel_changes: panel.changes(),
            panel,
            pictures: Pictures::default(),
            lagging: None,
            depends_on_pixels: false,
            corrector: drawn::Corrector::default(),
            surfaces: Vec::new(),
            pids: HashMap::new(),
            unlisted_popups: Vec::new(),
            scroll_bars: ScrollBars::default(),
            loaded: HashSet::new(),
            peers: HashMap::new(),
            store: Store::default(),
            identities: Identities::default(),
            tree: Arc::default(),
        }
    }

    /// Must run to its end: what it has taken from the inbox is nowhere else.
    pub(super) async fn refresh(&mut self) -> Result<Arc<Tree>> {
        let apps = self.apps().await?;
        let mut roots = self.windows(&apps).await?;
        self.store.begin_round();
        self.look().await?;
        let inbox = std::mem::take(&mut *lock(&self.feed.inbox));
        self.take_in(&inbox);
        roots.extend(self.find_unlisted_popups(&inbox.appeared, &roots).await);
        self.store.set_roots(roots);
        // A window that is still being built may not announce its content.
        for root in self.store.roots.clone() {
            let is_bare =
                |root: &Object| root.broken || root.facts.listing.gap == Some(Gap::Unreadable);
            if self.store.get(root).is_some_and(is_bare) {
                self.store.mark_stale(root, Parts::CHILDREN);
            }
        }

        self.read_stale().await;
        self.find_editor(&inbox.focused).await;
        self.follow_scroll_bars(&inbox.revalued).await;
        if self.bus.is_closed() {
            return Err(bus_failed());
        }
        self.publish().await;
        if self.peers.values().any(|peer| peer.toolkit.loads_lazily) {
            self.load_new_documents().await;
        }
        Ok(self.tree.clone())
    }

    /// Reads what is showing again until two readings agree, if it has a document that is new.
    async fn load_new_documents(&mut self) {
        let is_document = |object: &&Object| {
            let facts = &object.facts;
            facts.toolkit.loads_lazily
                && facts.native() == Native::DocumentWeb
                && object.shown.is_some()
        };
        let documents = self.store.objects().filter(is_document);
        let documents: HashSet<_> = documents.map(|object| object.address.clone()).collect();
        let is_loaded = documents.is_subset(&self.loaded);
        self.loaded = documents;
        let display = Rect::from(self.display.screen.size());
        for reading in (0..MAX_LOADING_READINGS).filter(|_| !is_loaded) {
            tokio::time::sleep(LOADING_PAUSE).await;
            let revision = self.tree.revision;
            self.store.begin_round();
            let is_due = |shown: Rect| reading == 0 || shown.intersection(display).is_some();
            self.store.mark_drawn_stale(is_due, Object::everything);
            self.read_stale().await;
            self.publish().await;
            if self.tree.revision == revision {
                break;
            }
        }
    }

    /// The bus names of the apps that have been read, or else of those that would be.
    pub(super) async fn known_apps(&mut self) -> Vec<Arc<str>> {
        if self.peers.is_empty() {
            let _ = self.apps().await;
        }
        self.peers.keys().cloned().collect()
    }

    /// The apps that may have something on the display.
    async fn apps(&mut self) -> Result<Vec<Arc<Peer>>> {
        let desktop = self.bus.at(REGISTRY, ROOT_PATH);
        let listed: Answer<Vec<Reference>> = desktop.call(ACCESSIBLE, "GetChildren", &()).await;
        let listed = listed.map_err(|fault| match fault {
            Fault::Closed => bus_failed(),
            Fault::Refused => Error::backend_failed(
                "the accessibility registry (at-spi2-registryd) has ended; restart the session",
            ),
        })?;
        let mut names: Vec<Arc<str>> = Vec::new();
        for (name, _) in &listed {
            if !names.iter().any(|known| **known == **name) {
                names.push(name.as_str().into());
            }
        }
        self.pids.retain(|name, _| names.contains(name));
        self.peers.retain(|name, _| names.contains(name));
        for name in &names {
            if !self.pids.contains_key(name) {
                let daemon = self.bus.at(DBUS, DBUS_PATH);
                let pid = daemon.call(DBUS, "GetConnectionUnixProcessID", &&**name).await;
                self.pids.insert(name.clone(), pid.ok());
            }
        }
        if let Some(pid) = self.feed.only {
            names.retain(|name| self.pids.get(name) == Some(&Some(pid)));
        } else if names.len() > 1 {
            // A helper without a window may never answer, and must not hold up the others.
            let surfaces = self.display.screen.surfaces().await?;
            let is_app = |pid| self.pids.values().any(|known| *known == Some(pid));
            if surfaces.iter().all(|surface| surface.pid.is_some_and(is_app)) {
                let has_surface = |pid| surfaces.iter().any(|surface| Some(&surface.pid) == pid);
                names.retain(|name| has_surface(self.pids.get(name)));
            }
        }

        for name in &names {
            if !self.peers.contains_key(name) {
                let pid = self.pids.get(name).copied().flatten();
                let peer = Peer::identify(&self.bus, &self.feed, name.clone(), pid).await;
                let peer = Arc::new(peer.map_err(|_| bus_failed())?);
                self.peers.insert(name.clone(), peer);
            }
        }
        Ok(names.iter().filter_map(|name| self.peers.get(name).cloned()).collect())
    }

    /// Asks on the bus, which events also take, so that all earlier ones arrive before the answer.
    async fn windows(&self, apps: &[Arc<Peer>]) -> Result<Vec<Root>> {
        let listings = apps.iter().map(|app| children::all(self.bus.at(&app.name, ROOT_PATH)));
        let mut windows = Vec::new();
        for (app, listing) in apps.iter().zip(join_all(listings).await) {
            let children = listing.map_err(|_| bus_failed())?;
            windows.extend(children.into_iter().map(|child| (child, app.toolkit)));
        }
        Ok(windows)
    }

    /// Doubts whatever lies where pixels have changed.
    async fn look(&mut self) -> Result<()> {
        let surfaces = self.display.screen.surfaces().await?;
        let rearranged = surfaces != self.surfaces;
        if let Some((area, since)) = self.lagging {
            self.store.mark_each_stale(|object| {
                let hit = object.shown.is_some_and(|shown| shown.intersection(area).is_some());
                if hit { object.facts.toolkit.lag } else { Parts::empty() }
            });
            self.lagging.take_if(|_| since.elapsed() > LAG);
        }
        let may_be_repainted =
            self.display.is_tree_only || self.repaints.has_changed().unwrap_or(true);
        if !rearranged && !may_be_repainted {
            return Ok(());
        }
        self.repaints.mark_unchanged();
        let damage = self.pictures.update(&self.display, &surfaces, rearranged).await;
        let damage = damage.inspect_err(|_| self.repaints.mark_changed())?;
        if let Some(hull) = damage.iter().copied().reduce(Rect::union) {
            if self.peers.values().any(|peer| !peer.toolkit.lag.is_empty()) {
                let area = self.lagging.map_or(hull, |(area, _)| area.union(hull));
                self.lagging = Some((area, Instant::now()));
            }
            let is_hit = |shown: Rect| {
                let near = shown.intersection(hull);
                near.is_some_and(|near| damage.iter().any(|area| area.intersection(near).is_some()))
            };
            self.store.mark_drawn_stale(is_hit, Object::repainted);
            self.store.changed |= self.depends_on_pixels;
        }
        if rearranged {
            // What a new surface shows was nowhere before, so no damage points to it.
            self.store.mark_each_stale(|object| {
                let may_pop_up = matches!(
                    object.facts.native(),
                    Native::Menu | Native::PopupMenu | Native::List | Native::ListBox
                );
                match object.parent {
                    // Qt does not announce the star that it adds to a title.
                    None => Parts::PLACE | Parts::NAME,
                    Some(_) if may_pop_up && !object.parent_is_dormant => Parts::PLACE,
                    Some(_) => Parts::empty(),
                }
            });
            (self.surfaces, self.store.changed) = (surfaces, true);
        }
        Ok(())
    }

    fn take_in(&mut self, inbox: &Inbox) {
        for (parent, children) in &inbox.removed {
            self.store.remove_children(parent, children);
        }
        self.store.drop_orphans();
        for address in &inbox.destroyed {
            self.store.forget(address);
            self.identities.forget(address);
        }
        for (address, parts) in &inbox.touched {
            if let Some(handle) = self.store.find(address) {
                self.store.mark_stale(handle, *parts);
            }
        }
        for view in Vec::from_iter(inbox.cursors.iter().filter_map(|it| self.store.find(it))) {
            let had_cursor =
                |it: &Object| it.facts.is(State::Focused) || it.facts.is(State::Selected);
            match self.store.get(view).is_some_and(|it| it.facts.renews_cells()) {
                true => self.store.renew_cells(view, had_cursor),
                false => self.store.mark_stale(view, Parts::CHILDREN),
            }
        }
        for id in &inbox.invalidated {
            if let Some((handle, _)) = self.identities.source(*id) {
                self.store.mark_stale_with_ancestors(handle);
            }
        }
        if inbox.overflowed {
            self.store.mark_each_stale(|_| Parts::all());
        } else if inbox.invalidate_showing {
            let display = Rect::from(self.display.screen.size());
            self.store.mark_drawn_stale(
                |shown| shown.intersection(display).is_some(),
                Object::everything,
            );
            self.store.mark_each_stale(|object| match object.parent {
                None => object.repainted(),
                Some(_) => Parts::empty(),
            });
        }
    }

    /// The open context menus and tooltips that their apps do not list.
    async fn find_unlisted_popups(&mut self, appeared: &[Address], windows: &[Root]) -> Vec<Root> {
        let store = &self.store;
        self.unlisted_popups.retain(|popup| {
            let object = store.find(popup).and_then(|handle| store.get(handle));
            object.is_some_and(|object| {
                !object.broken
                    && (object.facts.is(State::Showing) || object.facts.is(State::Visible))
            })
        });
        for address in appeared {
            let peer = self.peers.get(&address.app);
            let peer = peer.and_then(|peer| Some((peer, peer.toolkit.unlisted_popups?)));
            let is_new = store.find(address).is_none()
                && !self.unlisted_popups.contains(address)
                && !windows.iter().any(|(window, _)| window == address);
            let Some((peer, kind)) = peer.filter(|_| is_new) else { continue };
            let role = optional(peer.at(&address.path).call(ACCESSIBLE, "GetRole", &()).await);
            if role == Ok(Some(kind as u32)) {
                self.unlisted_popups.push(address.clone());
            }
        }
        self.unlisted_popups.iter().map(|popup| (popup.clone(), self.peer(popup).toolkit)).collect()
    }

    /// Looks for a cell's editor among the objects that have taken the focus but are not in the tree,
    /// and lets go of one that has closed.
    async fn find_editor(&mut self, focused: &[Address]) {
        let is_open =
            |it: &Object| !it.broken && it.parent.is_none() && it.facts.is(State::Showing);
        if self.store.editor.is_some_and(|editor| !self.store.get(editor).is_some_and(is_open)) {
            self.store.set_editor(None);
        }
        for address in focused.iter().rev() {
            let Some(peer) = self.peers.get(&address.app).cloned() else { continue };
            if !peer.toolkit.tables.has_unlisted_editors || self.store.find(address).is_some() {
                continue;
            }
            let role = peer.at(&address.path).call::<u32>(ACCESSIBLE, "GetRole", &()).await;
            let role = role.ok().and_then(|role| Native::try_from(role).ok());
            if let Some(Native::Text | Native::SpinButton | Native::ComboBox) = role {
                self.store.set_editor(Some((address, peer.toolkit)));
                return self.read_stale().await;
            }
        }
    }

    /// Looks for scroll bars among the objects that have changed their value but are not in the tree,
    /// and asks how far each view without cells is scrolled sideways, which nothing else tells.
    async fn follow_scroll_bars(&mut self, revalued: &[Address]) {
        for address in revalued.iter().filter(|it| self.store.find(it).is_none()) {
            let peer = self.peer(address);
            if peer.toolkit.tables.has_unlisted_bars {
                let _ = self.scroll_bars.examine(&peer, address).await;
            }
        }
        self.scroll_bars.forget_gone(&self.store);
        for (bar, view) in self.scroll_bars.horizontal() {
            let is_empty = |view: &Object| view.facts.listing.has_only_headers();
            if let Some(view) = self.store.find(view)
                && self.store.get(view).is_some_and(is_empty)
                && let Ok(position) = scroll_bars::position(&self.peer(bar), bar).await
            {
                self.store.set_sideways(view, position);
            }
        }
    }

    async fn read_stale(&mut self) {
        let mut bulk = BulkReader::new(self.store.len());
        let (mut reading, mut laid_out) = (FuturesUnordered::new(), HashSet::new());
        loop {
            while reading.len() < IN_FLIGHT
                && let Some(mut job) = self.store.next_job()
            {
                let peer = self.peer(&job.address);
                if let Some(parent) = self.store.get(job.handle).and_then(|it| it.parent)
                    && let Some(Object { facts, address, .. }) = self.store.get(parent)
                    && (facts.toolkit.tables.defers_layout)(facts)
                    && laid_out.insert(parent)
                {
                    table::finish_layout(peer.at(&address.path), facts.toolkit).await;
                }
                let mut wanted = job.parts;
                if job.facts.role == 0
                    && job.new_plug.is_none()
                    && job.facts.toolkit == peer.toolkit
                    && let Some((facts, parts)) = bulk.take(&self.store, &peer, &job.address).await
                {
                    let asks_around = Questions::UNLISTED_ROWS | Questions::SHARED_ITEMS;
                    wanted -= parts;
                    // What the cache lists may not be all that there is.
                    if facts.states == NativeStates::default()
                        || questions::about(&facts, job.context).intersects(asks_around)
                    {
                        wanted |= Parts::CHILDREN;
                    }
                    job.facts = facts;
                }
                reading.push(run(peer, job, wanted));
            }
            match reading.next().await {
                Some((job, Ok(deferred))) => self.store.finish(job, deferred),
                Some((job, Err(_))) => self.store.fail(job),
                None => break,
            }
        }
        self.store.drop_orphans();
    }

    pub(super) fn peer(&self, address: &Address) -> Arc<Peer> {
        let known = self.peers.get(&address.app).cloned();
        known.unwrap_or_else(|| Arc::new(Peer::embedded(&self.bus, address.app.clone())))
    }

    /// Builds the tree anew, if anything in the store or on the panel has changed.
    async fn publish(&mut self) {
        if !std::mem::take(&mut self.store.changed)
            && !self.panel_changes.has_changed().unwrap_or(false)
        {
            return;
        }
        self.panel_changes.mark_unchanged();
        let entries = self.panel.entries();
        let pid = |address: &Address| self.peers.get(&address.app).and_then(|peer| peer.pid);
        let (mut drafts, shown) =
            draft::build(&self.store, &self.surfaces, !self.display.is_tree_only, pid);
        self.depends_on_pixels = !self.display.is_tree_only
            && self
                .corrector
                .correct(&mut drafts, &self.surfaces, self.display.screen.as_ref())
                .await;
        // A click that a modal dialog swallows would pass for a success, so doubt counts as modal.
        for dialog in drafts.iter_mut().filter(|window| window.node.role == Role::Dialog) {
            if dialog.facts().toolkit.hides_modality && !self.display.knows_modality {
                dialog.node.states |= States::MODAL;
            }
        }
        // An app with no tree at all is told apart by having no roots.
        let has_tree = drafts.iter().any(|window| !window.is_hidden()) || !entries.is_empty();
        let is_undescribed = |surface: &&Surface| {
            surface.kind == SurfaceKind::Window
                && self.feed.only.is_none_or(|pid| surface.pid == Some(pid))
                && drafts.iter().all(|window| window.node.surface != Some(surface.id))
        };
        let undescribed = self.surfaces.iter().filter(|_| has_tree).filter(is_undescribed);
        let undescribed = undescribed.map(tidy::undescribed_window).collect();
        let tree = self.identities.assign(drafts, undescribed, entries, &self.store, &self.tree);
        self.store.set_shown(shown);
        if let Some(tree) = tree {
            self.tree = Arc::new(tree);
        }
    }
}

async fn run(peer: Arc<Peer>, mut job: Job, parts: Parts) -> (Job, Answer<Parts>) {
    let outcome = async {
        let path = &job.address.path;
        if let Some(is_in_process) = job.new_plug {
            job.facts.toolkit = read::identify_plug(peer.at(path), is_in_process).await?;
        }
        read::object(&peer, path, &mut job.facts, parts, job.context).await
    };
    let outcome = outcome.await;
    (job, outcome)
}
