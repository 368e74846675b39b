//! The backend against a real Xvfb and real apps.

mod clipboard;
mod display;
mod typing;
mod windows;

use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::time::Duration;

use rustix::process::{Pid, Signal};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdout, Command};

use super::X11;
use super::address::Address;
use super::server::Server;
use crate::backend::{Display, InputEvent, Keystroke, Surface, SurfaceKind};
use crate::input::{Button, Keysym};
use crate::process::{Scope, is_busy};
use crate::{ErrorCode, Point, Rect, Size};

const SIZE: Size = Size::new(1280, 800);

/// Turns a hang into a failure.
async fn bounded<T>(what: &str, work: impl Future<Output = T>) -> T {
    let outcome = tokio::time::timeout(Duration::from_secs(60), work).await;
    outcome.unwrap_or_else(|_| panic!("gave up waiting for {what}"))
}

struct Desk {
    display: Display,
    /// The server behind a display that is used as somebody else's.
    foreign: Option<Server>,
    scope: Scope,
}

impl Desk {
    async fn private() -> Self {
        let scope = Scope::new().await.unwrap();
        Self {
            display: super::start(&scope, SIZE, Default::default()).await.unwrap(),
            foreign: None,
            scope,
        }
    }

    /// A display that glass does not manage.
    async fn foreign() -> Self {
        let scope = Scope::new().await.unwrap();
        let server = Server::start(&scope, SIZE).await.unwrap();
        Self { display: Self::join(&server).await, foreign: Some(server), scope }
    }

    async fn join(server: &Server) -> Display {
        let name = format!(":{}", server.address.number);
        let x11 = X11::shared(Address::parse(&name).unwrap(), Some(&server.credentials));
        x11.await.unwrap().display(super::access(&name, &server.address, server.authority.clone()))
    }

    fn command(&self, argv: &[&str]) -> Command {
        let mut command = std::process::Command::new(argv[0]);
        command.args(&argv[1..]).env_clear().envs(&self.display.access.env).process_group(0);
        command.env("PATH", "/usr/bin:/bin").env("LANG", "C.UTF-8").env("NO_AT_BRIDGE", "1");
        command.env("HOME", self.scope.dir()).env("TMPDIR", self.scope.dir());
        command.env("DBUS_SESSION_BUS_ADDRESS", "disabled:").current_dir(self.scope.dir());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        command.into()
    }

    fn run(&self, argv: &[&str]) -> App {
        let mut child = self.command(argv).spawn().expect(argv[0]);
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        App { pid: child.id().unwrap(), child, lines }
    }

    async fn output(&self, argv: &[&str]) -> Vec<u8> {
        bounded(argv[0], self.command(argv).output()).await.expect(argv[0]).stdout
    }

    /// A Tk app that runs `script`, and then each line that it is told.
    fn tk(&self, script: &str) -> App {
        let program = format!(
            "import sys, tkinter as tk\nroot = tk.Tk()\nroot.title('main')\n{script}\n\
             def obey(*_): exec(sys.stdin.readline(), globals())\n\
             root.tk.createfilehandler(sys.stdin, tk.READABLE, obey)\nroot.mainloop()"
        );
        self.run(&["/usr/bin/python3", "-uc", &program])
    }

    /// Looks again only when a change is signalled, so a missing signal fails the test.
    async fn until<T>(&self, what: &str, look: impl AsyncFn() -> Option<T>) -> T {
        let mut changes = self.display.screen.changes();
        bounded(what, async {
            loop {
                if let Some(found) = look().await {
                    return found;
                }
                changes.changed().await.unwrap();
            }
        })
        .await
    }

    async fn surfaces(&self) -> Vec<Surface> {
        self.display.screen.surfaces().await.unwrap()
    }

    async fn surface(&self, what: &str, wanted: impl Fn(&Surface) -> bool) -> Surface {
        self.until(what, async || self.surfaces().await.into_iter().find(&wanted)).await
    }

    async fn active(&self, title: &str) -> Surface {
        self.surface(title, |it| it.title.contains(title) && it.painted && it.focused).await
    }

    async fn send(&self, events: &[InputEvent]) {
        self.display.input.events().unwrap().send(events).await.unwrap();
    }

    async fn click(&self, at: Point) {
        let [press, release] =
            [true, false].map(|down| InputEvent::Button { button: Button::Left, down });
        self.send(&[InputEvent::Move(at), press, release]).await;
    }

    async fn tap(&self, Keystroke { levels, key }: &Keystroke) {
        let keys = levels.iter().chain([key]);
        let presses = keys.clone().map(|&code| InputEvent::Key { code, down: true });
        let releases = keys.rev().map(|&code| InputEvent::Key { code, down: false });
        self.send(&presses.chain(releases).collect::<Vec<_>>()).await;
    }

    async fn control(&self, symbol: Keysym) {
        let strokes = self
            .display
            .input
            .events()
            .unwrap()
            .keystrokes(&[Keysym::Control_L, symbol], false)
            .await;
        let [control, letter] = &strokes.unwrap()[..] else { panic!("no keys") };
        self.tap(&Keystroke { levels: vec![control.key], key: letter.key }).await;
    }

    async fn catch_up(&self, window: &Surface) {
        bounded("the app", async {
            if !self.display.screen.round_trip(window.id).await.unwrap() {
                while is_busy(window.pid.unwrap()) {
                    tokio::time::sleep(Duration::from_millis(1)).await;
                }
            }
        })
        .await;
    }

    /// Types as the input player does.
    async fn type_text(&self, window: &Surface, text: &str) {
        let symbol =
            |letter| if letter == '\n' { Keysym::Return } else { Keysym::from_char(letter) };
        let symbols: Vec<_> = text.chars().map(symbol).collect();
        let mut rest = &symbols[..];
        while !rest.is_empty() {
            let mut strokes =
                self.display.input.events().unwrap().keystrokes(rest, false).await.unwrap();
            if strokes.is_empty() {
                self.catch_up(window).await;
                strokes =
                    self.display.input.events().unwrap().keystrokes(rest, true).await.unwrap();
            }
            rest = &rest[strokes.len()..];
            for stroke in &strokes {
                self.tap(stroke).await;
            }
        }
    }
}

struct App {
    pid: u32,
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl App {
    async fn line(&mut self) -> String {
        bounded("a line of output", self.lines.next_line()).await.unwrap().expect("the app exited")
    }

    /// Has a Tk app run `code`.
    async fn tell(&mut self, code: &str) {
        let line = format!("{code}; print('done')\n");
        self.child.stdin.as_mut().unwrap().write_all(line.as_bytes()).await.unwrap();
        assert_eq!(self.line().await, "done");
    }
}

impl Drop for App {
    fn drop(&mut self) {
        let _ = rustix::process::kill_process_group(pid(self.pid), Signal::KILL);
    }
}

fn pid(number: u32) -> Pid {
    Pid::from_raw(number.cast_signed()).unwrap()
}

/// Stops a process that the test started, until dropped.
struct Frozen(Pid);

impl Frozen {
    async fn new(number: u32) -> Self {
        rustix::process::kill_process(pid(number), Signal::STOP).unwrap();
        while !std::fs::read_to_string(format!("/proc/{number}/stat")).unwrap().contains(") T") {
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
        Self(pid(number))
    }
}

impl Drop for Frozen {
    fn drop(&mut self) {
        let _ = rustix::process::kill_process(self.0, Signal::CONT);
    }
}

/// Whether `call` is still waiting after a while. Slowness cannot make it false.
async fn hangs(call: impl Future) -> bool {
    tokio::time::timeout(Duration::from_millis(100), call).await.is_err()
}
