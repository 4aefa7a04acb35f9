//! Looking at files: the session's directory, listing, reading and comparing.

use axum::http::StatusCode;
use axum::response::Response;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::{IntoParams, ToSchema};
use wentle::FileKind;

use super::{download, reply};
use crate::http::error::{ApiError, ApiResult, Invalid};
use crate::http::extract::{Json, Query};
use crate::service::Caller;
use crate::service::files::{FILE_NOT_FOUND, find_kind};
use crate::service::path::split;

const DIRECTORY_NOT_FOUND: &str = "Directory not found";

pub fn here() -> String {
    ".".into()
}

#[derive(Deserialize, ToSchema)]
pub struct PathBody {
    pub path: String,
}

pub async fn get_cwd(caller: Caller) -> Json<Value> {
    let mut reply = json!({ "cwd": caller.cwd(), "home": caller.home() });
    if let Some(root) = browser_root(&caller) {
        let label = match split(&root).1 {
            _ if root == caller.home() => "Home",
            "" => "/",
            name => name,
        };
        reply["root"] = json!({ "path": root, "label": label });
    }
    Json(reply)
}

/// The folder that a file browser shows as its top. It confines nothing.
fn browser_root(caller: &Caller) -> Option<String> {
    let setting = caller.service.settings.file_browser_root.trim();
    let path = match &*setting.to_ascii_lowercase() {
        "filesystem" => return None,
        "home" | "~" => here(),
        _ => setting.strip_prefix("~/").unwrap_or(setting).replace("{{home}}", caller.home()),
    };
    caller.resolve_from_home(&path).ok()
}

pub async fn set_cwd(caller: Caller, Json(body): Json<PathBody>) -> ApiResult<Json<Value>> {
    let cwd = caller.resolve_from_home(&body.path)?;
    find_kind(&caller, &cwd, FileKind::Directory, DIRECTORY_NOT_FOUND).await?;
    caller.set_cwd(&cwd);
    Ok(Json(json!({ "cwd": cwd })))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct List {
    /// The directory, absolute or relative to the working directory.
    #[serde(default = "here")]
    #[param(default = here)]
    directory: String,
}

/// List a directory
///
/// Gives the name, type, size and modification time of each entry of one directory, hidden ones included, and whether you may write to it. To look through subdirectories as well, use glob_search.
#[utoipa::path(get, path = "/files/list", params(List), responses(
    (status = 200, description = "The entries, sorted by name."),
    (status = 404, description = "There is no such directory."),
))]
pub async fn list_files(caller: Caller, Query(query): Query<List>) -> ApiResult<Response> {
    let directory = caller.resolve(&query.directory)?;
    find_kind(&caller, &directory, FileKind::Directory, DIRECTORY_NOT_FOUND).await?;
    reply::from_tool(&caller, "list", json!({ "directory": directory })).await
}

#[derive(Deserialize, Serialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Read {
    /// The file, absolute or relative to the working directory.
    path: String,
    /// The first line that you want, counting from 1.
    #[param(minimum = 1)]
    start_line: Option<u64>,
    /// The last line that you want. Leave it out to read to the end.
    #[param(minimum = 1)]
    end_line: Option<u64>,
}

/// Read a file
///
/// Gives you a UTF-8 text file's contents and its total number of lines. For a long file, ask for a range of lines. An image comes back as an image that you can look at. Other binary files, PDF and Office documents among them, are refused. The user does not see what you read: display_file is for that.
#[utoipa::path(get, path = "/files/read", params(Read), responses(
    (status = 200, description = "The lines, or the image."),
    (status = 404, description = "There is no such file."),
    (status = 415, description = "The file is neither text nor an image."),
))]
pub async fn read_file(caller: Caller, Query(mut query): Query<Read>) -> ApiResult<Response> {
    query.path = caller.resolve(&query.path)?;
    let size = find_kind(&caller, &query.path, FileKind::File, FILE_NOT_FOUND).await?.len;
    match reply::from_tool(&caller, "read", &query).await {
        Err(ApiError { status: status @ StatusCode::UNSUPPORTED_MEDIA_TYPE, .. }) => {
            let media_type = download::media_type(&query.path);
            if caller
                .service
                .settings
                .binary_mime_prefixes
                .iter()
                .any(|prefix| media_type.starts_with(prefix))
            {
                return download::raw(caller, &query.path).await;
            }
            Err(ApiError::new(status, format!("Unsupported binary file type: {media_type} ({size} bytes)")))
        }
        outcome => outcome,
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Display {
    /// The file, absolute or relative to the working directory.
    path: String,
}

/// Show a file to the user
///
/// Opens a file in the user's viewer, for instance a report or a picture that you have made. You learn only whether the file exists. To see its contents yourself, use read_file.
#[utoipa::path(get, path = "/files/display", params(Display), responses(
    (status = 200, description = "The absolute path, and whether a file is there."),
))]
pub async fn display_file(caller: Caller, Query(query): Query<Display>) -> ApiResult<Json<Value>> {
    let path = caller.resolve(&query.path)?;
    let exists = caller.files().metadata(&path).await.is_ok_and(|found| found.kind == FileKind::File);
    Ok(Json(json!({ "path": path, "exists": exists })))
}

#[derive(Deserialize, Serialize, ToSchema)]
pub struct Compare {
    original: String,
    revised: String,
    #[serde(default)]
    ignore_whitespace: bool,
}

pub async fn compare(caller: Caller, Json(mut body): Json<Compare>) -> ApiResult<Response> {
    let sides = [("original", &mut body.original), ("revised", &mut body.revised)];
    let empty = sides.iter().filter(|(_, path)| path.is_empty()).map(|(field, _)| {
        Invalid::new("string_too_short", ["body", field], "String should have at least 1 character", "")
            .context(json!({ "min_length": 1 }))
    });
    let faults: Vec<_> = empty.collect();
    if !faults.is_empty() {
        return Err(faults.into());
    }
    for (_, path) in sides {
        *path = caller.resolve(path)?;
        find_kind(&caller, path, FileKind::File, &format!("{}: {FILE_NOT_FOUND}.", split(path).1)).await?;
    }
    reply::from_tool(&caller, "compare", body).await
}
