//! `glass run` and `glass find`.

use std::fs;

use crate::support::{Ran, User};

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/flows");

/// A user with `steps` on the test's app in `flow.yaml`, from line 4 on.
fn user_with(launch: &str, steps: &str) -> User {
    let user = User::new();
    let flow = format!("version: 1\nlaunch: {launch}\nsteps:\n{steps}");
    fs::write(user.folder.join("flow.yaml"), flow).unwrap();
    user
}

/// What an XML parser finds in `report.xml`: the totals, and the text of each failure.
fn report(user: &User) -> String {
    let script = "import xml.etree.ElementTree as x; r = x.parse('report.xml').getroot()\n\
        print(*map(r.get, ['tests', 'failures', 'errors', 'skipped']))\n\
        print(*[f.text for f in r.iter('failure')])";
    Ran::of(user.program("/usr/bin/python3", "-c").arg(script)).ok()
}

#[test]
fn the_examples_pass_from_any_folder_with_no_daemon() {
    let user = User::new();
    let files = fs::read_dir(EXAMPLES).unwrap().map(|entry| entry.unwrap().path());
    let out = Ran::of(user.command("run --var bill=50 --var each=55.00").args(files)).ok();
    assert!(out.contains("2 of 2 runs passed"), "{out}");
    assert!(!user.daemon_folder().exists() && !user.folder.join("glass-results").exists());
}

