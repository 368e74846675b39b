//! Serving over standard input and output, until the client goes away.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use rmcp::ServiceExt;
use rmcp::transport::async_rw::AsyncRwTransport;
use tokio::io::{AsyncRead, ReadBuf, Stdin};
use tokio::sync::Notify;

use crate::server::Server;

/// How long calls that are under way get to answer once the input has ended.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(1);

/// Serves MCP on stdio until the input ends, or the process is told to end.
pub async fn serve(server: Server) -> io::Result<()> {
    let stop = glass_host::termination()?;
    let ended = Arc::new(Notify::new());
    let input = Input { stdin: tokio::io::stdin(), ended: ended.clone() };
    let transport = AsyncRwTransport::new(input, tokio::io::stdout())
        .with_max_line_length(glass_host::MAX_REQUEST);
    let serving = async {
        match server.serve(transport).await {
            Ok(service) => service.waiting().await.map(drop).map_err(io::Error::other),
            Err(rmcp::service::ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(cause) => Err(io::Error::other(cause)),
        }
    };
    let abandoned = async {
        ended.notified().await;
        tokio::time::sleep(DRAIN_TIMEOUT).await;
    };
    tokio::select! {
        served = serving => return served,
        () = abandoned => {}
        () = stop => {}
    }
    Ok(())
}

/// Standard input that tells when it has ended.
struct Input {
    stdin: Stdin,
    ended: Arc<Notify>,
}

impl AsyncRead for Input {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let room = buffer.remaining();
        let read = ready!(Pin::new(&mut self.stdin).poll_read(context, buffer));
        if room > 0 && buffer.remaining() == room {
            self.ended.notify_one();
        }
        Poll::Ready(read)
    }
}
