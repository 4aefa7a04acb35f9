//! Errors as E2B's clients expect them.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use crate::http::error::ApiError;
use crate::service::{self, ErrorKind};

pub type Result<T, E = Fault> = std::result::Result<T, E>;

/// An error, sent as `{"code": 404, "message": ...}`.
#[derive(Debug)]
pub struct Fault {
    pub status: StatusCode,
    pub message: String,
}

impl Fault {
    pub fn new(status: StatusCode, message: impl AsRef<str>) -> Self {
        Self { status, message: service::Error::shorten(message.as_ref()) }
    }

    pub fn invalid(message: impl AsRef<str>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    pub fn unauthorized(message: &str) -> Self {
        Self::new(StatusCode::UNAUTHORIZED, message)
    }

    pub fn not_found(message: impl AsRef<str>) -> Self {
        Self::new(StatusCode::NOT_FOUND, message)
    }

    /// For a feature of E2B's that we lack.
    pub fn unsupported(feature: impl std::fmt::Display) -> Self {
        Self::new(StatusCode::NOT_IMPLEMENTED, format!("Wentle does not support {feature}"))
    }

    pub fn to_json(&self) -> Value {
        json!({ "code": self.status.as_u16(), "message": self.message })
    }
}

impl IntoResponse for Fault {
    fn into_response(self) -> Response {
        (self.status, Json(self.to_json())).into_response()
    }
}

impl From<ApiError> for Fault {
    fn from(ApiError { status, detail }: ApiError) -> Self {
        Self { status, message: detail.as_str().map_or_else(|| detail.to_string(), String::from) }
    }
}

impl From<service::Error> for Fault {
    fn from(error: service::Error) -> Self {
        match error.kind {
            ErrorKind::DiskFull => Self::new(StatusCode::INSUFFICIENT_STORAGE, error.message),
            _ => ApiError::from(error).into(),
        }
    }
}

impl From<wentle::Error> for Fault {
    fn from(error: wentle::Error) -> Self {
        match &error {
            wentle::Error::File { cause, .. } if cause.kind() == std::io::ErrorKind::NotFound => {
                Self::not_found(error.to_string())
            }
            _ => service::Error::from(error).into(),
        }
    }
}
