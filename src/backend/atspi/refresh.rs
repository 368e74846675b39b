//! One round of bringing the mirror up to date.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::StreamExt;
use futures_util::future::join_all;
use futures_util::stream::FuturesUnordered;
use tokio::sync::watch;

use super::bulk::Bulk;
use super::damage::Pictures;
use super::draft;
use super::events::Inbox;
use super::facts::Parts;
use super::identity::Identities;
use super::link::{Answer, Fault, Link, lock, optional};
use super::mirror::Feed;
use super::peer::Peer;
use super::protocol::{
    ACCESSIBLE, Address, DBUS, DBUS_PATH, Native, REGISTRY, ROOT_PATH, Reference, State, Toolkit,
};
use super::read;
use super::store::{Job, Object, Store};
use crate::a11y::{Gap, States, Tree};
use crate::backend::{Screen, Surface};
use crate::{Error, Rect, Result, Role};

/// How many objects are read at once: enough to keep the app busy.
const IN_FLIGHT: usize = 48;

/// Chromium updates bounds up to half a second after it has painted, and does not say so.
const CHROMIUM_LAG: Duration = Duration::from_secs(1);

pub(super) struct Refresher {
    bus: Arc<Link>,
    feed: Feed,
    screen: Arc<dyn Screen>,
    repaints: watch::Receiver<()>,
    pictures: Pictures,
    /// The area that was last repainted, and when, while Chromium may yet move things there.
    lagging: Option<(Rect, Instant)>,
    surfaces: Vec<Surface>,
    pids: HashMap<Arc<str>, Option<u32>>,
    /// Popups that no app lists among its windows.
    strays: Vec<Address>,
    pub peers: HashMap<Arc<str>, Arc<Peer>>,
    pub store: Store,
    pub identities: Identities,
    pub tree: Arc<Tree>,
}

pub(super) fn bus_failed() -> Error {
    Error::backend_failed("the accessibility bus has ended; restart the session")
}

impl Refresher {
    pub(super) fn new(bus: Arc<Link>, feed: Feed, screen: Arc<dyn Screen>) -> Self {
        Self {
            bus,
            feed,
            repaints: screen.changes(),
            screen,
            pictures: Pictures::default(),
            lagging: None,
            surfaces: Vec::new(),
            pids: HashMap::new(),
            strays: Vec::new(),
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
        roots.extend(self.stray_popups(&inbox.appeared, &roots).await);
        self.store.set_roots(roots);
        // A window that is still being built may not announce its content.
        for root in self.store.roots.clone() {
            let is_bare =
                |root: &Object| root.broken || root.facts.listing.gap == Some(Gap::Unreadable);
            if self.store.get(root).is_some_and(is_bare) {
                self.store.doubt(root, Parts::CHILDREN);
            }
        }

        self.read_doubted().await;
        if self.bus.is_closed() {
            return Err(bus_failed());
        }
        if std::mem::take(&mut self.store.changed) {
            self.publish();
        }
        Ok(self.tree.clone())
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
            let surfaces = self.screen.surfaces().await?;
            let is_app = |pid| self.pids.values().any(|known| *known == Some(pid));
            if surfaces.iter().all(|surface| surface.pid.is_some_and(is_app)) {
                let has_surface = |pid| surfaces.iter().any(|surface| Some(&surface.pid) == pid);
                names.retain(|name| has_surface(self.pids.get(name)));
            }
        }

        for name in &names {
            if !self.peers.contains_key(name) {
                let pid = self.pids.get(name).copied().flatten();
                let peer = Peer::meet(&self.bus, &self.feed, name.clone(), pid).await;
                let peer = Arc::new(peer.map_err(|_| bus_failed())?);
                self.peers.insert(name.clone(), peer);
            }
        }
        Ok(names.iter().filter_map(|name| self.peers.get(name).cloned()).collect())
    }

    /// Asks on the bus, which events also take, so that all earlier ones arrive before the answer.
    async fn windows(&self, apps: &[Arc<Peer>]) -> Result<Vec<(Address, Toolkit)>> {
        let listings = apps.iter().map(|app| read::all_children(self.bus.at(&app.name, ROOT_PATH)));
        let mut windows = Vec::new();
        for (app, listing) in apps.iter().zip(join_all(listings).await) {
            let children = listing.map_err(|_| bus_failed())?.children;
            windows.extend(children.into_iter().map(|child| (child.address, app.toolkit)));
        }
        Ok(windows)
    }

