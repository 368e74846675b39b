//! What commands do and print.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use glass::Frame;
use serde_json::json;

use crate::support::{APP, Ran, User, eventually, is_alive, signal};

#[test]
fn the_shell_example_runs() {
    let user = User::new();
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/shell/tip.sh");
    let out = Ran::of(&mut user.program(script, "")).ok();
    assert!(out.contains("The total is right."), "{out}");
    Frame::open(user.folder.join("tip.png")).unwrap();
    assert!(user.ok("sessions").contains("stopped"));
}

#[test]
fn elements_are_driven_by_selector() {
    let user = User::new();
    user.start("");
    assert!(user.ok("snapshot").contains(r#"checkbox "Agree""#));
    user.ok(r#"fill 'textbox "Name"' 'Åsa -1'"#);
    assert_eq!(user.ok("read textbox"), "Åsa -1\n");
    user.ok("check checkbox");
    user.logged("agree True");
    user.ok("wait checkbox checked");
    user.run("wait dialog --timeout-ms 50").fails(1, "no match");
    user.run(r#"click 'button "Quiet"' --timeout-ms 200"#).fails(1, "not_found");
    user.ok(r#"click 'button "Quit"'"#);
    eventually("the app exits", || user.ok("sessions").contains("exited"));
}

#[test]
fn input_comes_from_words_files_and_pipes() {
    let user = User::new();
    user.start("");
    user.ok("click 100 10");
    user.shell("printf '$HOME \"é\"' | glass type -; glass key Return").ok();
    user.logged("entered $HOME \"é\"");
    let steps = json!([{"action": "key", "chord": "ctrl+a"}, {"action": "type", "text": "two\n"}]);
    fs::write(user.folder.join("steps.json"), steps.to_string()).unwrap();
    assert_eq!(user.json("do steps.json")["result"]["executed"], 2);
    user.logged("entered two");

    user.run("wait_for_log never --timeout-ms 1").fails(1, "no match");
    user.run("-s other logs").fails(1, "no_session");
    user.run("click 1").fails(2, "Y is missing");
    assert_eq!(user.json("click 1")["error"]["code"], "invalid_input");
    assert_eq!(user.json("stop")["result"]["ended_by"], "close");
    assert!(user.ok("logs").contains("entered two"));
}

#[test]
fn images_go_to_the_callers_folder_and_can_be_compared() {
    let user = User::new();
    user.start("");
    let path = |name: &str| user.folder.join(name).display().to_string();
    user.ok("baseline-save empty");
    assert_eq!(user.ok("screenshot a.png").trim(), path("a.png"));
    user.ok("type WWWW");
    assert_eq!(user.json("screenshot")["images"], json!([path("screenshot-1.png")]));
    assert_eq!(user.ok("screenshot --region 0,0,20,10").trim(), path("screenshot-2.png"));
    assert_eq!(Frame::open(path("screenshot-2.png")).unwrap().width(), 20);
    assert!(user.ok("diff empty -o marked.webp").starts_with("different"));
    assert_eq!(Frame::open(path("marked.webp")).unwrap().width(), 300);
    user.ok("shutdown");

    assert!(user.ok("diff a.png a.png").starts_with("same"));
    user.run("diff a.png screenshot-1.png --out d.png").fails(1, &path("d.png"));
    assert_eq!(Frame::open(path("d.png")).unwrap().width(), 300);
    user.ok("diff a.png screenshot-1.png --ignore 0,0,300,60");
    user.run("diff a.png screenshot-2.png").fails(1, "actual_size=20,10");
    user.run("diff a.png app.py").fails(2, "app.py");
    user.run("diff none.png a.png").fails(2, "none.png");
    assert!(!user.daemon_folder().exists());
}

#[test]
fn app_text_cannot_command_the_terminal() {
    let user = User::new();
    user.start("");
    let text = "a\x1b]0;title\x07\r\u{9b}2J\u{202e}z";
    Ran::of(user.command("clipboard-set").arg(text)).ok();
    assert_eq!(user.ok("clipboard-get"), "a\\u001b]0;title\\u0007\\u000d\\u009b2J\\u202ez\n");
    assert!(user.ok("clipboard-get --json").is_ascii());
    assert_eq!(user.json("clipboard-get")["app_text"], text);
}

#[test]
fn logs_are_followed_until_the_app_ends() {
    let user = User::new();
    user.start("");
    let mut follower =
        user.command("logs -f --stream stdout").stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(follower.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.next().unwrap().starts_with("cwd "));
    assert_eq!(lines.next().unwrap(), "mark None");
    user.ok("type 'one\n'");
    assert_eq!(lines.next().unwrap(), "entered one");
    user.ok("stop");
    assert_eq!(lines.next(), None);
    assert!(follower.wait().unwrap().success());

    for line in ["logs", "logs -f", "--help", "completions bash"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran = Ran::of(user.command(line).stdout(writer));
        assert_eq!((ran.code, ran.err.as_str()), (Some(0), ""), "{line}");
    }
    user.shell("glass logs > /dev/full").fails(1, "cannot write");
}

#[test]
fn an_interrupt_cancels_the_call() {
    let user = User::new();
    let line = format!("start --build 'echo $$; exec sleep 600' {APP}");
    let mut client = user.command(&line).spawn().unwrap();
    let build = || user.run("logs").out.trim().parse::<i32>().ok();
    eventually("the build runs", || build().is_some());
    let build = build().unwrap();
    assert!(is_alive(build));
    signal(client.id() as i32, libc::SIGINT);
    client.wait().unwrap();
    eventually("the build is ended", || !is_alive(build));
    eventually("the session is stopped", || user.ok("sessions").contains("stopped"));
}

#[test]
fn what_needs_no_app_starts_no_daemon() {
    let user = User::new();
    assert_eq!(user.json("sessions")["result"]["sessions"], json!([]));
    user.run("screenshot").fails(1, "no_session");
    user.run("logs -f").fails(1, "no_session");
    user.run("").fails(2, "Examples:");
    assert!(user.ok("env").contains(&format!("GLASS_DAEMON_DIR={}", user.base().display())));
    Ran::of(user.command("doctor").env("GLASS_SH", "/no/sh")).fails(1, "/no/sh");
    user.shell("source <(glass completions bash); complete -p glass").ok();
    assert!(user.ok("completions zsh").contains("--stability-region"));
    assert!(user.ok("shutdown").contains("not_running"));
    assert!(!user.daemon_folder().exists());
}
