//! `glass tui`: a session's outline, picture and logs, and a command line.
//!
//! The main thread only draws, and only after a [`Message`]. Those come from the terminal, from
//! the threads that look at the session (`watch`), and from a command under way (`job`).

mod app;
mod job;
mod picture;
mod prompt;
mod view;
mod watch;

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, SyncSender};
use std::thread;

use glass::{Error, ErrorCode, Result};
use ratatui::crossterm::event::{self, DisableBracketedPaste, EnableBracketedPaste, Event};
use ratatui::crossterm::execute;

use self::app::App;
use self::watch::PaneUpdate;

/// How many messages may wait, and how many are handled before the next drawing.
const BACKLOG: usize = 256;

enum Message {
    Terminal(Event),
    Update(PaneUpdate),
    /// A line from the command with this number, or the end of its output.
    Output(u64, Option<String>),
    Quit,
}

/// Gives the terminal back as it was when dropped.
struct TerminalGuard;

impl Drop for TerminalGuard {
    fn drop(&mut self) {
        // A terminal that has gone needs no restoring.
        let _ = execute!(io::stdout(), DisableBracketedPaste);
        let _ = ratatui::try_restore();
    }
}

pub fn run(session: Option<String>) -> Result<()> {
    let is_dumb = std::env::var_os("TERM").is_some_and(|term| term == "dumb");
    if !io::stdin().is_terminal() || !io::stdout().is_terminal() || is_dumb {
        let message = "tui needs a terminal for input and output; in a script, use `glass snapshot` and `glass logs -f`";
        return Err(Error::new(ErrorCode::Unsupported, message));
    }
    show(session).map_err(|cause| {
        Error::new(ErrorCode::BackendFailed, format!("cannot use the terminal: {cause}"))
    })
}

fn show(session: Option<String>) -> io::Result<()> {
    let (sender, messages) = mpsc::sync_channel(BACKLOG);
    quit_on_signals(sender.clone())?;
    let _restore = TerminalGuard;
    let mut terminal = ratatui::try_init()?;
    execute!(io::stdout(), EnableBracketedPaste)?;
    let keys = sender.clone();
    thread::Builder::new().spawn(move || {
        while event::read().is_ok_and(|event| keys.send(Message::Terminal(event)).is_ok()) {}
        keys.send(Message::Quit).is_ok()
    })?;
    let mut app = App::new(session, sender)?;
    loop {
        terminal.draw(|frame| view::draw(frame, &mut app))?;
        let first = messages.recv().unwrap_or(Message::Quit);
        for message in [first].into_iter().chain(messages.try_iter().take(BACKLOG)) {
            if app.handle(message).is_break() {
                return Ok(());
            }
        }
    }
}

fn quit_on_signals(sender: SyncSender<Message>) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
    let termination = {
        let _inside = runtime.enter();
        glass_host::termination()?
    };
    let wait = move || {
        runtime.block_on(termination);
        sender.send(Message::Quit).is_ok()
    };
    thread::Builder::new().spawn(wait).map(drop)
}
