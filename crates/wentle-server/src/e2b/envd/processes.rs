//! The service `process.Process`: commands and terminals.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::http::StatusCode;
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use futures::{StreamExt, stream};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use wentle::{ExitStatus, Limit, Signal, Size};

use super::access::Access;
use super::connect::{Replies, Requests};
use crate::e2b::fault::{Fault, Result};
use crate::service::directory;
use crate::service::managed::{Event, Output, Process, ProcessSpec, Selector};

#[derive(Deserialize)]
pub struct Start {
    process: Config,
    pty: Option<Pty>,
    tag: Option<String>,
    stdin: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Config {
    cmd: String,
    args: Vec<String>,
    envs: BTreeMap<String, String>,
    cwd: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Pty {
    size: PtySize,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PtySize {
    cols: u16,
    rows: u16,
}

/// A request about one process, with further fields.
#[derive(Deserialize)]
pub struct About<T = Nothing> {
    process: Selector,
    #[serde(flatten)]
    fields: T,
}

#[derive(Deserialize)]
pub struct Nothing {}

#[derive(Deserialize)]
pub struct Resize {
    pty: Pty,
}

#[derive(Deserialize)]
pub struct SendInput {
    input: Input,
}

/// In base64.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Input {
    Stdin(String),
    Pty(String),
}

#[derive(Deserialize)]
pub struct SendSignal {
    signal: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum InputEvent {
    Start(About),
    Data(SendInput),
    Keepalive(IgnoredAny),
}

/// The process is killed when the client's patience runs out, but not if the client hangs up before that.
pub async fn start(access: Access, request: Start, timeout: Option<Duration>) -> Result<Replies> {
    let Start { process: Config { cmd: program, args, envs: env, cwd }, pty, tag, stdin } = request;
    let mut cwd = access.resolve(cwd.as_deref().unwrap_or_default())?;
    if *cwd == *access.user.home() {
        cwd = directory::prepare(&access.files(), &cwd).await.directory;
    }
    let (terminal, takes_input, user) = (pty.map(Pty::size), stdin != Some(false), access.user);
    let spec = ProcessSpec { program, args, env, cwd, user, tag, terminal, takes_input, timeout };
    let (process, events) = access.sandbox.start_process(spec)?;
    Ok(replies(access, &process, events))
}

pub async fn connect(access: Access, request: About, _: Option<Duration>) -> Result<Replies> {
    let process = request.find(&access)?;
    Ok(replies(access, &process, process.listen()?))
}

pub async fn list(access: Access, _: Nothing) -> Result<Json<Value>> {
    let describe = |process: &Arc<Process>| {
        let ProcessSpec { program, args, env, cwd, tag, .. } = &process.spec;
        let config = json!({ "cmd": program, "args": args, "envs": env, "cwd": cwd });
        json!({ "pid": process.handle.id(), "tag": tag, "config": config })
    };
    Ok(Json(json!({ "processes": Vec::from_iter(access.sandbox.processes().iter().map(describe)) })))
}

pub async fn resize(access: Access, request: About<Resize>) -> Result<Json<Value>> {
    let process = request.find(&access)?;
    process.handle.resize(request.fields.pty.size()).map_err(|error| Fault::invalid(error.to_string()))?;
    Ok(Json(json!({})))
}

pub async fn send_input(access: Access, request: About<SendInput>) -> Result<Json<Value>> {
    request.find(&access)?.send(&request.fields.bytes()?).await?;
    Ok(Json(json!({})))
}

pub async fn stream_input(access: Access, mut requests: Requests) -> Result<()> {
    let mut process = None;
    while let Some(event) = requests.next().await? {
        match (event, &process) {
            (InputEvent::Start(request), _) => process = Some(request.find(&access)?),
            (InputEvent::Data(data), Some(process)) => process.send(&data.bytes()?).await?,
            (InputEvent::Data(_), None) => return Err(Fault::invalid("Input came before the event `start`")),
            (InputEvent::Keepalive(_), _) => {}
        }
    }
    Ok(())
}

pub async fn send_signal(access: Access, request: About<SendSignal>) -> Result<Json<Value>> {
    let signal = match &request.fields.signal {
        signal if signal == "SIGNAL_SIGKILL" || signal == 9 => Signal::KILL,
        signal if signal == "SIGNAL_SIGTERM" || signal == 15 => Signal::TERM,
        other => return Err(Fault::invalid(format!("{other} is neither SIGNAL_SIGKILL nor SIGNAL_SIGTERM"))),
    };
    request.find(&access)?.signal(signal).await?;
    Ok(Json(json!({})))
}

pub async fn close_input(access: Access, request: About) -> Result<Json<Value>> {
    request.find(&access)?.close_input().await?;
    Ok(Json(json!({})))
}

impl<T> About<T> {
    fn find(&self, access: &Access) -> Result<Arc<Process>> {
        Ok(access.sandbox.find_process(&self.process)?)
    }
}

impl Pty {
    fn size(self) -> Size {
        Size::new(self.size.cols, self.size.rows)
    }
}

impl SendInput {
    fn bytes(&self) -> Result<Vec<u8>> {
        let (Input::Stdin(text) | Input::Pty(text)) = &self.input;
        STANDARD_NO_PAD
            .decode(text.trim_end_matches('='))
            .map_err(|error| Fault::invalid(format!("The input is not base64: {error}")))
    }
}

fn replies(access: Access, process: &Process, mut events: mpsc::Receiver<Event>) -> Replies {
    let (start, timeout) = (json!({ "start": { "pid": process.handle.id() } }), process.spec.timeout);
    let rest = stream::poll_fn(move |cx| events.poll_recv(cx)).then(move |event| {
        let sandbox = access.sandbox.clone();
        async move {
            match event {
                Event::Output(output, bytes) => {
                    Ok(json!({ "data": { name(output): STANDARD.encode(bytes) } }))
                }
                Event::Exit(status) => {
                    sandbox.save_changes().await?;
                    end(status, timeout)
                }
            }
        }
    });
    let messages = stream::iter([Ok(start)]).chain(rest).map(|event| Ok(json!({ "event": event? })));
    Replies { messages: messages.boxed(), keepalive: json!({ "event": { "keepalive": {} } }) }
}

fn name(output: Output) -> &'static str {
    match output {
        Output::Stdout => "stdout",
        Output::Stderr => "stderr",
        Output::Terminal => "pty",
    }
}

/// `timeout` is the client's.
fn end(status: ExitStatus, timeout: Option<Duration>) -> Result<Value> {
    if status.limit() == Some(Limit::Timeout) && timeout.is_some_and(|it| status.duration() >= it) {
        return Err(Fault::new(StatusCode::GATEWAY_TIMEOUT, "The command was killed at its timeout"));
    }
    let (code, text) = (status.code(), status.to_string());
    let error = (!status.success()).then_some(&text);
    Ok(
        json!({ "end": { "exitCode": code.unwrap_or(-1), "exited": code.is_some(), "status": text, "error": error } }),
    )
}
