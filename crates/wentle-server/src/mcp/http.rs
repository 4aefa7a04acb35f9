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
use axum::middleware::from_fn_with_state;
use axum::response::Response;
use axum::routing::post;
use parking_lot::Mutex;
use rmcp::model::{CallToolRequestParams, CallToolResult, ContentBlock, JsonObject, RequestId};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::broadcast;

use super::files::ReadFile;
use super::handler::{Backend, Handler};
use super::processes::random;
use super::tool::Arguments;
use super::toolbox::Toolbox;
use super::transcript::Budget;
use crate::http::auth;
use crate::http::error::{ApiError, ApiResult};
use crate::http::json::{self, JsonText, Unparsed};
use crate::service::allowance::{Admission, Pool};
use crate::service::files::SandboxHandle;
use crate::service::lru::Fingerprint;
use crate::service::{Caller, Service};

const CLIENT_HEADER: &str = "mcp-session-id";

/// Those of a JSON-RPC message.
const FIELDS: [&str; 6] = ["jsonrpc", "id", "method", "params", "result", "error"];

/// The most bytes in a message, apart from a tool's arguments.
const MAX_ENVELOPE: usize = 1 << 20;

pub fn routes(service: &Arc<Service>) -> Router<Arc<Service>> {
    Router::new()
        .route("/mcp", post(serve))
        .route_layer(from_fn_with_state(service.clone(), auth::require_key))
}

/// What the transport needs of a message, and the message for rmcp.
struct Message {
    method: String,
    /// The call that it cancels.
    cancels: Option<RequestId>,
    /// A tool's arguments may be long. rmcp would copy them several times, and on the event loop, so they bypass it.
    arguments: Option<JsonObject>,
    envelope: Vec<u8>,
}

impl Message {
    fn parse(text: JsonText) -> ApiResult<Self> {
        let mut message = match text.parse(|name| FIELDS.contains(&name)) {
            Ok(message) => message,
            Err(Unparsed::TooManyValues) => return Err(json::too_many_values()),
            // Whatever else is wrong with a message, rmcp says so.
            Err(Unparsed::Malformed(_)) => {
                return Ok(Self {
                    method: String::new(),
                    cancels: None,
                    arguments: None,
                    envelope: text.bytes,
                });
            }
        };
        drop(text);
        let method = message["method"].as_str().unwrap_or_default().to_owned();
        let cancels = RequestId::deserialize(&message["params"]["requestId"]).ok();
        let arguments = message.pointer_mut("/params/arguments").and_then(Value::as_object_mut);
        Ok(Self {
            cancels: cancels.filter(|_| method == "notifications/cancelled"),
            arguments: arguments.filter(|_| method == "tools/call").map(std::mem::take),
            envelope: serde_json::to_vec(&message).map_err(ApiError::internal)?,
            method,
        })
    }
}

async fn serve(caller: Caller, admission: Admission, parts: Parts, text: JsonText) -> ApiResult<Response> {
    // The key stops DNS rebinding, so the server may be called by any name.
    let config = StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .with_legacy_session_mode(false)
        .with_max_request_body_bytes(MAX_ENVELOPE)
        .with_cancellation_token(caller.service.tasks.stopping.child_token());
    let Message { method, cancels, arguments, envelope } =
        admission.compute(text.size(), || Message::parse(text)).await??;
    let (id, arguments) = (parts.headers.get(CLIENT_HEADER).cloned(), Arc::new(Mutex::new(arguments)));
    let client = Client { caller, admission, id, arguments };
    if let Some(request) = cancels {
        _ = client.caller.lease().state::<Cancellations>().0.send(client.name(&request));
    }
    let handler = move || Ok(Handler(client.clone()));
    let transport = StreamableHttpService::new(handler, Arc::new(NeverSessionManager::default()), config);
    let mut response =
        transport.handle(Request::from_parts(parts, Body::from(envelope))).await.map(Body::new);
    if method == "initialize" {
        response.headers_mut().insert(CLIENT_HEADER, random().into());
    }
    Ok(response)
}

#[derive(Clone)]
struct Client {
    caller: Caller,
    admission: Admission,
    id: Option<HeaderValue>,
    /// Those of the request's call, until it is made.
    arguments: Arc<Mutex<Option<JsonObject>>>,
}

/// Each of a user's calls listens for its own name.
struct Cancellations(broadcast::Sender<Fingerprint>);

impl Default for Cancellations {
    fn default() -> Self {
        Self(broadcast::Sender::new(128))
    }
}

impl Client {
    /// Names a call among those of one user.
    fn name(&self, request: &RequestId) -> Fingerprint {
        let client = self.id.as_ref().map_or(&[][..], HeaderValue::as_bytes);
        Fingerprint::of([&self.caller.owner.session, client, json!(request).to_string().as_bytes()])
    }
}

impl Backend for Client {
    fn description(&self) -> &str {
        &self.caller.service.system_prompt
    }

    async fn call(
        &self,
        mut request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResult, ErrorData> {
        let (caller, name) = (&self.caller, self.name(&context.id));
        let cancellations = caller.lease().state::<Cancellations>();
        let mut notices = cancellations.0.subscribe();
        let noticed = async { while !notices.recv().await.is_ok_and(|notice| notice == name) {} };
        let cancelled = async { _ = context.ct.run_until_cancelled(noticed).await };

        request.arguments = self.arguments.lock().take();
        context.ct.run_until_cancelled(self.admission.reserve(Pool::Results, result_size(&request))).await;
        let (toolbox, handle) = (caller.lease().state::<Toolbox>(), SandboxHandle::of(caller));
        let mut result = toolbox.call(&handle, &caller.owner.session, request, cancelled).await?;
        let notes = caller.take_notes().into_iter().chain(caller.lease().save_or_note().await);
        result.content.extend(notes.map(|note| ContentBlock::text(format!("[{note}]"))));
        context.ct.run_until_cancelled(self.admission.reserve(Pool::Replies, reply_size(&result))).await;
        match context.ct.is_cancelled() {
            true => Err(ErrorData::internal_error("the call was cancelled", None)),
            false => Ok(result),
        }
    }
}

/// The most that a call holds for its result, whose text may be there twice.
fn result_size(request: &CallToolRequestParams) -> usize {
    let tokens =
        request.arguments.as_ref().and_then(|arguments| arguments.get("max_output_tokens")?.as_f64());
    let budget = match &*request.name {
        // A file is read as if for the largest budget.
        ReadFile::TOOL => Budget(usize::MAX),
        _ => tokens.map_or_else(Budget::default, |tokens| Budget(tokens as usize)),
    };
    2 * budget.bytes()
}

/// The most that a result takes on its way out: JSON has up to six bytes for one, and is then copied into an event.
fn reply_size(result: &CallToolResult) -> usize {
    let text: usize = result.content.iter().filter_map(|block| block.as_text()).map(|it| it.text.len()).sum();
    text * (1 + usize::from(result.structured_content.is_some())) * 6 * 2
}