#[test]
fn a_failed_step_names_its_line_and_keeps_evidence() {
    let steps = "- fill: [textbox, '${text}']\n- key: Return\n- expect: {log: 'entered ${text}'}\n\
        - wait: {target: dialog, timeout_ms: 1}\n- click: button\n";
    let noise = r#"printf "\001]]><&\357\277\277\n"; exec /usr/bin/python3 app.py"#;
    let user = user_with(&format!("[sh, -c, '{noise}']"), steps);
    let ran = user.run(r#"run flow.yaml --var 'text=007 "$(x)' --junit report.xml"#);
    ran.fails(1, "flow.yaml:7:3: timeout: the wait did not match");
    let evidence = user.folder.join("glass-results/flow");
    assert!(evidence.join("screenshot.png").is_file());
    assert!(
        fs::read_to_string(evidence.join("logs.txt")).unwrap().contains("entered 007 \"$(x)\n")
    );
    let report = report(&user);
    assert!(report.starts_with("7 1 0 2\n") && report.contains("]]><&\\uffff"), "{report}");
}

#[test]
fn conditions_loops_and_sub_flows_run_and_start_from_a_line() {
    let steps = "- if: dialog\n  then: [click: button \"Quit\"]\n  else: [check: checkbox]\n\
        - for_each: [Ada, Bo]\n  steps:\n  - {flow: enter.yaml, with: {text: '${item}'}}\n\
        - if: {target: checkbox, checked: true}\n  then: [expect: {log: entered Bo}]\n";
    let user = user_with("[/usr/bin/python3, app.py]", steps);
    let enter = "version: 1\nvars: {text: }\nsteps:\n- fill: [textbox, '${text}']\n- key: Return\n\
        - expect: {log: 'entered ${text}'}";
    fs::write(user.folder.join("enter.yaml"), enter).unwrap();
    let words = |line: &str| {
        let steps = user.ok(line);
        Vec::from_iter(steps.lines().filter_map(|it| it.strip_prefix("  ")?.split(' ').next()))
            .join(" ")
    };
    assert_eq!(words("run flow.yaml"), "ok ok skip ok ok ok ok ok ok ok ok ok");
    assert_eq!(words("run flow.yaml --from 7"), "ok skip skip skip ok ok ok ok ok ok ok skip");
    assert!(!user.folder.join("glass-results").exists());
    user.run("run flow.yaml --from 2").fails(2, "no step begins");

    fs::write(user.folder.join("enter.yaml"), enter.replace("{log: 'e", "{timeout_ms: 1, log: 'x"))
        .unwrap();
    user.run("run flow.yaml").fails(1, "enter.yaml:6:3: timeout");
}

#[test]
fn a_folder_runs_side_by_side_into_one_report() {
    let user = User::new();
    fs::create_dir(user.folder.join("flows")).unwrap();
    // Each app waits for the other, so neither starts unless both do.
    for (name, other, tags, step) in [
        ("good", "bad", "smoke", "expect: checkbox"),
        (
            "bad",
            "good",
            "[smoke, slow]",
            "expect: {target: dialog, timeout_ms: 1, soft: true, message: <b>}",
        ),
        ("other", "none", "nightly", "restart"),
    ] {
        let script = format!(
            "touch {name}; until test -e {other}; do sleep 0.05; done; exec /usr/bin/python3 app.py"
        );
        let flow = format!(
            "version: 1\ntags: {tags}\nlaunch: {{run: [sh, -c, '{script}'], cwd: ..}}\nsteps:\n- {step}\n- check: checkbox"
        );
        fs::write(user.folder.join(format!("flows/{name}.yaml")), flow).unwrap();
    }
    fs::write(user.folder.join("flows/data.json"), "[1]").unwrap();
    user.run("run flows --tag smok").fails(2, "did you mean");
    user.run("run flows --tag smoke --jobs 2 --report").fails(1, "bad.yaml:5:3: ");
    let page = fs::read_to_string(user.folder.join("glass-results/index.html")).unwrap();
    assert!(
        page.contains("1 failed") && page.contains("1 passed") && page.contains("&lt;b>"),
        "{page}"
    );
    let links: Vec<_> =
        page.split("<a href=\"").skip(1).filter_map(|it| it.split('"').next()).collect();
    assert!(links.iter().all(|link| user.folder.join("glass-results").join(link).is_file()));
    assert_eq!(links.iter().filter(|link| link.ends_with("trace.html")).count(), 2, "{links:?}");
    assert!(
        links.iter().any(|link| link.starts_with("bad/") && link.ends_with("video.webm")),
        "{links:?}"
    );

    user.ok("run flows --tag smoke --skip-tag slow");
    assert!(
        !fs::read_to_string(user.folder.join("glass-results/index.html"))
            .unwrap()
            .contains("1 failed")
    );
}

#[test]
fn a_bad_flow_launches_nothing() {
    let user = user_with("{run: 'true', build: touch built}", "- key: a\n- key: nokey\n- clik: b");
    user.run("run flow.yaml --junit report.xml").fails(2, "flow.yaml:5:8: ");
    assert!(report(&user).starts_with("1 0 1 0\n"));
    assert_eq!(user.json("run --check flow.yaml")["error"]["faults"][1]["line"], 6);
    user.run("run nothing.yaml").fails(2, "cannot read");

    let user = user_with("{run: 'true', build: touch built}", "- key: a");
    assert_eq!(user.ok("run --check flow.yaml"), "ok flow.yaml: 1 step\n");
    user.run("run flow.yaml --var nmae=Ada").fails(2, "no flow has such a variable");
    user.run("run flow.yaml --junit flow.yaml").fails(2, "would write XML over");
    user.ok("run --check flow.yaml");
    assert!(!user.folder.join("built").exists());
}

#[test]
fn repeating_finds_the_flaky_step() {
    let every_other = "rm seen || { touch seen; echo lucky; }; exec /usr/bin/python3 app.py";
    let steps = "- check: checkbox\n- expect: {log: lucky, timeout_ms: 1}\n- uncheck: checkbox";
    let user = user_with(&format!("[sh, -c, '{every_other}']"), steps);
    let result = &user.json("run flow.yaml --repeat 2")["result"];
    let steps = result["flows"][0]["steps"].as_array().unwrap();
    let rates: Vec<_> = steps.iter().map(|it| format!("{}/{}", it["passed"], it["ran"])).collect();
    assert_eq!(rates, ["2/2", "2/2", "1/2", "1/1", "1/1"], "{result}");
    assert_eq!(result["passed"], false);
}

#[test]
fn a_crash_fails_a_flow_unless_it_is_expected() {
    let launch = "[sh, -c, '/usr/bin/python3 app.py; exit 3']";
    let quit = "- click: button \"Quit\"\n- wait_for_log: never\n";
    user_with(launch, quit).run("run flow.yaml").fails(1, "app_exited");
    let quit = "- click: button \"Quit\"\n";
    user_with(launch, quit).run("run flow.yaml").fails(1, "exit code 3");
    user_with(launch, &format!("{quit}- expect: {{exit: 3}}")).ok("run flow.yaml");
}

#[test]
fn an_exception_or_a_crash_while_closing_fails_a_flow() {
    let app = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/apps/faulty.py");
    let user = |code: &str, more: &str| {
        user_with(
            &format!("[/usr/bin/python3, '{app}', {code}]"),
            &format!("- click: button\n{more}"),
        )
    };
    user("'', 'segfault()'", "").run("run flow.yaml").fails(1, "SIGSEGV while it was closing");
    user("'1 / 0'", "").run("run flow.yaml").fails(1, "ZeroDivisionError");
    user("'1 / 0'", "- expect: {log: ZeroDivisionError}").ok("run flow.yaml");
}

#[test]
fn find_succeeds_only_without_doubt() {
    let user = User::new();
    user.start("--interaction human");
    let found = user.ok("find the name field");
    assert!(found.starts_with("exact ") && found.contains(r#"1.00 textbox "Name" ("#), "{found}");
    user.run("find name --role button").fails(1, "none");
}
