//! What GTK makes of drops and of the clipboard's formats, and scrolling by pages.

use glass::{ErrorCode, Observe, Result, Session};

use super::{pad, script};
use crate::support::{APPS, TIMEOUT, log, logged, refused};

fn click(app: &Session, name: &str) -> Result<()> {
    app.locator(format!("button {name:?}")).click().timeout(TIMEOUT).run().map(drop)
}

#[test]
fn a_drop_is_taken_or_refused() -> Result<()> {
    let app = script("inbox.py").start().run()?;
    refused(
        app.locator(r#"button "Paste""#).drop_text("no").timeout(TIMEOUT).run(),
        ErrorCode::Unsupported,
    );
    let outcome = app.locator(r#"button "Inbox""#).drop_text("yes").timeout(TIMEOUT).run()?;
    assert!(!outcome.unverified);
    logged(&app, "dropped text yes");
    click(&app, "Copy")?;
    logged(&app, "copied");
    assert!(!log(&app).contains("text no"));
    Ok(())
}

#[test]
fn an_x11_app_takes_a_drop_on_either_display() -> Result<()> {
    let app = script("inbox.py").env("GDK_BACKEND", "x11").start().run()?;
    app.locator(r#"button "Inbox""#).drop_text("yes").timeout(TIMEOUT).run()?;
    logged(&app, "dropped text yes");
    Ok(())
}

/// GTK takes keys while it waits for the content, of which a large one comes in many pieces.
#[test]
fn a_key_does_not_overtake_a_paste() -> Result<()> {
    for version in ["3.0", "4.0"] {
        let app = script("paste.py").args([version]).start().run()?;
        for (word, padding) in [("shortest", 0), ("longer..", 50_000), ("longest.", 8_000_000)] {
            app.clipboard_set(word.to_owned() + &" ".repeat(padding)).timeout(TIMEOUT).run()?;
            let cursor = app.logs().run()?.cursor;
            for key in ["ctrl+a", "ctrl+v", "Return"] {
                app.key(key).timeout(TIMEOUT).run()?;
            }
            let line = app.wait_for_log("submitted").cursor(cursor).timeout(TIMEOUT).run()?.line;
            assert_eq!(line.unwrap().text, format!("submitted {word}"), "GTK {version}");
        }
    }
    Ok(())
}

#[test]
fn each_format_is_pasted_and_a_picture_is_copied() -> Result<()> {
    let (app, folder) = (script("inbox.py").start().run()?, tempfile::tempdir().unwrap());
    click(&app, "Copy")?;
    logged(&app, "copied");
    let picture = app.clipboard_get_image().timeout(TIMEOUT).run()?.unwrap();
    assert_eq!((picture.width(), picture.pixel(0, 0)), (7, Some([255, 0, 0])));

    let (image, hidden) = (folder.path().join("red.jpg"), folder.path().join("note.txt"));
    picture.save(&image)?;
    app.clipboard_set_image(image).run()?;
    click(&app, "Paste")?;
    logged(&app, "pasted picture 7 5");
    app.clipboard_set_html("<i>å</i>").run()?;
    click(&app, "Paste")?;
    logged(&app, "pasted html <i>å</i>");

    std::fs::write(&hidden, "a note").unwrap();
    let own = std::path::Path::new(APPS).join("inbox.html").canonicalize().unwrap();
    app.clipboard_set_files([&hidden, &own]).run()?;
    click(&app, "Paste")?;
    logged(&app, "pasted file note.txt a note");
    let paths = app.clipboard_get_files().timeout(TIMEOUT).run()?;
    assert!(paths[0] != hidden && paths[1] == own, "{paths:?}");
    Ok(())
}

#[test]
fn a_page_is_nearly_all_that_is_in_view() -> Result<()> {
    let app = pad().start().run()?;
    let lines = Vec::from_iter((0..300).map(|line| format!("line {line} of {}", line * 7919)));
    app.clipboard_set(lines.join("\n")).run()?;
    app.key("ctrl+v").observe(Observe::Settle).run()?;
    app.key("ctrl+Home").observe(Observe::Settle).run()?;
    let line_at = |y| {
        app.click(400, y).observe(Observe::Settle).run()?;
        app.key("{shift+Home}{ctrl+c}").observe(Observe::Settle).run()?;
        let line = app.clipboard_get().timeout(TIMEOUT).run()?.unwrap();
        Result::<u32>::Ok(line.split(' ').nth(1).unwrap().parse().unwrap())
    };
    let in_view = line_at(app.screenshot().run()?.height() as i32 - 12)?;
    app.scroll((200, 150), 0, 3).pages().timeout(TIMEOUT).run()?;
    let middle = line_at(150)?;
    assert!((in_view * 5 / 2..=in_view * 4).contains(&middle), "{middle} with {in_view} in view");
    Ok(())
}
