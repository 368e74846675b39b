//! Xwayland, which sway starts for the first X client, through a script of ours.

use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use rustix::fs::{CWD, FileType, Mode};
use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe;

use crate::backend::x11::{Rootless, RootlessDisplay};
use crate::process::{Access, Tool};
use crate::runtime::lock;
use crate::{ErrorCode, Result};

/// The script through which sway starts Xwayland. It reports the start, and adds what sway would
/// not: a cookie, no cursor, and no search for a GPU.
const SCRIPT: &str = r#"#!/bin/sh
echo 1<>"$XDG_RUNTIME_DIR/started"
exec "$XWAYLAND" "$@" -auth "$XDG_RUNTIME_DIR/Xauthority" -nocursor -shm -dpi 96
"#;

/// The files for Xwayland that must be in place before sway starts.
pub(super) struct Preparation {
    program: PathBuf,
    script: PathBuf,
    display: RootlessDisplay,
    starts: pipe::Receiver,
}

impl Preparation {
    /// Writes the files. Returns `None` if Xwayland is not installed, or `folder` allows no script
    /// to run.
    pub(super) fn new(folder: &Path) -> Result<Option<Self>> {
        let Ok(program) = Tool::Xwayland.locate() else { return Ok(None) };
        let (script, started) = (folder.join("xwayland"), folder.join("started"));
        let prepare = || {
            fs::write(&script, SCRIPT)?;
            fs::set_permissions(&script, fs::Permissions::from_mode(0o700))?;
            rustix::fs::mknodat(CWD, &started, FileType::Fifo, Mode::RUSR | Mode::WUSR, 0)?;
            pipe::OpenOptions::new().read_write(true).open_receiver(&started)
        };
        let starts = prepare().map_err(|cause| super::cannot_write(folder, cause))?;
        if rustix::fs::access(&script, rustix::fs::Access::EXEC_OK).is_err() {
            return Ok(None);
        }
        Ok(Some(Self { program, script, display: RootlessDisplay::new(folder)?, starts }))
    }

    /// The variables that make sway use the script.
    pub(super) fn variables(&self) -> Vec<(&'static str, OsString)> {
        vec![
            ("WLR_XWAYLAND", self.script.clone().into()),
            ("XWAYLAND", self.program.clone().into()),
        ]
    }

    /// Takes the display `number` that sway chose, and tells apps how to reach it.
    pub(super) fn finish(mut self, number: u16, folder: &Path) -> Result<(Xwayland, Access)> {
        let access = self.display.assign(number, folder)?;
        let (display, starts) = (self.display, self.starts.into());
        Ok((Xwayland { display, starts, server: Mutex::default() }, access))
    }
}

/// The reason why sway has opened no X display although Xwayland is there, with the remedy.
pub(super) fn explain_missing_display() -> String {
    const FOLDER: &str = "/tmp/.X11-unix";
    let owner = fs::symlink_metadata(FOLDER).map_or(0, |folder| folder.uid());
    let cause = if owner != 0 && owner != rustix::process::getuid().as_raw() {
        format!("sway refuses {FOLDER}, which belongs to user {owner}; give it to root")
    } else {
        format!("sway needs a free number from 0 to 32 in a {FOLDER} of mode 1777; see to that")
    };
    format!("X11 apps get no DISPLAY, because {cause}, or use backend x11")
}

/// The Xwayland of a compositor, which may or may not be running.
pub(super) struct Xwayland {
    display: RootlessDisplay,
    starts: tokio::sync::Mutex<pipe::Receiver>,
    server: Mutex<Option<Arc<Rootless>>>,
}

impl Xwayland {
    /// The server, while it runs.
    pub(super) fn server(&self) -> Option<Arc<Rootless>> {
        lock(&self.server).clone().filter(|server| server.is_alive())
    }

    /// Waits for the server to start, or to start again, and connects to it.
    pub(super) async fn next_server(&self) -> Arc<Rootless> {
        let mut starts = self.starts.lock().await;
        // Connecting starts it too, so one that cannot run is not tried for its own sake.
        while let Ok(1..) = starts.read(&mut [0; 64]).await {
            match self.display.connect().await {
                Ok(server) => return lock(&self.server).insert(Arc::new(server)).clone(),
                Err(error) => tracing::warn!("cannot connect to Xwayland: {error}"),
            }
            let _ = starts.try_read(&mut [0; 64]);
        }
        std::future::pending().await
    }
}

/// Turns the loss of the X server into `None`. Its windows go with it, and the rest of the display
/// is fine.
pub(super) fn unless_gone<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.code() == ErrorCode::BackendFailed => Ok(None),
        result => result.map(Some),
    }
}
