//! The daemon: serves calls until it is idle or told to end.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use glass::{Error, ErrorCode, Launch};
use glass_host::logging::Subscription;
use glass_host::{Host, MAX_REQUEST, Response};
use serde_json::{Map, Value};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::platform::{AsyncStream, Listener};
use super::wire::{self, Caller, Event, Hello, PROTOCOL, Request};

/// How often the daemon checks that it is still needed and reachable.
const CHECK_INTERVAL: Duration = Duration::from_millis(500);
/// How often a running call sends a heartbeat, and a launch reports on its build.
const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(1);
const PROGRESS: Duration = Duration::from_millis(100);
const REQUEST_TIMEOUT: Duration = Duration::from_secs(30);
/// How long apps get to close. What is left after that is killed.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(6);

type Client = BufReader<AsyncStream>;

/// What all clients share.
struct Daemon {
    host: Arc<Host>,
    build: String,
    #[cfg(feature = "network")]
    dashboard: crate::dashboard::Dashboard,
}

impl Daemon {
    fn is_in_use(&self) -> bool {
        #[cfg(feature = "network")]
        if self.dashboard.is_watched() {
            return true;
        }
        self.host.running_apps() > 0
    }
}

/// A client that asks the daemon to end, and learns that it has when the connection closes.
struct ShutdownRequest {
    client: Client,
    only_if_unused: bool,
}

/// Runs until no app has run, no client has called and no dashboard has been open for `idle`.
pub fn serve(build: String, idle: Duration) -> io::Result<()> {
    #[cfg(unix)]
    super::platform::close_inherited_descriptors();
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
    let shutdown = runtime.block_on(listen(build, idle));
    runtime.shutdown_timeout(Duration::from_secs(1));
    // The connection closes with the process, not before it.
    shutdown.map(std::mem::forget)
}

async fn listen(build: String, idle: Duration) -> io::Result<Option<Client>> {
    let mut termination = std::pin::pin!(glass_host::termination()?);
    let mut listener = Listener::open()?;
    let host = Arc::new(Host::default());
    let daemon = Arc::new(Daemon {
        host: host.clone(),
        build,
        #[cfg(feature = "network")]
        dashboard: Default::default(),
    });
    let mut clients = JoinSet::new();
    let mut last_used = Instant::now();
    let mut next_check = Instant::now() + CHECK_INTERVAL;
    // Who has asked it to retire, and until when that waits for other clients. One that has its
    // answer may still be counted for a moment.
    let mut retiring = None;
    let shutdown = loop {
        tokio::select! {
            biased;
            () = &mut termination => break None,
            Some(ended) = clients.join_next() => {
                last_used = Instant::now();
                if let Ok(Ok(Some(ShutdownRequest { client, only_if_unused }))) = ended {
                    if !only_if_unused {
                        break Some(client);
                    }
                    retiring = Some((client, Instant::now() + CHECK_INTERVAL));
                }
                if let Some((client, _)) = retiring.take_if(|_| clients.is_empty())
                    && host.running_apps() == 0
                {
                    break Some(client);
                }
            }
            accepted = listener.accept() => match accepted {
                Ok(stream) => drop(clients.spawn(serve_client(stream, daemon.clone()))),
                // Out of descriptors, most likely, until a call ends.
                Err(_) => sleep(PROGRESS).await,
            },
            () = sleep_until(next_check) => {
                next_check = Instant::now() + CHECK_INTERVAL;
                retiring.take_if(|(_, until)| *until <= Instant::now());
                if !clients.is_empty() || daemon.is_in_use() {
                    last_used = Instant::now();
                } else if last_used.elapsed() >= idle {
                    break None;
                }
                if !listener.stay_reachable() {
                    break None;
                }
            }
        }
    };
    drop(listener);
    let _ = timeout(SHUTDOWN_TIMEOUT, host.shut_down()).await;
    // Calls that the stop has ended get to say so.
    let _ = timeout(CHECK_INTERVAL, async { while clients.join_next().await.is_some() {} }).await;
    clients.shutdown().await;
    Ok(shutdown)
}

async fn serve_client(
    stream: AsyncStream,
    daemon: Arc<Daemon>,
) -> io::Result<Option<ShutdownRequest>> {
    let Daemon { host, build, .. } = &*daemon;
    let mut client = BufReader::new(stream);
    let hello = Hello { protocol: PROTOCOL, build: build.clone(), running: host.running_apps() };
    client.write_all(&wire::line(&hello)?).await?;
    let mut line = Vec::new();
    timeout(REQUEST_TIMEOUT, (&mut client).take(MAX_REQUEST as u64).read_until(b'\n', &mut line))
        .await??;
    let mut response = match serde_json::from_slice(&line) {
        Ok(Request::Shutdown) => {
            return Ok(Some(ShutdownRequest { client, only_if_unused: false }));
        }
        Ok(Request::Retire) => return Ok(Some(ShutdownRequest { client, only_if_unused: true })),
        Ok(Request::Call { tool, arguments, caller, log }) => {
            let log = log.as_deref().and_then(Subscription::new);
            call(&mut client, host, &tool, arguments, caller, log).await?
        }
        #[cfg(feature = "network")]
        Ok(Request::Show { port, token }) => {
            Response::from(daemon.dashboard.show(host, port, &token).map(|url| {
                let mut reply = glass::Reply::default();
                reply.result.insert("url".to_owned(), url.into());
                reply
            }))
        }
        Err(cause) => {
            let message = format!("the daemon cannot read this request: {cause}");
            Response::from(Err(Error::new(ErrorCode::InvalidInput, message)))
        }
    };
    let files = std::mem::take(&mut response.images);
    let images = files.iter().map(|image| (image.format, image.bytes.len() as u64)).collect();
    client.write_all(&wire::line(&Event::Done { answer: response.into(), images })?).await?;
    for image in files {
        client.write_all(&image.bytes).await?;
    }
    Ok(None)
}

/// Runs a call for as long as its client stays.
async fn call(
    client: &mut Client,
    host: &Host,
    tool: &str,
    arguments: Map<String, Value>,
    caller: Option<Caller>,
    mut log: Option<Subscription>,
) -> io::Result<Response> {
    let session = arguments.get("session").and_then(Value::as_str).map(str::to_owned);
    let has_cwd = arguments.contains_key("cwd");
    let adjust = |launch: Launch| match caller {
        Some(Caller { variables, .. }) if has_cwd => launch.inherit_env(variables),
        Some(Caller { variables, folder }) => launch.inherit_env(variables).cwd(folder),
        None => launch,
    };
    let (mut reader, mut writer) = tokio::io::split(client);
    let mut call = std::pin::pin!(host.call_with(tool, arguments, adjust));
    let builds = matches!(tool, "start" | "restart");
    loop {
        tokio::select! {
            biased;
            Some(line) = async { log.as_mut()?.next().await } => {
                writer.write_all(&wire::line(&Event::Logged(line))?).await?;
            }
            response = &mut call => return Ok(response),
            _ = reader.read_u8() => return Err(io::ErrorKind::ConnectionAborted.into()),
            () = sleep(if builds { PROGRESS } else { HEARTBEAT_INTERVAL }) => {
                let line = if builds { host.build_line(session.as_deref()).await } else { None };
                writer.write_all(&wire::line(&Event::Working(line))?).await?;
            }
        }
    }
}
