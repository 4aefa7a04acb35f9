//! Making sandboxes, from a template or from another sandbox.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::{Extension, Json};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use super::network::{Egress, refuse_any};
use super::snapshots::untagged;
use super::{Body, SandboxId, replies};
use crate::e2b::fault::{Fault, Result};
use crate::service::lru::{Fingerprint, LruCache};
use crate::service::managed::{DEFAULT_LIFETIME, Key, Record, missing, template_key};
use crate::service::{Error, Service};

const MAX_FORKS: u32 = 100;

/// How many idempotency keys are remembered, and for how long after their last use.
const MAX_KEYS: usize = 100_000;
const KEY_LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);

pub struct IdempotencyKeys(Mutex<LruCache<FirstUse>>);

/// The request that first had a key, and the sandbox that it made.
type FirstUse = Arc<OnceCell<(Fingerprint, Key)>>;

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct NewSandbox {
    #[serde(rename = "templateID")]
    template: String,
    timeout: Option<u32>,
    #[serde(rename = "memoryMB")]
    memory_mb: Option<u32>,
    metadata: Option<BTreeMap<String, String>>,
    env_vars: Option<BTreeMap<String, String>>,
    auto_pause: Option<bool>,
    auto_resume: Option<AutoResume>,
    paused_retention_seconds: Option<u32>,
    #[serde(rename = "allow_internet_access")]
    allows_internet: Option<bool>,
    network: Option<NetworkConfig>,
    #[serde(flatten)]
    others: BTreeMap<String, Value>,
}

#[derive(Deserialize, Serialize)]
struct AutoResume {
    enabled: bool,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct NetworkConfig {
    allow_public_traffic: Option<bool>,
    expose_localhost_ports: Option<bool>,
    #[serde(flatten)]
    egress: Egress,
}

#[derive(Deserialize)]
pub struct Fork {
    timeout: Option<u32>,
    count: Option<u32>,
}

impl Default for IdempotencyKeys {
    fn default() -> Self {
        Self(Mutex::new(LruCache::new(MAX_KEYS, KEY_LIFETIME)))
    }
}

pub async fn create(
    State(service): State<Arc<Service>>,
    Extension(keys): Extension<Arc<IdempotencyKeys>>,
    headers: HeaderMap,
    Body(request): Body<NewSandbox>,
) -> Result<(StatusCode, Json<Value>)> {
    let record = match headers.get("idempotency-key") {
        Some(key) => start_once(&service, &keys, Fingerprint::of([key]), request).await?,
        None => start(&service, request).await?,
    };
    Ok((StatusCode::CREATED, Json(replies::access(&service, &headers, &record))))
}

/// Each fork succeeds or fails on its own. All have the files of one moment.
pub async fn fork(
    State(service): State<Arc<Service>>,
    SandboxId(key): SandboxId,
    headers: HeaderMap,
    Body(Fork { timeout, count }): Body<Fork>,
) -> Result<(StatusCode, Json<Value>)> {
    let count = Some(count.unwrap_or(1)).filter(|count| (1..=MAX_FORKS).contains(count));
    let count = count.ok_or_else(|| Fault::invalid(format!("count must be from 1 to {MAX_FORKS}")))?;
    let source = service.use_sandbox(&key).await?;
    let (files, mut results) = (source.caller.sandbox().fork(), Vec::new());
    for _ in 0..count {
        let record = source.record.renewed(timeout.unwrap_or(DEFAULT_LIFETIME))?;
        results.push(match service.create_sandbox(record, files.fork(), Some(&key)).await {
            Ok(record) => json!({ "sandbox": replies::access(&service, &headers, &record) }),
            Err(error) => json!({ "error": Fault::from(error).to_json() }),
        });
    }
    Ok((StatusCode::CREATED, Json(results.into())))
}

async fn start(service: &Arc<Service>, request: NewSandbox) -> Result<Arc<Record>> {
    let record = request.into_record()?;
    let files = service.files_of_template(&record.template).await?;
    let origin = template_key(&record.template);
    Ok(service.create_sandbox(record, files, origin.as_ref()).await?)
}

async fn start_once(
    service: &Arc<Service>,
    keys: &IdempotencyKeys,
    key: Fingerprint,
    request: NewSandbox,
) -> Result<Arc<Record>> {
    let first_use = {
        let mut keys = keys.0.lock();
        let first_use = keys.get(key).unwrap_or_default();
        keys.insert(key, first_use.clone());
        first_use
    };
    let asked = Fingerprint::of([serde_json::to_vec(&request).map_err(Error::internal)?]);
    let start = async || start(service, request).await.map(|record| (asked, record.key()));
    match first_use.get_or_try_init(start).await? {
        (first, sandbox) if *first == asked => {
            Ok(service.record(sandbox).await?.ok_or_else(|| missing(sandbox))?.into())
        }
        _ => Err(Fault::new(StatusCode::CONFLICT, "This Idempotency-Key was used for a different request")),
    }
}

impl NewSandbox {
    fn into_record(mut self) -> Result<Record> {
        // Every sandbox is secured, shares all of the cores, and is paused without its memory.
        self.others.retain(|name, _| !["secure", "cpuCount", "autoPauseMemory"].contains(&name.as_str()));
        refuse_any(&self.others)?;
        let (network, env) = (self.network.unwrap_or_default(), self.env_vars.unwrap_or_default());
        if network.expose_localhost_ports == Some(false) {
            return Err(Fault::unsupported("exposeLocalhostPorts: false"));
        }
        let is_bad = |(name, value): &(&String, &String)| {
            name.is_empty() || name.contains(['=', '\0']) || value.contains('\0')
        };
        if let Some((name, _)) = env.iter().find(is_bad) {
            return Err(Fault::invalid(format!("envVars: {name:?} cannot be a variable")));
        }
        if self.memory_mb == Some(0) {
            return Err(Fault::invalid("memoryMB must be at least 1"));
        }
        let settings = Record {
            template: untagged(&self.template).into(),
            port_token: (network.allow_public_traffic == Some(false)).then(String::new),
            metadata: self.metadata.unwrap_or_default(),
            env,
            memory: self.memory_mb.map(|mebibytes| u64::from(mebibytes) << 20),
            hosts: network.egress.into_hosts(self.allows_internet)?,
            pauses_at_deadline: self.auto_pause == Some(true),
            resumes_on_use: self.auto_resume.is_some_and(|it| it.enabled),
            retention: self.paused_retention_seconds,
            ..Record::default()
        };
        Ok(settings.renewed(self.timeout.unwrap_or(DEFAULT_LIFETIME))?)
    }
}
