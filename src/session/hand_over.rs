//! Hands the caller's files and text to the app.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::AppRun;
use crate::backend::{Clip, DropAnswer};
use crate::input::{Delivery, InputEvent};
use crate::process::AppSpec;
use crate::runtime::compute;
use crate::{Button, Delivered, Error, Point, Result};

impl AppRun {
    /// The paths at which the app can read `files`.
    ///
    /// A file that the launch gives it, as one in its `cwd`, keeps its path. Any other is copied,
    /// since the sandbox may hide it and the caller may remove it.
    pub(crate) async fn share(&self, spec: &AppSpec, files: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let given = [&spec.cwd].into_iter().chain(&spec.readable).chain(&spec.writable);
        let given = given.map(PathBuf::as_path).chain(spec.home.folder());
        let given: Vec<_> = given.filter_map(|path| dunce::canonicalize(path).ok()).collect();
        let mut shared = Vec::new();
        for file in files {
            let failed = |cause| Error::invalid_input(format!("cannot read {file:?}: {cause}"));
            let real = dunce::canonicalize(file).map_err(failed)?;
            let is_given = self.is_foreign() || given.iter().any(|it| real.starts_with(it));
            shared.push(if self.app.sees(&real) && (is_given || real.is_dir()) {
                real
            } else if real.is_file() {
                let (file, folder) = (file.clone(), self.scope()?.files_dir());
                compute(move || Ok(copy_into(&folder, &file))).await?.map_err(failed)?
            } else {
                let remedy = "is no file, so it cannot be copied for the app; add it to readable";
                return Err(Error::invalid_input(format!("{file:?} {remedy}")));
            });
        }
        Ok(shared)
    }

    /// Drops `clip` at a point of the display, and returns whether the app says that it took it. The
    /// caller has the turn to send input.
    pub(crate) async fn drop_at(&self, clip: Clip, at: Point, delivery: &Delivery) -> Result<bool> {
        let source = self.desktop.display.drag_source.as_ref();
        let source = source.ok_or_else(|| Error::unsupported("this backend takes no drop"))?;
        if self.held.covers(&InputEvent::Button { button: Button::Left, down: true }) {
            return Err(self.held.refusal());
        }
        delivery.set(Delivered::Partial);
        match source.drop_at(clip, at).await? {
            DropAnswer::Refused => {
                Err(Error::unsupported("the app takes no such drop there, so nothing was dropped"))
            }
            answer => Ok(answer == DropAnswer::Taken),
        }
    }
}

/// Copies `file` under its own name into a new folder in `parent`.
fn copy_into(parent: &Path, file: &Path) -> io::Result<PathBuf> {
    let folder = tempfile::Builder::new().prefix("").tempdir_in(parent)?;
    let copy = folder.path().join(file.file_name().unwrap_or_default());
    fs::copy(file, &copy)?;
    let _ = folder.keep();
    Ok(copy)
}
