//! Traces: each step of a session, with what the app showed before and after it.
//!
//! A `buffer` makes one, `format` says how it is stored and `file` stores it. `text`, `page` and
//! `animation` show it.

#[cfg(feature = "gif")]
mod animation;
mod buffer;
mod file;
mod format;
mod page;
#[cfg(test)]
mod tests;
mod text;

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};

pub(super) use self::buffer::{Ending, Opening, TraceBuffer};
use self::format::{Header, Image, Record, StoredState, TraceStep, VERSION};
use crate::atomic_file::write_privately;
use crate::file_kind::FileKind;
use crate::{Error, ErrorCode, Frame, Result};

/// The largest limit that a trace can be given.
const MAX_MEGABYTES: u64 = 1024;

/// A recording of a session: each step with its arguments, timing, result, log lines and outline
/// changes, and the window before and after it. `Display` prints it as text.
///
/// ```no_run
/// let app = glass::Launch::new("app").trace("run.jsonl").start().run()?;
/// app.locator(r#"button "Save""#).click().run()?;
/// app.close().run()?;
///
/// let trace = glass::Trace::open("run.jsonl")?;
/// println!("{trace}");
/// trace.save("run.html")?;
/// # Ok::<(), glass::Error>(())
/// ```
#[derive(Clone)]
pub struct Trace {
    header: Header,
    steps: BTreeMap<u64, TraceStep>,
    frames: BTreeMap<String, Image>,
    outlines: BTreeMap<String, String>,
    /// How many lines of its file could not be read.
    damaged: usize,
}

impl Trace {
    fn new(header: Header) -> Self {
        let (steps, frames, outlines) = Default::default();
        Self { header, steps, frames, outlines, damaged: 0 }
    }

