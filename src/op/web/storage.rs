//! The verbs for cookies, web storage and profiles.

use std::path::PathBuf;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::PAGE_TIMEOUT;
use super::tab::Tab;
use super::tool::{Answer, Properties, WebVerb};
use crate::atomic_file::write_privately;
use crate::backend::web::SavedState;
use crate::file_kind::FileKind;
use crate::op::Context;
use crate::record::Slot::One;
use crate::record::{Argument, Command, Content, Intent, Recording};
use crate::runtime::compute;
use crate::{Delivered, Error, Profile, Result};

const MAX_IMPORT: u64 = 64 << 20;

/// Reads all cookies.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct ReadCookies {
    pub offset: Option<usize>,
}

#[async_trait]
impl WebVerb for ReadCookies {
    fn properties(&self) -> Properties<'_> {
        Properties { offset: self.offset, ..Properties::READ }
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Answer> {
        let tab = Tab::front(cx).await?;
        Ok(Answer { cookies: Some(tab.read(tab.browser.cookies()).await?), ..Answer::default() })
    }
}

/// Sets a cookie for the page's host, or with no value removes it.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct SetCookie {
    pub name: String,
    pub value: Option<String>,
}

#[async_trait]
impl WebVerb for SetCookie {
    fn properties(&self) -> Properties<'_> {
        Properties { content: Some(Content::Secret), ..Properties::ACTION }
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Answer> {
        let tab = Tab::front(cx).await?;
        tab.step(tab.browser.set_cookie(&self.name, self.value.as_deref())).await?;
        Ok(Answer::default())
    }
}

/// Removes all cookies.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct ClearCookies {}

#[async_trait]
impl WebVerb for ClearCookies {
    fn properties(&self) -> Properties<'_> {
        Properties::ACTION
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Answer> {
        let tab = Tab::front(cx).await?;
        tab.step(tab.browser.clear_cookies()).await?;
        Ok(Answer::default())
    }
}

pub(crate) type ReadLocalStorage = ReadStorage<true>;
pub(crate) type ReadSessionStorage = ReadStorage<false>;

/// Reads what the page's origin has stored.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct ReadStorage<const IS_LOCAL: bool> {
    pub offset: Option<usize>,
}

#[async_trait]
impl<const IS_LOCAL: bool> WebVerb for ReadStorage<IS_LOCAL> {
    fn properties(&self) -> Properties<'_> {
        Properties { offset: self.offset, ..Properties::READ }
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Answer> {
        let tab = Tab::front(cx).await?;
        let entries = tab.read(tab.browser.storage(IS_LOCAL, None)).await?;
        Ok(Answer { value: Some(json!(entries)), ..Answer::default() })
    }
}

pub(crate) type SetLocalStorage = SetStorage<true>;
pub(crate) type SetSessionStorage = SetStorage<false>;

/// Sets an entry, or with no value removes it.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct SetStorage<const IS_LOCAL: bool> {
    pub name: String,
    pub value: Option<String>,
}

#[async_trait]
impl<const IS_LOCAL: bool> WebVerb for SetStorage<IS_LOCAL> {
    fn properties(&self) -> Properties<'_> {
        Properties { content: Some(Content::Secret), ..Properties::ACTION }
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Answer> {
        let tab = Tab::front(cx).await?;
        tab.step(tab.browser.storage(IS_LOCAL, Some((&self.name, self.value.as_deref())))).await?;
        Ok(Answer::default())
    }
}

/// Saves cookies and local storage in a file. It is audited, since it takes a login away.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct ExportState {
    pub path: PathBuf,
}

#[async_trait]
impl WebVerb for ExportState {
    fn properties(&self) -> Properties<'_> {
        Properties { path: Some(&self.path), ..Properties::ACTION }
    }

    fn recording(&self, by_name: Command) -> Recording {
        let command = by_name.with("path", Argument::output_file(&self.path));
        Recording::new(command.file_method("export_state", &[One("path")]), Intent::Browser)
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Answer> {
        let tab = Tab::front(cx).await?;
        let export = async {
            let (path, saved) =
                (self.path.clone(), format!("{:#}\n", json!(tab.browser.export().await?)));
            compute(move || {
                FileKind::BrowserState.may_replace(&path)?;
                write_privately(&path, saved.as_bytes())
            })
            .await
        };
        tab.step(export).await?;
        Ok(Answer::default())
    }
}

/// Adds the cookies and storage of an export.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct ImportState {
    pub path: PathBuf,
}

#[async_trait]
impl WebVerb for ImportState {
    fn properties(&self) -> Properties<'_> {
        Properties { path: Some(&self.path), timeout: PAGE_TIMEOUT, ..Properties::ACTION }
    }

    fn recording(&self, by_name: Command) -> Recording {
        let command = by_name.with("path", Argument::input_file(&self.path));
        Recording::new(command.file_method("import_state", &[One("path")]), Intent::Browser)
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Answer> {
        let tab = Tab::front(cx).await?;
        let import = async {
            let path = self.path.clone();
            let saved = compute(move || load(&path)).await?;
            tab.browser.check_import(&saved)?;
            cx.delivery.set(Delivered::Partial);
            tab.browser.import(&saved).await
        };
        tab.step(import).await?;
        Ok(Answer::default())
    }
}

fn load(path: &std::path::Path) -> Result<SavedState> {
    let read = || match path.metadata()? {
        file if file.is_file() && file.len() <= MAX_IMPORT => std::fs::read(path),
        _ => Err(std::io::Error::other("it is no file of up to 64 MiB")),
    };
    let bytes = read().map_err(|cause| Error::invalid_input(cause.to_string()));
    let saved = bytes.and_then(|bytes| SavedState::parse(&bytes));
    saved.map_err(|error| error.context(format_args!("cannot import {}", path.display())))
}

/// Lists the profiles that are kept. It needs no browser.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct ListProfiles {}

#[async_trait]
impl WebVerb for ListProfiles {
    async fn run(&self, _: &Context<'_>) -> Result<Answer> {
        Ok(Answer { profiles: Some(Profile::list()?), ..Answer::default() })
    }
}

/// Deletes a profile. It needs no browser.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct DeleteProfile {
    pub name: String,
}

#[async_trait]
impl WebVerb for DeleteProfile {
    fn properties(&self) -> Properties<'_> {
        Properties::ACTION
    }

    async fn run(&self, _: &Context<'_>) -> Result<Answer> {
        Profile::delete(&self.name).map(|()| Answer::default())
    }
}
