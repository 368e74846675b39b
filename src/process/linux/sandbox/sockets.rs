//! Keeps the host's sockets out of reach. A read-only mount does not: it still lets one connect.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

use super::view::View;
use crate::process::linux::environment::Environment;
use crate::process::linux::folder;

const DESKTOP_PLACES: [&str; 4] = ["/tmp/.X11-unix", "/tmp/.ICE-unix", "/run/user", "/run/dbus"];

/// Variables that name a socket or a key to one, perhaps after a prefix such as `unix:path=`.
const DESKTOP_VARIABLES: &str = "XDG_RUNTIME_DIR XAUTHORITY SSH_AUTH_SOCK DOCKER_HOST SWAYSOCK \
    WAYLAND_DISPLAY DBUS_SESSION_BUS_ADDRESS DBUS_SYSTEM_BUS_ADDRESS AT_SPI_BUS_ADDRESS TMUX";

/// Hides the desktop's places, other sessions, and every socket now bound. `granted` are paths
/// that were asked for by name; a socket in one of them stays, unless it is the desktop's.
pub(super) fn hide(
    view: &mut View,
    sockets: &Sockets,
    inherited: &Environment,
    granted: &BTreeSet<PathBuf>,
) {
    let values = DESKTOP_VARIABLES.split_ascii_whitespace().filter_map(|name| {
        let value = inherited.get(OsStr::new(name))?.to_str()?;
        value.get(value.find('/')?..)?.split([',', ';']).next()
    });
    let sessions = folder::SCRATCH.map(|base| Path::new(base).join(folder::parent_name()));
    let places = DESKTOP_PLACES.into_iter().chain(values).map(PathBuf::from).chain(sessions);
    for real in places.filter_map(|place| place.canonicalize().ok()) {
        if !granted.contains(&real) && view.mount_at(&real).is_some_and(|(top, _)| top != real) {
            view.hide(real);
        }
    }
    for real in sockets.files().iter().filter_map(|socket| socket.canonicalize().ok()) {
        let sessions = real.ancestors().find(|above| above.ends_with(folder::parent_name()));
        if view.mount_at(&real).is_some_and(|(top, _)| granted.contains(top)) && sessions.is_none()
        {
            continue;
        }
        match sessions {
            Some(sessions) => view.hide_whole(sessions, &real),
            None if real.metadata().is_ok_and(|file| file.file_type().is_socket()) => {
                view.hide(real)
            }
            None => {}
        }
    }
}

/// The sockets that are bound in this network namespace.
pub(super) struct Sockets(Vec<u8>);

impl Sockets {
    pub(super) fn now() -> Self {
        Self(std::fs::read("/proc/net/unix").unwrap_or_default())
    }

    /// The columns before each name that looks like a path, and that name.
    fn rows(&self) -> impl Iterator<Item = (&[u8], &Path)> {
        self.0.split(|&byte| byte == b'\n').filter_map(|row| {
            let (columns, name) = row.split_at(memchr::memchr(b'/', row)?);
            Some((columns, Path::new(OsStr::from_bytes(name))))
        })
    }

    fn files(&self) -> BTreeSet<&Path> {
        self.rows().filter(|(columns, _)| columns.ends_with(b" ")).map(|(_, name)| name).collect()
    }

    pub(super) fn listens_abstractly(&self, name: &Path) -> bool {
        const LISTENING: &[u8] = b"00010000";
        self.rows().any(|(columns, other)| {
            let flags = columns.split(|&byte| byte == b' ').nth(3);
            other == name && columns.ends_with(b" @") && flags == Some(LISTENING)
        })
    }
}
