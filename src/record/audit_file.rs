//! A file of numbered JSON lines that several processes append to.

use std::fs::{File, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use crate::process::disk;

/// The version of the format, the `v` of each line.
const VERSION: u32 = 1;
/// How long to wait for the lock. Writers hold it for one append, so one that holds it this long is
/// stuck.
const LOCK_TIMEOUT: Duration = Duration::from_secs(5);
/// The number of bytes at the start of a line within which its `seq` ends.
const HEAD_BYTES: u64 = 64;

/// The log file, locked against every other writer until dropped.
pub(super) struct AuditFile(File);

impl AuditFile {
    /// Opens and locks the file.
    ///
    /// It is opened by name each time, so that a log that was moved or deleted is never written to.
    pub fn lock(path: &Path) -> io::Result<Self> {
        let file = disk::open_owner_only(path)?;
        if !file.metadata().is_ok_and(|found| found.is_file()) {
            return Err(io::Error::other("it is not a regular file"));
        }
        let deadline = Instant::now() + LOCK_TIMEOUT;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Self(file)),
                Err(TryLockError::Error(cause)) => return Err(cause),
                Err(TryLockError::WouldBlock) if Instant::now() >= deadline => {
                    return Err(io::Error::other("another process keeps it locked"));
                }
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_micros(500)),
            }
        }
    }

    /// Fails unless a line of `bytes` could be appended now.
    pub fn reserve(&self, bytes: usize) -> io::Result<()> {
        self.next_seq(self.0.metadata()?.len())?;
        disk::reserve_room(&self.0, bytes as u64)
    }

    /// Appends the JSON object `record`, with `v` and `seq` in front of its fields, whole or not
    /// at all.
    pub fn append(&self, record: &str) -> io::Result<()> {
        let length = self.0.metadata()?.len();
        let seq = self.next_seq(length)?;
        // A writer that was killed may have left half a line.
        let torn = length > 0 && self.read(length - 1, 1)? != b"\n";
        let separator = if torn { "\n" } else { "" };
        let fields = record.strip_prefix('{').unwrap_or(record);
        let line = format!("{separator}{{\"v\":{VERSION},\"seq\":{seq},{fields}\n");
        disk::reserve_room(&self.0, line.len() as u64)?;
        (&self.0).write_all(line.as_bytes()).inspect_err(|_| {
            // If this fails too, the next append starts a new line.
            let _ = disk::truncate(&self.0, length);
        })
    }

    fn next_seq(&self, length: u64) -> io::Result<u64> {
        let next = self.last_seq(length)?.unwrap_or(0).checked_add(1);
        next.ok_or_else(|| io::Error::other("its last seq is too large to follow"))
    }

    /// The number of the last line that has one.
    fn last_seq(&self, length: u64) -> io::Result<Option<u64>> {
        const STEP: u64 = 8 << 10;
        let mut end = length;
        while end > 0 {
            let start = end.saturating_sub(STEP);
            let chunk = self.read(start, end - start + HEAD_BYTES)?;
            let own = chunk.len().min((end - start) as usize);
            let after_newlines = memchr::memrchr_iter(b'\n', &chunk[..own]).map(|at| at + 1);
            let mut line_starts = after_newlines.chain((start == 0).then_some(0));
            if let Some(seq) = line_starts.find_map(|at| seq_of(&chunk[at..])) {
                return Ok(Some(seq));
            }
            end = start;
        }
        Ok(None)
    }

    fn read(&self, start: u64, at_most: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(at_most as usize);
        (&self.0).seek(SeekFrom::Start(start))?;
        (&self.0).take(at_most).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

impl Drop for AuditFile {
    fn drop(&mut self) {
        // Closing is not enough: a child that was forked meanwhile shares the lock.
        let _ = self.0.unlock();
    }
}

/// The `seq` of the line that `text` starts with, unless it is missing or cut short.
fn seq_of(text: &[u8]) -> Option<u64> {
    let head = String::from_utf8_lossy(&text[..text.len().min(HEAD_BYTES as usize)]);
    let (_, rest) = head.lines().next()?.split_once("\"seq\":")?;
    rest.split_once([',', '}'])?.0.trim().parse().ok()
}
