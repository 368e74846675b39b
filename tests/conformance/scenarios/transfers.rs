//! Drops, and the clipboard beyond text.

use glass::{ErrorCode, Result};

use crate::fixture::{App, Fixture};
use crate::support::{TIMEOUT, logged, refused};

pub fn files_and_text_are_dropped(fixture: &Fixture) -> Result<()> {
    let (app, folder) = (fixture.launch(App::Inbox).start().run()?, tempfile::tempdir().unwrap());
    let files = ["a b#1.txt", "東京.txt"].map(|name| folder.path().join(name));
    refused(app.drop_files(&files).run(), ErrorCode::InvalidInput);
    files.iter().for_each(|file| std::fs::write(file, "its text").unwrap());
    app.drop_files(&files).timeout(TIMEOUT).run()?;
    logged(&app, "dropped file a b#1.txt its text");
    logged(&app, "dropped file 東京.txt its text");
    app.drop_text("Ærø 🚀").timeout(TIMEOUT).run()?;
    logged(&app, "dropped text Ærø 🚀");
    Ok(())
}

pub fn the_clipboard_carries_html_and_pictures(fixture: &Fixture) -> Result<()> {
    let (app, folder) = (fixture.launch(App::Board).start().run()?, tempfile::tempdir().unwrap());
    app.clipboard_set_html("<b>Ærø</b>").timeout(TIMEOUT).run()?;
    assert!(app.clipboard_get_html().timeout(TIMEOUT).run()?.unwrap().contains("<b>Ærø</b>"));
    refused(app.clipboard_get_image().timeout(TIMEOUT).run(), ErrorCode::Unsupported);

    let (picture, path) = (app.screenshot().run()?, folder.path().join("board.png"));
    picture.save(&path)?;
    app.clipboard_set_image(&path).timeout(TIMEOUT).run()?;
    assert!(
        app.clipboard_get_image().timeout(TIMEOUT).run()?.unwrap().to_rgb() == picture.to_rgb()
    );
    refused(app.clipboard_get().timeout(TIMEOUT).run(), ErrorCode::Unsupported);
    Ok(())
}
