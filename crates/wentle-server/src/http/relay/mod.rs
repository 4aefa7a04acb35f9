//! Passing a request to the node that has its sandbox.
//!
//! A request is sent at most once. It is tried again only if none of it has left this node.

mod pool;
mod socket;

use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::header::{CONNECTION, EXPECT};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use futures::StreamExt;
use futures::future::BoxFuture;
use futures::stream::FuturesUnordered;
use tokio::time::{Instant, timeout};
use wentle_cluster::Peer;

pub use self::pool::Pool;
use super::error::{ApiError, ApiResult};
use crate::service::Service;
use crate::service::cluster::{Journey, Place, Target};

/// Headers between nodes: a request's [`Journey`], the node that served it, and the mark of one that only asks whether
/// its [unnamed](Target::Unnamed) sandbox is here.
const HOPS: &str = "wentle-hops";
const AVOID: &str = "wentle-avoid";
const SERVED_BY: &str = "wentle-node";
const INQUIRY: &str = "wentle-inquiry";

/// A sandbox can move while a request follows it, but not for ever.
const MAX_HOPS: usize = 8;

/// The pause after a node could not be reached. It may be stopping, or dead with its Lease still running.
const RETRY_PAUSE: Duration = Duration::from_millis(250);

const LOST: &str = "The node that ran this sandbox was lost during the request, and its processes with it. \
    The request may or may not have taken effect";

/// What the middleware needs.
#[derive(Clone)]
pub struct Relay {
    pub service: Arc<Service>,
    pub pool: Arc<Pool>,
    /// `None` for a request that any node can answer.
    pub route: fn(&Service, &Parts) -> Option<Route>,
    /// Whether a request's [unnamed](Target::Unnamed) sandbox is on this node.
    pub is_sought: for<'a> fn(&'a Service, &'a Parts) -> BoxFuture<'a, bool>,
    /// Whether the requests come from other nodes.
    pub is_internal: bool,
}

/// What a front says of one of its requests.
pub struct Route {
    pub target: Target,
    /// Puts an error in the form that its clients know.
    pub refuse: fn(ApiError) -> Response,
}

/// Middleware.
pub async fn relay(State(relay): State<Relay>, request: Request, next: Next) -> Response {
    let (mut parts, body) = request.into_parts();
    let [hops, avoid, inquiry] = [HOPS, AVOID, INQUIRY].map(|name| {
        parts
            .headers
            .remove(name)
            .filter(|_| relay.is_internal)
            .and_then(|it| Some(it.to_str().ok()?.to_owned()))
    });
    if inquiry.is_some() {
        let is_here = (relay.is_sought)(&relay.service, &parts).await;
        return if is_here { StatusCode::NO_CONTENT } else { StatusCode::NOT_FOUND }.into_response();
    }
    let Some(Route { mut target, refuse }) = (relay.route)(&relay.service, &parts) else {
        return next.run(Request::from_parts(parts, body)).await;
    };
    if matches!(target, Target::Unnamed) && !relay.is_internal {
        target = relay.inquire(&parts).await.map_or(target, Target::Node);
    }
    let journey = Journey {
        hops: hops.and_then(|hops| hops.parse().ok()).unwrap_or(0),
        avoid: avoid.iter().flat_map(|names| names.split_whitespace()).map(String::from).collect(),
    };
    let outcome = relay.deliver(&target, journey, Request::from_parts(parts, body), next).await;
    let mut response = outcome.unwrap_or_else(refuse);
    if !relay.is_internal {
        response.headers_mut().remove(SERVED_BY);
    }
    response
}

