//! What a sandbox uses. No history is kept, so a reply has one sample: the present.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Json;
use axum::extract::State;
use axum::http::Uri;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};

use super::SandboxId;
use super::replies::CORES;
use crate::e2b::fault::Result;
use crate::e2b::parse_query;
use crate::service::Service;

/// How long the use of the CPU is watched.
const SAMPLING: Duration = Duration::from_millis(100);

/// In seconds since 1970.
#[derive(Deserialize)]
struct Period {
    start: Option<i64>,
    end: Option<i64>,
}

pub async fn sample(
    State(service): State<Arc<Service>>,
    SandboxId(key): SandboxId,
    uri: Uri,
) -> Result<Json<Value>> {
    let (Period { start, end }, now) = (parse_query(&uri)?, Timestamp::now());
    // A client that asks for "until now" may have read its clock a second ago.
    let is_wanted =
        start.is_none_or(|it| it <= now.as_second()) && end.is_none_or(|it| it >= now.as_second() - 1);
    if service.record(&key).await?.is_some_and(|record| record.is_paused || !is_wanted) {
        return Ok(Json(json!([])));
    }
    let managed = service.use_sandbox(&key).await?;
    let sandbox = managed.caller.sandbox();
    let (began, used_before) = (Instant::now(), sandbox.cpu_used());
    tokio::time::sleep(SAMPLING).await;
    let cores_used = (sandbox.cpu_used() - used_before).div_duration_f64(began.elapsed());
    Ok(Json(json!([{
        "timestamp": now,
        "timestampUnix": now.as_second(),
        "cpuCount": *CORES,
        "cpuUsedPct": (100.0 * cores_used / *CORES as f64).min(100.0),
        "memUsed": sandbox.memory_used(),
        "memTotal": sandbox.memory_limit(),
        "memCache": 0,
        "diskUsed": sandbox.disk_used(),
        "diskTotal": sandbox.disk_limit(),
    }])))
}
