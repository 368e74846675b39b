//! What passes from one app to another: the clipboard, and drops.

use std::path::PathBuf;
use std::time::Instant;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, Point, Result};

/// A kind of thing that can be copied.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ClipFormat {
    #[default]
    Text,
    Html,
    Image,
    Files,
}

/// Something that is copied or dragged.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Clip {
    Text(String),
    Html(String),
    /// The bytes of a PNG file.
    Image(Vec<u8>),
    /// Absolute paths.
    Files(Vec<PathBuf>),
}

/// When an app was last sent some of what glass has put on the clipboard.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Served {
    pub at: Instant,
    /// Whether some of it is still to be sent.
    pub is_partial: bool,
}

/// The display's clipboard.
#[async_trait]
pub(crate) trait Clipboard: Send + Sync {
    /// Reads the clipboard in `format`, or `None` if nothing was copied.
    ///
    /// Content in no such format is `unsupported`, content over `max_bytes` is `invalid_input`, and
    /// an owner that does not answer is waited for.
    async fn read(&self, format: ClipFormat, max_bytes: usize) -> Result<Option<Clip>>;

    /// Owns the clipboard and serves `clip` until something else is copied.
    async fn write(&self, clip: Clip) -> Result<()>;

    /// Takes up the requests that apps have made so far, and says how far serving them has got.
    /// `None` if there has been none, if apps get the content without glass, or if the display has
    /// ended.
    async fn last_served(&self) -> Option<Served> {
        None
    }
}

impl dyn Clipboard + '_ {
    pub(crate) async fn text(&self, max_bytes: usize) -> Result<Option<String>> {
        match self.read(ClipFormat::Text, max_bytes).await? {
            Some(Clip::Text(text)) => Ok(Some(text)),
            _ => Ok(None),
        }
    }

    pub(crate) async fn set_text(&self, text: String) -> Result<()> {
        self.write(Clip::Text(text)).await
    }
}

/// What an app did with a drop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DropAnswer {
    Taken,
    /// It would not have the drag there, so nothing was dropped.
    Refused,
    /// It was dropped, and the app has not said that it took it.
    Unknown,
}

/// Plays another app that drags something.
#[async_trait]
pub(crate) trait DragSource: Send + Sync {
    /// Drags `clip` to `at`, and drops it. The caller has the turn to send input, and holds no button.
    async fn drop_at(&self, clip: Clip, at: Point) -> Result<DropAnswer>;
}

pub(in crate::backend) fn clipboard_lacks(format: ClipFormat) -> Error {
    let wanted = match format {
        ClipFormat::Text => "text",
        ClipFormat::Html => "HTML",
        ClipFormat::Image => "a picture",
        ClipFormat::Files => "files",
    };
    Error::unsupported(format!(
        "the clipboard holds something other than {wanted}; ask for another format"
    ))
}

pub(in crate::backend) fn clipboard_is_too_large(max_bytes: usize) -> Error {
    Error::invalid_input(format!("the clipboard holds more than the limit of {max_bytes} bytes"))
}
