//! Windows and dialogs.

use std::time::Duration;

use glass::{Delivered, ErrorCode, Point, Rect, Result, Size, WindowId};

use super::pixels::draw;
use crate::fixture::{Ability, App, Fixture};
use crate::support::{active, events, eventually, logged, refused};

pub fn windows_are_listed_selected_arranged_and_closed(fixture: &Fixture) -> Result<()> {
    let app = fixture.launch(App::Board).start().run()?;
    let main = active(&app, "Board");
    let place = if fixture.has(Ability::DesktopWindows) {
        assert_eq!(main.class, "Board");
        assert_eq!(app.move_window(50, 60).run()?.window, Some(Rect::new(50, 60, 400, 300)));
        Point::new(50, 60)
    } else {
        refused(app.move_window(50, 60).run(), ErrorCode::Unsupported);
        Point::new(0, 0)
    };
    let resized = app.resize_window(500, 420).run()?.window;
    assert_eq!(resized, Some(Rect::new(place.x, place.y, 500, 420)));
    assert_eq!(events(&app, || app.click(499, 419).run())[0], "press 1 at 499,419");

    app.key("F5").run()?;
    let second = active(&app, "Second");
    app.key("a").run()?;
    app.click(3, 4).run()?;
    logged(&app, "second key a");
    logged(&app, "second press 1 at 3,4");
    let own_size = fixture.has(Ability::DesktopWindows).then_some(Size::new(200, 150));
    assert_eq!(app.screenshot().run()?.size(), own_size.unwrap_or(Size::new(500, 420)));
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

pub fn a_minimised_window_is_an_error_until_it_is_selected(fixture: &Fixture) -> Result<()> {
    let app = fixture.launch(App::Board).start().run()?;
    let id = active(&app, "Board").id;
    draw(&app, "F1")?;
    app.key("F13").run()?;
    eventually("it is minimised", || app.list_windows().run().unwrap().is_empty());
    let briefly = Duration::from_millis(500);
    let (shot, place) = (app.screenshot().timeout(briefly), app.geometry().timeout(briefly));
    for result in [shot.run().map(drop), place.run().map(drop)] {
        let error = refused(result, ErrorCode::Timeout);
        assert!(error.message().contains(&format!("window {id} is minimised")), "{error}");
    }
    let error = refused(app.key("a").timeout(briefly).run(), ErrorCode::Timeout);
    assert_eq!(error.delivered(), Some(Delivered::None));

    assert!(app.select_window(id).run()?.window.is_some());
    eventually("it is drawn", || {
        app.screenshot().run().unwrap().pixel(15, 15) == Some([255, 0, 0])
    });
    assert_eq!(events(&app, || app.key("b").run()), ["key b"]);
    Ok(())
}

pub fn a_window_is_maximised_minimised_and_restored(fixture: &Fixture) -> Result<()> {
    let app = fixture.launch(App::Pad).start().run()?;
    let usual = app.geometry().run()?;
    let becomes = |what: &str, fits: &dyn Fn(Rect) -> bool| {
        eventually(what, || fits(app.geometry().run().unwrap()));
    };
    let is_large = |now: Rect| now.width > usual.width && now.height > usual.height;
    for is_fullscreen in [false, true] {
        match (is_fullscreen, fixture.has(Ability::Fullscreen)) {
            (false, _) => app.maximize_window().run()?,
            (true, true) => app.fullscreen_window().run()?,
            (true, false) => {
                refused(app.fullscreen_window().run(), ErrorCode::Unsupported);
                continue;
            }
        };
        becomes("it is large", &is_large);
        app.restore_window().run()?;
        becomes("it is as it was", &|now| now == usual);
    }
    assert_eq!(app.minimize_window().run()?.window, None);
    assert_eq!(app.list_windows().run()?, []);
    app.restore_window().run()?;
    becomes("it is back", &|now| now == usual);
    app.key("{a}{ctrl+d}").run()?;
    logged(&app, r#"text "a""#);
    Ok(())
}
