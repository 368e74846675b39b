//! Starting, restarting and stopping.

use glass::{EndedBy, ErrorCode, Exit, Observe, Result, Size};

use super::pixels::draw;
use crate::fixture::{App, Fixture};
use crate::support::{TIMEOUT, events, logged, refused};

pub fn a_restart_begins_afresh_and_a_stop_keeps_the_log(fixture: &Fixture) -> Result<()> {
    let app = fixture.launch(App::Board).start().run()?;
    assert_eq!(app.backend(), fixture.backend);
    app.baseline_save("blank").run()?;
    draw(&app, "F1")?;
    assert_eq!(app.restart().run()?.size(), Size::new(400, 300));
    assert_eq!(app.diff("blank").run()?.changed_pixels, 0);
    assert_eq!(events(&app, || app.key("a").run()), ["key a"]);

    assert_ne!(app.stop().run()?, EndedBy::Exited);
    refused(app.screenshot().run(), ErrorCode::NoSession);
    logged(&app, "key a");
    assert_eq!(app.stop().run()?, EndedBy::Exited);
    Ok(())
}

pub fn a_launcher_may_exit_before_the_window_shows(fixture: &Fixture) -> Result<()> {
    let app = fixture.launch(App::Launcher).start().run()?;
    assert_eq!(events(&app, || app.key("a").run()), ["key a"]);
    assert_eq!(app.stop().run()?, EndedBy::Close);
    Ok(())
}

pub fn an_action_that_ends_the_app_is_a_success(fixture: &Fixture) -> Result<()> {
    let app = fixture.launch(App::Board).start().run()?;
    let outcome = app.key("F7").observe(Observe::Changes).run()?;
    assert_eq!(outcome.changes.unwrap().closed[0].title, "Board");
    assert_eq!(
        app.wait_for_log("never").optional().timeout(TIMEOUT).run()?.exit,
        Some(Exit::Code(0))
    );
    assert_eq!(app.stop().run()?, EndedBy::Exited);
    Ok(())
}
