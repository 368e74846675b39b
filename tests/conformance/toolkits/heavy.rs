//! The toolkits that are too large or slow for CI.

use glass::Launch;

use super::PAGE;
use super::order::{USUAL, order};
use crate::support::APPS;

#[test]
#[ignore = "needs a JDK: run scripts/test heavy"]
fn swing() {
    order(Launch::new("java").arg("Order.java").cwd(APPS), USUAL);
}

/// Starts Firefox on these pages, with a profile that has it print what they log.
fn firefox_on(pages: &[&str]) -> Launch {
    let start = r#"mkdir ~/profile && cp firefox.js ~/profile/user.js && exec firefox-esr --profile ~/profile "$@""#;
    Launch::new("sh").args(["-c", start, "-"]).args(pages).cwd(APPS).sandbox(glass::Sandbox::Strict)
}

#[test]
#[ignore = "needs Firefox: run scripts/test heavy"]
fn firefox() {
    // The background tab has the same controls, none of which may be found.
    order(firefox_on(&["order.html", "order.html"]), PAGE);
}
