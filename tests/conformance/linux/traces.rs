//! Recording a trace, and its page in a real browser.

use std::path::Path;
use std::time::Duration;

use glass::{ErrorCode, Launch, Session, Trace};
use serde_json::{Value, json};

use super::{PYTHON, board, script};
use crate::support::{APPS, TIMEOUT, logged, refused};

const STORED: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/src/record/trace/samples/format-1.jsonl");

/// The records of one kind in a trace's file.
fn records(file: &Path, kind: &str) -> Vec<Value> {
    let text = std::fs::read_to_string(file).unwrap();
    text.lines()
        .filter_map(|line| serde_json::from_str::<Value>(line).unwrap().get(kind).cloned())
        .collect()
}

fn step(file: &Path, number: u64) -> Value {
    records(file, "step").into_iter().rfind(|step| step["number"] == number).unwrap()
}

#[test]
fn each_step_has_its_arguments_result_changes_log_and_frames() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("run.jsonl");
    let app = script("controls_gtk3.py").arg("flow").trace(&file).start().run().unwrap();
    let vanish = app.locator(r#"button "Vanish""#);
    let place = vanish.element().timeout(TIMEOUT).run().unwrap().bounds.unwrap();
    vanish.click().run().unwrap();
    refused(vanish.click().timeout(Duration::ZERO).run(), ErrorCode::NotFound);
    assert!(!app.wait_for_log("never").optional().timeout(Duration::ZERO).run().unwrap().matched);
    app.batch().step(app.key("F7")).step(app.key("F8")).run().unwrap();
    let shown = app.screenshot().run().unwrap();

    let click = step(&file, 2);
    assert_eq!(click["args"], json!({"target": "button \"Vanish\""}));
    assert_eq!(
        (&click["result"]["ok"], &click["pointer"]),
        (&json!(true), &json!([place.center()]))
    );
    assert_eq!(click["logs"], json!(["stdout: pressed Vanish;"]));
    assert!(click["changes"].to_string().contains(r#"button \"Vanish\""#), "{click}");
    assert_ne!(click["before"]["frame"], click["after"]["frame"]);
    assert_eq!(step(&file, 3)["result"]["code"], "not_found");
    assert_eq!(step(&file, 4)["result"]["code"], "unmatched");
    assert_eq!(step(&file, 6)["args"], json!({"chord": "F8"}));

    let trace = app.stop_trace().run().unwrap();
    app.key("F9").run().unwrap();
    assert_eq!(app.trace().run().unwrap().len(), 6);
    assert_eq!(trace.frame(6).unwrap().unwrap().size(), shown.size());
    assert!(trace.step(2).unwrap().contains("outline after:\n    #"));
    refused(trace.step(7), ErrorCode::NotFound);
}

#[test]
fn equal_frames_are_stored_once_and_are_the_window_s_pixels() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("run.jsonl");
    let app = board().start().run().unwrap();
    app.wait_stable().timeout(TIMEOUT).run().unwrap();
    app.start_trace(&file).run().unwrap();
    (0..3).for_each(|_| drop(app.key("End").run().unwrap()));
    assert_eq!(records(&file, "frame").len(), 1);
    let frame = Trace::open(&file).unwrap().frame(3).unwrap().unwrap();
    assert_eq!(frame, *app.screenshot().run().unwrap());
}

#[test]
fn typed_text_is_kept_whole_if_the_app_showed_it_and_a_password_never() {
    let folder = tempfile::tempdir().unwrap();
    for (mode, is_kept) in [("redacted", true), ("full", true), ("none", false)] {
        let file = folder.path().join(format!("{mode}.jsonl"));
        let launch = script("login.py").inherit_env([("GLASS_AUDIT_CONTENT", mode)]);
        let app = launch.trace(&file).start().run().unwrap();
        app.locator(r#"[label="User"]"#).fill("Augusta Ada").timeout(TIMEOUT).run().unwrap();
        app.type_text(" King").run().unwrap();
        app.key("Tab").run().unwrap();
        app.type_text("hunter\"2\n").run().unwrap();
        logged(&app, "trying");
        app.close().run().unwrap();

        let text = [json!(records(&file, "step")), json!(records(&file, "outline"))]
            .map(|it| it.to_string())
            .concat();
        assert!(!text.contains("hunter") && text.contains(" with •••"), "{text}");
        assert_eq!((text.contains("Augusta"), text.contains("sha256")), (is_kept, false), "{text}");
        for (number, typed) in [(2, "Augusta Ada"), (3, " King")] {
            assert_eq!(step(&file, number)["content"]["text"].as_str(), is_kept.then_some(typed));
        }
    }
}

#[test]
fn nothing_of_a_password_that_no_tree_tells_of_is_in_errors_or_evidence() {
    let form = "import tkinter as t; e = t.Entry(show='*'); e.pack(); e.focus()\n\
        e.bind('<Return>', lambda _: print('trying', e.get())); e.mainloop()";
    let folder = tempfile::tempdir().unwrap();
    let audit = glass::AuditLog::open(folder.path().join("audit.jsonl")).unwrap();
    let launch = Launch::new(PYTHON).args(["-c", form]).evidence(folder.path()).audit_log(audit);
    let app = launch.start().run().unwrap();
    app.type_text("hunter2x\n").run().unwrap();
    logged(&app, "trying hunter2x");
    let failed = app.expect().log("welcome, hunter2x").timeout(Duration::ZERO).run();
    let error = refused(failed, ErrorCode::Timeout).to_string();
    assert!(error.contains("trying •••") && !error.contains("hunter"), "{error}");

    assert_eq!(step(&folder.path().join("trace.jsonl"), 2)["content"], json!({"secret": true}));
    for name in ["audit.jsonl", "failure.txt", "logs.txt", "trace.html", "trace.jsonl"] {
        let text = std::fs::read_to_string(folder.path().join(name)).unwrap();
        assert!(!text.contains("hunter") && !text.contains("\"sha256\""), "{name}: {text}");
    }
}

#[test]
fn past_its_limit_a_trace_keeps_the_newest_steps() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("run.jsonl");
    let settings = [("GLASS_TRACE_MAX_MB", "1"), ("GLASS_AUDIT_CONTENT", "full")];
    let app = board().inherit_env(settings).trace(&file).start().run().unwrap();
    for _ in 0..14 {
        app.clipboard_set("x".repeat(100_000)).run().unwrap();
        assert!(file.metadata().unwrap().len() <= 1 << 20);
    }
    let trace = Trace::open(&file).unwrap();
    assert!(trace.to_string().contains("steps were dropped") && trace.step(1).is_err(), "{trace}");
    assert!(trace.len() > 3 && trace.frame(15).unwrap().is_some(), "{trace}");
}

#[test]
fn a_file_that_is_no_trace_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("data.jsonl");
    std::fs::write(&file, "{\"mine\":1}\n").unwrap();
    refused(board().trace(&file).prepare(), ErrorCode::InvalidInput);
    assert_eq!(std::fs::read_to_string(&file).unwrap(), "{\"mine\":1}\n");
    refused(board().trace(folder.path().join("run.html")).prepare(), ErrorCode::InvalidInput);
    for name in ["data.jsonl", "index.html", "notes.gif"] {
        let file = folder.path().join(name);
        std::fs::write(&file, "{\"mine\":1}\n").unwrap();
        refused(Trace::open(STORED).unwrap().save(&file), ErrorCode::InvalidInput);
        refused(glass::AuditLog::open(&file), ErrorCode::Denied);
        assert_eq!(std::fs::read_to_string(&file).unwrap(), "{\"mine\":1}\n");
    }
}

