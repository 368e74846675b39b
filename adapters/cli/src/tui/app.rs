//! What the interface shows, and what keys and messages do to it.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::io;
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::mpsc::SyncSender;

use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use serde_json::Value;

use super::Message;
use super::job::Job;
use super::picture::{Palette, Thumbnail};
use super::prompt::Prompt;
use super::watch::{PaneUpdate, WatchTarget, Watchers};
use crate::command::{self, Task};

const MAX_OUTPUT_LINES: usize = 2000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pane {
    Outline,
    Logs,
    Output,
    /// Takes the place of the others while it is chosen.
    Help,
}

impl Pane {
    /// Whether it rests at the start of its text, and not at the end.
    pub fn rests_at_top(self) -> bool {
        matches!(self, Self::Outline | Self::Help)
    }
}

/// How a line of the output pane came about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Typed,
    Printed,
    Trouble,
}

/// Where a pane is scrolled to. Drawing keeps it within the text.
#[derive(Clone, Copy, Default)]
pub struct Scroll {
    /// Rows from where the pane rests.
    pub away: usize,
    pub page: usize,
}

pub struct App {
    pub sessions: Vec<Value>,
    pub outline: Result<String, String>,
    pub logs: Result<String, String>,
    pub picture: Result<Thumbnail, String>,
    pub output: VecDeque<(Origin, String)>,
    pub help: String,
    pub palette: Option<Palette>,
    pub shows_picture: bool,
    /// The one that scrolls, and that a small terminal shows.
    pub pane: Pane,
    pub scrolls: [Scroll; 4],
    pub prompt: Prompt,
    pub job: Option<Job>,
    pub watchers: Watchers,
    /// Lines that were entered while a command ran.
    pub queue: VecDeque<String>,
    jobs: u64,
    sender: SyncSender<Message>,
}

/// A reader that refuses, for commands: standard input is the keyboard here.
struct NoInput;

impl io::Read for NoInput {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::Error::other("there is none here; give the text itself"))
    }
}

impl App {
    pub fn new(session: Option<String>, sender: SyncSender<Message>) -> io::Result<Self> {
        Ok(Self {
            sessions: Vec::new(),
            outline: Ok(String::new()),
            logs: Ok(String::new()),
            picture: Err(String::new()),
            output: [(Origin::Printed, "Type a command of glass, or help.".to_owned())].into(),
            help: String::new(),
            palette: Palette::of_terminal(),
            shows_picture: true,
            pane: Pane::Outline,
            scrolls: Default::default(),
            prompt: Prompt::default(),
            job: None,
            watchers: Watchers::start(WatchTarget { session, ..WatchTarget::default() }, &sender)?,
            queue: VecDeque::new(),
            jobs: 0,
            sender,
        })
    }

    /// The name of the session that is shown.
    pub fn session(&self) -> Option<String> {
        let last = || self.sessions.last()?["name"].as_str().map(str::to_owned);
        self.watchers.focus().session.or_else(last)
    }

    pub fn handle(&mut self, message: Message) -> ControlFlow<()> {
        match message {
            Message::Quit => return Break(()),
            Message::Terminal(Event::Key(key)) if key.kind != KeyEventKind::Release => {
                self.key(key)?
            }
            Message::Terminal(Event::Paste(text)) => {
                if !self.prompt.paste(&text) {
                    self.say(Origin::Trouble, "that is too long to paste; the limit is 4 kB");
                }
            }
            Message::Terminal(_) => {}
            Message::Update(PaneUpdate::Sessions(sessions)) => self.sessions = sessions,
            Message::Update(PaneUpdate::Outline(outline)) => self.outline = outline,
            Message::Update(PaneUpdate::Logs(logs)) => self.logs = logs,
            Message::Update(PaneUpdate::TerminalImage(picture)) => self.picture = picture,
            Message::Output(number, _)
                if self.job.as_ref().is_none_or(|job| job.number != number) => {}
            Message::Output(_, Some(line)) => self.say(Origin::Printed, &line),
            Message::Output(_, None) => self.finish(),
        }
        while self.job.is_none()
            && let Some(line) = self.queue.pop_front()
        {
            if matches!(line.as_str(), "quit" | "exit") {
                return Break(());
            }
            self.scrolls[Pane::Output as usize].away = 0;
            self.say(Origin::Typed, &format!("> {line}"));
            self.leave_help();
            self.job =
                self.start(&line).map_err(|message| self.drop_queue(&message)).unwrap_or(None);
        }
        Continue(())
    }

