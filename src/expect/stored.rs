//! Where a baseline is kept, and whether it is compared or written.

use std::fmt;
use std::io::{ErrorKind, Read};
use std::panic::Location;
use std::path::{Path, PathBuf};

use super::claim::Check;
use super::harness;
use crate::atomic_file::write_atomically;
use crate::name::check_name;
use crate::op::Stored;
use crate::runtime::compute;
use crate::text::quote;
use crate::{Error, Result, env};

const MAX_BYTES: u64 = 256 << 20;

/// A baseline's file, and what is to be done with it.
pub(super) struct Baseline {
    pub path: PathBuf,
    /// `None` if there is no file yet.
    pub content: Option<Vec<u8>>,
    updating: bool,
}

impl fmt::Display for Stored {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&quote(&self.name))
    }
}

impl Stored {
    pub(crate) fn beside(caller: &'static Location<'static>, name: String) -> Self {
        Self { name, folder: None, update: None, ci: None, source: Some(caller.file()) }
    }

    pub(super) fn validate(&self) -> Result<()> {
        check_name("baseline", &self.name)
    }

    fn folder(&self) -> Result<PathBuf> {
        if let Some(folder) = &self.folder {
            return std::path::absolute(folder)
                .map_err(|cause| Error::invalid_input(format!("folder {folder:?}: {cause}")));
        }
        let source = self.source.ok_or_else(|| {
            Error::invalid_input("give the folder in which the baseline is kept, as folder")
        })?;
        let file = harness::locate(Path::new(source)).ok_or_else(|| {
            Error::invalid_input(format!(
                "cannot find {source}, beside which baselines are kept; \
                 run the test from its package, or give a folder"
            ))
        })?;
        Ok(file.with_file_name("snapshots").join(file.file_stem().unwrap_or_default()))
    }

    /// Reads the baseline. One that is missing and may not be written fails the expectation.
    pub(super) async fn open(&self, check: &Check<'_>, extension: &str) -> Result<Baseline> {
        let name = self.name.strip_suffix(&format!(".{extension}")).unwrap_or(&self.name);
        let variant = check.cx.session.settings.backend.desktop.variant();
        let path = self.folder()?.join(format!("{name}.{variant}.{extension}"));
        let update = env::UPDATE_SNAPSHOTS.unless(self.update.map(Switch))?;
        let updating = check.wanted && update.is_some_and(|Switch(on)| on);
        let file = path.clone();
        let content = compute(move || read(&file)).await?;
        let refusal = match content {
            None if !check.wanted => "a negated expectation writes none",
            None if !updating && self.ci.unwrap_or_else(is_ci) => {
                "none is written while CI is set: run the test elsewhere, and commit the file"
            }
            _ => return Ok(Baseline { path, content, updating }),
        };
        Err(Error::not_found(format!("there is no baseline {}, and {refusal}", path.display())))
    }
}

impl Baseline {
    /// What to compare with, or `None` if the baseline is to be written.
    pub(super) fn expected<T>(&self, parse: impl FnOnce(&[u8]) -> Result<T>) -> Result<Option<T>> {
        let content = self.content.as_deref().filter(|_| !self.updating);
        let unreadable = |error: Error| error.context(format!("in {}", self.path.display()));
        content.map(parse).transpose().map_err(unreadable)
    }

    /// Writes the file. Unless that was asked for, the expectation fails: nothing was compared.
    pub(super) async fn write(&self, content: Vec<u8>) -> Result<()> {
        let path = self.path.clone();
        compute(move || write_atomically(&path, &content)).await?;
        if self.updating {
            return Ok(());
        }
        Err(Error::not_found(format!(
            "there was no baseline, so {} was written; look at it, and run the test again",
            self.path.display()
        )))
    }
}

fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    let unreadable = |cause: &dyn fmt::Display| {
        Error::invalid_input(format!("cannot read {}: {cause}", path.display()))
    };
    match path.metadata() {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
        Err(cause) => return Err(unreadable(&cause)),
        Ok(file) if !file.is_file() => return Err(unreadable(&"it is not a regular file")),
        Ok(file) if file.len() > MAX_BYTES => return Err(unreadable(&"it is over 256 MiB")),
        Ok(_) => {}
    }
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path).and_then(|f| f.take(MAX_BYTES).read_to_end(&mut bytes));
    read.map(|_| Some(bytes)).map_err(|cause| unreadable(&cause))
}

/// Whether `CI` is set. Services differ in what they set it to, so only a plain no counts as one.
pub(crate) fn is_ci() -> bool {
    let value = env::lookup("CI").unwrap_or_default();
    !value.is_empty() && !matches!(value.to_string_lossy().parse(), Ok(Switch(false)))
}

/// Whether `GLASS_PAUSE_ON_FAILURE` is on.
pub(crate) fn pauses_on_failure() -> bool {
    matches!(env::PAUSE_ON_FAILURE.unless(None), Ok(Some(Switch(true))))
}

struct Switch(bool);

impl std::str::FromStr for Switch {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.to_lowercase().as_str() {
            "1" | "true" | "yes" | "on" => Ok(Self(true)),
            "0" | "false" | "no" | "off" => Ok(Self(false)),
            _ => Err("use 1 or 0"),
        }
    }
}
