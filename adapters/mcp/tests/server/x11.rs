//! A display that is not glass's own: using it when asked to, and otherwise keeping off it.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::client::{Client, PYTHON, SERVER, bare, board, board_script, eventually};

/// A process that ends with the test.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = kill_process(Pid::from_child(&self.0), Signal::TERM);
        let _ = self.0.wait();
    }
}

/// Starts a program, and waits for its first line.
fn start(command: &mut Command) -> (Running, String) {
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut line = String::new();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    assert_ne!(line, "", "{command:?} did not start");
    (Running(child), line.trim().to_owned())
}

fn start_display() -> (Running, String) {
    let arguments = "-displayfd 1 -noreset -nolisten tcp -screen 0 1000x700x24".split(' ');
    let (server, number) = start(bare("Xvfb").args(arguments));
    (server, format!(":{number}"))
}

fn two_sessions_share(display: &str) {
    let mut stranger = bare(PYTHON);
    stranger.arg("-uB").arg(board_script()).args(["--title", "Stranger"]);
    let (mut stranger, _) = start(stranger.env("DISPLAY", display).env("XDG_RUNTIME_DIR", ""));
    let mut client = Client::of(bare(SERVER).env("GLASS_DISPLAY", display));
    for (name, sandbox) in [("a", "strict"), ("b", "off")] {
        client.ok("start", board(json!({ "session": name, "sandbox": sandbox, "backend": "x11" })));
        let moved = client.ok("window", json!({ "session": name, "op": "move", "x": 90, "y": 80 }));
        assert_eq!([&moved["x"], &moved["y"], &moved["width"]], [90, 80, 400]);
    }

    let typing = ["a", "b"]
        .map(|name| client.begin("type", json!({ "session": name, "text": name.repeat(20) })));
    for id in typing {
        client.answer(id).result();
    }
    client.ok("key", json!({ "session": "a", "chord": "F1" }));
    for name in ["b", "a"] {
        client.ok("click", json!({ "session": name, "x": 3, "y": 4 }));
        client.logged(name, "press 1 at 3,4");
        let keys = client.call("logs", json!({ "session": name, "contains": "key" }));
        assert_eq!(keys.text(), vec![format!("key {name}"); 20].join("\n"));
        let windows = client.call("list_windows", json!({ "session": name }));
        assert_eq!(windows.text().parse::<Value>().unwrap().as_array().unwrap().len(), 1);
    }

    // The other session's window lies exactly over this one.
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("b.png");
    eventually("the picture is of the session's own window", || {
        client.ok("screenshot", json!({ "session": "b", "path": path }));
        glass::Frame::open(&path).unwrap().to_rgb().iter().all(|&channel| channel == 255)
    });

    assert_eq!(client.ok("stop", json!({ "session": "a" }))["ended_by"], "close");
    client.ok("key", json!({ "session": "b", "chord": "z" }));
    client.logged("b", "key z");
    drop(client);
    assert!(stranger.0.try_wait().unwrap().is_none());
}

#[test]
fn an_existing_display_works_without_a_window_manager() {
    let (_server, display) = start_display();
    two_sessions_share(&display);
}

#[test]
fn an_existing_display_works_with_a_window_manager() {
    let (_server, display) = start_display();
    let home = tempfile::tempdir().unwrap();
    let mut openbox = bare("openbox");
    openbox.args(["--startup", "echo ready"]).env("DISPLAY", &display).env("HOME", home.path());
    let _manager = start(&mut openbox);
    two_sessions_share(&display);
}

#[test]
fn nothing_of_the_hosts_desktop_leaks_in() {
    let (_server, display) = start_display();
    let folder = tempfile::tempdir().unwrap();
    let host = folder.path().to_str().unwrap();
    let mut server = bare(SERVER);
    server.env("DISPLAY", &display).env("XDG_SESSION_TYPE", "wayland").env("XDG_RUNTIME_DIR", host);
    for name in ["WAYLAND_DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS", "AT_SPI_BUS_ADDRESS"]
    {
        server.env(name, format!("{host}/nothing"));
    }
    let mut client = Client::of(server.env("GLASS_XVFB_SCREEN", "900x600x24"));
    let probe = r#"env; xdpyinfo | grep dimensions
        xdpyinfo -display "$OTHER" >/dev/null 2>&1 && echo other: open || echo other: shut; exec xev"#;
    for (level, other) in [("off", "open"), ("default", "shut"), ("strict", "shut")] {
        let start = json!({
            "run": ["sh", "-c", probe], "env": { "OTHER": display }, "sandbox": level, "backend": "x11",
        });
        client.ok("start", start);
        assert_eq!(client.logged("default", "other: "), format!("other: {other}"), "{level}");
        client.logged("default", "900x600 pixels");
        client.logged("default", "XDG_SESSION_TYPE=x11");
        let leaks = client.call("logs", json!({ "contains": host }));
        assert!(leaks.blocks.is_empty(), "{leaks:?}");
    }
}
