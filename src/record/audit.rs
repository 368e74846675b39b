//! The audit log: one line of JSON for each actuation.

use std::io;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::audit_file::AuditFile;
use crate::file_kind::FileKind;
use crate::process::disk;
use crate::{Error, Result, env};

const DEFAULT_PREFIX_LEN: usize = 8;
/// Room for what a reservation cannot know: the hash, the result, and other sessions' records.
const SPARE_BYTES: usize = 4096;

/// Records that could not be written, oldest first, each with its file. They belong to the
/// process, so that they outlive the session that made them.
static UNWRITTEN: Mutex<Vec<(PathBuf, String)>> = Mutex::new(Vec::new());

/// An owner-only file that records every actuation. While it cannot be written, actions are
/// refused with `denied`. Any number of sessions and processes can share one file.
///
/// ```no_run
/// use glass::{AuditContent, AuditLog, Launch};
///
/// let log = AuditLog::open("audit.jsonl")?.content(AuditContent::None);
/// let app = Launch::new("app").audit_log(log).start().run()?;
/// app.key("ctrl+s").run()?;
/// # Ok::<(), glass::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct AuditLog {
    path: PathBuf,
    redaction: Redaction,
}

/// How much of a text the audit log keeps.
#[derive(Clone, Copy, Debug)]
pub(super) struct Redaction {
    pub content: AuditContent,
    pub prefix_len: usize,
}

/// How much of typed or copied text the audit log keeps. It never keeps anything of a password.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum AuditContent {
    /// The length, the SHA-256 and the first few characters, but nothing of keys that went to no
    /// field in the tree.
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
        let redaction = Redaction::from_env()?;
        let path = path.as_ref();
        let path = FileKind::AuditLog
            .check(path)
            .and_then(|()| disk::open_owner_only(path))
            .and_then(|_| std::path::absolute(path))
            .map_err(|cause| unwritable(path, cause))?;
        Ok(AuditLog { path, redaction })
    }

    /// Sets how much text is kept, whatever `GLASS_AUDIT_CONTENT` says.
    #[must_use]
    pub fn content(mut self, content: AuditContent) -> Self {
        self.redaction.content = content;
        self
    }

    /// The log that `GLASS_AUDIT_LOG` names, if it is set.
    pub(crate) fn from_env() -> Result<Option<AuditLog>> {
        env::AUDIT_LOG.path().map(AuditLog::open).transpose()
    }

    /// Whether the log keeps all text, except that for a known password field.
    pub(crate) fn keeps_all(&self) -> bool {
        self.redaction.content == AuditContent::Full
    }

    pub(super) fn redaction(&self) -> Redaction {
        self.redaction
    }

    /// Reserves room for the record of an actuation that is about to happen. Fails with `denied` if
    /// it could not be written.
    pub(crate) fn reserve(&self, entry: &Entry) -> Result<()> {
        let kept = self.redaction.kept(entry.content.as_ref()).map(|kept| kept.part);
        let bytes = record(entry, Ok(()), json!(kept)).len() + SPARE_BYTES;
        self.catch_up()
            .and_then(|file| file.reserve(bytes))
            .map_err(|cause| unwritable(&self.path, cause))
    }

    /// Records an actuation. If that fails, the record is kept, and `reserve` fails until it has
    /// been written.
    pub(crate) fn write(&self, entry: Entry, result: Result<(), &Error>) {
        let content = self.redaction.describe(entry.content.as_ref());
        let record = record(&entry, result, content);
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
}

impl Redaction {
    pub(super) fn from_env() -> Result<Self> {
        Ok(Self {
            content: env::AUDIT_CONTENT.parse()?.unwrap_or_default(),
            prefix_len: env::AUDIT_PREFIX_LEN.parse()?.unwrap_or(DEFAULT_PREFIX_LEN),
        })
    }

    /// As much of `text` as is kept.
    fn part(self, text: &str) -> &str {
        match self.content {
            AuditContent::None => "",
            AuditContent::Full => text,
            AuditContent::Redacted => {
                text.char_indices().nth(self.prefix_len).map_or(text, |(end, _)| &text[..end])
            }
        }
    }

    /// The `content` field of a record.
    fn describe(self, content: Option<&Content>) -> Value {
        self.kept(content).map_or(Value::Null, Kept::describe)
    }

    fn kept(self, content: Option<&Content>) -> Option<Kept<'_>> {
        let Some(Content::Text(whole)) = content else { return None };
        let field = match self.content {
            AuditContent::None => return None,
            AuditContent::Full => "text",
            AuditContent::Redacted => "prefix",
        };
        Some(Kept { whole, field, part: self.part(whole) })
    }
}

/// An actuation's text, and the part of it that goes in the log.
struct Kept<'a> {
    whole: &'a str,
    field: &'static str,
    part: &'a str,
}

impl Kept<'_> {
    fn describe(self) -> Value {
        let hash = Sha256::digest(self.whole);
        let sha256: String = hash.iter().map(|byte| format!("{byte:02x}")).collect();
        json!({ "length": self.whole.chars().count(), "sha256": sha256, self.field: self.part })
    }
}

fn record(entry: &Entry, result: Result<(), &Error>, content: Value) -> String {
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
