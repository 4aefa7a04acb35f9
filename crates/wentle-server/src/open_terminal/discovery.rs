//! The routes by which a client learns this server's features.

use std::sync::Arc;

use axum::extract::State;
use axum::routing::get;
use serde_json::{Value, json};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::http::extract::Json;
use crate::service::Service;
use crate::settings::Settings;

/// Those that need no key.
pub fn open_routes() -> OpenApiRouter<Arc<Service>> {
    OpenApiRouter::new()
        .route("/health", get(async || Json(json!({ "status": "ok" }))))
        .route("/api/config", get(features))
}

pub fn routes(settings: &Settings) -> OpenApiRouter<Arc<Service>> {
    let mut router = OpenApiRouter::new();
    if settings.enable_system_prompt {
        router = router.route("/system", get(system_prompt));
    }
    if settings.info.is_some() {
        router = router.routes(routes!(get_info));
    }
    router
}

async fn features(State(service): State<Arc<Service>>) -> Json<Value> {
    let (terminal, system) = (service.settings.enable_terminals, service.settings.enable_system_prompt);
    Json(json!({ "features": { "terminal": terminal, "notebooks": false, "system": system } }))
}

async fn system_prompt(State(service): State<Arc<Service>>) -> Json<Value> {
    Json(json!({ "prompt": service.system_prompt }))
}

/// Read the notes on this environment
///
/// Returns what the operator of this server wants you to know about it.
#[utoipa::path(get, path = "/info")]
async fn get_info(State(service): State<Arc<Service>>) -> Json<Value> {
    Json(json!({ "info": service.settings.info }))
}
