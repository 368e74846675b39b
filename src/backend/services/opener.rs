//! Stand-ins for the programs that open an address or a file. They note it, and launch nothing.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::sync::Arc;

use async_trait::async_trait;
use rustix::fs::{CWD, Mode};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::net::unix::pipe;
use tokio::task::JoinSet;

use super::panel::{Entry, Panel, Part, Shown};
use super::write_file;
use crate::a11y::Node;
use crate::backend::NativeAction;
use crate::process::{Access, Scope};
use crate::text::shorten;
use crate::{Result, Role};

/// Writes its last argument to the pipe beside it, with a file's path made absolute.
///
/// It then lingers, since Python takes a browser that has ended at once for one that failed, and tries
/// the next.
const SCRIPT: &str = r#"#!/bin/sh
for last do :; done
case $last in "" | -*) exit 1 ;; /*) ;; *) [ ! -e "$last" ] || last=$PWD/$last ;; esac
printf '%s\0' "$last" >"${0%/*}/opened"
sleep 0.2 2>/dev/null || :
"#;
const OTHER_NAMES: [&str; 7] = [
    "xdg-email",
    "sensible-browser",
    "x-www-browser",
    "gnome-open",
    "gvfs-open",
    "kde-open",
    "kde-open5",
];
/// The types for which GIO is given a handler, so that it does not depend on the machine's.
const TYPES: [&str; 6] = [
    "x-scheme-handler/http",
    "x-scheme-handler/https",
    "x-scheme-handler/mailto",
    "inode/directory",
    "text/plain",
    "application/octet-stream",
];
const MAX_BYTES: usize = 8_000;

/// Puts the stand-ins ahead of the real programs, and listens to them.
pub(super) fn start(
    scope: &Scope,
    panel: &Arc<Panel>,
    tasks: &mut JoinSet<()>,
) -> io::Result<Access> {
    let folder = scope.dir().join("opener");
    let (bin, data) = (folder.join("bin"), folder.join("share"));
    let script = bin.join("xdg-open");
    write_file(&script, SCRIPT)?;
    fs::set_permissions(&script, Permissions::from_mode(0o700))?;
    OTHER_NAMES.iter().try_for_each(|name| symlink("xdg-open", bin.join(name)))?;
    let handler =
        "[Desktop Entry]\nType=Application\nName=Open\nExec=xdg-open %u\nNoDisplay=true\n";
    write_file(&data.join("applications/glass-open.desktop"), handler)?;
    let defaults = TYPES.map(|name| format!("{name}=glass-open.desktop\n")).concat();
    let defaults = format!("[Default Applications]\n{defaults}");
    write_file(&data.join("applications/mimeapps.list"), &defaults)?;

    rustix::fs::mkfifoat(CWD, bin.join("opened"), Mode::RUSR | Mode::WUSR)?;
    let pipe = pipe::OpenOptions::new().read_write(true).open_receiver(bin.join("opened"))?;
    tasks.spawn(listen(BufReader::new(pipe), panel.clone()));

    let mut access = Access { paths: vec![folder], ..Access::default() };
    // GLib starts each handler through the second.
    access
        .env
        .extend(["BROWSER", "GIO_LAUNCH_DESKTOP"].map(|it| (it.into(), script.clone().into())));
    access.searched_first =
        vec![("PATH", bin, ""), ("XDG_DATA_DIRS", data, "/usr/local/share:/usr/share")];
    Ok(access)
}

async fn listen(mut pipe: BufReader<pipe::Receiver>, panel: Arc<Panel>) {
    let (mut piece, mut is_rest) = (Vec::new(), false);
    while let Ok(1..) = (&mut pipe).take(MAX_BYTES as u64).read_until(0, &mut piece).await {
        let is_cut = piece.pop_if(|last| *last == 0).is_none();
        if !std::mem::replace(&mut is_rest, is_cut) {
            note(&panel, &(String::from_utf8_lossy(&piece) + if is_cut { "…" } else { "" }));
        }
        piece.clear();
    }
}

/// Notes that the app has asked to have an address or a file opened. That takes the place of an
/// earlier note of the same.
pub(super) fn note(panel: &Panel, what: &str) {
    let opened = Opened(shorten(what, MAX_BYTES));
    let is_same = |it: &Node| it.native == opened.kind() && it.name == opened.0;
    for (number, _) in panel.entries().iter().filter(|(_, entry)| is_same(&entry.node)) {
        panel.remove(*number);
    }
    panel.show(panel.next_number(), Arc::new(opened));
}

struct Opened(String);

#[async_trait]
impl Shown for Opened {
    fn kind(&self) -> &'static str {
        "opened"
    }

    fn entry(&self) -> Entry {
        Entry::new(Entry::WHOLE, Role::Link, &self.0)
    }

    async fn perform(&self, _: &Panel, _: Part, _: NativeAction) -> Result<bool> {
        Ok(false)
    }
}
