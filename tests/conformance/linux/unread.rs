//! The pixels check the tree: text that no element accounts for is listed, and never absent.

use glass::{Condition, ErrorCode, Observe};

use super::elements::BRIEF;
use super::script;
use crate::support::{TIMEOUT, assert_says, log, logged, refused};

#[test]
fn a_canvas_is_unread_for_as_long_as_it_shows() {
    let app = script("drawn.py").arg("gtk").start().run().unwrap();
    app.get_by_text("overdue").expect().visible().timeout(TIMEOUT).run().unwrap();
    let outline = app.a11y_snapshot().timeout(TIMEOUT).run().unwrap().text;
    assert_says(&outline, &["[unread]", r#"ocr="Overdue invoice" ("#]);
    assert_eq!(outline.matches("[unread]").count(), 1, "{outline}");
    for absent in [r#"text="Paid""#, r#"button "Pay""#, r#"text "Overdue invoice""#] {
        let error =
            refused(app.locator(absent).expect().hidden().timeout(BRIEF).run(), ErrorCode::Timeout);
        assert_says(error, &["no element accounts for"]);
    }
    refused(app.locator("button").count().run(), ErrorCode::Unsupported);
    let gone = app.get_by_text("Paid").wait_for(Condition::Disappears).optional().timeout(BRIEF);
    assert!(!gone.run().unwrap().matched);
    app.locator(r#"group "Tools" >> button "Pay""#)
        .expect()
        .hidden()
        .timeout(TIMEOUT)
        .run()
        .unwrap();

    assert!(!app.get_by_text("Hide").click().run().unwrap().unverified);
    app.get_by_text("Overdue").expect().hidden().timeout(TIMEOUT).run().unwrap();
}

#[test]
fn without_tesseract_the_part_is_still_marked() {
    let launch = script("drawn.py").arg("gtk").inherit_env([("GLASS_TESSERACT", "/no/tesseract")]);
    let app = launch.start().run().unwrap();
    app.get_by_text("Hide").expect().visible().timeout(TIMEOUT).run().unwrap();
    app.wait_stable().run().unwrap();
    assert_says(app.a11y_snapshot().run().unwrap(), &["[unread]", "tesseract"]);
    refused(app.get_by_text("Overdue").expect().hidden().timeout(BRIEF).run(), ErrorCode::Timeout);
}

#[test]
fn an_app_with_no_tree_is_read_filled_and_clicked_by_its_text() {
    let app = script("drawn.py").start().run().unwrap();
    app.get_by_text("Waiting").expect().visible().timeout(TIMEOUT).run().unwrap();
    let error = refused(app.a11y_snapshot().timeout(TIMEOUT).run(), ErrorCode::NoAccessibility);
    assert_says(error, &[r#"ocr="Street""#, r#"ocr="Wood""#]);

    let town = app.get_by_label("Town");
    assert!(!town.fill("Tampere").timeout(TIMEOUT).run().unwrap().unverified);
    assert_eq!(town.text().timeout(TIMEOUT).run().unwrap(), "Tampere");
    refused(app.get_by_label("Finish").fill("x").timeout(BRIEF).run(), ErrorCode::NotFound);
    assert_eq!(log(&app), "");

    app.get_by_text("Send").click().timeout(TIMEOUT).run().unwrap();
    logged(&app, "{'Street': 'Wood', 'Town': 'Tampere'}");
    app.get_by_text("Delivered").expect().visible().timeout(TIMEOUT).run().unwrap();
    let again = app.get_by_text("Send").click().observe(Observe::Changes).timeout(TIMEOUT).run();
    assert_says(again.unwrap().changes.unwrap(), &[r#"+ ocr="Waiting""#, r#"- ocr="Delivered""#]);
}
