//! Writing and editing text files.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::ToSchema;
use wentle::FileKind;

use super::guest::Guest;
use super::save::{is_full, length, save};
use super::{Draft, FILE_NOT_FOUND, Site, find_kind, refused_change};
use crate::error::{ApiError, ApiResult};
use crate::http::extract::Json;
use crate::users::Caller;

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
    let (site, path) = (Site::of(&caller), caller.resolve(&body.path)?);
    save(&site, site.take_turn().await, &path, body.content.into()).await.map(Json).map_err(refused_change)
}

#[derive(Deserialize, Serialize, ToSchema)]
pub struct ReplaceRequest {
    /// The file, absolute or relative to the working directory.
    path: String,
    /// The edits, in order. Each sees the text, and the line numbers, that those before it left.
    replacements: Vec<ReplacementChunk>,
}

#[derive(Deserialize, Serialize, ToSchema)]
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
    Json(mut body): Json<ReplaceRequest>,
) -> ApiResult<Json<Value>> {
    body.path = caller.resolve(&body.path)?;
    let site = Site::of(&caller);
    let turn = site.take_turn().await;
    find_kind(&caller, &body.path, FileKind::File, FILE_NOT_FOUND).await?;
    let replace = async move {
        let _turn = turn;
        match replace_by_draft(&site, &body).await {
            Err(error) if is_full(&error) => {
                Guest::run_to_end(&site, "replace_in_place", &body, Vec::new()).await?;
                Ok(json!({ "path": body.path, "size": length(&site, &body.path).await? }))
            }
            outcome => outcome,
        }
    };
    // It is finished even if the client hangs up.
    caller.app.tasks.spawn(replace).await.map_err(ApiError::internal)?.map(Json).map_err(refused_change)
}

async fn replace_by_draft(site: &Site, request: &ReplaceRequest) -> ApiResult<Value> {
    let mut edited = Guest::start(site, "replace", request)?;
    // Most refusals come with the first piece, and need no draft.
    let mut piece = edited.next().await?;
    let mut draft = Draft::begin(site, &request.path).await?;
    let copy = async {
        while let Some(bytes) = piece {
            draft.write(&bytes).await?;
            piece = edited.next().await?;
        }
        Ok(())
    };
    match copy.await {
        Ok(()) => draft.finish().await,
        Err(error) => draft.discard(error).await,
    }
}
