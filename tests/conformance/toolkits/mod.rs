//! Each toolkit, driven through the one scenario of `order`.
//!
//! The tests in `fetched`, `heavy` and `office` are ignored by a plain `cargo test`, since their
//! toolkits are installed by `scripts/test heavy`.

mod fetched;
mod gaps;
mod heavy;
mod indirect;
mod office;
mod order;
mod qt;
mod silent;

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use glass::Launch;

use self::order::{Terms, USUAL, order, order_and, shows};
use crate::support::{APPS, PYTHON, TIMEOUT, assert_says, log, logged, script};

const PAGE: Terms = Terms { row: "option", ..USUAL };

/// The minor version that a Python expression gives.
fn minor_version(python: impl AsRef<std::ffi::OsStr>, program: &str) -> u32 {
    let output = Command::new(python).args(["-c", program]).output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout);
    said.trim().parse().unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)))
}

fn system_gtk_4() -> u32 {
    let program = "import gi; gi.require_version('Gtk', '4.0'); \
                   from gi.repository import Gtk; print(Gtk.MINOR_VERSION)";
    minor_version(PYTHON, program)
}

fn gtk_4_terms(minor: u32) -> Terms {
    let radio = if minor < 16 { "checkbox" } else { "radio" };
    Terms { radio, gives_content_box: minor < 10, ..USUAL }
}

#[test]
fn gtk_2() {
    order_and(script("order_gtk2.py"), Terms { row: "cell", ..USUAL }, |app| {
        // The File menu, which has been open, is about as wide.
        app.menu("Help > About").timeout(TIMEOUT).run().unwrap();
        logged(app, "chose About;");
        // Its list has its headers turned off.
        app.locator("columnheader [hidden]").element().timeout(TIMEOUT).run().unwrap();
    });
}

#[test]
fn gtk_3() {
    order(script("controls_gtk3.py").arg("order"), Terms { row: "cell", ..USUAL });
}

