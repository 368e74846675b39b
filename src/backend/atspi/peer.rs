//! One app on the bus, and the quickest way to reach it.

use std::sync::Arc;

use futures_util::future::join3;
use tokio::net::UnixStream;
use zbus::connection::Builder;

use super::link::{Answer, Link, Remote, optional};
use super::mirror::Feed;
use super::protocol::{ACCESSIBLE, APPLICATION, ROOT_PATH, Toolkit};

pub(super) struct Peer {
    pub name: Arc<str>,
    pub pid: Option<u32>,
    pub toolkit: Toolkit,
    /// The numbers of the toolkit's version.
    pub version: Vec<u32>,
    bus: Arc<Link>,
    direct: Option<Link>,
}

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
        let version = optional(version)?.unwrap_or_default();
        let toolkit = Toolkit::identify(&optional(toolkit)?.unwrap_or_default(), &version);
        let version = version.split('.').map_while(|number| number.parse().ok()).collect();
        // Chromium builds no tree until a client asks for more than the basics.
        if toolkit == Toolkit::Chromium {
            optional(root.send(ACCESSIBLE, "GetRelationSet", &()).await)?;
            optional(root.send(ACCESSIBLE, "GetAttributes", &()).await)?;
        }
        let direct = match optional(address)? {
            Some(address) => connect(&address, pid, feed).await,
            None => None,
        };
        Ok(Self { name, pid, toolkit, version, bus: bus.clone(), direct })
    }

    /// An app that serves part of another's tree, as a web view's process does.
    pub(super) fn embedded(bus: &Arc<Link>, name: Arc<str>) -> Self {
        Self {
            name,
            pid: None,
            toolkit: Toolkit::Other,
            version: Vec::new(),
            bus: bus.clone(),
            direct: None,
        }
    }

    pub(super) fn at<'a>(&'a self, path: &'a str) -> Remote<'a> {
        let direct = self.direct.as_ref().filter(|link| !link.is_closed());
        direct.unwrap_or(&self.bus).at(&self.name, path)
    }

    pub(super) fn bus_is_closed(&self) -> bool {
        self.bus.is_closed()
    }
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
