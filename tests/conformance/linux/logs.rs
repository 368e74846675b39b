//! A flood of output, and output that is never flushed.

use glass::{Launch, Result};
use serde_json::json;

use super::{PYTHON, board};
use crate::support::{APPS, logged};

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
    let launch = Launch::new("./unflushed").args([PYTHON, "-B"]);
    let launch = launch.arg(format!("{APPS}/board.py")).cwd(folder.path()).env("APPS", APPS);
    let app = launch.build(r#"gcc -o unflushed "$APPS/unflushed.c""#).start().run()?;
    logged(&app, "never flushed");
    Ok(())
}
