//! The clipboard.

use async_trait::async_trait;

use crate::{Error, Result};

/// The display's text clipboard.
#[async_trait]
pub(crate) trait Clipboard: Send + Sync {
    /// Reads the clipboard's text, or `None` if nothing was copied.
    ///
    /// Content that is not text is `unsupported`, content over `max_bytes` is `invalid_input`, and
    /// an owner that does not answer is waited for.
    async fn get(&self, max_bytes: usize) -> Result<Option<String>>;

    /// Owns the clipboard and serves `text` until something else is copied.
    async fn set(&self, text: String) -> Result<()>;
}

pub(in crate::backend) fn clipboard_is_not_text() -> Error {
    Error::unsupported("the clipboard holds something other than text")
}

pub(in crate::backend) fn clipboard_is_too_large(max_bytes: usize) -> Error {
    Error::invalid_input(format!("the clipboard holds more than the limit of {max_bytes} bytes"))
}
