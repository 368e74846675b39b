//! A pointer that moves as a person's does.

use std::time::Duration;

use glass::{Interaction, Result, Session};

use super::script;
use crate::support::{log, logged};

fn start(interaction: Interaction) -> Result<Session> {
    script("pointing.py").interaction(interaction).start().run()
}

fn said(app: &Session, word: &str) -> Vec<String> {
    let lines = app.logs().max_lines(10_000).run().unwrap().lines;
    lines.iter().filter_map(|line| Some(line.text.strip_prefix(word)?.to_owned())).collect()
}

/// The points that the app saw on the way from 50,100 to a click at 550,100.
fn way(app: &Session) -> Result<Vec<String>> {
    app.move_to(50, 100).run()?;
    logged(app, "over 50,100");
    app.click(550, 100).run()?;
    logged(app, "press on the ground");
    let mut points = said(app, "over ");
    points.dedup();
    Ok(points.split_off(points.iter().rposition(|point| point == "50,100").unwrap() + 1))
}

#[test]
fn a_fast_pointer_jumps_and_a_human_one_curves() -> Result<()> {
    assert_eq!(way(&start(Interaction::Fast)?)?, ["550,100"]);

    let app = start(Interaction::Human)?;
    let points = way(&app)?;
    assert_eq!(points.last().unwrap(), "550,100");
    assert!(points.iter().any(|point| !point.ends_with(",100")), "{points:?}");

    // The way to an element takes none of the time that the call may wait.
    app.move_to(50, 100).run()?;
    app.locator(r#"button "Far""#).expect().visible().run()?;
    let before = said(&app, "over ").len();
    app.locator(r#"button "Far""#).click().timeout(Duration::from_millis(100)).run()?;
    logged(&app, "pressed Far");
    assert!(said(&app, "over ").len() > before + 1, "{}", log(&app));
    Ok(())
}

#[test]
fn a_human_pointer_keeps_menus_open() -> Result<()> {
    let app = start(Interaction::Human)?;
    app.locator(r#"button "More""#).hover().run()?;
    app.locator(r#"button "Flyout""#).click().run()?;
    logged(&app, "pressed Flyout");

    app.call("act", serde_json::json!({"op": "menu", "value": "File > Export > PDF"})).run()?;
    logged(&app, "chose PDF");
    let crossed = said(&app, "crossed ");
    assert!(!crossed.iter().any(|item| item == "Recent"), "{crossed:?}");
    Ok(())
}
