//! The owner of one session's processes and folder.

use std::io;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use rustix::process::geteuid;

use super::child::{Child, GRACE, Role};
use super::watchdog::Watchdog;
use super::{Sandbox, Tool, folder, lock, spawn};
use crate::{Error, Result, runtime};

/// Owns a session's processes and its folder. Neither outlives the scope or this process.
pub(crate) struct Scope {
    dir: PathBuf,
    /// `None` once closed.
    open: Arc<Mutex<Option<Open>>>,
    sandbox: Sandbox,
}

/// Dropping it ends the processes and removes the folder.
struct Open {
    dir: PathBuf,
    children: Vec<Arc<Child>>,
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

impl Scope {
    /// A scope whose services expect an app with no sandbox.
    pub(crate) async fn new() -> Result<Self> {
        Self::for_sandbox(Sandbox::Off).await
    }

    /// A scope whose services expect an app at this level; see `app_uid`.
    pub(crate) async fn for_sandbox(sandbox: Sandbox) -> Result<Self> {
        let shell = Tool::Shell.find()?;
        let opened = spawn::on_permanent_thread(move || {
            let dir = folder::choose()?;
            let watchdog = Watchdog::start(&shell, &dir)?;
            folder::create(&dir)?;
            let open = Open { dir: dir.clone(), children: Vec::new(), watchdog };
            let scope = Self { dir, open: Arc::new(Mutex::new(Some(open))), sandbox };
            folder::create_private(&scope.runtime_dir())?;
            Ok(scope)
        });
        let failed = |cause| Error::backend_failed(format!("cannot set up a session: {cause}"));
        opened.await.map_err(failed)
    }

    /// An owner-only folder with a short path. An app sees only what its `Access` names.
    pub(crate) fn dir(&self) -> &Path {
        &self.dir
    }

    /// The app's `XDG_RUNTIME_DIR`, inside `dir`; it has the same path in the sandbox.
    pub(crate) fn runtime_dir(&self) -> PathBuf {
        folder::runtime_dir(&self.dir)
    }

    /// The folder that a sandboxed app gets as its home. It may not exist yet.
    pub(crate) fn private_home(&self) -> PathBuf {
        folder::home(&self.dir)
    }

    /// Whether an app gets a home of its own.
    pub(crate) fn confines(&self) -> bool {
        self.sandbox != Sandbox::Off
    }

    /// The user that the app and the buses take this process, and themselves, to be. It is the
    /// one to claim when authenticating to them. Root is an ordinary user in a sandbox.
    pub(crate) fn app_uid(&self) -> u32 {
        match geteuid() {
            uid if uid.is_root() && self.sandbox != Sandbox::Off => spawn::STAND_IN,
            uid => uid.as_raw(),
        }
    }

    /// Ends every process and removes the folder. Dropping the scope does the same.
    pub(crate) async fn close(&self) {
        let open = self.open.clone();
        match runtime::handle() {
            Ok(runtime) => drop(runtime.spawn_blocking(move || *lock(&open) = None).await),
            Err(_) => self.close_blocking(),
        }
    }

    /// Like `close`, for `Drop`: it blocks the thread, briefly, and needs no runtime.
    pub(crate) fn close_blocking(&self) {
        *lock(&self.open) = None;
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

impl Drop for Scope {
    fn drop(&mut self) {
        self.close_blocking();
    }
}

fn closed() -> io::Error {
    io::Error::other("the session has been stopped")
}
