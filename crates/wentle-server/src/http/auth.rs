//! The API key.

use axum::extract::{Request, State};
use axum::http::header::AUTHORIZATION;
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::Next;
use axum::response::Response;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use crate::error::{ApiError, ApiResult, StartError};
use crate::state::App;

/// A new key that nobody can guess.
pub fn generate_key() -> std::io::Result<String> {
    crate::hex::random(32)
}

/// Keys are compared by their digests, so that not even the length shows in the time taken.
pub struct ApiKey([u8; 32]);

impl ApiKey {
    pub fn new(key: &str) -> Result<Self, StartError> {
        if key.is_empty() || key.trim_ascii() != key || key.contains(char::is_control) {
            return Err(StartError::Setting("the API key must be one line of text, and not blank".into()));
        }
        Ok(Self(Sha256::digest(key).into()))
    }

    pub fn matches(&self, offered: &[u8]) -> bool {
        Sha256::digest(offered)[..].ct_eq(&self.0).into()
    }

    /// Refuses a request that lacks `Authorization: Bearer KEY`.
    pub fn check(&self, headers: &HeaderMap) -> ApiResult<()> {
        let value = headers.get(AUTHORIZATION).map_or(&[][..], |value| value.as_bytes());
        match value.split_at_checked("bearer ".len()) {
            Some((scheme, key))
                if scheme.eq_ignore_ascii_case(b"bearer ") && self.matches(key.trim_ascii()) =>
            {
                Ok(())
            }
            _ => Err(ApiError::new(StatusCode::UNAUTHORIZED, "Invalid API key")),
        }
    }
}

/// Middleware that lets only requests with the key through.
pub async fn require_key(State(app): State<App>, request: Request, next: Next) -> ApiResult<Response> {
    app.key.check(request.headers())?;
    Ok(next.run(request).await)
}
