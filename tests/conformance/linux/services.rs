//! The desktop around the app, tried with real clients.

use glass::{ErrorCode, Launch, Observe, Result, Sandbox, Session, Theme};

use super::{PYTHON, script, shell};
use crate::support::{TIMEOUT, assert_says, log, logged, refused};

/// Runs a shell script beside an app of GTK.
fn beside_pad(commands: &str) -> Launch {
    shell(&format!("({commands}) & exec {PYTHON} -B pad.py")).sandbox(Sandbox::Strict)
}

#[track_caller]
fn shows(app: &Session, selector: &str) {
    app.locator(selector).expect().visible().timeout(TIMEOUT).run().unwrap();
}

#[test]
fn notifications_are_read_answered_and_dismissed() -> Result<()> {
    let commands = "echo got $(notify-send -A open=Open 'Export finished' report.pdf)
        id=$(notify-send -p First); notify-send -w -r $id Second; echo closed";
    let app = beside_pad(commands).start().run()?;
    let line = r#"alert "Export finished" [description="report.pdf"] [native="notification"]"#;
    shows(&app, line);
    assert_says(app.a11y_snapshot().timeout(TIMEOUT).run()?, &[line, r#"button "Open""#]);
    app.locator(r#"alert >> button "Open""#).click().timeout(TIMEOUT).run()?;
    logged(&app, "got open");
    shows(&app, r#"alert "Second""#);
    app.locator(r#"button "Dismiss""#).click().timeout(TIMEOUT).run()?;
    logged(&app, "closed");
    assert_eq!(app.locator("alert").count().run()?, 0);
    Ok(())
}

#[test]
fn a_notification_proves_nothing_of_an_app_with_no_tree() -> Result<()> {
    let app = shell(&format!("notify-send Ready; exec {PYTHON} -B drawn.py")).start().run()?;
    shows(&app, r#"alert "Ready""#);
    shows(&app, r#"text="Waiting""#);
    refused(app.locator(r#"button "Send""#).count().run(), ErrorCode::Unsupported);
    Ok(())
}

#[test]
fn an_app_lives_in_the_tray() -> Result<()> {
    let app = script("tray.py").sandbox(Sandbox::Strict).timeout(TIMEOUT).start().run()?;
    let icon = app.locator(r#"[native="tray"]"#);
    shows(&app, r#"button "Player" [description="Stopped"] [native="tray"]"#);
    icon.menu("Shuffle").timeout(TIMEOUT).run()?;
    shows(&app, r#"button [description="Shuffle is True"]"#);
    icon.menu("Recent > my_notes.txt").timeout(TIMEOUT).run()?;
    logged(&app, "chose my_notes.txt;");
    let error = refused(icon.menu("Play").timeout(TIMEOUT).run(), ErrorCode::NotFound);
    assert_says(error, &["Shuffle", "Quit"]);
    assert_eq!(app.locator("menu").count().run()?, 0);

    icon.click().timeout(TIMEOUT).run()?;
    app.locator(r#"button "Hide""#).click().timeout(TIMEOUT).run()?;
    icon.menu("Announce").timeout(TIMEOUT).run()?;
    shows(&app, r#"alert "Now playing" [description="Track 1"]"#);
    icon.menu("Help").timeout(TIMEOUT).run()?;
    shows(&app, r#"link "http://localhost/help" [native="opened"]"#);
    app.restart().timeout(TIMEOUT).run()?;
    assert_eq!(app.locator("alert").count().run()?, 0);
    assert_eq!(icon.count().run()?, 1);
    Ok(())
}

#[test]
fn the_portal_chooses_files_and_notes_links() -> Result<()> {
    let launch = script("portal.py").env("GTK_USE_PORTAL", "1").sandbox(Sandbox::Strict);
    let app = launch.start().run()?;
    let click = |name: &str| {
        let button = app.locator(format!("button {name:?}"));
        button.click().observe(Observe::Changes).timeout(TIMEOUT).run()
    };
    let fill = |text: &str| app.locator("textbox").fill(text).timeout(TIMEOUT).run();
    let dialog = r#"dialog "Take one" [native="portal"]"#;
    click("Open")?;
    shows(&app, dialog);
    refused(click("Open"), ErrorCode::InvalidInput);
    fill("/tmp/å b#1.txt\n/tmp/c")?;
    assert_says(click("Open")?.changes.unwrap_or_default(), &["dialog \"Take one\""]);
    let got = logged(&app, "got /tmp/");
    assert!(["got /tmp/å b#1.txt|/tmp/c;", "got /tmp/c|/tmp/å b#1.txt;"].contains(&&*got), "{got}");

    click("Save")?;
    shows(&app, r#"textbox [value="/usr/report.pdf"]"#);
    fill("other.pdf")?;
    click("Save")?;
    logged(&app, "got /usr/other.pdf;");
    click("Open")?;
    click("Cancel")?;
    logged(&app, "got nothing;");
    click("Help")?;
    shows(&app, r#"link "http://localhost/help" [native="opened"]"#);
    Ok(())
}

#[test]
fn the_portal_tells_the_theme() -> Result<()> {
    let read = "gdbus call -e -d org.freedesktop.portal.Desktop -o /org/freedesktop/portal/desktop \
        -m org.freedesktop.portal.Settings.Read org.freedesktop.appearance color-scheme";
    logged(&beside_pad(read).theme(Theme::Dark).start().run()?, "(<<uint32 1>>,)");
    Ok(())
}

#[test]
fn what_is_opened_is_only_noted() -> Result<()> {
    let commands = format!(
        "xdg-open pad.py; gio open mailto:a@localhost
        {PYTHON} -c 'import webbrowser; webbrowser.open(\"http://localhost/$(id) a\")'"
    );
    let app = beside_pad(&commands).start().run()?;
    shows(&app, r#"link "http://localhost/$(id) a" [native="opened"]"#);
    shows(&app, r#"link "mailto:a@localhost""#);
    shows(&app, r#"link ~"/tests/apps/pad.py""#);
    Ok(())
}

#[test]
fn the_keyring_is_the_sessions_own_and_outlasts_a_restart() -> Result<()> {
    let commands = r#"old=$(secret-tool lookup user ada)
        printf %s "${old}x" | secret-tool store --label Mail user ada
        printf y | secret-tool store --label Other user bob; secret-tool clear user bob
        echo "ada=$(secret-tool lookup user ada) bob=$(secret-tool lookup user bob);""#;
    let app = beside_pad(commands).start().run()?;
    logged(&app, "ada=x bob=;");
    app.restart().timeout(TIMEOUT).run()?;
    logged(&app, "ada=xx bob=;");
    logged(&beside_pad(commands).start().run()?, "ada=x bob=;");
    Ok(())
}

#[test]
fn sound_is_played_to_its_end() -> Result<()> {
    let commands = "for player in aplay pacat; do
        head -c 60000 /dev/zero | $player; echo $player=$?; done";
    let app = beside_pad(commands).start().run()?;
    logged(&app, "pacat=");
    assert_says(log(&app), &["aplay=0", "pacat=0"]);
    Ok(())
}
