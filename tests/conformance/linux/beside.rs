//! Two sessions on one desktop.

use glass::{ErrorCode, Result, Session, State};

use super::{pad, script};
use crate::support::{TIMEOUT, log, logged, refused};

fn middle_of(app: &Session, name: &str) -> Result<glass::Point> {
    Ok(app
        .locator(format!("button {name:?}"))
        .element()
        .timeout(TIMEOUT)
        .run()?
        .bounds
        .unwrap()
        .center())
}

#[test]
fn each_has_its_own_windows_and_end_and_they_share_the_rest() -> Result<()> {
    let first = pad().start().run()?;
    refused(pad().beside(&first).size(800, 600).prepare(), ErrorCode::InvalidInput);
    let second = pad().beside(&first).start().run()?;
    assert_eq!(first.home(), second.home());
    for app in [&first, &second] {
        assert_eq!(app.list_windows().run()?.len(), 1);
    }
    first.locator("textbox").fill("from the first").timeout(TIMEOUT).run()?;
    first.key("{ctrl+a}{ctrl+c}").run()?;
    second.key("ctrl+v").run()?;
    second.locator("textbox").expect().value("from the first").timeout(TIMEOUT).run()?;
    second.key("ctrl+d").run()?;
    logged(&second, r#"text "from the first""#);
    assert!(!log(&first).contains("from the first"));

    let home = first.home().unwrap();
    first.close().run()?;
    second.restart().run()?;
    second.locator("textbox").fill("alone").timeout(TIMEOUT).run()?;
    assert_eq!((second.state(), home.exists()), (State::Running, true));
    refused(pad().beside(&first).start().run(), ErrorCode::NoSession);
    second.close().run()?;
    assert!(!home.exists());
    Ok(())
}

#[test]
fn a_drag_goes_from_one_to_the_other() -> Result<()> {
    let first = script("inbox.py").start().run()?;
    first.move_window(20, 20).run()?;
    let second = script("inbox.py").beside(&first).start().run()?;
    second.move_window(520, 20).run()?;
    let end = middle_of(&second, "Inbox")?;
    first.drag(middle_of(&first, "Token")?, (end.x + 500, end.y)).run()?;
    logged(&second, "dropped text a token");
    Ok(())
}
