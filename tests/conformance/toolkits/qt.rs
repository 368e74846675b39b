//! What Qt's widgets do unlike other toolkits.

use super::order::shows;
use crate::support::{PATIENCE, log, logged, script};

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
    }
    Ok(())
}

#[test]
fn qt_table_headers_stay_and_take_clicks() -> glass::Result<()> {
    for version in ["5", "6"] {
        let app = script("table_qt.py").arg(version).start().run()?;
        let header = |name: &str| app.locator(format!("columnheader \"{name}\""));
        let id = || header("Qty").element().timeout(PATIENCE).run().map(|header| header.id);
        let when_empty = id()?;
        app.locator(r#"button "Add""#).click().timeout(PATIENCE).run()?;
        shows(&app, r#"cell "Qty 1""#);
        // The click sorts the table, and the last column is out of view.
        for name in ["Qty", "Note", "Item"] {
            header(name).click().timeout(PATIENCE).run()?;
            logged(&app, &format!("clicked {name};"));
            assert_eq!(id()?, when_empty);
        }
        assert!(!log(&app).contains("QAccessible"), "{}", log(&app));
    }
    Ok(())
}
