//! The process that holds sessions between commands, and the way to it.

mod client;
mod server;
mod unix;
mod wire;

#[cfg(feature = "network")]
pub use self::client::show;
pub use self::client::{call, fetch, shut_down};
pub use self::server::serve;
use self::unix as platform;
pub use self::unix::termination;
