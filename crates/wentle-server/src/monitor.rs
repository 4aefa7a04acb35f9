//! What an operator's tools ask: `/ready`, and `/metrics` for Prometheus.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;
use serde_json::json;

use crate::http::error::{ApiError, ApiResult};
use crate::service::Service;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// The replies to clients, by status.
#[derive(Clone, Default)]
pub struct Replies(Family<[(&'static str, u16); 1], Counter>);

/// Middleware.
pub async fn count(State(replies): State<Replies>, request: Request, next: Next) -> Response {
    let response = next.run(request).await;
    replies.0.get_or_create(&[("status", response.status().as_u16())]).inc();
    response
}

/// This does not depend on the object store, or its outage would take every node out of service.
pub fn readiness() -> Router<Arc<Service>> {
    let ready = async |State(service): State<Arc<Service>>| match service.is_leaving() {
        true => Err(ApiError::new(StatusCode::SERVICE_UNAVAILABLE, "The server is shutting down")),
        false => Ok(Json(json!({ "status": "ok" }))),
    };
    Router::new().route("/ready", get(ready))
}

/// This checks no key.
pub fn metrics(replies: &Replies) -> Router<Arc<Service>> {
    let replies = replies.clone();
    Router::new().route("/metrics", get(move |State(service)| report(service, replies)))
}

async fn report(service: Arc<Service>, replies: Replies) -> ApiResult<Response> {
    let (mut registry, load, limits) =
        (Registry::with_prefix("wentle"), service.load(), &service.settings.limits);
    let fullness =
        (load.sandboxes as f64 / limits.users as f64).max(load.bytes as f64 / limits.memory as f64);
    let mut gauges = vec![
        ("sandboxes", "Sandboxes in memory", load.sandboxes as f64),
        ("processes", "Processes in them", load.processes as f64),
        ("sandbox_bytes", "Their use of memory and disk", load.bytes as f64),
        ("fullness", "At 1, the server takes no new sandbox", fullness),
    ];
    registry.register("replies", "Replies to clients", replies.0);
    if let Some(node) = service.node() {
        gauges.push(("held_records", "Sandboxes that this node owns", node.held() as f64));
        registry.register("forwarded", "Requests passed to other nodes", service.traffic.forwarded.clone());
        node.bucket().register_metrics(&mut registry);
    }
    for (name, help, value) in gauges {
        let gauge = Gauge::<f64, AtomicU64>::default();
        gauge.set(value);
        registry.register(name, help, gauge);
    }
    let mut text = String::new();
    encode(&mut text, &registry).map_err(ApiError::internal)?;
    Ok(([(CONTENT_TYPE, OPEN_METRICS)], text).into_response())
}
