//! What has gone wrong in the app, and when two such things are the same.

use std::fmt;
use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;

use super::screen::{Key, key};
use crate::logs::is_worth_reporting;
use crate::text::{cut, shorten};
use crate::{Exit, Stream};

/// What Qt is told to put before a critical message, which it otherwise prints like any other.
pub(super) const QT_MARK: &str = "Qt-CRITICAL: ";
/// How much of a message tells it from others.
const TELLING_BYTES: usize = 120;

/// A kind of [`Bug`](crate::Bug).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum BugKind {
    /// The app was ended by a signal, or exited with an error.
    Crash,
    /// It had an uncaught exception or a panic, and went on.
    Exception,
    /// Its toolkit logged a critical message.
    Critical,
    /// It did not answer for five seconds.
    Hang,
    /// An invariant did not hold.
    Invariant,
}

impl fmt::Display for BugKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Crash => "crash",
            Self::Exception => "exception",
            Self::Critical => "critical",
            Self::Hang => "hang",
            Self::Invariant => "invariant",
        })
    }
}

/// One sighting of a bug.
#[derive(Clone, Debug)]
pub(super) struct Fault {
    pub kind: BugKind,
    pub message: String,
    /// What the app printed of it.
    pub details: Vec<String>,
    /// What all sightings of the bug have in common.
    pub cause: Key,
    /// The control that was used last, where the app tells nothing of the cause.
    pub control: Option<Key>,
    /// The index of the invariant that did not hold.
    pub invariant: Option<usize>,
}

impl Fault {
    fn new(kind: BugKind, message: &str, cause: impl std::hash::Hash) -> Self {
        let (message, cause) = (shorten(message, 300), key((kind, cause)));
        Self { kind, message, details: Vec::new(), cause, control: None, invariant: None }
    }

    /// An exception, from its printed lines. Its cause is its innermost frame, and its message up to
    /// the first value.
    pub(super) fn exception(lines: Vec<String>) -> Self {
        let is_frame = |line: &&String| line.starts_with([' ', '\t']);
        let frame = lines.iter().rfind(|line| line.starts_with("  File \""));
        let frame = frame.or_else(|| lines.iter().find(is_frame));
        let panic_place = lines.first().and_then(|line| Some(line.split_once(" panicked at ")?.1));
        let message = lines.iter().rfind(|line| !is_frame(line)).map_or("", String::as_str);
        // Python cuts a long value off, with no closing quote.
        let gist = gist(message).split(NUMBER).next().unwrap_or_default().to_owned();
        let fault = Self::new(BugKind::Exception, message, (frame, panic_place, gist));
        Self { details: lines, ..fault }
    }

    /// The critical messages in lines of the log, without those that glass has caused.
    pub(super) fn criticals(
        lines: impl Iterator<Item = (Stream, String)>,
    ) -> impl Iterator<Item = Self> {
        let mut follows_atk = false;
        lines.filter_map(move |(stream, line)| {
            // ATK's bridge goes on to release the object that it has just found missing.
            let is_sequel = follows_atk && line.contains("g_object_unref:");
            follows_atk = line.contains("Atk-CRITICAL");
            Self::critical(stream, &line).filter(|_| !is_sequel)
        })
    }

    fn critical(stream: Stream, line: &str) -> Option<Self> {
        static GLIB: LazyLock<Option<Regex>> =
            LazyLock::new(|| Regex::new(r"\bCRITICAL \*\*: (?:[\d:.]+: )?(.+)").ok());
        let qt = line.strip_prefix(QT_MARK);
        let message = qt.or_else(|| Some(GLIB.as_ref()?.captures(line)?.get(1)?.as_str()))?;
        // GJS reports its exceptions this way, and those are found as such.
        (is_worth_reporting(stream, qt.unwrap_or(line)) && !message.starts_with("JS ERROR"))
            .then(|| Self::new(BugKind::Critical, message, gist(message)))
    }

    /// A bad exit, with the exception that has led to it, if any.
    pub(super) fn crash(
        exit: Exit,
        exception: Option<Self>,
        control: Key,
        log: Vec<String>,
    ) -> Self {
        let kind = BugKind::Crash;
        match exception {
            Some(it) => Self { kind, message: format!("{exit} after {}", it.message), ..it },
            None => {
                let message = format!("the app ended with {exit}");
                Self { details: log, control: Some(control), ..Self::new(kind, &message, &message) }
            }
        }
    }

    pub(super) fn hang(control: Key) -> Self {
        Self {
            control: Some(control),
            ..Self::new(BugKind::Hang, "the app stopped responding", ())
        }
    }

    pub(super) fn invariant(index: usize, message: &str, details: Vec<String>) -> Self {
        Self { details, invariant: Some(index), ..Self::new(BugKind::Invariant, message, index) }
    }

    pub(super) fn is_same(&self, other: &Self) -> bool {
        (self.cause, self.control) == (other.cause, other.control)
    }

    /// Whether the app is of no more use after it.
    pub(super) fn ends_run(&self) -> bool {
        !matches!(self.kind, BugKind::Exception | BugKind::Critical)
    }

