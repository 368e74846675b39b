//! What logcat tells of one app: its lines, and how its process ends.

use std::collections::{HashSet, VecDeque};
use std::sync::LazyLock;

use regex::Regex;

use crate::Exit;
use crate::logs::{Logs, Stream};
use crate::process::clean_lines;

/// How many lines of unknown processes are kept. An app may log before its start is logged.
const BACKLOG: usize = 256;
/// The names of the signals in the order of Android's numbers, whatever the host's are.
const SIGNALS: &str = "SIGHUP SIGINT SIGQUIT SIGILL SIGTRAP SIGABRT SIGBUS SIGFPE SIGKILL SIGUSR1 \
    SIGSEGV SIGUSR2 SIGPIPE SIGALRM SIGTERM SIGSTKFLT SIGCHLD SIGCONT SIGSTOP SIGTSTP SIGTTIN \
    SIGTTOU SIGURG SIGXCPU SIGXFSZ SIGVTALRM SIGPROF SIGWINCH SIGIO SIGPWR SIGSYS";

static THREADTIME: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"^([0-9-]{5} [0-9:.]{12}) +([0-9]+) +[0-9]+ ([A-Z]) (.*?) *:(?: |$)(.*)").ok()
});

/// A line of `logcat -v threadtime`.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Entry<'a> {
    pub time: &'a str,
    pub pid: u32,
    pub level: &'a str,
    pub tag: &'a str,
    pub text: &'a str,
}

impl<'a> Entry<'a> {
    pub(super) fn parse(line: &'a str) -> Option<Self> {
        let (_, [time, pid, level, tag, text]) = THREADTIME.as_ref()?.captures(line)?.extract();
        Some(Self { time, pid: pid.parse().ok()?, level, tag, text: text.trim_end() })
    }

    fn line(&self) -> (Stream, String) {
        let is_routine = matches!(self.level, "V" | "D" | "I");
        let stream = if is_routine { Stream::Stdout } else { Stream::Stderr };
        (stream, format!("{}/{}: {}\n", self.level, self.tag, self.text))
    }
}

/// What is known of the app's first process, which is the one that shows its activity.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct ProcessStatus {
    /// Its id and name.
    pub process: Option<(u32, String)>,
    /// How it has begun to end, if it has.
    pub ending: Option<Exit>,
    pub has_died: bool,
    /// How often the system has found the app not responding.
    pub freezes: u32,
}

impl ProcessStatus {
    /// Whether `process` is the name of one of the app's.
    ///
    /// Unless its manifest says otherwise, an app's processes are `package` or `package:name`.
    pub(super) fn is_of(&self, package: &str, process: &str) -> bool {
        process.split(':').next() == Some(package)
            || self.process.as_ref().is_some_and(|(_, first)| first == process)
    }
}

/// Picks the app's lines out of logcat, and follows how its process ends.
pub(super) struct Journal {
    package: String,
    logs: Logs,
    pub status: ProcessStatus,
    pids: HashSet<u32>,
    backlog: VecDeque<(u32, Stream, String)>,
    /// The process that is printing the app's tombstone.
    tombstone_pid: Option<u32>,
    /// Whether the activity manager's lines currently belong to the app's ANR.
    is_in_anr: bool,
}

fn signal(number: u32) -> Exit {
    let name = (number as usize).checked_sub(1).and_then(|at| SIGNALS.split(' ').nth(at));
    name.map_or(Exit::Unknown, Exit::Signal)
}

