//! Who is at the other end of a TCP connection over loopback.

use std::collections::HashSet;
use std::fs;
use std::io::ErrorKind;
use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;

use super::procfs;

/// Checks that the other end belongs to this user, and not to a sandboxed program or an app that
/// glass runs. The error completes the sentence "the other end …". It blocks while it reads `/proc`.
pub fn check_peer(local: SocketAddr, peer: SocketAddr) -> Result<(), &'static str> {
    const UNKNOWN: &str = "cannot be identified";
    let socket_seen_by = |pid: u32| {
        let tables =
            ["tcp", "tcp6"].map(|name| fs::read_to_string(format!("/proc/{pid}/net/{name}")));
        let mut rows = tables.iter().flatten().flat_map(|table| table.lines());
        rows.find_map(|row| socket_in(row, peer, local))
    };
    let (owner, inode) = socket_seen_by(std::process::id()).ok_or(UNKNOWN)?;
    let own = Process::of(std::process::id()).ok_or(UNKNOWN)?;
    if owner != own.uid {
        return Err("belongs to another user");
    }

    let socket = PathBuf::from(format!("socket:[{inode}]"));
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let pids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let (mut holders, mut unreadable) = (Vec::new(), Vec::new());
    for process in pids.filter_map(Process::of).filter(|process| process.uid == own.uid) {
        match fs::read_dir(format!("/proc/{}/fd", process.pid)) {
            Ok(files) => {
                let mut targets = files.flatten().map(|file| fs::read_link(file.path()));
                match targets.find(|target| match target {
                    Ok(target) => *target == socket,
                    Err(cause) => cause.kind() == ErrorKind::PermissionDenied,
                }) {
                    Some(Ok(_)) => holders.push(process),
                    Some(Err(_)) => unreadable.push(process),
                    None => {}
                }
            }
            Err(cause) if cause.kind() == ErrorKind::PermissionDenied => unreadable.push(process),
            Err(_) => {}
        }
    }
    let own_ancestors = ancestors(own.pid).collect();
    let is_app = |process: &Process| process.is_app(&own_ancestors);
    if holders.iter().any(|it| is_app(it) || it.filters > own.filters) {
        return Err("is a sandboxed program, or one that glass has started");
    }
    // The descriptors of sshd cannot be read, so a tunnel is known only by ruling out every app.
    // Those of Chromium's renderers cannot be read either, but they have a network of their own.
    let is_tunnel = || {
        let (apps, others): (Vec<_>, Vec<_>) = unreadable.iter().partition(|it| is_app(it));
        // A socket that was closed during the search has no holder either.
        !others.is_empty()
            && apps.iter().all(|app| socket_seen_by(app.pid).is_none())
            && socket_seen_by(own.pid) == Some((owner, inode))
    };
    if holders.is_empty() && !is_tunnel() { Err(UNKNOWN) } else { Ok(()) }
}

/// The owner and inode in a row of `/proc/net/tcp`, if it is the open socket `from` one `to` the other.
fn socket_in(row: &str, from: SocketAddr, to: SocketAddr) -> Option<(u32, u64)> {
    let fields: Vec<_> = row.split_ascii_whitespace().collect();
    let is_at = |index: usize, wanted: SocketAddr| {
        let wanted = (wanted.ip().to_canonical(), wanted.port());
        fields.get(index).and_then(|field| address(field)) == Some(wanted)
    };
    let (uid, inode) = (fields.get(7)?.parse().ok()?, fields.get(9)?.parse().ok()?);
    (inode != 0 && is_at(1, from) && is_at(2, to)).then_some((uid, inode))
}

/// Parses an address and port, which the kernel prints as 32-bit words in its own byte order.
fn address(field: &str) -> Option<(IpAddr, u16)> {
    let (words, port) = field.split_once(':')?;
    let word = |at: usize| u32::from_str_radix(words.get(at..at + 8)?, 16).ok();
    let words: Option<Vec<_>> = (0..words.len()).step_by(8).map(word).collect();
    let bytes: Vec<u8> = words?.into_iter().flat_map(u32::to_ne_bytes).collect();
    let ip = <[u8; 4]>::try_from(&*bytes).map(IpAddr::from);
    let ip = ip.or_else(|_| <[u8; 16]>::try_from(&*bytes).map(IpAddr::from)).ok()?;
    Some((ip.to_canonical(), u16::from_str_radix(port, 16).ok()?))
}

struct Process {
    pid: u32,
    /// The effective user.
    uid: u32,
    /// How many seccomp filters it runs under.
    filters: u32,
}

impl Process {
    /// Reads it from `/proc`. `None` for a process that has ended.
    fn of(pid: u32) -> Option<Self> {
        let status = fs::read(format!("/proc/{pid}/status")).ok()?;
        let status = String::from_utf8_lossy(&status);
        let field = |name: &str, index: usize| {
            let values = status.lines().find_map(|line| line.strip_prefix(name))?;
            values.split_ascii_whitespace().nth(index)
        };
        let filters = field("Seccomp_filters:", 0).and_then(|it| it.parse().ok()).unwrap_or(0);
        let is_zombie = field("State:", 0) == Some("Z") && field("Threads:", 0) == Some("1");
        (!is_zombie).then_some(Self { pid, uid: field("Uid:", 1)?.parse().ok()?, filters })
    }

    /// Whether this host or another has started it. A keeper above this host too does not count.
    fn is_app(&self, host_ancestors: &HashSet<u32>) -> bool {
        let is_keeper = |pid: u32| {
            let line = fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default();
            line.split(|&byte| byte == 0).any(|word| word == b"glass-keeper")
        };
        ancestors(self.pid).take_while(|pid| !host_ancestors.contains(pid)).any(is_keeper)
    }
}

fn ancestors(pid: u32) -> impl Iterator<Item = u32> {
    std::iter::successors(procfs::parent(pid), |&pid| procfs::parent(pid)).take(4096)
}
