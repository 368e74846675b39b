//! Listening, with a cap on connections, and serving routes behind the guards.

use std::convert::Infallible;
use std::io::{self, IoSlice};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};
use std::path::Path;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use axum::Router;
use axum::extract::{DefaultBodyLimit, Request};
use axum::middleware::from_fn_with_state;
use axum::response::IntoResponse;
use futures_util::TryFutureExt;
use glass::{Error, ErrorCode, Result};
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, ReadBuf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use crate::guard::{self, Ends, Guard};
use crate::reply::Failure;
use crate::unread::Unread;
use crate::{Access, Token};

/// How long a connection may sit without a whole request, and so hold a place under the cap.
const HEAD_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_HEAD: usize = 64 << 10;
/// How long what a client still sends is read past, so that closing does not destroy the reply.
const LINGER: Duration = Duration::from_secs(1);
/// How many connections over the cap are told so at once. Any more are only closed.
const MAX_REFUSALS: usize = 32;
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

/// What a [`Server`] serves.
#[derive(Debug)]
pub struct Routes {
    /// Those that need no token.
    pub(crate) open: Router,
    pub(crate) guarded: Router,
    pub(crate) needs_token: bool,
}

impl Routes {
    /// Another protocol's `service` at each of `paths`. It needs the token, or if there is none, a
    /// caller that is this user and in no sandbox.
    pub fn of_service<S>(paths: &[&str], service: S) -> Self
    where
        S: tower_service::Service<Request, Error = Infallible> + Clone + Send + Sync + 'static,
        S::Response: IntoResponse,
        S::Future: Send + 'static,
    {
        let add = |router: Router, path: &&str| router.route_service(path, service.clone());
        let guarded = paths.iter().fold(Router::new(), add);
        Self { open: Router::new(), guarded, needs_token: false }
    }
}

/// A bound address with its guards.
#[derive(Debug)]
pub struct Server {
    listener: std::net::TcpListener,
    address: SocketAddr,
    guard: Arc<Guard>,
}

impl Server {
    /// Listens on `address`, which is `HOST:PORT`. Port 0 takes a free one.
    ///
    /// # Errors
    ///
    /// `denied` for an address other than loopback with no token.
    pub fn bind(address: &str, access: &Access, token: Option<Token>) -> Result<Self> {
        let failed = |cause: io::Error| {
            let message = format!("cannot listen on {address:?}: {cause}; give another HOST:PORT");
            Error::new(ErrorCode::InvalidInput, message)
        };
        let candidates: Vec<_> = address.to_socket_addrs().map_err(failed)?.collect();
        if token.is_none() && !candidates.iter().all(|it| it.ip().to_canonical().is_loopback()) {
            let message = format!(
                "{address} is not a loopback address, so it needs a token: make one with \
                 `glass-mcp gen-token --out FILE` and pass --token-file FILE, or set GLASS_TOKEN"
            );
            return Err(Error::new(ErrorCode::Denied, message));
        }
        let listener = std::net::TcpListener::bind(&*candidates).map_err(failed)?;
        listener.set_nonblocking(true).map_err(failed)?;
        let address = listener.local_addr().map_err(failed)?;
        let guard = Guard { access: access.clone(), token, ticket: Token::generate()? };
        Ok(Self { listener, address, guard: Arc::new(guard) })
    }

    /// The address that it listens on.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Where a client on this machine finds it, with no slash at the end.
    pub fn url(&self) -> String {
        let mut address = self.address;
        match address {
            _ if !address.ip().is_unspecified() => {}
            SocketAddr::V4(_) => address.set_ip(Ipv4Addr::LOCALHOST.into()),
            SocketAddr::V6(_) => address.set_ip(Ipv6Addr::LOCALHOST.into()),
        }
        format!("http://{address}")
    }

    /// What its operator should know about who can call it, given the file that holds the token.
    pub fn warnings(&self, token_file: Option<&Path>) -> Vec<String> {
        let mut warnings = Vec::new();
        if !self.address.ip().to_canonical().is_loopback() {
            warnings.push("nothing is encrypted, not even the token; use a tunnel".to_owned());
        }
        if let Some(file) = token_file.filter(|file| glass::__private::owner_only::is_exposed(file))
        {
            warnings.push(format!("other users can read {file:?}; chmod 600 it"));
        }
        warnings.into_iter().map(|warning| format!("warning: {warning}")).collect()
    }