impl Relay {
    async fn deliver(
        &self,
        target: &Target,
        mut journey: Journey,
        mut request: Request,
        next: Next,
    ) -> ApiResult<Response> {
        let service = &self.service;
        let (Some(node), Some(store)) = (service.node(), &service.settings.store) else {
            return Ok(next.run(request).await);
        };
        let deadline = Instant::now() + 3 * store.lease_time;
        loop {
            let (peer, handle, declined) = match service.place(target, &journey).await? {
                Place::There(peer, handle) => (peer, handle, ""),
                Place::Spare(peer, handle) => (peer, handle, node.name()),
                _here => {
                    [HOPS, AVOID].iter().for_each(|name| _ = request.headers_mut().remove(*name));
                    let mut response = next.run(request).await;
                    set(response.headers_mut(), SERVED_BY, node.name())?;
                    return Ok(response);
                }
            };
            let is_over = Instant::now() >= deadline || service.tasks.stopping.is_cancelled();
            if is_over || journey.hops >= MAX_HOPS {
                return Err(unavailable("The node that has this sandbox cannot be reached"));
            }
            set(request.headers_mut(), HOPS, &(journey.hops + 1).to_string())?;
            set(request.headers_mut(), AVOID, format!("{} {declined}", journey.avoid.join(" ")).trim())?;
            let outcome = self.forward(&peer, request).await;
            if let Some(handle) = handle {
                let name = outcome.as_ref().ok().and_then(|it| it.headers().get(SERVED_BY)?.to_str().ok());
                handle.set_hint(name.and_then(|name| node.peer(name)));
            }
            request = match outcome {
                Ok(response) => return Ok(response),
                Err(Failure::Lost) => return Err(unavailable(LOST)),
                Err(Failure::Unsent(request)) => *request,
            };
            // By now the sandbox may be free, and otherwise its holder may be taken for dead.
            if journey.avoid.iter().any(|name| name == peer.name()) {
                _ = timeout(RETRY_PAUSE, peer.gone().cancelled()).await;
            } else {
                journey.avoid.push(peer.name().into());
            }
        }
    }

    /// The other node that has a request's unnamed sandbox, if any has.
    async fn inquire(&self, parts: &Parts) -> Option<String> {
        if (self.is_sought)(&self.service, parts).await {
            return None;
        }
        let ask = |peer: Arc<Peer>| async move {
            let inquiry = Request::builder().method(&parts.method).uri(&parts.uri).header(INQUIRY, "1");
            let reply = self.forward(&peer, inquiry.body(Body::empty()).ok()?).await.ok()?;
            (reply.status() == StatusCode::NO_CONTENT).then(|| peer.name().to_owned())
        };
        let mut answers = FuturesUnordered::from_iter(self.service.node()?.peers().into_iter().map(ask));
        loop {
            if let Some(name) = answers.next().await? {
                return Some(name);
            }
        }
    }

    async fn forward(&self, peer: &Arc<Peer>, mut request: Request) -> Result<Response, Failure> {
        let in_flight = self.service.traffic.in_flight.token();
        let Some(mut sender) = self.pool.take(peer).await else {
            return Err(Failure::Unsent(request.into()));
        };
        let client = request.extensions().get::<hyper::upgrade::OnUpgrade>().cloned();
        // This node has dealt with both, for its own connection.
        request.headers_mut().remove(EXPECT);
        if client.is_none() {
            request.headers_mut().remove(CONNECTION);
        }
        let mut response = sender.try_send_request(request).await.map_err(|mut error| {
            tracing::info!(node = peer.name(), "a request was not answered: {}", error.error());
            error.take_message().map_or(Failure::Lost, |request| Failure::Unsent(request.into()))
        })?;
        self.service.traffic.forwarded.inc();
        match client.filter(|_| response.status() == StatusCode::SWITCHING_PROTOCOLS) {
            Some(client) => socket::splice(&self.service, peer, client, hyper::upgrade::on(&mut response)),
            None => {
                response.headers_mut().remove(CONNECTION);
                self.pool.put_back_when_idle(peer, sender);
            }
        }
        Ok(response.map(|body| {
            Body::from_stream(Body::new(body).into_data_stream().inspect(move |_| {
                let _delays_shutdown = &in_flight;
            }))
        }))
    }
}

enum Failure {
    Unsent(Box<Request>),
    Lost,
}

fn set(headers: &mut HeaderMap, name: &'static str, value: &str) -> ApiResult<()> {
    headers.insert(name, value.try_into().map_err(ApiError::internal)?);
    Ok(())
}

fn unavailable(message: &str) -> ApiError {
    ApiError::new(StatusCode::SERVICE_UNAVAILABLE, message)
}
