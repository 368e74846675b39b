//! The arguments of the expectations that have options. The `expect` module checks them.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Target;
use crate::{DiffOptions, Stream};

/// The arguments of an expectation about an element's text or value.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ExpectText {
    pub(crate) expected: String,
    #[serde(default)]
    pub(crate) ignore_case: bool,
}

/// The arguments of an expectation about the texts of several elements.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct ExpectTexts {
    pub(crate) expected: Vec<String>,
    /// The positions in `expected` of those that are regular expressions.
    #[serde(default)]
    pub(crate) regexes: Vec<usize>,
    #[serde(default)]
    pub(crate) ignore_case: bool,
}

/// The arguments of an expectation about the log.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ExpectLog {
    pub(crate) expected: String,
    pub(crate) stream: Option<Stream>,
    pub(crate) cursor: Option<u64>,
}

/// The arguments of a comparison with a stored outline.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ExpectOutlineFile {
    #[serde(flatten)]
    pub(crate) stored: Stored,
}

/// The arguments of a comparison with a stored screenshot.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ExpectScreenshot {
    #[serde(flatten)]
    pub(crate) stored: Stored,
    #[serde(default)]
    pub(crate) mask: Vec<Target>,
    #[serde(flatten)]
    pub(crate) options: DiffOptions,
    #[serde(default)]
    pub(crate) max_diff_pixels: u64,
    pub(crate) quiet_ms: Option<u64>,
}

/// The arguments that name a baseline.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Stored {
    pub name: String,
    pub folder: Option<PathBuf>,
    pub update: Option<bool>,
    /// Whether `CI` is set, where the test runs in another process.
    pub ci: Option<bool>,
    /// The test's source file, as the compiler was given it.
    #[serde(skip)]
    pub source: Option<&'static str>,
}
