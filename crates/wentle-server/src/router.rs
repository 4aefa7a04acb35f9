//! Putting the fronts together, behind the layers that they share.

use std::sync::Arc;

use axum::Router;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::{Next, from_fn_with_state, map_request};
use axum::response::{IntoResponse, Response};
use futures::future::BoxFuture;
use tower::ServiceExt;
use tower_http::cors::{AllowOrigin, CorsLayer};

use crate::http::error::ApiError;
use crate::http::relay::{Relay, Route, relay};
use crate::http::{admission, auth, body};
use crate::monitor::{self, Replies};
use crate::service::cluster::Target;
use crate::service::{Service, StartError};
use crate::{e2b, mcp, open_terminal, page};

/// The routes that say nothing of any one user.
const IMPERSONAL: [&str; 7] =
    ["/api/config", "/health", "/info", "/metrics", "/openapi.json", "/ready", "/system"];

/// One for each listener.
pub struct Routers {
    pub clients: Router,
    pub nodes: Router,
    pub metrics: Router,
}

pub fn build(service: &Arc<Service>) -> Result<Routers, StartError> {
    let (replies, pool) = (Replies::default(), Arc::default());
    let router = open_terminal::routes(service)
        .merge(mcp::routes(service))
        .merge(monitor::readiness())
        .merge(monitor::metrics(&replies).route_layer(from_fn_with_state(service.clone(), auth::require_key)))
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
        .layer(from_fn_with_state(service.clone(), e2b::serve_sandbox));
    let behind_relay = |is_internal| {
        let state =
            Relay { service: service.clone(), pool: Arc::clone(&pool), route, is_sought, is_internal };
        let router = router.clone().with_state(service.clone());
        if service.node().is_some() { router.layer(from_fn_with_state(state, relay)) } else { router }
    };
    Ok(Routers {
        metrics: monitor::metrics(&replies).with_state(service.clone()),
        nodes: behind_relay(true),
        clients: behind_relay(false)
            .layer(cors(&service.settings.cors_origins)?)
            .layer(from_fn_with_state(behind_relay(false), leave_cors_to_apps))
            .layer(from_fn_with_state(replies, monitor::count)),
    })
}

/// What decides which node serves a request.
fn route(service: &Service, request: &Parts) -> Option<Route> {
    let by_headers = || {
        let user = auth::identify(service, &request.headers).ok()?.user;
        let is_refused = user.is_empty() && service.settings.require_user;
        (!is_refused && !IMPERSONAL.contains(&request.uri.path())).then_some(Target::User(user))
    };
    e2b::route(request).or_else(|| {
        let target =
            page::target(request).or_else(|| open_terminal::socket_target(request)).or_else(by_headers)?;
        Some(Route { target, refuse: ApiError::into_response })
    })
}

fn is_sought<'a>(service: &'a Service, request: &'a Parts) -> BoxFuture<'a, bool> {
    Box::pin(e2b::has_signer(service, request))
}

/// An app with a host name of its own gets cookies, so only it may say which pages can read its replies.
async fn leave_cors_to_apps(State(without_cors): State<Router>, request: Request, next: Next) -> Response {
    if e2b::is_for_an_apps_own_host(request.headers()) {
        without_cors.oneshot(request).await.into_response()
    } else {
        next.run(request).await
    }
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
