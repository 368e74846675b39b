//! The two ways to a browser: its debugging pipe, and a WebSocket.

use std::fmt::Display;

use futures_util::{SinkExt, StreamExt, future, sink, stream};
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::http::Uri;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;

use super::link::{Transport, text};
use crate::text::quote;
use crate::{Error, Result};

const MAX_MESSAGE: usize = 512 << 20;

/// The transport over a debugging pipe, on which each message ends in a NUL.
pub(super) fn pipe(pipe: impl AsyncRead + AsyncWrite + Send + 'static) -> Transport {
    let (reader, writer) = tokio::io::split(pipe);
    let incoming =
        stream::unfold(BufReader::with_capacity(64 << 10, reader), async |mut reader| {
            let mut message = Vec::new();
            (&mut reader).take(MAX_MESSAGE as u64).read_until(0, &mut message).await.ok()?;
            (message.pop() == Some(0)).then_some((message, reader))
        });
    let outgoing = sink::unfold(writer, async |mut writer, message: String| {
        writer.write_all((message + "\0").as_bytes()).await.map(|()| writer).map_err(drop)
    });
    Transport { incoming: Box::pin(incoming), outgoing: Box::pin(outgoing) }
}

/// Where a running browser listens.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Endpoint {
    /// Host and port.
    address: String,
    /// The WebSocket's path, if the caller gave it.
    path: Option<String>,
}

impl Endpoint {
    pub(super) fn parse(source: &str) -> Result<Self> {
        let parsed = source.trim().parse::<Uri>().ok().and_then(|uri| {
            let address = format!("{}:{}", uri.host()?, uri.port_u16()?);
            let path = match uri.scheme_str() {
                None | Some("http") => None,
                Some("ws") => Some(uri.path_and_query()?.to_string()).filter(|path| path != "/"),
                Some(_) => return None,
            };
            Some(Self { address, path })
        });
        parsed.ok_or_else(|| {
            Error::invalid_input(format!(
                "cannot attach to {}: give http://HOST:PORT or a ws:// address; TLS is not supported",
                quote(source)
            ))
        })
    }

    pub(super) async fn connect(&self) -> Result<Transport> {
        let path = match &self.path {
            Some(path) => path.clone(),
            None => self.ask_for_path().await?,
        };
        let config = WebSocketConfig::default()
            .max_message_size(Some(MAX_MESSAGE))
            .max_frame_size(Some(MAX_MESSAGE));
        let url = format!("ws://{}{path}", self.address);
        let opening =
            tokio_tungstenite::client_async_with_config(url, self.dial().await?, Some(config));
        let (outgoing, incoming) = opening.await.map_err(|cause| self.failed(cause))?.0.split();
        let incoming = (incoming.take_while(|message| future::ready(message.is_ok())))
            .filter_map(async |message| Some(message.ok()?.into_data().into()));
        let outgoing = outgoing.sink_map_err(drop).with(|json| future::ok(Message::text(json)));
        Ok(Transport { incoming: Box::pin(incoming), outgoing: Box::pin(outgoing) })
    }

    async fn dial(&self) -> Result<TcpStream> {
        let socket = TcpStream::connect(&self.address).await.map_err(|cause| self.failed(cause))?;
        let _ = socket.set_nodelay(true);
        Ok(socket)
    }

    /// Asks the browser for the path of its WebSocket.
    ///
    /// Only the path of the answer counts, so that it cannot send glass to another host.
    async fn ask_for_path(&self) -> Result<String> {
        let mut socket = self.dial().await?;
        let address = &self.address;
        let request =
            format!("GET /json/version HTTP/1.1\r\nHost: {address}\r\nConnection: close\r\n\r\n");
        socket.write_all(request.as_bytes()).await.map_err(|cause| self.failed(cause))?;
        let (mut socket, mut response) = (socket.take(64 << 10), Vec::new());
        while socket.read_buf(&mut response).await.map_err(|cause| self.failed(cause))? > 0 {
            let body = memchr::memmem::find(&response, b"\r\n\r\n").map(|at| &response[at..]);
            if let Some(version) = body.and_then(|it| serde_json::from_slice::<Value>(it).ok())
                && let Ok(uri) = text(&version["webSocketDebuggerUrl"]).parse::<Uri>()
            {
                return Ok(uri.path().to_owned());
            }
        }
        Err(self.failed("what listens there is no DevTools endpoint"))
    }

    fn failed(&self, cause: impl Display) -> Error {
        Error::launch_failed(format!(
            "cannot attach to {}: {cause}; start the browser with --remote-debugging-port and a \
             --user-data-dir of its own",
            self.address
        ))
    }
}
