//! The envelope of every reply: `{success, data, error, code}`.

use axum::Json;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use glass::{Error, ErrorCode, Frame, ImageFormat, Screenshot, Size};
use schemars::JsonSchema;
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
    /// Fields of `data` that add to the error's own, or replace them.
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

/// The HTTP status for an error's code. A timeout is not 408, because browsers answer that by
/// sending the request again.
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
#[derive(Serialize, JsonSchema)]
#[schemars(inline)]
pub(crate) struct Image {
    mime_type: &'static str,
    base64: String,
}

impl Image {
    pub(crate) fn new(format: ImageFormat, bytes: &[u8]) -> Self {
        Self { mime_type: format.mime_type(), base64: BASE64_STANDARD.encode(bytes) }
    }
}

/// A screenshot, for a client that accepts only JSON.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Picture")]
pub(crate) struct JsonScreenshot {
    #[serde(flatten)]
    size: Size,
    /// Whether a part was left out because it is off the display.
    clipped: bool,
    /// Whether another window lies over this one, and so shows in the picture.
    covered: bool,
    image: Image,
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
        let image = Image::new(ImageFormat::Png, &bytes);
        return Ok(Success::of(JsonScreenshot { size, clipped, covered, image }).into_response());
    }
    let flags = [("glass-clipped", clipped.to_string()), ("glass-covered", covered.to_string())];
    Ok(([(header::CONTENT_TYPE, ImageFormat::Png.mime_type())], flags, bytes).into_response())
}
