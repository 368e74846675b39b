//! Windows and dialogs.

use glass::{ErrorCode, Observe, Point, Rect, Result, Size, Until, WindowId};

use crate::support::{TIMEOUT, active, board, events, eventually, logged, pad, refused};

#[test]
fn windows_are_listed_selected_arranged_and_closed() -> Result<()> {
    let app = board().start().run()?;
    let main = active(&app, "Board");
    assert_eq!(main.class, "Board");
    assert_eq!(app.move_window(50, 60).run()?.window, Some(Rect::new(50, 60, 400, 300)));
    assert_eq!(app.resize_window(500, 420).run()?.window, Some(Rect::new(50, 60, 500, 420)));
    assert_eq!(events(&app, || app.click(499, 419).run())[0], "press 1 at 499,419");

    app.key("F5").run()?;
    let second = active(&app, "Second");
    app.key("a").run()?;
    app.click(3, 4).run()?;
    logged(&app, "second key a");
    logged(&app, "second press 1 at 3,4");
    assert_eq!(app.screenshot().run()?.size(), Size::new(200, 150));
    assert_eq!(app.screenshot().window(main.id).run()?.size(), Size::new(500, 420));

    app.select_window(main.id).run()?;
    assert_eq!(events(&app, || app.click(150, 150).run())[0], "press 1 at 150,150");
    let error = refused(app.select_window(WindowId(1 << 40)).run(), ErrorCode::NotFound);
    assert!(error.to_string().contains("\"Second\""), "{error}");

    app.select_window(second.id).run()?;
    assert_eq!(app.close_window().run()?.window, None);
    assert_eq!(app.list_windows().run()?.len(), 1);
    let error = refused(app.select_window(second.id).run(), ErrorCode::NotFound);
    assert!(error.to_string().contains("\"Board\""), "{error}");
    assert_eq!(events(&app, || app.key("b").run()), ["key b"]);
    Ok(())
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_dialog_fits_the_display_and_gives_focus_back() -> Result<()> {
    let app = pad().start().run()?;
    let parent = active(&app, "Pad");
    app.key("ctrl+o").observe(Observe::Changes).run()?;
    let dialog = active(&app, "Choose a file");
    let display = Rect::new(0, 0, 1280, 800);
    assert_eq!(dialog.bounds.intersection(display), Some(dialog.bounds));
    assert!(!app.screenshot().run()?.clipped);
    let error = refused(app.menu("File > Quit").run(), ErrorCode::NotFound);
    assert!(error.message().contains("in the active dialog"), "{error}");

    app.select_window(parent.id).run()?;
    let error = refused(app.type_text("lost").run(), ErrorCode::InvalidInput);
    assert!(error.message().contains("modal dialog"), "{error}");
    assert!(!error.message().contains("Choose a file"), "a title is the app's text: {error}");
    assert!(error.app_text()[0].contains("Choose a file"), "{error}");

    app.select_window(dialog.id).run()?;
    app.key("{Escape}back{ctrl+d}").run()?;
    assert_eq!(logged(&app, "text "), r#"text "back""#);

    app.key("ctrl+m").run()?;
    eventually("the window is maximised", || app.geometry().run().unwrap().width == 1280);
    assert_eq!(app.geometry().run()?.origin(), Point::new(0, 0));
    Ok(())
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_dialog_takes_a_name_and_return_in_one_go() -> Result<()> {
    let app = pad().start().run()?;
    for (name, calls) in [("one", &["/tmp/one\n"][..]), ("two", &["/tmp/two", "\n"])] {
        app.key("ctrl+o").observe(Observe::Changes).run()?;
        active(&app, "Choose a file");
        calls.iter().try_for_each(|text| app.type_text(*text).run().map(drop))?;
        logged(&app, &format!("chose /tmp/{name}"));
        active(&app, "Pad");
    }
    Ok(())
}

#[cfg(target_os = "linux")]
#[test]
fn a_mnemonic_opens_a_qt_menu() -> Result<()> {
    let app = glass::Launch::new("featherpad").start().run()?;
    // Each of the menus reaches this strip, and the caret does not.
    let below = Rect::new(0, 130, 500, 50);
    app.baseline_save("closed").run()?;
    // Many times, since it is a race that Alt has to win.
    for chord in ["alt+f", "alt+e", "alt+o"].repeat(10) {
        let wait = |until| {
            app.wait_for_region(until).baseline("closed").region(below).mode(glass::DiffMode::Exact)
        };
        app.key(chord).run()?;
        assert!(wait(Until::Changes).timeout(TIMEOUT).run()?.matched, "{chord}");
        app.key("{Escape 2}").run()?;
        assert!(wait(Until::Matches).timeout(TIMEOUT).run()?.matched, "{chord}");
    }
    Ok(())
}
