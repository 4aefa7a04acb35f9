//! Errors as HTTP replies.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde_json::{Value, json};

use crate::service::{self, ErrorKind};

/// What a handler returns.
pub type ApiResult<T> = Result<T, ApiError>;

/// An error, sent as `{"detail": ...}`.
#[derive(Debug)]
pub struct ApiError {
    pub status: StatusCode,
    pub detail: Value,
}

impl ApiError {
    pub fn new(status: StatusCode, detail: impl Into<String>) -> Self {
        Self { status, detail: service::Error::shorten(&detail.into()).into() }
    }

    pub fn bad_request(detail: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, detail)
    }

    pub fn not_found(detail: impl Into<String>) -> Self {
        Self::new(StatusCode::NOT_FOUND, detail)
    }

    pub fn too_many(detail: impl Into<String>) -> Self {
        Self::new(StatusCode::TOO_MANY_REQUESTS, detail)
    }

    /// See [`service::Error::internal`].
    pub fn internal(cause: impl std::fmt::Display) -> Self {
        service::Error::internal(cause).into()
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        (self.status, Json(json!({ "detail": self.detail }))).into_response()
    }
}

impl From<service::Error> for ApiError {
    fn from(service::Error { kind, message }: service::Error) -> Self {
        let status = match kind {
            ErrorKind::UserRequired => return Self::bad_request("X-User-Id is required in multi-user mode"),
            ErrorKind::Invalid | ErrorKind::DiskFull => StatusCode::BAD_REQUEST,
            ErrorKind::PermissionDenied => StatusCode::FORBIDDEN,
            ErrorKind::NotFound => StatusCode::NOT_FOUND,
            ErrorKind::TimedOut => StatusCode::REQUEST_TIMEOUT,
            ErrorKind::Conflict => StatusCode::CONFLICT,
            ErrorKind::Expired => StatusCode::GONE,
            ErrorKind::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            ErrorKind::NotText => StatusCode::UNSUPPORTED_MEDIA_TYPE,
            ErrorKind::Incomparable | ErrorKind::KeyReused => StatusCode::UNPROCESSABLE_ENTITY,
            ErrorKind::Limit => StatusCode::TOO_MANY_REQUESTS,
            ErrorKind::Internal => StatusCode::INTERNAL_SERVER_ERROR,
            ErrorKind::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
            ErrorKind::Unsaved => StatusCode::INSUFFICIENT_STORAGE,
        };
        Self { status, detail: message.into() }
    }
}

/// One thing wrong with a request's input, in the shape that FastAPI's clients know. It becomes a 422.
#[derive(Debug, Serialize)]
pub struct Invalid {
    #[serde(rename = "type")]
    kind: &'static str,
    loc: Vec<Value>,
    msg: String,
    input: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    ctx: Option<Value>,
}

impl Invalid {
    /// `place` is a path such as `["query", "wait"]`, and `input` is what was found there.
    pub fn new(
        kind: &'static str,
        place: impl IntoIterator<Item = impl Into<Value>>,
        message: impl Into<String>,
        input: impl Into<Value>,
    ) -> Self {
        let loc = place.into_iter().map(Into::into).collect();
        Self { kind, loc, msg: message.into(), input: input.into(), ctx: None }
    }

    /// Adds the rule that was broken, such as `{"ge": 1}`.
    pub fn context(self, context: Value) -> Self {
        Self { ctx: Some(context), ..self }
    }
}

impl From<Vec<Invalid>> for ApiError {
    fn from(faults: Vec<Invalid>) -> Self {
        Self { status: StatusCode::UNPROCESSABLE_ENTITY, detail: json!(faults) }
    }
}

impl From<Invalid> for ApiError {
    fn from(fault: Invalid) -> Self {
        vec![fault].into()
    }
}
