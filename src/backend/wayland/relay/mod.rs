//! The socket that apps connect to. It forwards everything to sway, and reads along.
//!
//! sway tells nobody of popups, parents, shadows or whether an app has caught up, but all of that
//! passes between the two. The relay also stands in where sway differs from a desktop: it hides
//! the cursor, maximises, tells the scale early, and lets windows keep their own size.

mod callbacks;
mod pane;
mod protocol;
mod queue;
mod shell;
#[cfg(test)]
mod tests;
mod text;
mod wire;

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::io::Interest;
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::oneshot;
use tokio::task::JoinSet;
use tokio_util::task::AbortOnDropHandle;

pub(super) use self::pane::{Outline, Toplevel};
use self::queue::{Closed, MessageQueue};
use self::shell::Shell;
use super::activity::Activity;
use crate::backend::Scale;
use crate::runtime::{self, lock};
use crate::{Error, Result, Size, WindowId};

/// The most reads of each socket in one go, so that a flood cannot hold a thread.
const READS_AT_ONCE: usize = 32;

/// The listener that apps connect to, and their connections.
pub(super) struct Relay {
    clients: Clients,
    _listening: AbortOnDropHandle<()>,
}

type Clients = Arc<Mutex<Vec<Arc<Client>>>>;

/// One connection of an app.
pub(super) struct Client {
    pub pid: Option<u32>,
    app: UnixStream,
    sway: UnixStream,
    activity: Activity,
    /// The connection's buffers and state, or `None` once it has ended.
    traffic: Mutex<Option<Traffic>>,
}

struct Traffic {
    requests: MessageQueue,
    events: MessageQueue,
    shell: Shell,
}

impl Relay {
    /// Listens at `socket` for apps of the compositor at `sway`, whose output is `screen` large.
    pub(super) fn start(
        socket: &Path,
        sway: PathBuf,
        screen: Size,
        scale: Scale,
        activity: Activity,
    ) -> Result<Self> {
        let listener = UnixListener::bind(socket).map_err(|cause| {
            Error::backend_failed(format!("cannot listen at {}: {cause}", socket.display()))
        })?;
        let clients = Clients::default();
        let listening = listen(listener, sway, screen, scale, activity, clients.clone());
        Ok(Self {
            clients,
            _listening: AbortOnDropHandle::new(runtime::handle()?.spawn(listening)),
        })
    }

    /// Passes on what has been sent so far in either direction.
    pub(super) fn catch_up(&self) {
        for client in self.clients() {
            client.pump();
        }
    }

    /// Every window that an app is showing.
    pub(super) fn toplevels(&self) -> Vec<Toplevel> {
        let of = |client: Arc<Client>| Some(lock(&client.traffic).as_ref()?.shell.toplevels());
        self.clients().into_iter().filter_map(of).flatten().collect()
    }

    /// Waits until the active window has been sent the frame callback that it is waiting for, if
    /// any.
    pub(super) async fn next_frame_callback(&self) {
        self.catch_up();
        let turn =
            |client: &Arc<Client>| client.tell(|shell, _| shell.next_frame_callback()).flatten();
        if let Some(turn) = self.clients().iter().find_map(turn) {
            let _ = turn.await;
            // It ends under the client's lock, and has been sent when that is free again.
            self.catch_up();
        }
    }

    pub(super) fn owner(&self, window: WindowId) -> Option<Arc<Client>> {
        let shows = |traffic: &Traffic| traffic.shell.shows(window);
        self.clients().into_iter().find(|client| lock(&client.traffic).as_ref().is_some_and(shows))
    }

    fn clients(&self) -> Vec<Arc<Client>> {
        lock(&self.clients).clone()
    }
}

async fn listen(
    listener: UnixListener,
    sway: PathBuf,
    screen: Size,
    scale: Scale,
    activity: Activity,
    clients: Clients,
) {
    let last_window = Arc::new(AtomicU64::new(0));
    let mut serving = JoinSet::new();
    loop {
        let Ok((app, _)) = listener.accept().await else {
            // Out of descriptors.
            tokio::time::sleep(Duration::from_millis(50)).await;
            continue;
        };
        let Ok(sway) = UnixStream::connect(&sway).await else { continue };
        let pid = app.peer_cred().ok().and_then(|peer| u32::try_from(peer.pid()?).ok());
        let shell = Shell::new(pid, screen, scale, last_window.clone());
        let traffic =
            Traffic { requests: MessageQueue::default(), events: MessageQueue::default(), shell };
        let (activity, traffic) = (activity.clone(), Mutex::new(Some(traffic)));
        let client = Arc::new(Client { pid, app, sway, activity, traffic });
        lock(&clients).push(client.clone());
        let clients = clients.clone();
        while serving.try_join_next().is_some() {}
        serving.spawn(async move {
            client.serve().await;
            lock(&clients).retain(|other| !Arc::ptr_eq(other, &client));
        });
    }
}

