//! A page's tree after each kind of change, of which only a part is read again.

use serde_json::json;

use super::pages::said;
use super::site::Site;
use crate::support::{TIMEOUT, logged, refused};

/// Each change, and what the outline holds only after it.
const CHANGES: &[(&str, &str)] = &[
    ("mail.focus()", "Never shared"),
    ("mail.value = 'ada@example.org'", "ada@example.org"),
    ("gift.checked = true", "Wrapped"),
    ("more.focus()", r#"link "Extra""#),
    ("count.firstChild.data = '2'", r#"button "Send 2""#),
    ("late.className = ''", r#"button "Send 2 later""#),
    ("icon.classList.add('on')", r#"button "Stop""#),
    ("far.textContent = 'Near'", r#"button "Near""#),
    (
        "document.body.insertAdjacentHTML('beforeend', '<label for=bare>Given</label>')",
        r#"button "Given""#,
    ),
    ("line.append(document.createElement('td'))", r#"rowheader "Head""#),
    ("all.disabled = true", "[disabled]"),
    ("slotted.textContent = 'Moved'", r#"button "Moved""#),
    ("plain.attachShadow({ mode: 'open' }).innerHTML = '<h2>Dark</h2>'", r#"heading "Dark""#),
    ("tip.showPopover()", r#""Tip""#),
    (
        "document.styleSheets[0].insertRule('#count { visibility: hidden }')",
        r#"button "Send later""#,
    ),
    ("send.setAttribute('role', 'tab')", r#"tab "Send later""#),
    (
        r#"document.styleSheets[0].insertRule('#send::before, .new::after { content: "*" }')"#,
        r#"tab "*Send later""#,
    ),
    ("late.className = 'new'", r#"tab "*Send later*""#),
];

#[test]
fn a_partial_reading_equals_a_whole_one() -> glass::Result<()> {
    let app = Site::new().open("changes.html");
    let outline = || said(&app, "a11y_snapshot", json!({ "level": "all" }));
    let shows = |outline: &str, line| {
        outline.lines().any(|it| it.contains(line) && !it.contains("[hidden]"))
    };
    for (change, line) in CHANGES {
        assert!(!shows(&outline(), line), "{line} is there before {change}");
        app.web().evaluate(format!("void ({change})")).run()?;
        let partial = outline();
        assert!(shows(&partial, line), "{change} does not lead to {line}:\n{partial}");
        // An attribute of the root may bear on every element.
        app.web().evaluate("document.documentElement.toggleAttribute('translate')").run()?;
        assert_eq!(partial, outline(), "after {change}");
    }
    Ok(())
}

#[test]
fn a_fill_leaves_the_pointer_alone_and_reaches_only_its_field() -> glass::Result<()> {
    let app = Site::new().open("fields.html");
    let fill = |name: &str, text: &str| app.get_by_label(name).fill(text).timeout(TIMEOUT).run();
    fill("Keys", "xy")?;
    logged(&app, "key y;");
    fill("Plain", "Ada")?;
    assert_eq!(app.web().evaluate("[plain.value, pressed]").run()?, json!(["Ada", false]));
    refused(fill("Shy", "lost"), glass::ErrorCode::InvalidInput);
    assert_eq!(app.web().evaluate("other.value").run()?, "kept");
    Ok(())
}

#[test]
fn a_click_heeds_what_the_pointers_arrival_changes() -> glass::Result<()> {
    let app = Site::new().open("hover.html");
    app.locator(r#"button "Row""#).click().timeout(TIMEOUT).run()?;
    let shy = app.locator(r#"button "Shy""#).click().timeout(TIMEOUT / 10).run().unwrap_err();
    assert!(shy.message().ends_with("it is disabled"), "{shy}");
    assert_eq!(app.web().evaluate("clicks").run()?, json!(["row"]));
    Ok(())
}
