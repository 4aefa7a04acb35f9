//! Putting the routes together.

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::{from_fn_with_state, map_request};
use axum::routing::get;
use tower_http::cors::{AllowOrigin, CorsLayer};
use utoipa_axum::router::OpenApiRouter;

use crate::error::{ApiError, StartError};
use crate::http::extract::Json;
use crate::http::{admission, auth, body};
use crate::state::App;
use crate::{commands, discovery, files, mcp, openapi, page, terminals};

pub fn build(app: &App) -> Result<Router, StartError> {
    let settings = &app.settings;
    let mut api = OpenApiRouter::new()
        .merge(commands::routes())
        .merge(files::routes().route_layer(from_fn_with_state(app.clone(), files::save_changes)))
        .merge(discovery::routes(settings))
        .merge(mcp::routes().into())
        .route_layer(from_fn_with_state(app.clone(), auth::require_key));
    if settings.enable_terminals {
        api = api.merge(terminals::routes());
    }
    let (api, generated) = api.split_for_parts();
    let document = openapi::document(&generated, settings);
    let router = api
        .merge(discovery::open_routes())
        .merge(page::routes())
        .route("/openapi.json", get(async || Json(document)))
        .fallback(async || ApiError::not_found("Not Found"))
        .method_not_allowed_fallback(async || {
            ApiError::new(StatusCode::METHOD_NOT_ALLOWED, "Method Not Allowed")
        })
        .layer(map_request(terminals::refuse_other_sockets))
        .layer(DefaultBodyLimit::disable())
        .layer(from_fn_with_state(app.clone(), admission::admit))
        .layer(from_fn_with_state(app.clone(), body::bound))
        .layer(cors(&settings.cors_origins)?);
    Ok(router.with_state(app.clone()))
}

/// Allowing credentials is safe for any origin, since the key is never one that a browser adds by itself.
fn cors(origins: &[String]) -> Result<CorsLayer, StartError> {
    let parse = |origin: &String| {
        HeaderValue::from_str(origin.trim_end_matches('/'))
            .map_err(|_| StartError::Setting(format!("{origin:?} cannot be an origin")))
    };
    let allowed = match origins.iter().any(|origin| origin == "*") {
        true => AllowOrigin::mirror_request(),
        false => AllowOrigin::list(origins.iter().map(parse).collect::<Result<Vec<_>, _>>()?),
    };
    Ok(CorsLayer::very_permissive().allow_origin(allowed))
}
