//! The time and the time zone that an app is given.

use glass::{ErrorCode, Launch, Result};
use serde_json::json;

use super::{pad, shell};
use crate::support::{APPS, TIMEOUT, assert_says, logged, refused};

fn on_christmas_eve(launch: Launch) -> Launch {
    launch.clock("2031-12-24T18:00").timezone("Asia/Tokyo")
}

#[test]
fn a_program_and_its_children_have_the_clock() -> Result<()> {
    let app = on_christmas_eve(shell("date '+now %F %H %Z'; exec $BOARD")).start().run()?;
    logged(&app, "now 2031-12-24 18 JST");
    let app = on_christmas_eve(pad()).start().run()?;
    app.key("{a}{ctrl+d}").run()?;
    logged(&app, r#"text "a""#);
    Ok(())
}

#[test]
fn a_program_that_keeps_the_real_time_is_refused() {
    let start = on_christmas_eve(shell("unset LD_PRELOAD; exec $BOARD")).start().run();
    assert_says(refused(start, ErrorCode::Unsupported), &["clock cannot be set"]);
}

#[test]
fn a_page_has_the_clock() -> Result<()> {
    let launch = Launch::browser(format!("{APPS}/pad.html")).timeout(TIMEOUT * 2);
    let app = on_christmas_eve(launch).start().run()?;
    let script = "console.log('now', new Date().getHours(), new Date(Date.now()).getFullYear(), \
        new Intl.DateTimeFormat('sv').format(), new Date(0).getHours(), new Date() instanceof Date)";
    app.call("web", json!({"op": "evaluate", "value": script})).run()?;
    logged(&app, "now 18 2031 2031-12-24 9 true");
    Ok(())
}
