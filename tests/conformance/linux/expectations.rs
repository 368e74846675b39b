//! Expectations, their baselines, and the reports of failures.

use std::fs;
use std::path::Path;
use std::time::Duration;

use glass::{Call, Error, ErrorCode, Exit, Frame, Launch, Locator, Rect, Session, Stream};
use serde_json::json;

use super::{board, script};
use crate::support::{TIMEOUT, logged, refused};

/// For what is not going to hold.
const BRIEFLY: Duration = Duration::from_millis(300);
/// A wait that ought to end at once hangs the test if it does not.
const FOREVER: Duration = Duration::from_secs(3600);

/// With `settings` in place of those that the suite itself was run with.
fn with(launch: Launch, settings: &[(&str, &str)]) -> Session {
    let unset = [("CI", ""), ("GLASS_UPDATE_SNAPSHOTS", "")];
    let settings = unset.iter().chain(settings).map(|(name, value)| (name.into(), value.into()));
    launch.inherit_env(std::env::vars_os().chain(settings)).start().run().unwrap()
}

fn errands() -> Session {
    let app = with(script("errands.py"), &[]);
    holds(button(&app, "Work").expect().visible());
    app
}

fn button(app: &Session, name: &str) -> Locator {
    app.get_by_role(glass::Role::Button, name)
}

fn press(app: &Session, name: &str) {
    button(app, name).click().timeout(TIMEOUT).run().unwrap();
}

#[track_caller]
fn holds<O: Send + 'static>(call: Call<(), O>) {
    call.timeout(TIMEOUT).run().unwrap();
}

#[track_caller]
fn fails<O: Send + 'static>(call: Call<(), O>, code: ErrorCode, saying: &str) -> Error {
    fails_within(BRIEFLY, call, code, saying)
}

#[track_caller]
fn fails_within<O: Send + 'static>(
    limit: Duration,
    call: Call<(), O>,
    code: ErrorCode,
    saying: &str,
) -> Error {
    let error = refused(call.timeout(limit).run(), code);
    assert!(error.is_failed_expectation(), "{error}");
    assert!(error.to_string().contains(saying), "{saying:?} is not in:\n{error}");
    error
}

/// Asserts that it could not be checked at all.
#[track_caller]
fn cannot<O: Send + 'static>(call: Call<(), O>, code: ErrorCode, saying: &str) {
    let error = refused(call.timeout(TIMEOUT).run(), code);
    assert!(!error.is_failed_expectation() && error.evidence().is_none(), "{error}");
    assert!(error.to_string().contains(saying), "{saying:?} is not in:\n{error}");
}

fn files(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name());
    let mut names: Vec<_> = entries.map(|name| name.into_string().unwrap()).collect();
    names.sort();
    names
}

fn read(file: impl AsRef<Path>) -> String {
    fs::read_to_string(file).unwrap()
}