#[test]
fn a_test_that_panics_keeps_its_trace() {
    let folder = tempfile::tempdir().unwrap();
    let launch = board().evidence(folder.path());
    let test = std::thread::spawn(|| {
        let app = launch.start().run().unwrap();
        app.click(30, 40).run().unwrap();
        std::panic::resume_unwind(Box::new("a failed assertion"));
    });
    assert!(test.join().is_err());
    let trace = Trace::open(folder.path().join("trace.jsonl")).unwrap();
    assert!(
        trace.to_string().contains("click x=30 y=40: ok") && trace.frame(2).unwrap().is_some(),
        "{trace}"
    );
    assert!(folder.path().join("trace.html").is_file());
}

/// The page of the stored trace, after `change` to that.
fn page(folder: &Path, change: impl FnOnce(String) -> String) -> Session {
    let (file, html) = (folder.join("trace.jsonl"), folder.join("trace.html"));
    std::fs::write(&file, change(std::fs::read_to_string(STORED).unwrap())).unwrap();
    Trace::open(&file).unwrap().save(&html).unwrap();
    Launch::browser(html).cwd(APPS).start().run().unwrap()
}

#[track_caller]
fn shows(page: &Session, selector: &str) {
    page.locator(selector).expect().visible().timeout(TIMEOUT).run().unwrap();
}

