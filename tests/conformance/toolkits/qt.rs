//! What Qt's widgets do unlike other toolkits.

use glass::{Launch, Observe, Role};

use super::order::shows;
use crate::support::{TIMEOUT, log, logged, script};

/// Qt makes a new object each time it is asked for a cell of a tree.
#[test]
fn qt_tree_rows_keep_their_ids() -> glass::Result<()> {
    for version in ["5", "6"] {
        let app = script("tree_qt.py").arg(version).start().run()?;
        let cell = |name: &str| app.locator(format!("cell \"{name}\""));
        let roots = cell("Roots").element().run()?.id;
        cell("Fruit").expand().run()?;
        cell("Pear").click().run()?;
        logged(&app, "clicked Pear");
        app.locator(format!("#{}", roots.0)).click().run()?;
        logged(&app, "clicked Roots");

        // A dock behind a tab and a hidden column are hidden, and not merely out of view.
        let parts = [r#"button "Codes""#, r#"columnheader "Code""#, r#"cell "F""#];
        for part in parts {
            assert_eq!(app.locator(part).count().run()?, 0, "{part}");
        }
        for target in [r#"tab "Back""#].iter().chain(&parts) {
            app.locator(*target).click().timeout(TIMEOUT).run()?;
        }
        logged(&app, "clicked Fruit");
    }
    Ok(())
}

#[test]
fn qt_table_headers_stay_and_take_clicks() -> glass::Result<()> {
    for version in ["5", "6"] {
        let app = script("table_qt.py").arg(version).start().run()?;
        let header = |name: &str| app.locator(format!("columnheader \"{name}\""));
        let id = || header("Qty").element().timeout(TIMEOUT).run().map(|header| header.id);
        let when_empty = id()?;
        app.locator(r#"button "Add""#).click().timeout(TIMEOUT).run()?;
        shows(&app, r#"cell "Qty 1""#);
        // The click sorts the table, and the last column is out of view.
        for name in ["Qty", "Note", "Item"] {
            header(name).click().timeout(TIMEOUT).run()?;
            logged(&app, &format!("clicked {name};"));
            assert_eq!(id()?, when_empty);
        }
        assert!(!log(&app).contains("QAccessible"), "{}", log(&app));
    }
    Ok(())
}

#[test]
fn the_headers_of_an_empty_qt_table_follow_its_scrolling() -> glass::Result<()> {
    for arguments in [["5", "pixels"], ["6", "columns"]] {
        let app = script("table_qt.py").args(arguments).start().run()?;
        for name in ["Sum", "Price", "Note", "Tax", "Item"] {
            app.locator(format!("columnheader \"{name}\"")).click().timeout(TIMEOUT).run()?;
            logged(&app, &format!("clicked {name};"));
        }
    }
    Ok(())
}

/// Shared actions, a new tab's table, a changed tooltip and an editable combo box.
pub fn views(launch: Launch) -> glass::Result<()> {
    let app = launch.timeout(TIMEOUT).start().run()?;
    shows(&app, r#"button "Add" [description="0 tabs"]"#);
    app.locator(r#"text "Target""#).menu("Select All").timeout(TIMEOUT).run()?;
    logged(&app, "chose Select All;");
    app.menu("Edit > Copy").timeout(TIMEOUT).run()?;
    logged(&app, "chose Copy;");
    for tabs in 0..2 {
        let added = app.locator(r#"button "Add""#).click().timeout(TIMEOUT).run()?;
        assert!(!format!("{added:?}").contains("qt.accessibility"), "{added:?}");
        shows(&app, &format!(r#"cell "Cell of tab {tabs}""#));
        shows(&app, &format!(r#"button "Add" [description="{} tabs"]"#, tabs + 1));
    }
    let city = app.locator(r#"combobox [label="City"]"#);
    city.fill("Paris").timeout(TIMEOUT).run()?;
    logged(&app, "city=Paris;");
    city.select_option("Lima").timeout(TIMEOUT).run()?;
    logged(&app, "city=Lima;");
    Ok(())
}

#[test]
fn qt_views_are_followed() -> glass::Result<()> {
    views(script("views_qt.py").arg("PyQt5"))?;
    views(script("views_qt.py").arg("PyQt6"))
}

#[test]
fn any_of_a_million_sorted_rows_is_reached() -> glass::Result<()> {
    let app = script("later_qt.py").start().run()?;
    for name in ["Part 876543", "code aacdefg", "Part 999999", "Part 0"] {
        app.locator(format!("cell \"{name}\"")).click().timeout(TIMEOUT).run()?;
        logged(&app, &format!("clicked {name};"));
    }
    assert_eq!(log(&app).matches("clicked").count(), 4);
    Ok(())
}

/// Each time the app looks idle at first, with its main thread asleep.
#[test]
fn a_report_waits_for_what_the_app_has_put_off() -> glass::Result<()> {
    let app = script("later_qt.py").start().run()?;
    for way in ["timer", "thread", "child"] {
        let click = app.get_by_role(Role::Button, way).click().observe(Observe::Changes);
        let changes = click.timeout(TIMEOUT).run()?.changes.unwrap();
        assert!(changes.to_string().contains(&format!("after {way}")), "{way}: {changes}");
    }
    Ok(())
}

#[test]
fn an_empty_combo_box_says_why_it_does_not_open() -> glass::Result<()> {
    let app = script("odd_qt.py").start().run()?;
    let error = app.locator("combobox").expand().timeout(TIMEOUT).run().unwrap_err();
    assert!(error.message().contains("has no options"), "{error}");
    Ok(())
}

#[test]
fn a_field_that_ignores_select_all_is_filled() -> glass::Result<()> {
    let app = script("odd_qt.py").args(["command"]).start().run()?;
    for text in ["pwd", ""] {
        app.locator("textbox").fill(text).timeout(TIMEOUT).run()?;
        assert_eq!(app.locator("textbox").text().run()?, text);
    }
    Ok(())
}

#[test]
fn docks_text_tables_and_a_starred_title() -> glass::Result<()> {
    let app = script("odd_qt.py").start().run()?;
    for (tab, other) in [("Back", "Front"), ("Front", "Back")] {
        app.locator(format!("tab \"{tab}\"")).select().timeout(TIMEOUT).run()?;
        shows(&app, &format!(r#"window "Notes" >> text "In {tab}""#));
        app.locator(format!("text \"In {other}\"")).expect().hidden().timeout(TIMEOUT).run()?;
    }
    let text = app.locator("textbox").text().run()?;
    assert_eq!(Vec::from_iter(text.split_whitespace()), ["One", "Two"]);
    app.key("a").run()?;
    crate::support::eventually("the title has a star", || {
        app.list_windows().run().is_ok_and(|windows| windows[0].title == "Notes*")
    });
    assert!(app.a11y_snapshot().run()?.text.contains(r#"window "Notes*""#));
    Ok(())
}