impl Client {
    async fn serve(&self) {
        let either = Interest::READABLE | Interest::WRITABLE;
        loop {
            let (socket, ready) = tokio::select! {
                ready = self.app.ready(either) => (&self.app, ready),
                ready = self.sway.ready(either) => (&self.sway, ready),
            };
            super::forget_readiness(socket);
            while self.pump() {
                tokio::task::yield_now().await;
            }
            if !ready.is_ok_and(|ready| !ready.is_read_closed() && !ready.is_write_closed()) {
                return self.hang_up(&mut lock(&self.traffic));
            }
        }
    }

    /// Moves what can be moved without waiting. True if there may be more.
    fn pump(&self) -> bool {
        self.with(|traffic| {
            for _ in 0..READS_AT_ONCE {
                if !traffic.step(&self.app, &self.sway)? {
                    return Ok(false);
                }
            }
            Ok(true)
        })
        .unwrap_or(false)
    }

    /// Runs `work` and sends what it queued. `None` if the connection is over.
    fn with<T>(&self, work: impl FnOnce(&mut Traffic) -> Result<T, Closed>) -> Option<T> {
        let mut guard = lock(&self.traffic);
        let traffic = guard.as_mut()?;
        let outcome = work(traffic);
        // Also before hanging up, since sway's last word says what the app did wrong.
        let flushed = traffic.flush(&self.app, &self.sway);
        let (Ok(outcome), Ok(())) = (outcome, flushed) else {
            self.hang_up(&mut guard);
            return None;
        };
        // News goes out only once sway can know it, or a capture could come too early.
        if traffic.requests.outgoing.is_empty() {
            if let Some(repaints) = traffic.shell.take_change() {
                self.activity.note_repaints(repaints);
            }
            traffic.shell.release_pongs();
        }
        Some(outcome)
    }

    /// Sends the app the events that `write` appends.
    fn tell<T>(&self, write: impl FnOnce(&mut Shell, &mut Vec<u8>) -> T) -> Option<T> {
        self.with(|traffic| Ok(write(&mut traffic.shell, &mut traffic.events.outgoing)))
    }

    fn hang_up(&self, traffic: &mut Option<Traffic>) {
        for socket in [&self.app, &self.sway] {
            let _ = rustix::net::shutdown(socket, rustix::net::Shutdown::Both);
        }
        if traffic.take().is_some() {
            self.activity.note();
        }
    }

    /// Pings the app behind all that sway has sent it, and waits for the answer. False if the app
    /// leaves first.
    pub(super) async fn ping(&self) -> bool {
        while self.pump() {
            tokio::task::yield_now().await;
        }
        let (answer, pong) = oneshot::channel();
        self.tell(|shell, to_app| shell.ping(answer, to_app));
        pong.await.is_ok()
    }

    /// Puts `text` into the window's focused field, if the app needs it done without keys.
    pub(super) async fn insert(&self, window: WindowId, text: &str) -> bool {
        let entered = self.tell(|shell, to_app| {
            shell.text_input(window).is_some_and(|(input, on)| input.enter(on, to_app))
        });
        if entered != Some(true) || !self.ping().await {
            return false;
        }
        let inserted = self.tell(|shell, to_app| {
            shell.text_input(window).is_some_and(|(input, on)| input.leave(on, text, to_app))
        });
        inserted == Some(true)
    }

    /// Asks for the window's visible part to become `size`, and so ends its being maximised.
    pub(super) fn resize(&self, window: WindowId, size: Size) {
        self.tell(|shell, to_app| shell.resize(window, size, false, to_app));
    }

    pub(super) fn maximise(&self, window: WindowId, is_maximised: bool) {
        self.tell(|shell, to_app| shell.resize(window, Size::default(), is_maximised, to_app));
    }
}

impl Traffic {
    /// Reads each socket once. False if neither had anything.
    fn step(&mut self, app: &UnixStream, sway: &UnixStream) -> Result<bool, Closed> {
        self.flush(app, sway)?;
        let Self { requests, events, shell } = self;
        let told = events.receive(sway)?;
        events.translate(|event, to_app| shell.event(event, to_app))?;
        let asked = requests.receive(app)?;
        requests
            .translate(|request, to_sway| shell.request(request, to_sway, &mut events.outgoing))?;
        Ok(told || asked)
    }

    fn flush(&mut self, app: &UnixStream, sway: &UnixStream) -> Result<(), Closed> {
        self.requests.flush(sway)?;
        // An app that has left may still have requests to be read, so reading finds its end.
        if self.events.flush(app).is_err() {
            self.events.outgoing.clear();
        }
        Ok(())
    }
}
