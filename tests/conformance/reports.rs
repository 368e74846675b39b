//! What actions say they changed, batches, and the audit log.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use glass::{AuditLog, Delivered, Error, ErrorCode, Observe, Result, Session};
use serde_json::{Value, json};

use crate::pixels::SQUARE;
use crate::support::{TIMEOUT, board, events, log, logged, refused, script};

#[test]
fn an_action_says_what_it_changed() -> Result<()> {
    let app = board().start().run()?;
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
    assert_eq!(changes("F5")?.opened[0].title, "Second");
    let closed = app.close_window().observe(Observe::Changes).run()?.changes.unwrap().closed;
    assert_eq!(closed[0].title, "Second");
    Ok(())
}

#[test]
fn an_app_that_is_never_idle_has_its_input_when_an_action_returns() -> Result<()> {
    let app = script("restless.py").arg("200").start().run()?;
    for key in ["a", "b", "c", "d"] {
        app.key(key).run()?;
        assert!(log(&app).contains(&format!("key {key}")), "{}", log(&app));
    }
    Ok(())
}

#[test]
fn a_busy_app_that_takes_no_ping_responds_unless_its_loop_is_stuck() -> Result<()> {
    let responds = |app: &Session, key: &str| Ok::<_, Error>(!app.key(key).run()?.not_responding);
    let game = script("restless.py").arg("16").start().run()?;
    assert!(responds(&game, "a")? && responds(&game, "b")?);
    game.close().run()?;

    let app = script("worker.py").start().run()?;
    assert!(responds(&app, "t")? && responds(&app, "a")?);
    assert!(!responds(&app, "s")?);
    Ok(())
}

#[test]
fn a_batch_is_checked_whole_and_stops_at_a_failure() -> Result<()> {
    let app = board().start().run()?;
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

    let crash = app.batch().step(app.key("F6")).step(app.wait_for_log("never").timeout(TIMEOUT));
    let error = refused(crash.step(app.key("d")).run(), ErrorCode::AppExited);
    assert!(error.to_string().contains("SIGABRT") && error.step() == Some(1), "{error}");
    app.expect().exit_signal("SIGABRT").run()
}

#[test]
fn the_audit_log_has_each_actuation_and_guards_them() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let (inner, moved) = (folder.path().join("audit"), folder.path().join("moved"));
    fs::create_dir(&inner).unwrap();
    let path = inner.join("log.jsonl");
    let launch = board().name("audited").env("PLANTED", "planted value");
    let app = launch.audit_log(AuditLog::open(&path)?).start().run()?;
    app.screenshot().run()?;
    app.batch().step(app.click(1, 2)).step(app.type_text("hello world")).run()?;
    logged(&app, "key d");

    fs::rename(&inner, &moved).unwrap();
    let error = refused(app.key("z").run(), ErrorCode::Denied);
    assert_eq!(error.delivered(), Some(Delivered::None));
    app.screenshot().run()?;
    fs::rename(&moved, &inner).unwrap();
    app.close().run()?;
    assert_eq!(app.logs().contains("key z").run()?.to_string(), "");

    let text = fs::read_to_string(&path).unwrap();
    assert!(!text.contains("hello world") && !text.contains("planted value"), "{text}");
    assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o600);
    let records: Vec<Value> = text.lines().map(|l| serde_json::from_str(l).unwrap()).collect();
    let field = |name: &str| Value::from_iter(records.iter().map(|record| record[name].clone()));
    assert_eq!(field("action"), json!(["launch", "click", "type", "stop"]));
    assert_eq!(field("seq"), json!([1, 2, 3, 4]));
    assert_eq!(records[1]["session"], "audited");
    assert_eq!(records[1]["args"]["y"].as_f64(), Some(2.0));
    // The canvas has no field, so what it is typed may be a password.
    assert_eq!(records[2]["content"], Value::Null);
    Ok(())
}
