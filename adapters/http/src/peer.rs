//! Who is at the other end of a connection over loopback, where the system tells.

use std::net::SocketAddr;

/// Whether this system tells who is at the other end of a connection.
pub const IS_KNOWN: bool = cfg!(target_os = "linux");
pub(crate) const UNKNOWN: &str = "cannot be identified";

/// Checks that it is a program of this user that is in no sandbox. The error says what it is.
pub(crate) fn check(local: SocketAddr, peer: SocketAddr) -> Result<(), &'static str> {
    cfg_select! {
        target_os = "linux" => glass::__private::owner_only::check_peer(local, peer),
        _ => {
            let _ = (local, peer);
            Err(UNKNOWN)
        }
    }
}
