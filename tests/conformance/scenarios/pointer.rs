//! Clicks, drags and the wheel.

use std::time::Duration;

use glass::{Button, Delivered, ErrorCode, Modifier, Result};
use serde_json::json;

use crate::fixture::{Ability, App, Fixture};
use crate::support::{TIMEOUT, events, eventually, logged, refused};

pub fn clicks_land_on_their_pixel_with_their_modifiers(fixture: &Fixture) -> Result<()> {
    let app = fixture.launch(App::Board).start().run()?;
    assert_eq!(events(&app, || app.click(0, 0).run()), ["press 1 at 0,0", "release 1 at 0,0 left"]);
    let corner = events(&app, || app.click(399, 299).button(Button::Right).run());
    assert_eq!(corner, ["press 3 at 399,299", "release 3 at 399,299"]);
    let held = [Modifier::Ctrl, Modifier::Shift];
    let click = events(&app, || app.click(5, 6).button(Button::Middle).modifiers(held).run());
    assert_eq!(click, ["press 2 at 5,6 ctrl shift", "release 2 at 5,6 ctrl shift"]);
    assert_eq!(events(&app, || app.click(9, 9).count(100).timeout(TIMEOUT).run()).len(), 200);
    assert_eq!(events(&app, || app.move_to(20, 20).run()), [""; 0]);
    Ok(())
}

pub fn a_double_click_is_seen_as_one(fixture: &Fixture) -> Result<()> {
    let app = fixture.launch(App::Pad).start().run()?;
    app.click(60, 200).count(2).run()?;
    logged(&app, "double click at 60,");
    Ok(())
}

pub fn drags_are_paced_and_the_wheel_counts_notches(fixture: &Fixture) -> Result<()> {
    let app = fixture.launch(App::Board).start().run()?;
    let drag = events(&app, || app.drag((10, 20), (300, 200)).modifiers([Modifier::Shift]).run());
    assert_eq!(drag[0], "press 1 at 10,20 shift");
    assert_eq!(drag[drag.len() - 2..], ["drag at 300,200", "release 1 at 300,200 shift left"]);
    assert!(drag.len() > 3, "{drag:?}");

    let turns = |dy: i32, modifiers: &[Modifier]| {
        let presses =
            || app.logs().cursor(0).contains("press").max_lines(2000).run().unwrap().lines;
        let expected = presses().len() + dy.unsigned_abs() as usize;
        let seen = events(&app, || {
            app.scroll((7, 8), 0, dy)
                .modifiers(modifiers.iter().copied())
                .timeout(TIMEOUT * 4)
                .run()?;
            // In a browser, the key that marks the end could overtake the wheel.
            eventually("each notch has arrived", || presses().len() >= expected);
            Ok(())
        });
        Vec::from_iter(seen.into_iter().filter(|line| line.starts_with("press")))
    };
    assert_eq!(turns(3, &[]), ["press 5 at 7,8"; 3]);
    assert_eq!(turns(-1, &[Modifier::Ctrl]), ["press 4 at 7,8 ctrl"]);
    let many = if fixture.has(Ability::QuickWheel) { 1000 } else { 20 };
    assert_eq!(turns(many, &[]).len(), many as usize);
    Ok(())
}

pub fn a_refused_call_sends_nothing(fixture: &Fixture) -> Result<()> {
    let app = fixture.launch(App::Board).start().run()?;
    let sent = events(&app, || {
        let too_long = Duration::from_millis(60_001);
        for (result, names) in [
            (app.click(400, 0).run(), "400x300"),
            (app.click(0, -1).modifiers([Modifier::Ctrl]).run(), "400x300"),
            (app.click(i32::MAX, i32::MIN).run(), "outside"),
            (app.click(1, 1).count(101).run(), "100"),
            (app.click(1, 1).count(0).run(), "100"),
            (app.scroll((1, 1), 0, 1001).run(), "1,000"),
            (app.scroll((1, 1), i32::MIN, i32::MIN).run(), "1,000"),
            (app.drag((1, 1), (2, 2)).duration(too_long).run(), "60 s"),
            (app.drag((1, 1), (2, 900)).run(), "400x300"),
            (app.type_text("a".repeat(100_001)).run(), "100,000"),
            (app.key("{ctrl+a}text{Retrun}").run(), "return"),
            (app.clipboard_set("a".repeat((64 << 20) + 1)).run(), "64 MiB"),
            (app.resize_window(16_385, 10).run(), "16,384"),
        ] {
            let error = refused(result, ErrorCode::InvalidInput);
            assert!(error.message().contains(names), "{error}");
            assert_eq!(error.delivered(), Some(Delivered::None), "{error}");
        }
        let finger = json!({ "from": { "x": 1, "y": 1 }, "to": { "x": 9, "y": 9 } });
        let gesture =
            |count| app.call("gesture", json!({ "pointers": vec![&finger; count] })).run();
        refused(gesture(1), ErrorCode::InvalidInput);
        refused(gesture(11), ErrorCode::InvalidInput);
        refused(gesture(2), ErrorCode::Unsupported);
        Ok(())
    });
    assert_eq!(sent, [""; 0]);
    Ok(())
}
