//! Extractors whose refusals are envelopes too.

use axum::body::Bytes;
use axum::extract::{self, FromRequest, FromRequestParts, Request};
use axum::http::request::Parts;
use glass::__private::check_arguments;
use glass::Tool;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::reply::{Answer, Failure};

/// The parameters in a path.
pub(crate) struct Path<T>(pub T);

impl<T: DeserializeOwned + Send, S: Send + Sync> FromRequestParts<S> for Path<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Answer<Self> {
        let path = extract::Path::from_request_parts(parts, state).await;
        path.map(|path| Self(path.0)).map_err(|cause| refusal(&cause.body_text()))
    }
}

/// The query string as arguments. Each is a string, until a [`glass::Tool`] has checked it.
pub(crate) struct Query(pub Map<String, Value>);

impl<S: Send + Sync> FromRequestParts<S> for Query {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Answer<Self> {
        let pairs = extract::Query::<Vec<(String, String)>>::try_from_uri(&parts.uri);
        let mut arguments = Map::new();
        for (name, value) in pairs.map_err(|cause| refusal(&cause.body_text()))?.0 {
            if arguments.insert(name.clone(), value.into()).is_some() {
                return Err(refusal(&format!("{name:?} is given twice")));
            }
        }
        Ok(Self(arguments))
    }
}

/// A JSON object, whatever the content type says. No body is an empty one.
pub(crate) struct Body(pub Map<String, Value>);

impl<S: Send + Sync> FromRequest<S> for Body {
    type Rejection = Failure;

    async fn from_request(request: Request, state: &S) -> Answer<Self> {
        let bytes = Bytes::from_request(request, state).await;
        let bytes = bytes.map_err(|cause| refusal(&cause.body_text()))?;
        if bytes.trim_ascii().is_empty() {
            return Ok(Self(Map::new()));
        }
        match serde_json::from_slice(&bytes) {
            Ok(Value::Object(arguments)) => Ok(Self(arguments)),
            Ok(_) => Err(refusal("the body must be a JSON object")),
            Err(cause) => Err(refusal(&format!("the body is not JSON: {cause}"))),
        }
    }
}

/// `arguments` as the struct that `tool` was made from.
pub(crate) fn checked<T: DeserializeOwned>(
    tool: &Tool,
    arguments: Map<String, Value>,
) -> Answer<T> {
    // Every tool takes this one, but these structs would leave it unheeded.
    if arguments.contains_key("timeout_ms") && tool.schema()["properties"]["timeout_ms"].is_null() {
        return Err(refusal(
            "timeout_ms has no meaning here; a step or an operation's body takes it",
        ));
    }
    let arguments = check_arguments(tool, arguments.into())?;
    serde_json::from_value(arguments.into()).map_err(|cause| refusal(&cause.to_string()))
}

fn refusal(cause: &str) -> Failure {
    Failure::invalid(format!("{cause:.300}"))
}
