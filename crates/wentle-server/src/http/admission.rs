//! What one user's requests may hold at once, so that none can fill the server's memory or keep it busy.
//!
//! A request that needs more than [`SMALL`] waits for room in one of its user's pools, and keeps that until its reply
//! has gone. It takes from each pool once at most, in the order of [`Pool`], so requests never wait in a circle.

use std::collections::HashMap;
use std::pin::Pin;
use std::sync::{Arc, Weak};
use std::task::{Context, Poll};

use axum::body::{Body, HttpBody};
use axum::extract::{FromRequestParts, Request, State};
use axum::http::request::Parts;
use axum::middleware::Next;
use axum::response::Response;
use bytes::Bytes;
use hyper::body::{Frame, SizeHint};
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::json::MAX_STRUCTURE;
use crate::error::{ApiError, ApiResult};
use crate::settings::Limits;
use crate::state::App;
use crate::users::Owner;

/// Any request may hold this many bytes without waiting, and work on them on the event loop.
pub const SMALL: usize = 128 << 10;

/// The size of each pool but that of bodies.
const POOL_SIZE: usize = 32 << 20;

/// Room for bodies beyond the largest one, which then need not wait for every script that is still running.
const SPARE_FOR_BODIES: usize = 16 << 20;

/// What room is taken for.
#[derive(Clone, Copy)]
pub enum Pool {
    /// JSON bodies, and what they are parsed into.
    Bodies,
    /// The buffers of multipart forms.
    Uploads,
    /// What MCP's tools return.
    Results,
    /// The same, encoded for sending.
    Replies,
}

/// The allowance of each user who has a request in progress.
#[derive(Default)]
pub struct Allowances(Mutex<HashMap<Bytes, Weak<Allowance>>>);

struct Allowance {
    requests: Arc<Semaphore>,
    /// By [`Pool`]: its size in KiB, and a permit for each of those.
    pools: [(u32, Arc<Semaphore>); 4],
    /// The right to one thread off the event loop.
    thread: Arc<Semaphore>,
}

/// A request's part of its user's allowance, which is given back when the last clone is dropped.
#[derive(Clone)]
pub struct Admission(Arc<Held>);

struct Held {
    allowance: Arc<Allowance>,
    /// By [`Pool`].
    room: Mutex<[Option<OwnedSemaphorePermit>; 4]>,
    _request: OwnedSemaphorePermit,
}

/// Middleware. A request without the key passes, and its handler refuses it without reading the body.
pub async fn admit(State(app): State<App>, mut request: Request, next: Next) -> ApiResult<Response> {
    let Ok(owner) = Owner::from_headers(&app, request.headers()) else { return Ok(next.run(request).await) };
    let admission = app.allowances.admit(owner.user, &app.settings.limits)?;
    request.extensions_mut().insert(admission.clone());
    Ok(next.run(request).await.map(|body| Body::new(AdmittedBody { body, _admission: admission })))
}

impl Allowances {
    fn admit(&self, user: Bytes, limits: &Limits) -> ApiResult<Admission> {
        let mut table = self.0.lock();
        let entry = table.entry(user).or_default();
        let allowance = entry.upgrade().unwrap_or_else(|| Arc::new(Allowance::new(limits)));
        *entry = Arc::downgrade(&allowance);
        let request = allowance.requests.clone().try_acquire_owned().map_err(|_| {
            ApiError::too_many(format!(
                "Maximum number of requests in progress ({}) reached",
                limits.requests
            ))
        })?;
        Ok(Admission(Arc::new(Held { allowance, room: Mutex::default(), _request: request })))
    }

    /// Forgets the users who have no request in progress.
    pub fn expire(&self) {
        self.0.lock().retain(|_, allowance| allowance.strong_count() > 0);
    }
}

impl Allowance {
    fn new(limits: &Limits) -> Self {
        let semaphore = |permits: usize| Arc::new(Semaphore::new(permits.min(Semaphore::MAX_PERMITS)));
        let bodies = (limits.body as usize).saturating_add(MAX_STRUCTURE + SPARE_FOR_BODIES);
        let pools = [bodies, POOL_SIZE, POOL_SIZE, POOL_SIZE].map(kibibytes);
        let pools = pools.map(|size| (size, semaphore(size as usize)));
        Self { requests: semaphore(limits.requests), pools, thread: semaphore(1) }
    }
}

impl Admission {
    /// Waits for room for `bytes`, or for the whole pool if that is less.
    pub async fn reserve(&self, pool: Pool, bytes: usize) {
        if bytes > SMALL {
            let (size, free) = &self.0.allowance.pools[pool as usize];
            let room = free.clone().acquire_many_owned(kibibytes(bytes).min(*size)).await;
            self.0.room.lock()[pool as usize] = room.ok();
        }
    }

    /// Gives back what was reserved beyond `bytes`.
    pub fn shrink(&self, pool: Pool, bytes: usize) {
        if let Some(room) = &mut self.0.room.lock()[pool as usize] {
            drop(room.split(room.num_permits().saturating_sub(kibibytes(bytes) as usize)));
        }
    }

    /// Does work on this many bytes: at once if they are few, and otherwise [off the event loop](Self::offload).
    pub async fn compute<T: Send + 'static>(
        &self,
        bytes: usize,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> ApiResult<T> {
        if bytes <= SMALL { Ok(work()) } else { self.offload(work).await }
    }

    /// Does work on another thread, of which a user has one at a time.
    pub async fn offload<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> ApiResult<T> {
        // These go along, since the work is finished even if the client hangs up.
        let held = (self.clone(), self.0.allowance.thread.clone().acquire_owned().await);
        let work = move || {
            let _held = held;
            work()
        };
        tokio::task::spawn_blocking(work).await.map_err(ApiError::internal)
    }
}

impl FromRequestParts<App> for Admission {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> ApiResult<Self> {
        parts.extensions.get().cloned().ok_or_else(|| match Owner::from_headers(app, &parts.headers) {
            Err(refusal) => refusal,
            Ok(_) => ApiError::internal("a request was not admitted"),
        })
    }
}

fn kibibytes(bytes: usize) -> u32 {
    bytes.div_ceil(1024).try_into().unwrap_or(u32::MAX)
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
