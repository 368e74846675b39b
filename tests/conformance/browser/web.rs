//! The browser's own operations, and the operator's limits on them.

use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use glass::{AuditLog, Consent, ErrorCode, Launch, Storage};
use serde_json::json;

use super::pages::click;
use super::site::Site;
use crate::support::{TIMEOUT, eventually, log, logged, refused};

const MOMENT: Duration = Duration::from_millis(200);

/// As if the operator had set the variable.
pub fn with_variable(launch: Launch, name: &str, value: impl Into<std::ffi::OsString>) -> Launch {
    launch.inherit_env(std::env::vars_os().chain([(name.into(), value.into())]))
}

#[test]
fn scripts_and_waits() {
    let site = Site::new();
    let web = site.open("second.html").web();
    let value = web.evaluate("async () => ({ list: [1, 'two'], none: null })").run().unwrap();
    assert_eq!(value, json!({"list": [1, "two"], "none": null}));
    for (script, expected) in [
        ("Promise.resolve(2)", json!(2)),
        ("const late = await Promise.resolve(2); late + 1", json!(3)),
        ("({ all: document.querySelectorAll('html, body') })", json!({ "all": ["html", "body"] })),
        ("[new Date(0)]", json!(["1970-01-01T00:00:00.000Z"])),
    ] {
        assert_eq!(web.evaluate(script).run().unwrap(), expected, "{script}");
    }
    refused(web.evaluate("Promise.reject(1)").run(), ErrorCode::InvalidInput);
    let thrown = refused(web.evaluate("missing.field").run(), ErrorCode::InvalidInput);
    assert!(thrown.to_string().contains("missing is not defined"), "{thrown}");
    refused(web.evaluate("for (;;);").timeout(MOMENT).run(), ErrorCode::Timeout);

    assert!(!web.wait_for_expression("window.flag").optional().timeout(MOMENT).run().unwrap());
    web.evaluate("setTimeout(() => { flag = 1; history.pushState(0, '', '/a/b') }, 50)")
        .run()
        .unwrap();
    assert!(web.wait_for_expression("window.flag").timeout(TIMEOUT).run().unwrap());
    assert!(web.wait_for_url("/a/*").timeout(TIMEOUT).run().unwrap());
    assert!(web.wait_for_network_idle().run().unwrap());
    let far = format!("<iframe src='{}'>", site.other_url("waiting.html"));
    web.evaluate(format!("document.body.insertAdjacentHTML('beforeend', {far:?})")).run().unwrap();
    eventually("the frame waits", || site.heard().contains("GET /never"));
    web.evaluate("document.querySelector('iframe').remove()").run().unwrap();
    assert!(web.wait_for_network_idle().run().unwrap());
    web.evaluate("void fetch('/never').catch(() => {})").run().unwrap();
    assert!(!web.wait_for_network_idle().optional().timeout(MOMENT * 5).run().unwrap());

    // Some of these end before the browser has said that it set out.
    for max_wait in [1, 2, 4, 8, 16, 200].map(Duration::from_millis) {
        refused(web.navigate(site.url("never")).timeout(max_wait).run(), ErrorCode::Timeout);
        assert_eq!(web.text().timeout(TIMEOUT).run().unwrap(), "Press");
    }
    assert_eq!(web.navigate(site.url("lost")).run().unwrap().page.unwrap().status, Some(404));
    refused(web.navigate("./no-such-page.html").run(), ErrorCode::NotFound);
}

