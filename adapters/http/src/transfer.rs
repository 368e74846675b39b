//! Files that travel with a call, for a client whose files are on another machine.
//!
//! The call runs on copies in a temporary folder, and its reply holds what it wrote there.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;
use std::{fs, io};

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use glass::{Error, ErrorCode, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tempfile::TempDir;

use crate::reply::{self, Answer};

/// The argument that asks for a transfer.
pub(crate) const ARGUMENT: &str = "transfer";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Request {
    /// What the reply calls the folder.
    #[serde(default)]
    folder: String,
    #[serde(default)]
    files: Vec<File>,
}

/// A file that travels with a call.
#[derive(Deserialize, Serialize, JsonSchema)]
#[schemars(extend("required" = ["name", "base64"]))]
pub(crate) struct File {
    /// Its path from the folder, with `/` between the parts.
    name: String,
    base64: String,
    /// Whether it is for its owner alone, as traces and cookies are.
    #[serde(default)]
    private: bool,
}

/// A temporary folder that stands for one of the client's.
pub(crate) struct Transfer {
    folder: TempDir,
    alias: String,
    /// The base64 of each file that came, by name.
    received: BTreeMap<String, String>,
}

impl Transfer {
    /// Takes a request for one out of `arguments`, and points their paths into its folder.
    pub(crate) async fn open(arguments: &mut Map<String, Value>) -> Result<Option<Self>> {
        let Some(request) = arguments.remove(ARGUMENT).filter(|it| !it.is_null()) else {
            return Ok(None);
        };
        let request = serde_json::from_value(request).map_err(invalid)?;
        let transfer = reply::aside(move || Self::unpack(request)).await?;
        for (name, value) in arguments {
            let paths = match (name.as_str(), value) {
                ("files", Value::Array(paths)) => paths.as_mut_slice(),
                ("files" | "path" | "folder", path) => std::slice::from_mut(path),
                _ => continue,
            };
            for path in paths.iter_mut().filter(|path| !path.is_null()) {
                let name = path.as_str().ok_or_else(|| invalid(format!("{name} is no name")))?;
                *path = inside(transfer.folder.path(), name)?.to_string_lossy().into();
            }
        }
        Ok(Some(transfer))
    }

    fn unpack(Request { folder: alias, files }: Request) -> Result<Self> {
        let (folder, mut received) = (folder_for(&alias)?, BTreeMap::new());
        for File { name, base64, .. } in files {
            let path = inside(folder.path(), &name)?;
            let content = BASE64_STANDARD.decode(&base64).map_err(invalid)?;
            (path.parent().map_or(Ok(()), fs::create_dir_all))
                .and_then(|()| fs::write(&path, content))
                .map_err(|cause| invalid(format!("cannot keep {name:.100?}: {cause}")))?;
            received.insert(name, base64);
        }
        Ok(Self { folder, alias, received })
    }

    /// The call's reply, with the files that are new or changed. A failure may have some too.
    pub(crate) async fn close(transfer: Option<Self>, answer: Answer) -> Answer<Response> {
        let Some(Self { folder, alias, received }) = transfer else {
            return answer.map(IntoResponse::into_response);
        };
        let (status, mut envelope) = match answer {
            Ok(success) => (StatusCode::OK, success.envelope()),
            Err(failure) => (failure.status(), failure.envelope()),
        };
        let alias = if alias.is_empty() { "." } else { &alias };
        rename(&mut envelope, &folder.path().to_string_lossy(), alias);
        let mut files = reply::aside(move || files_in(folder.path())).await?;
        files.retain(|file| received.get(&file.name) != Some(&file.base64));
        envelope["files"] = json!(files);
        Ok((status, Json(envelope)).into_response())
    }
}

pub(crate) fn temporary_folder() -> Result<TempDir> {
    private().tempdir().map_err(failed)
}

/// A temporary folder for the client's folder `alias`. One folder of the client's has one path in
/// every call, unless another call is using it. So a session's history shows that an import read
/// the file that an export wrote.
fn folder_for(alias: &str) -> Result<TempDir> {
    static KEY: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    if matches!(alias, "" | ".") {
        return temporary_folder();
    }
    let name = format!(".tmp{:016x}", KEY.hash_one(alias));
    private().prefix(&name).rand_bytes(0).tempdir().or_else(|_| temporary_folder())
}

/// A builder of folders that only their owner can read, since what travels may hold cookies.
fn private<'a>() -> tempfile::Builder<'a, 'a> {
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder
}

/// Every file in `root`, at any depth, by name.
pub(crate) fn files_in(root: &Path) -> Result<Vec<File>> {
    fn gather(folder: &Path, prefix: &str, files: &mut Vec<File>) -> io::Result<()> {
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
            let metadata = entry.metadata()?;
            if metadata.is_dir() {
                gather(&entry.path(), &format!("{name}/"), files)?;
            } else {
                let base64 = BASE64_STANDARD.encode(fs::read(entry.path())?);
                files.push(File { name, base64, private: is_private(&metadata) });
            }
        }
        Ok(())
    }
    let mut files = Vec::new();
    gather(root, "", &mut files).map_err(failed)?;
    files.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(files)
}

#[cfg(unix)]
fn is_private(file: &fs::Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(file) & 0o077 == 0
}

#[cfg(not(unix))]
fn is_private(_: &fs::Metadata) -> bool {
    true
}

/// The path of `name` in `folder`. `.` is the folder itself.
fn inside(folder: &Path, name: &str) -> Result<PathBuf> {
    if name == "." {
        return Ok(folder.to_owned());
    }
    let is_plain = |part| matches!(part, Component::Normal(_));
    if name.is_empty() || name.len() > 1024 || !Path::new(name).components().all(is_plain) {
        return Err(invalid(format!("{name:.100?} is no name inside the folder")));
    }
    Ok(folder.join(name))
}

fn rename(value: &mut Value, from: &str, to: &str) {
    match value {
        Value::String(text) if text.contains(from) => *text = text.replace(from, to),
        Value::Array(items) => items.iter_mut().for_each(|item| rename(item, from, to)),
        Value::Object(fields) => fields.values_mut().for_each(|field| rename(field, from, to)),
        _ => {}
    }
}

fn invalid(cause: impl ToString) -> Error {
    Error::new(ErrorCode::InvalidInput, format!("{ARGUMENT}: {:.300}", cause.to_string()))
}

fn failed(cause: io::Error) -> Error {
    Error::new(ErrorCode::BackendFailed, format!("cannot use a temporary folder: {cause}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_client_s_folder_keeps_its_path_and_is_never_shared() {
        let path_of = |alias| folder_for(alias).unwrap().path().to_owned();
        let usual = path_of("/client");
        assert_ne!(usual, path_of("/other"));
        assert_ne!(path_of("."), path_of("."));
        let held = folder_for("/client").unwrap();
        assert_eq!(held.path(), usual);
        assert_ne!(path_of("/client"), usual);
        assert!(is_private(&held.path().metadata().unwrap()));
    }
}
