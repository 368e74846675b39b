//! Apps that are busy or crash during a call, and the audit log.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use glass::{AuditLog, Delivered, Error, ErrorCode, Result, Session};
use serde_json::{Value, json};

use super::{board, script};
use crate::support::{TIMEOUT, log, logged, refused};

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
    for game in [script("restless.py").arg("16"), script("restless.py").args(["16", "--paused"])] {
        let game = game.start().run()?;
        assert!(responds(&game, "a")? && responds(&game, "b")?);
        game.close().run()?;
    }

    let app = script("worker.py").start().run()?;
    assert!(responds(&app, "t")? && responds(&app, "a")?);
    assert!(!responds(&app, "s")?);
    Ok(())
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

#[test]
fn a_crash_stops_a_batch() -> Result<()> {
    let app = board().start().run()?;
    let crash = app.batch().step(app.key("F6")).step(app.wait_for_log("never").timeout(TIMEOUT));
    let error = refused(crash.step(app.key("d")).run(), ErrorCode::AppExited);
    assert!(error.to_string().contains("SIGABRT") && error.step() == Some(1), "{error}");
    app.expect().exit_signal("SIGABRT").run()
}
