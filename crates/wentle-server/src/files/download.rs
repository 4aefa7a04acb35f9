//! Sending files as they are, and as a zip archive.

use axum::body::Body;
use axum::http::header::{
    CONTENT_DISPOSITION, CONTENT_LENGTH, CONTENT_SECURITY_POLICY, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS,
};
use axum::http::{HeaderValue, Uri};
use axum::response::{IntoResponse, Response};
use futures::StreamExt;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::Deserialize;
use serde_json::json;
use tokio::io::AsyncReadExt;
use tokio_util::io::ReaderStream;
use utoipa::{IntoParams, ToSchema};
use wentle::FileKind;

use super::guest::Guest;
use super::{FILE_NOT_FOUND, Site, find, find_kind, split};
use crate::error::{ApiError, ApiResult};
use crate::http::extract::{Json, Query};
use crate::users::Caller;

const CHUNK: usize = 64 << 10;
const MAX_ARCHIVE_PATHS: usize = 10_000;

/// A reply whose bytes a user chose. A browser runs no script in it, and gives it no origin.
pub fn inert(media_type: &str, body: Body) -> Response {
    let charset = if media_type.starts_with("text/") { "; charset=utf-8" } else { "" };
    let safeguards = [(X_CONTENT_TYPE_OPTIONS, "nosniff"), (CONTENT_SECURITY_POLICY, "sandbox")];
    ([(CONTENT_TYPE, format!("{media_type}{charset}"))], safeguards, body).into_response()
}

/// What a file's extension says that it is.
pub fn media_type(path: &str) -> &'static str {
    mime_guess::from_path(path).first_raw().unwrap_or("application/octet-stream")
}

/// Streams the regular file at an absolute path.
pub async fn raw(caller: Caller, path: &str) -> ApiResult<Response> {
    let before = find_kind(&caller, path, FileKind::File, FILE_NOT_FOUND).await?;
    let file = caller.files().open(path).await?;
    // If the name has changed hands meanwhile, that length is not this file's.
    let length = caller.files().metadata(path).await.is_ok_and(|after| after == before).then_some(before.len);
    let chunks = ReaderStream::with_capacity(file.take(length.unwrap_or(u64::MAX)), CHUNK);
    let chunks = chunks.inspect(move |_| {
        let _keeps_the_sandbox = &caller;
    });
    let mut response = inert(media_type(path), Body::from_stream(chunks));
    response.headers_mut().extend(length.map(|length| (CONTENT_LENGTH, length.into())));
    Ok(response)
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
    let zip = Guest::start(&Site::of(&caller), "archive", json!({ "paths": paths }))?.into_body().await?;
    let disposition =
        HeaderValue::try_from(attachment(&format!("{name}.zip"))).map_err(ApiError::internal)?;
    Ok(([(CONTENT_DISPOSITION, disposition)], inert("application/zip", zip)).into_response())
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
