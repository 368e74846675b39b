//! Unary gRPC calls over a connection with no TLS.

use std::time::Duration;

use bytes::Bytes;
use h2::client::SendRequest;
use http::{HeaderMap, Request};
use tokio::net::TcpStream;
use tokio::time::timeout;

use crate::runtime;
use crate::text::quote;

const TIMEOUT: Duration = Duration::from_secs(10);
const MAX_REPLY: usize = 80 << 20;

pub(super) type Failure = Box<dyn std::error::Error + Send + Sync>;

/// A gRPC connection, which closes with the last clone.
#[derive(Clone)]
pub(super) struct Channel {
    sender: SendRequest<Bytes>,
    authority: String,
    token: Option<String>,
}

impl Channel {
    pub(super) async fn open(stream: TcpStream, token: Option<&str>) -> Result<Self, Failure> {
        stream.set_nodelay(true)?;
        let authority = stream.peer_addr()?.to_string();
        let (sender, connection) = h2::client::handshake(stream).await?;
        runtime::detach(async move { drop(connection.await) });
        Ok(Self { sender, authority, token: token.map(Into::into) })
    }

    pub(super) async fn call(&self, path: &str, message: &[u8]) -> Result<Vec<u8>, Failure> {
        timeout(TIMEOUT, self.exchange(path, message)).await.map_err(|_| "it does not answer")?
    }

    async fn exchange(&self, path: &str, message: &[u8]) -> Result<Vec<u8>, Failure> {
        let mut request = Request::post(format!("http://{}{path}", self.authority))
            .header("content-type", "application/grpc")
            .header("te", "trailers");
        if let Some(token) = &self.token {
            request = request.header("authorization", format!("Bearer {token}"));
        }
        let mut sender = self.sender.clone().ready().await?;
        let (response, mut outgoing) = sender.send_request(request.body(())?, false)?;
        let length = u32::try_from(message.len())?.to_be_bytes();
        // A refusal may already have closed the stream, and then it is the better error.
        let sent = outgoing.send_data([&[0], &length[..], message].concat().into(), true);
        let (head, mut incoming) = response.await?.into_parts();
        if head.headers.contains_key("grpc-status") {
            check_status(&head.headers)?;
        }
        sent?;
        let mut body = Vec::new();
        while let Some(chunk) = incoming.data().await.transpose()? {
            incoming.flow_control().release_capacity(chunk.len())?;
            body.extend_from_slice(&chunk);
            if body.len() > MAX_REPLY {
                return Err("its reply is too long".into());
            }
        }
        check_status(&incoming.trailers().await?.unwrap_or(head.headers))?;
        Ok(unframe(&body).ok_or("its reply is malformed")?.to_vec())
    }
}

fn check_status(headers: &HeaderMap) -> Result<(), Failure> {
    let text = |name| headers.get(name).and_then(|value| value.to_str().ok());
    match text("grpc-status") {
        Some("0") => Ok(()),
        Some("7" | "16") => Err("it refuses the token in its discovery file".into()),
        Some(code) => {
            let said = quote(text("grpc-message").unwrap_or_default());
            Err(format!("it answers with status {}, {said}", quote(code)).into())
        }
        None => Err("its reply has no status".into()),
    }
}

/// The one message of a body: behind a zero, for no compression, and its length.
pub(super) fn unframe(body: &[u8]) -> Option<&[u8]> {
    let (length, message) = body.strip_prefix(&[0])?.split_first_chunk()?;
    (u32::from_be_bytes(*length) as usize == message.len()).then_some(message)
}
