//! `/ws`: what happens in every session, as it happens.

use std::time::{Duration, SystemTime};

use axum::extract::State;
use axum::extract::ws::{Message, WebSocket};
use axum::response::Response;
use futures_util::StreamExt;
use glass::Event;
use serde_json::{Value, json};
use tokio::time::{Instant, interval_at, timeout};

use crate::socket::Socket;
use crate::{Api, sessions};

/// A client that takes nothing for this long is dropped, and so is not waited for without end.
const SEND_PATIENCE: Duration = Duration::from_secs(30);
/// Pings find a client that vanished, and keep proxies from closing a quiet socket.
const PING_INTERVAL: Duration = Duration::from_secs(20);

pub(crate) async fn connect(State(api): State<Api>, Socket(upgrade): Socket) -> Response {
    upgrade.on_upgrade(|socket| relay(api, socket))
}

async fn relay(api: Api, mut socket: WebSocket) {
    // Opened first, so that nothing falls between the list and the events.
    let mut feed = api.host.feed();
    let sessions: Value = api.host.all_sessions().iter().map(sessions::describe).collect();
    let mut next = Some(text(json!({ "event": "hello", "sessions": sessions })));
    let mut pings = interval_at(Instant::now() + PING_INTERVAL, PING_INTERVAL);
    loop {
        if let Some(message) = next.take()
            && !matches!(timeout(SEND_PATIENCE, socket.send(message)).await, Ok(Ok(())))
        {
            return;
        }
        tokio::select! {
            Some((session, event)) = feed.next() => next = Some(text(describe(session, &event))),
            _ = pings.tick() => next = Some(Message::Ping(Default::default())),
            received = socket.recv() => if !matches!(received, Some(Ok(_))) {
                return;
            },
        }
    }
}

fn describe(session: String, event: &Event) -> Value {
    let mut described = json!(event);
    described["session"] = session.into();
    if let Event::Action(action) = event {
        described["success"] = action.error.is_none().into();
    }
    described
}

fn text(mut event: Value) -> Message {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    event["ts"] = json!(now.as_millis() as u64);
    Message::text(event.to_string())
}
