//! Receiving a file from a multipart form, as a stream.

use axum::extract::Request;
use serde::Deserialize;
use serde_json::Value;
use utoipa::IntoParams;

use super::reply;
use crate::http::error::{ApiError, ApiResult, Invalid};
use crate::http::extract::{Json, Query};
use crate::http::form;
use crate::service::Caller;
use crate::service::allowance::Admission;
use crate::service::files::{Draft, SandboxHandle};
use crate::service::path::{check_length, normalise};

const PLACE: [&str; 2] = ["body", "file"];

#[derive(Deserialize, IntoParams)]
pub struct Upload {
    directory: String,
}

pub async fn upload(
    caller: Caller,
    admission: Admission,
    Query(query): Query<Upload>,
    request: Request,
) -> ApiResult<Json<Value>> {
    let missing = || Invalid::new("missing", PLACE, "Field required", ());
    if !form::is_multipart(&request) {
        return Err(missing().into());
    }
    let directory = caller.resolve_from_home(&query.directory)?;
    let (mut form, buffered) = form::open(&admission, request).await?;

    // Nothing is saved until the form has ended well. Of several files, the last counts.
    let (handle, mut draft) = (SandboxHandle::of(&caller), None);
    while let Some(mut field) = buffered.next_field(&mut form).await? {
        if field.name() != Some("file") {
            while buffered.next_chunk(&mut field).await?.is_some() {}
            continue;
        }
        let name = match field.file_name() {
            Some("") => "upload",
            Some(name) => name.rsplit('/').next().unwrap_or(name),
            None => return Err(Invalid::new("value_error", PLACE, "The field has no file name", ()).into()),
        };
        if matches!(name, "" | "." | "..") {
            return Err(ApiError::bad_request("The file's name is that of a directory"));
        }
        let draft = draft.insert(Draft::begin(&handle, &normalise(&directory, check_length(name)?)).await?);
        while let Some(chunk) = buffered.next_chunk(&mut field).await? {
            draft.write(&chunk).await?;
        }
    }
    Ok(reply::saved(draft.ok_or_else(missing)?.save(handle.lock_writes().await).await?))
}
