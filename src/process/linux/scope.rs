//! What a scope holds: its children, and the watchdog that knows them.

use std::io;
use std::os::fd::OwnedFd;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::time::Instant;

use rustix::process::geteuid;

use super::child::{Child, GRACE, Role};
use super::watchdog::Watchdog;
use super::{folder, procfs, spawn};
use crate::Result;
use crate::process::scope::{cannot_open, closed};
use crate::process::{Sandbox, Scope, Tool};
use crate::runtime::lock;

/// Dropping it ends the processes and removes the folder.
pub(in crate::process) struct Open {
    pub dir: PathBuf,
    children: Vec<Arc<Child>>,
    /// The displays and buses among them, also once they have ended.
    services: Vec<(Tool, Arc<Child>)>,
    watchdog: Watchdog,
}

impl Drop for Open {
    fn drop(&mut self) {
        // Apps go first, so that they never see their display vanish.
        for role in [Role::Keeper, Role::Service] {
            let children = || self.children.iter().filter(|child| child.role == role);
            children().for_each(|child| child.dismiss());
            let deadline = Instant::now() + GRACE;
            children().for_each(|child| child.finish(deadline));
        }
        folder::remove(&self.dir);
    }
}

impl Open {
    pub(in crate::process) async fn new() -> Result<Self> {
        let shell = Tool::Shell.find()?;
        let opened = spawn::on_permanent_thread(move || {
            let dir = folder::choose()?;
            let watchdog = Watchdog::start(&shell, &dir)?;
            folder::create(&dir)?;
            Ok(Self { dir, children: Vec::new(), services: Vec::new(), watchdog })
        });
        opened.await.map_err(cannot_open)
    }
}

impl Scope {
    /// The user that the app and the buses take this process, and themselves, to be. It is the
    /// one to claim when authenticating to them. Root is an ordinary user in a sandbox.
    pub(crate) fn app_uid(&self) -> u32 {
        match geteuid() {
            uid if uid.is_root() && self.sandbox != Sandbox::Off => spawn::STAND_IN,
            uid => uid.as_raw(),
        }
    }

    /// Says which display or bus of those that it started has ended or is suspended, if one is.
    pub(crate) fn lost_service(&self) -> Option<String> {
        lock(&self.open).as_ref()?.services.iter().find_map(|(tool, child)| {
            let fate = match child.has_ended() {
                true => "has ended",
                false => procfs::is_stopped(child.pid()).then_some("is suspended")?,
            };
            Some(format!("{} (process {}) {fate}", tool.name(), child.pid()))
        })
    }

    pub(super) fn rely_on(&self, tool: Tool, child: Arc<Child>) {
        if let Some(open) = lock(&self.open).as_mut() {
            open.services.push((tool, child));
        }
    }

    /// A pipe that closes once the scope has been cleaned up.
    pub(super) fn lifeline(&self) -> io::Result<OwnedFd> {
        lock(&self.open).as_ref().ok_or_else(closed)?.watchdog.lifeline()
    }

    /// Starts a child of this scope. `adopt` gets it even if the call is dropped.
    pub(super) async fn spawn<T: Send + 'static>(
        &self,
        mut command: Command,
        role: Role,
        adopt: impl FnOnce(Arc<Child>) -> T + Send + 'static,
    ) -> io::Result<T> {
        let open = self.open.clone();
        spawn::on_permanent_thread(move || {
            let mut open = lock(&open);
            let open = open.as_mut().ok_or_else(closed)?;
            open.watchdog.watch(&mut command, role)?;
            let child = Arc::new(Child::spawn(command, role)?);
            open.children.retain(|child| !child.has_ended());
            open.children.push(child.clone());
            Ok(adopt(child))
        })
        .await
    }
}
