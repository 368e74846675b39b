//! The daemon's life on Windows. A session whose launch has failed stays listed, so it marks a daemon.
#![cfg(windows)]

use std::io::{BufRead, BufReader, Write};
use std::os::windows::io::AsRawHandle;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;
use windows::Win32::Foundation::HANDLE;
use windows::Win32::System::Pipes::GetNamedPipeServerProcessId;
use windows::Win32::System::Threading::{
    OpenProcess, PROCESS_SUSPEND_RESUME, PROCESS_TERMINATE, TerminateProcess,
};

const GLASS: &str = env!("CARGO_BIN_EXE_glass");
const FAILING_START: &str = "start --sandbox off -- ./missing";

#[link(name = "ntdll")]
unsafe extern "system" {
    fn NtSuspendProcess(process: HANDLE) -> i32;
}

/// A user with a folder and a daemon of their own.
struct User(TempDir);

impl User {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn program(&self, program: impl AsRef<Path>, line: &str) -> Command {
        let mut command = Command::new(program.as_ref());
        command.args(line.split(' ')).env("GLASS_DAEMON_DIR", self.0.path()).current_dir(&self.0);
        command.stdin(Stdio::null());
        command
    }

    fn run(&self, line: &str) -> String {
        said(&mut self.program(GLASS, line))
    }
}

impl Drop for User {
    fn drop(&mut self) {
        self.run("shutdown");
    }
}

/// It returns only when the command's output has closed, so the daemon must not hold that.
fn said(command: &mut Command) -> String {
    let output = command.output().unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[track_caller]
fn assert_says(said: &str, part: &str) {
    assert!(said.contains(part), "no {part:?} in {said:?}");
}

/// Starts the user's daemon, and gives its pipe and its process.
fn start_daemon(user: &User) -> (PathBuf, HANDLE) {
    assert_says(&user.run(FAILING_START), "launch_failed");
    let pipe = pipe_of(user);
    let client = std::fs::File::options().read(true).write(true).open(&pipe).unwrap();
    let mut pid = 0;
    // SAFETY: the handle is open; the one that is given stays so until the tests end.
    unsafe {
        GetNamedPipeServerProcessId(HANDLE(client.as_raw_handle()), &mut pid).unwrap();
        (pipe, OpenProcess(PROCESS_SUSPEND_RESUME | PROCESS_TERMINATE, false, pid).unwrap())
    }
}

/// Every build has to arrive at this same name.
fn pipe_of(user: &User) -> PathBuf {
    let own = glass::__private::owner_only::Principal::of(std::process::id()).unwrap();
    let mut hash = 0xcbf2_9ce4_8422_2325_u64;
    for byte in user.0.path().to_str().unwrap().to_lowercase().bytes() {
        hash = (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    }
    let rights = if own.is_elevated { "-elevated" } else { "" };
    format!(r"\\.\pipe\glass-daemon-{}-{}{rights}-{hash:016x}", own.user, own.session).into()
}

#[test]
fn first_commands_that_race_share_one_daemon() {
    let user = User::new();
    std::thread::scope(|threads| {
        for number in 0..4 {
            let (user, line) = (&user, format!("-s s{number} {FAILING_START}"));
            threads.spawn(move || assert_says(&user.run(&line), "launch_failed"));
        }
    });
    assert_eq!(user.run("sessions").lines().count(), 4);
    assert_says(&user.run("shutdown"), "stopped");
    assert_says(&user.run("shutdown"), "not_running");
}

#[test]
fn each_start_brings_its_own_folder_and_variables() {
    let user = User::new();
    start_daemon(&user);
    let mut start = user.program(GLASS, "start --sandbox off --build");
    start.args(["echo %MARK% in %CD%& exit 1", "--", "app"]).env("MARK", "second");
    assert_says(&said(&mut start), &format!("second in {}", user.0.path().display()));
}

#[test]
fn it_exits_when_idle() {
    let user = User::new();
    said(user.program(GLASS, FAILING_START).env("GLASS_DAEMON_IDLE_MS", "0"));
    let deadline = Instant::now() + Duration::from_secs(60);
    while user.run("sessions").contains("default") {
        assert!(Instant::now() < deadline, "it stays");
        // Longer than the daemon's look around, which each command puts off.
        std::thread::sleep(Duration::from_secs(1));
    }
    assert_says(&user.run("shutdown"), "not_running");
}

#[test]
fn one_that_was_killed_is_replaced_and_one_that_is_frozen_can_be_ended() {
    let user = User::new();
    // SAFETY: the handle is open.
    unsafe { TerminateProcess(start_daemon(&user).1, 1) }.unwrap();
    // SAFETY: the handle is open.
    assert_eq!(unsafe { NtSuspendProcess(start_daemon(&user).1) }, 0);
    assert_says(&user.run("shutdown"), "killed");
    assert_says(&user.run("shutdown"), "not_running");
}

#[test]
fn another_build_replaces_one_that_runs_no_app() {
    let user = User::new();
    let other = user.0.path().join("other.exe");
    std::fs::write(&other, std::fs::read(GLASS).unwrap()).unwrap();
    user.run(&format!("-s old {FAILING_START}"));
    said(&mut user.program(&other, &format!("-s new {FAILING_START}")));
    let sessions = user.run("sessions");
    assert!(sessions.contains("new") && !sessions.contains("old"), "{sessions}");
}

#[test]
fn a_request_that_cannot_be_read_is_answered() {
    let user = User::new();
    let (pipe, _) = start_daemon(&user);
    let mut client = std::fs::File::options().read(true).write(true).open(pipe).unwrap();
    client.write_all(b"{\n").unwrap();
    let answer = BufReader::new(client).lines().nth(1).unwrap().unwrap();
    assert_says(&answer, "cannot read this request");
}

#[test]
fn doctor_names_the_remedy_for_a_missing_sandbox() {
    let user = User::new();
    let mut doctor = user.program(GLASS, "doctor");
    let report = said(doctor.env("GLASS_SBIEINI", r"C:\none\SbieIni.exe"));
    assert_says(&report, "winget install Sandboxie.Plus");
    assert!(!report.contains("Xvfb") && !report.contains("bwrap"), "{report}");
}

/// Python starts this program to keep the user's clipboard safe.
#[test]
fn the_program_can_be_the_keeper_of_the_clipboard() {
    let user = User::new();
    let ran = user.program(GLASS, "--glass-keep-clipboard").output().unwrap();
    assert!(ran.status.success() && ran.stdout.is_empty() && ran.stderr.is_empty(), "{ran:?}");
}
