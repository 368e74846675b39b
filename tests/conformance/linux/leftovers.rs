//! Nothing of a session outlives it.

use std::fs;
use std::path::{Path, PathBuf};

use glass::{EndedBy, Result, Sandbox, Session};

use super::shell;
use crate::support::{assert_says, eventually, log, logged};

/// The folder that holds all of a session's files.
pub fn folder_of(app: &Session) -> PathBuf {
    let line = logged(app, "runtime folder ");
    Path::new(line.trim_start_matches("runtime folder ")).parent().unwrap().to_owned()
}

/// The id and command line of each process whose arguments or environment name `folder`.
pub fn processes_in(folder: &Path) -> Vec<(String, String)> {
    let describe = |entry: fs::DirEntry| {
        let read = |name| {
            let bytes = fs::read(entry.path().join(name)).unwrap_or_default();
            String::from_utf8_lossy(&bytes).replace('\0', " ")
        };
        let (command, environment) = (read("cmdline"), read("environ"));
        let named = [&command, &environment].iter().any(|t| t.contains(folder.to_str().unwrap()));
        named.then(|| (entry.file_name().to_string_lossy().into_owned(), command))
    };
    fs::read_dir("/proc").unwrap().flatten().filter_map(describe).collect()
}

fn app_with_a_daemon(sandbox: Sandbox) -> Result<(Session, PathBuf)> {
    let app = shell("(setsid sleep 600 &); exec $BOARD").sandbox(sandbox).start().run()?;
    let folder = folder_of(&app);
    assert!(folder.is_dir());
    eventually("the daemon runs", || {
        processes_in(&folder).iter().any(|(_, command)| command.starts_with("sleep 600"))
    });
    Ok((app, folder))
}

#[track_caller]
fn assert_gone(folder: &Path) {
    assert_eq!(processes_in(folder), []);
    assert!(!folder.exists());
}

#[test]
fn nothing_is_left_after_close() -> Result<()> {
    for sandbox in [Sandbox::Off, Sandbox::Default] {
        let (app, folder) = app_with_a_daemon(sandbox)?;
        app.close().run()?;
        assert_gone(&folder);
    }
    Ok(())
}

#[test]
fn a_helper_gets_to_save_its_work_when_the_app_is_closed() -> Result<()> {
    let helper = "trap 'sleep 0.1; echo saved; exit' TERM; echo helping; sleep 600 & wait";
    let app = shell("sh -c \"$HELPER\" & exec $BOARD").env("HELPER", helper).start().run()?;
    logged(&app, "helping");
    assert_eq!(app.stop().run()?, EndedBy::Close);
    assert_says(log(&app), &["saved"]);
    Ok(())
}

#[test]
fn nothing_is_left_after_the_last_clone_is_dropped() -> Result<()> {
    let (app, folder) = app_with_a_daemon(Sandbox::Off)?;
    let clone = app.clone();
    drop(app);
    clone.click(1, 1).run()?;
    drop(clone);
    assert_gone(&folder);
    Ok(())
}

#[test]
fn nothing_is_left_after_a_panic() -> Result<()> {
    let (app, folder) = app_with_a_daemon(Sandbox::Strict)?;
    let failing = std::thread::spawn(move || {
        let _held = app;
        std::panic::resume_unwind(Box::new("a failed assertion"));
    });
    assert!(failing.join().is_err());
    assert_gone(&folder);
    Ok(())
}
