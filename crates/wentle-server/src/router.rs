//! Putting the fronts together, behind the layers that they share.

use std::sync::Arc;

use axum::Router;
use axum::extract::{DefaultBodyLimit, Request};
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::{from_fn_with_state, map_request};
use tower_http::cors::{AllowOrigin, CorsLayer};

use crate::http::error::ApiError;
use crate::http::{admission, body};
use crate::service::{Service, StartError};
use crate::{e2b, mcp, open_terminal, page};

pub fn build(service: &Arc<Service>) -> Result<Router, StartError> {
    let router = open_terminal::routes(service)
        .merge(mcp::routes(service))
        .merge(e2b::routes(service))
        .fallback(async |request: Request| {
            e2b::unknown_route(&request).ok_or(ApiError::not_found("Not Found"))
        })
        .layer(map_request(open_terminal::refuse_other_sockets))
        .merge(page::routes())
        .method_not_allowed_fallback(async || {
            ApiError::new(StatusCode::METHOD_NOT_ALLOWED, "Method Not Allowed")
        })
        .layer(DefaultBodyLimit::disable())
        .layer(from_fn_with_state(service.clone(), admission::admit))
        .layer(from_fn_with_state(service.clone(), body::bound))
        .layer(from_fn_with_state(service.clone(), e2b::serve_sandbox))
        .layer(cors(&service.settings.cors_origins)?);
    Ok(router.with_state(service.clone()))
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
