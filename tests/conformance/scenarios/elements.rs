//! Finding elements and working them. A tree may be slow to read, so every call gets plenty of time.

use std::time::Duration;

use glass::{Clue, Condition, ElementId, ErrorCode, Locator, Result, Role, Session, Verdict};
use serde_json::json;

use crate::fixture::{Ability, App, Fixture};
use crate::support::{TIMEOUT, active, assert_says, log, logged, refused};

fn form(fixture: &Fixture) -> Result<Session> {
    let app = fixture.launch(App::Form).start().run()?;
    button(&app, "Greet").element().timeout(TIMEOUT).run()?;
    Ok(app)
}

fn button(app: &Session, name: &str) -> Locator {
    app.get_by_role(Role::Button, name)
}

fn id_of(locator: &Locator) -> Result<ElementId> {
    Ok(locator.element().timeout(TIMEOUT).run()?.id)
}

pub fn the_tree_lies_where_the_pixels_are(fixture: &Fixture) -> Result<()> {
    let app = form(fixture)?;
    let outline = r#"window "Order"
        textbox [!password]
        textbox "PIN" [password]
        checkbox "Agree" [!checked]
        slider "Copies" [value="0"]
        combobox [value="Small"]
        button "Finish" [disabled]"#;
    app.expect().to_match_outline(outline).timeout(TIMEOUT).run()?;

    let bounds = button(&app, "Greet").element().timeout(TIMEOUT).run()?.bounds.unwrap();
    let (shot, x, y) = (app.screenshot().run()?, bounds.x as u32, bounds.y as u32);
    let (right, bottom) = (x + bounds.width, y + bounds.height);
    let corners = [(x, y), (right - 1, bottom - 1), (x - 1, y - 1), (right, bottom)];
    assert_eq!(corners.map(|(x, y)| shot.pixel(x, y).unwrap()[0]), [0xe4, 0xe4, 0xff, 0xff]);
    Ok(())
}

pub fn each_control_is_worked_with_real_input_and_read_back(fixture: &Fixture) -> Result<()> {
    let app = form(fixture)?;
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
    app.locator(r#""Room 5""#).select().timeout(TIMEOUT).run()?;
    logged(&app, "selected Room 5");
    Ok(())
}

pub fn ids_last_and_what_is_gone_or_from_an_old_revision_is_stale(fixture: &Fixture) -> Result<()> {
    let app = form(fixture)?;
    let revision = || app.a11y_snapshot().timeout(TIMEOUT).run().map(|it| it.revision);
    let (greet, remove) = (button(&app, "Greet"), button(&app, "Remove"));
    let (greet_id, remove_id, old) = (id_of(&greet)?.0, id_of(&remove)?.0, revision()?);
    let click = |selector: String| app.locator(selector).click().timeout(TIMEOUT).run();

    click(format!("#{remove_id}"))?;
    assert!(remove.wait_for(Condition::Disappears).timeout(TIMEOUT).run()?.matched);
    button(&app, "Later").click().timeout(TIMEOUT).run()?;
    app.get_by_text("Done").expect().visible().timeout(TIMEOUT).run()?;
    assert_eq!(id_of(&greet)?.0, greet_id);
    refused(click(format!("#{remove_id}")), ErrorCode::Stale);
    refused(click(format!("r{old}:b{greet_id}")), ErrorCode::Stale);
    refused(greet.click().expected_revision(old).timeout(TIMEOUT).run(), ErrorCode::Stale);
    assert!(!log(&app).contains("greeted"));

    app.wait_stable().timeout(TIMEOUT).run()?;
    let current = revision()?;
    assert_eq!(revision()?, current);
    greet.click().expected_revision(current).timeout(TIMEOUT).run()?;
    logged(&app, "greeted");
    Ok(())
}

pub fn a_modal_dialog_comes_first_and_blocks_the_rest(fixture: &Fixture) -> Result<()> {
    let app = form(fixture)?;
    button(&app, "Ask").click().timeout(TIMEOUT).run()?;
    active(&app, "Sure?");
    let dialog = app.locator(r#"dialog "Sure?" [modal]"#);
    dialog.element().timeout(TIMEOUT).run()?;
    let outline = app.a11y_snapshot().timeout(TIMEOUT).run()?.text;
    assert_says(&outline, &[r#"dialog "Sure?""#, "… behind a modal dialog"]);
    assert!(!outline.contains("Greet"), "{outline}");
    assert_eq!(id_of(&app.get_by_text("Later"))?, id_of(&dialog.get_by_text("Later"))?);

    let greet = button(&app, "Greet");
    let blocked = refused(greet.click().timeout(Duration::from_secs(3)).run(), ErrorCode::Timeout);
    if fixture.has(Ability::QuickTree) {
        assert_says(blocked, &[r#"covered by dialog "Sure?""#]);
    }
    button(&app, "Yes").click().timeout(TIMEOUT).run()?;
    logged(&app, "answered Yes");
    greet.click().timeout(TIMEOUT).run()?;
    logged(&app, "greeted");
    assert_eq!(log(&app).matches("greeted").count(), 1);
    Ok(())
}

pub fn loose_words_give_a_selector_and_send_nothing(fixture: &Fixture) -> Result<()> {
    let app = form(fixture)?;
    let found = app.resolve("the greet button").timeout(TIMEOUT).run()?;
    let best = found.best().unwrap();
    assert_eq!(found.verdict, Verdict::Exact);
    assert_eq!(best.evidence, [Clue::Name, Clue::Role]);
    assert_eq!(app.resolve("button").timeout(TIMEOUT).run()?.verdict, Verdict::Ambiguous);
    assert_eq!(
        app.resolve("greet").role(Role::CheckBox).timeout(TIMEOUT).run()?.verdict,
        Verdict::None
    );
    refused(app.resolve("").run(), ErrorCode::InvalidInput);

    let reply = app
        .call("a11y_snapshot", json!({"find": "rmeove", "role": "push_button"}))
        .timeout(TIMEOUT)
        .run()?;
    assert_eq!(reply.result["verdict"], "unique");
    assert!(reply.app_text.unwrap().starts_with(r#"0.75 button "Remove" (#"#));
    assert!(!log(&app).contains("greeted"));

    app.locator(best.selector.to_string()).click().timeout(TIMEOUT).run()?;
    logged(&app, "greeted");
    Ok(())
}

pub fn a_click_takes_a_position_in_its_element(fixture: &Fixture) -> Result<()> {
    let app = fixture.launch(App::Form).start().run()?;
    let field = app.locator("textbox [nth=0]");
    field.fill("abcdef").timeout(TIMEOUT).run()?;
    let bounds = field.element().timeout(TIMEOUT).run()?.bounds.unwrap();
    let (end, middle) = (bounds.width as i32, bounds.height as i32 / 2);
    refused(field.click().position((end, middle)).timeout(TIMEOUT).run(), ErrorCode::InvalidInput);
    // A click in its middle would put the caret after the text.
    field.click().position((10, middle)).timeout(TIMEOUT).run()?;
    app.type_text("x").run()?;
    let typed = app.locator(r#"textbox [value*="x"]"#).text().timeout(TIMEOUT).run()?;
    assert!(typed.ends_with("cdef"), "{typed}");
    Ok(())
}
