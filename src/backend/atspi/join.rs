//! Mirrors one app on the accessibility bus of the user's own desktop, and changes no setting.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::timeout;
use zbus::connection::Builder;

use super::link::Link;
use super::mirror::{Feed, Mirror};
use super::{listen, subscribe};
use crate::backend::{Accessibility, Display};
use crate::env;

/// For each place where the bus may be. A bus that has to be started first is well within it.
const TIMEOUT: Duration = Duration::from_secs(5);

/// `None` if the desktop has no such bus. It is looked for where toolkits look, in their order.
pub(crate) async fn join(display: Display, pid: u32) -> Option<Arc<dyn Accessibility>> {
    let uid = rustix::process::geteuid().as_raw();
    let open = async |address: Option<String>| {
        let feed = Feed { only: Some(pid), ..Feed::new(uid) };
        let bus = listen(builder(&address?)?.build().await.ok()?, &feed);
        subscribe(&bus, None).await.ok()?;
        Some::<(Link, Feed)>((bus, feed))
    };
    let mut found = timeout(TIMEOUT, open(variable("AT_SPI_BUS_ADDRESS"))).await.ok().flatten();
    if let (None, Some(setting)) = (&found, &display.bus_setting) {
        let named = setting.address().await;
        found = timeout(TIMEOUT, open(named)).await.ok().flatten();
    }
    if found.is_none() {
        let asking = async { open(ask_session_bus(uid).await).await };
        found = timeout(TIMEOUT, asking).await.ok().flatten();
    }
    let (bus, feed) = found?;
    Some(Arc::new(Mirror::new(Arc::new(bus), feed, None, display, Arc::default())))
}

fn variable(name: &str) -> Option<String> {
    env::lookup(name)?.into_string().ok().filter(|value| !value.is_empty())
}

/// Any client of the display can name an address, and other kinds run a program or dial a host.
fn builder(address: &str) -> Option<Builder<'static>> {
    Builder::address(address.split(';').find(|it| it.starts_with("unix:"))?).ok()
}

async fn ask_session_bus(uid: u32) -> Option<String> {
    // An MCP client may pass on neither variable.
    let address = variable("DBUS_SESSION_BUS_ADDRESS").unwrap_or_else(|| {
        let folder = variable("XDG_RUNTIME_DIR").unwrap_or_else(|| format!("/run/user/{uid}"));
        format!("unix:path={folder}/bus")
    });
    let bus = builder(&address)?.build().await.ok()?;
    let name = Some("org.a11y.Bus");
    let reply = bus.call_method(name, "/org/a11y/bus", name, "GetAddress", &()).await.ok()?;
    reply.body().deserialize().ok()
}
