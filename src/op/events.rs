//! What happens in a session, as it happens.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Weak};

use futures_util::stream::{BoxStream, StreamExt, unfold};
use serde::Serialize;
use serde_json::{Map, Value};
use tokio::sync::broadcast::error::{RecvError, TryRecvError};
use tokio::sync::{broadcast, watch};

use super::SessionContext;
use super::pause::PauseState;
use crate::session::{AppRun, State};
use crate::{Changes, Element, Error, Exit, LogLine, Method};

/// How many actions wait for a slow listener.
const BACKLOG: usize = 1024;
const LINES_AT_ONCE: usize = 200;

/// Something that happened in a session. See [`Session::events`](crate::Session::events).
#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
#[serde(tag = "event", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Event {
    /// The session is now in another state.
    #[non_exhaustive]
    State {
        /// The new state.
        state: State,
        /// How the app ended, if it ended by itself.
        exit: Option<Exit>,
    },
    /// An action, launch, restart or stop has ended. Each step of a batch is one.
    Action(Arc<Action>),
    /// The app or its build wrote lines.
    #[non_exhaustive]
    Log {
        /// The lines, oldest first.
        lines: Vec<LogLine>,
        /// How many before them were no longer kept.
        dropped: u64,
    },
    /// The session's test has been paused, or goes on.
    #[non_exhaustive]
    Pause {
        /// Why it is paused. `None` once it goes on.
        reason: Option<String>,
    },
    /// The listener was too slow, and missed actions.
    #[non_exhaustive]
    Missed {
        /// How many.
        actions: u64,
    },
}

/// An action that has ended.
#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Action {
    /// The name of its [`Tool`](crate::Tool), or `launch`.
    pub action: &'static str,
    /// Its arguments. A text is cut after 2 kB.
    pub arguments: Map<String, Value>,
    /// Whether a text is left out of the arguments, because it may be a password.
    pub redacted: bool,
    /// How long it took.
    pub elapsed_ms: u64,
    /// Why it failed, if it did.
    pub error: Option<Error>,
    /// The element that it acted on, or that was under the pointer.
    pub element: Option<Element>,
    /// How it reached that element.
    pub method: Option<Method>,
    /// What it changed, if its caller asked for that.
    pub changes: Option<Changes>,
}

/// Where a session announces its actions.
pub(crate) struct Announcer(broadcast::Sender<Arc<Action>>);

impl Default for Announcer {
    fn default() -> Self {
        Self(broadcast::Sender::new(BACKLOG))
    }
}

impl Announcer {
    pub(crate) fn has_listeners(&self) -> bool {
        self.0.receiver_count() > 0
    }

    pub(super) fn listen(&self) -> broadcast::Receiver<Arc<Action>> {
        self.0.subscribe()
    }

    pub(crate) fn announce(&self, action: Action) {
        let _ = self.0.send(Arc::new(action));
    }
}

/// The state of one stream of events.
struct Listener {
    session: Arc<SessionContext>,
    owner: Weak<dyn Send + Sync>,
    actions: broadcast::Receiver<Arc<Action>>,
    states: watch::Receiver<()>,
    arrivals: watch::Receiver<()>,
    pauses: watch::Receiver<PauseState>,
    state: State,
    cursor: u64,
    /// Whether the last event was lines, of which an app may write more than can be passed on.
    gave_lines: bool,
}

/// Whether a stop has ended the app, which then did not exit by itself.
fn is_dismissed(run: &AppRun) -> bool {
    run.stop_requested.load(Ordering::Relaxed)
}

impl Listener {
    async fn next(&mut self) -> Option<Event> {
        loop {
            let abandoned = self.owner.strong_count() == 0;
            let lines = if self.gave_lines { None } else { self.lines() };
            let event = lines.or_else(|| self.action()).or_else(|| self.state());
            let event = event.or_else(|| self.lines());
            self.gave_lines = matches!(event, Some(Event::Log { .. }));
            if event.is_some() || abandoned {
                return event;
            }
            let running = self
                .session
                .app_run()
                .ok()
                .filter(|run| self.state == State::Running && !is_dismissed(run));
            let exited = async {
                match running {
                    Some(run) => run.ended().await,
                    None => std::future::pending().await,
                }
            };
            tokio::select! {
                action = self.actions.recv() => return match action {
                    Ok(action) => Some(Event::Action(action)),
                    Err(RecvError::Lagged(actions)) => Some(Event::Missed { actions }),
                    Err(RecvError::Closed) => None,
                },
                _ = self.states.changed() => {}
                _ = self.arrivals.changed() => {}
                Ok(()) = self.pauses.changed() => {
                    return Some(Event::Pause { reason: self.session.pause.reason() });
                }
                () = exited => {}
            }
        }
    }

    fn action(&mut self) -> Option<Event> {
        match self.actions.try_recv() {
            Ok(action) => Some(Event::Action(action)),
            Err(TryRecvError::Lagged(actions)) => Some(Event::Missed { actions }),
            Err(_) => None,
        }
    }

    fn state(&mut self) -> Option<Event> {
        let state = self.session.state();
        let run = self.session.app_run().ok().filter(|_| state == State::Exited);
        if run.as_deref().is_some_and(is_dismissed) {
            return None;
        }
        (std::mem::replace(&mut self.state, state) != state)
            .then(|| Event::State { state, exit: run.and_then(|run| run.known_exit()) })
    }

    fn lines(&mut self) -> Option<Event> {
        let (lines, next) = self.session.logs.first(self.cursor, LINES_AT_ONCE, |_, _| true);
        let dropped = lines.first()?.index - std::mem::replace(&mut self.cursor, next);
        Some(Event::Log { lines, dropped })
    }
}

/// The session's events from now on, until `owner` is gone.
pub(crate) fn stream(
    session: Arc<SessionContext>,
    owner: Weak<dyn Send + Sync>,
) -> BoxStream<'static, Event> {
    let listener = Listener {
        owner,
        actions: session.announcer.listen(),
        states: session.state_changes(),
        arrivals: session.logs.changes(),
        pauses: session.pause.changes(),
        state: session.state(),
        cursor: session.logs.range().end,
        gave_lines: false,
        session,
    };
    unfold(listener, |mut listener| async { Some((listener.next().await?, listener)) }).boxed()
}
