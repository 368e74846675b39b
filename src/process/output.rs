//! Carries a program's output into the logs.

use std::io;
use std::time::Duration;

use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, sleep_until};

use super::lines::Lines;
use super::platform::Source;
use crate::logs::{Logs, Stream};

/// How long an unfinished line waits for its end while the app is idle. `MAX_HOLD` is the limit
/// while it is busy.
const QUIET: Duration = Duration::from_millis(50);
const MAX_HOLD: Duration = Duration::from_secs(1);

/// The most bytes that a flush reads. A pipe holds no more, so reading on would only chase a flood.
const BACKLOG: usize = 1 << 20;
const BUFFER: usize = 64 << 10;

/// One stream that is being read. Reading stops at its end, or when every handle is dropped.
#[derive(Clone)]
pub(super) struct Output {
    flushes: mpsc::UnboundedSender<oneshot::Sender<()>>,
}

impl Output {
    /// Starts copying `source` into `logs`. Call this on the runtime.
    ///
    /// `is_busy` says whether the writer may be in the middle of a line.
    pub(super) fn start(
        source: Source,
        stream: Stream,
        logs: Logs,
        is_busy: impl Fn() -> bool + Send + 'static,
    ) -> Self {
        let (flushes, requests) = mpsc::unbounded_channel();
        let lines = Lines::default();
        let pump = Pump { stream, logs, lines, unfinished: None, waiting: Vec::new() };
        tokio::spawn(pump.run(source, requests, is_busy));
        Self { flushes }
    }

    /// Returns once everything written so far is in the logs.
    pub(super) async fn flush(&self) {
        let (done, flushed) = oneshot::channel();
        if self.flushes.send(done).is_ok() {
            // A request that is sent just as reading stops is neither answered nor dropped.
            tokio::select! {
                _ = flushed => {}
                () = self.flushes.closed() => {}
            }
        }
    }
}

/// When to look at an unfinished line next, and when to show it regardless.
#[derive(Clone, Copy)]
struct Unfinished {
    next: Instant,
    latest: Instant,
}

/// The task that copies one stream into the logs.
struct Pump {
    stream: Stream,
    logs: Logs,
    lines: Lines,
    unfinished: Option<Unfinished>,
    /// Flushes that wait for the unfinished line.
    waiting: Vec<oneshot::Sender<()>>,
}

#[derive(PartialEq)]
enum Read {
    More,
    Empty,
    Closed,
}

impl Pump {
    async fn run(
        mut self,
        source: Source,
        mut requests: mpsc::UnboundedReceiver<oneshot::Sender<()>>,
        is_busy: impl Fn() -> bool,
    ) {
        let mut buffer = Vec::with_capacity(BUFFER);
        loop {
            let due = self.unfinished.map_or_else(Instant::now, |line| line.next);
            tokio::select! {
                ready = source.readable() => {
                    if ready.is_err() || self.drain(&source, &mut buffer, BUFFER).await == Read::Closed {
                        break;
                    }
                }
                request = requests.recv() => {
                    let read = self.drain(&source, &mut buffer, BACKLOG).await;
                    let Some(done) = request else { break };
                    if read == Read::Closed {
                        return self.publish(Lines::finish);
                    }
                    if self.unfinished.is_some() {
                        self.waiting.push(done);
                    }
                }
                () = sleep_until(due), if self.unfinished.is_some() => {
                    let busy = is_busy();
                    self.drain(&source, &mut buffer, BUFFER).await;
                    self.reconsider(busy);
                }
            }
        }
        self.publish(Lines::finish);
    }

    /// Reads until nothing is left or `limit` is passed, letting other tasks run meanwhile.
    async fn drain(&mut self, source: &Source, buffer: &mut Vec<u8>, limit: usize) -> Read {
        let mut total = 0;
        while total < limit {
            buffer.clear();
            let count = match source.read(buffer) {
                Ok(count @ 1..) => count,
                Err(cause) if cause.kind() == io::ErrorKind::WouldBlock => return Read::Empty,
                Ok(0) | Err(_) => return Read::Closed,
            };
            self.publish(|lines, out| lines.feed(buffer, out));
            total += count;
            if total % BUFFER < count {
                tokio::task::yield_now().await;
            }
        }
        Read::More
    }

    fn reconsider(&mut self, busy: bool) {
        let now = Instant::now();
        match &mut self.unfinished {
            Some(line) if now < line.next => {}
            Some(line) if busy && now < line.latest => line.next = now + QUIET,
            _ => self.publish(Lines::preview),
        }
    }

    fn publish(&mut self, produce: impl FnOnce(&mut Lines, &mut String)) {
        let mut text = String::new();
        produce(&mut self.lines, &mut text);
        self.logs.append(self.stream, &text);
        let pending = self.lines.is_pending();
        if !text.is_empty() || !pending {
            self.unfinished = None;
            self.waiting.clear();
        }
        if pending {
            let now = Instant::now();
            let latest = self.unfinished.map_or(now + MAX_HOLD, |line| line.latest);
            self.unfinished = Some(Unfinished { next: latest.min(now + QUIET), latest });
        }
    }
}
