//! The API key and the ids in a request's headers.

use std::sync::Arc;

use axum::extract::{FromRequestParts, Request, State};
use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::Next;
use axum::response::Response;
use bytes::Bytes;

use super::error::{ApiError, ApiResult};
use crate::service::{Caller, Owner, Service};

pub const USER_HEADER: &str = "x-user-id";
pub const SESSION_HEADER: &str = "x-session-id";

/// Refuses a request that lacks `Authorization: Bearer KEY`.
pub fn check_key(service: &Service, headers: &HeaderMap) -> ApiResult<()> {
    let value = headers.get(AUTHORIZATION).map_or(&[][..], |value| value.as_bytes());
    match value.split_at_checked("bearer ".len()) {
        Some((scheme, key))
            if scheme.eq_ignore_ascii_case(b"bearer ") && service.key.matches(key.trim_ascii()) =>
        {
            Ok(())
        }
        _ => Err(ApiError::new(StatusCode::UNAUTHORIZED, "Invalid API key")),
    }
}

/// Middleware that lets only requests with the key through.
pub async fn require_key(
    State(service): State<Arc<Service>>,
    request: Request,
    next: Next,
) -> ApiResult<Response> {
    check_key(&service, request.headers())?;
    Ok(next.run(request).await)
}

/// Checks the key, and reads the ids. An absent header counts as empty.
pub fn identify(service: &Service, headers: &HeaderMap) -> ApiResult<Owner> {
    check_key(service, headers)?;
    let id = |name| match headers.get(name).map_or(&[][..], |value| value.as_bytes()) {
        id if id.len() <= Owner::MAX_ID => Ok(Bytes::copy_from_slice(id)),
        _ => Err(ApiError::bad_request(format!("The {name} header is longer than {} bytes", Owner::MAX_ID))),
    };
    Ok(Owner { user: id(USER_HEADER)?, session: id(SESSION_HEADER)? })
}

/// A browser cannot set headers on a WebSocket, so it names its user as `?user_id=`.
pub fn user_in_query(request: &Parts) -> Option<Vec<u8>> {
    let mut query = form_urlencoded::parse(request.uri.query()?.as_bytes());
    query.find(|(name, _)| name == "user_id").map(|(_, id)| id.as_bytes().to_vec())
}

/// Checks the key, and makes no sandbox.
impl FromRequestParts<Arc<Service>> for Owner {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, service: &Arc<Service>) -> ApiResult<Self> {
        identify(service, &parts.headers)
    }
}

/// Checks the key, and makes the user's sandbox if there is none.
impl FromRequestParts<Arc<Service>> for Caller {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, service: &Arc<Service>) -> ApiResult<Self> {
        Ok(Self::new(service, identify(service, &parts.headers)?).await?)
    }
}
