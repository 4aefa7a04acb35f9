//! Bounds on the size of a request's body and on pauses in it, so that no handler has to think of either.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, BodyDataStream, HttpBody};
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::EXPECT;
use axum::middleware::Next;
use axum::response::Response;
use bytes::Bytes;
use futures::{StreamExt, stream};
use parking_lot::Mutex;
use tokio::time::timeout;

use super::auth;
use super::error::{ApiError, ApiResult};
use crate::service::Service;

/// How long the rest of a refused body is read and thrown away.
const LINGER: Duration = Duration::from_secs(5);

/// Middleware for [`within`].
pub async fn bound(State(service): State<Arc<Service>>, request: Request, next: Next) -> ApiResult<Response> {
    let limits = &service.settings.limits;
    let limit = if request.uri().path() == "/files/upload" { limits.upload } else { limits.body };
    let is_too_large = request.body().size_hint().lower() > limit;
    let refusal = is_too_large.then(|| auth::check_key(&service, request.headers()).err()).flatten();
    within(&service, limit, request, |request| next.run(request))
        .await
        .map_err(|error| refusal.unwrap_or(error))
}

/// A handler whose body breaks a bound gets a read error, and its reply is replaced by the refusal.
pub async fn within<F: Future<Output = Response>>(
    service: &Service,
    limit: u64,
    request: Request,
    handler: impl FnOnce(Request) -> F,
) -> ApiResult<Response> {
    if request.body().is_end_stream() {
        return Ok(handler(request).await);
    }
    let (parts, body) = request.into_parts();
    let (declared, refusal) = (body.size_hint().lower(), Arc::default());
    let body = BoundedBody {
        rest: Some(body.into_data_stream()),
        received: 0,
        limit,
        read_timeout: service.settings.limits.client_patience,
        is_being_sent: !parts.headers.contains_key(EXPECT),
        refusal: Arc::clone(&refusal),
    };
    if declared > body.limit {
        return Err(body.too_large());
    }
    let chunks = stream::try_unfold(body, async |mut body| {
        io::Result::Ok(body.next().await?.map(|chunk| (chunk, body)))
    });
    let response = handler(Request::from_parts(parts, Body::from_stream(chunks.fuse()))).await;
    refusal.lock().take().map_or(Ok(response), Err)
}

struct BoundedBody {
    rest: Option<BodyDataStream>,
    received: u64,
    limit: u64,
    read_timeout: Duration,
    /// False while the client waits for `100 Continue`, which a read would send.
    is_being_sent: bool,
    refusal: Arc<Mutex<Option<ApiError>>>,
}

impl BoundedBody {
    async fn next(&mut self) -> io::Result<Option<Bytes>> {
        let Some(rest) = &mut self.rest else { return Ok(None) };
        self.is_being_sent = true;
        let refusal = match timeout(self.read_timeout, rest.next()).await {
            Ok(Some(chunk)) => {
                let chunk = chunk.map_err(io::Error::other)?;
                self.received += chunk.len() as u64;
                if self.received <= self.limit {
                    return Ok(Some(chunk));
                }
                self.too_large()
            }
            Ok(None) => {
                self.rest = None;
                return Ok(None);
            }
            Err(_) => {
                self.rest = None;
                ApiError::new(StatusCode::REQUEST_TIMEOUT, "The request body stopped arriving")
            }
        };
        *self.refusal.lock() = Some(refusal);
        Err(io::Error::other("the request body was refused"))
    }

    fn too_large(&self) -> ApiError {
        let detail = format!("The request body is larger than the limit of {} bytes", self.limit);
        ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, detail)
    }
}

impl Drop for BoundedBody {
    /// Closing a socket with unread data resets it, and a client that is still sending would never see the reply.
    fn drop(&mut self) {
        if let Some(mut rest) = self.rest.take().filter(|_| self.is_being_sent) {
            tokio::spawn(timeout(LINGER, async move { while let Some(Ok(_)) = rest.next().await {} }));
        }
    }
}
