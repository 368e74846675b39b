//! `glass trace` and `glass export-test`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::{Ran, User, eventually, is_alive, signal};

const CALCULATOR: &str = include_str!("../../../../examples/tip_calculator.py");
const TOKEN: &str = "a-token-of-this-test-0123456789abcdef";

#[test]
fn a_trace_outlives_a_killed_daemon() {
    let user = User::new();
    user.start("--trace run.jsonl");
    user.ok("fill textbox 'Ada Lovelace'");
    let mut waiting = user.command("wait dialog --timeout-ms 600000");
    let mut waiting = waiting.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    eventually("the wait is in the trace", || user.ok("trace show").contains("unfinished"));
    let daemon = user.daemon();
    signal(daemon, libc::SIGKILL);
    eventually("the daemon is gone", || !is_alive(daemon));
    waiting.wait().unwrap();

    let text = user.ok("trace show run.jsonl");
    assert!(text.contains(r#"fill textbox "Ada Lovelace": ok"#), "{text}");
    assert!(text.contains("wait_for_element dialog") && text.contains("unfinished"), "{text}");
    assert!(user.ok("trace show run.jsonl --step 2").contains("outline after:"));
    assert!(user.ok("trace view run.jsonl").ends_with("/run.html\n"));
    user.ok("trace view run.jsonl -o run.gif");
    assert!(fs::read(user.folder.join("run.gif")).unwrap().starts_with(b"GIF89a"));
    user.run("trace view run.jsonl -o run.mp4").fails(1, "end it in .html");
    user.run("trace show app.py").fails(1, "no trace");
}

#[test]
fn a_trace_is_turned_on_and_off_in_a_running_session() {
    let user = User::new();
    user.start("");
    user.run("trace show").fails(1, "has no trace");
    for line in ["trace start", "key F1", "trace stop", "key F2", "trace view"] {
        user.ok(line);
    }
    let text = user.ok("trace show trace.jsonl");
    assert!(text.contains("F1") && !text.contains("F2"), "{text}");
    assert!(user.folder.join("trace.html").is_file());
}

#[test]
fn an_exported_flow_and_script_pass_on_the_app_and_fail_on_its_bug() {
    let user = User::new();
    let fixed = CALCULATOR.replace("bill / people + tip", "(bill + tip) / people");
    fs::write(user.folder.join("app.py"), fixed).unwrap();
    user.start("");
    let explore = r##"
        glass fill textbox $'\'${x} "#\\ \xe2\x80\xae: [a]'
        glass click button
        glass fill textbox 80
        glass fill 'spinbutton [nth=0]' 10
        glass fill 'spinbutton [nth=1]' 2
        glass click "$(glass snapshot button | cut -d' ' -f1)"
        glass export-test --path tests/tip.yaml
        glass export-test curl > tip.sh
        glass stop
    "##;
    user.shell(explore).ok();
    let flow = fs::read_to_string(user.folder.join("tests/tip.yaml")).unwrap();
    assert!(
        flow.contains("cwd: '..'") && flow.contains(r#"click: 'button "Calculate"'"#),
        "{flow}"
    );

    let mut serve = user.command("--json serve --addr 127.0.0.1:0");
    let mut server = serve.env("GLASS_TOKEN", TOKEN).stdout(Stdio::piped()).spawn().unwrap();
    let mut greeting = String::new();
    BufReader::new(server.stdout.as_mut().unwrap()).read_line(&mut greeting).unwrap();
    let url = greeting.split('"').find(|part| part.starts_with("http://")).unwrap_or_default();
    let settings =
        [("GLASS_TOKEN", TOKEN), ("GLASS_URL", url.trim_end_matches('/')), ("no_proxy", "*")];
    let both =
        || [user.run("run tests/tip.yaml"), Ran::of(user.program("sh", "tip.sh").envs(settings))];
    let on_fixed = both();
    fs::write(user.folder.join("app.py"), CALCULATOR).unwrap();
    let [flow, script] = both();
    server.kill().and_then(|()| server.wait()).unwrap();

    on_fixed.into_iter().for_each(|ran| drop(ran.ok()));
    flow.fails(1, "Each pays 48.00");
    script.fails(22, "Each pays 48.00");
    assert!(user.ok("trace show glass-results/tip/trace.jsonl").contains("FAILED"));
}
