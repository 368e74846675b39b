//! Telling what a file holds, so that no operation replaces a file of another kind.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::{Error, Result};

/// How many bytes of a file are read to tell its kind. A remote client sends this much of its own.
const HEAD_BYTES: u64 = 4096;

/// A kind of file that glass writes at a path of the caller's choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "`name` says what each is")]
pub enum FileKind {
    Image,
    Pdf,
    BrowserState,
    Trace,
    TracePage,
    Video,
    Report,
    AuditLog,
    JUnit,
    Token,
}

impl FileKind {
    fn name(self) -> &'static str {
        match self {
            Self::Image => "an image",
            Self::Pdf => "a PDF",
            Self::BrowserState => "an export of a browser",
            Self::Trace => "a trace",
            Self::TracePage => "the page of a trace",
            Self::Video => "a video",
            Self::Report => "a report of tests",
            Self::AuditLog => "an audit log",
            Self::JUnit => "a JUnit report",
            Self::Token => "a token",
        }
    }

    fn begins(self, head: &[u8]) -> bool {
        let text = String::from_utf8_lossy(head);
        let dense: String = text.trim_start_matches('\u{feff}').split_whitespace().collect();
        match self {
            Self::Image => image::guess_format(head).is_ok(),
            Self::Pdf => head.starts_with(b"%PDF-"),
            Self::BrowserState => dense.starts_with(r#"{"version":1,"cookies":["#),
            Self::Trace => dense.starts_with(r#"{"trace":{"version":"#),
            Self::TracePage => {
                dense.starts_with("<!doctypehtml>")
                    && dense.contains("default-src'none';img-srcdata:;style-src'sha256-")
            }
            Self::Video => head.starts_with(b"\x1a\x45\xdf\xa3"),
            Self::Report => dense.contains(r#"<metaname="generator"content="glassreport">"#),
            Self::AuditLog => dense.starts_with(r#"{"v":1,"seq":"#),
            Self::JUnit => dense.contains("<testsuite"),
            Self::Token => dense.len() == 64 && dense.bytes().all(|c| c.is_ascii_hexdigit()),
        }
    }

    /// Fails if `path` is a file that is neither empty nor of this kind.
    pub fn check(self, path: &Path) -> io::Result<()> {
        match head_of(path)? {
            head if head.is_empty() || self.begins(&head) => Ok(()),
            _ => Err(io::Error::other(format!(
                "it holds something other than {}; remove it, or give another path",
                self.name()
            ))),
        }
    }

    /// Like `check`, but fails with the error of a refused write.
    pub(crate) fn may_replace(self, path: &Path) -> Result<()> {
        self.check(path).map_err(|cause| unwritable(path, &cause))
    }
}

/// Fails if `path` holds a different kind of file from the download, judging by the download's
/// `name` and `bytes`.
pub(crate) fn download_may_replace(path: &Path, name: &str, bytes: &[u8]) -> Result<()> {
    let head = head_of(path).map_err(|cause| unwritable(path, &cause))?;
    let extension = |path: &Path| path.extension().map(|it| it.to_ascii_lowercase());
    let is_alike = extension(path).is_some_and(|own| Some(own) == extension(name.as_ref()));
    if is_alike || bytes.starts_with(&head) {
        return Ok(());
    }
    let cause = "it is of another kind than the download; remove it, or give another path";
    Err(unwritable(path, &io::Error::other(cause)))
}

/// Reads the first `HEAD_BYTES` of a file.
///
/// Anything but a regular file reads as empty, and is left for the write itself to refuse.
fn head_of(path: &Path) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    if path.is_file() {
        File::open(path)?.take(HEAD_BYTES).read_to_end(&mut head)?;
    }
    Ok(head)
}

fn unwritable(path: &Path, cause: &io::Error) -> Error {
    Error::invalid_input(format!("cannot write {}: {cause}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::FileKind::*;
    use super::*;

    #[test]
    fn each_kind_replaces_only_its_own_and_an_empty_file() {
        let trace = concat!(env!("CARGO_MANIFEST_DIR"), "/src/record/trace/samples/format-1.jsonl");
        let (page, token) = (crate::Trace::open(trace).unwrap().to_html(), "5e".repeat(32) + "\n");
        let own: [(FileKind, &[u8]); 8] = [
            (Image, include_bytes!("expect/samples/format-1.png")),
            (Pdf, b"%PDF-1.4\n"),
            (BrowserState, b"{\n  \"version\": 1,\n  \"cookies\": [],"),
            (Trace, &std::fs::read(trace).unwrap()),
            (TracePage, page.as_bytes()),
            (AuditLog, br#"{"v":1,"seq":1,"ts""#),
            (JUnit, b"<?xml version=\"1.0\"?>\n<testsuites>"),
            (Token, token.as_bytes()),
        ];
        let others = [r#"{"version":1}"#, "<!doctype html><p>", "<?xml version=\"1.0\"?><project>"];
        let file = tempfile::NamedTempFile::new().unwrap();
        let replacing = |content: &[u8]| {
            std::fs::write(&file, content).unwrap();
            let kinds = own.iter().map(|(kind, _)| *kind);
            kinds.filter(|kind| kind.check(file.path()).is_ok()).collect::<Vec<_>>()
        };
        own.iter().for_each(|(kind, content)| assert_eq!(replacing(content), [*kind]));
        others.iter().for_each(|other| assert_eq!(replacing(other.as_bytes()), []));
        assert_eq!(replacing(b"").len(), own.len());
    }
}
