//! The `/files` and `/skills` routes.
//!
//! The host moves bytes and names. Whatever reads a file's contents, walks a tree or takes a pattern is done by a
//! [`guest`] in the user's sandbox, whose output is passed on as a stream.

mod browse;
mod download;
mod draft;
mod edit;
mod guest;
mod manage;
mod save;
mod search;
mod site;
mod skills;
mod upload;

use std::io::ErrorKind;

use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::Response;
use axum::routing::{delete, get, post};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;
use wentle::{FileKind, Metadata};

use self::draft::Draft;
pub use self::draft::is_draft;
pub use self::save::save;
pub use self::site::{Site, Turn};
use crate::error::{ApiError, ApiResult};
use crate::state::App;
use crate::users::{Caller, Owner};

const FILE_NOT_FOUND: &str = "File not found";

/// Those that are in the OpenAPI document are a model's tools. The others serve a file browser.
pub fn routes() -> OpenApiRouter<App> {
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
    State(app): State<App>,
    owner: Owner,
    request: Request,
    next: Next,
) -> ApiResult<Response> {
    const ONLY_READ: [&str; 3] = ["/files/archive", "/files/compare", "/files/cwd"];
    let may_change = !request.method().is_safe() && !ONLY_READ.contains(&request.uri().path());
    let response = next.run(request).await;
    if let Some(user) = app.users.find(&owner.user).filter(|_| may_change && response.status().is_success()) {
        user.save_changes().await?;
    }
    Ok(response)
}

/// What `path` leads to. `missing` is the text of the 404 if that is nothing.
async fn find(caller: &Caller, path: &str, missing: &str) -> ApiResult<Metadata> {
    caller.files().metadata(path).await.map_err(|error| match cause(&error) {
        Some(ErrorKind::PermissionDenied) | None => error.into(),
        Some(_) => ApiError::not_found(missing),
    })
}

/// As [`find`], where a file of another kind is as good as none.
async fn find_kind(caller: &Caller, path: &str, kind: FileKind, missing: &str) -> ApiResult<Metadata> {
    let found = find(caller, path, missing).await?;
    if found.kind == kind { Ok(found) } else { Err(ApiError::not_found(missing)) }
}

/// How an operation on a file failed.
fn cause(error: &wentle::Error) -> Option<ErrorKind> {
    if let wentle::Error::File { cause, .. } = error { Some(cause.kind()) } else { None }
}

/// The routes that change files, upload aside, answer 400 also when permission is denied.
fn refused_change(error: impl Into<ApiError>) -> ApiError {
    let mut error = error.into();
    if error.status == StatusCode::FORBIDDEN {
        error.status = StatusCode::BAD_REQUEST;
    }
    error
}

/// Splits an absolute, normalised path into its folder and its last name.
fn split(path: &str) -> (&str, &str) {
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    (if folder.is_empty() { "/" } else { folder }, name)
}
