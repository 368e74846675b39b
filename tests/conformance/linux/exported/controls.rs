#[test]
fn controls() -> glass::Result<()> {
    let app = glass::Launch::new("/usr/bin/python3")
        .args(["-B", "tests/apps/controls_gtk3.py", "flow"])
        .start()
        .run()?;

    // Run this in the folder that the app was started in.
    app.locator(r#"button "Prepare""#).click().run()?;
    app.locator(r#"button "Send""#).expect().enabled().run()?;
    app.expect().log("pressed Prepare;").run()?;

    app.locator(r#"button "Send""#).click().run()?;
    app.locator(r#"text "Sent""#).expect().visible().run()?;
    app.expect().log("pressed Send;").run()?;

    app.locator(r#"button "Twin" [nth=1]"#).click().run()?;
    app.expect().log("pressed Twin;").run()?;

    app.locator(r#"button "Vanish""#).click().run()?;
    app.locator(r#"button "Vanish""#).expect().hidden().run()?;
    app.expect().log("pressed Vanish;").run()?;

    app.locator(r#"button "Ask""#).click().run()?;
    app.locator(r#"dialog "Question""#).expect().visible().run()?;
    app.expect().log("pressed Ask;").run()?;

    app.locator(r#"button "Close Question""#).click().run()?;
    app.locator(r#"dialog "Question""#).expect().hidden().run()?;
    app.expect().log("pressed Close Question;").run()?;

    app.menu("File > Export > As PDF").run()?;
    app.expect().log("chose As _PDF;").run()?;

    app.locator(r#"button "Parcel""#).drag_to(&app.locator(r#"button "Bin""#)).run()?;
    app.expect().log("dropped parcel").run()?;

    app.locator(r#"text "Pad""#).click().button(glass::Button::Middle).modifiers([glass::Modifier::Ctrl]).run()?;
    app.expect().log("pad ctrl+2 button-press;").run()?;

    app.locator(r#"button "Quit""#).click().run()?;
    app.expect().exit_code(0).run()?;
    app.expect().log("pressed Quit;").run()?;

    app.close().run()
}
