//! The clipboard.

use std::path::PathBuf;

use super::{Call, Session};
use crate::backend::ClipFormat;
use crate::op::Operation;
use crate::op::clipboard::{ClipboardGet, ClipboardSet, Copied};
use crate::{Frame, Outcome};

impl Session {
    /// The text on the clipboard of the session's display, or `None` if nothing was copied.
    ///
    /// # Errors
    ///
    /// `unsupported` if what was copied is not text; `timeout` if its owner does not answer.
    #[track_caller]
    pub fn clipboard_get(&self) -> Call<Option<String>> {
        self.copied_text(ClipFormat::Text)
    }

    /// Puts up to 64 MiB of text on the clipboard of the session's display.
    #[track_caller]
    pub fn clipboard_set(&self, text: impl Into<String>) -> Call<Outcome> {
        self.plain(ClipboardSet { text: Some(text.into()), ..ClipboardSet::default() })
    }

    /// The HTML on the clipboard, as [`clipboard_get`](Self::clipboard_get) gives its text.
    #[track_caller]
    pub fn clipboard_get_html(&self) -> Call<Option<String>> {
        self.copied_text(ClipFormat::Html)
    }

    /// The picture on the clipboard, on white where it is transparent.
    #[track_caller]
    pub fn clipboard_get_image(&self) -> Call<Option<Frame>> {
        self.copied(ClipFormat::Image).map(|copied| ClipboardGet::frame(&copied).cloned())
    }

    /// The paths of the files on the clipboard, as the app knows them.
    #[track_caller]
    pub fn clipboard_get_files(&self) -> Call<Vec<PathBuf>> {
        self.copied(ClipFormat::Files).map(|copied| match copied {
            Some(Copied::Files(paths)) => paths.into_iter().map(Into::into).collect(),
            _ => Vec::new(),
        })
    }

    /// Puts HTML on the clipboard, for a rich editor to paste.
    #[track_caller]
    pub fn clipboard_set_html(&self, html: impl Into<String>) -> Call<Outcome> {
        let (text, format) = (Some(html.into()), Some(ClipFormat::Html));
        self.plain(ClipboardSet { text, format, ..ClipboardSet::default() })
    }

    /// Puts the picture in a PNG, JPEG or WebP file on the clipboard.
    #[track_caller]
    pub fn clipboard_set_image(&self, path: impl Into<PathBuf>) -> Call<Outcome> {
        self.plain(ClipboardSet { path: Some(path.into()), ..ClipboardSet::default() })
    }

    /// Puts files on the clipboard, as a file manager does. The app gets them as it does those that
    /// are [dropped](crate::Locator::drop_files).
    #[track_caller]
    pub fn clipboard_set_files(
        &self,
        files: impl IntoIterator<Item: Into<PathBuf>>,
    ) -> Call<Outcome> {
        let files = Some(files.into_iter().map(Into::into).collect());
        self.plain(ClipboardSet { files, ..ClipboardSet::default() })
    }

    #[track_caller]
    fn copied(&self, format: ClipFormat) -> Call<Option<Copied>> {
        self.plain(ClipboardGet { format: Some(format), ..ClipboardGet::default() })
    }

    #[track_caller]
    fn copied_text(&self, format: ClipFormat) -> Call<Option<String>> {
        self.copied(format).map(|copied| match copied {
            Some(Copied::Text(text)) => Some(text),
            _ => None,
        })
    }
}
