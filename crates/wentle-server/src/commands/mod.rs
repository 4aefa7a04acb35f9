//! The `/execute` routes: commands that run on a terminal and are looked in on by id.
//!
//! The comments on the handlers and their inputs go into the OpenAPI document, where models read them.

mod escapes;
mod log;
mod record;
mod table;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::{FromRequestParts, Path, State};
use axum::http::HeaderMap;
use axum::http::header::{CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS};
use axum::http::request::Parts;
use axum::response::IntoResponse;
use axum::routing::get;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use self::log::Page;
use self::record::Record;
use self::table::Order;
pub use self::table::{Commands, Receipt};
use crate::error::{ApiError, ApiResult};
use crate::http::extract::{Json, Query};
use crate::process::type_keys;
use crate::state::App;
use crate::users::{Caller, Lease, Owner};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_processes, run_command))
        .routes(routes!(get_process_status))
        .routes(routes!(send_process_input))
        .routes(routes!(kill_process))
        .route("/execute/{process_id}/log", get(log_file))
}

#[derive(Deserialize, ToSchema)]
struct ExecRequest {
    /// A bash script. It may have several lines, pipes, redirections and here-documents.
    #[schema(examples("ls -la", "sort names.txt | uniq -c"))]
    command: String,
    /// Where to run it. The default is the working directory, and a relative path starts there.
    cwd: Option<String>,
    /// Environment variables to set for this command only.
    env: Option<BTreeMap<String, String>>,
}

#[derive(Deserialize, ToSchema)]
struct InputRequest {
    /// What to type. End a line with \n to submit it; \x03 is Ctrl-C, \x04 is Ctrl-D, and \\ is a backslash.
    input: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Reading {
    /// How many seconds to wait for the command to end. The reply comes as soon as it does, so be generous. A
    /// command that takes longer keeps running.
    #[param(minimum = 0, maximum = 300)]
    wait: Option<f64>,
    /// Return only this many of the newest output entries. An entry holds up to 4 KB.
    #[param(minimum = 1)]
    tail: Option<u64>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct StatusQuery {
    /// How many seconds to wait for the command to end. The reply comes as soon as it does.
    #[param(minimum = 0, maximum = 300)]
    wait: Option<f64>,
    /// The first output entry to return. Pass the last reply's next_offset to get only what is new.
    #[serde(default)]
    #[param(minimum = 0, default = 0)]
    offset: u64,
    /// Return only this many of the newest output entries. An entry holds up to 4 KB.
    #[param(minimum = 1)]
    tail: Option<u64>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct KillQuery {
    /// Kill it at once, with no chance to clean up.
    #[serde(default)]
    #[param(default = false)]
    force: bool,
}

#[derive(Serialize)]
struct Summary {
    id: String,
    command: String,
    status: &'static str,
    exit_code: Option<i32>,
    /// The path, on this server, of [`log_file`].
    log_path: String,
    /// The sandbox's limit that it ran into.
    #[serde(skip_serializing_if = "Option::is_none")]
    limit: Option<String>,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    summary: Summary,
    #[serde(skip_serializing_if = "Option::is_none")]
    cwd: Option<String>,
    #[serde(flatten)]
    page: Page,
}

/// The caller's command that the path names.
struct Named {
    record: Arc<Record>,
    _lease: Lease,
}

/// Run a shell command
///
/// Runs a bash script in your sandbox and returns its status, exit code and output. Pass `wait` to get the result in
/// the same call. If the status is still `running`, use the returned `id` to read more output, send input or kill it.
///
/// Each call starts a new shell on a terminal: files stay, but `cd` and variables do not carry over. Standard error
/// is part of the output. Only the programs in /usr/bin exist, and no others can be installed.
#[utoipa::path(post, path = "/execute", params(Reading), request_body = ExecRequest)]
async fn run_command(
    caller: Caller,
    headers: HeaderMap,
    Query(reading): Query<Reading>,
    Json(request): Json<ExecRequest>,
) -> ApiResult<Json<Report>> {
    let key = headers.get("idempotency-key").map(|key| key.as_bytes()).filter(|key| !key.is_empty());
    let order = Order { command: request.command, cwd: request.cwd, env: request.env.unwrap_or_default() };
    let record = caller.lease().commands.start(&caller, order, key)?;
    let report = report(&caller.app, &record, 0, reading).await;
    Ok(Json(Report { cwd: Some(record.cwd.clone()), ..report }))
}

/// List commands
///
/// Lists this chat's commands, oldest first: those that are running, and those that ended in the last five minutes.
#[utoipa::path(get, path = "/execute")]
async fn list_processes(State(app): State<App>, owner: Owner) -> Json<Vec<Summary>> {
    let records = app.users.find(&owner.user).map(|user| user.commands.list(&owner.session));
    Json(records.iter().flatten().map(|record| summary(record)).collect())
}

/// Check on a command
///
/// Returns the status, exit code and output of a command that run_command started. Reading uses nothing up, so the
/// same output can be asked for again.
#[utoipa::path(
    get,
    path = "/execute/{process_id}/status",
    params(("process_id" = String, Path, description = "The id that run_command returned."), StatusQuery),
    responses((status = 404, description = "There is no such command."))
)]
async fn get_process_status(
    State(app): State<App>,
    Query(StatusQuery { wait, offset, tail }): Query<StatusQuery>,
    named: Named,
) -> Json<Report> {
    Json(report(&app, &named.record, offset, Reading { wait, tail }).await)
}

/// Type into a running command
///
/// Sends keystrokes to a command that run_command started, for instance to answer a prompt. No newline is added.
/// Call get_process_status afterwards to see what it did.
#[utoipa::path(
    post,
    path = "/execute/{process_id}/input",
    params(("process_id" = String, Path, description = "The id that run_command returned.")),
    request_body = InputRequest,
    responses(
        (status = 400, description = "The command has ended or closed its input, or an escape is malformed."),
        (status = 404, description = "There is no such command."),
    )
)]
async fn send_process_input(
    named: ApiResult<Named>,
    Json(request): Json<InputRequest>,
) -> ApiResult<Json<Value>> {
    let named = named?;
    let exited = || ApiError::bad_request("Process has already exited");
    let handle = named.record.handle().filter(|_| named.record.ending().is_none()).ok_or_else(exited)?;
    let keys = escapes::unescape(&request.input);
    let keys = keys.map_err(|why| ApiError::bad_request(format!("Invalid escape in input: {why}")))?;
    let closed = || match handle.state().exit_status() {
        Some(_) => exited(),
        None => ApiError::bad_request("Process stdin is closed"),
    };
    type_keys(&handle, keys.as_bytes(), closed).await?;
    Ok(Json(json!({ "status": "ok" })))
}

