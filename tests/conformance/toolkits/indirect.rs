//! Controls whose middle does something else than what is asked of them.

use std::time::Duration;

use glass::{ErrorCode, Launch, Session};

use super::chromium_with;
use crate::support::{TIMEOUT, assert_says, log, logged, refused, script};

const BRIEF: Duration = Duration::from_secs(2);

/// What the app has said, in order.
fn said(app: &Session) -> Vec<String> {
    let lines = app.logs().run().unwrap().lines.into_iter();
    lines.filter_map(|line| Some(line.text.strip_suffix(';')?.to_owned())).collect()
}

/// Links in a label, a button with another name than its text, a long menu and a late submenu.
fn links_and_menus(launch: Launch) -> glass::Result<Session> {
    let app = launch.timeout(TIMEOUT).start().run()?;
    for words in ["terms", "prices"] {
        assert!(!app.get_by_text(words).click().timeout(TIMEOUT).run()?.unverified);
        logged(&app, &format!("opened {words};"));
    }
    let drawn = app.get_by_text("Proceed");
    refused(drawn.expect().hidden().timeout(BRIEF).run(), ErrorCode::Timeout);
    drawn.click().timeout(TIMEOUT).run()?;
    app.get_by_text("Cancel").expect().hidden().timeout(TIMEOUT).run()?;
    app.menu("Fonts > Font 85").timeout(TIMEOUT).run()?;
    app.menu("File > Recent > notes.txt").timeout(TIMEOUT).run()?;
    logged(&app, "chose notes.txt;");
    let wanted =
        ["opened terms", "opened prices", "ran Proceed", "chose Font 85", "chose notes.txt"];
    assert_eq!(said(&app), wanted);
    Ok(app)
}

#[test]
fn in_gtk_3() -> glass::Result<()> {
    links_and_menus(script("indirect_gtk.py").arg("3")).map(drop)
}

#[test]
fn in_gtk_4() -> glass::Result<()> {
    links_and_menus(script("indirect_gtk.py").arg("4")).map(drop)
}

/// Also a menu that replaces its item, split buttons, and a cell whose editor opens at a click.
fn in_qt(binding: &str) -> glass::Result<()> {
    let app = links_and_menus(script("indirect_qt.py").arg(binding))?;
    refused(app.get_by_text("Ada").expect().hidden().timeout(BRIEF).run(), ErrorCode::Timeout);
    let earlier = said(&app).len();
    refused(app.menu("Devices > Printer").timeout(TIMEOUT).run(), ErrorCode::Stale);
    let button = |name: &str| app.locator(format!("button {name:?}"));
    for name in ["Send", "Back", "More"] {
        button(name).menu(format!("{name} later")).timeout(TIMEOUT).run()?;
    }
    for _ in 0..2 {
        button("Send").click().timeout(TIMEOUT).run()?;
    }
    assert!(!app.locator(r#"cell "two""#).fill("three").timeout(TIMEOUT).run()?.unverified);
    logged(&app, "cell=three;");
    let chosen = ["chose Send later", "chose Back later", "chose More later"];
    assert_eq!(said(&app)[earlier..], [chosen, ["ran Send", "ran Send", "cell=three"]].concat());
    Ok(())
}

#[test]
fn in_qt_5() -> glass::Result<()> {
    in_qt("PyQt5")
}

#[test]
fn in_qt_6() -> glass::Result<()> {
    in_qt("PyQt6")
}

/// A text over the middle of a button, and a veil that the tree lacks.
fn layers(launch: Launch) -> glass::Result<()> {
    let app = launch.timeout(TIMEOUT).start().run()?;
    let wide = app.locator(r#"button "Wide""#);
    wide.click().timeout(TIMEOUT).run()?;
    logged(&app, "clicked wide;");
    app.locator(r#"button "Load""#).click().timeout(TIMEOUT).run()?;
    logged(&app, "clicked load;");
    assert_says(refused(wide.click().timeout(BRIEF).run(), ErrorCode::Timeout), &["covered"]);
    app.key("F8").run()?;
    app.locator("checkbox").check().timeout(TIMEOUT).run()?;
    logged(&app, "clicked box;");
    app.locator(r#"link "One link""#).click().timeout(TIMEOUT).run()?;
    logged(&app, "clicked first;");
    assert_eq!(log(&app).matches("clicked ").count(), 4, "{}", log(&app));
    Ok(())
}

#[test]
fn layers_in_webkit() -> glass::Result<()> {
    layers(script("order_webkit.py").args(["3", "layers.html"]))
}

#[test]
fn a_veil_is_found_while_chromium_is_at_work() -> glass::Result<()> {
    let app = chromium_with("layers.html").timeout(TIMEOUT).start().run()?;
    let wide = app.locator(r#"button "Wide""#);
    wide.click().timeout(TIMEOUT).run()?;
    logged(&app, "clicked wide;");
    app.key("F9").run()?;
    let refusal = refused(wide.click().timeout(BRIEF).run(), ErrorCode::Timeout).to_string();
    assert!(refusal.contains("it is covered") || refusal.contains("too busy"), "{refusal}");
    Ok(())
}

#[test]
fn a_click_in_a_page_that_hangs_is_unverified() -> glass::Result<()> {
    let app = chromium_with("layers.html").timeout(TIMEOUT).start().run()?;
    let wide = app.locator(r#"button "Wide""#);
    wide.click().timeout(TIMEOUT).run()?;
    logged(&app, "clicked wide;");
    app.key("F2").run()?;
    assert!(wide.click().timeout(TIMEOUT).run()?.unverified);
    Ok(())
}

#[test]
fn layers_in_chromium() -> glass::Result<()> {
    layers(chromium_with("layers.html"))
}
