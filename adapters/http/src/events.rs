//! `/ws`: what happens in every session, as it happens.

use std::time::SystemTime;

use axum::extract::State;
use axum::extract::ws::{Message, WebSocket};
use axum::response::Response;
use futures_util::StreamExt;
use glass::Event;
use serde_json::{Value, json};

use crate::socket::{self, Socket};
use crate::{Api, sessions};

pub(crate) async fn connect(State(api): State<Api>, Socket(upgrade): Socket) -> Response {
    upgrade.on_upgrade(|socket| relay(api, socket))
}

async fn relay(api: Api, mut socket: WebSocket) {
    let mut changes = api.listeners.subscribe();
    // Opened first, so that nothing falls between the list and the events.
    let mut feed = api.host.feed();
    let list =
        |event| Some(text(json!({ "event": event, "sessions": sessions::Status::all(&api) })));
    let mut next = list("hello");
    let mut pings = socket::pings();
    loop {
        if let Some(message) = next.take()
            && !socket::send(&mut socket, message).await
        {
            return;
        }
        tokio::select! {
            Some((session, event)) = feed.next() => next = Some(text(describe(session, &event))),
            _ = changes.changed() => next = list("sessions"),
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