    /// Serves until `stop` returns or this is dropped. Either cancels the calls under way.
    pub async fn serve(self, routes: Routes, stop: impl Future<Output = ()>) -> Result<()> {
        let Routes { open, guarded, needs_token } = routes;
        let Self { listener, guard, .. } = self;
        if needs_token && guard.token.is_none() {
            return Err(Error::new(ErrorCode::Denied, "the REST API is only served with a token"));
        }
        let places = Arc::new(Semaphore::new(guard.access.max_connections.into()));
        let refusals = Arc::new(Semaphore::new(MAX_REFUSALS));
        let guarded = (guarded.layer(DefaultBodyLimit::disable()))
            .layer(from_fn_with_state(guard.clone(), guard::authorize));
        // In this order an unknown path needs the token too.
        let router = open.merge(guarded).layer(from_fn_with_state(guard.clone(), guard::admit));
        let listener = TcpListener::from_std(listener)
            .map_err(|cause| Error::new(ErrorCode::BackendFailed, cause.to_string()))?;
        let (mut stop, mut connections) = (pin!(stop), JoinSet::new());
        loop {
            let accepted = tokio::select! {
                () = &mut stop => return Ok(()),
                Some(_) = connections.join_next() => continue,
                accepted = listener.accept() => accepted,
            };
            let Ok((stream, _)) = accepted else {
                // Out of descriptors, most likely, until a call ends.
                sleep(ACCEPT_PAUSE).await;
                continue;
            };
            if let Ok(place) = places.clone().try_acquire_owned() {
                connections.spawn(attend(Connection::new(stream, place), router.clone()));
            } else if let Ok(place) = refusals.clone().try_acquire_owned() {
                let limit = guard.access.max_connections;
                connections.spawn(turn_away(Connection::new(stream, place), limit));
            }
        }
    }
}

async fn attend(connection: Connection, router: Router) {
    let (Ok(local), Ok(peer)) = (connection.stream.local_addr(), connection.stream.peer_addr())
    else {
        return;
    };
    let ends = Ends::new(local, peer);
    let _ = connection.stream.set_nodelay(true);
    let router = TowerToHyperService::new(router);
    let unread = connection.unread.clone();
    let counter = unread.clone();
    let service = service_fn(move |mut request: Request<hyper::body::Incoming>| {
        request.extensions_mut().insert(ends.clone());
        let counter = counter.clone();
        router.call(request).map_ok(|reply| counter.count(reply))
    });
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(HEAD_TIMEOUT).max_buf_size(MAX_HEAD);
    // Otherwise each reply is copied to a buffer, which the connection then keeps.
    builder.writev(true);
    let mut serving = builder.serve_connection(TokioIo::new(connection), service).with_upgrades();
    tokio::select! {
        _ = &mut serving => {}
        () = unread.abandoned() => return,
    }
    // There are no parts once the connection has become a WebSocket.
    if let Some(parts) = serving.into_parts() {
        parts.io.into_inner().linger().await;
    }
}

async fn turn_away(mut connection: Connection, limit: u16) {
    let message =
        format!("{limit} connections are open, which is the limit; see --max-connections");
    let body = Failure::new(ErrorCode::Denied, message).envelope().to_string();
    let reply = format!(
        "HTTP/1.1 503 Service Unavailable\r\ncontent-type: application/json\r\n\
         content-length: {}\r\nretry-after: 1\r\nconnection: close\r\n\r\n{body}",
        body.len()
    );
    let _ = timeout(LINGER, connection.write_all(reply.as_bytes())).await;
    connection.linger().await;
}

/// A stream that holds its place under the cap, also after it has become a WebSocket.
struct Connection {
    stream: TcpStream,
    unread: Arc<Unread>,
    _place: OwnedSemaphorePermit,
}

impl Connection {
    fn new(stream: TcpStream, place: OwnedSemaphorePermit) -> Self {
        Self { stream, unread: Arc::default(), _place: place }
    }

    async fn linger(mut self) {
        let _ = self.stream.shutdown().await;
        let _ = timeout(LINGER, tokio::io::copy(&mut self.stream, &mut tokio::io::sink())).await;
    }
}

impl AsyncRead for Connection {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(context, buffer)
    }
}

impl AsyncWrite for Connection {
    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        parts: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let written = ready!(Pin::new(&mut self.stream).poll_write_vectored(context, parts));
        self.unread.progress();
        Poll::Ready(written)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
