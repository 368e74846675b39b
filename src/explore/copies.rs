//! Copies of the folders that the app may write to, made afresh for each launch.

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use tempfile::TempDir;

use crate::process::AppSpec;
use crate::{Error, Result};

/// The most that is copied of the working folder. What does not fit can only be read.
const WORKING_FOLDER_BYTES: u64 = 32 << 20;
/// The most that is copied of a path that the caller has made writable.
const GIVEN_BYTES: u64 = 1 << 30;
/// What a file counts for at least, so that their number is bounded too.
const FILE_BYTES: u64 = 16 << 10;
/// How the name of the folder that holds a launch's copies begins. The rest differs each time.
pub(super) const FOLDER_PREFIX: &str = "glass-copy-";

/// What each launch gets a copy of.
#[derive(Debug, Default)]
pub(super) struct Originals {
    cwd: PathBuf,
    /// The paths that the app is given their copies for.
    roots: Vec<PathBuf>,
    copied: Vec<PathBuf>,
    /// The entries of the working folder that are too large to copy.
    pub linked: Vec<PathBuf>,
}

impl Originals {
    pub(super) fn of(app: &AppSpec) -> Result<Self> {
        let given = app.writable.iter().map(PathBuf::as_path).chain(app.home.folder());
        let roots: Vec<_> = given.map(Path::to_owned).collect();
        if let Some(path) =
            roots.iter().find(|it| size(it, GIVEN_BYTES).is_none() || holds_temporary(it))
        {
            return Err(Error::invalid_input(format!(
                "explore copies {path:?} for each launch, and it is too large or cannot be read; \
                 give a smaller folder, or make it readable in place of writable"
            )));
        }
        let mut originals =
            Self { cwd: app.cwd.clone(), copied: roots.clone(), roots, ..Self::default() };
        // The sandbox does not show these, so their copy is empty.
        let home = app.inherited.get(OsStr::new("HOME")).and_then(|it| fs::canonicalize(it).ok());
        if app.cwd.parent().is_some() && fs::canonicalize(&app.cwd).ok() != home {
            originals.add_working_folder();
        }
        Ok(originals)
    }

    /// Takes as many entries of the working folder as fit, the smallest first.
    fn add_working_folder(&mut self) {
        // The folders in a temporary one are other programs'.
        let takes_folders = !holds_temporary(&self.cwd);
        let measure = |path: PathBuf| {
            let size = (takes_folders || !path.is_dir()).then(|| size(&path, WORKING_FOLDER_BYTES));
            (size.flatten().unwrap_or(u64::MAX), path)
        };
        let mut sizes: Vec<_> = entries(&self.cwd).into_iter().flatten().map(measure).collect();
        sizes.sort();
        let mut total = 0_u64;
        for (size, path) in sizes {
            total = total.saturating_add(size);
            if total <= WORKING_FOLDER_BYTES { &mut self.copied } else { &mut self.linked }
                .push(path);
        }
        self.roots.push(self.cwd.clone());
    }

    /// Whether the app is to see the working folder itself too, read-only.
    pub(super) fn shows_working_folder(&self) -> bool {
        self.roots.contains(&self.cwd)
    }

    pub(super) fn copy(&self) -> Result<Copies> {
        let make = || {
            let folder = tempfile::Builder::new().prefix(FOLDER_PREFIX).tempdir()?;
            let copies = Copies { folder, cwd: self.cwd.clone(), roots: self.roots.clone() };
            fs::create_dir_all(copies.of(&self.cwd))?;
            for path in self.copied.iter().filter(|path| path.exists()) {
                fs::create_dir_all(copies.of(path.parent().unwrap_or(path)))?;
                copies.copy(path, self.roots.contains(path))?;
            }
            self.linked.iter().try_for_each(|path| copies.link_rest(path))?;
            io::Result::Ok(copies)
        };
        make().map_err(|cause| {
            Error::launch_failed(format!("cannot copy the app's folders: {cause}"))
        })
    }
}

fn holds_temporary(folder: &Path) -> bool {
    let temporary = [std::env::temp_dir(), "/tmp".into(), "/var/tmp".into(), "/run".into()];
    fs::canonicalize(folder).is_ok_and(|real| temporary.iter().any(|it| it.starts_with(&real)))
}

fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect()
}

/// What a copy of `path` counts for. `None` if that is over `limit`, or if it cannot be read.
fn size(path: &Path, limit: u64) -> Option<u64> {
    let (mut pending, mut total) = (vec![fs::canonicalize(path).unwrap_or(path.into())], 0_u64);
    while let Some(path) = pending.pop() {
        let Ok(found) = path.symlink_metadata() else { continue };
        total = total.checked_add(found.len().max(FILE_BYTES)).filter(|total| *total <= limit)?;
        if found.is_dir() {
            pending.extend(entries(&path).ok()?);
        } else if found.is_file() {
            fs::File::open(&path).ok()?;
        }
    }
    Some(total)
}

fn link(target: &Path, link: &Path) -> io::Result<()> {
    cfg_select! {
        unix => std::os::unix::fs::symlink(target, link),
        _ => Err(io::Error::other(format!("{link:?} would have to be a link to {target:?}"))),
    }
}