#[tokio::test]
async fn each_waits_for_the_app_and_fails_on_the_opposite() {
    use ErrorCode::Timeout;
    let app = errands();
    let (finish, agree) = (button(&app, "Finish").expect(), app.locator("checkbox").expect());
    let name = app.locator(r#"textbox "Name""#).expect();
    let status = app.locator("text /started|done/").expect();
    let (chores, last) = (app.locator(r#"text ~"Chore""#), app.get_by_text("Chore 3"));

    holds(finish.disabled());
    holds(finish.clone().not().enabled());
    holds(agree.clone().not().checked());
    holds(status.text("Not started"));
    holds(name.value(""));
    fails(finish.enabled(), Timeout, r#"button "Finish" [disabled]"#);
    fails(agree.checked(), Timeout, r#"checkbox "Agree""#);
    fails(status.text("Not"), Timeout, r#"its text is "Not started""#);
    fails(status.contains_text("STARTED"), Timeout, "to contain the text");
    fails(chores.expect().count(2), Timeout, "the count is 3");
    fails(last.expect().hidden(), Timeout, r#"text "Chore 3""#);
    fails(finish.focused(), Timeout, "to be focused");

    press(&app, "Work");
    finish.enabled().timeout(TIMEOUT).await.unwrap();
    holds(agree.checked());
    holds(status.contains_text("DONE").ignore_case());
    holds(status.text_matches("^All d.ne$"));
    holds(status.clone().not().contains_text("started"));
    holds(name.value("Ada  L"));
    holds(chores.expect().count(2));
    holds(chores.expect().not().count(3));
    holds(last.expect().hidden());
    holds(last.expect().not().visible());
    holds(button(&app, "Work").expect().focused());
    fails(name.value("Ada L"), Timeout, r#"its value is "Ada  L""#);
    fails(agree.not().checked(), Timeout, "not to be checked");
    fails(last.expect().visible(), ErrorCode::NotFound, "Chore 2");
}

#[test]
fn the_opposite_does_not_hold_of_what_cannot_be_seen() {
    use ErrorCode::{Ambiguous, NotFound, Timeout, Unsupported};
    let app = errands();
    let not = |selector: &str| app.locator(selector).expect().not();
    fails(not(r#"button "Finnish""#).enabled(), NotFound, r#"button "Finish""#);
    fails(not(r#"button "Finnish""#).text("x"), NotFound, "nothing matches");
    fails(not(r#"text ~"Chore""#).visible(), Ambiguous, "matches 3 elements");
    fails(not(r#"button "Work""#).checked(), Timeout, "it cannot be checked");
    fails(not(r#"button "Work""#).value("x"), Timeout, "it has no value");
    cannot(not(r#"textbox "Secret""#).value("x"), Unsupported, "password");

    press(&app, "Grow");
    holds(app.locator(r#"cell "Row 0""#).expect().visible());
    holds(app.locator(r#"textbox "Essay""#).expect().contains_text("the end"));
    holds(not(r#"cell "Row 19999""#).in_viewport());
    fails(not(r#"cell "Row 19999""#).visible(), Timeout, "no telling");
    fails(app.locator(r#"cell "Row 19999""#).expect().count(0), Timeout, "no telling");
    fails(not("table").contains_text("Row 19999"), Timeout, "no telling");
    fails(not(r#"textbox [value*="the end"]"#).visible(), Timeout, "no telling");
    fails(app.expect().not().to_match_outline(r#"cell "Row 19999""#), Timeout, "no telling");

    let treeless = with(board().a11y(false), &[]);
    cannot(treeless.locator("dialog").expect().hidden(), ErrorCode::NoAccessibility, "a11y");
}

#[test]
fn nothing_holds_of_a_frozen_app_and_evidence_is_still_saved() {
    let (app, folder) = (errands(), tempfile::tempdir().unwrap());
    let picture = || app.expect().to_match_screenshot("a").folder(folder.path()).update(true);
    // The app may stop before it has acknowledged the click.
    let _ = button(&app, "Freeze").click().run();
    logged(&app, "freezing");

    let frozen = |call| fails(call, ErrorCode::Timeout, "not responding");
    let error = frozen(app.locator("dialog").expect().hidden());
    frozen(app.expect().not().exit());
    fails(app.expect().not().log("error"), ErrorCode::Timeout, "not responding");
    fails(picture(), ErrorCode::Timeout, "not responding");
    assert_eq!(files(folder.path()), [""; 0]);
    assert!(Frame::open(error.evidence().unwrap().join("screenshot.png")).is_ok());
    assert!(read(error.evidence().unwrap().join("logs.txt")).ends_with("freezing\n"));
}

#[test]
fn a_crash_fails_every_wait_at_once() {
    let app = errands();
    let waiting = button(&app, "Finish").expect().enabled().timeout(FOREVER);
    let waiting = std::thread::spawn(|| waiting.run());
    holds(app.expect().not().exit());
    fails(app.expect().exit(), ErrorCode::Timeout, "still running");
    press(&app, "Crash");
    let error = refused(waiting.join().unwrap(), ErrorCode::AppExited);
    assert_eq!(error.exit(), Some(Exit::Signal("SIGABRT")));

    let crashed = |call| fails_within(FOREVER, call, ErrorCode::AppExited, "about to crash");
    crashed(app.locator("dialog").expect().hidden());
    crashed(app.expect().named("log", json!({"expected": "never"})));
    crashed(app.expect().not().named("log", json!({"expected": "never"})));
    crashed(app.expect().not().exit());
    crashed(app.expect().exit_code(0));
    holds(app.expect().exit());
    holds(app.expect().exit_signal("abrt"));
    holds(app.expect().log("about to crash"));

    app.restart().run().unwrap();
    press(&app, "Quit");
    holds(app.expect().exit_code(3));
    fails(app.expect().exit_signal("SIGABRT"), ErrorCode::AppExited, "exit code 3");
}

#[test]
fn the_log_counts_from_the_launch_and_dropped_lines_are_not_absent() {
    use ErrorCode::Timeout;
    let app = errands();
    press(&app, "Work");
    holds(app.expect().log_matches("^work is d.ne$").stream(Stream::Stderr));
    holds(app.expect().log("ready"));
    holds(app.expect().not().log("ready").stream(Stream::Stderr));
    holds(app.expect().not().log("ready").cursor(app.logs().run().unwrap().cursor));
    fails(app.expect().log("work is d.ne"), Timeout, "app stderr: work is done");
    fails_within(FOREVER, app.expect().not().log("done"), Timeout, "found stderr: work is done");

    app.restart().run().unwrap();
    holds(app.expect().not().log("work is done"));
    press(&app, "Flood");
    fails_within(TIMEOUT, app.expect().not().log("flooded"), Timeout, "found stdout: flooded");
    fails_within(TIMEOUT, app.expect().not().log("ready"), Timeout, "dropped");
    app.close().run().unwrap();
    holds(app.expect().log("flooded"));
}

#[test]
fn a_failure_gives_the_line_the_last_sight_the_log_and_evidence() {
    let app = errands();
    let finish = button(&app, "Finish");
    let id = finish.element().run().unwrap().id.0;
    let (result, line) = (finish.expect().enabled().timeout(BRIEFLY).run(), line!());
    let error = result.unwrap_err();
    let folder = error.evidence().unwrap();
    let start = format!(
        "expect button \"Finish\" to be enabled: timed out after 300ms\n  at {}:{line}\n  \
         matched #{id} button \"Finish\" [disabled]\n",
        file!()
    );
    let report = error.to_string();
    assert!(report.starts_with(&start) && report.contains("\n  app stdout: ready\n"), "{report}");
    assert!(report.ends_with(&format!("evidence: {}/", folder.display())), "{report}");
    assert!(report.contains("/glass/linux-expectations-a_failure_gives_the_line_"), "{report}");
    assert_eq!(
        files(folder),
        [
            ".owner",
            "failure.txt",
            "logs.txt",
            "outline.txt",
            "screenshot.png",
            "trace.html",
            "trace.jsonl"
        ]
    );
    assert!(read(folder.join("outline.txt")).contains(r#"checkbox "Agree""#));

    let click = refused(finish.click().timeout(BRIEFLY).run(), ErrorCode::Timeout);
    assert!(!click.is_failed_expectation() && click.to_string().contains("app stdout: ready"));
    assert_eq!(click.evidence(), Some(&*folder.join("2")));

    let by_json = app.call("click_element", json!({"target": finish.to_string(), "timeout_ms": 0}));
    assert_eq!(by_json.run().unwrap_err().evidence(), None);
    assert!(!folder.join("3").exists());
}

#[test]
fn outside_a_test_evidence_is_saved_only_where_it_is_asked_for() {
    let folder = tempfile::tempdir().unwrap();
    let (asked, later) = (folder.path().join("asked"), folder.path().join("later"));
    let outside = || {
        let fail = |app: &Session| fails(app.expect().log("never"), ErrorCode::Timeout, "never");
        assert_eq!(fail(&with(board(), &[])).evidence(), None);
        let app = with(board().evidence(&asked), &[("GLASS_TEST_VIDEO", "off")]);
        assert_eq!(fail(&app).evidence(), Some(&*asked));
        assert!(read(asked.join("outline.txt")).starts_with("# no outline"));

        assert_eq!(app.save_evidence(&later).run().unwrap().len(), 5);
        app.close().run().unwrap();
        app.save_evidence(&later).run().unwrap();
        assert_eq!(files(&later), ["logs.txt", "outline.txt", "trace.html", "trace.jsonl"]);
    };
    std::thread::scope(|scope| scope.spawn(outside).join().unwrap());
}

#[test]
fn json_callers_get_the_same_checks_and_messages() {
    use ErrorCode::{InvalidInput, Timeout};
    let app = errands();
    let name = app.locator(r#"textbox "Name""#);
    let typed = fails(name.expect().not().value(""), Timeout, "not to have the value");
    let arguments = json!({"target": name.to_string(), "expected": "", "not": "true"});
    let named = fails(app.expect().named("value", arguments), Timeout, "not to have the value");
    assert_eq!(typed.to_string().lines().next(), named.to_string().lines().next());
    assert_eq!(typed.app_text(), named.app_text());
    holds(name.expect().named("count", json!({"expected": "1"})));
    holds(name.expect().named("visible", json!(null)));
    let late = name.expect().named("hidden", json!({"timeout_ms": 20})).run().unwrap_err();
    assert!(late.message().starts_with("timed out after 20ms"), "{late}");

    for (name, arguments, saying) in [
        ("visibel", json!({}), r#"did you mean "visible""#),
        ("visible", json!({}), "of an element"),
        ("log", json!({"target": "button", "expected": "a"}), "not of an element"),
        ("log", json!({"expect": "a"}), r#"did you mean "expected""#),
        ("log", json!({"expected": ""}), "empty"),
        ("log", json!({"expected": "a", "not": true, "cursor": 9999}), "past the log's end"),
        ("log_matches", json!({"expected": "("}), "bad pattern"),
        ("exit", json!({"code": 0, "not": true}), "no opposite"),
        ("to_match_outline", json!({"expected": "\n"}), "no lines"),
        ("to_match_screenshot", json!({"name": "a"}), "folder"),
        ("to_match_screenshot", json!({"name": "../a", "folder": "b"}), "cannot name"),
        ("to_match_outline_file", json!({"name": "/a", "folder": "b"}), "cannot name"),
    ] {
        cannot(app.expect().named(name, arguments), InvalidInput, saying);
    }
}

#[test]
fn a_screenshot_is_written_then_compared_then_updated() {
    let (app, folder) = (errands(), tempfile::tempdir().unwrap());
    let status = app.locator("text /started|done/");
    let picture = || status.expect().to_match_screenshot("status").folder(folder.path());
    let name = format!("status.{}.png", app.backend());
    let file = folder.path().join(&name);

    fails_within(TIMEOUT, picture(), ErrorCode::NotFound, "was written");
    assert_eq!(files(folder.path()), [name]);
    let first = Frame::open(&file).unwrap();
    assert_eq!(first, status.screenshot().run().unwrap().frame);
    holds(picture());

    press(&app, "Work");
    holds(status.expect().not().to_match_screenshot("status").folder(folder.path()).update(true));
    let error = fails(picture(), ErrorCode::Timeout, "pixels differ");
    let saved = |name| Frame::open(error.evidence().unwrap().join(name)).unwrap();
    assert_eq!((saved("expected.png"), Frame::open(&file).unwrap()), (first.clone(), first));
    assert_eq!(saved("actual.png"), status.screenshot().run().unwrap().frame);
    assert!(saved("diff.png").to_rgb().chunks(3).any(|pixel| pixel == [255, 0, 0]));
    holds(picture().max_diff_pixels(5000));
    let window = app.expect().to_match_screenshot("status").folder(folder.path());
    fails(window.max_diff_pixels(u64::MAX), ErrorCode::Timeout, "and the baseline is");

    holds(picture().update(true));
    assert_eq!(Frame::open(&file).unwrap(), saved("actual.png"));
    fs::write(&file, "not a picture").unwrap();
    cannot(picture(), ErrorCode::InvalidInput, "status.");
}

#[test]
fn what_moves_or_is_blank_is_never_a_baseline_unless_masked() {
    let (app, folder) = (errands(), tempfile::tempdir().unwrap());
    let picture = |app: &Session| app.expect().to_match_screenshot("a").folder(folder.path());
    let clock = app.locator(r#"text ~"Tick""#);
    press(&app, "Run clock");
    holds(clock.expect().not().text("Tick 0"));
    let moving = picture(&app).update(true).quiet(Duration::from_secs(2));
    fails(moving, ErrorCode::Timeout, "keep changing");
    let everything = picture(&app).update(true).ignore(Rect::new(0, 0, 2000, 2000));
    cannot(everything, ErrorCode::InvalidInput, "could not fail");
    let blank = with(script("errands.py").arg("blank"), &[("GLASS_UPDATE_SNAPSHOTS", "1")]);
    fails(picture(&blank), ErrorCode::Timeout, "the window is blank");
    let outline = blank.expect().to_match_outline_file("a").folder(folder.path());
    fails(outline, ErrorCode::Timeout, "the outline is empty");
    assert_eq!(files(folder.path()), [""; 0]);

    holds(picture(&app).mask(&clock).update(true));
    holds(picture(&app).ignore(clock.element().run().unwrap().bounds.unwrap()));
    let arguments = json!({"name": "a.png", "folder": folder.path(), "mask": clock.to_string()});
    holds(app.expect().named("to_match_screenshot", arguments));
    press(&app, "Work");
    holds(app.expect().log("work is done"));
    fails(picture(&app).mask(&clock), ErrorCode::Timeout, "pixels differ");
}

#[test]
fn the_environment_decides_whether_a_baseline_is_written() {
    let folder = tempfile::tempdir().unwrap();
    let picture = |app: &Session| app.expect().to_match_screenshot("a").folder(folder.path());
    let app = with(script("errands.py"), &[("CI", "true")]);
    fails(picture(&app), ErrorCode::NotFound, "while CI is set");
    assert_eq!(files(folder.path()), [""; 0]);
    let beside =
        format!("tests/conformance/linux/snapshots/expectations/b.{}.outline", app.backend());
    fails(app.expect().to_match_outline_file("b"), ErrorCode::NotFound, &beside);

    let app = with(script("errands.py"), &[("GLASS_UPDATE_SNAPSHOTS", "maybe")]);
    cannot(picture(&app), ErrorCode::InvalidInput, "GLASS_UPDATE_SNAPSHOTS");
    let app = with(script("errands.py"), &[("CI", "true"), ("GLASS_UPDATE_SNAPSHOTS", "1")]);
    fails(picture(&app).update(false), ErrorCode::NotFound, "while CI is set");
    holds(picture(&app));
    assert_eq!(files(folder.path()).len(), 1);
}

#[test]
fn an_outline_matches_inline_and_from_a_file_as_people_save_it() {
    let (app, folder) = (errands(), tempfile::tempdir().unwrap());
    let stored = || app.expect().to_match_outline_file("start").folder(folder.path());
    let file = folder.path().join(format!("start.{}.outline", app.backend()));
    holds(app.expect().to_match_outline("window\n checkbox [!checked]\n button [disabled]"));
    holds(app.expect().not().to_match_outline("checkbox [checked]"));
    let inside = button(&app, "Work").expect().to_match_outline("checkbox");
    fails(inside, ErrorCode::Timeout, "- checkbox");

    fails_within(TIMEOUT, stored(), ErrorCode::NotFound, "was written");
    assert!(read(&file).starts_with("# glass outline, format 2\nwindow \"Errands\"\n"));
    let edited = format!("\u{feff}{}", read(&file).replace("\n  ", "\n\t").replace('\n', "\r\n"));
    fs::write(&file, &edited).unwrap();
    holds(stored());
    holds(stored().update(true));
    assert_eq!(read(&file), edited);

    press(&app, "Work");
    holds(app.expect().log("work is done"));
    let error = fails(stored(), ErrorCode::Timeout, r#"-   checkbox "Agree" [!checked]"#);
    assert!(error.app_text().iter().any(|line| line.starts_with('+') && line.contains("Agree")));
    holds(stored().update(true));
    assert!(read(&file).contains(r#"checkbox "Agree" [checked]"#));
    holds(stored());
}
