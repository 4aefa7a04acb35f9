//! The routes by which a client learns what this server is, and those that only say what it is not.

use axum::extract::State;
use axum::routing::{any, get};
use serde_json::{Value, json};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::error::ApiError;
use crate::http::extract::Json;
use crate::settings::Settings;
use crate::state::App;

/// Those that need no key.
pub fn open_routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .route("/health", get(async || Json(json!({ "status": "ok" }))))
        .route("/api/config", get(features))
}

pub fn routes(settings: &Settings) -> OpenApiRouter<App> {
    let mut router = OpenApiRouter::new()
        .route("/ports", get(async || Json(json!({ "ports": [] }))))
        .route("/proxy/{*target}", any(proxy));
    if settings.enable_system_prompt {
        router = router.route("/system", get(system_prompt));
    }
    if settings.info.is_some() {
        router = router.routes(routes!(get_info));
    }
    router
}

async fn features(State(app): State<App>) -> Json<Value> {
    let (terminal, system) = (app.settings.enable_terminals, app.settings.enable_system_prompt);
    Json(json!({ "features": { "terminal": terminal, "notebooks": false, "system": system } }))
}

async fn system_prompt(State(app): State<App>) -> Json<Value> {
    Json(json!({ "prompt": app.system_prompt }))
}

/// Read the notes on this environment
///
/// Returns what the operator of this server wants you to know about it.
#[utoipa::path(get, path = "/info")]
async fn get_info(State(app): State<App>) -> Json<Value> {
    Json(json!({ "info": app.settings.info }))
}

/// Nothing in a sandbox can listen.
async fn proxy() -> ApiError {
    ApiError::not_found("Port not found")
}
