//! Following logcat for one run of the app, through lost connections.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use tokio_util::task::AbortOnDropHandle;

use super::adb::{Adb, Packet, read_packet, word};
use super::journal::{Entry, Journal, ProcessStatus};
use crate::logs::Logs;
use crate::{Exit, Result, runtime};

const COMMAND: &str = "logcat -b main -b system -b crash -v threadtime -T";
const MAX_LINE: usize = 64 << 10;
const RECONNECT_INTERVAL: Duration = Duration::from_millis(300);
const MARK_TIMEOUT: Duration = Duration::from_secs(1);
/// How long a crash gets to be printed whole, if the process outlasts that.
const CRASH_TIMEOUT: Duration = Duration::from_secs(2);
/// How long the zygote gets to say how a process has died.
const CAUSE_TIMEOUT: Duration = Duration::from_millis(300);

/// A task that follows logcat, and what it has learnt of the app's process.
pub(super) struct Logcat {
    adb: Adb,
    /// The prefix that tells this run's marks from any other's.
    prefix: String,
    marks_sent: AtomicU64,
    marks_seen: watch::Receiver<u64>,
    pub status: watch::Receiver<ProcessStatus>,
    /// How the process ended, which is set once all of its output is in the log.
    pub exit: watch::Sender<Option<Exit>>,
    task: AbortOnDropHandle<()>,
}

/// Turns the stream into lines, and passes on each of them once.
struct Reader {
    journal: Journal,
    prefix: String,
    marks: watch::Sender<u64>,
    status: watch::Sender<ProcessStatus>,
    /// The time of the last line, and all lines of that time.
    latest: (String, Vec<String>),
}

impl Reader {
    async fn follow(&mut self, adb: &Adb) -> Option<()> {
        let (since, mut repeats) = self.latest.clone();
        let start = if since.is_empty() { "1".into() } else { word(&since) };
        let mut stream = adb.spawn(&format!("{COMMAND} {start}")).await.ok()?;
        let mut pending = Vec::new();
        loop {
            match read_packet(&mut stream).await.ok()? {
                Packet::Stdout(data) => pending.extend_from_slice(&data),
                Packet::Stderr(_) => {}
                Packet::Exit(_) => return None,
            }
            let overlong = (pending.len() > MAX_LINE).then_some(pending.len());
            let end = memchr::memrchr(b'\n', &pending).map(|at| at + 1).or(overlong).unwrap_or(0);
            for line in String::from_utf8_lossy(pending.drain(..end).as_slice()).lines() {
                match repeats.iter().position(|seen| seen == line) {
                    Some(at) => drop(repeats.swap_remove(at)),
                    None => self.read(line),
                }
            }
        }
    }

    fn read(&mut self, line: &str) {
        let Some(entry) = Entry::parse(line) else { return };
        if entry.time != self.latest.0 {
            self.latest = (entry.time.into(), Vec::new());
        }
        self.latest.1.push(line.into());
        if let Some(Ok(mark)) = entry.text.strip_prefix(&self.prefix).map(str::parse::<u64>) {
            self.marks.send_modify(|seen| *seen = mark.max(*seen));
        } else if *self.marks.borrow() > 0 {
            // What comes before the first mark is of an earlier run.
            self.journal.read(&entry);
            if *self.status.borrow() != self.journal.status {
                self.status.send_replace(self.journal.status.clone());
            }
        }
    }
}

/// Waits for the process to end, and for the log to say how.
async fn outcome(mut status: watch::Receiver<ProcessStatus>) -> Exit {
    let _ = status.wait_for(|status| status.has_died || status.ending.is_some()).await;
    let _ = timeout(CRASH_TIMEOUT, status.wait_for(|status| status.has_died)).await;
    let _ = timeout(CAUSE_TIMEOUT, status.wait_for(|status| status.ending.is_some())).await;
    status.borrow().ending.unwrap_or(Exit::Unknown)
}

impl Logcat {
    /// Starts following the log, and returns once nothing that is logged from now on can be missed.
    pub(super) async fn start(adb: &Adb, package: &str, logs: &Logs) -> Result<Self> {
        let prefix = format!("mark {:08x} ", fastrand::u32(..));
        let ((marks, marks_seen), (statuses, status)) =
            (watch::channel(0), watch::channel(ProcessStatus::default()));
        let journal = Journal::new(package, logs.clone());
        let mut reader = Reader {
            journal,
            prefix: prefix.clone(),
            marks,
            status: statuses,
            latest: Default::default(),
        };
        let exit = watch::Sender::new(None);
        let (device, ending, verdict) = (adb.clone(), outcome(status.clone()), exit.clone());
        let task = AbortOnDropHandle::new(runtime::handle()?.spawn(async move {
            let follow = async {
                loop {
                    reader.follow(&device).await;
                    sleep(RECONNECT_INTERVAL).await;
                }
            };
            tokio::join!(follow, async { declare(&verdict, ending.await) });
        }));
        let marks_sent = AtomicU64::new(0);
        let logcat = Self { adb: adb.clone(), prefix, marks_sent, marks_seen, status, exit, task };
        while !logcat.flush().await? {}
        Ok(logcat)
    }

    /// Logs a mark, and waits for it to come round. False if it is late.
    pub(super) async fn flush(&self) -> Result<bool> {
        let mark = self.marks_sent.fetch_add(1, Ordering::Relaxed) + 1;
        self.adb.shell(&format!("log -t glass '{}{mark}'", self.prefix)).await?;
        let mut seen = self.marks_seen.clone();
        let arrival = timeout(MARK_TIMEOUT, seen.wait_for(|seen| *seen >= mark)).await;
        Ok(matches!(arrival, Ok(Ok(_))))
    }

    pub(super) async fn exited(&self) -> Exit {
        let mut exit = self.exit.subscribe();
        exit.wait_for(Option::is_some).await.ok().and_then(|exit| *exit).unwrap_or(Exit::Unknown)
    }

    /// If the log so far shows the process on its way out, waits for the end of that.
    pub(super) async fn await_ending(&self) {
        let ProcessStatus { has_died, ending, .. } = *self.status.borrow();
        if has_died || ending.is_some() {
            self.exited().await;
        }
    }

    /// Settles the exit of a process that is known to be gone, though the log may not say so.
    pub(super) async fn conclude(&self) {
        let _ = self.flush().await;
        let _ = timeout(MARK_TIMEOUT, self.exited()).await;
        self.await_ending().await;
        declare(&self.exit, Exit::Unknown);
    }

    /// Stops following a process that glass has ended.
    pub(super) fn stop(&self) {
        self.task.abort();
        declare(&self.exit, Exit::Signal("SIGKILL"));
    }
}

/// Records how the process ended, unless that is already known.
fn declare(verdict: &watch::Sender<Option<Exit>>, exit: Exit) {
    verdict.send_modify(|verdict| *verdict = verdict.or(Some(exit)));
}
