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
fn the_clock_is_set_again_if_the_launch_had_one() -> Result<()> {
    let ticking = || shell("(while :; do date '+now %F %H'; sleep 0.1; done) & exec $BOARD");
    let app = on_christmas_eve(ticking()).start().run()?;
    app.set_clock("2040-02-29T07:00").run()?;
    logged(&app, "now 2040-02-29 07");
    refused(ticking().start().run()?.set_clock("2040-01-01").run(), ErrorCode::Unsupported);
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
    app.set_clock("2040-02-29T07:00").run()?;
    let script = "const source = 'postMessage(new Date().getFullYear())'; \
        new Worker(URL.createObjectURL(new Blob([source]))).onmessage = \
        (event) => console.log('later', new Date().getHours(), event.data); 0";
    app.call("web", json!({"op": "evaluate", "value": script})).run()?;
    logged(&app, "later 7 2040");
    Ok(())
}
