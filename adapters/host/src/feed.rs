//! The events of all sessions, as one stream.

use std::collections::VecDeque;
use std::pin::Pin;
use std::task::{Context, Poll};

use futures_util::stream::{BoxStream, Stream, StreamExt};
use glass::{Event, Session};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

/// How many events one session gives before the next has its turn.
const MAX_EVENTS_IN_A_ROW: usize = 8;

type Source = (String, BoxStream<'static, Event>);

/// Each event of each session, with the session's name. See [`Host::feed`](crate::Host::feed).
pub struct Feed {
    /// Oldest first, so that a session's end comes before the start of one that takes its name.
    sources: Vec<Source>,
    newcomers: UnboundedReceiver<Source>,
    ready: VecDeque<(String, Event)>,
}

/// The feeds that are being read.
#[derive(Debug, Default)]
pub(crate) struct Feeds(Vec<UnboundedSender<Source>>);

fn source(session: &Session) -> Source {
    (session.name().to_owned(), session.events())
}

impl Feeds {
    pub(crate) fn open(&mut self, sessions: &[Session]) -> Feed {
        let (sender, newcomers) = unbounded_channel();
        self.0.retain(|feed| !feed.is_closed());
        self.0.push(sender);
        Feed { sources: sessions.iter().map(source).collect(), newcomers, ready: VecDeque::new() }
    }

    pub(crate) fn add(&mut self, session: &Session) {
        self.0.retain(|feed| feed.send(source(session)).is_ok());
    }
}

impl Stream for Feed {
    type Item = (String, Event);

    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let Self { sources, newcomers, ready } = self.get_mut();
        if ready.is_empty() {
            while let Poll::Ready(Some(source)) = newcomers.poll_recv(context) {
                sources.push(source);
            }
            sources.retain_mut(|(name, events)| {
                for _ in 0..MAX_EVENTS_IN_A_ROW {
                    match events.poll_next_unpin(context) {
                        Poll::Ready(Some(event)) => ready.push_back((name.clone(), event)),
                        Poll::Ready(None) => return false,
                        Poll::Pending => break,
                    }
                }
                true
            });
        }
        ready.pop_front().map_or(Poll::Pending, |event| Poll::Ready(Some(event)))
    }
}
