//! sway's control socket: its tree of windows, commands, and window events.

use std::io;
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixStream;
use tokio::sync::{mpsc, oneshot};

use super::compositor::lost;
use crate::{Error, Rect, Result, runtime};

const MAGIC: &[u8; 6] = b"i3-ipc";
const RUN_COMMAND: u32 = 0;
const SUBSCRIBE: u32 = 2;
const GET_TREE: u32 = 4;

/// A window in sway's tree.
#[derive(Clone, Debug, Deserialize)]
pub(super) struct Container {
    pub id: u64,
    /// Its bounds, in logical pixels.
    pub rect: Rect,
    pub focused: bool,
    /// The id that the relay gave it.
    pub app_id: Option<String>,
    /// Its X window.
    pub window: Option<u32>,
    fullscreen_mode: Option<u8>,
    #[serde(rename = "type")]
    kind: String,
    name: Option<String>,
    #[serde(default)]
    nodes: Vec<Container>,
    #[serde(default)]
    floating_nodes: Vec<Container>,
}

impl Container {
    pub(super) fn is_fullscreen(&self) -> bool {
        self.fullscreen_mode.is_some_and(|mode| mode != 0)
    }

    fn collect(mut self, windows: &mut Vec<Self>) {
        // The scratchpad, where minimised windows are.
        if self.kind == "output" && self.name.as_deref() == Some("__i3") {
            return;
        }
        let below = [&mut self.nodes, &mut self.floating_nodes].map(std::mem::take);
        below.into_iter().flatten().for_each(|node| node.collect(windows));
        if self.app_id.is_some() || self.window.is_some() {
            windows.push(self);
        }
    }
}

struct Request {
    kind: u32,
    payload: String,
    reply: oneshot::Sender<Vec<u8>>,
}

/// A client of sway's control socket.
///
/// A task owns the socket, so that a dropped call leaves no reply for the next one.
pub(super) struct Ipc(mpsc::UnboundedSender<Request>);

impl Ipc {
    pub(super) async fn connect(path: &Path) -> Result<Self> {
        let mut socket = UnixStream::connect(path).await.map_err(|cause| lost().context(cause))?;
        let (requests, mut inbox) = mpsc::unbounded_channel::<Request>();
        runtime::detach(async move {
            while let Some(Request { kind, payload, reply }) = inbox.recv().await {
                if !reply.is_closed() {
                    let Ok(answer) = exchange(&mut socket, kind, &payload).await else { return };
                    let _ = reply.send(answer);
                }
            }
        });
        Ok(Self(requests))
    }

    /// The windows in sway's tree, from bottom to top.
    pub(super) async fn windows(&self) -> Result<Vec<Container>> {
        let mut windows = Vec::new();
        self.ask::<Container>(GET_TREE, String::new()).await?.collect(&mut windows);
        Ok(windows)
    }

    /// Runs `command` on a container. Returns false if sway refuses, as it does once the window has
    /// gone.
    pub(super) async fn command(&self, container: u64, command: &str) -> Result<bool> {
        #[derive(Deserialize)]
        struct Outcome {
            success: bool,
        }
        let outcomes: Vec<Outcome> =
            self.ask(RUN_COMMAND, format!("[con_id={container}] {command}")).await?;
        Ok(outcomes.iter().all(|outcome| outcome.success))
    }

    async fn ask<T: DeserializeOwned>(&self, kind: u32, payload: String) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        self.0.send(Request { kind, payload, reply }).map_err(|_| lost())?;
        // Titles of X windows can hold any bytes.
        serde_json::from_str(&String::from_utf8_lossy(&answer.await.map_err(|_| lost())?))
            .map_err(|cause| Error::backend_failed(format!("cannot read sway's answer: {cause}")))
    }
}

/// A subscription to windows that open, close, move or take the focus.
pub(super) struct WindowEvents(UnixStream);

impl WindowEvents {
    pub(super) async fn subscribe(path: &Path) -> Result<Self> {
        let subscribe = async {
            let mut socket = UnixStream::connect(path).await?;
            exchange(&mut socket, SUBSCRIBE, r#"["window"]"#).await.map(|_| Self(socket))
        };
        subscribe.await.map_err(|cause| lost().context(cause))
    }

    /// Waits for any event. Returns false once sway has gone.
    pub(super) async fn next(&mut self) -> bool {
        matches!(self.0.read(&mut [0; 8192]).await, Ok(1..))
    }
}

async fn exchange(socket: &mut UnixStream, kind: u32, payload: &str) -> io::Result<Vec<u8>> {
    let [length, kind] = [payload.len() as u32, kind].map(u32::to_ne_bytes);
    socket.write_all(&[&MAGIC[..], &length, &kind, payload.as_bytes()].concat()).await?;
    let mut header = [0; 14];
    socket.read_exact(&mut header).await?;
    let [_, _, _, _, _, _, a, b, c, d, ..] = header;
    let mut answer = vec![0; u32::from_ne_bytes([a, b, c, d]) as usize];
    socket.read_exact(&mut answer).await?;
    Ok(answer)
}
