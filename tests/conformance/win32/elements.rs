//! The tree of an app with a UI Automation provider. Wine asks the app for each property in turn,
//! so every call gets plenty of time.

use std::time::Duration;

use glass::{ErrorCode, Result, Session};
use serde_json::json;

use super::program;
use crate::support::{TIMEOUT, log, logged, pad, refused};

fn form() -> Result<Session> {
    program("form").start().run()
}

#[test]
fn the_tree_lies_where_the_pixels_are() -> Result<()> {
    let app = form()?;
    let outline = app.a11y_snapshot().timeout(TIMEOUT).run()?.text;
    let without_place = |line: &str| {
        let (what, rest) = line.trim().split_once(' ')?.1.split_once(" (")?;
        Some(format!("{what}{}", rest.split_once(')')?.1))
    };
    let lines: Vec<_> = outline.lines().filter_map(without_place).collect();
    for line in [
        r#"window "Order""#,
        r#"textbox [label="Name"]"#,
        r#"textbox "PIN" [password]"#,
        r#"slider "Copies" [value="0"]"#,
        r#"combobox "Size" [value="Small"]"#,
        r#"button "Finish" [disabled]"#,
        r#"listitem "Room 2""#,
    ] {
        assert!(lines.iter().any(|it| it == line), "no {line} in\n{outline}");
    }
    assert!(outline.contains("3 more below the fold"), "{outline}");
    let nested = "window\n checkbox [!checked]\n listbox \"Rooms\"\n  listitem \"Room 2\"";
    app.expect().to_match_outline(nested).timeout(TIMEOUT).run()?;

    let bounds = app.locator(r#"[id="greet"]"#).element().timeout(TIMEOUT).run()?.bounds.unwrap();
    let (shot, x, y) = (app.screenshot().run()?, bounds.x as u32, bounds.y as u32);
    let (right, bottom) = (x + bounds.width, y + bounds.height);
    let corners = [(x, y), (right - 1, bottom - 1), (x - 1, y - 1), (right, bottom)];
    assert_eq!(corners.map(|(x, y)| shot.pixel(x, y).unwrap()[0]), [0xe4, 0xe4, 0xff, 0xff]);
    Ok(())
}

#[test]
fn each_control_is_worked_with_real_input_and_read_back() -> Result<()> {
    let app = form()?;
    let name = app.locator("textbox [!password]");
    name.fill("old").timeout(TIMEOUT).run()?;
    name.fill(r"Åsa 🚀; a=b\").timeout(TIMEOUT).run()?;
    assert_eq!(name.text().timeout(TIMEOUT).run()?, r"Åsa 🚀; a=b\");
    app.locator(r#"textbox "PIN""#).fill("4711").timeout(TIMEOUT).run()?;
    app.locator("slider").fill("7").timeout(TIMEOUT).run()?;
    app.locator(r#"button "Greet""#).click().timeout(TIMEOUT).run()?;
    assert_eq!(logged(&app, "greeted"), r"greeted Åsa 🚀; a=b\ with 4711, 7 copies");
    assert!(!app.a11y_snapshot().timeout(TIMEOUT).run()?.text.contains("4711"));

    let finish = app.locator(r#"button "Finish""#);
    app.locator("checkbox").check().timeout(TIMEOUT).run()?;
    finish.click().timeout(TIMEOUT).run()?;
    logged(&app, "clicked Finish");

    app.locator("combobox").select_option("Large").timeout(TIMEOUT).run()?;
    logged(&app, "size Large");
    app.locator(r#"listitem "Room 5""#).select().timeout(TIMEOUT).run()?;
    logged(&app, "selected Room 5");
    Ok(())
}

#[test]
fn ids_last_and_waits_see_late_changes() -> Result<()> {
    let app = form()?;
    let id = |selector| {
        app.locator(selector).element().timeout(TIMEOUT).run().map(|element| element.id.0)
    };
    let (ask, remove) = (id(r#"button "Ask""#)?, id(r#"button "Remove""#)?);
    let revision = app.a11y_snapshot().timeout(TIMEOUT).run()?.revision;
    assert_eq!(app.a11y_snapshot().timeout(TIMEOUT).run()?.revision, revision);

    app.locator(format!("#{remove}")).click().timeout(TIMEOUT).run()?;
    app.locator(r#"button "Later""#).click().timeout(TIMEOUT).run()?;
    app.get_by_text("Done").element().timeout(TIMEOUT).run()?;
    assert_eq!(id(r#"button "Ask""#)?, ask);
    refused(app.locator(format!("#{remove}")).click().timeout(TIMEOUT).run(), ErrorCode::Stale);
    Ok(())
}

#[test]
fn a_modal_dialog_blocks_its_owner() -> Result<()> {
    let app = form()?;
    app.locator(r#"button "Ask""#).click().timeout(TIMEOUT).run()?;
    app.locator(r#"dialog "Sure?" [modal]"#).element().timeout(TIMEOUT).run()?;
    let greet = app.locator(r#"button "Greet""#);
    refused(greet.click().timeout(Duration::from_secs(3)).run(), ErrorCode::Timeout);
    app.locator(r#"button "Yes""#).click().timeout(TIMEOUT).run()?;
    greet.click().timeout(TIMEOUT).run()?;
    logged(&app, "greeted");
    assert_eq!(log(&app).matches("greeted").count(), 1);
    Ok(())
}

/// Wine has no patterns, and there the refusal is what is checked.
#[test]
fn a_native_click_happens_or_is_refused() -> Result<()> {
    let app = form()?;
    let arguments =
        json!({ "target": r#"button "Greet""#, "method": "accessibility", "timeout_ms": 30_000 });
    let result = app.call("click_element", arguments).run();
    app.locator("checkbox").check().timeout(TIMEOUT).run()?;
    logged(&app, "agree true");
    assert_eq!(log(&app).contains("greeted"), result.is_ok());
    result.err().iter().for_each(|error| assert_eq!(error.code(), ErrorCode::Unsupported));
    Ok(())
}

/// Wine does not describe Windows's own controls.
#[test]
fn a_control_that_cannot_be_read_is_not_said_to_be_absent() -> Result<()> {
    let app = pad().start().run()?;
    assert!(
        app.locator("textbox").expect().count(0).timeout(Duration::from_secs(2)).run().is_err()
    );
    Ok(())
}
