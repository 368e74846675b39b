//! A change that the app neither announces nor draws.

use std::time::Duration;

use super::order::shows;
use crate::support::{TIMEOUT, logged, script};

#[test]
fn the_last_look_of_a_wait_reads_afresh() {
    let folder = tempfile::tempdir().unwrap();
    let trigger = folder.path().join("change");
    let launch = script("silent.py").arg(&trigger).readable(folder.path());
    let app = launch.timeout(TIMEOUT).start().run().unwrap();
    app.wait_stable().timeout(TIMEOUT).run().unwrap();
    shows(&app, r#"button "Waiting""#);

    std::fs::write(&trigger, "").unwrap();
    logged(&app, "changed;");
    // A longer wait would also read afresh once a second.
    let short = Duration::from_millis(300);
    app.locator(r#"button "Done" [id=done]"#).expect().visible().timeout(short).run().unwrap();
}
