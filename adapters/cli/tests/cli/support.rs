//! A user with a folder and a daemon of their own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

pub const GLASS: &str = env!("CARGO_BIN_EXE_glass");
/// Starts the test's app when it follows `start` and its flags.
pub const APP: &str = "-- /usr/bin/python3 app.py";

pub struct User {
    base: TempDir,
    pub folder: PathBuf,
}

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
    }

    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, Some(0), "{self:?}");
        self.out
    }

    #[track_caller]
    pub fn fails(self, code: i32, saying: &str) {
        assert_eq!(self.code, Some(code), "{self:?}");
        assert!(self.err.contains(saying) || self.out.contains(saying), "{self:?}");
    }
}

impl User {
    pub fn new() -> Self {
        let base = tempfile::tempdir_in("/tmp").unwrap();
        let folder = base.path().join("work");
        fs::create_dir(&folder).unwrap();
        fs::write(folder.join("app.py"), include_str!("app.py")).unwrap();
        Self { base, folder }
    }

    /// The user's `GLASS_DAEMON_DIR`.
    pub fn base(&self) -> &Path {
        self.base.path()
    }

    pub fn daemon_folder(&self) -> PathBuf {
        // SAFETY: the call takes nothing and cannot fail.
        self.base().join(format!("glass-{}", unsafe { libc::geteuid() }))
    }

    pub fn socket(&self) -> PathBuf {
        self.daemon_folder().join("daemon.sock")
    }

    /// `program` with the words of `line`, and this `glass` on `PATH`.
    pub fn program(&self, program: impl AsRef<Path>, line: &str) -> Command {
        let mut command = Command::new(program.as_ref());
        let own = Path::new(GLASS).parent().unwrap().display();
        command.env("PATH", format!("{own}:{}", std::env::var("PATH").unwrap()));
        command.env("GLASS_DAEMON_DIR", self.base()).current_dir(&self.folder);
        command.args(shlex::split(line).unwrap()).stdin(Stdio::null());
        command
    }

    pub fn command(&self, line: &str) -> Command {
        self.program(GLASS, line)
    }

    pub fn run(&self, line: &str) -> Ran {
        Ran::of(&mut self.command(line))
    }

    pub fn shell(&self, script: &str) -> Ran {
        Ran::of(self.program("bash", "-euo pipefail -c").arg(script))
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> String {
        self.run(line).ok()
    }

    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.run(&format!("--json {line}")).out).unwrap()
    }

    #[track_caller]
    pub fn start(&self, flags: &str) {
        self.ok(&format!("start {flags} {APP}"));
    }

    #[track_caller]
    pub fn logged(&self, text: &str) {
        self.ok(&format!("wait-for-log '{text}' --cursor 0 --timeout-ms 30000"));
    }

    /// The process that listens on this user's socket.
    pub fn daemon(&self) -> i32 {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build().unwrap();
        let stream = runtime.block_on(tokio::net::UnixStream::connect(self.socket())).unwrap();
        stream.peer_cred().unwrap().pid().unwrap()
    }
}

impl Drop for User {
    fn drop(&mut self) {
        let _ = self.command("shutdown").output();
    }
}

pub fn signal(pid: i32, signal: i32) {
    // SAFETY: the call takes two numbers.
    assert_eq!(unsafe { libc::kill(pid, signal) }, 0);
}

pub fn is_alive(pid: i32) -> bool {
    fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
}

pub fn children(pid: i32) -> Vec<i32> {
    let processes = fs::read_dir("/proc").unwrap().flatten();
    let is_child = |child: &i32| {
        let status = fs::read_to_string(format!("/proc/{child}/status")).unwrap_or_default();
        status.contains(&format!("\nPPid:\t{pid}\n"))
    };
    processes.filter_map(|it| it.file_name().to_str()?.parse().ok()).filter(is_child).collect()
}

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !holds() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}
