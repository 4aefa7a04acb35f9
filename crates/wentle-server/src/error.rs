//! Failures: those that a client is told of, and those that stop the server from starting.

use std::io::{self, ErrorKind};
use std::path::PathBuf;

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde_json::{Value, json};
use wentle::excerpt;

/// A refusal may quote the request.
const MAX_DETAIL: usize = 16 << 10;

/// What a handler returns.
pub type ApiResult<T> = Result<T, ApiError>;

/// A refusal, sent as `{"detail": ...}`.
#[derive(Debug)]
pub struct ApiError {
    pub status: StatusCode,
    pub detail: Value,
    /// How an operation on a file failed, if that is what this reports.
    pub cause: Option<ErrorKind>,
}

impl ApiError {
    pub fn new(status: StatusCode, detail: impl Into<String>) -> Self {
        Self { status, detail: excerpt(&detail.into(), MAX_DETAIL).to_string().into(), cause: None }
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

    /// The cause may name the host's paths, so it goes to the operator alone.
    pub fn internal(cause: impl std::fmt::Display) -> Self {
        tracing::error!("{cause}");
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "The server failed; its log says why")
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        (self.status, Json(json!({ "detail": self.detail }))).into_response()
    }
}

impl From<wentle::Error> for ApiError {
    fn from(error: wentle::Error) -> Self {
        use wentle::Error::*;
        let status = match &error {
            File { cause, .. } | Directory { cause, .. } if cause.kind() == ErrorKind::PermissionDenied => {
                StatusCode::FORBIDDEN
            }
            File { .. } | Directory { .. } | NotExecutable { .. } | InvalidInput(_) | Utility { .. } => {
                StatusCode::BAD_REQUEST
            }
            Limit(_) => StatusCode::TOO_MANY_REQUESTS,
            SandboxDropped => StatusCode::SERVICE_UNAVAILABLE,
            _ => return Self::internal(error),
        };
        let cause = if let File { cause, .. } = &error { Some(cause.kind()) } else { None };
        Self { cause, ..Self::new(status, error.to_string()) }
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
        Self { status: StatusCode::UNPROCESSABLE_ENTITY, detail: json!(faults), cause: None }
    }
}

impl From<Invalid> for ApiError {
    fn from(fault: Invalid) -> Self {
        vec![fault].into()
    }
}

/// Why a server cannot start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StartError {
    /// A setting cannot be honoured.
    #[error("{0}")]
    Setting(String),
    /// The data folder cannot be used.
    #[error("cannot use the data folder {}: {cause}", path.display())]
    DataDir {
        /// As it was given.
        path: PathBuf,
        /// Why not.
        cause: io::Error,
    },
    /// The template does not give a working sandbox.
    #[error(transparent)]
    Sandbox(#[from] wentle::Error),
}
