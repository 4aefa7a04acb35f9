//! Links to a sandbox's listening ports.
//!
//! A browser sends no key when it follows a link. So a link has a token, which reaches one user's one port and nothing
//! else, since the page that it leads to can read it.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::{Path, Request, State};
use axum::response::Response;
use axum::routing::{any, post};
use axum::{Extension, Router};
use bytes::Bytes;
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::http::error::{ApiError, ApiResult};
use crate::http::extract::Json;
use crate::http::proxy;
use crate::service::lru::{Fingerprint, LruCache};
use crate::service::{Caller, Owner, Service, generate_key};

const PREFIX: &str = "/page/ports/";

/// How many links work at once, and for how long after their last use.
const MAX_LINKS: usize = 4096;
const LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);

/// Each token's user and port.
type Links = Arc<Mutex<LruCache<(Bytes, u16)>>>;

pub fn routes() -> Router<Arc<Service>> {
    Router::new()
        .route("/page/api/ports/{port}", post(make_link))
        .route(&format!("{PREFIX}{{*target}}"), any(follow_link))
        .layer(Extension(Links::new(Mutex::new(LruCache::new(MAX_LINKS, LIFETIME)))))
}

/// With an object store, a token starts with the name of the node that knows it, and a dot.
pub fn node_of_link(path: &str) -> Option<&str> {
    Some(path.strip_prefix(PREFIX)?.split('/').next()?.split_once('.')?.0)
}

async fn make_link(
    State(service): State<Arc<Service>>,
    owner: Owner,
    Extension(links): Extension<Links>,
    Path(port): Path<u16>,
) -> ApiResult<Json<Value>> {
    let node = service.node().map(|node| format!("{}.", node.name())).unwrap_or_default();
    let token = node + &generate_key().map_err(ApiError::internal)?;
    links.lock().insert(Fingerprint::of([&token]), (owner.user, port));
    Ok(Json(json!({ "link": format!(".{PREFIX}{token}/") })))
}

async fn follow_link(
    State(service): State<Arc<Service>>,
    Extension(links): Extension<Links>,
    request: Request,
) -> ApiResult<Response> {
    let target = request.uri().path().strip_prefix(PREFIX).unwrap_or_default().to_owned();
    let (token, path) = target.split_once('/').unwrap_or((&target, ""));
    let link = links.lock().get(Fingerprint::of([token]));
    let (user, port) = link.ok_or_else(|| ApiError::not_found("This link has expired"))?;
    let admission = service.admit(user.clone())?;
    let caller = Caller::new(&service, Owner { user, session: Bytes::new() }).await?;
    proxy::forward(caller, admission, port, path, proxy::Origin::Shared, request).await
}
