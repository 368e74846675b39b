//! The envelope of every reply: `{success, data, error, code}`.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use glass::{Error, ErrorCode, Frame, ImageFormat};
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
}

impl IntoResponse for Success {
    fn into_response(self) -> Response {
        let mut envelope = json!({ "success": true, "data": null, "error": null, "code": null });
        envelope["data"] = self.0;
        Json(envelope).into_response()
    }
}

#[derive(Debug)]
pub(crate) struct Failure {
    pub error: Error,
    status: StatusCode,
    /// Stands in place of the error's own details.
    data: Option<Box<Value>>,
}

impl Failure {
    pub(crate) fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Error::new(code, message).into()
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::InvalidInput, message)
    }

    pub(crate) fn with_status(self, status: StatusCode) -> Self {
        Self { status, ..self }
    }

    pub(crate) fn envelope(self) -> Value {
        let data = self.data.map_or_else(|| json!(self.error), |data| *data);
        json!({
            "success": false, "data": data, "error": self.error.message(), "code": self.error.code(),
        })
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { status: status_of(error.code()), error, data: None }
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
        ErrorCode::Ambiguous | ErrorCode::AppExited | ErrorCode::Cancelled => StatusCode::CONFLICT,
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
