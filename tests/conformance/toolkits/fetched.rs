//! The toolkits and versions that Debian lacks, each in a Python environment of its own.

use std::path::PathBuf;

use glass::{Launch, Method};

use super::order::{Terms, USUAL, order, shows};
use super::{PAGE, gtk_4_terms, libadwaita, qt_quick_in};
use crate::support::{APPS, TIMEOUT, logged};

/// A launch of a script with the Python of one of the environments that `scripts/test` makes.
fn script_in(environment: &str, name: &str) -> Launch {
    let all = std::env::var_os("GLASS_TEST_TOOLKITS").expect("run scripts/test heavy");
    let all = PathBuf::from(all);
    let python = all.join(environment).join("bin/python");
    Launch::new(python).args(["-B", name]).cwd(APPS).readable(all)
}

#[test]
#[ignore = "run scripts/test heavy"]
fn gtk_4_14() {
    order(script_in("gtk-4.14", "controls_gtk4.py").arg("order"), gtk_4_terms(14));
}

#[test]
#[ignore = "run scripts/test heavy"]
fn gtk_4_22() {
    order(script_in("gtk-4.22", "controls_gtk4.py").arg("order"), gtk_4_terms(22));
}

#[test]
#[ignore = "run scripts/test heavy"]
fn libadwaita_on_gtk_4_22() {
    libadwaita(script_in("gtk-4.22", "order_adw.py"));
}

#[test]
#[ignore = "run scripts/test heavy"]
fn pyside_widgets() -> glass::Result<()> {
    order(script_in("wheels", "order_qt.py").arg("PySide6"), USUAL);
    super::qt::views(script_in("wheels", "views_qt.py").arg("PySide6"))
}

#[test]
#[ignore = "run scripts/test heavy"]
fn pyside_quick() {
    qt_quick_in(script_in("wheels", "order_qml.py").arg("PySide6"), USUAL);
}

#[test]
#[ignore = "run scripts/test heavy"]
fn tauri() {
    order(script_in("wheels", "order_tauri.py"), PAGE);
}

#[test]
#[ignore = "run scripts/test heavy"]
fn slint() {
    let terms = Terms { tells_choice: false, tells_disabled: false, ..USUAL };
    order(script_in("slint", "order_slint.py"), terms);
}

/// Flutter has no bounds, so it is worked through accessibility, and each reply says so.
#[test]
#[ignore = "run scripts/test heavy"]
fn flutter() -> glass::Result<()> {
    let app = script_in("wheels", "order_flutter.py").timeout(TIMEOUT * 2).start().run()?;
    shows(&app, r#"button "Send" [disabled]"#);
    let checked = app.locator(r#"checkbox "Wrap""#).check().timeout(TIMEOUT).run()?;
    assert_eq!(checked.method, Some(Method::Accessibility));
    logged(&app, "wrap=True;");
    for name in ["Prepare", "Send", "Ask", "Close Question"] {
        let clicked = app.locator(format!("button \"{name}\"")).click().timeout(TIMEOUT).run()?;
        assert_eq!(clicked.method, Some(Method::Accessibility));
        logged(&app, &format!("pressed {name};"));
    }
    shows(&app, r#"text "Sent""#);
    Ok(())
}
