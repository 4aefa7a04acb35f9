//! Counting each request against its user's allowance, until its reply has been sent.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use axum::body::{Body, HttpBody};
use axum::extract::{FromRequestParts, Request, State};
use axum::http::request::Parts;
use axum::middleware::Next;
use axum::response::Response;
use bytes::Bytes;
use hyper::body::{Frame, SizeHint};

use super::auth;
use super::error::{ApiError, ApiResult};
use crate::service::Service;
use crate::service::allowance::Admission;

/// Middleware. A request without the key passes, and its handler refuses it without reading the body.
pub async fn admit(
    State(service): State<Arc<Service>>,
    mut request: Request,
    next: Next,
) -> ApiResult<Response> {
    let Ok(owner) = auth::identify(&service, request.headers()) else { return Ok(next.run(request).await) };
    let admission = service.admit(owner.user)?;
    request.extensions_mut().insert(admission.clone());
    Ok(hold(next.run(request).await, admission))
}

/// Keeps the admission until the reply has been sent.
pub fn hold(response: Response, admission: Admission) -> Response {
    response.map(|body| Body::new(AdmittedBody { body, _admission: admission }))
}

impl FromRequestParts<Arc<Service>> for Admission {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, service: &Arc<Service>) -> ApiResult<Self> {
        parts.extensions.get().cloned().ok_or_else(|| match auth::identify(service, &parts.headers) {
            Err(error) => error,
            Ok(_) => ApiError::internal("a request was not admitted"),
        })
    }
}

/// A reply's body, which keeps the request's admission until it has been sent.
struct AdmittedBody {
    body: Body,
    _admission: Admission,
}

impl HttpBody for AdmittedBody {
    type Data = Bytes;
    type Error = axum::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context,
    ) -> Poll<Option<Result<Frame<Bytes>, axum::Error>>> {
        Pin::new(&mut self.body).poll_frame(cx)
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}
