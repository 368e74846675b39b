//! The verbs that move files between a page and the caller.

use std::path::PathBuf;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::PAGE_TIMEOUT;
use super::tab::Tab;
use super::tool::{Answer, Properties, WebVerb};
use crate::atomic_file::write_atomically;
use crate::file_kind::FileKind;
use crate::op::{Context, Target};
use crate::record::Slot::One;
use crate::record::{Argument, Command, Intent, Recording};
use crate::runtime::compute;
use crate::{Error, ImageFormat, Result};

/// Gives files to a file field, or with no target to the open file chooser.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct Upload {
    pub target: Option<Target>,
    pub files: Vec<PathBuf>,
}

#[async_trait]
impl WebVerb for Upload {
    fn properties(&self) -> Properties<'_> {
        Properties { target: self.target.as_ref(), ..Properties::ACTION }
    }

    fn validate(&self) -> Result<()> {
        match self.files.iter().find(|file| !file.is_file()) {
            Some(file) => Err(Error::invalid_input(format!("upload finds no file {file:?}"))),
            None => Ok(()),
        }
    }

    fn recording(&self, by_name: Command) -> Recording {
        let command = by_name.with(
            "files",
            Argument::List(self.files.iter().map(|file| Argument::input_file(file)).collect()),
        );
        Recording::new(command.file_method("upload", &[One("files")]), Intent::Browser)
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Answer> {
        let mut tab = Tab::front(cx).await?;
        if self.target.is_none() {
            tab = tab.with_timeout_reason("the page had not asked for a file");
        }
        let element = tab.element(&self.target).await?;
        tab.act(tab.browser.upload(element, self.files.clone())).await
    }
}

/// Waits for the oldest download that has not been saved, and saves it.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct SaveDownload {
    pub path: PathBuf,
}

#[async_trait]
impl WebVerb for SaveDownload {
    fn properties(&self) -> Properties<'_> {
        Properties { path: Some(&self.path), timeout: PAGE_TIMEOUT, ..Properties::ACTION }
    }

    fn recording(&self, by_name: Command) -> Recording {
        let command = by_name.with("path", Argument::output_file(&self.path));
        Recording::new(command.file_method("download", &[One("path")]), Intent::Browser)
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Answer> {
        let tab = Tab::front(cx).await?.with_timeout_reason("no download had finished");
        let download = tab.step(tab.browser.save_download(self.path.clone())).await?;
        Ok(Answer { download: Some(download), ..Answer::default() })
    }
}

/// Takes a picture of the whole page, and saves it if there is a path.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct CapturePage {
    pub path: Option<PathBuf>,
}

#[async_trait]
impl WebVerb for CapturePage {
    fn properties(&self) -> Properties<'_> {
        Properties { path: self.path.as_deref(), timeout: PAGE_TIMEOUT, ..Properties::READ }
    }

    fn validate(&self) -> Result<()> {
        if self.path.as_ref().is_some_and(|path| ImageFormat::of_path(path).is_none()) {
            return Err(Error::invalid_input(
                "screenshot needs a path that ends in .png, .webp or .jpg",
            ));
        }
        Ok(())
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Answer> {
        let tab = Tab::front(cx).await?;
        let capture = async {
            let frame = tab.browser.full_page().await?;
            if let Some(path) = self.path.clone() {
                let frame = frame.clone();
                compute(move || frame.save(path)).await?;
            }
            Ok(frame)
        };
        Ok(Answer { frame: Some(tab.read(capture).await?), ..Answer::default() })
    }
}

/// Prints the page to a file.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct PrintPdf {
    pub path: PathBuf,
}

#[async_trait]
impl WebVerb for PrintPdf {
    fn properties(&self) -> Properties<'_> {
        Properties { path: Some(&self.path), timeout: PAGE_TIMEOUT, ..Properties::READ }
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Answer> {
        let tab = Tab::front(cx).await?;
        let print = async {
            let (path, bytes) = (self.path.clone(), tab.browser.pdf().await?);
            compute(move || {
                FileKind::Pdf.may_replace(&path)?;
                write_atomically(&path, &bytes)
            })
            .await
        };
        tab.read(print).await?;
        Ok(Answer::default())
    }
}
