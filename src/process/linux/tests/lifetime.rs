use std::io::{BufRead, BufReader, Read};
use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::time::Instant;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use super::*;
use crate::process::linux::child::ends_by;
use crate::{ErrorCode, Size};

/// Leaves behind a daemon with no environment and a folder that cannot be entered, and resists.
const STUBBORN: &str = r#"
    trap '' TERM INT HUP
    mkdir -p "${XDG_RUNTIME_DIR:-.}/shut/in"; chmod 0 "${XDG_RUNTIME_DIR:-shut/in}/shut" 2>/dev/null
    (setsid env -i sh -c 'sleep 600 & echo $0; wait' "$0" &)
    sleep 600"#;

fn pid(number: u32) -> Pid {
    Pid::from_raw(number as i32).unwrap()
}

/// Runs one of the ignored tests below in a process of its own.
fn alone(test: &str) -> std::process::Command {
    let name = format!("process::linux::tests::lifetime::{test}");
    rerun("/proc/self/exe".as_ref(), &["--ignored", "--exact", "--nocapture", &name])
}

#[tokio::test]
#[ignore = "a part of nothing_outlives_the_host"]
async fn host() {
    let Ok(level) = std::env::var("LEVEL") else { return };
    let mut fixture = Fixture::new(level.parse().unwrap()).await;
    fixture.home.close().unwrap();
    fixture.home = tempfile::tempdir_in(fixture.scope.dir()).unwrap();
    fixture.spec.cwd = fixture.scope.runtime_dir();
    let display = crate::backend::x11::start(&fixture.scope, Size::new(64, 64), Default::default())
        .await
        .unwrap();
    let frozen =
        fixture.scope.service(Tool::Shell, &["-c".into(), "sleep 600; :".into()], &[]).await;
    kill_process(pid(frozen.unwrap().pid()), Signal::STOP).unwrap();
    let _app = fixture.launch(&["sh", "-c", STUBBORN, "app"]).await.unwrap();
    let build = format!("sh -c '{}' build", STUBBORN.replace('\'', r"'\''"));
    let running = async {
        fixture.logged("app").await;
        fixture.logged("build").await;
        let paths =
            display.access.paths.iter().map(|path| text(path)).chain([text(fixture.scope.dir())]);
        println!("\npaths {}", paths.collect::<Vec<_>>().join(" "));
        tokio::task::spawn_blocking(|| std::io::stdin().read(&mut [0])).await
    };
    tokio::select! {
        ended = fixture.scope.build(&build, &fixture.spec, &fixture.logs) => panic!("{ended:?}"),
        _ = running => {}
    }
}

#[test]
fn nothing_outlives_the_host() {
    for level in LEVELS {
        for signal in [None, Some(Signal::KILL), Some(Signal::INT)] {
            let mut command = alone("host");
            command.env("LEVEL", level.to_string()).process_group(0);
            // SAFETY: the closure makes one system call. A background job starts with SIGINT ignored.
            unsafe { command.pre_exec(|| Ok(_ = libc::signal(libc::SIGINT, libc::SIG_DFL))) };
            let mut host = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
            let mut lines = BufReader::new(host.stdout.take().unwrap()).lines().map(Result::unwrap);
            let paths = lines.find_map(|line| Some(line.strip_prefix("paths ")?.to_owned()));
            let paths = paths.expect("the host failed");
            assert!(paths.split(' ').all(|path| Path::new(path).exists()));
            let family: Vec<_> = procfs::descendants(host.id())
                .into_iter()
                .filter_map(|member| Some((member, procfs::open_descendant(member, host.id())?)))
                .collect();
            assert!(family.len() >= 12, "{}", family.len());

            if let Some(signal) = signal {
                kill_process_group(pid(host.id()), signal).unwrap();
            }
            assert_eq!(host.wait().unwrap().success(), signal.is_none());
            let max_wait = Duration::from_secs(if signal.is_some() { 60 } else { 1 });
            for (member, handle) in family {
                assert!(
                    ends_by(handle, Instant::now() + max_wait),
                    "{member} at {level}, {signal:?}"
                );
            }
            for path in paths.split(' ') {
                assert!(!Path::new(path).exists(), "{path} at {level}, {signal:?}");
            }
        }
    }
}

#[tokio::test]
#[ignore = "a part of sessions_leave_no_child_or_descriptor"]
async fn sessions_in_a_row() {
    let descriptors = || fs::read_dir("/proc/self/fd").unwrap().count();
    drop(Fixture::new(Sandbox::Off).await);
    crate::runtime::handle().unwrap();
    let before = descriptors();
    for (round, level) in LEVELS.into_iter().cycle().take(24).enumerate() {
        let fixture = Fixture::new(level).await;
        crate::backend::bus::start(&fixture.scope, "bus").await.unwrap();
        // Given up at one moment or another of the start.
        let launch = fixture.launch(&["sh", "-c", "setsid sleep 600 & sleep 600"]);
        let app = tokio::time::timeout(Duration::from_millis(round as u64), launch).await;
        fixture.scope.close().await;
        assert_eq!(procfs::children(std::process::id()), [0; 0], "round {round}");
        assert!(!fixture.scope.dir().exists());
        if let Ok(app) = app {
            bounded(app.unwrap().gone()).await;
        }
        assert_eq!(fixture.launch(&["true"]).await.err().unwrap().code(), ErrorCode::LaunchFailed);
    }
    bounded(async {
        while descriptors() > before {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    })
    .await;
}

#[test]
fn sessions_leave_no_child_or_descriptor() {
    let run = alone("sessions_in_a_row").output().unwrap();
    let said = String::from_utf8_lossy(&[run.stdout, run.stderr].concat()).into_owned();
    assert!(said.contains("1 passed"), "{said}");
}

#[tokio::test]
async fn a_service_that_fails_says_how() {
    let scope = Scope::new().await.unwrap();
    let args = ["-c".into(), "echo no screens >&2; kill -SEGV $$".into()];
    let error =
        scope.service(Tool::Shell, &args, &[]).await.unwrap().first_line().await.unwrap_err();
    assert_eq!(error.message(), "sh ended with SIGSEGV before it was ready: no screens");
}