    /// Reads a trace file, also one that is still being written or whose host was killed.
    ///
    /// # Errors
    ///
    /// `not_found` if there is no such file, and `invalid_input` if it is no trace or is of a
    /// newer format.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let read = || {
            // Opening a pipe would wait for its writer.
            if !path.metadata()?.is_file() {
                return Err(std::io::Error::other("it is not a regular file"));
            }
            let mut bytes = Vec::new();
            File::open(path)?.take(MAX_MEGABYTES << 20).read_to_end(&mut bytes)?;
            Ok(bytes)
        };
        let bytes = read().map_err(|cause| match cause.kind() {
            ErrorKind::NotFound => Error::new(ErrorCode::NotFound, cause.to_string()),
            _ => Error::invalid_input(cause.to_string()),
        });
        let trace = bytes.and_then(|bytes| Self::parse(&bytes));
        trace.map_err(|error| error.context(format_args!("cannot read {}", path.display())))
    }

    fn parse(bytes: &[u8]) -> Result<Self> {
        let mut lines = bytes.split(|&byte| byte == b'\n').filter(|it| !it.trim_ascii().is_empty());
        let first = lines.next().unwrap_or_default();
        let version = format::version(first)
            .ok_or_else(|| Error::invalid_input("it is no trace of glass"))?;
        if version != VERSION {
            return Err(Error::invalid_input(format!(
                "it is of format {version}, and this glass reads format {VERSION}; update glass"
            )));
        }
        let Ok(Record::Trace(header)) = serde_json::from_slice(first) else {
            return Err(Error::invalid_input("its first line is damaged"));
        };
        let mut trace = Self::new(header);
        for line in lines {
            match serde_json::from_slice(line) {
                Ok(record) => trace.add(record),
                Err(_) => trace.damaged += 1,
            }
        }
        Ok(trace)
    }

    fn add(&mut self, record: Record) {
        match record {
            Record::Trace(_) => {}
            Record::Step(step) if step.number <= self.header.dropped => {}
            Record::Step(step) => drop(self.steps.insert(step.number, *step)),
            Record::Frame(image) => drop(self.frames.insert(image.id.clone(), image)),
            Record::Outline { id, text } => drop(self.outlines.insert(id, text)),
        }
    }

    /// The number of steps in the trace.
    pub fn len(&self) -> usize {
        self.steps.len()
    }

    /// Whether the trace has no steps.
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    fn numbered(&self, number: u64) -> Result<&TraceStep> {
        self.steps.get(&number).ok_or_else(|| {
            let range = self.steps.keys().next().zip(self.steps.keys().next_back());
            let held = range.map_or("none".into(), |(first, last)| format!("{first} to {last}"));
            Error::not_found(format!("the trace has no step {number}; it has {held}"))
        })
    }

    /// The window after the step with this number, or else before it.
    ///
    /// # Errors
    ///
    /// `not_found` if there is no such step.
    ///
    /// # Examples
    ///
    /// ```no_run
    /// if let Some(frame) = glass::Trace::open("run.jsonl")?.frame(3)? {
    ///     println!("step 3 left a window of {}x{}", frame.width(), frame.height());
    /// }
    /// # Ok::<(), glass::Error>(())
    /// ```
    pub fn frame(&self, step: u64) -> Result<Option<Frame>> {
        let step = self.numbered(step)?;
        Ok([&step.after, &step.before].into_iter().flatten().find_map(|state| self.pixels(state)))
    }

    /// The window before and after each step, for a video that has no frames of its own.
    pub(super) fn stills(&self) -> impl Iterator<Item = Frame> {
        let mut states = Vec::from_iter(self.steps.values().flat_map(TraceStep::states));
        states.dedup_by_key(|state| &state.frame);
        states.into_iter().filter_map(|state| self.pixels(state))
    }

    fn pixels(&self, state: &StoredState) -> Option<Frame> {
        let image = self.frames.get(state.frame.as_ref()?)?;
        Frame::decode(&BASE64_STANDARD.decode(&image.data).ok()?).ok()
    }

    /// Writes the [page](Self::to_html) if `path` ends in `.html`, the [animation](Self::to_gif)
    /// for `.gif`, and the trace itself for `.jsonl`. The file is for its owner alone, and replaces
    /// only one of its own kind.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let extension = path.extension().and_then(|it| it.to_str()).map(str::to_ascii_lowercase);
        let (kind, bytes) = match extension.as_deref() {
            Some("html" | "htm") => (FileKind::TracePage, self.to_html().into_bytes()),
            #[cfg(not(feature = "gif"))]
            Some("gif") => {
                let message = "this build makes no GIF; turn on the feature `gif` of glass-gui";
                return Err(Error::unsupported(message));
            }
            #[cfg(feature = "gif")]
            Some("gif") => (FileKind::Image, self.to_gif()?),
            Some("jsonl") => (FileKind::Trace, self.to_lines().into_bytes()),
            _ => {
                let message =
                    format!("cannot write {}: end it in .html, .gif or .jsonl", path.display());
                return Err(Error::invalid_input(message));
            }
        };
        kind.may_replace(path)?;
        write_privately(path, &bytes)
    }

    fn to_lines(&self) -> String {
        let outlines =
            self.outlines.clone().into_iter().map(|(id, text)| Record::Outline { id, text });
        let records = [Record::Trace(self.header.clone())].into_iter().chain(outlines);
        let records = records.chain(self.frames.values().cloned().map(Record::Frame));
        let steps = self.steps.values().map(|step| Record::Step(Box::new(step.clone())));
        records.chain(steps).map(|record| record.line()).collect()
    }

    /// Keeps the newest steps that fit in `bytes`, and what they show.
    fn shrink_to(&mut self, bytes: usize) {
        let (mut kept, mut total) = (HashSet::new(), 0);
        let mut first_kept = None;
        for step in self.steps.values().rev() {
            let ids = step.states().flat_map(|state| [&state.frame, &state.outline]).flatten();
            let new: HashSet<_> = ids.filter(|id| !kept.contains(*id)).cloned().collect();
            let size = |id: &String| {
                let frame = self.frames.get(id).map_or(0, |image| image.data.len());
                frame + self.outlines.get(id).map_or(0, |text| text.len() * 3 / 2) + 100
            };
            total += Record::Step(Box::new(step.clone())).line().len()
                + new.iter().map(size).sum::<usize>();
            if total > bytes {
                // The newest stays in any case, if need be without its pictures.
                first_kept = first_kept.or(Some(step.number));
                break;
            }
            kept.extend(new);
            first_kept = Some(step.number);
        }
        let Some(first_kept) = first_kept else { return };
        self.steps = self.steps.split_off(&first_kept);
        self.header.dropped = first_kept - 1;
        self.frames.retain(|id, _| kept.contains(id));
        self.outlines.retain(|id, _| kept.contains(id));
    }
}

impl std::fmt::Debug for Trace {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Trace")
            .field("session", &self.header.session)
            .field("steps", &self.len())
            .finish()
    }
}
