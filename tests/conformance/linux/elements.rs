//! Finding elements, waiting for them, and what an action reports.

use std::time::Duration;

use glass::{
    AuditLog, Button, ClickMethod, Condition, Delivered, ErrorCode, Launch, Method, Modifier,
    Observe, OutlineLevel, Role, Session, TextMatch,
};
use serde_json::json;

use super::{board, script};
use crate::support::{TIMEOUT, active, assert_says, log, logged, refused};

/// For calls that are meant to time out.
pub const BRIEF: Duration = Duration::from_millis(1500);

pub fn launch(gtk: u8, page: &str) -> Launch {
    script(&format!("controls_gtk{gtk}.py")).args([page])
}

/// A page of the controls app, once its tree can be read.
pub fn controls(gtk: u8, page: &str) -> Session {
    let app = launch(gtk, page).start().run().unwrap();
    app.a11y_snapshot().timeout(TIMEOUT).run().unwrap();
    app
}

#[track_caller]
pub fn press(app: &Session, name: &str) {
    app.get_by_role(Role::Button, name).click().timeout(TIMEOUT).run().unwrap();
    logged(app, &format!("pressed {name};"));
}

#[test]
fn every_outline_line_selects_its_own_element() {
    for gtk in [3, 4] {
        let app = controls(gtk, "form");
        let outline = app.a11y_snapshot().run().unwrap().text;
        assert_says(&outline, &[r#"[label="Title"] [value="draft"]"#, "[disabled]", "[checked]"]);
        assert!(outline.find("Title") < outline.find("Notes"), "not in reading order:\n{outline}");
        for line in outline.lines().map(str::trim) {
            let (id, rest) = line.split_once(' ').unwrap();
            let found = app.locator(rest).elements().run().unwrap();
            assert!(found.iter().any(|element| format!("#{}", element.id.0) == id), "{line}");
        }
    }
}

#[test]
fn a_snapshot_takes_a_level_a_subtree_and_a_cap() {
    let app = controls(3, "flow");
    let at = |level| app.a11y_snapshot().level(level).bounds(false).run().unwrap().text;
    assert_says(at(OutlineLevel::Visible), &["text \"Waiting\"\n"]);
    assert!(!at(OutlineLevel::Interactive).contains("Waiting"));
    assert!(!at(OutlineLevel::Summary).contains("Twin"));
    assert_says(at(OutlineLevel::All), &[r#""As PDF" [hidden]"#]);
    assert_eq!(app.locator("menubar").a11y_snapshot().run().unwrap().text.lines().count(), 3);
    let capped = app.a11y_snapshot().max_nodes(4).run().unwrap();
    assert!(capped.cut > 0);
    assert_says(capped, &["cut at 4 of"]);
}

#[test]
fn locators_chain_count_and_fail_only_when_used() {
    let app = controls(3, "flow");
    let twins = app.get_by_role(Role::Button, "Twin");
    assert_eq!(twins.count().run().unwrap(), 2);
    let each: Vec<_> =
        twins.all().run().unwrap().iter().map(|one| one.element().run().unwrap().id).collect();
    assert_eq!(each, [twins.first(), twins.last()].map(|one| one.element().run().unwrap().id));
    let menus = app.get_by_role(Role::MenuBar, None).get_by_role(Role::MenuItem, None);
    assert_eq!(menus.nth(1).text().run().unwrap(), "Help");
    assert_eq!(app.get_by_text("WAIT").text().run().unwrap(), "Waiting");
    assert_eq!(app.get_by_text(TextMatch::regex("^(Bin|Pad)$")).count().run().unwrap(), 2);
    assert_eq!(app.get_by_text(TextMatch::exact("Wait")).count().run().unwrap(), 0);

    let bad = app.locator("button [nope").first().get_by_text("x");
    assert_says(refused(bad.click().run(), ErrorCode::InvalidInput), &["^", "no input was sent"]);
    let several = refused(twins.click().run(), ErrorCode::Ambiguous);
    assert_eq!(several.app_text().len(), 2);
    let missing = app.locator(r#"button "Prepar""#).click().timeout(BRIEF).run();
    assert_says(refused(missing, ErrorCode::NotFound), &["similar name", "Prepare"]);
    assert!(!log(&app).contains("pressed"));
    app.locator(&several.app_text()[1]).click().run().unwrap();
    logged(&app, "pressed Twin;");
}

#[test]
fn a_click_waits_until_its_target_is_enabled_and_still() {
    let app = controls(3, "flow");
    let error =
        refused(app.locator(r#"button "Send""#).click().timeout(BRIEF).run(), ErrorCode::Timeout);
    assert_eq!(error.delivered(), Some(Delivered::None));
    let start = r#"click button "Send": timed out after 1.5s"#;
    assert_says(
        error,
        &[start, "\n  at tests/conformance/linux/elements.rs:", "\n  matched #", "[disabled]"],
    );

    // The wait holds up no other input.
    std::thread::scope(|scope| {
        scope.spawn(|| press(&app, "Send"));
        press(&app, "Prepare");
    });
    press(&app, "Run");
    press(&app, "Runner");
    assert_eq!(logged(&app, "runner at"), "runner at 300;");
}

#[test]
fn the_pointer_clicks_hovers_and_drags() {
    let app = controls(3, "flow");
    let click = app.get_by_text("Pad").click().button(Button::Middle).count(2);
    let outcome = click.modifiers([Modifier::Ctrl]).run().unwrap();
    assert_eq!(outcome.method, Some(Method::Pointer));
    logged(&app, "pad ctrl+2 2button-press;");
    app.get_by_text("Bin").hover().run().unwrap();
    logged(&app, "over Bin;");
    app.get_by_text("Parcel").drag_to(&app.get_by_text("Bin")).run().unwrap();
    logged(&app, "dropped parcel;");
    let outcome =
        app.get_by_text("Apply").click().method(ClickMethod::Accessibility).run().unwrap();
    assert_eq!(outcome.method, Some(Method::Accessibility));
    logged(&app, "pressed Apply;");
}

#[test]
fn another_window_is_brought_to_the_front() {
    let app = controls(3, "flow");
    press(&app, "Tools");
    active(&app, "Palette");
    assert_says(app.a11y_snapshot().run().unwrap(), &["… also open"]);
    press(&app, "Prepare");
    active(&app, "Controls");
    press(&app, "Close Palette");
}

#[test]
fn an_open_menu_covers_the_window() {
    let app = controls(3, "flow");
    app.get_by_text("Help").expand().run().unwrap();
    let covered = app.get_by_text("Quit").click().timeout(BRIEF).run();
    assert_says(refused(covered, ErrorCode::Timeout), &["covered by an open menu"]);
    app.get_by_text("Help").collapse().run().unwrap();
    let outcome = app.get_by_text("Quit").click().observe(Observe::Changes).run().unwrap();
    assert_eq!(outcome.method, Some(Method::Pointer));
    logged(&app, "pressed Quit;");
}

#[test]
fn each_condition_holds_only_when_it_should() {
    use Condition::*;
    let (form, lists) = (controls(3, "form"), controls(3, "lists"));
    lists.get_by_text("Europe").expand().run().unwrap();
    for (app, yes, no, condition, opposite) in [
        (&form, r#""Wrap""#, r#""Nothing""#, Appears, Some(Disappears)),
        (&form, r#""Wrap""#, r#"[label="Locked"]"#, Enabled, Some(Disabled)),
        (&form, r#""Small""#, r#""Large""#, Checked, Some(Unchecked)),
        (&form, r#"[label="Title"]"#, r#""Wrap""#, Focused, None),
        (&lists, r#"tab "General""#, r#"tab "Advanced""#, Selected, Some(Unselected)),
        (&lists, r#""Europe""#, r#""Details""#, Expanded, Some(Collapsed)),
        (&lists, r#""Dial 0""#, r#""Dial 29""#, Visible, None),
        (&lists, r#""Dial 29""#, r#"button "Nothing""#, Appears, Some(Hidden)),
    ] {
        let waits = [(yes, condition, true), (no, condition, false)].into_iter();
        for (target, condition, holds) in
            waits.chain(opposite.into_iter().flat_map(|c| [(no, c, true), (yes, c, false)]))
        {
            let max_wait = if holds { TIMEOUT } else { Duration::ZERO };
            let found =
                app.locator(target).wait_for(condition).optional().timeout(max_wait).run().unwrap();
            assert_eq!(found.matched, holds, "{target} {condition:?}: {found:?}");
            assert_eq!(found.last_seen.is_empty(), holds);
        }
    }
    let title = |part: &str| form.get_by_label("Title").wait_for(Appears).value_contains(part);
    assert!(title("raf").run().unwrap().matched);
    assert!(!title("final").optional().timeout(Duration::ZERO).run().unwrap().matched);
}

#[test]
fn actions_and_batches_report_outline_lines() {
    let app = controls(3, "flow");
    press(&app, "Prepare");
    let send = app.get_by_role(Role::Button, "Send").click().observe(Observe::Changes);
    let changes = send.run().unwrap().changes.unwrap();
    assert_says(&changes, &[r#"text "Sent""#, "stdout: pressed Send;"]);
    assert_eq!(changes.bbox, None);

    let actions = json!([
        {"action": "click_element", "target": "button 'Vanish'"},
        {"action": "wait_for_element", "name": "vanish", "role": "button", "condition": "disappears"},
        {"action": "act", "op": "read", "target": "text ~'sen'"},
    ]);
    let reply =
        app.call("do", json!({"actions": actions, "then": {"snapshot": {"target": "menubar"}}}));
    let reply = reply.run().unwrap();
    assert!(reply.result["snapshot"]["revision"].is_u64());
    assert_says(
        reply.app_text.unwrap(),
        &["- #", r#"button "Vanish""#, "\nSent\n", r#"menuitem "Help""#],
    );
    let outcome = app.key("shift").observe(Observe::Snapshot).run().unwrap();
    assert_says(outcome.snapshot.unwrap(), &[r#"window "Controls""#]);
}

#[test]
fn pictures_know_about_elements() {
    let app = controls(3, "flow");
    let bin = app.get_by_text("Bin");
    let element = bin.element().run().unwrap();
    let bounds = element.bounds.unwrap();
    let picture = bin.screenshot().run().unwrap();
    assert_eq!((picture.origin, picture.size()), (bounds.origin(), bounds.size()));

    app.wait_stable().run().unwrap();
    app.baseline_save("plain").run().unwrap();
    let plain = app.screenshot().run().unwrap();
    let marked = |frame: &glass::Frame| frame.diff(&plain, &Default::default()).unwrap().bbox;
    let marks = app.a11y_marks().run().unwrap();
    assert!(marks.elements.iter().any(|marked| marked.id == element.id));
    assert!(marked(&marks.screenshot).is_some());
    let boxed = marked(&bin.highlight().run().unwrap().screenshot.unwrap()).unwrap();
    assert!(boxed.contains(bounds.center()) && boxed.width < bounds.width * 3, "{boxed}");
    assert_eq!(app.diff("plain").run().unwrap().changed_pixels, 0);

    app.get_by_text("Vanish").focus().run().unwrap();
    press(&app, "Prepare");
    assert!(app.get_by_text("Send").wait_for(Condition::Enabled).run().unwrap().matched);
    app.wait_stable().run().unwrap();
    let under = app.diff("plain").run().unwrap().elements;
    assert!(under.iter().any(|element| element.name == "Send"), "{under:?}");
}

#[test]
fn an_app_without_a_tree_says_why_and_keeps_its_pixels() {
    let off = launch(3, "flow").a11y(false);
    for (launch, cause) in [(board(), "uses Tk"), (off, "a11y off")] {
        let app = launch.start().run().unwrap();
        assert_says(refused(app.a11y_snapshot().run(), ErrorCode::NoAccessibility), &[cause]);
        refused(app.locator("button").click().run(), ErrorCode::NoAccessibility);
        let outcome = app.click(30, 50).observe(Observe::Snapshot).run().unwrap();
        assert!(outcome.snapshot.is_none() && outcome.changes.is_some());
        app.screenshot().run().unwrap();
    }
}

#[test]
fn a_frozen_app_is_not_responding_and_keeps_its_pixels() {
    let app = controls(3, "flow");
    press(&app, "Hang");
    logged(&app, "hanging;");
    let error = refused(app.get_by_text("Apply").click().timeout(BRIEF).run(), ErrorCode::Timeout);
    assert_says(error, &["not responding", "no input was sent"]);
    let wait = app
        .get_by_text("Apply")
        .wait_for(Condition::Disappears)
        .optional()
        .timeout(BRIEF)
        .run()
        .unwrap();
    assert!(!wait.matched);
    assert_says(wait.last_seen.concat(), &["not responding"]);
    assert!(app.click(5, 5).observe(Observe::Changes).run().unwrap().not_responding);
    app.screenshot().run().unwrap();
}

#[test]
fn the_audit_log_has_targets_but_no_password_and_no_read() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("audit.jsonl");
    let app = launch(3, "form").audit_log(AuditLog::open(&path).unwrap()).start().run().unwrap();
    let secret = app.get_by_label("Secret");
    app.get_by_label("Title").fill("public").timeout(TIMEOUT).run().unwrap();
    assert!(secret.fill("hunter2").run().unwrap().unverified);
    secret.type_text("hunter3").run().unwrap();
    logged(&app, "secret='hunter2hunter3';");
    refused(secret.text().run(), ErrorCode::Unsupported);
    app.get_by_label("Secrit").fill("hunter4").timeout(BRIEF).run().unwrap_err();
    app.call("act", json!({"op": "read", "target": "[label='Title']"})).run().unwrap();
    assert!(!app.a11y_snapshot().level(OutlineLevel::All).run().unwrap().text.contains("hunter"));

    let text = std::fs::read_to_string(path).unwrap();
    let records: Vec<serde_json::Value> = text.lines().map(|line| line.parse().unwrap()).collect();
    let actions: Vec<_> = records.iter().map(|record| record["action"].as_str().unwrap()).collect();
    assert_eq!(actions, ["launch", "set_value", "set_value", "type", "set_value"]);
    assert_eq!(records[2]["target"], r#"[label="Secret"]"#);
    assert_says(&records[1]["content"], &["sha256"]);
    assert_eq!((text.matches("sha256").count(), text.contains("hunter")), (1, false), "{text}");
}
