//! Finding, reading and expecting as Playwright's users do, on a native app.

use std::time::Duration;

use glass::{ErrorCode, Role, Session};

use super::script;
use crate::support::{TIMEOUT, logged, refused};

fn shop() -> Session {
    let app = script("shop.py").start().run().unwrap();
    app.set_default_timeout(TIMEOUT).unwrap();
    app
}

#[test]
fn locators_narrow_and_read() -> glass::Result<()> {
    let app = shop();
    app.get_by_test_id("pay-now").expect().text("Pay").run()?;
    let (query, lines) = (app.get_by_placeholder("search"), app.locator("listitem"));
    query.expect().editable().run()?;
    query.expect().empty().run()?;
    lines.has_text("milk").locator("button").expect().count(1).run()?;
    lines.has_not(&app.locator("button")).expect().text("Bread").run()?;
    lines.expect().contains_texts(["Milk", "Bread"]).run()?;
    refused(lines.expect().texts(["Bread"]).timeout(Duration::ZERO).run(), ErrorCode::Timeout);
    app.locator(r#"button "Remove""#).locator("..").expect().contains_text("Milk").run()?;
    let either =
        app.locator("dialog").or(&app.get_by_role(Role::CheckBox, None).filter("[!checked]"));
    assert_eq!(either.all_text_contents().run()?, ["Rush"]);

    let table = app.locator("table");
    assert_eq!(table.rows().run()?, [["Item", "Price"], ["Tea", "3"], ["Jam", "4"], ["Oil", "5"]]);
    table.select_options(["Tea", "Oil"]).run()?;
    for (item, is_selected) in [("Tea", true), ("Jam", false), ("Oil", true)] {
        let cell = app.get_by_role(Role::Cell, item).expect();
        if is_selected { cell } else { cell.not() }.selected().run()?;
    }
    let range = app.locator("slider").element().run()?.range.unwrap();
    assert_eq!((range.min, range.max), (10.0, 90.0));
    app.locator(r#"* "Terms""#).first().expect().not().expanded().run()?;
    app.expect().title("Shop").run()?;
    let command = std::fs::read_to_string(format!("/proc/{}/cmdline", app.pid().unwrap())).unwrap();
    assert!(command.starts_with("/usr/bin/python3") && command.contains("shop.py"), "{command}");
    Ok(())
}

#[test]
fn a_handler_deals_with_a_dialog_that_turns_up_during_a_wait() -> glass::Result<()> {
    let app = shop();
    app.add_locator_handler(&app.locator(r#"dialog "Offer""#), |dialog| {
        dialog.locator("button").click().run().map(drop)
    })?;
    app.get_by_role(Role::Button, "Check out").click().run()?;
    app.get_by_role(Role::Button, "Pay").click().run()?;
    logged(&app, "paid");

    app.set_default_timeout(Duration::ZERO)?;
    app.add_locator_handler(&app.locator("slider"), |_| Ok(()))?;
    let stuck = refused(app.get_by_role(Role::Button, "Pay").click().run(), ErrorCode::Timeout);
    assert!(stuck.message().contains("its handler has run"), "{stuck}");
    app.set_default_timeout(TIMEOUT)
}

#[test]
fn soft_failures_wait_for_the_end_and_a_poll_for_its_function() -> glass::Result<()> {
    let app = shop();
    app.set_default_timeout(Duration::from_millis(1))?;
    app.expect().soft().message("first").title("Store").run()?;
    app.locator("dialog").expect().soft().visible().run()?;
    let report = refused(app.verify().timeout(TIMEOUT).run(), ErrorCode::Timeout).to_string();
    assert!(
        report.contains("2 expectations")
            && report.contains("first: ")
            && report.contains("after 1ms"),
        "{report}"
    );

    let calls = std::sync::atomic::AtomicU32::new(0);
    let count = move || calls.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
    app.expect().poll(count, |count| *count == 3).timeout(TIMEOUT).run()?;
    refused(app.expect().poll(|| 1, |it| *it == 2).run(), ErrorCode::Timeout);
    app.close().timeout(TIMEOUT).run()
}

#[test]
fn a_stored_outline_fails_when_the_app_has_more_unless_it_is_of_version_1() -> glass::Result<()> {
    let (app, folder) = (shop(), tempfile::tempdir().unwrap());
    let stored = |update| {
        let basket = app.locator(r#"list "Basket""#).expect();
        basket.to_match_outline_file("basket").folder(folder.path()).update(update)
    };
    stored(true).run()?;
    stored(false).run()?;
    app.get_by_role(Role::Button, "Add").click().run()?;
    app.get_by_text("Eggs").expect().visible().run()?;
    let report =
        refused(stored(false).timeout(Duration::ZERO).run(), ErrorCode::Timeout).to_string();
    assert!(report.contains("Eggs"), "{report}");

    let file = folder.path().join(format!("basket.{}.outline", app.backend()));
    let text = std::fs::read_to_string(&file).unwrap();
    std::fs::write(file, text.replace("format 2", "format 1")).unwrap();
    stored(false).run()
}
