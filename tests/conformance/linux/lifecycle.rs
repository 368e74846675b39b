//! Building, launching, restarting and stopping.

use std::fs;
use std::time::Duration;

use glass::{EndedBy, ErrorCode, Exit, Launch, Observe, Result, Size, State, Stream};

use super::{PYTHON, board, shell};
use crate::support::{APPS, TIMEOUT, active, events, log, logged, refused};

/// The Tk canvas, behind a build that runs the file `build.sh` in `folder`.
fn built_in(folder: &tempfile::TempDir, build: &str) -> Launch {
    fs::write(folder.path().join("build.sh"), build).unwrap();
    Launch::new(PYTHON).arg("app.py").cwd(folder.path()).env("APPS", APPS).build("sh build.sh")
}

#[test]
fn restart_rebuilds_and_a_failed_build_leaves_the_old_app() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let set_build = |text| fs::write(folder.path().join("build.sh"), text).unwrap();
    let app = built_in(&folder, r#"echo compiling; cp "$APPS/board.py" app.py"#).start().run()?;
    assert_eq!(app.logs().stream(Stream::Build).run()?.to_string(), "compiling\n");
    app.baseline_save("first").run()?;
    app.clipboard_set("kept").run()?;

    set_build("echo 'error: no semicolon' >&2; exit 3");
    let error = refused(app.restart().run(), ErrorCode::BuildFailed);
    assert!(error.to_string().contains("no semicolon"), "{error}");
    assert_eq!(events(&app, || app.key("a").run()), ["key a"]);

    set_build(r#"sed 's/"white"/"black"/' "$APPS/board.py" > app.py"#);
    assert_eq!(app.restart().run()?.size(), Size::new(400, 300));
    assert_eq!(app.diff("first").run()?.changed_pct, 100.0);
    assert_eq!(app.clipboard_get().run()?.as_deref(), Some("kept"));
    assert!(!app.wait_for_log("key a").optional().timeout(Duration::ZERO).run()?.matched);

    set_build("echo 'raise SystemExit(\"bad start\")' > app.py");
    let error = refused(app.restart().run(), ErrorCode::AppExited);
    assert!(error.to_string().contains("bad start"), "{error}");
    set_build(r#"cp "$APPS/board.py" app.py"#);
    app.restart().run()?;
    assert_eq!(app.diff("first").run()?.changed_pixels, 0);
    Ok(())
}

#[tokio::test]
async fn a_build_ends_on_stop_and_on_its_timeout() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let launch = built_in(&folder, "echo compiling; sleep 600");
    let app = launch.clone().prepare()?;
    let start = app.start().into_future();
    crate::support::eventually("the build runs", || log(&app).contains("compiling"));
    assert_eq!(app.state(), State::Starting);
    refused(app.click(1, 1).await, ErrorCode::NoSession);
    app.stop().await?;
    refused(start.await, ErrorCode::Cancelled);
    assert_eq!(app.state(), State::Stopped);

    refused(launch.timeout(Duration::from_millis(300)).start().await, ErrorCode::Timeout);
    assert_eq!(super::leftovers::processes_in(folder.path()), []);
    Ok(())
}

#[test]
fn a_failed_launch_says_why_and_keeps_its_logs() -> Result<()> {
    let error = refused(Launch::new("no-such-app").start().run(), ErrorCode::LaunchFailed);
    assert!(error.message().contains("no-such-app"), "{error}");
    refused(board().cwd("/no/such/folder").start().run(), ErrorCode::InvalidInput);
    refused(board().size(16_385, 100).start().run(), ErrorCode::InvalidInput);

    let app = shell("echo 'no config' >&2; exit 7").prepare()?;
    let error = refused(app.start().run(), ErrorCode::AppExited);
    assert_eq!(error.exit(), Some(Exit::Code(7)));
    assert!(error.to_string().contains("no config"), "{error}");
    assert_eq!(app.logs().stream(Stream::Stderr).run()?.to_string(), "no config\n");

    let windowless = shell("sleep 600").timeout(Duration::from_secs(1));
    refused(windowless.start().run(), ErrorCode::Timeout);
    Ok(())
}

#[test]
fn start_returns_after_the_splash_screen() -> Result<()> {
    for (first, hint) in [("splash", None), ("bare", None), ("window", Some("board"))] {
        let launch = board().args(["--first", first]);
        let app = hint.into_iter().fold(launch, Launch::window_title).prepare()?;
        assert_eq!(app.start().run()?.size(), Size::new(400, 300), "{first}");
        assert_eq!(events(&app, || app.key("a").run()), ["key a"], "{first}");
    }
    Ok(())
}

#[test]
fn the_active_window_follows_the_app_past_a_first_window() -> Result<()> {
    let app = board().args(["--first", "window"]).start().run()?;
    active(&app, "Board");
    assert_eq!(events(&app, || app.key("a").run()), ["key a"]);
    Ok(())
}

#[test]
fn a_launcher_may_exit_after_the_window_shows() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let launcher = r#"$BOARD --first window & until [ -e "$GO" ]; do sleep 0.02; done"#;
    let go = folder.path().join("go");
    let launch = shell(launcher).env("GO", go.to_str().unwrap()).readable(folder.path());
    let app = launch.start().run()?;
    fs::write(go, "").unwrap();
    active(&app, "Board");
    assert_eq!(app.state(), State::Running);
    assert_eq!(app.stop().run()?, EndedBy::Close);
    Ok(())
}

