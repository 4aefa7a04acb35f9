//! MCP's streamable HTTP at `/mcp`. Each request stands alone, and runs in its caller's sandbox.
//!
//! Since 2026-07-28 a client cancels a call by hanging up. Before that it sends a notice in a request of its own,
//! which names the call by an id that other clients use too. So each of those clients is given an `Mcp-Session-Id`.
//! That only tells them apart: nothing is stored under it, and it never expires.

use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::extract::Request;
use axum::http::HeaderValue;
use axum::http::request::Parts;
use axum::response::Response;
use axum::routing::post;
use bytes::Bytes;
use rmcp::model::{CallToolRequestParams, CallToolResult, RequestId};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer};
use serde::Deserialize;
use tokio::sync::broadcast;

use super::handler::{Backend, Handler};
use super::processes::random;
use super::toolbox::Toolbox;
use crate::files::Site;
use crate::state::App;
use crate::users::Caller;

const CLIENT_HEADER: &str = "mcp-session-id";

pub fn routes() -> Router<App> {
    Router::new().route("/mcp", post(serve))
}

/// As much of a message as concerns the transport.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Envelope {
    method: String,
    params: Params,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Params {
    request_id: Option<RequestId>,
}

async fn serve(caller: Caller, parts: Parts, body: Bytes) -> Response {
    // The key stops DNS rebinding, so the server may be called by any name.
    let config = StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .with_legacy_session_mode(false)
        .with_max_request_body_bytes(body.len())
        .with_cancellation_token(caller.app.stopping.child_token());
    let client = Client { caller, id: parts.headers.get(CLIENT_HEADER).cloned() };

    // Whatever is wrong with the message, rmcp says so.
    let Envelope { method, params } = serde_json::from_slice(&body).unwrap_or_default();
    if let ("notifications/cancelled", Some(request)) = (&*method, params.request_id) {
        _ = client.caller.state::<Cancellations>().0.send(client.name(request));
    }
    let handler = move || Ok(Handler(client.clone()));
    let service = StreamableHttpService::new(handler, Arc::new(NeverSessionManager::default()), config);
    let mut response = service.handle(Request::from_parts(parts, Body::from(body))).await.map(Body::new);
    if method == "initialize" {
        response.headers_mut().insert(CLIENT_HEADER, random().into());
    }
    response
}

#[derive(Clone)]
struct Client {
    caller: Caller,
    id: Option<HeaderValue>,
}

/// Names a call among those of one user.
#[derive(Clone, PartialEq)]
struct CallName {
    session: Bytes,
    client: Option<HeaderValue>,
    request: RequestId,
}

/// Each of a user's calls listens for its own name.
struct Cancellations(broadcast::Sender<CallName>);

impl Default for Cancellations {
    fn default() -> Self {
        Self(broadcast::Sender::new(128))
    }
}

impl Client {
    fn name(&self, request: RequestId) -> CallName {
        CallName { session: self.caller.owner.session.clone(), client: self.id.clone(), request }
    }
}

impl Backend for Client {
    fn description(&self) -> &str {
        &self.caller.app.system_prompt
    }

    async fn call(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResult, ErrorData> {
        let (caller, name) = (&self.caller, self.name(context.id));
        let cancellations = caller.state::<Cancellations>();
        let mut notices = cancellations.0.subscribe();
        let noticed = async { while !notices.recv().await.is_ok_and(|notice| notice == name) {} };
        let cancelled = async { _ = context.ct.run_until_cancelled(noticed).await };
        caller.state::<Toolbox>().call(&Site::of(caller), &caller.owner.session, request, cancelled).await
    }
}
