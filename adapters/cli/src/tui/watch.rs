//! Looks at a session through the daemon: often while it changes, and seldom while it does not.

use std::io;
use std::sync::mpsc::SyncSender;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use glass::{Error, ErrorCode, Frame};
use serde_json::{Value, json};

use super::Message;
use super::picture::Thumbnail;
use crate::answer::Answer;
use crate::command::Call;
use crate::daemon;

const SHORTEST_PAUSE: Duration = Duration::from_millis(150);
const MAX_PAUSE: Duration = Duration::from_millis(1200);
/// How long a frozen app is waited for before the pane says so.
const TIMEOUT_MS: u64 = 1500;
const LOG_LINES: usize = 1000;
/// The longer side of the picture that is fetched, which is more than a pane has columns.
const PICTURE_SIDE: u32 = 320;

/// A pane's new content, or why there is none.
#[derive(Clone, PartialEq)]
pub enum PaneUpdate {
    Sessions(Vec<Value>),
    Outline(Result<String, String>),
    Logs(Result<String, String>),
    TerminalImage(Result<Thumbnail, String>),
}

/// What the watchers fetch.
#[derive(Clone, Default, PartialEq)]
pub struct WatchTarget {
    /// `None` for the last one started.
    pub session: Option<String>,
    pub wants_picture: bool,
    /// A counter that grows to ask for a refresh at once.
    pub refreshes: u64,
}

#[derive(Clone)]
pub struct Watchers(Arc<(Mutex<WatchTarget>, Condvar)>);

impl Watchers {
    /// Starts one thread for each pane, so that a frozen app's logs still come.
    pub fn start(focus: WatchTarget, sender: &SyncSender<Message>) -> io::Result<Self> {
        let watchers = Self(Arc::new((Mutex::new(focus), Condvar::new())));
        for look in [sessions, outline, logs, picture] {
            let (watchers, sender) = (watchers.clone(), sender.clone());
            thread::Builder::new().spawn(move || watchers.watch(look, &sender))?;
        }
        Ok(watchers)
    }

    pub fn focus(&self) -> WatchTarget {
        self.0.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn change(&self, change: impl FnOnce(&mut WatchTarget)) {
        change(&mut self.0.0.lock().unwrap_or_else(PoisonError::into_inner));
        self.0.1.notify_all();
    }

    fn watch(&self, look: fn(&WatchTarget) -> PaneUpdate, sender: &SyncSender<Message>) {
        let (mut last, mut pause) = (None, SHORTEST_PAUSE);
        // A blinking caret is a change that goes on for ever, so one change only shortens the pause.
        loop {
            let (focus, began) = (self.focus(), Instant::now());
            let seen = look(&focus);
            if self.focus().session != focus.session {
                continue;
            }
            if last.as_ref() == Some(&seen) {
                pause = (pause * 2).min(MAX_PAUSE);
            } else if sender.send(Message::Update(seen.clone())).is_ok() {
                (last, pause) = (Some(seen), (pause / 2).max(SHORTEST_PAUSE));
            } else {
                return;
            }
            // What is costly to look at is looked at less often.
            let rest = pause.max((began.elapsed() * 4).min(MAX_PAUSE * 2));
            let now = self.0.0.lock().unwrap_or_else(PoisonError::into_inner);
            if self
                .0
                .1
                .wait_timeout_while(now, rest, |now| *now == focus)
                .is_ok_and(|(_, wait)| !wait.timed_out())
            {
                pause = SHORTEST_PAUSE;
            }
        }
    }
}

/// The answer and its image, or what to show in their place.
fn ask(
    tool: &'static str,
    session: Option<&String>,
    arguments: Value,
) -> Result<(Answer, Vec<u8>), String> {
    let mut arguments = arguments.as_object().cloned().unwrap_or_default();
    arguments.extend(session.map(|name| ("session".to_owned(), name.as_str().into())));
    let fetched = daemon::fetch(&Call { tool, arguments, out: None }, |_| {}, |_| {});
    let (answer, images) = fetched.unwrap_or_else(|error: Error| (error.into(), Vec::new()));
    let error = &answer.envelope["error"];
    match error["message"].as_str() {
        Some(_) if error["code"] == ErrorCode::NoSession.as_str() => {
            Err("No app is running. Type: start -- APP".to_owned())
        }
        Some(message) => Err(message.to_owned()),
        None => Ok((answer, images.into_iter().next().map(|(_, bytes)| bytes).unwrap_or_default())),
    }
}

fn text(tool: &'static str, focus: &WatchTarget, arguments: Value) -> Result<String, String> {
    ask(tool, focus.session.as_ref(), arguments)
        .map(|(answer, _)| answer.app_text.unwrap_or_default())
}

fn sessions(_: &WatchTarget) -> PaneUpdate {
    let listed = ask("sessions", None, json!({})).ok();
    let all = listed.and_then(|(answer, _)| answer.result()["sessions"].as_array().cloned());
    PaneUpdate::Sessions(all.unwrap_or_default())
}

fn outline(focus: &WatchTarget) -> PaneUpdate {
    PaneUpdate::Outline(text(
        "a11y_snapshot",
        focus,
        json!({ "bounds": false, "timeout_ms": TIMEOUT_MS }),
    ))
}

fn logs(focus: &WatchTarget) -> PaneUpdate {
    PaneUpdate::Logs(text("logs", focus, json!({ "max_lines": LOG_LINES })))
}

fn picture(focus: &WatchTarget) -> PaneUpdate {
    if !focus.wants_picture {
        return PaneUpdate::TerminalImage(Err(String::new()));
    }
    let arguments = json!({ "max_size": PICTURE_SIDE, "timeout_ms": TIMEOUT_MS });
    let frame = ask("screenshot", focus.session.as_ref(), arguments)
        .and_then(|(_, bytes)| Frame::decode(&bytes).map_err(|error| error.message().to_owned()));
    PaneUpdate::TerminalImage(frame.map(|frame| Thumbnail::of(&frame)))
}