#[test]
fn a_label_s_links_take_clicks_and_a_hover_card_is_not_in_the_way() -> glass::Result<()> {
    let app = script("notes_gtk.py").timeout(TIMEOUT).start().run()?;
    app.locator(r#"button "Preview""#).hover().timeout(TIMEOUT).run()?;
    shows(&app, r#"tooltip "A preview""#);
    for target in [r#"link "ö""#, r#"link "hela listan""#, r#"tab "Two""#, r#"link ~"break""#] {
        app.locator(target).click().timeout(TIMEOUT).run()?;
    }
    shows(&app, r#"text "Website""#);
    app.locator(r#""Website""#).click().timeout(TIMEOUT).run()?;
    for line in ["link a;", "link b;", "link c;", "link d;"] {
        logged(&app, line);
    }
    assert!(!log(&app).contains("CRITICAL"), "{}", log(&app));
    Ok(())
}

#[test]
fn a_tooltip_of_gtk_4_is_not_in_the_way_and_its_old_combo_box_expands() -> glass::Result<()> {
    let app = script("notes_gtk4.py").timeout(TIMEOUT).start().run()?;
    shows(&app, "combobox");
    let unknown = app.locator("combobox").expect().value("").timeout(Duration::from_secs(1)).run();
    assert_says(unknown.unwrap_err(), &["does not report this combo box's choice"]);
    app.locator(r#"button "Preview""#).hover().timeout(TIMEOUT).run()?;
    logged(&app, "tip shown;");
    app.locator("combobox").expand().timeout(TIMEOUT).run()?;
    shows(&app, "combobox [expanded]");
    Ok(())
}

#[test]
fn gtk_4() {
    order(script("controls_gtk4.py").arg("order"), gtk_4_terms(system_gtk_4()));
}

#[test]
fn gtk_4_keeps_a_click_during_a_layout() -> glass::Result<()> {
    let app = script("relayout.py").start().run()?;
    app.locator(r#"button "Count""#).click().timeout(TIMEOUT).run()?;
    logged(&app, "clicked;");
    Ok(())
}

/// The scenario, and the rows and toast that only libadwaita has.
fn libadwaita(launch: Launch) {
    order_and(launch, USUAL, |app| {
        let outline = app.a11y_snapshot().timeout(TIMEOUT).run().unwrap().text;
        assert!(!outline.contains("Sold out"), "the banner is not revealed: {outline}");
        app.locator(r#"switch "Express""#).check().timeout(TIMEOUT).run().unwrap();
        logged(app, "express=True;");
        assert_eq!(app.locator(r#"button "Add Card" [visible]"#).count().run().unwrap(), 0);
        app.locator(r#"listitem "Extras""#).expand().timeout(TIMEOUT).run().unwrap();
        app.locator(r#"button "Add Card""#).click().timeout(TIMEOUT).run().unwrap();
        logged(app, "pressed Add Card;");
        app.locator(r#"button "Save""#).click().timeout(TIMEOUT).run().unwrap();
        shows(app, r#"alert >> text "Order saved""#);
        app.locator(r#"alert >> button "Undo""#).click().timeout(TIMEOUT).run().unwrap();
        logged(app, "pressed Undo;");
    });
}

#[test]
#[ignore = "needs libadwaita 1.5: run scripts/test debian13"]
fn debian_13_libadwaita() {
    libadwaita(script("order_adw.py"));
}

/// Clicks a button for which the whole page has to scroll, and then one back at its top.
fn scrolled_page(app: &glass::Session) {
    for name in ["Last", "Swatch"] {
        app.locator(format!("button {name:?}")).click().timeout(TIMEOUT).run().unwrap();
    }
    logged(app, "pressed Last;");
}

#[test]
fn webkit_on_gtk_3() {
    order_and(script("order_webkit.py").arg("3"), PAGE, scrolled_page);
}

#[test]
#[ignore = "needs GTK 4.14: run scripts/test debian13"]
fn debian_13_webkit_on_gtk_4() {
    order_and(script("order_webkit.py").arg("4"), PAGE, scrolled_page);
}

#[test]
fn wx_widgets() {
    order(script("order_wx.py"), Terms { row: "cell", ..USUAL });
}

#[test]
fn qt_5() {
    order(script("order_qt.py").arg("PyQt5"), USUAL);
}

#[test]
fn qt_6() {
    order(script("order_qt.py").arg("PyQt6"), USUAL);
}

#[test]
fn a_hidden_qt_tree_that_changes_is_read_without_a_crash() -> glass::Result<()> {
    let app = script("qt_hidden_tree.py").start().run()?;
    for name in ["Hide", "Plant", "Sort", "Plant", "Show"] {
        app.locator(format!("button {name:?}")).click().timeout(TIMEOUT).run()?;
        app.a11y_snapshot().timeout(TIMEOUT).run()?;
    }
    app.locator(r#"tree >> "Yew""#).expect().count(2).timeout(TIMEOUT).run()
}

/// The scenario, and a context menu and a row that its view cuts off.
fn qt_quick_in(launch: Launch, terms: Terms) {
    order_and(launch, terms, |app| {
        let status = app.locator(r#"text "Sent""#);
        status.menu("Inspect").timeout(TIMEOUT).run().unwrap();
        logged(app, "chose Inspect;");
        app.locator(r#"listitem "Record 34""#).click().timeout(TIMEOUT).run().unwrap();
        logged(app, "selected Record 34;");
        assert!(!crate::support::log(app).contains("pressed Footer;"));
        assert!(app.locator(r#"listitem "Record 200""#).count().run().is_err());
    });
}

#[test]
fn qt_quick() {
    let program = "from PyQt6.QtCore import qVersion; print(qVersion().split('.')[1])";
    let tells_disabled = minor_version(PYTHON, program) > 4;
    qt_quick_in(script("order_qml.py").arg("PyQt6"), Terms { tells_disabled, ..USUAL });
}

#[test]
fn gtk_3_menu_ticks_are_reported_or_not_denied() -> glass::Result<()> {
    let app = script("ticks.py").start().run()?;
    let open = || app.locator(r#"menuitem "View""#).click().timeout(TIMEOUT).run();
    open()?;
    shows(&app, r#"menuitem "Ruler" [!checked]"#);
    app.menu("Ruler").timeout(TIMEOUT).run()?;
    logged(&app, "ruler=true;");
    open()?;
    shows(&app, r#"menuitem "Ruler" [checked]"#);

    shows(&app, r#"menuitem "Drawn""#);
    let denied = r#"menuitem "Drawn" [!checked]"#;
    assert_eq!(app.locator(denied).count().run()?, 0);
    let outline = app.expect().to_match_outline(denied).timeout(std::time::Duration::ZERO).run();
    assert!(outline.unwrap_err().is_failed_expectation());
    Ok(())
}

/// Chromium as a native app, with a page in [`APPS`].
fn chromium_with(page: &str) -> Launch {
    let offline = [
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--host-resolver-rules=MAP * ~NOTFOUND",
    ];
    let is_root = Command::new("id").arg("-u").output().unwrap().stdout == b"0\n";
    Launch::new("chromium")
        .args(offline)
        .args(is_root.then_some("--no-sandbox"))
        .args(["--disable-gpu", "--enable-logging=stderr", "--window-size=600,640"])
        .arg(format!("--app=file://{APPS}/{page}"))
        .cwd(APPS)
}

#[test]
fn chromium() {
    order(chromium_with("order.html"), PAGE);
}

#[test]
fn a_game_that_polls_the_keyboard_sees_each_press() -> glass::Result<()> {
    let app = script("polling.py").start().run()?;
    logged(&app, "running;");
    for _ in 0..20 {
        app.key("Right").run()?;
    }
    app.key("Right").hold(std::time::Duration::from_millis(200)).run()?;
    logged(&app, "presses=21;");
    Ok(())
}

#[test]
fn sdl_takes_two_clicks_some_way_apart_for_two() -> glass::Result<()> {
    let app = script("clicks.py").start().run()?;
    app.click(40, 40).run()?;
    app.click(60, 40).run()?;
    app.click(160, 40).count(2).run()?;
    let counts = || {
        crate::support::log(&app)
            .split("clicks=")
            .skip(1)
            .filter_map(|it| it.chars().next())
            .collect::<String>()
    };
    crate::support::eventually("four clicks have arrived", || counts().len() == 4);
    assert_eq!(counts(), "1112");
    Ok(())
}

#[test]
fn egui() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("egui");
    let build = Command::new(env!("CARGO"))
        .args(["build", "--locked", "--target-dir"])
        .arg(&folder)
        .env("CARGO_BUILD_BUILD_DIR", &folder)
        .current_dir(Path::new(APPS).join("egui"))
        .output()
        .unwrap();
    assert!(build.status.success(), "{}", String::from_utf8_lossy(&build.stderr));
    let terms = Terms { tab: "button", row: "button", tells_choice: false, ..USUAL };
    order(Launch::new(folder.join("debug/egui-form")).cwd(APPS), terms);
}
