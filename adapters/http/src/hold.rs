//! Ties a session to a connection, so that a client which is killed leaves no app behind.

use std::convert::Infallible;
use std::time::Duration;

use axum::body::Body;
use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use glass::Session;
use serde_json::Value;

use crate::Api;
use crate::reply::{Answer, Success};
use crate::request::Path;

/// How often a line break is sent. Writing finds a client that vanished, and keeps proxies from
/// closing a quiet connection.
const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(20);

/// Stops the session as it is dropped. A later one of the same name is another.
struct StopOnDrop(Session);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        if self.0.state() != glass::State::Stopped
            && let Ok(runtime) = tokio::runtime::Handle::try_current()
        {
            runtime.spawn(self.0.stop().into_future());
        }
    }
}

/// Answers with an envelope and then line breaks, for as long as the client listens.
pub(crate) async fn hold(State(api): State<Api>, Path(name): Path<String>) -> Answer<Response> {
    let heartbeats = stream::unfold(StopOnDrop(api.host.session(&name)?), |held| async {
        tokio::time::sleep(HEARTBEAT_INTERVAL).await;
        Some(("\n".to_owned(), held))
    });
    let body = stream::iter([format!("{}\n", Success(Value::Null).envelope())]).chain(heartbeats);
    let body = Body::from_stream(body.map(Ok::<_, Infallible>));
    Ok(([(header::CONTENT_TYPE, "application/json")], body).into_response())
}
