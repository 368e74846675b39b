//! The edges of the display, and the dialogs and menus of GTK and Qt.

use glass::{ErrorCode, Observe, Point, Rect, Result, Size, Until};
use serde_json::json;

use super::{board, pad};
use crate::support::{TIMEOUT, active, events, eventually, logged, refused};

#[test]
fn a_shrunk_screenshot_gives_the_scale_to_click_by() -> Result<()> {
    let app = board().args(["--size", "3136x400"]).size(3200, 600).start().run()?;
    let shot = app.call("screenshot", json!({})).run()?.result;
    assert_eq!(json!(shot), json!({ "width": 1568, "height": 200, "scale": 0.5 }));
    let click = || app.call("click", json!({ "x": 1500, "y": 100, "scale": shot["scale"] })).run();
    assert_eq!(events(&app, click)[0], "press 1 at 3000,200");

    // The last pixel of a picture is inside the window, whatever the rounding.
    for max_size in [7, 100, 333, 1001] {
        let shot = app.call("screenshot", json!({ "max_size": max_size })).run()?.result;
        let last = |side: &str| shot[side].as_u64().unwrap() - 1;
        let corner = json!({ "x": last("width"), "y": last("height"), "scale": shot["scale"] });
        app.call("move", corner).run()?;
    }
    Ok(())
}

#[test]
fn what_is_off_the_display_is_neither_shown_nor_clicked() -> Result<()> {
    let app = board().start().run()?;
    app.move_window(1000, 100).observe(Observe::Settle).run()?;
    let shot = app.screenshot().run()?;
    assert_eq!((shot.size(), shot.clipped), (Size::new(280, 300), true));
    let error = refused(app.click(300, 10).run(), ErrorCode::InvalidInput);
    assert!(error.message().contains("off the 1280x800 display"), "{error}");
    Ok(())
}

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