/// Kill a command
///
/// Ends a command and all that it started. It gets SIGTERM, and SIGKILL two seconds later if it is still there. Its
/// output stays readable.
#[utoipa::path(
    delete,
    path = "/execute/{process_id}",
    params(("process_id" = String, Path, description = "The id that run_command returned."), KillQuery),
    responses((status = 404, description = "There is no such command."))
)]
async fn kill_process(Query(query): Query<KillQuery>, named: Named) -> Json<Value> {
    named.record.kill(query.force).await;
    Json(json!({ "status": "killed" }))
}

/// The log as the JSON lines that open-terminal writes to a file.
async fn log_file(Named { record, .. }: Named) -> impl IntoResponse {
    let seconds = |time: Timestamp| time.as_duration().as_secs_f64();
    let (ending, page) = (record.ending(), record.log.lock().page(0, None));
    let ts = seconds(record.started);
    let first = match page.next_offset - page.output.len() as u64 {
        0 => json!({ "type": "start", "command": record.command, "pid": record.pid, "ts": ts }),
        offset => json!({ "type": "log_rotated", "offset": offset, "ts": ts }),
    };
    let entries =
        page.output.iter().map(|it| json!({ "type": "output", "data": it.data, "ts": seconds(it.time) }));
    let last = ending.map(|it| {
        json!({ "type": "end", "exit_code": it.exit_code(), "log_rotated": page.truncated, "ts": seconds(it.time) })
    });
    let lines: String =
        [first].into_iter().chain(entries).chain(last).map(|line| format!("{line}\n")).collect();
    ([(CONTENT_TYPE, "application/jsonl"), (X_CONTENT_TYPE_OPTIONS, "nosniff")], lines)
}

async fn report(app: &App, record: &Record, offset: u64, Reading { wait, tail }: Reading) -> Report {
    record.wait(wait.map_or(app.settings.default_wait, Duration::from_secs_f64)).await;
    // The status is taken first, so that `done` never comes without all of the output.
    let summary = summary(record);
    Report { summary, cwd: None, page: record.log.lock().page(offset, tail) }
}

fn summary(record: &Record) -> Summary {
    let ending = record.ending();
    Summary {
        id: record.id.clone(),
        command: record.command.clone(),
        status: ending.map_or("running", |ending| if ending.was_killed() { "killed" } else { "done" }),
        exit_code: ending.map(|ending| ending.exit_code()),
        log_path: format!("/execute/{}/log", record.id),
        limit: ending.and_then(|ending| ending.status.limit()).map(|limit| limit.to_string()),
    }
}

impl FromRequestParts<App> for Named {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> ApiResult<Self> {
        let owner = Owner::from_headers(app, &parts.headers)?;
        let id = Path::<String>::from_request_parts(parts, app).await.ok();
        let named = app.users.find(&owner.user).zip(id).and_then(|(user, id)| {
            Some(Self { record: user.commands.find(&owner.session, &id)?, _lease: user })
        });
        named.ok_or_else(|| ApiError::not_found("Process not found"))
    }
}
