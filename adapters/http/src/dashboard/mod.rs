//! The dashboard: its page, and the routes that it needs beside the rest of the API.

mod entrance;
mod live;
pub(crate) mod page;
mod pause;
pub(crate) mod recording;
mod typed;

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use axum::extract::State;
use axum::routing::{get, post};
use axum::{Extension, Router};
use glass::__private::custom_tool;
use glass::{ElementId, Tool};
use schemars::JsonSchema;
use serde::Deserialize;

pub use self::entrance::open_in_browser;
pub use self::pause::{PauseOnFailure, pause, pause_on_failure, pause_with, show_paused};
pub(crate) use self::recording::Recordings;
pub(crate) use self::typed::read_as_typed;
use crate::Api;
use crate::guard::Guard;
use crate::reply::{Answer, Failure, Success};
use crate::request::{Path, Query, checked};

#[derive(Deserialize, JsonSchema)]
struct ElementQuery {
    /// An element's number in its session
    id: Option<u64>,
    /// A pixel of the active window
    x: Option<i32>,
    y: Option<i32>,
    /// How long the app may take to answer (5000)
    timeout_ms: Option<u64>,
}

pub(crate) static ELEMENT_QUERY: LazyLock<Tool> =
    LazyLock::new(|| custom_tool::<ElementQuery>("reading"));

impl ElementQuery {
    fn timeout(&self) -> Duration {
        Duration::from_millis(self.timeout_ms.unwrap_or(5000))
    }
}

pub(crate) fn routes() -> Router<Api> {
    Router::new()
        .route("/ticket", post(ticket))
        .route("/sessions/{name}/live", get(live::connect))
        .route("/sessions/{name}/tree", get(tree))
        .route("/sessions/{name}/element", get(element))
        .route("/sessions/{name}/recording", get(recording::read).post(recording::change))
}

/// What the page keeps in place of the token: it is of no use to whatever has the port next.
async fn ticket(Extension(guard): Extension<Arc<Guard>>) -> Success {
    Success::of(guard.ticket.reveal())
}

async fn tree(State(api): State<Api>, Path(name): Path<String>, Query(query): Query) -> Answer {
    let reading: ElementQuery = checked(&ELEMENT_QUERY, query)?;
    if !matches!(reading, ElementQuery { id: None, x: None, y: None, .. }) {
        return Err(Failure::invalid("tree takes only timeout_ms"));
    }
    Ok(Success::of(api.host.session(&name)?.a11y_tree().timeout(reading.timeout()).await?))
}

async fn element(State(api): State<Api>, Path(name): Path<String>, Query(query): Query) -> Answer {
    let reading: ElementQuery = checked(&ELEMENT_QUERY, query)?;
    let session = api.host.session(&name)?;
    let picked = match (reading.id, reading.x, reading.y) {
        (Some(id), None, None) => {
            Some(session.pick(ElementId(id)).timeout(reading.timeout()).await?)
        }
        (None, Some(x), Some(y)) => session.element_at(x, y).timeout(reading.timeout()).await?,
        _ => return Err(Failure::invalid("give id, or x and y")),
    };
    Ok(Success::of(picked))
}
