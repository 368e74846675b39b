//! `glass explore`, and the tests that it writes.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Ran, User};

const FRAGILE: &str = r#"--avoid 'button "Explode"' -- /usr/bin/python3 fragile.py"#;
const SHORTEST: [&str; 2] = [r#"check checkbox "Fast""#, r#"click button "Apply""#];

fn user_with(files: &[(&str, &str)]) -> User {
    let (user, app) = (User::new(), include_str!("../../../../tests/apps/fragile.py"));
    for (name, text) in [("fragile.py", app)].iter().chain(files) {
        fs::write(user.folder.join(name), text).unwrap();
    }
    user
}

/// The one bug that an exploration finds, which has to repeat.
#[track_caller]
fn only_bug(user: &User, flags: &str) -> Value {
    let ran = user.run(&format!("--json explore {flags}"));
    let found: Value = serde_json::from_str(&ran.out).unwrap();
    let bugs = found["result"]["bugs"].as_array().unwrap_or_else(|| panic!("{ran:?}"));
    assert!(ran.code == Some(1) && bugs.len() == 1 && bugs[0]["repeats"] == true, "{ran:?}");
    bugs[0].clone()
}

#[test]
fn a_crash_behind_a_password_becomes_a_flow_that_fails_until_it_is_fixed() {
    let login = "version: 1\nvars: {word: }\nsteps:\n- fill: [textbox, '${word}']\n- key: Return\n";
    let user = user_with(&[("bug", "crash"), ("password", "sesame"), ("login.yaml", login)]);
    let flags = "--steps 6 --after login.yaml --var word=sesame --path bug.yaml";
    let bug = only_bug(&user, &format!("{flags} {FRAGILE}"));
    assert_eq!((&bug["kind"], &bug["steps"]), (&json!("crash"), &json!(SHORTEST)));
    let flow = fs::read_to_string(user.folder.join("bug.yaml")).unwrap();
    assert!(!flow.contains("sesame") && !flow.contains("accessibility tree"), "{flow}");

    user.run("run bug.yaml --var PASSWORD=sesame").fails(1, "SIGABRT");
    fs::write(user.folder.join("bug"), "").unwrap();
    user.ok("run bug.yaml --var PASSWORD=sesame");
}

#[test]
fn a_crash_from_a_timer_is_blamed_on_its_step_and_its_flow_waits_for_it() {
    let user = user_with(&[("bug", "late")]);
    let bug = only_bug(&user, &format!("--steps 6 --path bug.yaml {FRAGILE}"));
    assert_eq!((&bug["kind"], &bug["steps"]), (&json!("crash"), &json!(SHORTEST)));
    user.run("run bug.yaml").fails(1, "SIGABRT");
    fs::write(user.folder.join("bug"), "").unwrap();
    user.ok("run bug.yaml");
}

#[test]
fn a_bug_that_only_reading_the_tree_shows_gets_a_flow_that_reads_it() {
    let user = user_with(&[("bug", "reading")]);
    let bug = only_bug(&user, &format!("--steps 6 --path bug.yaml {FRAGILE}"));
    assert_eq!((&bug["kind"], &bug["steps"]), (&json!("critical"), &json!(SHORTEST)));
    assert!(bug["details"].to_string().contains("only when the accessibility tree"), "{bug}");
    user.run("run bug.yaml").fails(1, "asked for its label");
    fs::write(user.folder.join("bug"), "").unwrap();
    user.ok("run bug.yaml");
}

#[test]
fn a_broken_invariant_is_a_bug_and_ends_its_test() {
    let user = user_with(&[("bug", "invariant")]);
    let bug = only_bug(&user, &format!(r#"--steps 6 --always 'text "Ready"' {FRAGILE}"#));
    assert_eq!((&bug["kind"], &bug["steps"]), (&json!("invariant"), &json!(SHORTEST)));
    assert!(bug["test"].as_str().unwrap().lines().last().unwrap().contains("Ready"), "{bug}");
}

#[test]
fn a_hang_is_a_bug() {
    let user = user_with(&[("bug", "hang")]);
    let avoid = r#"--avoid '"Quiet"' --avoid '"Erase"'"#;
    let bug = only_bug(&user, &format!("--steps 3 {avoid} {FRAGILE}"));
    assert_eq!((&bug["kind"], &bug["steps"]), (&json!("hang"), &json!(SHORTEST)));
}

#[test]
fn a_sound_app_has_no_bug_and_changes_none_of_the_user_s_files() {
    let user = user_with(&[("bug", ""), ("precious", "kept")]);
    let (own, other) = (user.folder.join("precious"), user.base().join("other"));
    fs::write(&other, "kept").unwrap();
    let (own, other) = (own.display(), other.display());
    let flags = format!("--jobs 2 --steps 10 --writable {other} --env 'PRECIOUS=- {own} {other}'");
    let report = user.ok(&format!("explore {flags} {FRAGILE}"));
    assert!(report.starts_with("0 bugs in 10 steps with seed 0; used 4 of 5 controls"), "{report}");
    assert!(report.contains(r#"avoided: button "Explode""#), "{report}");
    assert_eq!(user.shell(&format!("cat {own} {other}")).ok(), "keptkept");
}

#[test]
fn an_app_with_no_tree_is_worked_by_the_text_in_its_pixels() {
    let app = "import tkinter as tk\n\
        tk.Button(text='Divide', font=('Sans', 16), command=lambda: 1 / 0).pack(padx=60, pady=60)\n\
        tk.mainloop()";
    let bug = only_bug(&user_with(&[("tk.py", app)]), "--steps 2 -- /usr/bin/python3 tk.py");
    assert_eq!(bug["message"], "ZeroDivisionError: division by zero");
    assert_eq!(bug["steps"], json!([r#"click ocr="Divide""#]));
}

#[test]
fn a_word_that_the_pixels_show_twice_is_singled_out_and_a_menu_is_read_apart() {
    let app = "import tkinter as tk\n\
        root = tk.Tk()\n\
        root.option_add('*font', 'Sans 16')\n\
        menu = tk.Menu(tearoff=0, bg='white', bd=0)\n\
        menu.add_command(label='Divide', command=lambda: 1 / 0)\n\
        text = tk.Label(text='press Open to see all that there is', bg='white')\n\
        post = lambda: menu.tk_popup(text.winfo_rootx() + 270, text.winfo_rooty() - 2)\n\
        bar = tk.Label(text='Save Open Print')\n\
        bar.bind('<ButtonRelease>', lambda at: abs(2 * at.x - bar.winfo_width()) < 40 and post())\n\
        bar.pack(pady=30), text.pack(padx=30, pady=30)\n\
        tk.mainloop()";
    let flags = r#"--steps 2 --avoid '"Save"' --avoid '"Print"' --avoid '"press"'"#;
    let bug =
        only_bug(&user_with(&[("tk.py", app)]), &format!("{flags} -- /usr/bin/python3 tk.py"));
    assert_eq!(bug["steps"], json!([r#"click ocr="Open" [nth=0]"#, r#"click ocr="Divide""#]));
}

#[test]
fn one_mistake_is_one_bug_and_what_is_out_of_reach_is_no_failure() {
    let user = user_with(&[("twice.py", include_str!("../../../../tests/apps/twice_qt.py"))]);
    let ran = user.run("--json explore --steps 12 -- /usr/bin/python3 twice.py");
    let found: Value = serde_json::from_str(&ran.out).unwrap();
    let bugs = found["result"]["bugs"].as_array().unwrap_or_else(|| panic!("{ran:?}"));
    let mut bugs: Vec<_> = bugs.iter().map(|it| (it["kind"].as_str(), &it["steps"])).collect();
    bugs.sort_by_key(|bug| bug.0);
    let (add, check) = (json!([r#"click button "Add""#]), json!([r#"click button "Check""#]));
    assert_eq!(bugs, [(Some("crash"), &add), (Some("critical"), &check)], "{ran:?}");
    assert!(ran.out.contains("no row either") && !ran.out.contains("failed"), "{ran:?}");
}

#[test]
fn a_dialog_that_answers_no_with_its_exit_code_has_not_crashed() {
    let report = User::new().ok(r#"explore --steps 1 --avoid '"OK"' -- zenity --question --ok-label OK --cancel-label Cancel"#);
    assert!(report.starts_with("0 bugs in 1 step"), "{report}");
}

#[test]
fn a_page_reaches_its_own_server_and_no_other() {
    let servers = "from http.server import *\nimport threading\n\
        own, other = (ThreadingHTTPServer(('127.0.0.1', 0), SimpleHTTPRequestHandler) for _ in 'ab')\n\
        threading.Thread(target=other.serve_forever).start()\n\
        print(f'http://127.0.0.1:{own.server_port}/page.html#{other.server_port}', flush=True)\n\
        own.serve_forever()";
    let page = r#"<script>
        function ask(method, url) {
            const request = new XMLHttpRequest();
            try { request.open(method, url, false); request.send("a") } catch {}
            return request.status;
        }
        const other = `http://127.0.0.1:${location.hash.slice(1)}/secret`;
        </script><button onclick="ask('GET', other); throw Error([ask('GET', 'bug'), ask('POST', 'bug')])">Go</button>"#;
    let user = user_with(&[("bug", ""), ("servers.py", servers), ("page.html", page)]);
    let mut command = user.program("/usr/bin/python3", "servers.py");
    let mut server = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let url = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let ran = user.run(&format!("explore --steps 2 '{url}'"));
    server.kill().unwrap();
    let heard = String::from_utf8(server.wait_with_output().unwrap().stderr).unwrap();
    ran.fails(1, "Uncaught Error: 200,501");
    assert!(heard.contains("GET /page.html") && !heard.contains("secret"), "{heard}");
}

#[test]
fn what_could_do_harm_and_bad_options_are_refused_before_any_launch() {
    let user = User::new();
    for (flags, saying) in [
        ("--attach pid:1", "attached"),
        ("--sandbox off -- app", "always strict"),
        ("--profile mine http://localhost:1", "profile"),
        ("http://example.invalid", "loopback"),
        ("--steps 0 -- app", "more than 0 steps"),
        ("--step 5 -- app", "--steps"),
        ("--seconds -1 -- app", "no time"),
        ("--avoid 'button [chekced]' -- app", "checked"),
        ("--always '{visibel: true}' -- app", "visible"),
        ("--after missing.yaml -- app", "missing.yaml"),
        ("--path bug.txt -- app", ".yaml"),
    ] {
        user.run(&format!("explore {flags}")).fails(2, saying);
    }
    Ran::of(user.command("explore -- app").env("GLASS_DISPLAY", ":4242")).fails(2, "GLASS_DISPLAY");
}

#[test]
fn a_control_that_names_the_temporary_copy_is_left_alone() {
    let app = r#"
import os, gi
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
button = Gtk.Button(label="glass-copy-a1b2c3")
button.connect("clicked", lambda _: os.abort())
Gtk.Window(title="Folders", child=button).show_all()
Gtk.main()
"#;
    let report =
        user_with(&[("folders.py", app)]).ok("explore --steps 3 -- /usr/bin/python3 folders.py");
    assert!(report.contains(r#"avoided: button "glass-copy-a1b2c3""#), "{report}");
}
