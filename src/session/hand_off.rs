//! Launching on Windows, where a new window takes the keyboard from whoever has it, and where a
//! launcher may have a process that is none of its own show the window: that of a packaged app,
//! or an instance that was already running.

use std::collections::HashSet;
use std::time::Duration;

use tokio::time::{Instant, timeout, timeout_at};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::EndedBy;
use super::app_run::{AppRun, is_wanted};
use super::environment::Environment;
use super::subject::Subject;
use crate::backend::{Surface, SurfaceKind};
use crate::launch::WindowHint;
use crate::process::Foreign;
use crate::{Error, Result, WindowId, runtime};

/// The longest that a slow launch keeps other sessions from their input.
const TURN_LIMIT: Duration = Duration::from_secs(2);
/// How long after the launcher's exit its window may come.
const TIMEOUT: Duration = Duration::from_secs(10);

/// The desktop as it was just before a launch. Until this is dropped, no other session sends input.
pub(super) struct Arrival {
    earlier: Vec<Surface>,
    _turn: DropGuard,
}

/// The part of another process that a launcher has handed off to.
pub(crate) struct HandOffProcess {
    /// The windows that the process had before, which stay its user's.
    pub(super) strangers: HashSet<WindowId>,
    first: WindowId,
}

impl Arrival {
    pub(super) async fn prepare(environment: &Environment, deadline: Instant) -> Result<Self> {
        let display = &environment.desktop.display;
        let turn = timeout_at(deadline, display.input.reserve()).await;
        let turn = turn.map_err(|_| Error::timeout("another session is still sending input"))??;
        let over = CancellationToken::new();
        let ended = over.clone().cancelled_owned();
        runtime::detach(async move {
            let _ = timeout(TURN_LIMIT, ended).await;
            drop(turn);
        });
        let _turn = over.drop_guard();
        let mut earlier = display.screen.surfaces().await?;
        earlier.extend(display.screen.minimised());
        Ok(Self { earlier, _turn })
    }

    /// The app behind the first new window that fits `hint`.
    pub(super) async fn find_heir(
        &self,
        launcher: &AppRun,
        hint: &WindowHint,
        deadline: Instant,
    ) -> Option<AppRun> {
        let (mut watch, deadline) = (launcher.watch(), deadline.min(Instant::now() + TIMEOUT));
        let is_new = |surface: &&Surface| self.earlier.iter().all(|old| old.id != surface.id);
        loop {
            let surfaces = launcher.screen().surfaces().await.ok()?;
            if let Some(window) = surfaces.iter().filter(is_new).rfind(|it| is_wanted(it, hint))
                && let Some(process) = window.pid.and_then(Foreign::watch)
            {
                let strangers = self.earlier.iter().filter(|old| old.pid == window.pid);
                let heir = HandOffProcess {
                    strangers: strangers.map(|it| it.id).collect(),
                    first: window.id,
                };
                return Some(launcher.succeeded_by(Subject::foreign(process), heir));
            }
            if !watch.changed(deadline).await {
                return None;
            }
        }
    }
}

impl HandOffProcess {
    /// Asks its windows to close. The process is not glass's, so nothing more is done to it.
    pub(super) async fn dismiss(&self, run: &AppRun, deadline: Instant) -> Result<EndedBy> {
        // Any other window of a process that is shared may be one that its user has opened since.
        let is_launched = |it: &Surface| {
            let is_first = it.id == self.first || it.parent == Some(self.first);
            it.kind == SurfaceKind::Window && (is_first || self.strangers.is_empty())
        };
        let mut watch = run.watch();
        for window in run.own_windows().await?.iter().rev().filter(|it| is_launched(it)) {
            let _ = run.screen().close(window.id).await;
        }
        while run.own_windows().await?.iter().any(is_launched) {
            if !watch.changed(deadline).await {
                return Ok(EndedBy::Detached);
            }
        }
        Ok(EndedBy::Close)
    }
}