/// One launch's copies. They lie in a temporary folder under their whole paths, so that the way from
/// one to another stays the same. Dropping this removes them.
pub(super) struct Copies {
    folder: TempDir,
    cwd: PathBuf,
    roots: Vec<PathBuf>,
}

impl Copies {
    /// Where the copy of an absolute path is.
    pub(super) fn of(&self, path: &Path) -> PathBuf {
        let parts = path.components().filter(|part| matches!(part, Component::Normal(_)));
        self.folder.path().join(parts.collect::<PathBuf>())
    }

    /// `text` with the original paths in place of those of the copies.
    pub(super) fn as_original(&self, text: &str) -> String {
        text.replace(&*self.folder.path().to_string_lossy(), "")
    }

    /// An argument or a variable's value for the app. If it is a path, perhaps after `name=` or
    /// `file://`, it leads to the copy where there is one, and else to the original.
    pub(super) fn redirect(&self, word: &str) -> String {
        let after_name = word.find('=').filter(|_| word.starts_with('-')).map(|at| at + 1);
        let start = after_name.unwrap_or(if word.starts_with("file://") { 7 } else { 0 });
        let (lead, path) = (&word[..start], Path::new(&word[start..]));
        let is_lost = path.is_relative() && !self.of(&self.cwd).join(path).exists();
        let whole = match fs::canonicalize(self.cwd.join(path)) {
            Ok(real) if is_lost => real,
            _ if path.is_relative() => return word.to_owned(),
            _ => path.to_owned(),
        };
        let is_copied = self.roots.iter().any(|root| whole.starts_with(root))
            && whole.components().all(|part| part != Component::ParentDir);
        format!("{lead}{}", if is_copied { self.of(&whole) } else { whole }.display())
    }

    /// Copies files, folders and links, and leaves out sockets and devices. With `follows`, a link at
    /// `path` itself is followed.
    fn copy(&self, path: &Path, follows: bool) -> io::Result<()> {
        let copy = self.of(path);
        let Ok(found) = (if follows { path.metadata() } else { path.symlink_metadata() }) else {
            return Ok(());
        };
        // What is written through a link that has been copied would reach its target.
        match copy.symlink_metadata() {
            Ok(there) if !(there.is_dir() && found.is_dir()) => Ok(()),
            _ if found.is_dir() => {
                fs::create_dir_all(&copy)?;
                entries(path)?.iter().try_for_each(|entry| self.copy(entry, false))
            }
            _ if found.is_symlink() => {
                let Ok(target) = fs::canonicalize(path) else { return Ok(()) };
                let is_inside = self.roots.iter().any(|root| target.starts_with(root));
                link(&if is_inside { self.of(&target) } else { target }, &copy)
            }
            _ if found.is_file() => fs::copy(path, copy).map(drop),
            _ => Ok(()),
        }
    }

    /// Links to whatever of `path` has no copy.
    fn link_rest(&self, path: &Path) -> io::Result<()> {
        match self.of(path).symlink_metadata() {
            Ok(there) if there.is_dir() => {
                entries(path)?.iter().try_for_each(|it| self.link_rest(it))
            }
            Ok(_) => Ok(()),
            Err(_) => link(path, &self.of(path)),
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::Sandbox;

    #[test]
    fn what_fits_is_copied_and_the_rest_is_linked() {
        let top = tempfile::tempdir().unwrap();
        let top = top.path().canonicalize().unwrap();
        let cwd = top.join("app");
        fs::create_dir_all(cwd.join("big/data")).unwrap();
        for file in ["beside.py", "app/notes.txt", "app/big/data/db"] {
            fs::write(top.join(file), "old").unwrap();
        }
        fs::File::create(cwd.join("big/film")).unwrap().set_len(2 * WORKING_FOLDER_BYTES).unwrap();
        link(&cwd.join("notes.txt"), &cwd.join("alias")).unwrap();
        let writable = vec![cwd.join("big/data")];
        let app =
            AppSpec { cwd: cwd.clone(), writable, ..AppSpec::bare(Vec::new(), Sandbox::Strict) };

        let copies = Originals::of(&app).unwrap().copy().unwrap();
        let copy = copies.of(&cwd);
        for file in ["alias", "big/data/db"] {
            fs::write(copy.join(file), "new").unwrap();
            assert_eq!(fs::read_to_string(cwd.join(file)).unwrap(), "old");
        }
        assert_eq!(fs::read_to_string(copy.join("notes.txt")).unwrap(), "new");
        assert_eq!(copy.join("big/film").read_link().unwrap(), cwd.join("big/film"));

        let option = |folder: &Path| format!("--file={}/notes.txt", folder.display());
        assert_eq!(copies.redirect(&option(&cwd)), option(&copy));
        assert_eq!(copies.as_original(&option(&copy)), option(&cwd));
        assert_eq!(Path::new(&copies.redirect("../beside.py")), top.join("beside.py"));
        for same in ["notes.txt", "--flag", "/etc/passwd", ""] {
            assert_eq!(copies.redirect(same), same);
        }
        drop(copies);
        assert!(!copy.exists() && cwd.join("big/film").exists());
    }
}
