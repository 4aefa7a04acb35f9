//! The replies that several file routes give.

use axum::body::Body;
use axum::http::StatusCode;
use axum::http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde_json::{Value, json};

use crate::http::error::{ApiError, ApiResult};
use crate::http::extract::Json;
use crate::http::proxy::NO_ORIGIN;
use crate::service::files::{FileTool, SandboxHandle, Saved};
use crate::service::{self, Caller, ErrorKind};

/// A reply whose bytes a user chose. A browser gives it no origin, so a script in it has no rights on this one.
pub fn untrusted(media_type: &str, body: Body) -> Response {
    let charset = if media_type.starts_with("text/") { "; charset=utf-8" } else { "" };
    let safeguards = [(X_CONTENT_TYPE_OPTIONS, "nosniff"), (CONTENT_SECURITY_POLICY, NO_ORIGIN)];
    ([(CONTENT_TYPE, format!("{media_type}{charset}"))], safeguards, body).into_response()
}

/// The file tool's output. A failure after its first piece breaks the connection, so that a part is never taken for
/// the whole.
pub async fn tool_output(caller: &Caller, action: &'static str, fields: impl Serialize) -> ApiResult<Body> {
    let tool = FileTool::start(&SandboxHandle::of(caller), action, fields)?;
    Ok(Body::from_stream(tool.into_stream().await?))
}

/// The reply for an action whose output is JSON.
pub async fn from_tool(caller: &Caller, action: &'static str, fields: impl Serialize) -> ApiResult<Response> {
    Ok(untrusted("application/json", tool_output(caller, action, fields).await?))
}

pub fn saved(Saved { path, size }: Saved) -> Json<Value> {
    Json(json!({ "path": path, "size": size }))
}

/// The routes that change files, upload aside, answer 400 also when permission is denied.
pub fn change_error(error: service::Error) -> ApiError {
    match error.kind {
        ErrorKind::PermissionDenied => ApiError { status: StatusCode::BAD_REQUEST, ..error.into() },
        _ => error.into(),
    }
}
