//! A sandbox's way out, as requests describe it.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Body, SandboxId};
use crate::e2b::fault::{Fault, Result};
use crate::service::Service;
use crate::service::managed::Record;

pub const ALL_TRAFFIC: &str = "0.0.0.0/0";

#[derive(Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Egress {
    allow_out: Option<Vec<String>>,
    deny_out: Option<Vec<String>>,
    #[serde(flatten)]
    others: BTreeMap<String, Value>,
}

#[derive(Deserialize)]
pub struct Update {
    allow_internet_access: Option<bool>,
    #[serde(flatten)]
    egress: Egress,
}

impl Egress {
    /// The only hosts that may be reached, or `None` for all that the operator has granted.
    pub fn into_hosts(self, allows_internet: Option<bool>) -> Result<Option<Vec<String>>> {
        refuse_any(&self.others)?;
        let (allowed, denied) = (self.allow_out.unwrap_or_default(), self.deny_out.unwrap_or_default());
        let denies_all = allows_internet == Some(false) || denied.iter().any(|range| range == ALL_TRAFFIC);
        if !denies_all && !denied.is_empty() {
            return Err(Fault::unsupported(format!(
                "denyOut other than {ALL_TRAFFIC}, with exceptions in allowOut"
            )));
        }
        // What is allowed wins over what is denied.
        if !denies_all || allowed.iter().any(|range| range == ALL_TRAFFIC) {
            return Ok(None);
        }
        let host = |entry: String| match entry.split_once('/') {
            None => Ok(entry),
            Some((address, "32")) if !address.contains(':') => Ok(address.into()),
            Some(_) => {
                Err(Fault::unsupported(format!("a range in allowOut, such as {entry}: name each host")))
            }
        };
        allowed.into_iter().map(host).collect::<Result<_>>().map(Some)
    }
}

pub async fn update(
    State(service): State<Arc<Service>>,
    SandboxId(key): SandboxId,
    Body(request): Body<Update>,
) -> Result<StatusCode> {
    let hosts = request.egress.into_hosts(request.allow_internet_access)?;
    let change = |record: &mut Record| {
        record.hosts = hosts;
        Ok(())
    };
    service.update_sandbox(&key, change).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Refuses options that we do not know, unless they are empty. To ignore one might leave a sandbox less confined than
/// its maker believes.
pub fn refuse_any(options: &BTreeMap<String, Value>) -> Result<()> {
    let is_empty = |value: &Value| match value {
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
        other => other.is_null(),
    };
    let refused = options.iter().find(|(_, value)| !is_empty(value));
    refused.map_or(Ok(()), |(name, _)| Err(Fault::unsupported(format!("the option {name}"))))
}
