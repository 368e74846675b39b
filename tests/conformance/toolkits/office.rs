//! LibreOffice, whose documents are its own drawing inside GTK 3.

use glass::Launch;

use crate::support::PATIENCE;

#[test]
#[ignore = "needs LibreOffice: run scripts/test heavy"]
fn libreoffice_calc() {
    let launch = Launch::new("soffice").args(["--calc", "--norestore", "--nologo"]);
    let app = launch.env("SAL_USE_VCLPLUGIN", "gtk3").timeout(PATIENCE * 2).start().run().unwrap();
    let cell = |name: &str| app.locator(format!("cell \"{name}\""));
    cell("B2").click().timeout(PATIENCE).run().unwrap();
    app.type_text("6\n=B2*7\nspare\n").run().unwrap();
    cell("B3").expect().value("42").timeout(PATIENCE).run().unwrap();
    let cells = app.a11y_snapshot().timeout(PATIENCE).run().unwrap().to_string();
    assert!(cells.contains(r#"cell "B3""#) && !cells.contains(r#"cell "B300""#), "{cells}");

    cell("B4").click().timeout(PATIENCE).run().unwrap();
    cell("B4").expect().value("spare").timeout(PATIENCE).run().unwrap();
    app.key("Delete").run().unwrap();
    // Calc goes on reporting deleted text until the cursor moves.
    cell("A1").click().timeout(PATIENCE).run().unwrap();
    cell("B4").expect().not().value("spare").timeout(PATIENCE).run().unwrap();
    cell("B4").expect().value("").timeout(PATIENCE).run().unwrap();

    app.menu("Sheet > Insert Rows > Rows Above").timeout(PATIENCE).run().unwrap();
    cell("B4").expect().value("42").timeout(PATIENCE).run().unwrap();
}
