//! `/sessions/{name}/live`: the picture, one change at a time, at the client's own pace.

use std::time::Duration;

use axum::extract::State;
use axum::extract::ws::{Message, WebSocket};
use axum::response::Response;
use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use glass::{Picture, Rect, Screenshot};
use serde_json::json;

use crate::Api;
use crate::reply::{self, Answer};
use crate::request::Path;
use crate::socket::{self, Socket};

/// How long a socket whose session is gone waits for the client to close it too.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

pub(super) async fn connect(
    State(api): State<Api>,
    Path(name): Path<String>,
    Socket(upgrade): Socket,
) -> Answer<Response> {
    let pictures = api.host.session(&name)?.pictures();
    Ok(upgrade.on_upgrade(|socket| relay(pictures, socket)))
}

async fn relay(mut pictures: BoxStream<'static, Picture>, mut socket: WebSocket) {
    let (mut pings, mut is_wanted) = (socket::pings(), true);
    loop {
        let message = tokio::select! {
            picture = pictures.next(), if is_wanted => match encode(picture).await {
                Some(message) => {
                    is_wanted = false;
                    message
                }
                None => break,
            },
            _ = pings.tick() => Message::Ping(Default::default()),
            received = socket.recv() => {
                let Some(Ok(message)) = received else { return };
                is_wanted |= matches!(message, Message::Text(_));
                continue;
            }
        };
        if !socket::send(&mut socket, message).await {
            return;
        }
    }
    if socket::send(&mut socket, Message::Close(None)).await {
        let _ = tokio::time::timeout(CLOSE_TIMEOUT, socket.recv()).await;
    }
}

/// A line of JSON, then the changed part as a PNG file, if there is one.
async fn encode(picture: Option<Picture>) -> Option<Message> {
    let Picture { screenshot, changed, windows, popups, .. } = picture?;
    let area = |shot: &Screenshot| {
        Rect::new(shot.origin.x, shot.origin.y, shot.frame.width(), shot.frame.height())
    };
    let head = json!({ "area": screenshot.as_ref().map(area), "changed": changed, "windows": windows, "popups": popups });
    let mut message = format!("{head}\n").into_bytes();
    if let Some((screenshot, changed)) = screenshot.zip(changed) {
        message.extend(reply::png(screenshot.crop(changed)?).await.ok()?);
    }
    Some(Message::binary(message))
}