    /// Doubts whatever lies where pixels have changed.
    async fn look(&mut self) -> Result<()> {
        let surfaces = self.screen.surfaces().await?;
        let rearranged = surfaces != self.surfaces;
        if let Some((area, since)) = self.lagging {
            self.store.doubt_each(|object| {
                let hit = object.shown.is_some_and(|shown| shown.intersection(area).is_some());
                if hit && object.toolkit == Toolkit::Chromium {
                    Parts::BOUNDS
                } else {
                    Parts::empty()
                }
            });
            self.lagging.take_if(|_| since.elapsed() > CHROMIUM_LAG);
        }
        if !rearranged && !self.repaints.has_changed().unwrap_or(true) {
            return Ok(());
        }
        self.repaints.mark_unchanged();
        let damage = self.pictures.update(self.screen.as_ref(), &surfaces, rearranged).await;
        let damage = damage.inspect_err(|_| self.repaints.mark_changed())?;
        if let Some(hull) = damage.iter().copied().reduce(Rect::union) {
            if self.peers.values().any(|peer| peer.toolkit == Toolkit::Chromium) {
                let area = self.lagging.map_or(hull, |(area, _)| area.union(hull));
                self.lagging = Some((area, Instant::now()));
            }
            self.store.doubt_each(|object| {
                let near = object.shown.and_then(|shown| shown.intersection(hull));
                let hit = near.is_some_and(|near| {
                    damage.iter().any(|area| area.intersection(near).is_some())
                });
                if hit { object.repainted() } else { Parts::empty() }
            });
        }
        if rearranged {
            // What a new surface shows was nowhere before, so no damage points to it.
            self.store.doubt_each(|object| {
                let may_pop_up = matches!(
                    object.facts.native(),
                    Native::Menu | Native::PopupMenu | Native::List | Native::ListBox
                );
                if may_pop_up || object.parent.is_none() { Parts::PLACE } else { Parts::empty() }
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
                self.store.doubt(handle, *parts);
            }
        }
        for id in &inbox.distrusted {
            if let Some(handle) = self.identities.handle(*id) {
                self.store.doubt_with_ancestors(handle);
            }
        }
        if inbox.overflowed {
            self.store.doubt_each(|_| Parts::all());
        } else if inbox.distrust_showing {
            let display = Rect::from(self.screen.size());
            self.store.doubt_each(|object| {
                let showing = object.shown.and_then(|shown| shown.intersection(display)).is_some();
                if showing || object.parent.is_none() { object.repainted() } else { Parts::empty() }
            });
        }
    }

    /// Qt leaves context menus out of its windows, and only says when they appear.
    async fn stray_popups(
        &mut self,
        appeared: &[Address],
        windows: &[(Address, Toolkit)],
    ) -> Vec<(Address, Toolkit)> {
        let store = &self.store;
        self.strays.retain(|stray| {
            let object = store.find(stray).and_then(|handle| store.get(handle));
            object.is_some_and(|object| !object.broken && object.facts.is(State::Showing))
        });
        for address in appeared {
            let peer = self.peers.get(&address.app).filter(|peer| peer.toolkit == Toolkit::Qt);
            let is_new = store.find(address).is_none()
                && !self.strays.contains(address)
                && !windows.iter().any(|(window, _)| window == address);
            let Some(peer) = peer.filter(|_| is_new) else { continue };
            let role = optional(peer.at(&address.path).call(ACCESSIBLE, "GetRole", &()).await);
            if role == Ok(Some(Native::PopupMenu as u32)) {
                self.strays.push(address.clone());
            }
        }
        self.strays.iter().map(|stray| (stray.clone(), Toolkit::Qt)).collect()
    }

    async fn read_doubted(&mut self) {
        let mut bulk = Bulk::new(self.store.len());
        let mut reading = FuturesUnordered::new();
        loop {
            while reading.len() < IN_FLIGHT
                && let Some(mut job) = self.store.next_job()
            {
                let peer = self.peer(&job.address);
                let mut wanted = job.parts;
                if wanted.is_all()
                    && let Some((facts, parts)) = bulk.take(&peer, &job.address).await
                {
                    (job.facts, wanted) = (facts, wanted - parts);
                }
                reading.push(run(peer, job, wanted));
            }
            match reading.next().await {
                Some((job, Ok(put_off))) => self.store.finish(job, put_off),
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

    /// Qt tells only the display that a dialog is modal, and on Wayland only from 6.8 on.
    fn hides_modality(&self, address: &Address) -> bool {
        let peer = self.peer(address);
        peer.toolkit == Toolkit::Qt
            && peer.version < vec![6, 8]
            && !self.screen.always_knows_modality()
    }

    fn publish(&mut self) {
        let pid = |address: &Address| self.peers.get(&address.app).and_then(|peer| peer.pid);
        let (mut drafts, shown) = draft::build(&self.store, &self.surfaces, pid);
        // A click that a modal dialog swallows would pass for a success, so doubt counts as modal.
        for dialog in drafts.iter_mut().filter(|window| window.node.role == Role::Dialog) {
            if self.hides_modality(&dialog.object.address) {
                dialog.node.states |= States::MODAL;
            }
        }
        let tree = self.identities.assign(drafts, &self.store, &self.tree);
        self.store.set_shown(shown);
        if let Some(tree) = tree {
            self.tree = Arc::new(tree);
        }
    }
}

async fn run(peer: Arc<Peer>, mut job: Job, parts: Parts) -> (Job, Answer<Parts>) {
    let outcome = read::object(&peer, &job.address.path, &mut job.facts, parts, job.context).await;
    (job, outcome)
}
