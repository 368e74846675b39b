//! Uploads and downloads. They pass through a folder of the session, which the sandbox shows.

use std::fs;
use std::path::{Path, PathBuf};

use async_trait::async_trait;
use serde_json::{Value, json};

use super::Browser;
use super::link::text;
use super::state::State;
use crate::atomic_file::write_atomically;
use crate::backend::web::Content;
use crate::backend::web::{Download, Transfers};
use crate::file_kind::download_may_replace;
use crate::text::quote;
use crate::{ElementId, Error, ErrorCode, Result, runtime};

/// A download that nobody has asked for yet.
pub(super) struct Transfer {
    guid: String,
    download: Download,
    /// Whether the download is complete. `None` until it has ended.
    is_whole: Option<bool>,
}

impl State {
    pub(super) fn follow_download(&mut self, event: &str, params: &Value) {
        let guid = text(&params["guid"]);
        if event == "downloadWillBegin" && guid.chars().all(|c| c.is_ascii_hexdigit() || c == '-') {
            let [url, name] = ["url", "suggestedFilename"].map(|it| text(&params[it]).to_owned());
            let download = Download { url, name, bytes: 0 };
            self.transfers.push_back(Transfer { guid: guid.to_owned(), download, is_whole: None });
            self.tabs.iter_mut().for_each(|tab| tab.wants_to_leave = None);
        } else if let Some(transfer) = self.transfers.iter_mut().find(|it| it.guid == guid) {
            let state = text(&params["state"]);
            transfer.is_whole = (state != "inProgress").then_some(state == "completed");
        }
    }
}

impl Browser {
    pub(super) fn accept_downloads(&self) {
        if let Some(folder) = &self.exchange {
            let path = folder.join("downloads").to_string_lossy().into_owned();
            let params =
                json!({ "behavior": "allowAndName", "downloadPath": path, "eventsEnabled": true });
            self.link.tell("", "Browser.setDownloadBehavior", params);
        }
    }
}

/// The path at which the browser can read `file`.
fn share_with_browser(file: &Path, exchange: Option<&Path>) -> Result<String> {
    let copy = || {
        let Some(exchange) = exchange else { return std::path::absolute(file) };
        let folder = tempfile::Builder::new().prefix("upload").tempdir_in(exchange)?.keep();
        let copy = folder.join(file.file_name().unwrap_or_default());
        std::io::copy(&mut fs::File::open(file)?, &mut fs::File::create_new(&copy)?).map(|_| copy)
    };
    copy().map(|path| path.to_string_lossy().into_owned()).map_err(|cause| unreadable(file, &cause))
}

fn unreadable(file: &Path, cause: &std::io::Error) -> Error {
    Error::invalid_input(format!("cannot read {}: {cause}", file.display()))
}

#[async_trait]
impl Transfers for Browser {
    async fn save_download(&self, to: PathBuf) -> Result<Download> {
        let folder = self.exchange.as_ref().ok_or_else(|| {
            Error::unsupported("an attached browser keeps its downloads to itself")
        })?;
        let ended = self.until(|state| {
            let first = state.transfers.front()?;
            Some((first.guid.clone(), first.download.clone(), first.is_whole?))
        });
        let (guid, download, is_whole) = self.unless_blocked(ended).await?;
        let from = folder.join("downloads").join(&guid);
        let forget = || self.state().transfers.retain(|transfer| transfer.guid != guid);
        // The browser could leave a link there, to a file that the sandbox keeps from it.
        let is_plain = folder.canonicalize().is_ok_and(|real| {
            from.canonicalize()
                .is_ok_and(|it| it == real.join("downloads").join(&guid) && it.is_file())
        });
        if !is_whole || !is_plain {
            forget();
            return Err(
                Error::not_found("the download failed").with_app_text([quote(&download.url)])
            );
        }
        let name = download.name.clone();
        let bytes = runtime::compute(move || {
            let bytes = fs::read(&from).map_err(|cause| unreadable(&from, &cause))?;
            download_may_replace(&to, &name, &bytes)?;
            write_atomically(&to, &bytes)?;
            let _ = fs::remove_file(from);
            Ok(bytes.len() as u64)
        });
        let bytes = bytes.await?;
        forget();
        Ok(Download { bytes, ..download })
    }

    async fn upload(&self, element: Option<ElementId>, files: Vec<PathBuf>) -> Result<()> {
        let field = match element {
            Some(element) => {
                let (place, own) = self.locate(element)?;
                self.handle_to(&place.world, json!(["fileField", own])).await.map_err(|error| {
                    let advice = "that is no file field; click it, then upload with no target";
                    if error.code() == ErrorCode::NotFound {
                        Error::unsupported(advice)
                    } else {
                        error
                    }
                })?
            }
            None => {
                let asked = self.until(|state| state.tabs.last()?.chooser.clone());
                let (session, node) = self.unless_blocked(asked).await?;
                let node = json!({ "backendNodeId": node });
                self.hold(
                    &session,
                    self.ask(&session, "DOM.resolveNode", node).await?["object"].take(),
                )?
            }
        };
        let traits = "(field) => [field.multiple, field.matches(':disabled')]";
        let traits = self.call_with(traits, &field, true).await?;
        if traits["value"][1] == true {
            return Err(Error::invalid_input("the file field is disabled"));
        } else if files.len() > 1 && traits["value"][0] != true {
            return Err(Error::invalid_input("the field takes one file only"));
        }
        let exchange = self.exchange.clone();
        let files = runtime::compute(move || {
            files
                .iter()
                .map(|file| share_with_browser(file, exchange.as_deref()))
                .collect::<Result<Vec<_>>>()
        });
        let params = json!({ "files": files.await?, "objectId": field.id });
        match self.ask(&field.session, "DOM.setFileInputFiles", params).await {
            Err(error) if !self.has_dialog() => return Err(error),
            _ => self.state().tabs.iter_mut().for_each(|tab| tab.chooser = None),
        }
        Ok(())
    }
}
