//! The routes that make, list and end sandboxes and snapshots.

mod creation;
mod lists;
mod metrics;
mod network;
mod replies;
mod sandboxes;
mod snapshots;

use std::sync::Arc;

use axum::extract::{FromRequest, FromRequestParts, Path, Request, State};
use axum::http::request::Parts;
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::{delete, get, post, put};
use axum::{Extension, Router};
use serde::de::DeserializeOwned;

use super::fault::{Fault, Result};
use crate::service::managed::{Key, Record};
use crate::service::{Error, Service};

const KEY_HEADER: &str = "x-api-key";

/// This also bounds a sandbox's record.
const MAX_BODY: usize = 128 << 10;

pub fn routes(service: &Arc<Service>) -> Router<Arc<Service>> {
    let in_both_versions = Router::new()
        .route("/sandboxes", post(creation::create).get(lists::sandboxes))
        .route("/sandboxes/{id}/connect", post(sandboxes::connect));
    Router::new()
        .merge(in_both_versions.clone())
        .nest("/v2", in_both_versions)
        .route("/sandboxes/{id}", get(sandboxes::describe).delete(sandboxes::kill))
        .route("/sandboxes/{id}/timeout", post(sandboxes::set_timeout))
        .route("/sandboxes/{id}/paused-retention", put(sandboxes::set_retention))
        .route("/sandboxes/{id}/pause", post(sandboxes::pause))
        .route("/sandboxes/{id}/fork", post(creation::fork))
        .route("/sandboxes/{id}/network", put(network::update))
        .route("/sandboxes/{id}/metrics", get(metrics::sample))
        .route("/sandboxes/{id}/snapshots", post(snapshots::take))
        .route("/snapshots", get(lists::snapshots))
        .route("/templates/{name}", delete(snapshots::delete))
        .route("/templates/aliases/{name}", get(snapshots::find_template))
        .route_layer(from_fn_with_state(service.clone(), admit))
        .layer(Extension(Arc::new(creation::IdempotencyKeys::default())))
}

/// The reply to one of E2B's clients that asks for a route that we lack.
pub fn unknown_route(request: &Request) -> Option<Response> {
    let fault = || Fault::unsupported(format!("{} {} of E2B's API", request.method(), request.uri().path()));
    request.headers().contains_key(KEY_HEADER).then(|| fault().into_response())
}

/// Middleware that checks the key. A request is then finished even if its client hangs up.
async fn admit(State(service): State<Arc<Service>>, request: Request, next: Next) -> Result<Response> {
    if !request.headers().get(KEY_HEADER).is_some_and(|key| service.key.matches(key.as_bytes())) {
        return Err(Fault::unauthorized("Invalid API key"));
    }
    Ok(service.tasks.tracker.spawn(next.run(request)).await.map_err(Error::internal)?)
}

/// The sandbox that a request's path names.
struct SandboxId(Key);

impl<S: Send + Sync> FromRequestParts<S> for SandboxId {
    type Rejection = Fault;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let id = Path::<String>::from_request_parts(parts, state).await.map(|it| it.0).unwrap_or_default();
        Record::key_of(&id).map(Self).ok_or_else(|| Fault::not_found(format!("Sandbox {id} not found")))
    }
}

/// A JSON body. An empty one counts as `{}`.
struct Body<T>(T);

impl<T: DeserializeOwned, S: Sync> FromRequest<S> for Body<T> {
    type Rejection = Fault;

    async fn from_request(request: Request, _: &S) -> Result<Self> {
        let unreadable =
            |error| Fault::invalid(format!("Cannot read a body of at most {MAX_BODY} bytes: {error}"));
        let bytes = axum::body::to_bytes(request.into_body(), MAX_BODY).await.map_err(unreadable)?;
        super::parse_json(&bytes).map(Self)
    }
}
