//! The app's output.

use std::time::Duration;

use glass::{ErrorCode, Launch, Result, Stream};
use serde_json::json;

use crate::support::{APPS, TIMEOUT, board, logged, refused};

#[test]
fn logs_are_read_by_cursor_filter_and_page() -> Result<()> {
    let app = board().start().run()?;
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

#[test]
fn a_flood_is_bounded_and_counted() -> Result<()> {
    let app = board().start().run()?;
    app.key("F8").run()?;
    assert_eq!(logged(&app, "flood over"), "flood over");
    let all = app.logs().cursor(0).run()?;
    assert!(all.dropped > 0);
    assert_eq!(all.dropped + all.lines.len() as u64, all.cursor);
    assert!(all.lines.iter().map(|line| line.text.len()).sum::<usize>() <= 16 << 20);
    assert!((16_000..16_500).contains(&all.lines[all.lines.len() - 2].text.len()));

    let reply = app.call("logs", json!({ "cursor": 0, "max_lines": 100_000 })).run()?;
    let text = reply.app_text.unwrap();
    assert!(text.len() < 25_000 && reply.result.contains_key("cut"));
    assert_eq!(reply.result["cursor"], all.dropped + text.lines().count() as u64);
    Ok(())
}

#[test]
fn output_arrives_from_an_app_that_never_flushes() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let launch = Launch::new("./unflushed").args([crate::support::PYTHON, "-B"]);
    let launch = launch.arg(format!("{APPS}/board.py")).cwd(folder.path()).env("APPS", APPS);
    let app = launch.build(r#"gcc -o unflushed "$APPS/unflushed.c""#).start().run()?;
    logged(&app, "never flushed");
    Ok(())
}
