//! A trace's file, which is appended to step by step and kept within its limit.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::Trace;
use super::format::{Header, Record};
use crate::atomic_file::{code_of, write_privately};
use crate::file_kind::FileKind;
use crate::process::disk;
use crate::{Error, Result};

pub(super) struct TraceFile {
    pub path: PathBuf,
    /// The open file. It is closed while it is replaced, which not every file system on Windows
    /// allows of an open one.
    file: Option<File>,
    bytes: usize,
}

impl TraceFile {
    /// Creates the file. It replaces an older trace, but no other file.
    pub(super) fn create(path: &Path, header: &Header) -> Result<Self> {
        let path = std::path::absolute(path).map_err(|cause| unwritable(path, cause))?;
        if path.extension().is_none_or(|it| !it.eq_ignore_ascii_case("jsonl")) {
            let path = path.display();
            return Err(Error::invalid_input(format!("cannot record in {path}: end it in .jsonl")));
        }
        FileKind::Trace.check(&path).map_err(|cause| unwritable(&path, cause))?;
        Self::replace(path, &Record::Trace(header.clone()).line())
    }

    fn replace(path: PathBuf, lines: &str) -> Result<Self> {
        write_privately(&path, lines.as_bytes())?;
        let file = disk::open_owner_only(&path).map_err(|cause| unwritable(&path, cause))?;
        Ok(Self { path, file: Some(file), bytes: lines.len() })
    }

    /// Appends `records`. If that would pass `limit`, it drops the oldest steps and returns the
    /// trace that is left.
    pub(super) fn append(&mut self, records: Vec<Record>, limit: usize) -> Result<Option<Trace>> {
        if records.is_empty() {
            return Ok(None);
        }
        let lines: String = records.iter().map(Record::line).collect();
        if let Some(file) = self.file.as_mut().filter(|_| self.bytes + lines.len() <= limit) {
            disk::reserve_room(file, lines.len() as u64)
                .and_then(|()| file.write_all(lines.as_bytes()))
                .map_err(|cause| unwritable(&self.path, cause))?;
            self.bytes += lines.len();
            return Ok(None);
        }
        let mut trace = Trace::open(&self.path)?;
        records.into_iter().for_each(|record| trace.add(record));
        // Leaving room keeps this rare.
        trace.shrink_to(limit / 3 * 2);
        self.file = None;
        *self = Self::replace(self.path.clone(), &trace.to_lines())?;
        Ok(Some(trace))
    }
}

fn unwritable(path: &Path, cause: io::Error) -> Error {
    Error::new(code_of(&cause), format!("cannot write the trace {}: {cause}", path.display()))
}
