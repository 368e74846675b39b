//! Starting, handing off, attaching and stopping.

use std::time::Duration;

use glass::{Backend, EndedBy, ErrorCode, Launch, Observe, Result};

use super::{Stranger, board, launch, program};
use crate::support::{active, log, logged, refused};

#[test]
fn a_stop_asks_before_it_terminates() -> Result<()> {
    let app = board().start().run()?;
    app.restart().run()?;
    // A minimised window is asked too.
    app.key("F13").run()?;
    assert_eq!(app.stop().run()?, EndedBy::Close);
    assert_eq!(log(&app).matches("closing").count(), 2);

    let app = board().arg("--ignore-close").start().run()?;
    let pid = active(&app, "Board").pid;
    assert_ne!(app.stop().run()?, EndedBy::Close);
    assert!(log(&app).contains("not closing"));
    assert!(glass::desktop_windows().run()?.iter().all(|window| window.pid != pid));
    Ok(())
}

#[test]
fn a_frozen_app_is_said_to_be_so() -> Result<()> {
    let app = board().start().run()?;
    let _ = app.key("F14").timeout(Duration::from_secs(1)).run();
    logged(&app, "freezing");
    let error =
        refused(app.a11y_snapshot().timeout(Duration::from_secs(1)).run(), ErrorCode::Timeout);
    assert!(error.message().contains("not responding"), "{error}");
    assert!(app.wait_stable().optional().timeout(Duration::from_secs(1)).run()?.not_responding);
    Ok(())
}

#[test]
fn a_hint_follows_a_launcher_to_a_process_that_was_running() -> Result<()> {
    let running = Stranger::board(&[]);
    let app = program("messenger").window_title("Second").start().run()?;
    let titles: Vec<_> = app.list_windows().run()?.into_iter().map(|it| it.title).collect();
    assert_eq!(titles, ["Second"]);
    app.key("a").observe(Observe::Settle).run()?;
    assert_eq!(app.screenshot().run()?.pixel(0, 0), Some([0, 255, 0]));
    assert_eq!(app.stop().run()?, EndedBy::Close);
    assert_eq!(running.titles(), ["Board"]);

    refused(program("messenger").start().run(), ErrorCode::AppExited);
    assert_eq!(running.output(), "second key a\n");
    Ok(())
}

#[test]
fn an_app_that_is_attached_to_is_driven_and_left_running() -> Result<()> {
    let running = Stranger::board(&["--title", "Already here"]);
    let app = Launch::attached("title:Already here").start().run()?;
    app.click(3, 4).observe(Observe::Settle).run()?;
    assert_eq!(app.a11y_snapshot().run()?.text, r#"#1 window "Already here" (0,0 400x300)"#);
    assert_eq!(app.stop().run()?, EndedBy::Detached);
    assert_eq!(running.titles(), ["Already here"]);
    assert_eq!(running.output(), "press 1 at 3,4\nrelease 1 at 3,4 left\n");
    Ok(())
}

#[test]
fn notepad_copies_what_is_typed() -> Result<()> {
    let app = launch("notepad").window_class("Notepad").start().run()?;
    app.clipboard_set("").run()?;
    app.type_text("Ærø 東京 🚀").run()?;
    app.key("{ctrl+a}{ctrl+x}").observe(Observe::Settle).run()?;
    assert_eq!(app.clipboard_get().run()?.as_deref(), Some("Ærø 東京 🚀"));
    app.close().run()
}

#[test]
fn what_needs_a_private_display_is_refused() {
    for (launch, word) in [
        (board().size(800, 600), "size"),
        (board().scale(2.0), "scale"),
        (board().locale("de-DE"), "locale"),
        (board().backend(Backend::X11), "Linux"),
    ] {
        let error = refused(launch.start().run(), ErrorCode::Unsupported);
        assert!(error.message().contains(word), "{error}");
    }
}
