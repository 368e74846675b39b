//! Typing, chords and the clipboard.

use glass::{Delivered, ErrorCode, Launch, Result, Session};

use crate::support::{TIMEOUT, board, events, logged, pad, refused};

#[cfg(target_os = "linux")]
#[test]
fn refused_text_is_not_typed_in_part() -> Result<()> {
    let app = Launch::new("zenity").arg("--entry").start().run()?;
    let error = refused(app.type_text("wrong\0").run(), ErrorCode::InvalidInput);
    assert_eq!(error.delivered(), Some(Delivered::None));
    app.type_text("Ærø 東京\n").run()?;
    assert_eq!(logged(&app, "Ærø"), "Ærø 東京");
    Ok(())
}

/// Takes the text out of the editor.
fn text_of(pad: &Session) -> Result<String> {
    pad.key("ctrl+d").run()?;
    let line = pad.wait_for_log_regex("^text ").timeout(TIMEOUT).run()?.line.unwrap();
    Ok(serde_json::from_str(&line.text["text ".len()..]).unwrap())
}

#[test]
fn any_text_is_typed_exactly() -> Result<()> {
    let app = pad().start().run()?;
    let ascii: String = (' '..='~').collect();
    let distinct: String = ('一'..).take(500).chain('А'..='я').chain('À'..='ÿ').collect();
    for text in [&ascii, &distinct, "É é\tß€ 👩‍🚀 e\u{301} שלום\n\naaAA  <>\u{a0}İı"]
    {
        app.type_text(text).run()?;
        assert_eq!(text_of(&app)?, text);
    }
    app.key("old{CTRL+A}new{TAB 2}{{}x{BACKSPACE}{}}").run()?;
    assert_eq!(text_of(&app)?, "new\t\t{}");
    Ok(())
}

#[cfg(target_os = "linux")]
#[test]
fn chords_hold_their_modifiers() -> Result<()> {
    let app = board().start().run()?;
    for (chord, seen) in [
        ("CTRL+S", "key s ctrl"),
        ("mod+shift+z", "key Z ctrl shift"),
        ("alt+Left", "key Left alt"),
        ("super+e", "key e super"),
        ("ctrl++", "key plus ctrl shift"),
        ("enter", "key Return"),
        ("PgDn", "key Next"),
        ("ctrl+é", "key eacute ctrl"),
    ] {
        assert_eq!(events(&app, || app.key(chord).run()), [seen]);
    }
    Ok(())
}

#[cfg(target_os = "linux")]
#[test]
fn the_clipboard_carries_megabytes_both_ways() -> Result<()> {
    let app = pad().start().run()?;
    assert_eq!(app.clipboard_get().run()?, None);
    app.clipboard_set("Ærø\n東京").run()?;
    app.key("ctrl+v").observe(glass::Observe::Settle).run()?;
    app.key("{ctrl+Home}>{ctrl+a}{ctrl+c}").run()?;
    assert_eq!(app.clipboard_get().run()?.as_deref(), Some(">Ærø\n東京"));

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
