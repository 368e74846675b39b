//! The app's output, what actions say they changed, and batches.

use std::time::Duration;

use glass::{Delivered, ErrorCode, Observe, Result, Stream};
use serde_json::{Value, json};

use crate::fixture::{Ability, App, Fixture, SQUARE};
use crate::support::{TIMEOUT, active, events, refused};

pub fn logs_are_read_by_cursor_filter_and_page(fixture: &Fixture) -> Result<()> {
    let app = fixture.launch(App::Board).start().run()?;
    let start = app.logs().run()?.cursor;
    app.type_text("abc").run()?;
    let found = app.wait_for_log_regex("^key [c-z]$").timeout(TIMEOUT).run()?;
    assert_eq!(found.line.unwrap().text, "key c");

    let page = app.logs().cursor(start).max_lines(2).run()?;
    assert_eq!((page.to_string().as_str(), page.more), ("key a\nkey b\n", true));
    assert_eq!(app.logs().cursor(page.cursor).run()?.to_string(), "key c\n");
    assert_eq!(app.logs().max_lines(1).run()?.to_string(), "key c\n");
    assert_eq!(app.logs().contains("key").stream(Stream::Stderr).run()?.to_string(), "");

    let now = |text| app.wait_for_log(text).optional().timeout(Duration::ZERO);
    assert!(now("key a").run()?.matched);
    assert!(!now("key a").cursor(found.cursor).run()?.matched);
    app.key("d").run()?;
    assert!(!now("key a").run()?.matched);
    refused(app.wait_for_log_regex("(").run(), ErrorCode::InvalidInput);
    Ok(())
}

pub fn an_action_says_what_it_changed(fixture: &Fixture) -> Result<()> {
    let app = fixture.launch(App::Board).start().run()?;
    let changes = |key| app.key(key).observe(Observe::Changes).run().map(|o| o.changes.unwrap());
    assert_eq!(changes("shift")?.to_string(), "nothing changed");
    assert_eq!(app.call("key", json!({ "chord": "shift" })).run()?.result["changed"], false);
    assert!(
        app.call("key", json!({ "chord": "shift", "return": "none" })).run()?.result.is_empty()
    );
    assert_eq!(changes("F1")?.bbox, Some(SQUARE));
    assert_eq!(changes("a")?.logs[0].text, "key a");
    let many = changes("{b 50}")?;
    assert_eq!(many.earlier_logs + many.logs.len() as u64, 50);
    assert!(many.to_string().lines().count() <= 20);

    assert_eq!(app.key("F1").observe(Observe::Settle).run()?.settled, Some(true));
    assert!(changes("F2")?.bbox.is_some(), "a spinner is not waited out");
    let opened = changes("F5")?.opened;
    // A tab opens before its page has a title.
    if fixture.has(Ability::DesktopWindows) {
        assert_eq!(opened[0].title, "Second");
    }
    active(&app, "Second");
    let closed = app.close_window().observe(Observe::Changes).run()?.changes.unwrap().closed;
    assert_eq!(closed[0].title, "Second");
    Ok(())
}

pub fn a_batch_is_checked_whole_and_stops_at_a_failure(fixture: &Fixture) -> Result<()> {
    let app = fixture.launch(App::Board).start().run()?;
    let key = |name: &str| json!({ "action": "key", "chord": name });
    let batch = |actions: Vec<Value>| app.call("do", json!({ "actions": actions })).run();
    let sent = events(&app, || {
        let error = refused(batch(vec![key("a"), key("nokey")]), ErrorCode::InvalidInput);
        assert_eq!((error.step(), error.delivered()), (Some(1), Some(Delivered::None)));
        let error = refused(batch(vec![key("a"); 1001]), ErrorCode::InvalidInput);
        assert!(error.message().contains("1,000"), "{error}");

        let never = app.wait_for_log("never").timeout(Duration::ZERO);
        let steps = app.batch().step(app.key("b")).step(never).step(app.key("c"));
        let error = refused(steps.run(), ErrorCode::Timeout);
        assert_eq!((error.step(), error.delivered()), (Some(1), Some(Delivered::Partial)));
        Ok(())
    });
    assert_eq!(sent, ["key b"]);
    let waits = vec![json!({ "action": "wait_for_log", "contains": "key End" }); 1000];
    assert_eq!(batch(waits)?.result["executed"], 1000);

    app.baseline_save("blank").run()?;
    let drawn = json!({ "action": "wait_for_region", "baseline": "blank", "timeout_ms": 30_000 });
    let then = json!({ "settle": true, "diff": { "name": "blank" }, "screenshot": {} });
    let actions = json!([key("F3"), drawn, { "action": "settle" }]);
    let reply = app.call("do", json!({ "actions": actions, "then": then })).run()?;
    assert_eq!(reply.result["executed"], 3);
    assert_eq!(reply.result["diff"]["bbox"], json!(SQUARE));
    assert_eq!(reply.images.len(), 1);
    Ok(())
}
