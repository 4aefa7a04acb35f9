//! open-terminal's API: commands, files, terminals, and the OpenAPI document that describes them.

mod commands;
mod discovery;
mod files;
mod openapi;
mod ports;
mod terminals;

use std::sync::Arc;

use axum::Router;
use axum::middleware::from_fn_with_state;
use axum::routing::get;
use utoipa_axum::router::OpenApiRouter;

pub use self::terminals::{refuse_other_sockets, socket_target};
use crate::http::auth;
use crate::http::extract::Json;
use crate::service::Service;

pub fn routes(service: &Arc<Service>) -> Router<Arc<Service>> {
    let settings = &service.settings;
    let mut api = OpenApiRouter::new()
        .merge(commands::routes())
        .merge(files::routes().route_layer(from_fn_with_state(service.clone(), files::save_changes)))
        .merge(discovery::routes(settings))
        .merge(ports::routes())
        .route_layer(from_fn_with_state(service.clone(), auth::require_key));
    if settings.enable_terminals {
        api = api.merge(terminals::routes());
    }
    let (api, generated) = api.split_for_parts();
    let document = openapi::document(&generated, settings);
    api.merge(discovery::open_routes()).route("/openapi.json", get(async || Json(document)))
}