#[test]
fn files_go_up_and_down() {
    let (app, folder) = (Site::new().open("form.html"), tempfile::tempdir().unwrap());
    let (web, path) = (app.web(), |name: &str| folder.path().join(name));
    std::fs::write(path("a b.txt"), "first").unwrap();
    std::fs::write(path("c.txt"), "second").unwrap();
    let field = app.locator(r#"button "Attachment""#);
    web.upload(&field, [path("a b.txt")]).run().unwrap();
    logged(&app, "got a b.txt first");
    refused(web.upload(&field, [path("a b.txt"), path("c.txt")]).run(), ErrorCode::InvalidInput);
    click(&app, r#"button "Browse""#);
    logged(&app, "asks for a file");
    web.choose_files([path("c.txt")]).run().unwrap();
    logged(&app, "got c.txt second");

    click(&app, r#"link "Report""#);
    logged(&app, r#"download of "r.csv" began"#);
    assert_eq!(web.download(path("saved")).run().unwrap().name, "r.csv");
    assert_eq!(std::fs::read(path("saved")).unwrap(), b"a,b");
    web.pdf(path("page.pdf")).run().unwrap();
    assert!(std::fs::read(path("page.pdf")).unwrap().starts_with(b"%PDF"));

    web.pdf(path("page.pdf")).run().unwrap();
    let own = path("package.json");
    std::fs::write(&own, r#"{"version": 1}"#).unwrap();
    click(&app, r#"link "Report""#);
    refused(web.download(&own).run(), ErrorCode::InvalidInput);
    refused(web.pdf(&own).run(), ErrorCode::InvalidInput);
    refused(web.export_state(&own).run(), ErrorCode::InvalidInput);
    assert_eq!(std::fs::read(&own).unwrap(), br#"{"version": 1}"#);
    // The download that was refused is still there.
    web.download(path("saved")).run().unwrap();
}

#[test]
fn cookies_and_storage_move_to_another_session_and_not_to_the_audit_log() {
    let (site, folder) = (Site::new(), tempfile::tempdir().unwrap());
    let (file, audit) = (folder.path().join("state.json"), folder.path().join("audit"));
    let launch = site.launch("second.html").audit_log(AuditLog::open(&audit).unwrap());
    let web = launch.start().run().unwrap().web();
    web.set_cookie("login", "opensesame").run().unwrap();
    web.set_storage(Storage::Local, "k'\"", Some("`${opensesame}`")).run().unwrap();
    (0..2).for_each(|_| web.export_state(&file).run().unwrap());
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    web.remove_cookie("login").run().unwrap();
    assert_eq!(web.cookies().run().unwrap(), []);
    let audit = std::fs::read_to_string(audit).unwrap();
    assert!(audit.contains("set_cookie") && !audit.contains("opense"), "{audit}");

    let web = Launch::browser("about:blank").start().run().unwrap().web();
    web.import_state(&file).run().unwrap();
    web.navigate(site.url("second.html")).run().unwrap();
    assert!(site.heard().contains("Cookie: login=opensesame"));
    assert_eq!(web.storage(Storage::Local).run().unwrap()["k'\""], "`${opensesame}`");
    std::fs::write(&file, r#"{"version": 2}"#).unwrap();
    refused(web.import_state(&file).run(), ErrorCode::Unsupported);
}

#[test]
fn the_end_of_a_long_text_is_read_or_its_absence_is_unproven() {
    let app = Launch::browser("about:blank").start().run().unwrap();
    let write = |words: u32| {
        let script = format!("void (document.body.innerText = 'word '.repeat({words}) + 'ERROR')");
        app.web().evaluate(script).run().unwrap();
    };
    let error = app.get_by_text("ERROR");
    write(1000);
    assert!(error.text().run().unwrap().ends_with("word ERROR"));
    assert!(app.a11y_snapshot().run().unwrap().text.len() < 2000);
    write(200_001);
    assert!(error.expect().count(0).timeout(MOMENT).run().unwrap_err().is_failed_expectation());
}

#[test]
fn settings_reach_new_tabs_too() {
    let site = Site::new();
    let app = site.open("second.html");
    let web = app.web();
    web.set_viewport(400, 300).run().unwrap();
    web.set_user_agent("Tester/1").run().unwrap();
    web.set_locale("de-DE").run().unwrap();
    web.set_timezone("Asia/Tokyo").run().unwrap();
    refused(web.set_timezone("Mars/Olympus").run(), ErrorCode::InvalidInput);
    assert_eq!(web.evaluate("new Date(0).getHours()").run().unwrap(), 9);
    web.open_tab(site.other_url("second.html")).run().unwrap();
    let script = "[innerWidth, navigator.language, 1.5.toLocaleString(), new Date(0).getHours()]";
    assert_eq!(web.evaluate(script).run().unwrap(), json!([400, "de-DE", "1,5", 9]));
    assert!(site.heard().contains("User-Agent: Tester/1"));
    assert_eq!(app.screenshot().run().unwrap().size(), glass::Size::new(400, 300));
    assert_eq!(app.list_windows().run().unwrap().len(), 2);
}

#[test]
fn a_consent_banner_is_answered_on_request() {
    let app = Site::new().open("outward.html");
    app.web().dismiss_consent(Consent::Reject).timeout(TIMEOUT).run().unwrap();
    logged(&app, "consent: none");
    refused(app.web().dismiss_consent(Consent::Accept).timeout(MOMENT).run(), ErrorCode::NotFound);
}

#[test]
fn nothing_reaches_a_host_off_the_allow_list() {
    let site = Site::new();
    let launch = with_variable(site.launch("outward.html"), "GLASS_WEB_ALLOW", "127.0.0.1");
    let app = launch.start().run().unwrap();
    let (web, away) = (app.web(), site.other_url("second.html"));
    logged(&app, "socket closed");
    for url in [away.clone(), site.url(&format!("redirect?{away}")), "./Cargo.toml".into()] {
        refused(web.navigate(url).run(), ErrorCode::Denied);
    }
    for link in [r#"link "Away""#, r#"link "Away in a tab""#] {
        let click = app.locator(link).click().timeout(TIMEOUT).observe(glass::Observe::Changes);
        refused(click.run(), ErrorCode::Denied);
    }
    eventually("the empty tab has gone", || app.list_windows().run().unwrap().len() == 1);
    assert!(log(&app).contains("blocked by GLASS_WEB_ALLOW"));
    assert!(site.heard().contains("Host: 127.0.0.1") && !site.heard().contains("Host: localhost"));
}

#[test]
fn the_operator_can_forbid_script() {
    let launch = with_variable(Site::new().launch("second.html"), "GLASS_WEB_EVALUATE", "off");
    let app = launch.start().run().unwrap();
    refused(app.web().evaluate("1").run(), ErrorCode::Denied);
    refused(app.web().wait_for_expression("1").run(), ErrorCode::Denied);
    for url in
        [" JavaScript:console.log('ran')", "data:text/html,<script>console.log('ran')</script>"]
    {
        refused(app.web().navigate(url).run(), ErrorCode::Denied);
    }
    click(&app, "css=button");
    logged(&app, "pressed at");
    assert!(!log(&app).contains("ran"));
}
