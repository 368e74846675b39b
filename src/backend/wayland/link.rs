//! glass's own connection to sway. Any task makes requests; one task reads the events.

use std::os::fd::AsFd;
use std::path::Path;
use std::sync::{Arc, Mutex};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use tokio::io::Interest;
use tokio::net::UnixStream;
use tokio::sync::{oneshot, watch};
use tokio_util::task::AbortOnDropHandle;
use wayland_client::backend::WaylandError;
use wayland_client::protocol::wl_callback::WlCallback;
use wayland_client::protocol::wl_output::WlOutput;
use wayland_client::protocol::wl_registry::{self, WlRegistry};
use wayland_client::protocol::wl_seat::WlSeat;
use wayland_client::{Connection, Dispatch, EventQueue, Proxy, QueueHandle, delegate_noop};

use super::compositor::lost;
use crate::runtime::{self, lock};
use crate::{Error, Result};

/// The target that Wayland events are dispatched to. Each object carries the state that its events
/// change.
pub(super) struct Events;

/// A Wayland connection to sway, with the task that reads its events.
pub(super) struct Link {
    pub queue: QueueHandle<Events>,
    connection: Connection,
    registry: WlRegistry,
    /// A channel that closes when the connection ends.
    alive: watch::Receiver<()>,
    _reading: AbortOnDropHandle<()>,
}

/// The name, interface and version of each global.
type Globals = Mutex<Vec<(u32, String, u32)>>;
type Done = Mutex<Option<oneshot::Sender<()>>>;

impl Link {
    pub(super) async fn connect(path: &Path) -> Result<Arc<Self>> {
        let open = async {
            let socket = UnixStream::connect(path).await?;
            let twin = socket.as_fd().try_clone_to_owned()?.into();
            std::io::Result::Ok((
                socket,
                Connection::from_socket(twin).map_err(std::io::Error::other)?,
            ))
        };
        let (socket, connection) = open.await.map_err(|cause| lost().context(cause))?;
        let events = connection.new_event_queue();
        let queue = events.handle();
        let registry = connection.display().get_registry(&queue, Globals::default());
        let (running, alive) = watch::channel(());
        let reading = read(socket, connection.clone(), events, running);
        let _reading = AbortOnDropHandle::new(runtime::handle()?.spawn(reading));
        let link = Self { queue, connection, registry, alive, _reading };
        link.sync().await?;
        Ok(Arc::new(link))
    }

    /// Binds the first global of its kind, at the version that we are written for.
    pub(super) fn bind<I: Proxy + 'static>(&self, version: u32) -> Result<I>
    where
        Events: Dispatch<I, ()>,
    {
        let wanted = I::interface().name;
        let name = self.registry.data::<Globals>().and_then(|globals| {
            let globals = lock(globals);
            globals.iter().find(|it| it.1 == wanted && it.2 >= version).map(|it| it.0)
        });
        let name = name.ok_or_else(|| {
            Error::backend_failed(format!(
                "sway offers no {wanted} {version}; use sway 1.7 or later"
            ))
        })?;
        Ok(self.registry.bind(name, version, &self.queue, ()))
    }

    /// Returns once sway has handled all requests so far, and we its events before that.
    pub(super) async fn sync(&self) -> Result<()> {
        let (done, answer) = oneshot::channel();
        self.connection.display().sync(&self.queue, Done::new(Some(done)));
        self.until(answer).await?.map_err(|_| lost())
    }

    /// Returns once sway has also read what its other clients had sent, and written to them. It
    /// serves them in rounds, and may answer the first sync early in one.
    pub(super) async fn sync_all(&self) -> Result<()> {
        self.sync().await?;
        self.sync().await
    }

    /// Sends the requests so far. The reading task finishes a flush that would block, and finds a
    /// connection that failed.
    pub(super) fn flush(&self) {
        let _ = self.connection.flush();
    }

    /// Sends the requests so far, and awaits `answer` for as long as the connection lasts.
    pub(super) async fn until<T>(&self, answer: impl Future<Output = T>) -> Result<T> {
        self.flush();
        let mut alive = self.alive.clone();
        tokio::select! {
            biased;
            answer = answer => Ok(answer),
            _ = alive.changed() => Err(match self.connection.protocol_error() {
                Some(cause) => lost().context(cause),
                None => lost(),
            }),
        }
    }
}

async fn read(
    socket: UnixStream,
    connection: Connection,
    mut events: EventQueue<Events>,
    _running: watch::Sender<()>,
) {
    let would_block = |error: &WaylandError| matches!(error, WaylandError::Io(cause) if cause.kind() == std::io::ErrorKind::WouldBlock);
    while socket.ready(Interest::READABLE | Interest::WRITABLE).await.is_ok() {
        super::forget_readiness(&socket);
        loop {
            let outcome = events.prepare_read().map_or(Ok(0), |guard| guard.read());
            match (outcome, events.dispatch_pending(&mut Events)) {
                // Any crate in the build can turn on libwayland, whose read of nothing succeeds.
                (Ok(_), Ok(_)) if has_input(&socket) => {}
                (Ok(_), Ok(_)) => break,
                (Err(error), Ok(_)) if would_block(&error) => break,
                _ => return,
            }
        }
        if connection.flush().is_err_and(|error| !would_block(&error)) {
            return;
        }
    }
}

/// Whether a read would find something, or the end of the connection.
fn has_input(socket: &UnixStream) -> bool {
    poll(&mut [PollFd::new(socket, PollFlags::IN)], Some(&Timespec::default())) != Ok(0)
}

impl Dispatch<WlRegistry, Globals> for Events {
    fn event(
        _: &mut Self,
        _: &WlRegistry,
        event: wl_registry::Event,
        globals: &Globals,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        if let wl_registry::Event::Global { name, interface, version } = event {
            lock(globals).push((name, interface, version));
        }
    }
}

impl Dispatch<WlCallback, Done> for Events {
    fn event(
        _: &mut Self,
        _: &WlCallback,
        _: <WlCallback as Proxy>::Event,
        done: &Done,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        if let Some(done) = lock(done).take() {
            let _ = done.send(());
        }
    }
}

delegate_noop!(Events: ignore WlSeat);
delegate_noop!(Events: ignore WlOutput);
