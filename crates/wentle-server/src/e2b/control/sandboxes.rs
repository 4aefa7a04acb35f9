//! What is done to one sandbox.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use serde::Deserialize;
use serde_json::Value;

use super::{Body, SandboxId, replies};
use crate::e2b::fault::{Fault, Result};
use crate::service::Service;
use crate::service::managed::{DEFAULT_LIFETIME, Record, missing};

#[derive(Deserialize)]
pub struct Connect {
    timeout: Option<u32>,
    #[serde(rename = "memoryMB")]
    memory_mb: Option<u32>,
}

#[derive(Deserialize)]
pub struct Timeout {
    timeout: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Retention {
    paused_retention_seconds: Option<u32>,
}

#[derive(Deserialize)]
pub struct Pause {
    memory: Option<bool>,
}

pub async fn describe(
    State(service): State<Arc<Service>>,
    SandboxId(key): SandboxId,
    headers: HeaderMap,
) -> Result<Json<Value>> {
    let record = service.record(&key).await?.ok_or_else(|| missing(&key))?;
    Ok(Json(replies::access(&service, &headers, &record)))
}

pub async fn connect(
    State(service): State<Arc<Service>>,
    SandboxId(key): SandboxId,
    headers: HeaderMap,
    Body(request): Body<Connect>,
) -> Result<(StatusCode, Json<Value>)> {
    if request.memory_mb.is_some() {
        return Err(Fault::unsupported("changing a sandbox's memory: make a new one from a snapshot of it"));
    }
    let (record, was_paused) =
        service.resume_sandbox(&key, request.timeout.unwrap_or(DEFAULT_LIFETIME)).await?;
    let status = if was_paused { StatusCode::CREATED } else { StatusCode::OK };
    Ok((status, Json(replies::access(&service, &headers, &record))))
}

pub async fn set_timeout(
    State(service): State<Arc<Service>>,
    SandboxId(key): SandboxId,
    Body(Timeout { timeout }): Body<Timeout>,
) -> Result<StatusCode> {
    service
        .update_sandbox(&key, |record| record.check_running().map(|()| record.set_lifetime(timeout)))
        .await?;
    Ok(StatusCode::NO_CONTENT)
}

pub async fn set_retention(
    State(service): State<Arc<Service>>,
    SandboxId(key): SandboxId,
    Body(request): Body<Retention>,
) -> Result<StatusCode> {
    let change = |record: &mut Record| {
        record.retention = request.paused_retention_seconds;
        Ok(())
    };
    service.update_sandbox(&key, change).await?;
    Ok(StatusCode::NO_CONTENT)
}

pub async fn pause(
    State(service): State<Arc<Service>>,
    SandboxId(key): SandboxId,
    Body(Pause { memory }): Body<Pause>,
) -> Result<StatusCode> {
    service.pause_sandbox(&key, memory == Some(true)).await?;
    Ok(StatusCode::NO_CONTENT)
}

pub async fn kill(State(service): State<Arc<Service>>, SandboxId(key): SandboxId) -> Result<StatusCode> {
    service.kill_sandbox(&key).await?;
    Ok(StatusCode::NO_CONTENT)
}
