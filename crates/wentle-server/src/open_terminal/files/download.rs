//! Sending files as they are, and as a zip archive.

use axum::body::Body;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_LENGTH};
use axum::http::{HeaderValue, Uri};
use axum::response::{IntoResponse, Response};
use futures::StreamExt;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::Deserialize;
use serde_json::json;
use utoipa::{IntoParams, ToSchema};

use super::reply;
use crate::http::error::{ApiError, ApiResult};
use crate::http::extract::{Json, Query};
use crate::service::Caller;
use crate::service::files::{self, find};
use crate::service::path::split;

const MAX_ARCHIVE_PATHS: usize = 10_000;

/// What a file's extension says that it is.
pub fn media_type(path: &str) -> &'static str {
    mime_guess::from_path(path).first_raw().unwrap_or("application/octet-stream")
}

/// Streams the regular file at an absolute path.
pub async fn raw(caller: Caller, path: &str) -> ApiResult<Response> {
    let (chunks, length) = files::download(caller, path).await?;
    let mut chunks = Box::pin(chunks.peekable());
    let mut media_type = media_type(path);
    // `.ts` and `.mod` are also the extensions of source files.
    if media_type.starts_with("video/") || media_type.starts_with("audio/") {
        let start = chunks.as_mut().peek().await;
        if start.is_none_or(|chunk| chunk.as_deref().is_ok_and(is_start_of_text)) {
            media_type = "text/plain";
        }
    }
    let mut response = reply::untrusted(media_type, Body::from_stream(chunks));
    response.headers_mut().extend(length.map(|length| (CONTENT_LENGTH, length.into())));
    Ok(response)
}

fn is_start_of_text(bytes: &[u8]) -> bool {
    !bytes.contains(&0) && str::from_utf8(bytes).err().is_none_or(|error| error.error_len().is_none())
}

#[derive(Deserialize, IntoParams)]
pub struct View {
    path: String,
    #[expect(dead_code, reason = "it must be a boolean, but no document is converted")]
    preview: Option<bool>,
}

pub async fn view(caller: Caller, Query(query): Query<View>) -> ApiResult<Response> {
    let path = caller.resolve_from_home(&query.path)?;
    raw(caller, &path).await
}

/// Takes the path from the URL, so that a page's relative links lead to the files beside it.
pub async fn serve(caller: Caller, uri: Uri) -> ApiResult<Response> {
    let encoded = uri.path().strip_prefix("/files/serve").unwrap_or_default();
    let path = caller.resolve_from_home(&percent_decode_str(encoded).decode_utf8_lossy())?;
    raw(caller, &path).await
}

#[derive(Deserialize, ToSchema)]
pub struct Archive {
    paths: Vec<String>,
}

pub async fn archive(caller: Caller, Json(body): Json<Archive>) -> ApiResult<Response> {
    if body.paths.len() > MAX_ARCHIVE_PATHS {
        return Err(ApiError::bad_request(format!("An archive takes at most {MAX_ARCHIVE_PATHS} paths")));
    }
    let mut paths = Vec::new();
    for given in &body.paths {
        let path = caller.resolve_from_home(given)?;
        find(&caller, &path, &format!("Path not found: {given}")).await?;
        paths.push(path);
    }
    let name = match &paths[..] {
        [] => return Err(ApiError::bad_request("No paths provided")),
        [root] if root == "/" => "archive",
        [only] => split(only).1,
        _ => "download",
    };
    let zip = reply::tool_output(&caller, "archive", json!({ "paths": paths })).await?;
    let disposition =
        HeaderValue::try_from(attachment(&format!("{name}.zip"))).map_err(ApiError::internal)?;
    Ok(([(CONTENT_DISPOSITION, disposition)], reply::untrusted("application/zip", zip)).into_response())
}

/// A `Content-Disposition` in which no name can be more than a name (RFC 6266).
fn attachment(name: &str) -> String {
    let plain = name.replace(|c| !matches!(c, ' '..='~') || "\"\\%;".contains(c), "_");
    let exact = utf8_percent_encode(name, NON_ALPHANUMERIC);
    match plain == name {
        true => format!("attachment; filename=\"{plain}\""),
        false => format!("attachment; filename=\"{plain}\"; filename*=UTF-8''{exact}"),
    }
}
