//! MCP's streamable HTTP at `/mcp`. Each request stands alone, and runs in its caller's sandbox.
//!
//! Since 2026-07-28 a client cancels a call by hanging up. Before that it sends a notice in a request of its own,
//! which names the call by an id that other clients use too. So each of those clients is given an `Mcp-Session-Id`.
//! That only tells them apart: nothing is stored under it, and it never expires.

use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::header::ORIGIN;
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode, Uri};
use axum::middleware::{from_fn_with_state, map_request_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use parking_lot::Mutex;
use rmcp::model::{
    CallToolRequestParams, CallToolResult, ContentBlock, JsonObject, RequestId, ServerJsonRpcMessage,
};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::broadcast;
use tokio_util::sync::CancellationToken;

use super::changes::ShowChanges;
use super::files::{MAX_IMAGE, ReadFile};
use super::handler::{Backend, Handler};
use super::processes::random;
use super::refusal::{self, refuse};
use super::tool::Arguments;
use super::toolbox::Toolbox;
use super::transcript::{Budget, escaped_len};
use crate::http::auth;
use crate::http::error::{ApiError, ApiResult};
use crate::http::extract::Json;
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
        .route_layer(map_request_with_state(service.clone(), check_origin))
}

/// Middleware. A web page may call only from a loopback address, or from an origin that the settings name. Their `*`
/// is a default that open-terminal's clients need, and does not count here.
async fn check_origin(State(service): State<Arc<Service>>, request: Request) -> ApiResult<Request> {
    let is_allowed = |origin: &str| {
        let is_loopback = |uri: Uri| matches!(uri.host(), Some("localhost" | "127.0.0.1" | "[::1]"));
        origin.parse().is_ok_and(is_loopback)
            || service.settings.cors_origins.iter().any(|it| it != "*" && it.trim_end_matches('/') == origin)
    };
    match request.headers().get_all(ORIGIN).iter().all(|origin| origin.to_str().is_ok_and(is_allowed)) {
        true => Ok(request),
        false => {
            Err(ApiError::new(StatusCode::FORBIDDEN, "This Origin is not named in --cors-allowed-origins"))
        }
    }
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
    /// A text that is not valid JSON gives its answer, if it needs one. Whatever else is wrong, rmcp says.
    fn parse(text: JsonText) -> ApiResult<Result<Self, Option<ServerJsonRpcMessage>>> {
        let mut message = match text.parse(|name| FIELDS.contains(&name)) {
            Ok(message) => message,
            Err(Unparsed::TooManyValues) => return Err(json::too_many_values()),
            Err(Unparsed::Malformed(error)) => return Ok(Err(refuse(&*text.bytes, &refusal::cause(&error)))),
        };
        drop(text);
        let method = message["method"].as_str().unwrap_or_default().to_owned();
        let cancels = RequestId::deserialize(&message["params"]["requestId"]).ok();
        let arguments = message.pointer_mut("/params/arguments").and_then(Value::as_object_mut);
        Ok(Ok(Self {
            cancels: cancels.filter(|_| method == "notifications/cancelled"),
            arguments: arguments.filter(|_| method == "tools/call").map(std::mem::take),
            envelope: serde_json::to_vec(&message).map_err(ApiError::internal)?,
            method,
        }))
    }
}

async fn serve(caller: Caller, admission: Admission, parts: Parts, text: JsonText) -> ApiResult<Response> {
    let reply = caller.service.tasks.stopping.child_token();
    // The key stops DNS rebinding, so the server may be called by any name.
    let config = StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .with_legacy_session_mode(false)
        .with_max_request_body_bytes(MAX_ENVELOPE)
        .with_cancellation_token(reply.clone());
    let Message { method, cancels, arguments, envelope } =
        match admission.compute(text.size(), || Message::parse(text)).await?? {
            Ok(message) => message,
            Err(refusal) => return Ok((StatusCode::BAD_REQUEST, refusal.map(Json).ok_or(())).into_response()),
        };
    let (id, arguments) = (parts.headers.get(CLIENT_HEADER).cloned(), Arc::new(Mutex::new(arguments)));
    let client = Client { caller, admission, id, arguments, reply };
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
    /// Ends the stream of the reply.
    reply: CancellationToken,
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

    async fn answer(&self, request: CallToolRequestParams) -> Result<CallToolResult, ErrorData> {
        let Self { caller, admission, .. } = self;
        if request.name == ShowChanges::TOOL {
            admission.reserve(Pool::Exports, usize::MAX).await;
        }
        admission.reserve(Pool::Results, result_size(&request)).await;
        let (toolbox, handle) = (caller.lease().state::<Toolbox>(), SandboxHandle::of(caller));
        let mut result = toolbox.call(&handle, &caller.owner.session, request).await?;
        let unsaved = caller.lease().save_or_note().await.unwrap_or_else(|error| {
            result.is_error = Some(true);
            Some(error.message)
        });
        let notes = caller.take_notes().into_iter().chain(unsaved);
        result.content.extend(notes.map(|note| ContentBlock::text(format!("[{note}]"))));
        admission.reserve(Pool::Replies, reply_size(&result)).await;
        Ok(result)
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

        request.arguments = self.arguments.lock().take();
        tokio::select! {
            biased;
            _ = context.ct.run_until_cancelled(noticed) => {}
            answer = self.answer(request) => return answer,
        }
        // The client has forgotten the id, and would take an answer for an error of the protocol.
        self.reply.cancel();
        context.ct.cancelled().await;
        Err(ErrorData::internal_error("the call was cancelled", None))
    }
}

/// The most that a call holds for its result, whose text may be there twice.
fn result_size(request: &CallToolRequestParams) -> usize {
    let tokens =
        request.arguments.as_ref().and_then(|arguments| arguments.get("max_output_tokens")?.as_f64());
    match &*request.name {
        // An image is there as bytes and in Base64, and a text is read as if for the largest budget.
        ReadFile::TOOL | ShowChanges::TOOL => 3 * MAX_IMAGE,
        _ => 2 * tokens.map_or_else(Budget::default, |tokens| Budget(tokens as usize)).bytes(),
    }
}

/// What a result takes on its way out, as JSON that is then copied into an event.
fn reply_size(result: &CallToolResult) -> usize {
    let size = |block: &ContentBlock| match block {
        ContentBlock::Image(image) => image.data.len(),
        _ => block.as_text().map_or(0, |it| escaped_len(it.text.chars())),
    };
    result.content.iter().map(size).sum::<usize>()
        * (1 + usize::from(result.structured_content.is_some()))
        * 2
}
