//! Typing into an installed app, and very large texts on the clipboard.

use glass::{Delivered, ErrorCode, Launch, Result};

use super::pad;
use crate::support::{TIMEOUT, logged, refused};

#[test]
fn refused_text_is_not_typed_in_part() -> Result<()> {
    let app = Launch::new("zenity").arg("--entry").start().run()?;
    let error = refused(app.type_text("wrong\0").run(), ErrorCode::InvalidInput);
    assert_eq!(error.delivered(), Some(Delivered::None));
    app.type_text("Ærø 東京\n").run()?;
    assert_eq!(logged(&app, "Ærø"), "Ærø 東京");
    Ok(())
}

#[test]
fn the_clipboard_carries_megabytes_both_ways() -> Result<()> {
    let app = pad().start().run()?;
    app.key("ctrl+k").run()?;
    assert!(app.clipboard_get().timeout(TIMEOUT).run()? == Some("å123".repeat(1_000_000)));
    app.clipboard_set(format!("<<<{}>>>", "é".repeat(10_000_000))).run()?;
    app.key("ctrl+l").run()?;
    logged(&app, "clipboard 10000006 <<< >>>");

    let largest = "a".repeat(64 << 20);
    app.clipboard_set(&largest).run()?;
    assert!(app.clipboard_get().timeout(TIMEOUT).run()? == Some(largest));
    let page = app.call("clipboard_get", serde_json::json!({})).run()?;
    assert!(page.app_text.unwrap().len() < 25_000 && page.result.contains_key("cut"));
    Ok(())
}

#[test]
fn qt_for_x11_takes_keys_and_answers_on_either_display() -> Result<()> {
    let source = "from PyQt6.QtWidgets import *\napp = QApplication([])\n\
        field = QLineEdit(textEdited=print)\nfield.show()\napp.exec()";
    let launch = glass::Launch::new(super::PYTHON).args(["-c", source]);
    let app = launch.env("QT_QPA_PLATFORM", "xcb").start().run()?;
    assert!(!app.type_text("typed").observe(glass::Observe::Settle).run()?.not_responding);
    logged(&app, "typed");
    Ok(())
}