    /// A regular expression for its message, whatever numbers that has in another run.
    pub(super) fn pattern(&self) -> String {
        let start = cut(self.message.trim_end_matches('…'), TELLING_BYTES);
        let parts: Vec<_> = without_numbers(start).split(NUMBER).map(regex::escape).collect();
        parts.join(r"\w+")
    }
}

/// What stands for a number in a text.
const NUMBER: &str = "\u{fffc}";

fn replace(pattern: &Option<Regex>, text: &str) -> String {
    pattern.as_ref().map_or(text.into(), |it| it.replace_all(text, NUMBER)).into_owned()
}

/// `text` with one mark in place of each number and address.
pub(super) fn without_numbers(text: &str) -> String {
    static NUMBERS: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new("0x[0-9a-f]+|[0-9]+").ok());
    if text.contains(|c: char| c.is_ascii_digit()) { replace(&NUMBERS, text) } else { text.into() }
}

/// A message without the values in it. An assertion's quotes hold code, and so are kept.
fn gist(message: &str) -> String {
    static QUOTED: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r#"\B['"“‘].*(['"”’]|…$)"#).ok());
    let is_code = message.contains("assertion '");
    let gist = without_numbers(&if is_code { message.into() } else { replace(&QUOTED, message) });
    cut(&gist, TELLING_BYTES).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn exception(text: &str) -> Fault {
        Fault::exception(text.lines().map(String::from).collect())
    }

    #[test]
    fn a_value_that_is_cut_off_does_not_make_another_bug() {
        let of = |value| python("main", 7, &format!("ValueError: invalid literal: {value}"));
        assert!(of("'Ada'").is_same(&of(r#"'a \'"<b> WWWW"#)));
    }

    fn python(caller: &str, line: u32, message: &str) -> Fault {
        exception(&format!(
            "Traceback (most recent call last):\n  File \"a.py\", line 1, in {caller}\n    save()\n  \
             File \"a.py\", line {line}, in save\n    int(text)\n{message}"
        ))
    }

    #[test]
    fn exceptions_are_the_same_whatever_their_callers_and_values() {
        let first = python("button", 7, "ValueError: bad number: 'Ada' at 3");
        assert_eq!(first.message, "ValueError: bad number: 'Ada' at 3");
        assert!(first.is_same(&python("menu", 7, r#"ValueError: bad number: '\'"<b>' at 12"#)));
        assert!(!first.is_same(&python("button", 8, "ValueError: bad number: 'Ada' at 3")));
        assert!(!first.is_same(&python("button", 7, "KeyError: 'Ada'")));

        let panic = |thread, line| {
            exception(&format!("thread 'main' ({thread}) panicked at a.rs:{line}:2:\nno row"))
        };
        assert!(panic(10, 1).is_same(&panic(11, 1)) && !panic(10, 1).is_same(&panic(10, 2)));
    }

    #[test]
    fn crashes_that_say_nothing_are_told_apart_by_their_control() {
        let crash =
            |control, cause| Fault::crash(Exit::Signal("SIGABRT"), cause, control, Vec::new());
        assert!(
            crash(1, None).is_same(&crash(1, None)) && !crash(1, None).is_same(&crash(2, None))
        );
        let cause = || Some(python("button", 7, "KeyError: 1"));
        assert!(crash(1, cause()).is_same(&crash(2, cause())));
    }

    #[test]
    fn what_follows_from_reading_the_tree_is_no_bug() {
        let atk = "(a:3): Atk-CRITICAL **: 14:31:15.509: atk_state_set_contains_state: assertion";
        let unref = "(a:3): GLib-GObject-CRITICAL **: 14:31:15.509: g_object_unref: assertion";
        let count = |lines: &[&str]| {
            Fault::criticals(lines.iter().map(|line| (Stream::Stderr, (*line).into()))).count()
        };
        assert_eq!((count(&[atk, unref]), count(&[unref]), count(&[atk, unref, unref])), (0, 1, 1));
    }

    #[test]
    fn a_critical_message_is_found_again_in_another_run() {
        let critical = |line: &str| Fault::critical(Stream::Stderr, line);
        let line = |pid, what| {
            format!(
                "(a:{pid}): Gtk-CRITICAL **: 10:00:0{pid}.000: f: assertion '{what}' failed at 0x{pid}f"
            )
        };
        let first = critical(&line(1, "IS_A (a)")).unwrap();
        assert!(first.is_same(&critical(&line(2, "IS_A (a)")).unwrap()));
        assert!(!first.is_same(&critical(&line(1, "b")).unwrap()));
        assert!(Regex::new(&first.pattern()).unwrap().is_match(&line(2, "IS_A (a)")));
        assert_eq!(critical("Qt-CRITICAL: no model").unwrap().message, "no model");
        for other in [
            "(a:1): Gtk-WARNING **: 10:00:00.000: b",
            "(a:1): Atk-CRITICAL **: 10:00:00.000: atk_object_get_name: b",
            "Qt-CRITICAL: QAccessible: b",
            "the level is CRITICAL",
        ] {
            assert!(critical(other).is_none(), "{other}");
        }
    }
}
