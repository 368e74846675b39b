//! Format 1 of a trace file: one JSON object a line, each with one key that says what it is.
//!
//! Lines are only ever appended. A step is written when it begins and again as more is known, and
//! its last line counts. Fields may be added without a new version.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use crate::record::Caller;
use crate::{Exit, ImageFormat, Point, Rect};

pub(super) const VERSION: u64 = 1;
/// How the change begins that tells of the app's end. The exit follows in brackets.
pub(super) const EXITED: &str = "the app exited ";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Record {
    /// The first line.
    Trace(Header),
    Frame(Image),
    Outline {
        id: String,
        text: String,
    },
    Step(Box<TraceStep>),
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Header {
    pub version: u64,
    pub session: String,
    pub backend: String,
    pub run: Vec<String>,
    /// When the trace began, in RFC 3339.
    pub started: String,
    /// How many of the first steps have made room for later ones.
    pub dropped: u64,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Image {
    pub id: String,
    pub format: ImageFormat,
    /// The encoded image, in Base64.
    pub data: String,
}

/// One call in a trace, with its result and its effects.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct TraceStep {
    /// The step's number, from 1.
    pub number: u64,
    pub action: String,
    /// The action in words.
    pub title: String,
    pub args: Map<String, Value>,
    /// The line of a test that made the call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caller: Option<Caller>,
    /// Typed text as `length` and `text`, or `secret` if it is withheld. Older traces have a `prefix`.
    #[serde(skip_serializing_if = "Value::is_null")]
    pub content: Value,
    /// When the step began, counted from the start of the trace.
    pub start_ms: u64,
    /// The result, or `None` until the step has ended.
    pub result: Option<StepResult>,
    /// Where the pointer acted, and for a drag where it ended.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub pointer: Vec<Point>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub element: Option<TargetElement>,
    pub before: Option<StoredState>,
    pub after: Option<StoredState>,
    /// What changed: outline lines, windows and the app's exit.
    pub changes: Vec<String>,
    /// The log lines, each after its stream's name.
    pub logs: Vec<String>,
    /// How many lines it logged before those.
    pub earlier_logs: u64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct StepResult {
    pub ok: bool,
    pub duration_ms: u64,
    /// An error's code, or `unmatched` for a wait that timed out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub report: Vec<String>,
}

/// The element that a step acted on.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct TargetElement {
    pub line: String,
    pub bounds: Option<Rect>,
}

/// The app at one moment. Positions in a step are pixels of the window that was active before it.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct StoredState {
    pub window: String,
    pub frame: Option<String>,
    /// The part of the window that the frame shows. A menu may overhang it.
    pub area: Rect,
    pub outline: Option<String>,
}

impl Record {
    pub(super) fn line(&self) -> String {
        serde_json::to_string(self).unwrap_or_default() + "\n"
    }
}

impl TraceStep {
    pub(super) fn states(&self) -> impl Iterator<Item = &StoredState> {
        self.before.iter().chain(&self.after)
    }

    /// How the app ended during or after this step, unless that was a success.
    pub(super) fn crash(&self) -> Option<&str> {
        let exit = self.changes.iter().find_map(|line| line.strip_prefix(EXITED))?;
        let exit = exit.trim_matches(['(', ')']);
        [Exit::Code(0), Exit::Unknown].iter().all(|fine| fine.to_string() != exit).then_some(exit)
    }

    pub(super) fn has_failed(&self) -> bool {
        self.result.as_ref().is_some_and(|result| !result.ok)
    }
}

/// The version that a file's first line states, if it is a trace's.
pub(super) fn version(first_line: &[u8]) -> Option<u64> {
    serde_json::from_slice::<Value>(first_line).ok()?["trace"]["version"].as_u64()
}

/// The name of a frame or an outline. Equal ones have one name, and so are stored once.
pub(super) fn id_of(content: &[u8]) -> String {
    Sha256::digest(content)[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}
