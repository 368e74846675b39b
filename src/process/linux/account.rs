//! The user's entry in the system's database, and files that add one.

use std::ffi::{CStr, OsStr};
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use rustix::io::Errno;
use rustix::process::{getegid, geteuid};

use super::seccomp::{self, Call, Verdict};

pub(super) const PASSWD: &str = "/etc/passwd";

/// A user's entry.
pub(super) struct Account {
    pub name: String,
    pub uid: u32,
    pub gid: u32,
    pub home: PathBuf,
}

impl Account {
    /// The entry of this process's user. There is none after `docker run --user`, for example.
    pub(super) fn find() -> Option<&'static Self> {
        static ACCOUNT: LazyLock<Option<Account>> = LazyLock::new(look_up);
        ACCOUNT.as_ref()
    }

    /// An entry for the user of this process, with another home.
    pub(super) fn with_home(home: &Path) -> Self {
        let name = Self::find().map_or("user", |account| &account.name).to_owned();
        Self { name, uid: geteuid().as_raw(), gid: getegid().as_raw(), home: home.to_owned() }
    }

    /// Writes the system's file of users to `file`, with this entry in front, where it wins.
    pub(super) fn write_passwd(&self, file: &Path) -> io::Result<()> {
        let Self { name, uid, gid, home } = self;
        let home = home.to_string_lossy().replace([':', '\n'], "_");
        let entry = format!("{name}:x:{uid}:{gid}::{home}:/bin/sh\n");
        fs::write(file, [entry.into_bytes(), fs::read(PASSWD).unwrap_or_default()].concat())
    }
}

/// Has the command find an entry for its user, through a file that is kept in `folder`.
pub(super) fn provide_entry(command: &mut Command, folder: &Path) -> io::Result<()> {
    let file = tempfile::Builder::new().prefix("passwd").tempfile_in(folder)?.into_temp_path();
    Account::with_home(folder).write_passwd(&file)?;
    // Each call that opens a file, and the position of its path.
    let calls = [
        (libc::SYS_openat, 1),
        #[cfg(target_arch = "x86_64")]
        (libc::SYS_open, 0),
    ];
    let decide = move |call: &Call| {
        let path = calls.iter().find(|it| it.0 == call.number).and_then(|it| call.path(it.1).ok());
        match path.is_some_and(|path| path == Path::new(PASSWD)) {
            true => File::open(&file).map(Verdict::Open).or(Err(Errno::NOENT)),
            false => Ok(Verdict::Proceed),
        }
    };
    seccomp::supervise(command, calls.map(|(number, _)| (number, Vec::new())).into(), decide)
}

fn look_up() -> Option<Account> {
    let mut buffer = vec![0; 16 << 10];
    let mut found = std::ptr::null_mut();
    // SAFETY: all zeroes is a valid `passwd`. On success its strings point into `buffer`, which
    // outlives their use.
    unsafe {
        let mut entry: libc::passwd = std::mem::zeroed();
        let (uid, length) = (libc::geteuid(), buffer.len());
        libc::getpwuid_r(uid, &mut entry, buffer.as_mut_ptr(), length, &mut found);
        (!found.is_null() && !entry.pw_name.is_null() && !entry.pw_dir.is_null()).then(|| Account {
            name: CStr::from_ptr(entry.pw_name).to_string_lossy().into_owned(),
            uid,
            gid: entry.pw_gid,
            home: OsStr::from_bytes(CStr::from_ptr(entry.pw_dir).to_bytes()).into(),
        })
    }
}
