//! Screenshots, comparisons and waits for pixels.

use std::time::Duration;

use glass::{DiffMode, ErrorCode, Frame, Observe, Point, Rect, Result, Session, Size, Until};
use serde_json::json;

use crate::fixture::{App, Fixture, SPINNER, SQUARE};
use crate::support::{TIMEOUT, eventually, logged, refused};

const BRIEFLY: Duration = Duration::from_millis(400);
const WHITE: Option<[u8; 3]> = Some([255, 255, 255]);
const RED: Option<[u8; 3]> = Some([255, 0, 0]);
const BLUE: Option<[u8; 3]> = Some([0, 0, 255]);

/// Presses a key, and waits for what it draws.
pub(super) fn draw(app: &Session, key: &str) -> Result<()> {
    app.baseline_save("undrawn").run()?;
    app.key(key).run()?;
    let wait = app.wait_for_region(Until::Changes).baseline("undrawn").mode(DiffMode::Exact);
    assert!(wait.timeout(TIMEOUT).run()?.matched);
    Ok(())
}

pub fn a_screenshot_shows_the_window_or_a_region_in_any_format(fixture: &Fixture) -> Result<()> {
    let app = fixture.launch(App::Board).start().run()?;
    let first = app.screenshot().run()?;
    assert_eq!((first.size(), first.clipped), (Size::new(400, 300), false));
    assert!(first.to_rgb().iter().all(|&channel| channel == 255));

    app.move_to(15, 15).run()?;
    draw(&app, "F1")?;
    let region = app.screenshot().region(Rect::new(9, 9, 30, 40)).run()?;
    assert_eq!(region.size(), Size::new(30, 40));
    assert_eq!([0, 1, 20, 21].map(|at| region.pixel(at, at)), [WHITE, RED, RED, WHITE]);
    assert_eq!(first.pixel(15, 15), WHITE);
    for bad in [Rect::new(400, 0, 5, 5), Rect::new(0, 0, 0, 5)] {
        refused(app.screenshot().region(bad).run(), ErrorCode::InvalidInput);
    }

    for (format, magic) in [("png", &b"\x89PNG"[..]), ("webp", b"RIFF"), ("jpeg", b"\xff\xd8")] {
        let reply = app.call("screenshot", json!({ "format": format })).run()?;
        assert!(reply.images[0].bytes.starts_with(magic));
        assert_eq!(Frame::decode(&reply.images[0].bytes)?.size(), Size::new(400, 300));
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("shot.png");
    app.call("screenshot", json!({ "path": path })).run()?;
    assert_eq!(Frame::open(&path)?, app.screenshot().run()?.frame);
    Ok(())
}

pub fn popups_are_part_of_the_window_where_they_overhang(fixture: &Fixture) -> Result<()> {
    let app = fixture.launch(App::Board).start().run()?;
    app.move_window(200, 100).run()?;
    app.key("F4").run()?;
    eventually("the popup shows", || app.screenshot().run().unwrap().pixel(470, 110) == BLUE);
    assert_eq!(app.screenshot().run()?.size(), Size::new(480, 300));
    assert_eq!(app.list_windows().run()?.len(), 1);
    app.click(470, 110).run()?;
    logged(&app, "popup 1 at 90,10");

    app.key("F9").run()?;
    eventually("the popup shows", || app.screenshot().run().unwrap().pixel(5, 110) == BLUE);
    assert_eq!(app.screenshot().run()?.origin, Point::new(-60, 0));
    app.click(-55, 110).run()?;
    logged(&app, "popup 1 at 5,10");
    Ok(())
}

pub fn a_diff_counts_and_bounds_what_changed(fixture: &Fixture) -> Result<()> {
    let app = fixture.launch(App::Board).start().run()?;
    app.baseline_save("blank").run()?;
    assert_eq!(app.diff("blank").run()?.bbox, None);
    draw(&app, "F1")?;
    let diff = app.diff("blank").include_image(true).run()?;
    assert_eq!((diff.changed_pixels, diff.total_pixels, diff.bbox), (400, 120_000, Some(SQUARE)));
    assert_ne!(diff.image.unwrap().pixel(15, 15), WHITE);
    let half = app.diff("blank").ignore(Rect::new(0, 0, 20, 100)).run()?;
    assert_eq!((half.ignored_pixels, half.bbox), (2000, Some(Rect::new(20, 10, 10, 20))));
    let part = app.diff("blank").region(Rect::new(25, 25, 50, 50)).run()?;
    assert_eq!((part.total_pixels, part.bbox), (2500, Some(Rect::new(25, 25, 5, 5))));

    app.baseline_save("red").run()?;
    draw(&app, "F11")?;
    assert_eq!(app.diff("red").run()?.changed_pixels, 0);
    assert_eq!(app.diff("red").mode(DiffMode::Exact).run()?.changed_pixels, 25);
    assert_eq!(app.diff("red").mode(DiffMode::Exact).tolerance(1).run()?.changed_pixels, 0);
    let error = refused(app.diff("blnak").run(), ErrorCode::NotFound);
    assert!(error.message().contains("\"blank\""), "{error}");

    app.resize_window(450, 300).observe(Observe::Settle).run()?;
    let resized = app.diff("red").run()?;
    assert_eq!(resized.baseline_size, Some(Size::new(400, 300)));
    assert_eq!(resized.bbox, Some(Rect::new(400, 0, 50, 300)));
    Ok(())
}

pub fn waits_see_late_changes_and_endless_motion(fixture: &Fixture) -> Result<()> {
    let app = fixture.launch(App::Board).start().run()?;
    app.baseline_save("blank").run()?;
    let still = app.wait_stable().run()?;
    assert!(still.settled && !still.saw_motion);
    assert!(!app.wait_for_region(Until::Changes).optional().timeout(Duration::ZERO).run()?.matched);

    let against_blank = |until| app.wait_for_region(until).baseline("blank").timeout(TIMEOUT);
    app.key("F3").run()?;
    assert_eq!(against_blank(Until::Changes).run()?.bbox, Some(SQUARE));
    app.key("F3").run()?;
    assert!(against_blank(Until::Matches).run()?.matched);

    draw(&app, "F2")?;
    // Motion is watched once the app has answered, for which one that never rests has a second.
    let watched = Duration::from_secs(3);
    let restless = app.wait_stable().quiet(watched).optional().timeout(watched).run()?;
    assert_eq!((restless.settled, restless.moving), (false, Some(SPINNER)));
    assert!(app.wait_stable().ignore(SPINNER).run()?.settled);
    assert!(app.wait_stable().region(SQUARE).run()?.settled);
    assert!(
        !against_blank(Until::Changes).ignore(SPINNER).optional().timeout(BRIEFLY).run()?.matched
    );
    Ok(())
}
