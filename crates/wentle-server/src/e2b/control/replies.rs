//! Sandboxes and snapshots as replies show them.

use std::net::IpAddr;
use std::num::NonZero;
use std::sync::LazyLock;

use axum::http::HeaderMap;
use axum::http::uri::Authority;
use serde_json::{Value, json};

use super::network::ALL_TRAFFIC;
use crate::e2b::{ENVD_VERSION, header};
use crate::service::Service;
use crate::service::managed::{Record, Snapshot};

/// Any sandbox may use all of them.
pub static CORES: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get));

/// What a list says of a sandbox.
pub fn summary(service: &Service, record: &Record) -> Value {
    json!({
        "sandboxID": record.id,
        "templateID": record.template,
        "alias": record.template,
        "clientID": "wentle",
        "envdVersion": ENVD_VERSION,
        "state": state(record),
        "metadata": record.metadata,
        "startedAt": record.created,
        "endAt": record.deadline,
        "pausedRetentionSeconds": record.retention,
        "expiresAt": record.expiry(),
        "cpuCount": *CORES,
        "memoryMB": service.grants().memory_of(record) >> 20,
        "diskSizeMB": service.grants().disk >> 20,
    })
}

/// All about a sandbox, with what a client needs to reach it.
pub fn access(service: &Service, headers: &HeaderMap, record: &Record) -> Value {
    let mut reply = summary(service, record);
    reply["envdAccessToken"] = json!(record.token);
    reply["trafficAccessToken"] = json!(record.port_token);
    reply["domain"] = json!(domain(header(headers, "host")));
    let on_timeout = if record.pauses_at_deadline { "pause" } else { "kill" };
    reply["lifecycle"] = json!({ "onTimeout": on_timeout, "autoResume": record.resumes_on_use });
    reply["network"] = json!({ "allowPublicTraffic": record.port_token.is_none() });
    if let Some(hosts) = &record.hosts {
        reply["allowInternetAccess"] = json!(false);
        reply["network"]["allowOut"] = json!(hosts);
        reply["network"]["denyOut"] = json!([ALL_TRAFFIC]);
    }
    if record.is_paused {
        reply["pauseMode"] = json!("filesystem");
    }
    reply
}

pub fn snapshot(snapshot: &Snapshot) -> Value {
    json!({ "snapshotID": snapshot.id, "names": Vec::from_iter(snapshot.is_named.then_some(&snapshot.id)) })
}

pub fn state(record: &Record) -> &'static str {
    if record.is_paused { "paused" } else { "running" }
}

/// What follows `PORT-ID.` in the host name of a sandbox's port. Without one, a client would use E2B's.
fn domain(host: Option<&str>) -> String {
    let Some(authority) = host.and_then(|host| host.parse::<Authority>().ok()) else {
        return "localhost".into();
    };
    match authority.host().trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(address) if address.is_loopback() => authority.as_str().replacen(authority.host(), "localhost", 1),
        _ => authority.to_string(),
    }
}
