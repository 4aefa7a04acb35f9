//! The `/api/terminals` routes: interactive shells for people, which a model may also look at and type into.

mod socket;

use std::sync::Arc;

use axum::extract::{FromRequestParts, Path, Request, State, WebSocketUpgrade};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::http::error::{ApiError, ApiResult};
use crate::http::extract::{Json, Query};
use crate::http::json::JsonText;
use crate::http::{auth, proxy};
use crate::service::allowance::Admission;
use crate::service::cluster::Target;
use crate::service::terminals::Terminal;
use crate::service::{Caller, Owner, Service};

/// Each handler checks the key itself, by way of [`Owner`], since a WebSocket sends it only after its handshake.
pub fn routes() -> OpenApiRouter<Arc<Service>> {
    OpenApiRouter::new()
        .route("/api/terminals", get(list).post(create))
        .route("/api/terminals/{id}", get(show_or_attach).delete(delete))
        .routes(routes!(read_user_terminal))
        .routes(routes!(send_user_terminal_input))
}

/// Middleware. Open WebUI tries a WebSocket on `/execute`, and turns to polling when that is refused.
pub async fn refuse_other_sockets(request: Request) -> ApiResult<Request> {
    let path = request.uri().path();
    let names_terminal = path.strip_prefix("/api/terminals/").is_some_and(|id| !id.contains('/'));
    if proxy::wants_socket(request.headers()) && !names_terminal && !path.starts_with("/proxy/") {
        return Err(ApiError::new(StatusCode::FORBIDDEN, "This route has no WebSocket"));
    }
    Ok(request)
}

/// A terminal's WebSocket has not shown its key yet, so it can only follow a sandbox to where that runs.
pub fn socket_target(request: &Parts) -> Option<Target> {
    let is_socket =
        proxy::wants_socket(&request.headers) && request.uri.path().starts_with("/api/terminals/");
    is_socket.then(|| Target::Running(socket::claimed_user(request).into()))
}

/// In the query or the body.
#[derive(Deserialize, IntoParams, ToSchema)]
struct Options {
    #[serde(default)]
    shared: bool,
}

#[derive(Deserialize, ToSchema)]
struct Keystrokes {
    /// What to type, exactly as given: backslashes are not escapes. End with a real newline to submit a line.
    input: String,
}

#[derive(Serialize)]
struct Summary {
    id: String,
    created_at: String,
    pid: u32,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    shared: bool,
}

/// The routes that manage terminals say `error` where all others say `detail`.
struct TerminalError(ApiError);

/// The terminal that the path names, if it is live. It may be anyone's.
struct NamedTerminal(Option<Arc<Terminal>>);

async fn create(
    caller: Caller,
    admission: Admission,
    Query(options): Query<Options>,
    body: JsonText,
) -> ApiResult<Response> {
    let is_shared =
        options.shared || !body.bytes.is_empty() && Json::<Options>::parse(&admission, body).await?.0.shared;
    let terminal = caller.open_terminal(is_shared, &[]).await.map_err(ApiError::from);
    Ok(terminal.map(|terminal| Json(summary(&terminal))).map_err(TerminalError).into_response())
}

async fn list(State(service): State<Arc<Service>>, owner: Owner) -> Json<Vec<Summary>> {
    Json(service.terminals.list(&owner).iter().map(|terminal| summary(terminal)).collect())
}

async fn show_or_attach(
    State(service): State<Arc<Service>>,
    named: NamedTerminal,
    mut request: Parts,
) -> ApiResult<Response> {
    let Ok(upgrade) = WebSocketUpgrade::from_request_parts(&mut request, &service).await else {
        let owner = auth::identify(&service, &request.headers)?;
        return Ok(named.owned_by(&owner).map(|terminal| Json(summary(&terminal))).into_response());
    };
    let terminal = named.0.ok_or_else(|| ApiError::new(StatusCode::FORBIDDEN, "Session not found"))?;
    socket::accept(upgrade, &request, service, terminal)
}

async fn delete(owner: Owner, named: NamedTerminal) -> Result<Json<Value>, TerminalError> {
    named.owned_by(&owner)?.close().await;
    Ok(Json(json!({ "status": "deleted" })))
}

/// Read the user's terminal
///
/// Returns the latest output of the terminal that the user has open in this chat, with its escape sequences. Use it to
/// see what the user is doing, and always before you type there. It does not open a terminal.
#[utoipa::path(
    get,
    path = "/api/terminals/user/output",
    responses((status = 404, description = "The user has no terminal open."))
)]
async fn read_user_terminal(State(service): State<Arc<Service>>, owner: Owner) -> ApiResult<Json<Value>> {
    let output = connected(&service, &owner)?.recent_output();
    Ok(Json(json!({ "output": String::from_utf8_lossy(&output) })))
}

/// Type into the user's terminal
///
/// Types into the terminal that the user has open in this chat, as if they had. The keys go to whichever program is
/// in the foreground, so read the terminal first. This returns at once; read it again to see the effect. For commands
/// of your own, use run_command.
#[utoipa::path(
    post,
    path = "/api/terminals/user/input",
    request_body = Keystrokes,
    responses((status = 404, description = "The user has no terminal open."))
)]
async fn send_user_terminal_input(
    State(service): State<Arc<Service>>,
    owner: Owner,
    Json(keys): Json<Keystrokes>,
) -> ApiResult<Json<Value>> {
    connected(&service, &owner)?.type_keys(keys.input.as_bytes()).await?;
    Ok(Json(json!({ "status": "ok" })))
}

fn connected(service: &Service, owner: &Owner) -> ApiResult<Arc<Terminal>> {
    service.terminals.connected(owner).ok_or_else(|| ApiError::not_found("No connected user shell"))
}

fn summary(terminal: &Terminal) -> Summary {
    let (id, created_at) = (terminal.id.clone(), format!("{:.6}", terminal.created));
    Summary { id, created_at, pid: terminal.console.handle.id(), shared: terminal.is_shared }
}

impl NamedTerminal {
    fn owned_by(self, owner: &Owner) -> Result<Arc<Terminal>, TerminalError> {
        let terminal = self.0.filter(|terminal| terminal.owner == *owner);
        terminal.ok_or_else(|| TerminalError(ApiError::not_found("Session not found")))
    }
}

impl FromRequestParts<Arc<Service>> for NamedTerminal {
    type Rejection = std::convert::Infallible;

    async fn from_request_parts(parts: &mut Parts, service: &Arc<Service>) -> Result<Self, Self::Rejection> {
        let id = Path::<String>::from_request_parts(parts, service).await;
        Ok(Self(id.ok().and_then(|id| service.terminals.find(&id))))
    }
}

impl IntoResponse for TerminalError {
    fn into_response(self) -> Response {
        (self.0.status, Json(json!({ "error": self.0.detail }))).into_response()
    }
}
