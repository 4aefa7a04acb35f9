//! Writing and editing text files.

use serde::Deserialize;
use serde_json::Value;
use utoipa::ToSchema;
use wentle::FileKind;

use super::reply;
use crate::http::error::ApiResult;
use crate::http::extract::Json;
use crate::service::Caller;
use crate::service::files::{self, FILE_NOT_FOUND, Replacement, SandboxHandle, find_kind};

#[derive(Deserialize, ToSchema)]
pub struct WriteRequest {
    /// The file, absolute or relative to the working directory.
    path: String,
    /// All of the file's new text.
    content: String,
}

/// Write a file
///
/// Saves text as a file, in place of all that the file held, and makes any directories above it that are missing. To change only a part of a file, use replace_file_content.
#[utoipa::path(post, path = "/files/write", request_body = WriteRequest, responses(
    (status = 200, description = "The file's absolute path, and its size in bytes."),
    (status = 400, description = "The file cannot be written, and is as it was."),
))]
pub async fn write_file(caller: Caller, Json(body): Json<WriteRequest>) -> ApiResult<Json<Value>> {
    let (handle, path) = (SandboxHandle::of(&caller), caller.resolve(&body.path)?);
    let saved = files::save(&handle, handle.lock_writes().await, &path, body.content.into()).await;
    saved.map(reply::saved).map_err(reply::change_error)
}

#[derive(Deserialize, ToSchema)]
pub struct ReplaceRequest {
    /// The file, absolute or relative to the working directory.
    path: String,
    /// The edits, in order. Each sees the text, and the line numbers, that those before it left.
    replacements: Vec<ReplacementChunk>,
}

#[derive(Deserialize, ToSchema)]
pub struct ReplacementChunk {
    /// The text to find, exactly as read_file shows it, with its indentation. It may span lines.
    target: String,
    /// The text to put in its place. Empty text deletes it.
    replacement: String,
    /// Look only from this line on, counting from 1.
    #[schema(minimum = 1)]
    start_line: Option<u64>,
    /// Look only up to and including this line.
    #[schema(minimum = 1)]
    end_line: Option<u64>,
    /// Make this true to replace every occurrence. Otherwise there must be exactly one.
    #[serde(default)]
    #[schema(default = false)]
    allow_multiple: bool,
}

/// Edit a file
///
/// Replaces exact pieces of text in a file. Either all the edits are made or none is. If a target occurs more than once, quote more of the text around it, give a range of lines, or set allow_multiple.
#[utoipa::path(post, path = "/files/replace", request_body = ReplaceRequest, responses(
    (status = 200, description = "The file's absolute path, and its new size in bytes."),
    (status = 400, description = "A target is missing or occurs more than once, and the file is as it was."),
    (status = 404, description = "There is no such file."),
))]
pub async fn replace_file_content(
    caller: Caller,
    Json(body): Json<ReplaceRequest>,
) -> ApiResult<Json<Value>> {
    let (handle, path) = (SandboxHandle::of(&caller), caller.resolve(&body.path)?);
    let guard = handle.lock_writes().await;
    find_kind(&caller, &path, FileKind::File, FILE_NOT_FOUND).await?;
    let replacements = body.replacements.into_iter().map(Replacement::from).collect();
    files::replace(&handle, guard, path, replacements).await.map(reply::saved).map_err(reply::change_error)
}

impl From<ReplacementChunk> for Replacement {
    fn from(chunk: ReplacementChunk) -> Self {
        let ReplacementChunk { target, replacement, start_line, end_line, allow_multiple } = chunk;
        Self { target, replacement, start_line, end_line, allow_multiple }
    }
}
