//! The `bash` tool, in Anthropic's shape: commands in one shell whose state carries over from call to call.

use std::ops::RangeInclusive;
use std::time::Duration;

use rmcp::model::CallToolResult;
use rmcp::schemars::JsonSchema;
use serde::Deserialize;
use tokio::time::{Instant, timeout_at};
use wentle::{ExitStatus, Limit};

use super::exec::clamp;
use super::processes::{Processes, describe_ports};
use super::shell::{SHELL_ENDED, Shell, Shells, Unfinished};
use super::tool::{self, Arguments, Failure, Outcome};
use super::transcript::Budget;
use crate::service::files::SandboxHandle;
use crate::service::process::listening_ports;

const MAX_TIMEOUT_MS: u64 = 600_000;
const YIELD_MS: RangeInclusive<u64> = 250..=MAX_TIMEOUT_MS;

/// The official TypeScript client cancels a call after 60 seconds, by default even if it gets progress.
const DEFAULT_YIELD_MS: u64 = 50_000;

const HOW_TO_FOLLOW: &str = "write_stdin waits for it, or interrupts it with U+0003";
const HOW_TO_SERVE: &str = "this shell is busy meanwhile, so reach it with exec_command, or interrupt it with \
                            write_stdin and U+0003 and start it again with &";

/// Runs a command in a persistent bash in the sandbox, waits for it, and returns its output and errors together. The
/// directory, variables, functions and background jobs carry over between calls, and what those jobs print comes with
/// the next result. A command that takes longer than yield_time_ms keeps running, and the result has a session ID for
/// write_stdin. There is no terminal and the input is empty: for a program that asks questions, use exec_command with
/// tty=true.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
pub struct Bash {
    /// The bash script to run. It is needed unless restart is true.
    command: Option<String>,
    /// First end the shell and its jobs, and start a new one. Files stay.
    #[serde(default)]
    restart: bool,
    /// Kill the command after this long, keeping the shell. The default and the most is 600000.
    timeout_ms: Option<u64>,
    /// The longest wait for it, from 250 to 600000. The default is 50000.
    yield_time_ms: Option<u64>,
    /// Longer output is cut in the middle. The default is 10000.
    #[schemars(with = "Option<usize>")]
    max_output_tokens: Option<Budget>,
}

impl Arguments for Bash {
    const TOOL: &str = "bash";
}

/// How far a call's command got.
enum Ending {
    Exited(ExitStatus),
    /// With its session ID, and the ports on which it listens.
    Running(u64, Vec<u16>),
}

/// One call, in its owner's shell.
struct Call<'a> {
    handle: &'a SandboxHandle,
    processes: &'a Processes,
    owner: &'a [u8],
    shell: &'a Shell,
    began: Instant,
    /// When it must be answered.
    deadline: Instant,
}

impl Bash {
    /// # Cancel safety
    /// The command is killed, unless the call had lasted so long that its client may have given up. What it had
    /// printed comes with the next result.
    pub async fn run(
        self,
        handle: &SandboxHandle,
        shells: &Shells,
        processes: &Processes,
        owner: &[u8],
    ) -> Outcome {
        if self.command.is_none() && !self.restart {
            return Err(Failure("bash needs `command`, unless `restart` is true".into()));
        }
        if self.command.as_ref().is_some_and(|command| command.contains('\0')) {
            return Err(Failure("`command` holds a NUL character, which bash would drop".into()));
        }
        let timeout = match self.timeout_ms.unwrap_or(MAX_TIMEOUT_MS) {
            0 => return Err(Failure("`timeout_ms` must be at least 1".into())),
            millis => Duration::from_millis(millis.min(MAX_TIMEOUT_MS)),
        };
        let timeout = timeout.min(handle.sandbox.timeout().unwrap_or(Duration::MAX));
        let (shell, began) = (&*shells.of(owner)?, Instant::now());
        let deadline = began + clamp(self.yield_time_ms.unwrap_or(DEFAULT_YIELD_MS), YIELD_MS);
        let call = Call { handle, processes, owner, shell, began, deadline };

        if self.restart {
            shell.restarting.notify_waiters();
        }
        let restarting = shell.restarting.notified();
        let work = async {
            let busy = |_| Failure("the command was not run: another call is still using the shell".into());
            let unfinished = &mut *timeout_at(deadline, shell.unfinished.lock()).await.map_err(busy)?;
            if self.restart {
                shell.end_session();
            }
            call.finish_previous(unfinished).await?;
            if self.restart {
                shell.output.remark("the shell has been restarted");
            }
            let ending = match &self.command {
                Some(script) => Some(call.run(unfinished, script, timeout).await?),
                None => None,
            };
            let output = shell.output.take().fit(self.max_output_tokens.unwrap_or_default());
            Ok(report(output.text, ending, timeout))
        };
        tokio::select! {
            biased;
            () = restarting => Err(Failure("another call restarted the shell".into())),
            outcome = work => outcome,
        }
    }
}

