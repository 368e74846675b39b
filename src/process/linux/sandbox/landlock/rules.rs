//! Landlock's rules: what the kernel itself enforces.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use landlock::{
    ABI, Access, AccessFs, BitFlags, CompatLevel, Compatible, PathBeneath, PathFd, Ruleset,
    RulesetAttr, RulesetCreatedAttr, RulesetError, Scope,
};

use super::files::{DEVICES, SHARED_MEMORY, TERMINALS};
use crate::process::linux::sandbox::Confinement;
use crate::process::linux::sandbox::view::{Mount, View};
use crate::process::linux::spawn;

/// The newest version whose rights are used. Those that a kernel lacks, the supervisor checks alone.
const NEWEST: ABI = ABI::V9;

fn exactly() -> Ruleset {
    Ruleset::default().set_compatibility(CompatLevel::HardRequirement)
}

/// Whether Landlock is usable. Before Linux 5.19, it let no file be moved to another folder.
pub(in crate::process::linux::sandbox) fn is_available() -> bool {
    exactly().handle_access(AccessFs::Refer).is_ok()
}

/// Rules that only forbid the abstract sockets made outside them, if the kernel can (Linux 6.12).
pub(in crate::process::linux::sandbox) fn abstract_socket_rules() -> Option<OwnedFd> {
    exactly().scope(Scope::AbstractUnixSocket).and_then(Ruleset::create).ok()?.into()
}

/// Rules that keep a process to the plan's view.
pub(super) fn for_plan(plan: &Confinement) -> io::Result<OwnedFd> {
    let mut scopes = Scope::from_all(NEWEST);
    scopes.set(Scope::AbstractUnixSocket, plan.display_socket.is_none());
    let build = || {
        let handled = Ruleset::default().handle_access(AccessFs::from_all(NEWEST))?;
        let mut rules = handled.scope(scopes)?.create()?;
        for (path, rights) in rights(&plan.view) {
            // What has vanished or cannot be reached needs no rule.
            if let Ok(place) = PathFd::new(path) {
                rules = rules.add_rule(PathBeneath::new(place, rights))?;
            }
        }
        Ok::<Option<OwnedFd>, RulesetError>(rules.into())
    };
    build().map_err(io::Error::other)?.ok_or_else(|| io::Error::other("Landlock is not available"))
}

/// The paths that a view shows, each with its rights.
///
/// A right holds for all that is below its path, so what a view hides inside a folder that it
/// grants is left to the supervisor. So are listings, since `/` has to have one.
fn rights(view: &View) -> Vec<(PathBuf, BitFlags<AccessFs>)> {
    let read = AccessFs::from_read(NEWEST);
    let write = AccessFs::from_all(NEWEST) & !(AccessFs::MakeChar | AccessFs::MakeBlock);
    let device = AccessFs::from_file(NEWEST) & !AccessFs::ResolveUnix;
    let mut rights = vec![(PathBuf::from("/"), AccessFs::ReadDir.into())];
    for (path, mount) in view.places() {
        match mount {
            Mount::Readable if path.parent().is_none() => {
                rights.extend(shown_whole(view, path).into_iter().map(|path| (path, read)));
            }
            Mount::Readable => rights.push((path.into(), read | AccessFs::ResolveUnix)),
            Mount::Writable | Mount::Devices => rights.push((path.into(), write)),
            Mount::Proc => rights.push((path.into(), read)),
            Mount::Dev => {
                rights.extend(DEVICES.iter().chain([&TERMINALS]).map(|it| (it.into(), device)));
                rights.push((SHARED_MEMORY.into(), write & !AccessFs::ResolveUnix));
            }
            Mount::Empty if path == Path::new("/tmp") => {
                rights.push((path.into(), AccessFs::MakeSock.into()));
            }
            _ => {}
        }
    }
    rights
}

/// The largest parts of `folder` in which nothing is hidden.
fn shown_whole(view: &View, folder: &Path) -> Vec<PathBuf> {
    if !view.hides_part_of(folder) {
        return vec![folder.to_owned()];
    }
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let entries = entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_symlink()));
    let shown = entries.map(|entry| entry.path()).filter(|path| view.shows(path));
    shown.flat_map(|path| shown_whole(view, &path)).collect()
}

/// Applies the rules to the command.
pub(in crate::process::linux::sandbox) fn restrict(
    command: &mut Command,
    rules: OwnedFd,
) -> io::Result<()> {
    let rules = spawn::dup_for_child(rules)?;
    let prepare = move || {
        rustix::thread::set_no_new_privs(true)?;
        // SAFETY: the call takes a descriptor and flags, and touches no memory.
        match unsafe { libc::syscall(libc::SYS_landlock_restrict_self, rules.as_raw_fd(), 0) } {
            0 => Ok(()),
            _ => Err(io::Error::last_os_error()),
        }
    };
    // SAFETY: the closure only makes system calls; it neither allocates nor locks.
    unsafe { command.pre_exec(prepare) };
    Ok(())
}
