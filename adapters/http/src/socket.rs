//! Accepting a WebSocket, and keeping it.

use std::time::Duration;

use axum::extract::ws::{Message, WebSocket};
use axum::extract::{FromRequestParts, WebSocketUpgrade};
use axum::http::request::Parts;
use tokio::time::{Instant, Interval, interval_at, timeout};

use crate::reply::{Answer, Failure};

/// The subprotocol that is answered, so that the one that holds the token is never sent back.
const PROTOCOL: &str = "glass";
const MAX_MESSAGE: usize = 1 << 20;
/// How long a client may take nothing before it is dropped.
const SEND_TIMEOUT: Duration = Duration::from_secs(30);
const PING_INTERVAL: Duration = Duration::from_secs(20);

/// When to ping. Pings find a client that vanished, and keep proxies from closing a quiet socket.
pub(crate) fn pings() -> Interval {
    interval_at(Instant::now() + PING_INTERVAL, PING_INTERVAL)
}

/// Sends a message, and gives false if the client is gone.
pub(crate) async fn send(socket: &mut WebSocket, message: Message) -> bool {
    matches!(timeout(SEND_TIMEOUT, socket.send(message)).await, Ok(Ok(())))
}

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