    fn key(&mut self, key: KeyEvent) -> ControlFlow<()> {
        let (is_ctrl, is_empty) =
            (key.modifiers == KeyModifiers::CONTROL, self.prompt.input.value().is_empty());
        let cancels = key.code == KeyCode::Esc || (is_ctrl && key.code == KeyCode::Char('c'));
        match key.code {
            _ if cancels && self.job.take().is_some() => self.drop_queue("cancelled"),
            _ if cancels && self.pane == Pane::Help => self.leave_help(),
            KeyCode::Char('c' | 'd') if is_ctrl && is_empty => return Break(()),
            _ if cancels => drop(self.prompt.clear()),
            KeyCode::Enter => {
                self.queue.extend(Some(self.prompt.submit()).filter(|line| !line.is_empty()))
            }
            KeyCode::Up => self.prompt.recall(1),
            KeyCode::Down => self.prompt.recall(-1),
            KeyCode::Tab => {
                self.pane = match self.pane {
                    Pane::Outline => Pane::Logs,
                    Pane::Logs => Pane::Output,
                    Pane::Output | Pane::Help => Pane::Outline,
                }
            }
            KeyCode::PageUp | KeyCode::PageDown => {
                let Scroll { away, page } = &mut self.scrolls[self.pane as usize];
                let leaves = (key.code == KeyCode::PageDown) == self.pane.rests_at_top();
                *away = if leaves { *away + *page } else { away.saturating_sub(*page) };
            }
            KeyCode::F(2) => self.shows_picture = !self.shows_picture,
            KeyCode::F(3) => {
                let shown = self.session();
                let names = self.sessions.iter().filter_map(|session| session["name"].as_str());
                let next = names.clone().skip_while(|name| Some(*name) != shown.as_deref()).nth(1);
                let next = next.or(names.clone().next()).map(str::to_owned);
                self.watchers.change(|focus| focus.session = next);
            }
            _ => self.prompt.edit(&Event::Key(key)),
        }
        Continue(())
    }

    fn leave_help(&mut self) {
        if self.pane == Pane::Help {
            self.pane = Pane::Outline;
        }
    }

    fn say(&mut self, origin: Origin, text: &str) {
        self.output.extend(text.split('\n').map(|line| (origin, line.to_owned())));
        self.output.drain(..self.output.len().saturating_sub(MAX_OUTPUT_LINES));
    }

    /// Drops the queued lines, which counted on the command that has just ended.
    fn drop_queue(&mut self, message: &str) {
        self.say(Origin::Trouble, message);
        for line in std::mem::take(&mut self.queue) {
            self.say(Origin::Trouble, &format!("not run: {line}"));
        }
    }

    /// Starts the command in a line. Help is shown at once, with no job.
    fn start(&mut self, line: &str) -> Result<Option<Job>, String> {
        let mut words = split(line).ok_or("a quote is not closed")?;
        words.drain(..usize::from(words.first().is_some_and(|word| word == "glass")));
        let parsed =
            command::parse(&words.iter().map(OsString::from).collect::<Vec<_>>(), &mut NoInput);
        let mut starts = None;
        match parsed.map(|invocation| invocation.task) {
            Err(help) if help.kind() == clap::error::ErrorKind::DisplayHelp => {
                (self.help, self.pane) = (help.to_string(), Pane::Help);
                self.scrolls[Pane::Help as usize].away = 0;
                return Ok(None);
            }
            Err(error) if error.exit_code() != 0 => {
                return Err(error.to_string().trim_end().to_owned());
            }
            Ok(Task::Tui { .. } | Task::Daemon { .. }) => {
                return Err("that cannot run in here".into());
            }
            Ok(Task::Follow(_)) => return Err("the Logs pane follows the log already".into()),
            Ok(Task::Call(call)) => {
                let named = call.arguments.get("session").and_then(Value::as_str);
                if call.tool == "start" {
                    starts = Some(named.unwrap_or("default").to_owned());
                } else if let Some(shown) = self.session().filter(|_| named.is_none()) {
                    words.insert(0, format!("--session={shown}"));
                }
            }
            _ => {}
        }
        self.jobs += 1;
        let job = Job::start(self.jobs, line, &words, self.sender.clone());
        let job = job.map_err(|cause| format!("cannot run glass: {cause}"))?;
        // Its build is worth watching.
        self.watchers.change(|focus| focus.session = starts.or(focus.session.take()));
        Ok(Some(job))
    }

    fn finish(&mut self) {
        if self.job.take().is_some_and(|mut job| !job.succeeded()) {
            self.drop_queue("failed");
        }
        self.watchers.change(|focus| focus.refreshes += 1);
    }
}

/// The words of a line as a shell splits it, except that `#12` is an id and not a comment, and on
/// Windows a backslash is part of a path.
fn split(line: &str) -> Option<Vec<String>> {
    const HASH: &str = "\u{1}";
    const BACKSLASH: &str = if cfg!(windows) { "\u{2}" } else { "\\" };
    let words = shlex::split(&line.replace('#', HASH).replace('\\', BACKSLASH))?;
    Some(words.iter().map(|word| word.replace(HASH, "#").replace(BACKSLASH, "\\")).collect())
}
