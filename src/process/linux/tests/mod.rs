//! Tests that run real processes.

mod confinement;
mod launching;
mod lifetime;

use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::TempDir;

use super::*;
use crate::logs::Logs;
use crate::process::{Access, App, AppSpec, Exit, Home, Sandbox, Scope, Tool};

const LEVELS: [Sandbox; 3] = [Sandbox::Off, Sandbox::Default, Sandbox::Strict];
const CONFINED: [Sandbox; 2] = [Sandbox::Default, Sandbox::Strict];
const PYTHON: &str = "/usr/bin/python3";

/// A scope, with a made-up home and a project folder in it.
struct Fixture {
    scope: Scope,
    logs: Logs,
    spec: AppSpec,
    access: Access,
    home: TempDir,
}

impl Fixture {
    async fn new(sandbox: Sandbox) -> Self {
        let home = tempfile::tempdir().unwrap();
        let cwd = home.path().join("project");
        fs::create_dir(&cwd).unwrap();
        let inherited = [("HOME".into(), home.path().into())].into();
        let spec =
            AppSpec { cwd, inherited, home: Home::Private, ..AppSpec::bare(Vec::new(), sandbox) };
        let scope = Scope::for_sandbox(sandbox).await.unwrap();
        Self { scope, logs: Logs::default(), spec, access: Access::default(), home }
    }

    /// Writes an executable file under home.
    fn write(&self, path: &str, text: &str) -> PathBuf {
        let path = self.home.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        let mode = if text.starts_with("#!") { 0o755 } else { 0o644 };
        fs::set_permissions(&path, fs::Permissions::from_mode(mode)).unwrap();
        path
    }

    async fn launch(&self, argv: &[&str]) -> crate::Result<App> {
        let spec = AppSpec { argv: argv.iter().map(OsString::from).collect(), ..self.spec.clone() };
        self.scope.launch(&spec, &self.access, &self.logs).await
    }

    /// Runs a command to its end, and returns that and what it printed.
    async fn run(&self, argv: &[&str]) -> (Exit, String) {
        let start = self.logs.range().end;
        let app = self.launch(argv).await.unwrap();
        let exit = bounded(app.exited()).await;
        let (lines, _) = self.logs.first(start, usize::MAX, |_, _| true);
        (exit, lines.into_iter().map(|line| line.text).collect::<Vec<_>>().join("\n"))
    }

    async fn output(&self, argv: &[&str]) -> String {
        let (exit, output) = self.run(argv).await;
        assert_eq!(exit, Exit::Code(0), "{argv:?} at {}: {output}", self.spec.sandbox);
        output
    }

    async fn shell(&self, code: &str) -> String {
        self.output(&["sh", "-c", code]).await
    }

    async fn logged(&self, text: &str) {
        let mut changes = self.logs.changes();
        while self.logs.last(0, 1, |_, line| line == text).0.is_empty() {
            bounded(changes.changed()).await.unwrap();
        }
    }
}

/// Turns a hang into a failure.
async fn bounded<T>(call: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(60), call).await.expect("it never happened")
}

fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

/// A command that runs this test binary on the tests that match `arguments`.
fn rerun(binary: &Path, arguments: &[&str]) -> std::process::Command {
    let mut command = std::process::Command::new(binary);
    command.args(arguments);
    command
}

/// Root is treated differently, so when the tests run as root they also run as somebody else.
#[test]
fn it_all_holds_for_an_ordinary_user() {
    use std::os::unix::process::CommandExt;
    const DAEMON: u32 = 1;
    if !rustix::process::geteuid().is_root() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    fs::set_permissions(&folder, fs::Permissions::from_mode(0o755)).unwrap();
    let binary = folder.path().join("tests");
    // By another process: a descriptor open for writing here could make the copy busy.
    let original = format!("/proc/{}/exe", std::process::id());
    assert!(
        std::process::Command::new("cp").arg(original).arg(&binary).status().unwrap().success()
    );
    let mut command = rerun(&binary, &["process::linux::tests", "--test-threads=1"]);
    let run = command.uid(DAEMON).gid(DAEMON).env_clear().current_dir("/").output().unwrap();
    let report = String::from_utf8_lossy(&run.stdout);
    assert!(run.status.success() && report.contains("::lifetime::"), "{report}");
}
