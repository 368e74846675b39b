//! The REST API over a host's sessions.

use std::sync::Arc;

use axum::Router;
use axum::http::{Method, StatusCode, Uri};
use axum::routing::get;
use glass::{Error, ErrorCode};
use glass_host::Host;
use schemars::JsonSchema;
use serde::Serialize;

use crate::reply::{Failure, Success};
use crate::{Routes, dashboard, events, interact, machine, openapi, sessions, windows};

/// The REST API, its events and the dashboard. It is the state of their handlers.
#[derive(Clone, Debug)]
pub struct Api {
    pub(crate) host: Arc<Host>,
    pub(crate) desktop: bool,
    /// Held while a window is attached to, so that two requests share one session.
    pub(crate) attaching: Arc<tokio::sync::Mutex<()>>,
    /// Each client of `/ws` is subscribed, and hears here that the list or a recording has changed.
    pub(crate) listeners: tokio::sync::watch::Sender<()>,
    pub(crate) recordings: Arc<dashboard::Recordings>,
}

impl Api {
    /// An API over the sessions of `host`, which other adapters may serve at the same time.
    pub fn new(host: Arc<Host>) -> Self {
        let (attaching, listeners, recordings) = Default::default();
        Self { host, desktop: false, attaching, listeners, recordings }
    }

    /// Whether callers may reach what glass did not launch: the windows of the user's display.
    #[must_use]
    pub fn desktop(self, desktop: bool) -> Self {
        Self { desktop, ..self }
    }

    /// Whether a client, such as an open dashboard, is listening to its events.
    pub fn has_listeners(&self) -> bool {
        self.listeners.receiver_count() > 0
    }

    /// Its routes, which a [`Server`](crate::Server) only serves with a token.
    pub fn routes(self) -> Routes {
        let open = dashboard::page::routes().route("/health", get(health));
        let guarded = Router::new()
            .merge(sessions::routes())
            .merge(machine::routes())
            .merge(dashboard::routes())
            .merge(windows::routes())
            .merge(interact::routes())
            .route("/openapi.json", get(openapi::serve))
            .route("/ws", get(events::connect));
        Routes {
            open: open.method_not_allowed_fallback(wrong_method).with_state(self.clone()),
            guarded: (guarded.method_not_allowed_fallback(wrong_method))
                .fallback(unknown_path)
                .with_state(self),
            needs_token: true,
        }
    }
}

/// A server that is up.
#[derive(Serialize, JsonSchema)]
#[schemars(inline)]
pub(crate) struct Health {
    #[schemars(extend("const" = "ok"))]
    status: &'static str,
    version: &'static str,
}

async fn health() -> Success {
    Success::of(Health { status: "ok", version: env!("CARGO_PKG_VERSION") })
}

async fn unknown_path(uri: Uri) -> Failure {
    let message = format!("there is nothing at {:.200}; see /openapi.json", uri.path());
    Error::new(ErrorCode::NotFound, message).into()
}

async fn wrong_method(method: Method, uri: Uri) -> Failure {
    let message = format!("{:.200} does not take {:.20}", uri.path(), method.as_str());
    Failure::invalid(message).with_status(StatusCode::METHOD_NOT_ALLOWED)
}
