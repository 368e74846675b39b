//! Who the app is inside the sandbox, and where it lives.

use std::ffi::{CStr, OsStr};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::view::{Mount, View};
use crate::process::linux::environment::Environment;
use crate::process::linux::spawn::STAND_IN;
use crate::process::linux::folder;
use crate::process::scope;

const STAND_IN_NAME: &str = "nobody";

/// Hides the user's homes and temporary folders, and puts the session's own home in place.
/// Returns the path of that home inside, and the real paths of the homes that are hidden.
pub(super) fn settle(
    view: &mut View,
    inherited: &Environment,
    session: &Path,
) -> (PathBuf, Vec<PathBuf>) {
    static ACCOUNT_HOME: LazyLock<Option<PathBuf>> = LazyLock::new(account_home);
    let named = |name: &str| inherited.get(OsStr::new(name)).map(PathBuf::from);
    let mut hide = |path: Option<PathBuf>| {
        let real = view.reach(&path.filter(|path| path.is_absolute() && path.is_dir())?)?;
        (!is_system(&real)).then(|| view.set(real.clone(), Mount::Empty)).map(|()| real)
    };
    let scratch = folder::SCRATCH.map(|path| hide(Some(path.into())));
    hide(named("TMPDIR"));
    let account = hide(ACCOUNT_HOME.clone());
    let own = hide(named("HOME")).filter(|home| !scratch.iter().flatten().any(|path| path == home));

    let private = scope::private_home(session);
    let place = own.clone().or(account.clone()).unwrap_or_else(|| private.clone());
    view.set(place.clone(), Mount::Private(private));
    let home = own.as_ref().and(named("HOME")).unwrap_or(place);
    (home, own.into_iter().chain(account).collect())
}

/// Service accounts have homes such as `/` and `/usr/sbin`, without which nothing would run.
fn is_system(real: &Path) -> bool {
    ["/usr/bin", "/usr/sbin", "/usr/lib", "/bin", "/sbin", "/etc", "/var/lib", "/dev", "/proc"]
        .iter()
        .any(|vital| Path::new(vital).starts_with(real))
}

/// Gives root's stand-in an account with this home and a real shell. Returns its name.
pub(super) fn enrol_stand_in(
    view: &mut View,
    home: &Path,
    session: &Path,
) -> io::Result<&'static str> {
    if let Some(real) = view.reach("/etc/passwd".as_ref()) {
        let home = home.to_string_lossy().replace([':', '\n'], "_");
        let entry = format!("{STAND_IN_NAME}:x:{STAND_IN}:{STAND_IN}::{home}:/bin/sh\n");
        // The first entry that matches wins.
        let file = session.join("passwd");
        std::fs::write(&file, [entry.into_bytes(), std::fs::read(&real)?].concat())?;
        view.set(real, Mount::Substitute(file));
    }
    Ok(STAND_IN_NAME)
}

fn account_home() -> Option<PathBuf> {
    let mut buffer = vec![0; 16 << 10];
    let mut found = std::ptr::null_mut();
    // SAFETY: all zeroes is a valid `passwd`. On success its strings point into `buffer`, which
    // outlives their use.
    unsafe {
        let mut entry: libc::passwd = std::mem::zeroed();
        libc::getpwuid_r(
            libc::geteuid(),
            &mut entry,
            buffer.as_mut_ptr(),
            buffer.len(),
            &mut found,
        );
        let is_found = !found.is_null() && !entry.pw_dir.is_null();
        is_found.then(|| OsStr::from_bytes(CStr::from_ptr(entry.pw_dir).to_bytes()).into())
    }
}
