//! Who the app is inside the sandbox, and where it lives.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use super::view::{Mount, View};
use crate::process::linux::account::{Account, PASSWD};
use crate::process::linux::environment::Environment;
use crate::process::linux::folder;
use crate::process::scope;

/// Hides the user's homes and temporary folders, and puts the session's own home in place.
/// Returns the path of that home inside, and the real paths of the homes that are hidden.
pub(super) fn hide_homes(
    view: &mut View,
    inherited: &Environment,
    session: &Path,
) -> (PathBuf, Vec<PathBuf>) {
    let named = |name: &str| inherited.get(OsStr::new(name)).map(PathBuf::from);
    let mut hide = |path: Option<PathBuf>| {
        let real = view.resolve(&path.filter(|path| path.is_absolute() && path.is_dir())?)?;
        (!is_system(&real)).then(|| view.set(real.clone(), Mount::Empty)).map(|()| real)
    };
    let scratch = folder::SCRATCH.map(|path| hide(Some(path.into())));
    hide(named("TMPDIR"));
    let account = hide(Account::find().map(|account| account.home.clone()));
    let own = hide(named("HOME")).filter(|home| !scratch.iter().flatten().any(|path| path == home));

    let private = scope::private_home(session);
    let place = own.clone().or(account.clone()).unwrap_or_else(|| private.clone());
    view.set(place.clone(), Mount::Private(private));
    let home = own.as_ref().and(named("HOME")).unwrap_or(place);
    (home, own.into_iter().chain(account).collect())
}

/// Whether nothing would run without this folder. Service accounts have homes such as `/`.
fn is_system(real: &Path) -> bool {
    ["/usr/bin", "/usr/sbin", "/usr/lib", "/bin", "/sbin", "/etc", "/var/lib", "/dev", "/proc"]
        .iter()
        .any(|vital| Path::new(vital).starts_with(real))
}

/// Has the app find this account for its user.
pub(super) fn add_account(view: &mut View, account: &Account, session: &Path) -> io::Result<()> {
    if let Some(real) = view.resolve(PASSWD.as_ref()) {
        let file = session.join("passwd");
        account.write_passwd(&file)?;
        view.set(real, Mount::Substitute(file));
    }
    Ok(())
}
