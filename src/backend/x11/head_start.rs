//! Publishes X resources before the first client of an on-demand server reads them.
//!
//! That client is waiting already, and Tk reads its resources only once. So the grab is sent along
//! with the greeting, which an ordinary connection cannot do.

use std::io;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixStream;
use x11rb::protocol::xproto::{
    AtomEnum, ChangePropertyRequest, GetInputFocusRequest, GrabServerRequest, PropMode,
};
use x11rb::reexports::x11rb_protocol::connect::Connect;

use super::address::{Credentials, socket_path};
use super::settings::RESOURCES;

const REPLY_LENGTH: usize = 32;

/// Grabs the server and sets `RESOURCE_MANAGER`.
///
/// The grab ends with the connection, also if this is dropped.
pub(super) async fn publish_resources(number: u16, credentials: Credentials) -> io::Result<()> {
    let mut stream = UnixStream::connect(socket_path(number)).await?;
    let (mut handshake, greeting) = Connect::with_authorization(credentials.name, credentials.data);
    stream.write_all(&[greeting, GrabServerRequest.serialize().0.concat()].concat()).await?;
    loop {
        let count = stream.read_exact(handshake.buffer()).await?;
        if handshake.advance(count) {
            break;
        }
    }
    let setup = handshake.into_setup().map_err(io::Error::other)?;
    let change = ChangePropertyRequest {
        mode: PropMode::REPLACE,
        window: setup.roots.first().ok_or(io::ErrorKind::InvalidData)?.root,
        property: AtomEnum::RESOURCE_MANAGER.into(),
        type_: AtomEnum::STRING.into(),
        format: 8,
        data_len: RESOURCES.len() as u32,
        data: RESOURCES.into(),
    };
    let requests = [change.serialize().0.concat(), GetInputFocusRequest.serialize().0.concat()];
    stream.write_all(&requests.concat()).await?;
    stream.read_exact(&mut [0; REPLY_LENGTH]).await.map(drop)
}
