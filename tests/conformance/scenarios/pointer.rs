//! Clicks, drags and the wheel.

use std::time::Duration;

use glass::{Button, Delivered, ErrorCode, Modifier, Phase, Result};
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
        refused(gesture(0), ErrorCode::InvalidInput);
        refused(gesture(11), ErrorCode::InvalidInput);
        if !fixture.has(Ability::Touch) {
            refused(gesture(2), ErrorCode::Unsupported);
        }
        Ok(())
    });
    assert_eq!(sent, [""; 0]);
    Ok(())
}

pub fn keys_and_buttons_are_held_across_calls(fixture: &Fixture) -> Result<()> {
    let app = fixture.launch(App::Board).start().run()?;
    let seen = events(&app, || {
        assert_eq!(app.key("shift").phase(Phase::Down).run()?.held, ["shift"]);
        assert_eq!(app.click(10, 20).phase(Phase::Down).run()?.held, ["shift", "left button"]);
        let error = refused(app.click(90, 90).run(), ErrorCode::InvalidInput);
        assert_eq!(error.delivered(), Some(Delivered::None));
        app.move_to(30, 40).run()?;
        app.click(30, 40).phase(Phase::Up).run()?;
        // A modifier of its own does not end the hold.
        app.click(50, 60).button(Button::Right).modifiers([Modifier::Shift]).run()?;
        app.click(70, 80).button(Button::Middle).hold(Duration::from_millis(50)).run()?;
        assert_eq!(app.key("shift").phase(Phase::Up).run()?.held, [""; 0]);
        refused(app.key("shift").phase(Phase::Up).run(), ErrorCode::InvalidInput);
        app.click(5, 5).button(Button::Right).run()
    });
    let presses = Vec::from_iter(seen.iter().filter(|line| line.starts_with("press")));
    let with_shift = ["press 1 at 10,20 shift", "press 3 at 50,60 shift", "press 2 at 70,80 shift"];
    assert_eq!(presses, [&with_shift[..], &["press 3 at 5,5"]].concat());
    for line in ["drag at 30,40", "release 1 at 30,40 shift left"] {
        assert!(seen.iter().any(|it| it == line), "{seen:?}");
    }

    app.key("ctrl").phase(Phase::Down).run()?;
    app.restart().run()?;
    assert_eq!(events(&app, || app.key("a").run()), ["key a"]);
    refused(app.key("{a}{b}").phase(Phase::Down).run(), ErrorCode::InvalidInput);
    Ok(())
}

pub fn a_drag_passes_through_its_points(fixture: &Fixture) -> Result<()> {
    let app = fixture.launch(App::Board).start().run()?;
    let drag = app.drag((10, 10), (10, 200)).via([(300, 10), (300, 200)]);
    let seen = events(&app, || drag.duration(Duration::from_millis(600)).run());
    let points = seen.iter().filter_map(|line| line.strip_prefix("drag at ")?.split_once(','));
    let points = Vec::from_iter(points.map(|(x, y)| (x.parse().unwrap(), y.parse().unwrap())));
    assert!(points.iter().all(|&(x, y): &(i32, i32)| y == 10 || x == 300 || y == 200), "{seen:?}");
    assert!(points.iter().any(|&(x, _)| x == 300), "{seen:?}");
    assert_eq!(seen.last().unwrap(), "release 1 at 10,200 left");
    Ok(())
}
