//! The sandbox for machines that forbid user namespaces.
//!
//! Nothing can be mounted, so the app is among the host's own files and processes. Landlock keeps
//! it to the view (`rules`). What Landlock does not cover, on this kernel or on any, a seccomp
//! filter refuses (`calls`) or hands to a thread of this process (`supervisor`).

mod calls;
mod files;
mod ipc;
mod rules;
mod supervisor;

use std::ffi::OsString;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::symlink;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities};

pub(super) use self::rules::{abstract_socket_rules, is_available, restrict};
pub(in crate::process::linux) use self::supervisor::Leftovers;
use self::supervisor::Supervisor;
use super::view::{Mount, View};
use super::{Confinement, NO_WEBKIT_SANDBOX, user};
use crate::process::linux::account::Account;
use crate::process::linux::{environment, folder, keeper, seccomp};
use crate::process::{Access, AppSpec, Scope};

/// The variables that turn off the sandboxes of web engines, which stop at once if they cannot
/// make namespaces.
const NO_NESTED_SANDBOX: [&str; 3] =
    [NO_WEBKIT_SANDBOX, "QTWEBENGINE_DISABLE_SANDBOX", "ELECTRON_DISABLE_SANDBOX"];

/// Adds what is particular to this sandbox. `home` is where the app sees its home.
pub(super) fn complete(
    plan: &mut Confinement,
    scope: &Scope,
    spec: &AppSpec,
    access: &Access,
    home: &Path,
) -> io::Result<()> {
    let temporary = scope.dir().join("tmp");
    folder::create_private(&temporary)?;
    plan.set_default(spec, access, "TMPDIR", &temporary);
    environment::set_java_property(&mut plan.env, spec, "java.io.tmpdir", &temporary);
    for name in NO_NESTED_SANDBOX {
        plan.set_default(spec, access, name, "1");
    }
    if let Ok(cwd) = plan.cwd.canonicalize()
        && let Some((_, Mount::Private(home))) = plan.view.mount_at(&cwd)
    {
        // It is the caller's home, whose place the app's takes.
        plan.cwd = home.clone();
    }
    plan.view.set(temporary, Mount::Writable);
    plan.view.set(scope.private_home(), Mount::Writable);
    plan.view.set("/proc/sysvipc".into(), Mount::Empty);
    user::add_account(&mut plan.view, &Account::with_home(home), scope.dir())
}

pub(super) fn command(
    plan: &Confinement,
    scope: &Scope,
    line: &[OsString],
    extra: Vec<OwnedFd>,
) -> io::Result<Command> {
    link_into_home(&plan.view);
    let mut command = keeper::command(line, extra, &plan.env, &plan.cwd)?;
    let none = CapabilitySet::empty();
    let sets = CapabilitySets { effective: none, permitted: none, inheritable: none };
    // SAFETY: the closure makes one system call. With no new privileges, exec gives root none back.
    unsafe { command.pre_exec(move || Ok(set_capabilities(None, sets)?)) };
    restrict(&mut command, rules::for_plan(plan)?)?;
    for (error, calls) in calls::skipped(plan.level) {
        seccomp::skip(&mut command, calls, error)?;
    }
    let mut supervisor = Supervisor::new(plan);
    scope.clear_on_close(supervisor.leftovers());
    seccomp::supervise(&mut command, calls::supervised(), move |call| supervisor.decide(call))?;
    Ok(command)
}

/// Links what the view shows of the caller's home into the app's, so that `~/docs` leads there.
fn link_into_home(view: &View) {
    for (path, _) in view.mounts().iter().filter(|(path, _)| view.shows(path)) {
        if let Some((top, Mount::Private(home))) = path.parent().and_then(|it| view.mount_at(it))
            && let Ok(rest) = path.strip_prefix(top)
            && !path.starts_with(home)
        {
            let link = home.join(rest);
            let _ = link.parent().map(std::fs::create_dir_all);
            let _ = symlink(path, link);
        }
    }
}
