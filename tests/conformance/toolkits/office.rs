//! LibreOffice, whose documents are its own drawing inside GTK 3.

use glass::Launch;

use crate::support::{APPS, TIMEOUT};

fn calc() -> glass::Session {
    start_calc(Launch::new("soffice"))
}

fn start_calc(soffice: Launch) -> glass::Session {
    let launch = soffice.args(["--calc", "--norestore", "--nologo"]);
    let launch = launch.env("SAL_USE_VCLPLUGIN", "gtk3").sandbox(glass::Sandbox::Strict);
    launch.timeout(TIMEOUT * 2).start().run().unwrap()
}

/// Asserts that reading the tree has made the app log none of the criticals that reports would show.
fn assert_no_criticals(app: &glass::Session) {
    for function in ["g_object_unref", "gtk_tree_view_get_cell_area", "gdk_window_get_origin"] {
        let lines = app.logs().contains(function).cursor(0).run().unwrap().to_string();
        assert!(!lines.contains("CRITICAL"), "{lines}");
    }
}

/// Each kind of control in a dialog, judged by what the sheet and its toolbar then show.
#[test]
#[ignore = "needs LibreOffice: run scripts/test heavy"]
fn libreoffice_dialogs() -> glass::Result<()> {
    let app = calc();
    let at = |selector: &str| app.locator(selector);
    at(r#"cell "B2""#).click().timeout(TIMEOUT).run()?;
    let outline = app.a11y_snapshot().timeout(TIMEOUT).run()?.to_string();
    assert!(outline.len() < 5_000, "{} bytes:\n{outline}", outline.len());
    app.type_text("1.5\n").run()?;
    at(r#"cell "B2""#).click().timeout(TIMEOUT).run()?;

    app.menu("Format > Cells").timeout(TIMEOUT).run()?;
    at(r#"tab "Numbers""#).select().timeout(TIMEOUT).run()?;
    at(r#"cell "Percent""#).select().timeout(TIMEOUT).run()?;
    at(r#"spinbutton [label="Decimal places:"]"#).fill("3").timeout(TIMEOUT).run()?;
    at(r#"textbox [label="Format Code"]"#).expect().value("0.000%").timeout(TIMEOUT).run()?;
    at(r#"tab "Alignment""#).select().timeout(TIMEOUT).run()?;
    at(r#"combobox [label="Horizontal:"]"#).select_option("Center").timeout(TIMEOUT).run()?;
    at(r#"checkbox "Wrap text automatically""#).check().timeout(TIMEOUT).run()?;
    assert!(at(r#"button "Bold""#).click().timeout(std::time::Duration::ZERO).run().is_err());
    at(r#"dialog >> button "OK""#).click().timeout(TIMEOUT).run()?;

    at(r#"button "Align Center" [checked]"#).expect().visible().timeout(TIMEOUT).run()?;
    at(r#"button "Wrap Text" [checked]"#).expect().visible().timeout(TIMEOUT).run()?;
    at(r#"cell "A1""#).click().timeout(TIMEOUT).run()?;
    at(r#"cell "B2""#).expect().value("150%").timeout(TIMEOUT).run()?;
    assert_no_criticals(&app);
    Ok(())
}

#[test]
#[ignore = "needs LibreOffice: run scripts/test heavy"]
fn libreoffice_calc_reports_white_text() -> glass::Result<()> {
    // Calc leaves a lock file beside the document.
    let (folder, file) = (tempfile::tempdir().unwrap(), "white_text.fods");
    std::fs::copy(format!("{APPS}/{file}"), folder.path().join(file)).unwrap();
    let app = start_calc(Launch::new("soffice").arg(file).cwd(folder.path()));
    let cell = |name: &str| app.locator(format!("cell \"{name}\""));
    for (name, text) in [("B1", "plain"), ("A1", "white")] {
        cell(name).click().timeout(TIMEOUT).run()?;
        app.wait_stable().timeout(TIMEOUT).run()?;
        assert_eq!(cell(name).element().timeout(TIMEOUT).run()?.value.as_deref(), Some(text));
    }
    Ok(())
}

#[test]
#[ignore = "needs LibreOffice: run scripts/test heavy"]
fn libreoffice_calc() {
    let app = calc();
    let cell = |name: &str| app.locator(format!("cell \"{name}\""));
    cell("B2").click().timeout(TIMEOUT).run().unwrap();
    app.type_text("6\n=B2*7\nspare\n").run().unwrap();
    cell("B3").expect().value("42").timeout(TIMEOUT).run().unwrap();
    let cells = app.a11y_snapshot().timeout(TIMEOUT).run().unwrap().to_string();
    assert!(cells.contains(r#"cell "B3""#) && !cells.contains(r#"cell "B300""#), "{cells}");

    cell("B4").click().timeout(TIMEOUT).run().unwrap();
    cell("B4").expect().value("spare").timeout(TIMEOUT).run().unwrap();
    app.key("Delete").run().unwrap();
    cell("B4").expect().not().value("spare").timeout(TIMEOUT).run().unwrap();
    cell("B4").expect().value("").timeout(TIMEOUT).run().unwrap();
    // The least that can be drawn is still a text.
    for text in ["_", "1", "I"] {
        app.type_text(format!("{text}\n")).run().unwrap();
        cell("B4").click().timeout(TIMEOUT).run().unwrap();
        cell("B4").expect().value(text).timeout(TIMEOUT).run().unwrap();
    }
    for text in ["First", "Second", ""] {
        cell("C5").fill(text).timeout(TIMEOUT).run().unwrap();
        cell("C5").expect().value(text).timeout(TIMEOUT).run().unwrap();
    }
    cell("A1").click().timeout(TIMEOUT).run().unwrap();

    app.menu("Sheet > Insert Rows > Rows Above").timeout(TIMEOUT).run().unwrap();
    cell("B4").expect().value("42").timeout(TIMEOUT).run().unwrap();
    assert_no_criticals(&app);
}
