//! Tells apps on the session bus that accessibility is on, and where its bus is.
//!
//! at-spi-bus-launcher does the same, but needs the display first and writes desktop settings.

use zbus::connection::Builder;
use zbus::{Connection, interface};

use super::cannot_connect;
use crate::Result;

struct Locator {
    address: String,
}

#[interface(name = "org.a11y.Bus")]
impl Locator {
    fn get_address(&self) -> &str {
        &self.address
    }
}

/// Toolkits differ in which of the two they look at.
struct Status;

#[interface(name = "org.a11y.Status")]
impl Status {
    #[zbus(property)]
    fn is_enabled(&self) -> bool {
        true
    }

    #[zbus(property)]
    fn screen_reader_enabled(&self) -> bool {
        true
    }
}

/// Serves for as long as the connection is kept.
pub(super) async fn serve(session_bus: &str, uid: u32, address: &str) -> Result<Connection> {
    const PATH: &str = "/org/a11y/bus";
    let connect = async {
        Builder::address(session_bus)?
            .user_id(uid)
            .serve_at(PATH, Locator { address: address.to_owned() })?
            .serve_at(PATH, Status)?
            .name("org.a11y.Bus")?
            .build()
            .await
    };
    connect.await.map_err(cannot_connect)
}
