//! Reads the basic facts of a whole app in one reply, when that is the cheaper way.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use zbus::zvariant::ObjectPath;

use super::children;
use super::facts::{Facts, Listing, Parts};
use super::peer::Peer;
use super::protocol::{Address, CACHE, Interfaces, NativeStates};
use super::store::Store;
use super::toolkits::Cache;

/// How many objects are read in bulk for the cost of reading one call by call.
const BULK_ADVANTAGE: usize = 8;

/// Facts, and which parts they cover.
type Prefetched = HashMap<Address, (Facts, Parts)>;

/// The facts that have been read in bulk, which hold for one round only.
pub(super) struct BulkReader {
    prefetched: Prefetched,
    asked: HashSet<Arc<str>>,
    /// How many more new objects are read singly: as many as would have paid for a bulk read.
    credit: usize,
}

impl BulkReader {
    pub(super) fn new(known_objects: usize) -> Self {
        Self {
            prefetched: Prefetched::new(),
            asked: HashSet::new(),
            credit: known_objects / BULK_ADVANTAGE,
        }
    }

    /// What is known in bulk about an object that is new to the mirror.
    pub(super) async fn take(
        &mut self,
        store: &Store,
        peer: &Peer,
        address: &Address,
    ) -> Option<(Facts, Parts)> {
        if self.credit > 0 {
            self.credit -= 1;
        } else if self.asked.insert(peer.name.clone()) && is_cache_safe(store, peer) {
            match peer.toolkit.cache {
                Cache::Listed => self.prefetched.extend(realised(peer, address).await),
                Cache::Everything => self.prefetched.extend(cached(peer).await),
                Cache::Nothing => {}
            }
        }
        self.prefetched.remove(address)
    }
}

/// Whether the app has shown no object that could be left in its cache after it is destroyed.
fn is_cache_safe(store: &Store, peer: &Peer) -> bool {
    let mut objects = store.objects().filter(|object| object.address.app == peer.name);
    !objects.any(|object| (peer.toolkit.lingers_in_cache)(&object.facts))
}

/// Reads the cache of an app that caches only what has been listed, after listing all below `root`.
async fn realised(peer: &Peer, root: &Address) -> Prefetched {
    const MAX_OBJECTS: usize = 50_000;
    const IN_FLIGHT: usize = 128;
    let list = |address: Address| async move {
        let listing = children::all(peer.at(&address.path)).await;
        (address, listing)
    };
    let (mut pending, mut listing) = (vec![root.clone()], FuturesUnordered::new());
    let mut listings = HashMap::new();
    while listings.len() < MAX_OBJECTS {
        let room = IN_FLIGHT - listing.len();
        listing.extend(pending.drain(pending.len().saturating_sub(room)..).map(list));
        let Some((address, Ok(found))) = listing.next().await else { break };
        if let Entry::Vacant(slot) = listings.entry(address) {
            pending.extend(found.iter().filter(|child| child.app == peer.name).cloned());
            slot.insert(found);
        }
    }
    drop(listing);

    let mut prefetched = cached(peer).await;
    for (address, (facts, parts)) in &mut prefetched {
        *parts -= Parts::CHILDREN;
        let is_whole = |listed: &Vec<_>| listed.len() as i64 == i64::from(facts.child_count);
        if let Some(listed) = listings.remove(address).filter(is_whole) {
            facts.listing = Arc::new(Listing::plain(listed));
            *parts |= Parts::CHILDREN;
        }
    }
    prefetched
}

/// Whatever the app can describe in one reply. It may leave out any object.
async fn cached(peer: &Peer) -> Prefetched {
    type Object<'a> = (&'a str, ObjectPath<'a>);
    type Item<'a> = (
        Object<'a>,
        Object<'a>,
        Object<'a>,
        i32,
        i32,
        Vec<&'a str>,
        &'a str,
        u32,
        &'a str,
        Vec<u32>,
    );
    let reply = peer.at("/org/a11y/atspi/cache").send_slow(CACHE, "GetItems").await;
    let Ok(body) = reply.map(|reply| reply.body()) else { return Prefetched::new() };
    let items: Vec<Item<'_>> = body.deserialize().unwrap_or_default();

    let mut prefetched = Prefetched::with_capacity(items.len());
    let mut families = HashMap::<Address, Vec<(i32, Address)>>::new();
    let address = |path: &str| Address { app: peer.name.clone(), path: path.into() };
    for (object, _, parent, index, count, interfaces, name, role, description, states) in items {
        let facts = Facts {
            toolkit: peer.toolkit,
            role,
            interfaces: Interfaces::named(&interfaces),
            states: NativeStates::from_words(&states),
            name: name.to_owned(),
            description: description.to_owned(),
            child_count: count,
            ..Facts::default()
        };
        let mut parts = Parts::KIND | Parts::STATE | Parts::NAME | Parts::DESCRIPTION;
        parts.set(Parts::COUNT, count >= 0);
        families.entry(address(&parent.1)).or_default().push((index, address(&object.1)));
        prefetched.insert(address(&object.1), (facts, parts));
    }
    for (address, (facts, parts)) in &mut prefetched {
        let family = families.remove(address).unwrap_or_default();
        if let Some(children) = in_order(family, facts.child_count)
            && !facts.is_virtual()
        {
            facts.listing = Arc::new(Listing::plain(children));
            *parts |= Parts::CHILDREN;
        }
    }
    prefetched
}

/// The children by index, if each index below `count` occurs exactly once.
fn in_order<T>(mut family: Vec<(i32, T)>, count: i32) -> Option<Vec<T>> {
    family.sort_by_key(|(index, _)| *index);
    let complete = count >= 0 && family.iter().map(|(index, _)| *index).eq(0..count);
    complete.then(|| family.into_iter().map(|(_, child)| child).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cached_children_count_only_when_all_are_there() {
        assert_eq!(in_order(vec![(1, 'b'), (0, 'a')], 2), Some(vec!['a', 'b']));
        assert_eq!(in_order(vec![(0, 'a')], 2), None);
        assert_eq!(in_order(vec![(-1, 'b'), (0, 'a')], 2), None);
        assert_eq!(in_order(Vec::<(i32, char)>::new(), -1), None);
    }
}
