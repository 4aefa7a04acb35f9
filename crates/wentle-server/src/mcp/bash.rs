//! The `bash` tool, in Anthropic's shape: one shell whose state carries over from call to call.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use rmcp::model::CallToolResult;
use rmcp::schemars::JsonSchema;
use serde::Deserialize;
use tokio::sync::{Mutex, Notify};
use wentle::{ExitStatus, Handle, Limit, Sandbox, Session};

use super::capture::Capture;
use super::tool::{self, Arguments, Failure, Outcome};
use super::transcript::Budget;
use crate::service::directory;

const DEFAULT_TIMEOUT_MS: u64 = 120_000;
const MAX_TIMEOUT_MS: u64 = 600_000;

/// In one sandbox. Each owner has one.
const MAX_SHELLS: usize = 16;
const MAX_EVICTED: usize = 256;

const SHELL_ENDED: &str = "the shell has ended; a new one has the same files, but none of its other state";

/// Runs a command in a persistent bash in the sandbox, waits for it, and returns its output and errors together. The
/// directory, variables, functions and background jobs carry over between calls, and what those jobs print comes with
/// the next result. There is no terminal and the input is empty: for a program that asks questions, use exec_command
/// with tty=true.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
pub struct Bash {
    /// The bash script to run. It is needed unless restart is true.
    command: Option<String>,
    /// First end the shell and its jobs, and start a new one. Files stay.
    #[serde(default)]
    restart: bool,
    /// Kill the command after this long, keeping the shell. The default is 120000, and the most is 600000.
    timeout_ms: Option<u64>,
    /// Longer output is cut in the middle. The default is 10000.
    #[schemars(with = "Option<usize>")]
    max_output_tokens: Option<Budget>,
}

impl Arguments for Bash {
    const TOOL: &str = "bash";
}

impl Bash {
    /// # Cancel safety
    /// The command is killed. What it had printed comes with the next result.
    pub async fn run(self, sandbox: &Sandbox, shells: &Shells, owner: &[u8]) -> Outcome {
        if self.command.is_none() && !self.restart {
            return Err(Failure("bash needs `command`, unless `restart` is true".into()));
        }
        if self.command.as_ref().is_some_and(|command| command.contains('\0')) {
            return Err(Failure("`command` holds a NUL character, which bash would drop".into()));
        }
        let timeout = match self.timeout_ms.unwrap_or(DEFAULT_TIMEOUT_MS) {
            0 => return Err(Failure("`timeout_ms` must be at least 1".into())),
            millis => Duration::from_millis(millis.min(MAX_TIMEOUT_MS)),
        };
        let timeout = timeout.min(sandbox.timeout().unwrap_or(Duration::MAX));

        let slot = shells.of(owner)?;
        if self.restart {
            slot.restarting.notify_waiters();
        }
        let restarting = slot.restarting.notified();
        let work = async {
            let mut shell = slot.shell.lock().await;
            if self.restart {
                shell.restart().await;
            }
            let status = match &self.command {
                Some(script) => Some(shell.run(sandbox, script, timeout).await?),
                None => None,
            };
            let output = shell.output.take().fit(self.max_output_tokens.unwrap_or_default());
            Ok(report(output.text, status, timeout))
        };
        tokio::select! {
            biased;
            () = restarting => Err(Failure("another call restarted the shell".into())),
            outcome = work => outcome,
        }
    }
}

/// The output, and then a line for anything other than plain success. A command that fails is no error of the tool's.
fn report(mut text: String, status: Option<ExitStatus>, timeout: Duration) -> CallToolResult {
    let timed_out = status.is_some_and(|status| status.limit() == Some(Limit::Timeout));
    let mut remarks = Vec::from_iter(match status {
        Some(_) if timed_out => Some(format!("timed out after {} ms, and was killed", timeout.as_millis())),
        Some(status) if !status.success() || status.limit().is_some() => Some(status.to_string()),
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

/// Each owner's shell.
#[derive(Default)]
pub struct Shells(parking_lot::Mutex<Table>);

#[derive(Default)]
struct Table {
    /// The least recently used first.
    slots: Vec<Arc<Slot>>,
    /// The latest owners whose shells were evicted, so that their next call can say that the state is lost.
    evicted: VecDeque<Vec<u8>>,
}

#[derive(Default)]
struct Slot {
    owner: Vec<u8>,
    /// Held for the whole of a call, so that calls run one at a time and each gets its own output.
    shell: Mutex<Shell>,
    /// Ends the calls that a restart would have to wait for.
    restarting: Notify,
}

impl Shells {
    /// To make room, this ends the shell that has been unused for longest.
    fn of(&self, owner: &[u8]) -> Outcome<Arc<Slot>> {
        let Table { slots, evicted } = &mut *self.0.lock();
        let slot = match slots.iter().position(|slot| slot.owner == owner) {
            Some(index) => slots.remove(index),
            None => {
                let mut slot = Slot { owner: owner.into(), ..Slot::default() };
                if evicted.iter().any(|earlier| earlier == owner) {
                    slot.shell.get_mut().output.remark(SHELL_ENDED);
                }
                Arc::new(slot)
            }
        };
        if slots.len() >= MAX_SHELLS {
            let unused = slots.iter().position(|slot| Arc::strong_count(slot) == 1);
            let full = || Failure(format!("{MAX_SHELLS} shells are running commands, which is the limit"));
            evicted.push_front(slots.remove(unused.ok_or_else(full)?).owner.clone());
            evicted.truncate(MAX_EVICTED);
        }
        slots.push(slot.clone());
        Ok(slot)
    }
}

#[derive(Default)]
struct Shell {
    /// Started when a command needs it.
    session: Option<Session>,
    /// As on a terminal, all commands print to one place.
    output: Capture,
    /// Between calls, this is a command whose call was cancelled.
    running: Option<Handle>,
}

impl Shell {
    async fn run(&mut self, sandbox: &Sandbox, script: &str, timeout: Duration) -> Outcome<ExitStatus> {
        self.reap_cancelled().await;
        if self.session.take_if(|session| session.exit_status().is_some()).is_some() {
            self.output.remark(SHELL_ENDED);
        }
        let session = match &mut self.session {
            Some(session) => session,
            none => {
                // A session can start nowhere else, so it fails if the directory cannot be repaired.
                let start =
                    directory::prepare(&sandbox.files(), &sandbox.current_dir().to_string_lossy()).await;
                let session = sandbox.session().await?;
                start.note.inspect(|note| self.output.remark(note));
                none.insert(session)
            }
        };
        let mut child = session.script(script).merge_stderr().timeout(timeout).spawn().await?;
        child.stdout.take().into_iter().for_each(|output| self.output.follow(output));
        self.running = Some(child.handle());

        let command = KillUnlessExited(child.handle());
        let status = command.0.wait().await;
        self.running = None;
        self.session.take_if(|_| status.ended_session());
        Ok(status)
    }

    async fn restart(&mut self) {
        self.session = None;
        self.reap_cancelled().await;
        self.output.remark("the shell has been restarted");
    }

    /// Waits for a cancelled command to exit, and sets its output apart from what follows.
    async fn reap_cancelled(&mut self) {
        if let Some(command) = &self.running {
            command.wait().await;
            self.running = None;
            self.output.remark("the previous command was cancelled here");
        }
    }
}

/// A command that has exited may have left jobs in the background, and those live on.
struct KillUnlessExited(Handle);

impl Drop for KillUnlessExited {
    fn drop(&mut self) {
        if self.0.state().exit_status().is_none() {
            self.0.kill();
        }
    }
}
