//! Making directories, deleting and moving. A symbolic link is itself what is deleted or moved.

use std::io::ErrorKind;
use std::path::Path;

use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::{IntoParams, ToSchema};
use wentle::{FileKind, Files};

use super::browse::PathBody;
use super::{Site, cause, refused_change, split};
use crate::error::{ApiError, ApiResult};
use crate::http::extract::{Json, Query};
use crate::users::Caller;

pub async fn make_directory(caller: Caller, Json(body): Json<PathBody>) -> ApiResult<Json<Value>> {
    let path = caller.resolve_from_home(&body.path)?;
    caller.files().create_dir_all(&path).await.map_err(refused_change)?;
    Ok(Json(json!({ "path": path })))
}

#[derive(Deserialize, IntoParams)]
pub struct Remove {
    path: String,
}

pub async fn remove(caller: Caller, Query(query): Query<Remove>) -> ApiResult<Json<Value>> {
    let (files, path) = (caller.files(), caller.resolve_from_home(&query.path)?);
    files.symlink_metadata(&path).await.map_err(|_| ApiError::not_found("Path not found"))?;
    spare_home(&caller, &path)?;
    let kind = if is_directory(&files, &path).await { "directory" } else { "file" };
    files.remove_dir_all(&path).await.map_err(refused_change)?;
    Ok(Json(json!({ "path": path, "type": kind })))
}

#[derive(Deserialize, Serialize, ToSchema)]
pub struct Move {
    source: String,
    destination: String,
}

pub async fn rename(caller: Caller, Json(body): Json<Move>) -> ApiResult<Json<Move>> {
    let source = caller.resolve_from_home(&body.source)?;
    let destination = caller.resolve_from_home(&body.destination)?;
    let (files, _turn) = (caller.files(), Site::of(&caller).take_turn().await);
    files.symlink_metadata(&source).await.map_err(|_| ApiError::not_found("Source path not found"))?;
    if !is_directory(&files, split(&destination).0).await {
        return Err(ApiError::bad_request("Destination parent directory not found"));
    }
    if files.symlink_metadata(&destination).await.is_ok() {
        return Err(ApiError::new(StatusCode::CONFLICT, "Destination already exists"));
    }
    spare_home(&caller, &source)?;
    if Path::new(&destination).starts_with(&source) {
        return Err(ApiError::bad_request(format!("{source} cannot be moved into itself")));
    }
    match files.rename(&source, &destination).await {
        Err(error) if cause(&error) == Some(ErrorKind::CrossesDevices) => {
            // It removes the source only once all of it has been copied.
            let mv = caller.sandbox().command("/usr/bin/mv").args(["-nT", "--", &source, &destination]);
            mv.current_dir("/").max_output(1 << 20).output().await?.into_stdout()?;
        }
        outcome => outcome.map_err(refused_change)?,
    }
    Ok(Json(Move { source, destination }))
}

async fn is_directory(files: &Files, path: &str) -> bool {
    files.metadata(path).await.is_ok_and(|found| found.kind == FileKind::Directory)
}

/// An empty path stands for home, so a slip in a client would take everything.
fn spare_home(caller: &Caller, path: &str) -> ApiResult<()> {
    match [caller.home(), "/home/user"].iter().any(|home| Path::new(home).starts_with(path)) {
        true => Err(ApiError::bad_request(format!("{path} holds all of the home directory, and must stay"))),
        false => Ok(()),
    }
}
