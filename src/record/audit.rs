//! The audit log: one line of JSON for each actuation.

use std::io;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::audit_file::AuditFile;
use crate::backend::disk;
use crate::{Error, Result, env};

const DEFAULT_PREFIX_LEN: usize = 8;
/// Room for what a reservation cannot know: the number, the result, and other sessions' records.
const SPARE_BYTES: usize = 4096;

/// Records that could not be written, oldest first, each with its file. They belong to the
/// process, so that they outlive the session that made them.
static UNWRITTEN: Mutex<Vec<(PathBuf, String)>> = Mutex::new(Vec::new());

/// An owner-only file that records every actuation. While it cannot be written, actions are
/// refused with `denied`. Any number of sessions and processes can share one file.
#[derive(Clone, Debug)]
pub struct AuditLog {
    path: PathBuf,
    content: AuditContent,
    prefix_len: usize,
}

/// How much of typed or copied text the audit log keeps. It never keeps anything of a password.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum AuditContent {
    /// The length, the SHA-256 and the first few characters.
    #[default]
    Redacted,
    /// The length, the SHA-256 and the whole text.
    Full,
    /// Nothing.
    None,
}

/// One actuation. Text that was typed or copied goes in `content`, never in `args`.
#[derive(Clone)]
pub(crate) struct Entry {
    pub session: String,
    pub action: &'static str,
    pub target: Option<String>,
    pub args: Value,
    pub content: Option<Content>,
}

/// The text that an actuation carries.
#[derive(Clone)]
pub(crate) enum Content {
    Text(String),
    /// Text for a password field.
    Secret,
}

impl AuditLog {
    /// Appends to the file at `path`, creating it if need be, but not its folder.
    ///
    /// `GLASS_AUDIT_CONTENT` and `GLASS_AUDIT_PREFIX_LEN` say how much text is kept; a bad value
    /// is `invalid_input`. A file that cannot be opened is `denied`.
    pub fn open(path: impl AsRef<Path>) -> Result<AuditLog> {
        let content = env::AUDIT_CONTENT.parse()?.unwrap_or_default();
        let prefix_len = env::AUDIT_PREFIX_LEN.parse()?.unwrap_or(DEFAULT_PREFIX_LEN);
        let path = path.as_ref();
        let path = disk::open_owner_only(path)
            .and_then(|_| std::path::absolute(path))
            .map_err(|cause| unwritable(path, cause))?;
        Ok(AuditLog { path, content, prefix_len })
    }

    /// Sets how much text is kept, whatever `GLASS_AUDIT_CONTENT` says.
    #[must_use]
    pub fn content(mut self, content: AuditContent) -> Self {
        self.content = content;
        self
    }

    /// The log that `GLASS_AUDIT_LOG` names, if it is set.
    pub(crate) fn from_env() -> Result<Option<AuditLog>> {
        env::AUDIT_LOG.value().map(AuditLog::open).transpose()
    }

    /// To be called before an actuation: `denied` if its record could not be written.
    pub(crate) fn reserve(&self, entry: &Entry) -> Result<()> {
        let bytes = self.record(entry, Ok(())).len() + SPARE_BYTES;
        self.catch_up()
            .and_then(|file| file.reserve(bytes))
            .map_err(|cause| unwritable(&self.path, cause))
    }

    /// Records an actuation. If that fails, the record is kept, and `reserve` fails until it has
    /// been written.
    pub(crate) fn write(&self, entry: Entry, result: Result<(), &Error>) {
        let record = self.record(&entry, result);
        unwritten().push((self.path.clone(), record));
        if let Err(cause) = self.catch_up() {
            tracing::warn!("{}", unwritable(&self.path, cause));
        }
    }

    /// Locks the file and appends every record that waits for it.
    fn catch_up(&self) -> io::Result<AuditFile> {
        let file = AuditFile::lock(&self.path)?;
        let mut waiting: Vec<_> =
            unwritten().extract_if(.., |(path, _)| *path == self.path).collect();
        for (written, (_, record)) in waiting.iter().enumerate() {
            if let Err(cause) = file.append(record) {
                unwritten().splice(..0, waiting.drain(written..));
                return Err(cause);
            }
        }
        Ok(file)
    }

    fn record(&self, entry: &Entry, result: Result<(), &Error>) -> String {
        let mut args = entry.args.clone();
        if let ("launch", Some(args)) = (entry.action, args.as_object_mut()) {
            args.retain(|name, _| name != "env" && name != "cwd");
        }
        // An error's message stays out, because it may quote typed text.
        let result = match result {
            Ok(()) => json!({ "ok": true }),
            Err(error) => {
                json!({ "ok": false, "code": error.code(), "delivered": error.delivered() })
            }
        };
        let content = match &entry.content {
            Some(Content::Text(text)) => self.describe(text),
            Some(Content::Secret) | None => Value::Null,
        };
        json!({
            "ts": format!("{:.3}", jiff::Timestamp::now()),
            "session": entry.session,
            "action": entry.action,
            "target": entry.target,
            "args": args,
            "result": result,
            "content": content,
        })
        .to_string()
    }

    fn describe(&self, text: &str) -> Value {
        let (name, kept) = match self.content {
            AuditContent::None => return Value::Null,
            AuditContent::Full => ("text", text.to_owned()),
            AuditContent::Redacted => ("prefix", text.chars().take(self.prefix_len).collect()),
        };
        let sha256: String =
            Sha256::digest(text).iter().map(|byte| format!("{byte:02x}")).collect();
        json!({ "length": text.chars().count(), "sha256": sha256, name: kept })
    }
}

impl FromStr for AuditContent {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "redacted" => Ok(Self::Redacted),
            "full" => Ok(Self::Full),
            "none" => Ok(Self::None),
            _ => Err(Error::invalid_input("audit content must be redacted, full or none")),
        }
    }
}

fn unwritten() -> MutexGuard<'static, Vec<(PathBuf, String)>> {
    UNWRITTEN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn unwritable(path: &Path, cause: io::Error) -> Error {
    Error::denied(format!(
        "cannot write the audit log {}: {cause}; actions are refused until it can be written",
        path.display()
    ))
}

#[cfg(test)]
mod tests;
