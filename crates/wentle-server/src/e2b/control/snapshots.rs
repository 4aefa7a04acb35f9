//! Snapshots, which also serve as templates.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Body, SandboxId, replies};
use crate::e2b::fault::{Fault, Result};
use crate::service::Service;
use crate::service::managed::check_no_processes;

#[derive(Deserialize)]
pub struct NewSnapshot {
    name: Option<String>,
    memory: Option<bool>,
}

pub async fn take(
    State(service): State<Arc<Service>>,
    SandboxId(key): SandboxId,
    Body(request): Body<NewSnapshot>,
) -> Result<(StatusCode, Json<Value>)> {
    let source = service.use_sandbox(&key).await?;
    if request.memory == Some(true) {
        check_no_processes(source.caller.sandbox())?;
    }
    let snapshot = service.take_snapshot(&source, request.name.as_deref().map(untagged)).await?;
    Ok((StatusCode::CREATED, Json(replies::snapshot(&snapshot))))
}

pub async fn delete(State(service): State<Arc<Service>>, Path(name): Path<String>) -> Result<StatusCode> {
    service.delete_snapshot(untagged(&name)).await?;
    Ok(StatusCode::NO_CONTENT)
}

pub async fn find_template(
    State(service): State<Arc<Service>>,
    Path(name): Path<String>,
) -> Result<Json<Value>> {
    match service.has_template(untagged(&name)).await? {
        true => Ok(Json(json!({ "templateID": untagged(&name), "public": false }))),
        false => Err(Fault::not_found(format!("Template '{name}' not found"))),
    }
}

/// A name without the tag that it has when it has none.
pub fn untagged(name: &str) -> &str {
    name.strip_suffix(":default").unwrap_or(name)
}
