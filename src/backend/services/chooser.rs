//! The dialog in which the portal asks for a file or folder.
//!
//! It only passes a path on. Whether the app can reach that is up to its sandbox.

use std::collections::HashMap;
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::sync::Mutex;

use async_trait::async_trait;
use zbus::zvariant::Value;

use super::panel::{Entry, Panel, Part, Shown};
use super::portal::Request;
use super::{Options, as_flag, as_text, plain, without_mnemonic};
use crate::a11y::States;
use crate::backend::NativeAction;
use crate::backend::bus::ended;
use crate::backend::web::file_url;
use crate::runtime::lock;
use crate::text::shorten;
use crate::{Error, Result, Role};

const PATH: Part = 0;
const CANCEL: Part = 1;
const ACCEPT: Part = 2;
/// The longest path that Linux takes.
const MAX_BYTES: usize = 4096;

pub(super) struct Chooser {
    request: Request,
    title: String,
    accept_label: String,
    takes_several: bool,
    /// The folder that a relative path starts at, if the app has named one.
    folder: PathBuf,
    /// What the box holds: a path on each line.
    text: Mutex<String>,
}

/// A path that is given as bytes, with a NUL at the end.
fn as_path(value: &Value<'_>) -> Option<PathBuf> {
    let Value::Array(bytes) = plain(value) else { return None };
    let bytes = bytes.iter().map_while(|byte| byte.downcast_ref().ok().filter(|it| *it != 0_u8));
    Some(OsString::from_vec(bytes.take(MAX_BYTES).collect()).into())
}

impl Chooser {
    /// `verb` names the accepting button, unless the app does.
    pub(super) fn new(request: Request, title: &str, verb: &str, options: &Options) -> Self {
        let text = |name| options.get(name).and_then(|it| as_text(it)).filter(|it| !it.is_empty());
        let path = |name| options.get(name).and_then(|it| as_path(it));
        let folder = path("current_folder").unwrap_or_default();
        let suggested = path("current_file").or_else(|| Some(folder.join(text("current_name")?)));
        Self {
            request,
            title: shorten(title, MAX_BYTES),
            accept_label: without_mnemonic(&shorten(
                text("accept_label").unwrap_or(verb),
                MAX_BYTES,
            )),
            takes_several: options.get("multiple").and_then(|it| as_flag(it)).unwrap_or(false),
            text: Mutex::new(shorten(&suggested.unwrap_or_default().to_string_lossy(), MAX_BYTES)),
            folder,
        }
    }

    fn uris(&self) -> Result<Vec<String>> {
        let text = lock(&self.text);
        let paths = text.lines().filter(|line| !line.is_empty()).map(|it| self.folder.join(it));
        let paths: Vec<_> = paths.collect();
        if paths.is_empty() || paths.iter().any(|path| path.is_relative()) {
            return Err(Error::invalid_input("fill the dialog's box with an absolute path first"));
        }
        Ok(paths.iter().map(|path| file_url(path)).collect())
    }
}

#[async_trait]
impl Shown for Chooser {
    fn kind(&self) -> &'static str {
        "portal"
    }

    fn entry(&self) -> Entry {
        let path = Entry::new(PATH, Role::TextBox, "Path");
        let mut path = path.with(States::EDITABLE | States::OPAQUE, true);
        path.node.value = Some(lock(&self.text).clone());
        Entry::new(Entry::WHOLE, Role::Dialog, &self.title).holding([
            path.with(States::MULTILINE, self.takes_several),
            Entry::new(CANCEL, Role::Button, "Cancel"),
            Entry::new(ACCEPT, Role::Button, &self.accept_label),
        ])
    }

    async fn perform(&self, panel: &Panel, part: Part, action: NativeAction) -> Result<bool> {
        let results = match (part, action) {
            (PATH, NativeAction::SetText(text)) => {
                *lock(&self.text) = text;
                panel.announce();
                return Ok(true);
            }
            (CANCEL, NativeAction::Press) => None,
            (ACCEPT, NativeAction::Press) => Some(HashMap::from([("uris", self.uris()?.into())])),
            _ => return Ok(false),
        };
        if panel.remove(self.request.number) {
            self.request.respond(results).await.map_err(ended)?;
        }
        Ok(true)
    }
}
