//! Accepting a WebSocket.

use axum::extract::{FromRequestParts, WebSocketUpgrade};
use axum::http::request::Parts;

use crate::reply::{Answer, Failure};

/// The subprotocol that is answered, so that the one that holds the token is never sent back.
const PROTOCOL: &str = "glass";
const MAX_MESSAGE: usize = 1 << 20;

/// A request for a WebSocket, with the subprotocol and limits that all of them share.
pub(crate) struct Socket(pub WebSocketUpgrade);

impl<S: Send + Sync> FromRequestParts<S> for Socket {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Answer<Self> {
        let upgrade = WebSocketUpgrade::from_request_parts(parts, state).await;
        let upgrade = upgrade.map_err(|cause| {
            Failure::invalid(format!("this path is for a WebSocket: {}", cause.body_text()))
        })?;
        Ok(Self(
            upgrade.protocols([PROTOCOL]).max_message_size(MAX_MESSAGE).max_frame_size(MAX_MESSAGE),
        ))
    }
}
