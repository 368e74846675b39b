//! The envelope of every reply: `{success, data, error, code}`.

use axum::Json;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use glass::{Error, ErrorCode, Frame, ImageFormat, Screenshot};
use serde::Serialize;
use serde_json::{Value, json};

/// What a handler gives.
pub(crate) type Answer<T = Success> = Result<T, Failure>;

#[derive(Debug)]
pub(crate) struct Success(pub Value);

impl Success {
    pub(crate) fn of(data: impl Serialize) -> Self {
        Self(json!(data))
    }

    pub(crate) fn envelope(self) -> Value {
        let mut envelope = json!({ "success": true, "data": null, "error": null, "code": null });
        envelope["data"] = self.0;
        envelope
    }

    /// A reply that says what is left out of it.
    pub(crate) fn cut(self, note: &str) -> Response {
        let mut envelope = self.envelope();
        envelope["cut"] = note.into();
        Json(envelope).into_response()
    }
}

impl IntoResponse for Success {
    fn into_response(self) -> Response {
        Json(self.envelope()).into_response()
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Failure {
    pub error: Error,
    status: StatusCode,
    /// These go over the error's own.
    details: Vec<(&'static str, Value)>,
}

impl Failure {
    pub(crate) fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Error::new(code, message).into()
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::InvalidInput, message)
    }

    pub(crate) fn status(&self) -> StatusCode {
        self.status
    }

    pub(crate) fn with_status(self, status: StatusCode) -> Self {
        Self { status, ..self }
    }

    pub(crate) fn with_detail(mut self, name: &'static str, value: impl Serialize) -> Self {
        self.details.push((name, json!(value)));
        self
    }

    /// The failure of a batch, from that of one of its steps.
    pub(crate) fn in_step(self, index: usize) -> Self {
        let message = format!("step {index}: {}", self.error.message());
        self.with_detail("message", message).with_detail("step", index)
    }

    pub(crate) fn envelope(self) -> Value {
        let mut data = json!(self.error);
        self.details.into_iter().for_each(|(name, value)| data[name] = value);
        json!({ "success": false, "data": data, "error": data["message"], "code": data["code"] })
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { status: status_of(error.code()), error, details: Vec::new() }
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.status, Json(self.envelope())).into_response()
    }
}

/// A timeout is not 408, because browsers answer that by sending the request again.
fn status_of(code: ErrorCode) -> StatusCode {
    match code {
        ErrorCode::InvalidInput => StatusCode::BAD_REQUEST,
        ErrorCode::Denied => StatusCode::FORBIDDEN,
        ErrorCode::NoSession | ErrorCode::NotFound => StatusCode::NOT_FOUND,
        ErrorCode::Ambiguous
        | ErrorCode::AppExited
        | ErrorCode::UncaughtException
        | ErrorCode::Cancelled => StatusCode::CONFLICT,
        ErrorCode::Stale => StatusCode::GONE,
        ErrorCode::BuildFailed
        | ErrorCode::LaunchFailed
        | ErrorCode::Unsupported
        | ErrorCode::NoAccessibility => StatusCode::UNPROCESSABLE_ENTITY,
        ErrorCode::MissingDependency => StatusCode::FAILED_DEPENDENCY,
        ErrorCode::Timeout => StatusCode::GATEWAY_TIMEOUT,
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    }
}

/// Does work that would hold up other requests on a thread of its own.
pub(crate) async fn aside<T: Send + 'static>(
    work: impl FnOnce() -> glass::Result<T> + Send + 'static,
) -> glass::Result<T> {
    let done = tokio::task::spawn_blocking(work).await;
    done.map_err(|cause| Error::new(ErrorCode::BackendFailed, cause.to_string()))?
}

pub(crate) async fn png(frame: Frame) -> glass::Result<Vec<u8>> {
    aside(move || frame.encode(ImageFormat::Png)).await
}

/// An image file as JSON holds it.
pub(crate) fn image(format: ImageFormat, bytes: &[u8]) -> Value {
    json!({ "mime_type": format.mime_type(), "base64": BASE64_STANDARD.encode(bytes) })
}

/// A PNG file, or an envelope for a client that accepts only JSON.
pub(crate) async fn picture(shot: Screenshot, request: &HeaderMap) -> Answer<Response> {
    let accepted = request.get(header::ACCEPT).and_then(|types| types.to_str().ok());
    let wants_json = accepted.is_some_and(|types| {
        types.contains("application/json") && !types.contains("image/") && !types.contains("*/*")
    });
    let Screenshot { frame, clipped, covered, .. } = shot;
    let (size, bytes) = (frame.size(), png(frame).await?);
    if wants_json {
        let data = json!({
            "width": size.width, "height": size.height, "clipped": clipped, "covered": covered,
            "image": image(ImageFormat::Png, &bytes),
        });
        return Ok(Success(data).into_response());
    }
    let flags = [("glass-clipped", clipped.to_string()), ("glass-covered", covered.to_string())];
    Ok(([(header::CONTENT_TYPE, ImageFormat::Png.mime_type())], flags, bytes).into_response())
}
