//! `exec_command` and `write_stdin`, in Codex's shapes: a process for each command, polled by its id.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use rmcp::model::CallToolResult;
use rmcp::schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::io::AsyncWriteExt;
use tokio::time::{Instant, timeout};
use wentle::{Command, Handle, Sandbox, Signal, Size, State, Stdio};

use super::processes::{Process, Processes, describe_ports, random};
use super::tool::{self, Arguments, Failure, Outcome};
use super::transcript::Budget;
use crate::service::directory::{self, Start};
use crate::service::files::SandboxHandle;
use crate::service::path::check_length;
use crate::service::process::listening_ports;

const YIELD_MS: RangeInclusive<u64> = 250..=30_000;
const POLL_MS: RangeInclusive<u64> = 5_000..=300_000;
const DEFAULT_YIELD_MS: u64 = 10_000;

/// How long a full terminal may take no input before the rest is given up.
const INPUT_TIMEOUT: Duration = Duration::from_secs(2);

/// A model reads text, so programs should neither draw nor page.
const PLAIN_TERMINAL: [(&str, &str); 3] = [("TERM", "dumb"), ("PAGER", "cat"), ("GIT_PAGER", "cat")];

const CTRL_C: &str = "\u{3}";

/// Runs a command in a new shell in the sandbox, and returns its output and errors together. It returns as soon as the
/// command exits or waits for input, and otherwise after yield_time_ms. A command that has not exited keeps running,
/// and the result has a session ID for write_stdin. Files carry over between calls; the directory and variables do not.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
pub struct ExecCommand {
    /// The bash script to run.
    cmd: String,
    /// The directory to start in. The default is the sandbox's working directory.
    workdir: Option<String>,
    /// Run it on a terminal, so that write_stdin can type into it. By default its input is empty.
    #[serde(default)]
    tty: bool,
    /// The longest wait for it, from 250 to 30000. The default is 10000.
    yield_time_ms: Option<u64>,
    /// Longer output is cut in the middle. The default is 10000.
    #[schemars(with = "Option<usize>")]
    max_output_tokens: Option<Budget>,
    /// The shell: bash (the default) or sh.
    shell: Option<String>,
    /// Whether it is a login shell. The default is true.
    login: Option<bool>,
}

impl Arguments for ExecCommand {
    const TOOL: &str = "exec_command";
}

/// Types into a command that exec_command or bash left running, or with no chars only waits, and returns the output since the
/// last call. It returns as soon as the command exits or waits for more input. Typing needs tty=true, except for
/// Ctrl-C.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
pub struct WriteStdin {
    /// The session ID from exec_command or bash.
    session_id: u64,
    /// The keys, sent as they are. End a line with a newline. U+0003 is Ctrl-C, and U+0004 ends the input. As on any
    /// terminal, a line is limited to 4095 bytes unless the program edits it itself.
    #[serde(default)]
    chars: String,
    /// The longest wait. After typing it is from 250 (the default) to 30000; with no chars, from 5000 to 300000.
    yield_time_ms: Option<u64>,
    /// Longer output is cut in the middle. The default is 10000.
    #[schemars(with = "Option<usize>")]
    max_output_tokens: Option<Budget>,
}

impl Arguments for WriteStdin {
    const TOOL: &str = "write_stdin";
}

/// What a command has printed since the last call, and what it is doing.
#[derive(Serialize, JsonSchema)]
#[schemars(crate = "rmcp::schemars")]
pub struct Chunk {
    /// Names this result.
    chunk_id: String,
    /// How long this call took.
    wall_time_seconds: f64,
    /// Present once the command has exited: its code, 128 plus a signal, or 124 after a time limit.
    #[serde(skip_serializing_if = "Option::is_none")]
    exit_code: Option<u8>,
    /// Present until the command has exited.
    #[serde(skip_serializing_if = "Option::is_none")]
    session_id: Option<u64>,
    /// Whether the command is blocked reading its terminal.
    waiting_for_input: bool,
    /// The TCP ports on which it listens, if any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    listening_ports: Vec<u16>,
    /// Present if the output was cut: its size before that.
    #[serde(skip_serializing_if = "Option::is_none")]
    original_token_count: Option<u64>,
    /// Anything else to know, such as a limit that was reached.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
    /// Its output and errors, in order.
    output: String,
}

impl ExecCommand {
    /// # Cancel safety
    /// The command runs on with its output kept, and the owner's next chunk gives its id.
    pub async fn run(self, handle: &SandboxHandle, processes: &Processes, owner: &[u8]) -> Outcome {
        let (began, sandbox) = (Instant::now(), &*handle.sandbox);
        let start = match &self.workdir {
            Some(workdir) => Start { directory: check_length(workdir)?.into(), note: None },
            None => directory::prepare(&sandbox.files(), &sandbox.current_dir().to_string_lossy()).await,
        };
        let command = self.command(sandbox).current_dir(start.directory);
        let process = processes.start(owner, &self.cmd, command, &handle.running)?;
        let if_cancelled = process.orphaned.clone().drop_guard();
        let call = Call { processes, process, began, notes: Vec::from_iter(start.note) };
        let wait = clamp(self.yield_time_ms.unwrap_or(DEFAULT_YIELD_MS), YIELD_MS);
        let result = call.finish(wait, self.max_output_tokens.unwrap_or_default()).await;
        if_cancelled.disarm();
        Ok(result)
    }