/// The number that follows `start` in `text`.
fn number_after(text: &str, start: &str) -> Option<u32> {
    text.split_once(start)?.1.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

impl Journal {
    pub(super) fn new(package: &str, logs: Logs) -> Self {
        let (status, pids, backlog, tombstone_pid, is_in_anr) = Default::default();
        Self { package: package.into(), logs, status, pids, backlog, tombstone_pid, is_in_anr }
    }

    pub(super) fn read(&mut self, entry: &Entry<'_>) {
        if self.pids.contains(&entry.pid) {
            self.note_crash(entry);
        } else if !self.is_about_app(entry) {
            self.backlog.drain(..self.backlog.len().saturating_sub(BACKLOG));
            let (stream, line) = entry.line();
            return self.backlog.push_back((entry.pid, stream, line));
        }
        let (stream, line) = entry.line();
        self.logs.append(stream, &clean_lines(&line));
    }

    fn is_first(&self, pid: Option<u32>) -> bool {
        self.status.process.as_ref().is_some_and(|(first, _)| Some(*first) == pid)
    }

    fn is_component(&self, word: &str) -> bool {
        word.split_once('/').is_some_and(|(package, _)| package == self.package)
    }

    fn is_own(&self, process: &str) -> bool {
        self.status.is_of(&self.package, process)
    }

    fn note_crash(&mut self, entry: &Entry<'_>) {
        let exit = match entry.tag {
            // A JVM gives this for an uncaught exception. Android kills the process, or leaves it
            // hanging behind a dialog.
            "AndroidRuntime" if entry.text.starts_with("FATAL EXCEPTION") => Some(Exit::Code(1)),
            "libc" => number_after(entry.text, "Fatal signal ").map(signal),
            _ => number_after(entry.text, "System.exit called, status: ")
                .and_then(|code| Some(Exit::Code(code.try_into().ok()?))),
        };
        if self.is_first(Some(entry.pid)) {
            self.status.ending = self.status.ending.or(exit);
        }
    }

    /// Takes note of what the system says, and tells whether that belongs in the app's log.
    fn is_about_app(&mut self, entry: &Entry<'_>) -> bool {
        let text = entry.text;
        match entry.tag {
            "ActivityManager" => self.read_manager(text),
            "Zygote" if self.is_first(number_after(text, "Process ")) => {
                let code = number_after(text, "exited cleanly (").and_then(|it| it.try_into().ok());
                let killer = number_after(text, "signal ").or(number_after(text, "signal ("));
                if let Some(exit) = code.map(Exit::Code).or(killer.map(signal)) {
                    self.status.ending = self.status.ending.or(Some(exit));
                    self.status.has_died = true;
                }
                false
            }
            "DEBUG" => {
                let name = text.split_once(">>> ").and_then(|(_, rest)| rest.split(' ').next());
                if name.is_some() || text.starts_with("*** ***") {
                    self.tombstone_pid = name.filter(|name| self.is_own(name)).map(|_| entry.pid);
                }
                self.tombstone_pid == Some(entry.pid)
            }
            _ => false,
        }
    }

    fn read_manager(&mut self, text: &str) -> bool {
        if let Some(rest) = text.strip_prefix("Start proc ") {
            let process = rest.split('/').next().and_then(|it| it.split_once(':'));
            if let Some((Ok(pid), name)) = process.map(|(pid, name)| (pid.parse(), name))
                && (self.is_own(name) || rest.split([' ', '{']).any(|word| self.is_component(word)))
            {
                self.adopt(pid, name);
            }
        } else if let Some(rest) = text.strip_prefix("ANR in ") {
            self.is_in_anr = rest.split(' ').next().is_some_and(|name| self.is_own(name));
            self.status.freezes = self.status.freezes.saturating_add(self.is_in_anr.into());
            return self.is_in_anr;
        } else if text.starts_with("Reason: ") {
            return std::mem::take(&mut self.is_in_anr);
        } else if text.contains(") has died") && self.is_first(number_after(text, "(pid ")) {
            self.status.has_died = true;
        } else if self.is_first(number_after(text, "Killing ")) {
            self.status.ending = self.status.ending.or(Some(Exit::Signal("SIGKILL")));
            self.status.has_died = true;
            return true;
        }
        false
    }

    fn adopt(&mut self, pid: u32, name: &str) {
        self.pids.insert(pid);
        self.status.process.get_or_insert_with(|| (pid, name.to_owned()));
        for (_, stream, line) in self.backlog.iter().filter(|(from, ..)| *from == pid) {
            self.logs.append(*stream, &clean_lines(line));
        }
        self.backlog.retain(|(from, ..)| *from != pid);
    }
}
