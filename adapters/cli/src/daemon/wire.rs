//! What client and daemon say: lines of JSON, and one request a connection.
//!
//! The daemon opens with [`Hello`]. A client cancels its call by closing the connection.
//! `Hello`, `Shutdown` and `Retire` keep their form in every version.

use std::ffi::OsString;

use glass::ImageFormat;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::answer::Answer;

/// The protocol's version. It grows when [`Request::Call`] or [`Event`] changes in a way that an
/// older side cannot follow.
pub const PROTOCOL: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
pub struct Hello {
    pub protocol: u32,
    /// The version, and what tells two builds of it apart.
    pub build: String,
    /// How many apps are running.
    pub running: usize,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    Call {
        tool: String,
        arguments: Map<String, Value>,
        caller: Option<Caller>,
        /// The level from which on the client wants [`Event::Logged`].
        log: Option<String>,
    },
    /// Serve the dashboard. The result is its `url`.
    #[cfg(feature = "network")]
    Show { port: Option<u16>, token: String },
    /// Stop every session and exit. The connection closes once that is done.
    Shutdown,
    /// The same, unless an app is running or another client is connected.
    Retire,
}

/// The context in which a `start` command was run.
#[derive(Debug, Serialize, Deserialize)]
pub struct Caller {
    pub folder: OsString,
    pub variables: Vec<(OsString, OsString)>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// A sign of life, with the build's last line if there is one.
    Working(Option<String>),
    /// A line of the daemon's `tracing`.
    Logged(String),
    /// The images' bytes follow, each as many as is said here.
    Done { answer: Answer, images: Vec<(ImageFormat, u64)> },
}

pub fn line(message: &impl Serialize) -> std::io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    Ok(line)
}
