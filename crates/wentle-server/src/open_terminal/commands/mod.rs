//! The `/execute` routes: commands that run on a terminal and are polled by id.
//!
//! The comments on the handlers and their inputs go into the OpenAPI document, where models read them.

mod escapes;
mod report;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::{FromRequestParts, Path, State};
use axum::http::HeaderMap;
use axum::http::request::Parts;
use axum::response::Response;
use axum::routing::get;
use serde::Deserialize;
use serde_json::{Value, json};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use self::report::Extras;
use crate::http::error::{ApiError, ApiResult, Invalid};
use crate::http::extract::{Json, Query};
use crate::http::{auth, pieces};
use crate::service::allowance::Admission;
use crate::service::commands::CommandSpec;
use crate::service::{Caller, ErrorKind, Owner, Service, UserCommand};

const JSON: &str = "application/json";

pub fn routes() -> OpenApiRouter<Arc<Service>> {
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

/// Run a shell command
///
/// Runs a bash script in your sandbox and returns its status, exit code and output. Pass `wait` to get the result in
/// the same call. If the status is still `running`, use the returned `id` to read more output, send input or kill it.
/// A server stays `running`, with its ports in `listening_ports`, and other commands reach it at localhost.
///
/// Each call starts a new shell on a terminal: files stay, but `cd` and variables do not carry over. Standard error
/// is part of the output. Only the programs in /usr/bin exist, and no others can be installed.
#[utoipa::path(post, path = "/execute", params(Reading), request_body = ExecRequest)]
async fn run_command(
    caller: Caller,
    admission: Admission,
    headers: HeaderMap,
    Query(reading): Query<Reading>,
    Json(request): Json<ExecRequest>,
) -> ApiResult<Response> {
    let key = headers.get("idempotency-key").map(|key| key.as_bytes()).filter(|key| !key.is_empty());
    let spec =
        CommandSpec { command: request.command, cwd: request.cwd, env: request.env.unwrap_or_default() };
    let (command, notes) = caller.run_command(spec, key).await.map_err(|error| match (error.kind, key) {
        (ErrorKind::KeyReused, Some(key)) => {
            let place = ["header", "Idempotency-Key"];
            Invalid::new("value_error", place, error.message, String::from_utf8_lossy(key)).into()
        }
        _ => ApiError::from(error),
    })?;
    let extras = Extras { cwd: Some(command.record.cwd.clone()), notes };
    wait_and_report(&caller.service, command, admission, 0, reading, extras).await
}

/// List commands
///
/// Lists this chat's commands, oldest first: those that are running, and those that ended in the last five minutes.
#[utoipa::path(get, path = "/execute")]
async fn list_processes(
    State(service): State<Arc<Service>>,
    owner: Owner,
    admission: Admission,
) -> ApiResult<Response> {
    Ok(pieces::send(admission, JSON, report::list(service.list_commands(&owner).await?)))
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
    State(service): State<Arc<Service>>,
    Query(StatusQuery { wait, offset, tail }): Query<StatusQuery>,
    command: UserCommand,
    admission: Admission,
) -> ApiResult<Response> {
    wait_and_report(&service, command, admission, offset, Reading { wait, tail }, Extras::default()).await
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
    command: ApiResult<UserCommand>,
    admission: Admission,
    Json(request): Json<InputRequest>,
) -> ApiResult<Json<Value>> {
    let command = command?;
    command.record.check_running()?;
    let keys = admission.compute(request.input.len(), move || escapes::unescape(&request.input)).await?;
    let keys = keys.map_err(|why| ApiError::bad_request(format!("Invalid escape in input: {why}")))?;
    command.record.type_keys(keys.as_bytes()).await?;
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
async fn kill_process(Query(query): Query<KillQuery>, command: UserCommand) -> Json<Value> {
    command.kill(query.force).await;
    Json(json!({ "status": "killed" }))
}

async fn log_file(command: UserCommand, admission: Admission) -> ApiResult<Response> {
    let lines = report::log_lines(command.record);
    command.user.save_or_note().await?;
    Ok(pieces::send(admission, "application/jsonl", lines))
}

async fn wait_and_report(
    service: &Service,
    command: UserCommand,
    admission: Admission,
    offset: u64,
    Reading { wait, tail }: Reading,
    mut extras: Extras,
) -> ApiResult<Response> {
    // The status is taken first, so that `done` never comes without all of the output.
    let (exit, note) =
        command.wait(wait.map_or(service.settings.default_wait, Duration::from_secs_f64)).await?;
    extras.notes.extend(note);
    let cursor = command.record.cursor(offset, tail);
    Ok(pieces::send(admission, JSON, report::with_output(command.record, exit, &extras, cursor)))
}

/// The caller's command that the path names.
impl FromRequestParts<Arc<Service>> for UserCommand {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, service: &Arc<Service>) -> ApiResult<Self> {
        let owner = auth::identify(service, &parts.headers)?;
        // An id that is not UTF-8 finds no command, like an empty one.
        let id = Path::<String>::from_request_parts(parts, service).await.map(|id| id.0).unwrap_or_default();
        Ok(service.find_command(&owner, &id)?)
    }
}
