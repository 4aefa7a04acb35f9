//! Receiving a file from a multipart form, as a stream.

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use axum::body::Body;
use axum::extract::multipart::{Field, MultipartError};
use axum::extract::{FromRequest, Multipart, Request};
use axum::http::header::CONTENT_TYPE;
use bytes::Bytes;
use futures::StreamExt;
use serde::Deserialize;
use serde_json::Value;
use utoipa::IntoParams;

use super::reply;
use crate::http::error::{ApiError, ApiResult, Invalid};
use crate::http::extract::{Json, Query};
use crate::service::Caller;
use crate::service::allowance::{Admission, Pool};
use crate::service::files::{Draft, SandboxHandle};
use crate::service::path::{check_length, normalise};

/// The parser holds all that is not yet a field's data, such as a header that never ends.
const MAX_BUFFERED: usize = 4 << 20;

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
    if !is_multipart(&request) {
        return Err(missing().into());
    }
    let (directory, buffered) = (caller.resolve_from_home(&query.directory)?, Buffered::default());
    admission.reserve(Pool::Uploads, MAX_BUFFERED).await;
    let form = Multipart::from_request(request.map(|body| buffered.count(body)), &()).await;
    let mut form = form.map_err(|rejection| ApiError::bad_request(rejection.body_text()))?;

    // Nothing is saved until the form has ended well. Of several files, the last counts.
    let (handle, mut draft) = (SandboxHandle::of(&caller), None);
    while let Some(mut field) = form.next_field().await.map_err(|error| buffered.malformed(&error))? {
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

fn is_multipart(request: &Request) -> bool {
    let media_type = request.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    media_type.is_some_and(|it| it.to_ascii_lowercase().starts_with("multipart/form-data"))
}

/// How many bytes have gone into the parser and not come out.
#[derive(Default)]
struct Buffered(Arc<AtomicUsize>);

impl Buffered {
    fn count(&self, body: Body) -> Body {
        let buffered = self.0.clone();
        Body::from_stream(body.into_data_stream().map(move |chunk| {
            let chunk = chunk.map_err(io::Error::other)?;
            match buffered.fetch_add(chunk.len(), Relaxed) {
                ..=MAX_BUFFERED => Ok(chunk),
                _ => Err(io::Error::from(io::ErrorKind::InvalidData)),
            }
        }))
    }

    async fn next_chunk(&self, field: &mut Field<'_>) -> ApiResult<Option<Bytes>> {
        let chunk = field.chunk().await.map_err(|error| self.malformed(&error))?;
        self.0.fetch_sub(chunk.as_ref().map_or(0, Bytes::len), Relaxed);
        Ok(chunk)
    }

    fn malformed(&self, error: &MultipartError) -> ApiError {
        let why = match self.0.load(Relaxed) {
            ..=MAX_BUFFERED => error.body_text(),
            _ => format!("more than {MAX_BUFFERED} bytes belong to no field"),
        };
        ApiError::bad_request(format!("Malformed multipart form: {why}"))
    }
}
