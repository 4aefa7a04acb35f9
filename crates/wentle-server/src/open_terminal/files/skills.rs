//! The agent skills that are installed under a user's home.

use axum::response::Response;
use serde::Deserialize;
use serde_json::json;
use utoipa::IntoParams;

use super::reply;
use crate::http::error::ApiResult;
use crate::http::extract::Query;
use crate::service::Caller;

pub async fn list(caller: Caller) -> ApiResult<Response> {
    reply::from_tool(&caller, "skills", json!({ "home": caller.home() })).await
}

#[derive(Deserialize, IntoParams)]
pub struct Named {
    name: String,
}

pub async fn read(caller: Caller, Query(skill): Query<Named>) -> ApiResult<Response> {
    reply::from_tool(&caller, "skills", json!({ "home": caller.home(), "name": skill.name })).await
}
