//! What a command has to say.

use std::path::PathBuf;

use glass::{Error, Reply};
use glass_host::Response;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Status;

/// A [`Response`] whose images are in files.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Answer {
    pub envelope: Value,
    pub app_text: Option<String>,
    pub unmatched: bool,
    #[serde(skip)]
    pub images: Vec<PathBuf>,
}

impl Answer {
    /// A success with the fields of `result`.
    pub fn of(result: Value) -> Self {
        let mut reply = Reply::default();
        if let Value::Object(fields) = result {
            reply.result = fields;
        }
        Response::from(Ok(reply)).into()
    }

    pub fn result(&self) -> &Value {
        &self.envelope["result"]
    }

    pub fn is_ok(&self) -> bool {
        self.envelope["ok"] == true
    }

    pub fn status(&self) -> Status {
        if self.is_ok() && !self.unmatched { Status::Success } else { Status::Failure }
    }
}

impl From<Response> for Answer {
    fn from(Response { envelope, app_text, unmatched, .. }: Response) -> Self {
        Self { envelope, app_text, unmatched, images: Vec::new() }
    }
}

impl From<Error> for Answer {
    fn from(error: Error) -> Self {
        Response::from(Err(error)).into()
    }
}
