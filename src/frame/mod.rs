//! Pixels: comparing, resizing and encoding them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Rect, Result, Size};

/// An opaque image. Cloning is cheap. Equality compares size and colour.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {}

impl Frame {
    /// Takes unpadded rows of blue, green, red and one byte that is never looked at.
    pub(crate) fn from_bgrx(size: Size, pixels: Vec<u8>) -> Result<Self> {
        todo!()
    }

    /// The width and height.
    pub fn size(&self) -> Size {
        todo!()
    }

    /// The part of the image inside `area`, or `None` if there is none.
    pub fn crop(&self, area: Rect) -> Option<Frame> {
        todo!()
    }

    /// Shrinks the image until neither side is over `max_side`. Never enlarges it.
    pub fn shrink_to(&self, max_side: u32) -> Result<Frame> {
        todo!()
    }

    /// The image as a file's bytes.
    pub fn encode(&self, format: ImageFormat) -> Result<Vec<u8>> {
        todo!()
    }

    /// Compares with `expected`. Where sizes differ, pixels that only one has count as changed.
    pub fn diff(&self, expected: &Frame, options: &DiffOptions) -> Result<Diff> {
        todo!()
    }

    /// This image, faded, with the pixels that `diff` counts as changed marked.
    pub fn diff_image(&self, expected: &Frame, options: &DiffOptions) -> Result<Frame> {
        todo!()
    }
}

/// A file format for images.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ImageFormat {
    /// Lossless, and understood everywhere.
    #[default]
    Png,
    /// Lossless and smaller.
    Webp,
    /// Lossy.
    Jpeg,
}

impl ImageFormat {
    /// The media type, such as `image/png`.
    pub fn mime_type(self) -> &'static str {
        todo!()
    }

    /// The format that a file's extension names.
    pub fn of_path(path: &std::path::Path) -> Option<Self> {
        todo!()
    }
}

/// What counts as a changed pixel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DiffMode {
    /// What a person would notice; anti-aliasing is forgiven.
    #[default]
    Perceptual,
    /// Any difference in a channel.
    Exact,
}

/// How to compare two images.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct DiffOptions {
    pub(crate) mode: DiffMode,
    /// Perceptual: colour distance to forgive, 0 to 1
    pub(crate) threshold: Option<f64>,
    /// Exact: channel difference to forgive
    pub(crate) tolerance: Option<u8>,
    pub(crate) region: Option<Rect>,
    pub(crate) ignore: Vec<Rect>,
}

impl DiffOptions {
    /// Refuses values that are out of range or belong to the other mode.
    pub(crate) fn validate(&self) -> Result<()> {
        todo!()
    }
}

/// How two images differ.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Diff {
    /// Pixels that differ.
    pub changed_pixels: u64,
    /// Pixels that were compared.
    pub total_pixels: u64,
    /// `changed_pixels` as a percentage of `total_pixels`; zero only if none changed.
    pub changed_pct: f64,
    /// Pixels in the region that were left out.
    pub ignored_pixels: u64,
    /// The smallest rectangle around the changed pixels, in the images' coordinates.
    pub bbox: Option<Rect>,
}
