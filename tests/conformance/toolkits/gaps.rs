//! What an app does not describe is never taken to be absent, and the rest stays usable.

use std::time::Duration;

use glass::{Launch, Session};

use super::order::shows;
use crate::support::{TIMEOUT, log, logged, script};

fn is_proved_hidden(app: &Session, text: &str) -> bool {
    app.get_by_text(text).expect().hidden().timeout(Duration::from_millis(200)).run().is_ok()
}

#[test]
fn the_text_of_a_message_is_not_hidden() {
    let launch = Launch::new("zenity").args(["--error", "--text", "Disk full"]);
    let app = launch.timeout(TIMEOUT).start().run().unwrap();
    shows(&app, r#"text "Disk full""#);
    assert!(!is_proved_hidden(&app, "Disk full") && is_proved_hidden(&app, "Disk empty"));
}

#[test]
fn a_window_or_socket_with_nothing_readable_is_a_gap() {
    for kind in ["bare", "socket", "undescribed"] {
        let app = script("gaps.py").arg(kind).timeout(TIMEOUT).start().run().unwrap();
        shows(&app, r#"button "Open""#);
        assert!(is_proved_hidden(&app, "Overdue"), "{kind}");
        app.locator(r#"button "Open""#).click().timeout(TIMEOUT).run().unwrap();
        logged(&app, "opened;");
        crate::support::eventually(kind, || !is_proved_hidden(&app, "Overdue"));
        app.locator(r#"button "Count""#).click().timeout(TIMEOUT).run().unwrap();
        logged(&app, "counted;");
    }
}

#[test]
fn a_row_is_reached_though_the_order_of_the_tree_points_along_the_wrong_axis() -> glass::Result<()>
{
    let app = script("odd_gtk3.py").timeout(TIMEOUT).start().run()?;
    app.locator(r#"button "Step 19""#).click().timeout(TIMEOUT).run()?;
    logged(&app, "step 19;");
    Ok(())
}

#[test]
fn the_items_of_a_gtk_3_popover_are_checked_as_they_are_drawn() -> glass::Result<()> {
    for (theme, direction) in
        [("Adwaita", "ltr"), ("Adwaita:dark", "ltr"), ("HighContrast", "ltr"), ("Adwaita", "rtl")]
    {
        let launch = script("odd_gtk3.py").args([direction]).env("GTK_THEME", theme);
        let app = launch.timeout(TIMEOUT).start().run()?;
        let checked = || -> glass::Result<Vec<String>> {
            let mut items = app.locator("checkbox [checked]").elements().run()?;
            items.extend(app.locator("radio [checked]").elements().run()?);
            let mut names = Vec::from_iter(items.into_iter().map(|item| item.name));
            names.sort();
            Ok(names)
        };
        app.locator(r#"button "View""#).click().timeout(TIMEOUT).run()?;
        assert_eq!(checked()?, ["Dots", "Left", "Locked", "Name", "Wrap"], "{theme} {direction}");
        app.locator(r#"checkbox "Bold""#).check().timeout(TIMEOUT).run()?;
        app.locator(r#"radio "Line""#).check().timeout(TIMEOUT).run()?;
        logged(&app, "dash='line';");
        app.locator(r#"checkbox "Wrap""#).uncheck().timeout(TIMEOUT).run()?;
        logged(&app, "wrap=false;");
        app.locator(r#"checkbox "Ruler""#).check().timeout(TIMEOUT).run()?;
        app.locator(r#"radio "Date""#).check().timeout(TIMEOUT).run()?;
        logged(&app, "order='date';");
        assert_eq!(
            checked()?,
            ["Bold", "Date", "Left", "Line", "Locked", "Ruler"],
            "{theme} {direction}"
        );
        // This one closes the popover.
        assert!(app.locator(r#"radio "Name""#).check().timeout(TIMEOUT).run()?.unverified);
        logged(&app, "order='name';");
    }
    Ok(())
}

#[test]
fn a_gtk_3_row_is_expanded_and_focused_without_being_activated() -> glass::Result<()> {
    let app = script("odd_gtk3.py").timeout(TIMEOUT).start().run()?;
    app.locator(r#"cell "Photos""#).expand().timeout(TIMEOUT).run()?;
    app.locator(r#"cell "Music""#).focus().timeout(TIMEOUT).run()?;
    app.locator(r#"cell "Old Photos""#).key("Return").timeout(TIMEOUT).run()?;
    logged(&app, "opened Old Photos;");
    app.locator(r#"cell "Photos""#).collapse().timeout(TIMEOUT).run()?;
    app.locator(r#"cell "Old Photos""#).expect().hidden().timeout(TIMEOUT).run()?;
    assert_eq!(log(&app).matches("opened").count(), 1);
    Ok(())
}

#[test]
fn a_click_waits_for_the_gtk_3_button_that_return_has_pressed() -> glass::Result<()> {
    let app = script("odd_gtk3.py").timeout(TIMEOUT).start().run()?;
    app.get_by_label("Size").key("Return").timeout(TIMEOUT).run()?;
    app.locator(r#"listitem "Window""#).click().timeout(TIMEOUT).run()?;
    logged(&app, "applied;");
    logged(&app, "chose Window;");
    Ok(())
}

#[test]
fn gtk_3_icons_pages_and_a_field_without_select_all() -> glass::Result<()> {
    let app = script("odd_gtk3.py").timeout(TIMEOUT).start().run()?;
    for name in ["Advanced", "Archive"] {
        app.get_by_text(name).click().timeout(TIMEOUT).run()?;
        logged(&app, &format!("chose {name};"));
        shows(&app, &format!(r#"listitem "{name}" [selected]"#));
    }
    for text in ["24", ""] {
        app.get_by_label("Size").fill(text).timeout(TIMEOUT).run()?;
        assert_eq!(app.get_by_label("Size").text().run()?, text);
    }
    assert!(!log(&app).contains("select all;"), "a fill has run the window's own Ctrl+A");
    Ok(())
}
