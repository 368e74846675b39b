//! `/sessions`: starting, listing and stopping, and every operation of the catalog.

use std::sync::LazyLock;

use axum::Router;
use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::{get, post};
use base64::prelude::{BASE64_STANDARD, Engine};
use glass::{Data, Error, ErrorCode, ImageFormat, Reply, Session, Tool};
use schemars::JsonSchema;
use serde_json::{Map, Value, json};

use crate::Api;
use crate::reply::{self, Answer, Failure, Success};
use crate::request::{Body, Path, Query};

/// Arguments that only a brief reply has a use for, by operation.
const SHAPING: &[(&str, &[&str])] =
    &[("screenshot", &["path", "max_size", "format"]), ("do", &["then"])];

/// The operations that [`Session::call_data`] has beside the tools.
pub(crate) const READS: [(&str, &str); 3] = [
    ("find", "The one element that matches"),
    ("find_all", "Every element that matches now"),
    ("read", "The whole text of an element"),
];

#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
struct Shape {
    /// Answer as the MCP tool does: bounded, with the app's part as text
    brief: Option<bool>,
}

pub(crate) static SHAPE: LazyLock<Tool> = LazyLock::new(|| Tool::custom::<Shape>("shape"));

pub(crate) fn routes() -> Router<Api> {
    Router::new()
        .route("/sessions", get(list).post(start))
        .route("/sessions/{name}", get(status).delete(stop))
        .route("/sessions/{name}/evidence", get(evidence))
        .route("/sessions/{name}/expect", post(expect))
        .route("/sessions/{name}/{operation}", post(operate))
}

pub(crate) fn describe(session: &Session) -> Value {
    let (name, backend, state) = (session.name(), session.backend(), session.state());
    json!({ "name": name, "backend": backend, "state": state, "exit": session.exit() })
}

async fn list(State(api): State<Api>) -> Success {
    Success(api.host.all_sessions().iter().map(describe).collect())
}

async fn status(State(api): State<Api>, Path(name): Path<String>) -> Answer {
    Ok(Success(describe(&api.host.session(&name)?)))
}

async fn start(State(api): State<Api>, Body(arguments): Body) -> Answer<(StatusCode, Success)> {
    if !api.desktop && arguments.get("attach").is_some_and(|target| !target.is_null()) {
        let message = "this server only reaches apps that it launched; serve with --desktop";
        return Err(Failure::new(ErrorCode::Denied, message));
    }
    let started = api.host.dispatch("start", arguments, |launch| launch).await?;
    Ok((StatusCode::CREATED, Success(started.result.into())))
}

async fn stop(State(api): State<Api>, Path(name): Path<String>) -> Answer {
    briefly(&api, name, "stop", Map::new()).await
}

async fn operate(
    State(api): State<Api>,
    Path((name, operation)): Path<(String, String)>,
    Query(query): Query,
    Body(arguments): Body,
) -> Answer {
    if READS.iter().all(|(name, _)| *name != operation) {
        Tool::named(&operation)
            .map_err(|error| Failure::from(error).with_status(StatusCode::NOT_FOUND))?;
    }
    if operation == "start" {
        return Err(Failure::invalid(
            "POST /sessions starts a session, and restart starts it anew",
        ));
    }
    let shapes = |(name, shaping): &(&str, &[&str])| {
        let is_given = |argument: &&str| arguments.get(*argument).is_some_and(|it| !it.is_null());
        *name == operation && shaping.iter().any(is_given)
    };
    if SHAPE.check(query.into())?.get("brief") == Some(&json!(true)) || SHAPING.iter().any(shapes) {
        return briefly(&api, name, &operation, arguments).await;
    }
    let Data { mut value, frame, .. } =
        api.host.call_data(&name, &operation, arguments.into()).await?;
    if let Some((frame, fields)) = frame.zip(value.as_object_mut()) {
        let png = reply::png(frame).await?;
        fields.insert("image".to_owned(), reply::image(ImageFormat::Png, &png));
    }
    Ok(Success(value))
}

async fn briefly(
    api: &Api,
    name: String,
    operation: &str,
    mut arguments: Map<String, Value>,
) -> Answer {
    if arguments.insert("session".to_owned(), name.into()).is_some() {
        return Err(Failure::invalid("the path names the session; leave out the argument"));
    }
    let Reply { mut result, app_text, images, .. } =
        api.host.dispatch(operation, arguments, |launch| launch).await?;
    let images: Vec<_> = images.iter().map(|it| reply::image(it.format, &it.bytes)).collect();
    result.extend(app_text.map(|text| ("text".to_owned(), text.into())));
    result.extend((!images.is_empty()).then(|| ("images".to_owned(), images.into())));
    Ok(Success(result.into()))
}

async fn expect(
    State(api): State<Api>,
    Path(name): Path<String>,
    Body(mut arguments): Body,
) -> Answer {
    let Some(Value::String(expectation)) = arguments.remove("expect") else {
        return Err(Failure::invalid("expect must name an expectation, such as \"visible\""));
    };
    api.host.session(&name)?.expect().named(&expectation, arguments.into()).await?;
    Ok(Success(Value::Null))
}

async fn evidence(State(api): State<Api>, Path(name): Path<String>) -> Answer {
    let session = api.host.session(&name)?;
    let failed = |cause: std::io::Error| {
        Error::new(ErrorCode::BackendFailed, format!("cannot gather the evidence: {cause}"))
    };
    let folder = tempfile::tempdir().map_err(failed)?;
    let paths = session.save_evidence(folder.path()).await?;
    let files = reply::aside(move || {
        let read = |path: &std::path::PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let bytes = std::fs::read(path).map_err(failed)?;
            Ok(json!({ "name": name, "base64": BASE64_STANDARD.encode(bytes) }))
        };
        paths.iter().map(read).collect()
    });
    Ok(Success(files.await?))
}
