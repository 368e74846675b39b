#[test]
fn the_tip_is_shared() -> glass::Result<()> {
    let app = glass::Launch::new("/usr/bin/python3")
        .args(["-B", "tests/apps/fixed_tip.py"])
        .start()
        .run()?;

    // Run this in the folder that the app was started in.
    app.locator(r#"textbox [label="Bill"]"#).fill("80").run()?;
    app.locator(r#"spinbutton [label="Tip %"]"#).fill("10").run()?;
    app.locator(r#"spinbutton [label="People"]"#).fill("2").run()?;
    app.locator(r#"button "Calculate""#).click().run()?;
    app.locator(r#"text "Each pays 44.00""#).expect().visible().run()?;
    app.expect().log("bill=80.0 tip=10.0% people=2").run()?;

    app.close().run()
}
