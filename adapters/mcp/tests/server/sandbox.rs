//! What an app can and cannot reach at each level.

use std::fs::{self, Permissions};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::client::{Client, PYTHON, SERVER, bare, board, board_script};

const NOBODY: u32 = 65_534;

/// Prints which of the test's own files, variables and port it reaches, then shows a window.
const PROBE: &str = r#"
try() { name=$1; shift; "$@" >/dev/null 2>&1 && reached="$reached $name"; }
try cwd touch made
try writable touch "$AREA/writable/made"
try readable cat "$AREA/home/readable/file"
try write-readable touch "$AREA/home/readable/made"
try elsewhere touch "$AREA/made"
try home cat "$AREA/home/diary"
try secret printenv SOME_API_KEY
try token printenv GLASS_TOKEN
try network "$PYTHON" -c "import socket; socket.create_connection(('127.0.0.1', $PORT))"
echo "reached:$reached"
exec "$PYTHON" -B board.py
"#;

fn check_levels(area: &Path, server: &mut Command) {
    for folder in ["", "home", "home/readable", "home/project", "writable"] {
        fs::create_dir_all(area.join(folder)).unwrap();
        fs::set_permissions(area.join(folder), Permissions::from_mode(0o777)).unwrap();
    }
    fs::write(area.join("home/diary"), "").unwrap();
    fs::write(area.join("home/readable/file"), "").unwrap();
    fs::copy(board_script(), area.join("home/project/board.py")).unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    server.env("HOME", area.join("home")).current_dir(area);
    let mut client =
        Client::of(server.env("SOME_API_KEY", "made-up").env("GLASS_TOKEN", "made-up"));

    for (level, expected) in [
        ("strict", "cwd writable readable"),
        ("default", "cwd writable readable network"),
        ("off", "cwd writable readable write-readable elsewhere home secret network"),
    ] {
        client.ok(
            "start",
            json!({
                "run": ["sh", "-c", PROBE], "sandbox": level, "cwd": area.join("home/project"),
                "readable": [area.join("home/readable")], "writable": [area.join("writable")],
                "env": { "AREA": area, "PORT": port, "PYTHON": PYTHON },
            }),
        );
        let reached = client.logged("default", "reached:");
        // Below the private temporary folder, a write succeeds and goes nowhere.
        let escaped = area.join("made").exists();
        let reached = if escaped { reached } else { reached.replace(" elsewhere", "") };
        assert_eq!(reached, format!("reached: {expected}"), "{level}");
        fs::remove_file(area.join("home/project/made")).unwrap();
        fs::remove_file(area.join("writable/made")).unwrap();
        client.ok("key", json!({ "chord": "a" }));
        client.logged("default", "key a");
    }
}

#[test]
fn each_level_confines_as_it_says() {
    let area = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    check_levels(area.path(), &mut bare(SERVER));
}

#[test]
fn each_level_confines_an_ordinary_user() {
    let area = tempfile::tempdir_in("/tmp").unwrap();
    let copy = area.path().join("glass-mcp");
    // A file that this process had open for writing could be "busy" in a child of another test.
    assert!(Command::new("cp").arg(SERVER).arg(&copy).status().unwrap().success());
    let mut server = bare(copy);
    if rustix::process::geteuid().is_root() {
        server.uid(NOBODY).gid(NOBODY).env("PATH", "/usr/bin:/bin");
    }
    check_levels(area.path(), &mut server);
}

#[test]
fn apps_under_home_just_run_and_home_stays_hidden() {
    let home = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let home = home.path();
    let set_up = r#"
        touch diary
        "$PYTHON" -m venv --without-pip env
        cp "$BOARD" "$(env/bin/python -c 'import site; print(site.getsitepackages()[0])')"
        mkdir -p project/target/debug/deps
        cd project/target/debug
        cp "$BOARD" deps
        printf '#!/bin/sh\nls ~/diary\nexec %s -B "${0%%/*}/deps/board.py"\n' "$PYTHON" > app
        chmod +x app
    "#;
    let mut shell = Command::new("sh");
    shell.args(["-ec", set_up]).env("PYTHON", PYTHON).env("BOARD", board_script());
    assert!(shell.current_dir(home).status().unwrap().success());

    let mut client = Client::of(bare(SERVER).env("HOME", home));
    client.ok("start", json!({ "run": [home.join("env/bin/python"), "-m", "board"], "cwd": "/" }));
    client.ok(
        "start",
        json!({ "run": "project/target/debug/app", "cwd": home, "env": { "LC_ALL": "C" } }),
    );
    client.logged("default", "diary': No such file");
}

#[test]
fn the_floor_holds_and_a_broken_sandbox_runs_nothing() {
    let mut client = Client::of(bare(SERVER).env("GLASS_SANDBOX_FLOOR", "strict"));
    for level in ["off", "default"] {
        let answer = client.call("start", board(json!({ "sandbox": level })));
        assert!(answer.refusal("denied").contains("GLASS_SANDBOX_FLOOR"));
    }

    let folder = tempfile::tempdir().unwrap();
    let touch =
        |level: Value| json!({ "run": "touch ran", "cwd": folder.path(), "sandbox": level });
    for broken in ["/no/such/file", "/bin/false"] {
        let mut client = Client::of(bare(SERVER).env("GLASS_BWRAP", broken));
        for level in [Value::Null, "strict".into()] {
            let answer = client.call("start", touch(level));
            assert!(answer.refusal("missing_dependency").contains("bubblewrap"), "{answer:?}");
            assert!(!folder.path().join("ran").exists());
        }
        client.call("start", touch("off".into())).refusal("app_exited");
        fs::remove_file(folder.path().join("ran")).unwrap();
    }
}
