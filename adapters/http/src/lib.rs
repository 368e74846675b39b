//! The REST API, dashboard and network guards of glass.
//!
//! ```no_run
//! # async fn example(host: std::sync::Arc<glass_host::Host>) -> glass::Result<()> {
//! use glass_http::{Access, Api, Server, Token};
//!
//! let server = Server::bind("127.0.0.1:7878", &Access::default(), Some(Token::generate()?))?;
//! server.serve(Api::new(host).routes(), std::future::pending()).await
//! # }
//! ```

mod api;
mod dashboard;
mod events;
mod guard;
mod hold;
mod interact;
mod machine;
mod openapi;
mod peer;
mod places;
mod reply;
mod request;
mod server;
mod sessions;
#[cfg(test)]
#[path = "../../../tests/surface/snapshot.rs"]
mod snapshot;
mod socket;
mod token;
mod transfer;
mod unread;
mod windows;

pub use self::api::Api;
pub use self::dashboard::{PauseOnFailure, pause, pause_on_failure};
#[doc(hidden)]
pub use self::dashboard::{open_in_browser, pause_with, show_paused};
pub use self::guard::Access;
pub use self::peer::IS_KNOWN as KNOWS_CALLERS;
pub use self::server::{Routes, Server};
pub use self::token::Token;
