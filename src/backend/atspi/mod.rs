//! The accessibility tree of Linux apps.
//!
//! A [`Registry`] is a private bus for apps to publish on. Its mirror reads in rounds, and only
//! when asked (`refresh`): events and changed pixels (`events`, `damage`) say which of the stored
//! facts (`store`) to read again (`read`, `children`, `table`, `text`). The tree is then computed from those facts and
//! the display's surfaces alone (`draft`, `place`, `roles`, `tidy`, `identity`). At each step,
//! `toolkits` says how the app's toolkit departs from the protocol.

mod act;
mod bulk;
mod children;
mod damage;
mod draft;
mod drawn;
mod events;
mod facts;
mod hit_test;
mod identity;
mod join;
mod link;
mod mirror;
mod peer;
mod place;
mod protocol;
mod questions;
mod read;
mod refresh;
mod roles;
mod rows;
mod scroll_bars;
mod status;
mod store;
mod switch;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod tidy;
mod toolkits;
mod top_levels;

use std::sync::Arc;

use futures_util::future::try_join_all;
use zbus::connection::Builder;

pub(crate) use self::join::DesktopBus;
use self::link::{Answer, Fault, Link, lock};
use self::mirror::{Feed, Mirror};
use self::protocol::{DBUS, DBUS_PATH, REGISTRY};
use self::refresh::bus_failed;
pub(crate) use self::switch::Switch;
pub(crate) use self::top_levels::TopLevels;
use super::bus::{self, Bus};
use super::services::Panel;
use super::{Accessibility, Display};
use crate::process::{Access, Scope, Tool};
use crate::{Error, Result};

/// A private accessibility bus that is ready for apps.
pub(crate) struct Registry {
    access: Access,
    address: String,
    bus: Link,
    feed: Feed,
    status: zbus::Connection,
}

impl Registry {
    /// Starts it. This needs no display, so that the two can start side by side.
    pub(crate) async fn start(scope: &Scope, session_bus: &Bus) -> Result<Self> {
        Tool::AtspiRegistry.find()?;
        let Bus { address, access: Access { paths, .. } } = bus::start(scope, "a11y").await?;
        let feed = Feed::new(scope.app_uid());
        let (bus, status) = tokio::try_join!(
            open_registry(scope, session_bus, &address, &feed),
            status::serve(&session_bus.address, scope.app_uid(), &address),
        )?;
        let mut access = Access { paths, ..Access::default() };
        access.env.extend(toolkits::switches().map(|(name, value)| (name.into(), value)));
        Ok(Self { access, address, bus, feed, status })
    }

    /// Mirrors every app on the bus, placed on `display`, with what `panel` shows for it. Says what
    /// an app needs to publish its tree there. Called before the first app starts.
    pub(crate) async fn mirror(
        self,
        display: Display,
        panel: Arc<Panel>,
    ) -> Result<(Arc<dyn Accessibility>, Access)> {
        let Self { mut access, address, bus, feed, status } = self;
        // Only this variable overrides a desktop's own bus, but with it Qt 6.4 offers no tree.
        if let Some(setting) = &display.bus_setting
            && !setting.announce(&address).await?
        {
            access.env.insert("AT_SPI_BUS_ADDRESS".into(), address.into());
        }
        Ok((Arc::new(Mirror::new(Arc::new(bus), feed, Some(status), display, panel)), access))
    }
}

fn cannot_connect(cause: zbus::Error) -> Error {
    Error::backend_failed(format!("cannot connect to the session's D-Bus: {cause}"))
}

/// Starts at-spi2-registryd on the bus at `address`, and asks for events from the apps to come.
async fn open_registry(
    scope: &Scope,
    session_bus: &Bus,
    address: &str,
    feed: &Feed,
) -> Result<Link> {
    let env = [
        ("AT_SPI_BUS_ADDRESS", address.into()),
        ("DBUS_SESSION_BUS_ADDRESS", session_bus.address.clone().into()),
        ("GSETTINGS_BACKEND", "memory".into()),
    ];
    let mut daemon = scope.service(Tool::AtspiRegistry, &[], &env).await?;

    let connect = async { Builder::address(address)?.user_id(feed.uid).build().await };
    let bus = listen(connect.await.map_err(cannot_connect)?, feed);
    tokio::select! {
        subscribed = subscribe(&bus, Some(feed)) => subscribed.map_err(|_| bus_failed())?,
        ended = daemon.ended() => return Err(ended),
    };
    Ok(bus)
}

/// A link whose signals go to `feed`.
fn listen(connection: zbus::Connection, feed: &Feed) -> Link {
    let listener = feed.clone();
    Link::new(connection, feed.pulse.clone(), move |signal| {
        let is_news = signal.is_none_or(|signal| {
            lock(&listener.inbox).note_signal(signal)
                || signal.header().member().is_some_and(|member| member == "NameOwnerChanged")
        });
        if is_news {
            listener.changes.send_replace(());
        }
    })
}

/// Asks for events, until the link is dropped. A registry that is `starting` is waited for; a
/// desktop's bus starts its own when asked.
async fn subscribe(bus: &Link, starting: Option<&Feed>) -> Answer<()> {
    let daemon = bus.at(DBUS, DBUS_PATH);
    let rules = [
        "type='signal',interface='org.a11y.atspi.Event.Object'",
        "type='signal',interface='org.a11y.atspi.Event.Window'",
        "type='signal',sender='org.freedesktop.DBus',member='NameOwnerChanged'",
    ];
    try_join_all(rules.iter().map(|rule| daemon.send(DBUS, "AddMatch", rule))).await?;
    if let Some(mut changes) = starting.map(|feed| feed.changes.subscribe()) {
        while !daemon.call::<bool>(DBUS, "NameHasOwner", &REGISTRY).await? {
            changes.changed().await.map_err(|_| Fault::Closed)?;
        }
    }
    let registry = bus.at(REGISTRY, "/org/a11y/atspi/registry");
    let register = |event| registry.send(REGISTRY, "RegisterEvent", event);
    try_join_all(events::WANTED.iter().map(register)).await.map(drop)
}