impl Call<'_> {
    /// Waits for a command that an earlier call left, and sets its output apart from what follows.
    async fn finish_previous(&self, unfinished: &mut Option<Unfinished>) -> Outcome<()> {
        let Some(Unfinished { process, is_cancelled }) = unfinished else { return Ok(()) };
        let status = timeout_at(self.deadline, process.handle.wait()).await.map_err(|_| {
            let cause = format!("the previous one is still running with session ID {}", process.id);
            Failure(format!("the command was not run: {cause}; {HOW_TO_FOLLOW}, and `restart` ends it"))
        })?;
        if *is_cancelled {
            self.shell.output.remark("the previous command was cancelled here");
        } else if self.processes.forget(process.id) {
            self.shell.output.remark(&format!("the previous command ended here: {status}"));
        }
        *unfinished = None;
        Ok(())
    }

    async fn run(
        &self,
        unfinished: &mut Option<Unfinished>,
        script: &str,
        timeout: Duration,
    ) -> Outcome<Ending> {
        let Self { handle, processes, owner, shell, .. } = *self;
        let child = shell
            .session(&handle.sandbox)
            .await?
            .script(script)
            .merge_stderr()
            .timeout(timeout)
            .spawn()
            .await?;
        let process = processes.adopt(owner, script, child.handle(), shell.output.clone());
        shell.output.follow(script, child, &handle.running);

        let command = unfinished.insert(Unfinished { process: process.clone(), is_cancelled: false });
        let mut guard = IfCancelled { call: self, command: Some(command) };
        let exited = timeout_at(self.deadline, process.handle.wait()).await;
        guard.command = None;
        drop(guard);
        let Ok(status) = exited else {
            return Ok(Ending::Running(process.id, listening_ports(&process.handle)));
        };
        processes.forget(process.id);
        *unfinished = None;
        if status.ended_session() {
            shell.end_session();
        }
        Ok(Ending::Exited(status))
    }
}

/// Kills the command of a call that is dropped early. A late one is taken for the client's time limit.
struct IfCancelled<'a> {
    call: &'a Call<'a>,
    command: Option<&'a mut Unfinished>,
}

impl Drop for IfCancelled<'_> {
    fn drop(&mut self) {
        let Some(Unfinished { process, is_cancelled }) = &mut self.command else { return };
        // A command that has exited may have left jobs in the background, and those live on.
        let is_running = process.handle.state().exit_status().is_none();
        if is_running && self.call.began.elapsed() < Duration::from_millis(DEFAULT_YIELD_MS) {
            process.handle.kill();
            self.call.processes.forget(process.id);
            *is_cancelled = true;
        } else {
            process.orphaned.cancel();
        }
    }
}

/// The output, and then a line for anything other than plain success. A command that fails is no error of the tool's.
fn report(mut text: String, ending: Option<Ending>, timeout: Duration) -> CallToolResult {
    let status = if let Some(Ending::Exited(status)) = ending { Some(status) } else { None };
    let timed_out = status.is_some_and(|status| status.limit() == Some(Limit::Timeout));
    let mut remarks = Vec::from_iter(match ending {
        Some(Ending::Running(id, ports)) => Some(match describe_ports(&ports) {
            Some(ports) => format!("still running with session ID {id}, and {ports}; {HOW_TO_SERVE}"),
            None => format!("still running with session ID {id}; {HOW_TO_FOLLOW}"),
        }),
        Some(_) if timed_out => Some(format!("timed out after {} ms, and was killed", timeout.as_millis())),
        Some(Ending::Exited(status)) if !status.success() || status.limit().is_some() => {
            Some(status.to_string())
        }
        Some(_) if text.is_empty() => Some("no output".into()),
        _ => None,
    });
    remarks.extend(status.is_some_and(|status| status.ended_session()).then(|| SHELL_ENDED.into()));
    for remark in remarks {
        let separator = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        text += &format!("{separator}[{remark}]\n");
    }
    let mut result = tool::text(text);
    result.is_error = Some(timed_out);
    result
}
