//! One app on the bus, and the quickest way to reach it.

use std::collections::HashMap;
use std::sync::Arc;

use futures_util::future::join3;
use tokio::net::UnixStream;
use zbus::connection::Builder;
use zbus::zvariant::ObjectPath;

use super::facts::{Facts, Listing, Parts};
use super::link::{Answer, Link, Remote, optional};
use super::mirror::Feed;
use super::protocol::{APPLICATION, Address, CACHE, Interfaces, NativeStates, ROOT_PATH, Toolkit};

pub(super) struct Peer {
    pub name: Arc<str>,
    pub pid: Option<u32>,
    pub toolkit: Toolkit,
    bus: Arc<Link>,
    direct: Option<Link>,
}

/// Facts that came in bulk, and which parts they cover.
pub(super) type Seeds = HashMap<Address, (Facts, Parts)>;

impl Peer {
    pub(super) async fn meet(
        bus: &Arc<Link>,
        feed: &Feed,
        name: Arc<str>,
        pid: Option<u32>,
    ) -> Answer<Self> {
        let root = bus.at(&name, ROOT_PATH);
        let (toolkit, version, address) = join3(
            root.get::<String>(APPLICATION, "ToolkitName"),
            root.get::<String>(APPLICATION, "Version"),
            root.call::<String>(APPLICATION, "GetApplicationBusAddress", &()),
        )
        .await;
        let toolkit = Toolkit::identify(
            &optional(toolkit)?.unwrap_or_default(),
            &optional(version)?.unwrap_or_default(),
        );
        let direct = match optional(address)? {
            Some(address) => connect(&address, pid, feed).await,
            None => None,
        };
        Ok(Self { name, pid, toolkit, bus: bus.clone(), direct })
    }

    /// An app that serves part of another's tree, as a web view's process does.
    pub(super) fn embedded(bus: &Arc<Link>, name: Arc<str>) -> Self {
        Self { name, pid: None, toolkit: Toolkit::Other, bus: bus.clone(), direct: None }
    }

    pub(super) fn at<'a>(&'a self, path: &'a str) -> Remote<'a> {
        let direct = self.direct.as_ref().filter(|link| !link.is_closed());
        direct.unwrap_or(&self.bus).at(&self.name, path)
    }

    pub(super) fn bus_is_closed(&self) -> bool {
        self.bus.is_closed()
    }

    /// Whatever the app can describe in one reply. It may leave out any object.
    pub(super) async fn seeds(&self) -> Seeds {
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
        let reply = self.at("/org/a11y/atspi/cache").send(CACHE, "GetItems", &()).await;
        let Ok(body) = reply.map(|reply| reply.body()) else { return Seeds::new() };
        let items: Vec<Item<'_>> = body.deserialize().unwrap_or_default();

        let mut seeds = Seeds::with_capacity(items.len());
        let mut families = HashMap::<Address, Vec<(i32, Address)>>::new();
        let address = |path: &str| Address { app: self.name.clone(), path: path.into() };
        for (object, _, parent, index, count, interfaces, name, role, description, states) in items
        {
            let facts = Facts {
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
            seeds.insert(address(&object.1), (facts, parts));
        }
        for (address, (facts, parts)) in &mut seeds {
            let family = families.remove(address).unwrap_or_default();
            if let Some(children) = in_order(family, facts.child_count)
                && !facts.is_virtual()
            {
                facts.listing = Arc::new(Listing::plain(children));
                *parts |= Parts::CHILDREN;
            }
        }
        seeds
    }
}

/// The children by index, if each index below `count` occurs exactly once.
fn in_order<T>(mut family: Vec<(i32, T)>, count: i32) -> Option<Vec<T>> {
    family.sort_by_key(|(index, _)| *index);
    let complete = count >= 0 && family.iter().map(|(index, _)| *index).eq(0..count);
    complete.then(|| family.into_iter().map(|(_, child)| child).collect())
}

/// The address comes from the app, so nothing is said to a socket that is not the app's own.
async fn connect(address: &str, pid: Option<u32>, feed: &Feed) -> Option<Link> {
    const HANDSHAKE: std::time::Duration = std::time::Duration::from_millis(500);
    let path = address.strip_prefix("unix:path=")?.split(',').next()?;
    let stream = UnixStream::connect(path).await.ok()?;
    if u32::try_from(stream.peer_cred().ok()?.pid()?).ok()? != pid? {
        return None;
    }
    let handshake = Builder::unix_stream(stream).p2p().user_id(feed.uid).build();
    let connection = tokio::time::timeout(HANDSHAKE, handshake).await.ok()?.ok()?;
    Some(Link::new(connection, feed.pulse.clone(), |_| {}))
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
