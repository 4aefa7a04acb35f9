//! E2B's API, on the service's managed sandboxes.
//!
//! It has two halves. `control` makes and ends sandboxes, and takes the server's key. `envd`, after the daemon that E2B
//! runs in each machine, has one sandbox's processes, files and ports, and takes that sandbox's token.

mod control;
mod envd;
mod fault;

use axum::extract::Query;
use axum::http::request::Parts;
use axum::http::{HeaderMap, Method, Uri};
use axum::response::IntoResponse;
use bytes::Bytes;
use serde::de::DeserializeOwned;

pub use self::control::{routes, unknown_route};
pub use self::envd::{has_signer, is_for_an_apps_own_host, serve_sandbox};
use self::fault::{Fault, Result};
use crate::http::relay::Route;
use crate::service::cluster::Target;
use crate::service::managed::Record;

/// The clients choose their features by this.
const ENVD_VERSION: &str = "0.6.4";

/// What a request is about, for the choice of a node. No credential is checked.
pub fn route(parts: &Parts) -> Option<Route> {
    let creates = parts.method == Method::POST && matches!(parts.uri.path(), "/sandboxes" | "/v2/sandboxes");
    let target = match user_of(parts) {
        Some(user) => Target::Existing(user),
        None if envd::is_signed(&parts.uri) => Target::Unnamed,
        None => creates.then_some(Target::New)?,
    };
    Some(Route { target, refuse: |error| Fault::from(error).into_response() })
}

fn user_of(parts: &Parts) -> Option<Bytes> {
    let key = match envd::Target::of(&parts.headers) {
        Some(target) => target.key,
        None => {
            let path = parts.uri.path();
            Record::key_of(
                path.strip_prefix("/v2").unwrap_or(path).strip_prefix("/sandboxes/")?.split('/').next()?,
            )
        }
    };
    key.map(|key| key.user())
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// No bytes count as `{}`. An error names the field at fault.
fn parse_json<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let mut parser = serde_json::Deserializer::from_slice(if bytes.is_empty() { b"{}" } else { bytes });
    let invalid = |error: &dyn std::fmt::Display| Fault::invalid(format!("Invalid request: {error}"));
    let value = serde_path_to_error::deserialize(&mut parser).map_err(|error| invalid(&error))?;
    parser.end().map(|()| value).map_err(|error| invalid(&error))
}

fn parse_query<T: DeserializeOwned>(uri: &Uri) -> Result<T> {
    Query::try_from_uri(uri).map(|query| query.0).map_err(|rejection| Fault::invalid(rejection.body_text()))
}
