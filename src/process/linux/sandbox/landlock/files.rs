//! Which file a supervised call names, and what the view allows there.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::path::{Component, Path, PathBuf};

use rustix::io::Errno;

use super::supervisor::is_of_app;
use crate::process::linux::procfs;
use crate::process::linux::sandbox::root;
use crate::process::linux::sandbox::view::{Mount, View};
use crate::process::linux::seccomp::Call;

/// The devices that bubblewrap's `/dev` has too.
pub(super) const DEVICES: [&str; 8] = [
    "/dev/null",
    "/dev/zero",
    "/dev/full",
    "/dev/random",
    "/dev/urandom",
    "/dev/tty",
    "/dev/ptmx",
    "/dev/pts/ptmx",
];
pub(super) const TERMINALS: &str = "/dev/pts";
pub(super) const SHARED_MEMORY: &str = "/dev/shm";

const MAX_LINKS: usize = 40;

/// What a call is to do with a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Intent {
    Read,
    /// Change its content or attributes, or create it.
    Write,
    /// Create it, which fails if the name is taken.
    Create,
    Remove,
    /// Create it as a socket.
    Bind,
    Connect,
}

/// A real path, whose last part may not exist.
pub(super) struct Target {
    pub path: PathBuf,
    pub exists: bool,
}

/// Resolves an absolute path as the kernel will for the caller, to whom other processes do not
/// exist. `None` if it leads to something with no name, such as a pipe that the app has open.
pub(super) fn resolve(call: &Call, path: &Path, follows: bool) -> Result<Option<Target>, Errno> {
    let parts = |path: &Path| -> Vec<OsString> {
        let parts = path.components().rev().filter(|part| *part != Component::CurDir);
        parts.map(|part| part.as_os_str().to_owned()).collect()
    };
    // With a slash at its end, a path leads through its last link in any case.
    let bytes = path.as_os_str().as_encoded_bytes();
    let follows = follows || bytes.ends_with(b"/") || bytes.ends_with(b"/.");
    let (mut real, mut pending, mut links) = (PathBuf::new(), parts(path), 0);
    while let Some(mut part) = pending.pop() {
        if part == ".." {
            real.pop();
            continue;
        }
        if real == Path::new("/proc") {
            match part.to_str().unwrap_or_default() {
                "self" | "thread-self" => part = call.thread.to_string().into(),
                name if name.parse().is_ok_and(|pid| !is_of_app(call, pid)) => {
                    return Err(Errno::NOENT);
                }
                _ => {}
            }
        }
        real.push(part);
        let target = match rustix::fs::readlink(&real, Vec::new()) {
            Ok(_) if pending.is_empty() && !follows => break,
            Ok(target) => target.into_bytes(),
            // It is there, and is no link.
            Err(Errno::INVAL) => continue,
            Err(Errno::NOENT) if pending.is_empty() => {
                return Ok(Some(Target { path: real, exists: false }));
            }
            Err(error) => return Err(error),
        };
        let is_nameless = target.ends_with(b" (deleted)")
            || (!target.starts_with(b"/") && target.contains(&b':'));
        if is_nameless && real.starts_with("/proc") {
            return if pending.is_empty() { Ok(None) } else { Err(Errno::NOENT) };
        }
        links += 1;
        if links > MAX_LINKS {
            return Err(Errno::LOOP);
        }
        real.pop();
        pending.extend(parts(OsString::from_vec(target).as_ref()));
    }
    Ok(Some(Target { path: real, exists: true }))
}

/// Succeeds if the app may do that with the target.
///
/// Programs insist on `/dev/shm`, and some on `/tmp` for a socket. There the app may take a free
/// name, which is added to `own`, and use only the names that it took.
pub(super) fn permit(
    call: &Call,
    view: &View,
    own: &mut BTreeSet<PathBuf>,
    Target { path, exists }: &Target,
    intent: Intent,
) -> Result<(), Errno> {
    let changes = !matches!(intent, Intent::Read | Intent::Connect);
    let bound_to_fail = match intent {
        Intent::Create | Intent::Bind => *exists,
        Intent::Read | Intent::Remove | Intent::Connect => !exists,
        Intent::Write => false,
    };
    if bound_to_fail || path.ancestors().any(|above| own.contains(above)) {
        return Ok(());
    }
    let is_in = |folder: &str| path.parent() == Some(Path::new(folder));
    match view.mount_at(path) {
        Some((_, Mount::Writable | Mount::Devices)) => Ok(()),
        Some((_, Mount::Dev | Mount::Empty))
            if !exists && (is_in(SHARED_MEMORY) || (is_in("/tmp") && intent == Intent::Bind)) =>
        {
            own.insert(path.clone());
            Ok(())
        }
        Some((_, Mount::Dev)) if DEVICES.iter().any(|device| path == Path::new(device)) => Ok(()),
        Some((_, Mount::Dev)) if is_in(TERMINALS) && has_terminal(call, path) => Ok(()),
        Some((_, Mount::Readable | Mount::Proc)) if changes => Err(Errno::ROFS),
        // Only a folder that was named for the app has sockets for it.
        Some((top, Mount::Readable)) if intent == Intent::Connect && top.parent().is_none() => {
            Err(Errno::ACCESS)
        }
        // The view hides only those that a bounded search has found.
        Some(_) if view.shows_by_default(path) && root::is_private_path(path) => Err(Errno::ACCESS),
        Some((_, Mount::Readable | Mount::Proc)) => Ok(()),
        _ if changes => Err(Errno::ACCESS),
        _ => Err(Errno::NOENT),
    }
}

/// Whether one of the app's processes has either end of this pseudo-terminal open.
fn has_terminal(call: &Call, terminal: &Path) -> bool {
    let index = format!("tty-index:\t{}\n", terminal.file_name().unwrap_or_default().display());
    procfs::descendants(call.root).into_iter().any(|pid| {
        let mut open = fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
        open.any(|entry| {
            let info = format!("/proc/{pid}/fdinfo/{}", entry.file_name().display());
            entry.path().read_link().is_ok_and(|file| {
                file == terminal
                    || file.ends_with("ptmx")
                        && fs::read_to_string(info).is_ok_and(|info| info.contains(&index))
            })
        })
    })
}