#[test]
fn the_page_opens_on_the_failure_and_marks_the_click() {
    let folder = tempfile::tempdir().unwrap();
    let page = page(folder.path(), |trace| trace);
    let click =
        |selector: &str| drop(page.locator(selector).click().timeout(TIMEOUT).run().unwrap());
    shows(&page, r#"text ~"Failed (unmatched)""#);
    click(r#"navigation "Steps" >> button ~"Step 5""#);

    // The mark lies on the pixel of the frame that was clicked.
    let centre = |selector: &str| page.locator(selector).element().run().unwrap().bounds.unwrap();
    let (frame, mark) =
        (centre(r#"img "The window before step 5""#), centre(r#"img ~"Pointer at""#).center());
    let pointer = &step(STORED.as_ref(), 5)["pointer"][0];
    for (shown, clicked) in [(mark.x - frame.x, &pointer["x"]), (mark.y - frame.y, &pointer["y"])] {
        assert!((i64::from(shown) - clicked.as_i64().unwrap()).abs() <= 1, "{mark} in {frame}");
    }
    let pixel = page.screenshot().run().unwrap().pixel(mark.x as u32, mark.y as u32);
    assert_eq!(pixel, Some([0xec, 0x20, 0x80]));

    page.key("Right").run().unwrap();
    shows(&page, r#"img "The window after step 5""#);
    click(r#"tab "Outline""#);
    page.locator(r#"tabpanel >> text ~"Each pays 48.00""#).hover().run().unwrap();
    shows(&page, r#"img ~"Bounds of""#);
    click(r#"tab "Log""#);
    shows(&page, r#"text ~"stdout: bill=80.0""#);
    click(r#"button "Play""#);
    shows(&page, r#"img "The window after step 6""#);

    let corner = || page.screenshot().run().unwrap().pixel(2, 2).unwrap();
    assert_eq!(corner(), [255; 3]);
    click(r#"button ~"light and dark""#);
    assert!(corner().iter().all(|&channel| channel < 64));
    assert_eq!(crate::support::log(&page), "");
}

#[test]
fn text_in_a_trace_stays_text_on_its_page() {
    let folder = tempfile::tempdir().unwrap();
    let markup = "</script><!--<script>document.title='taken'</script><h1>big</h1>";
    let page = page(folder.path(), |trace| {
        trace.replace("Each pays", markup).replace("tip_calculator", markup)
    });
    page.locator(r#"navigation "Steps" >> button ~"Step 5""#)
        .click()
        .timeout(TIMEOUT)
        .run()
        .unwrap();
    assert!(page.locator("tabpanel").text().run().unwrap().contains(markup));
    let count = "document.querySelectorAll('h1, script').length";
    assert_eq!(page.web().evaluate(count).run().unwrap(), 3);
}