#[test]
fn stop_tells_which_step_ended_the_app() -> Result<()> {
    let stop = |arguments: &[&str]| {
        let app = board().args(arguments).start().run()?;
        let ended_by = app.stop().run()?;
        refused(app.screenshot().run(), ErrorCode::NoSession);
        logged(&app, "runtime folder");
        assert_eq!(app.stop().run()?, EndedBy::Exited);
        Result::<_>::Ok(ended_by)
    };
    std::thread::scope(|threads| {
        let term = threads.spawn(|| stop(&["--ignore-close"]));
        let kill = threads.spawn(|| stop(&["--ignore-close", "--ignore-term"]));
        assert_eq!(stop(&[])?, EndedBy::Close);
        assert_eq!(term.join().unwrap()?, EndedBy::Term);
        assert_eq!(kill.join().unwrap()?, EndedBy::Kill);
        Ok(())
    })
}

#[tokio::test]
async fn a_crash_is_in_the_next_reply_and_restart_recovers() -> Result<()> {
    // The stray child must not make the app look alive.
    let app = shell("sleep 600 & exec $BOARD").start().run()?;
    let waiting = app.wait_for_log("never").optional().timeout(TIMEOUT * 100).into_future();
    app.key("F6").await?;
    let waited = tokio::time::timeout(TIMEOUT, waiting).await.expect("the wait outlived the app");
    assert_eq!(waited?.exit.unwrap().to_string(), "SIGABRT");
    assert_eq!(app.state(), State::Exited);
    for error in [app.screenshot().run().map(drop), app.click(1, 1).run().map(drop)] {
        let report = refused(error, ErrorCode::AppExited).to_string();
        assert!(report.contains("SIGABRT") && report.contains("about to abort"), "{report}");
    }

    app.restart().run()?;
    assert_eq!(app.exit(), None);
    app.key("F6").observe(Observe::Changes).run()?;
    app.wait_for_log("never").optional().timeout(TIMEOUT).run()?;
    let reply = app.call("stop", serde_json::json!({})).run()?;
    assert_eq!(reply.result["ended_by"], "exited");
    assert_eq!(reply.result["app_exited"], "SIGABRT");
    assert!(reply.app_text.unwrap().contains("about to abort"));
    refused(app.verify().run(), ErrorCode::AppExited);
    Ok(())
}