    fn command(&self, sandbox: &Sandbox) -> Command {
        let shell = match &self.shell {
            Some(shell) => sandbox.command(shell),
            None => sandbox.command("/bin/bash").arg0("bash"),
        };
        let command = shell.args([if self.login == Some(false) { "-c" } else { "-lc" }, "--", &self.cmd]);
        match self.tty {
            true => command.pty(Size::default()).envs(PLAIN_TERMINAL),
            false => command.stderr(Stdio::Stdout),
        }
    }
}

impl WriteStdin {
    /// # Cancel safety
    /// A part of `chars` may have been typed. The output stays for the next call.
    pub async fn run(self, processes: &Processes, owner: &[u8]) -> Outcome {
        let began = Instant::now();
        let process = processes.find(owner, self.session_id)?;
        let (notes, range) = match self.chars.as_str() {
            "" => (None, POLL_MS),
            chars => (send(&process.handle, chars).await?, YIELD_MS),
        };
        let call = Call { processes, process, began, notes: Vec::from_iter(notes) };
        let wait = clamp(self.yield_time_ms.unwrap_or(0), range);
        Ok(call.finish(wait, self.max_output_tokens.unwrap_or_default()).await)
    }
}

pub fn clamp(millis: u64, range: RangeInclusive<u64>) -> Duration {
    Duration::from_millis(millis.clamp(*range.start(), *range.end()))
}

/// Returns a note if not all of `chars` arrived.
///
/// The kernel marks a reader as awake before the write returns, so a wait that is seen afterwards is a new one.
async fn send(command: &Handle, chars: &str) -> Outcome<Option<String>> {
    let Some(mut keyboard) = command.keyboard() else {
        if chars != CTRL_C && command.state().exit_status().is_none() {
            let advice = "run the command again with tty=true, or send only U+0003 to interrupt it";
            return Err(Failure(format!("stdin is not available for this process: {advice}")));
        }
        let is_sent = chars == CTRL_C && command.signal_group(Signal::INT).is_ok();
        return Ok((!is_sent).then(|| "the command had exited before this input".into()));
    };
    let mut sent = 0;
    while sent < chars.len() {
        let cause = match timeout(INPUT_TIMEOUT, keyboard.write(&chars.as_bytes()[sent..])).await {
            Ok(Ok(count)) => {
                sent += count;
                continue;
            }
            Ok(Err(_)) => "has exited",
            Err(_) => "is not reading its input",
        };
        return Ok(Some(format!("only {sent} of {} bytes were typed: the command {cause}", chars.len())));
    }
    Ok(None)
}

/// One poll of a process.
struct Call<'a> {
    processes: &'a Processes,
    process: Arc<Process>,
    began: Instant,
    notes: Vec<String>,
}

impl Call<'_> {
    /// Nothing is awaited once output has been taken, so a cancelled call has taken none.
    async fn finish(self, wait: Duration, budget: Budget) -> CallToolResult {
        let Self { processes, process, began, mut notes } = self;
        let state = timeout(wait, process.handle.wait_for_input()).await.unwrap_or(State::Running);

        // The state was read first, so all that was written before it is here.
        let status = state.exit_status();
        let output = if status.is_some() { process.output.take_last() } else { process.output.take() };
        let output = output.fit(budget);
        if let Some(status) = status {
            processes.forget(process.id);
            notes.extend(status.limit().map(|limit| format!("the command reached the sandbox's {limit}")));
        }
        if state == State::Stopped {
            notes.push(format!("the command is stopped; `kill -CONT {}` continues it", process.handle.id()));
        }
        notes.extend(processes.announce_orphans(&process.owner));
        CallToolResult::from(Chunk {
            chunk_id: format!("{:06x}", random() >> 40),
            wall_time_seconds: began.elapsed().as_secs_f64(),
            exit_code: status.map(|status| status.shell_code()),
            session_id: status.is_none().then_some(process.id),
            waiting_for_input: state == State::WaitingForInput,
            listening_ports: listening_ports(&process.handle),
            original_token_count: output.cut.map(|cut| cut.original_tokens),
            notes,
            output: output.text,
        })
    }
}

impl From<Chunk> for CallToolResult {
    fn from(chunk: Chunk) -> Self {
        let mut lines = vec![
            format!("Chunk ID: {}", chunk.chunk_id),
            format!("Wall time: {:.4} seconds", chunk.wall_time_seconds),
        ];
        lines.extend(chunk.exit_code.map(|code| format!("Process exited with code {code}")));
        lines.extend(chunk.session_id.map(|id| format!("Process running with session ID {id}")));
        lines.extend(chunk.original_token_count.map(|count| format!("Original token count: {count}")));
        lines.extend(chunk.waiting_for_input.then(|| "Note: the command is waiting for input".into()));
        lines.extend(describe_ports(&chunk.listening_ports).map(|it| format!("Note: the command is {it}")));
        lines.extend(chunk.notes.iter().map(|note| format!("Note: {note}")));
        let mut result = tool::text(format!("{}\nOutput:\n{}", lines.join("\n"), chunk.output));
        result.structured_content = serde_json::to_value(chunk).ok();
        result
    }
}
