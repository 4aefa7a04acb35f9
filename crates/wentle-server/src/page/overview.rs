//! What runs in a user's sandbox, over all of the user's sessions, and starting and ending it.

use std::sync::Arc;

use axum::Router;
use axum::extract::{Path, State};
use axum::routing::{delete, get, post};
use serde_json::{Value, json};

use crate::http::error::{ApiError, ApiResult};
use crate::http::extract::Json;
use crate::service::{Caller, Service};

/// Tells the shell's line editor how this terminal behaves in a resize.
const TERMINAL_ENV: [(&str, &str); 1] = [("TERM_PROGRAM", "wentle")];

pub fn routes() -> Router<Arc<Service>> {
    Router::new()
        .route("/settings", get(settings))
        .route("/overview", get(overview))
        .route("/running", post(open_terminal))
        .route("/running/{id}", delete(end))
}

/// What the page must know before it has the key.
async fn settings(State(service): State<Arc<Service>>) -> Json<Value> {
    let settings = &service.settings;
    Json(json!({ "needsUser": settings.require_user, "hasTerminals": settings.enable_terminals }))
}

async fn overview(caller: Caller) -> Json<Value> {
    let (service, sandbox) = (&caller.service, caller.sandbox());
    let terminals = service.terminals.of_user(&caller.owner.user).into_iter().map(|it| {
        json!({
            "id": it.id,
            "started": it.created.as_millisecond(),
            "isShared": it.is_shared,
            "isOfChat": !it.owner.session.is_empty(),
            "clients": it.clients(),
        })
    });
    let commands = caller.lease().running().list().into_iter();
    let commands =
        commands.map(|it| json!({ "id": it.id, "started": it.started.as_millisecond(), "title": it.title }));
    // As text, since JavaScript would round it.
    let stamp = if service.has_views { Some(sandbox.patch_stamp().await.to_string()) } else { None };
    Json(json!({
        "home": caller.home(),
        "terminals": Vec::from_iter(terminals),
        "commands": Vec::from_iter(commands),
        "ports": Vec::from_iter(caller.ports().iter().map(|it| json!({ "port": it.address.port(), "pid": it.pid, "process": it.command }))),
        "memory": [sandbox.memory_used(), sandbox.memory_limit()],
        "disk": [sandbox.disk_used(), sandbox.disk_limit()],
        "processes": [sandbox.process_count(), sandbox.process_limit()],
        "patchStamp": stamp,
    }))
}

/// It is shared, so that no reload or lost connection ends it.
async fn open_terminal(caller: Caller) -> ApiResult<Json<Value>> {
    if !caller.service.settings.enable_terminals {
        return Err(ApiError::not_found("Terminals are turned off on this server"));
    }
    Ok(Json(json!({ "id": caller.open_terminal(true, &TERMINAL_ENV).await?.id })))
}

/// Ends a terminal or a command, unless it has ended already.
async fn end(caller: Caller, Path(id): Path<String>) -> Json<Value> {
    if let Some(terminal) = caller.service.terminals.find(&id).filter(|it| it.owner.user == caller.owner.user)
    {
        terminal.close().await;
    } else if let Some(command) = caller.lease().running().find(&id) {
        command.stop.cancel();
        command.console.handle.wait().await;
    }
    Json(json!({}))
}
