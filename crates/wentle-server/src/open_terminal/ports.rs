//! `/ports` and `/proxy`: the servers that listen in a user's sandbox.

use std::num::NonZero;
use std::sync::Arc;

use axum::extract::Request;
use axum::http::StatusCode;
use axum::response::Response;
use axum::routing::{any, get};
use serde_json::{Value, json};
use utoipa_axum::router::OpenApiRouter;

use crate::http::error::{ApiError, ApiResult};
use crate::http::extract::Json;
use crate::http::proxy;
use crate::service::allowance::Admission;
use crate::service::{Caller, Service};

pub fn routes() -> OpenApiRouter<Arc<Service>> {
    OpenApiRouter::new().route("/ports", get(list)).route("/proxy/{*target}", any(forward))
}

async fn list(caller: Caller) -> Json<Value> {
    let describe =
        |it: &wentle::Port| json!({ "port": it.address.port(), "pid": it.pid, "process": it.command });
    Json(json!({ "ports": Vec::from_iter(caller.ports().iter().map(describe)) }))
}

async fn forward(caller: Caller, admission: Admission, request: Request) -> ApiResult<Response> {
    let target = request.uri().path().strip_prefix("/proxy/").unwrap_or_default().to_owned();
    let (port, path) = target.split_once('/').unwrap_or((&target, ""));
    let invalid = |_| ApiError::new(StatusCode::UNPROCESSABLE_ENTITY, "Port must be between 1 and 65535");
    let port = port.parse::<NonZero<u16>>().map_err(invalid)?.get();
    proxy::forward(caller, admission, port, path, proxy::Origin::Shared, request).await
}
