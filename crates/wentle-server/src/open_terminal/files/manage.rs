//! Making directories, deleting and moving.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::{IntoParams, ToSchema};

use super::browse::PathBody;
use super::reply::change_error;
use crate::http::error::ApiResult;
use crate::http::extract::{Json, Query};
use crate::service::{Caller, files};

pub async fn make_directory(caller: Caller, Json(body): Json<PathBody>) -> ApiResult<Json<Value>> {
    let path = caller.resolve_from_home(&body.path)?;
    files::make_directory(&caller, &path).await.map_err(change_error)?;
    Ok(Json(json!({ "path": path })))
}

#[derive(Deserialize, IntoParams)]
pub struct Remove {
    path: String,
}

pub async fn remove(caller: Caller, Query(query): Query<Remove>) -> ApiResult<Json<Value>> {
    let path = caller.resolve_from_home(&query.path)?;
    let was_directory = files::remove(&caller, &path).await.map_err(change_error)?;
    Ok(Json(json!({ "path": path, "type": if was_directory { "directory" } else { "file" } })))
}

#[derive(Deserialize, Serialize, ToSchema)]
pub struct Move {
    source: String,
    destination: String,
}

pub async fn rename(caller: Caller, Json(body): Json<Move>) -> ApiResult<Json<Move>> {
    let source = caller.resolve_from_home(&body.source)?;
    let destination = caller.resolve_from_home(&body.destination)?;
    files::rename(&caller, &source, &destination).await.map_err(change_error)?;
    Ok(Json(Move { source, destination }))
}
