//! What the tests share.

use std::fmt::Debug;

use glass::{Error, ErrorCode, Launch, Result, Session};

/// Long enough for a loaded machine. Only a failing test waits it out.
pub const PATIENCE: std::time::Duration = std::time::Duration::from_secs(30);

/// The distribution's Python, which has the toolkits.
pub const PYTHON: &str = "/usr/bin/python3";

/// The folder of the apps that are written for these tests.
pub const APPS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/apps");

/// A launch of one of the Python apps in [`APPS`].
pub fn script(name: &str) -> Launch {
    Launch::new(PYTHON).args(["-B", name]).cwd(APPS)
}

/// Asserts that the app logs a line that holds `text`, or has, and gives that line.
#[track_caller]
pub fn logged(app: &Session, text: &str) -> String {
    let found = app.wait_for_log(text).cursor(0).timeout(PATIENCE).run().unwrap();
    let Some(line) = found.line else { panic!("{text:?} is not in:\n{}", log(app)) };
    line.text
}

/// All that the app has logged.
pub fn log(app: &Session) -> String {
    app.logs().run().unwrap().to_string()
}

/// Asserts that a call failed with `code`, and gives the error.
#[track_caller]
pub fn refused<T: Debug>(result: Result<T>, code: ErrorCode) -> Error {
    let error = result.expect_err("the call should have failed");
    assert_eq!(error.code(), code, "{error}");
    error
}
