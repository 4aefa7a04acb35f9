//! Listing sandboxes and snapshots, a page at a time. A page's token is the first id of the next.

use std::sync::Arc;

use axum::Json;
use axum::extract::{OriginalUri, State};
use axum::http::Uri;
use axum::response::{AppendHeaders, IntoResponse, Response};
use futures::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde_json::Value;

use super::replies;
use super::snapshots::untagged;
use crate::e2b::fault::{Fault, Result};
use crate::e2b::parse_query;
use crate::service::Service;
use crate::service::managed::{Key, Kind, Record};

const MAX_PAGE: usize = 100;

/// How many records are read at once, since storage may be far away.
const READ_AHEAD: usize = 16;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page {
    limit: Option<usize>,
    next_token: Option<String>,
    order: Option<Order>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Order {
    Asc,
    Desc,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SandboxFilter {
    /// A query string, whose names and values have been escaped twice.
    metadata: Option<String>,
    /// With commas between.
    state: Option<String>,
    started_after: Option<Timestamp>,
    template: Option<String>,
}

#[derive(Deserialize)]
struct SnapshotFilter {
    #[serde(rename = "sandboxID")]
    source: Option<String>,
    name: Option<String>,
}

pub async fn sandboxes(
    State(service): State<Arc<Service>>,
    OriginalUri(uri): OriginalUri,
) -> Result<Response> {
    let mut filter: SandboxFilter = parse_query(&uri)?;
    if !uri.path().starts_with("/v2/") {
        filter.state = Some("running".into());
    }
    let (service, filter) = (&service, &filter);
    let read = |id| async move {
        let record = service.record(&Key { kind: Kind::Sandbox, id }).await?;
        Ok(record.filter(|it| filter.matches(it)).map(|it| replies::summary(service, &it)))
    };
    page(&uri, service.ids(Kind::Sandbox).await?, read).await
}

pub async fn snapshots(State(service): State<Arc<Service>>, uri: Uri) -> Result<Response> {
    let SnapshotFilter { source, name } = parse_query(&uri)?;
    let mut ids = service.ids(Kind::Snapshot).await?;
    ids.retain(|id| name.as_ref().is_none_or(|name| untagged(name).eq_ignore_ascii_case(id)));
    let (service, source) = (&service, &source);
    let read = |id: String| async move {
        let snapshot = service.snapshot(&id).await?;
        Ok(snapshot
            .filter(|it| source.as_ref().is_none_or(|id| *id == it.source))
            .map(|it| replies::snapshot(&it)))
    };
    page(&uri, ids, read).await
}

impl SandboxFilter {
    fn matches(&self, record: &Record) -> bool {
        let decode = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let mut metadata = form_urlencoded::parse(self.metadata.as_deref().unwrap_or_default().as_bytes());
        metadata.all(|(name, value)| record.metadata.get(&decode(&name)) == Some(&decode(&value)))
            && self
                .state
                .as_ref()
                .is_none_or(|states| states.split(',').any(|it| it == replies::state(record)))
            && self.started_after.is_none_or(|time| record.created >= time)
            && self.template.as_ref().is_none_or(|name| untagged(name).eq_ignore_ascii_case(&record.template))
    }
}

/// `ids` ascend. `read` gives the item for one, unless that is to be left out.
async fn page<F: Future<Output = Result<Option<Value>>>>(
    uri: &Uri,
    mut ids: Vec<String>,
    read: impl Fn(String) -> F,
) -> Result<Response> {
    let Page { limit, next_token, order } = parse_query(uri)?;
    let limit = Some(limit.unwrap_or(MAX_PAGE).min(MAX_PAGE)).filter(|limit| *limit > 0);
    let limit = limit.ok_or_else(|| Fault::invalid("limit must be at least 1"))?;
    let ascends = order == Some(Order::Asc);
    ids.retain(|id| next_token.as_ref().is_none_or(|first| if ascends { id >= first } else { id <= first }));
    if !ascends {
        ids.reverse();
    }
    let with_id = |id: String| {
        let item = read(id.clone());
        async move { item.await.map(|item| item.map(|item| (id, item))) }
    };
    let (mut found, mut items, mut next) =
        (stream::iter(ids).map(with_id).buffered(READ_AHEAD), Vec::new(), None);
    while next.is_none()
        && let Some(outcome) = found.try_next().await?
    {
        match outcome {
            Some((id, _)) if items.len() == limit => next = Some(("x-next-token", id)),
            Some((_, item)) => items.push(item),
            None => {}
        }
    }
    Ok((AppendHeaders(next), Json(items)).into_response())
}
