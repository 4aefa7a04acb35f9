//! The `/files` and `/skills` routes.

mod browse;
mod download;
mod edit;
mod manage;
mod reply;
mod search;
mod skills;
mod upload;

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;
use axum::routing::{delete, get, post};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::http::error::ApiResult;
use crate::service::{Owner, Service};

/// Those that are in the OpenAPI document are a model's tools. The others serve a file browser.
pub fn routes() -> OpenApiRouter<Arc<Service>> {
    OpenApiRouter::new()
        .routes(routes!(browse::list_files))
        .routes(routes!(browse::read_file))
        .routes(routes!(browse::display_file))
        .routes(routes!(edit::write_file))
        .routes(routes!(edit::replace_file_content))
        .routes(routes!(search::grep_search))
        .routes(routes!(search::match_files))
        .routes(routes!(search::search_files))
        .routes(routes!(search::glob_search))
        .route("/files/cwd", get(browse::get_cwd).post(browse::set_cwd))
        .route("/files/compare", post(browse::compare))
        .route("/files/view", get(download::view))
        .route("/files/serve/{*path}", get(download::serve))
        .route("/files/archive", post(download::archive))
        .route("/files/upload", post(upload::upload))
        .route("/files/mkdir", post(manage::make_directory))
        .route("/files/delete", delete(manage::remove))
        .route("/files/move", post(manage::rename))
        .route("/skills", get(skills::list))
        .route("/skills/read", get(skills::read))
}

/// Middleware. A change is acknowledged only once it would survive a restart.
pub async fn save_changes(
    State(service): State<Arc<Service>>,
    owner: Owner,
    request: Request,
    next: Next,
) -> ApiResult<Response> {
    const ONLY_READ: [&str; 2] = ["/files/archive", "/files/compare"];
    let may_change = !request.method().is_safe() && !ONLY_READ.contains(&request.uri().path());
    let is_cwd = request.uri().path() == "/files/cwd";
    let response = next.run(request).await;
    if let Some(user) =
        service.find_user(&owner.user).filter(|_| may_change && response.status().is_success())
    {
        // A data folder does not keep a session's directory, so it cannot fail to.
        if is_cwd { user.save_or_note().await.map(drop) } else { user.save_changes().await }?;
    }
    Ok(response)
}
