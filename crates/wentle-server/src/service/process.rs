//! What commands and terminals have in common: starting, typing, reading and being ended.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use wentle::{ChildOutput, Handle, Sandbox, Signal};

use super::error::{Error, ErrorKind, Result};
use super::owner::Owner;
use super::running::RunningCommands;
use super::tasks::Tasks;

/// How long a process has between being asked to end and being killed.
const GRACE: Duration = Duration::from_secs(2);

/// How long a request waits for a program to make room for more input.
const INPUT_TIMEOUT: Duration = Duration::from_secs(10);

/// Where a command or a terminal's shell starts, and for whom.
pub struct Launch<'a> {
    pub sandbox: &'a Sandbox,
    pub directory: String,
    pub owner: &'a Owner,
    pub tasks: &'a Tasks,
    pub running: Arc<RunningCommands>,
}

/// Runs `follow`, which ends when the command does. If `stop` is cancelled first, the command gets `signal`, and
/// is killed if it does not exit in time.
pub async fn supervise(
    handle: &Handle,
    stop: &CancellationToken,
    signal: Signal,
    follow: impl Future<Output = ()>,
) {
    let mut follow = pin!(follow);
    if stop.run_until_cancelled(&mut follow).await.is_some() {
        return;
    }
    // A stopped process acts on a signal only once it continues.
    _ = handle.signal_group(signal).and(handle.signal_group(Signal::CONT));
    if timeout(GRACE, &mut follow).await.is_err() {
        handle.kill();
        follow.await;
    }
}

/// The next piece of output, or `None` at its end.
pub async fn read<'a>(output: &mut ChildOutput, buffer: &'a mut [u8]) -> Option<&'a [u8]> {
    // A sandbox's streams do not make a task yield, as tokio's own do, and this one may never run dry.
    tokio::task::coop::consume_budget().await;
    let count = output.read(buffer).await.ok().filter(|count| *count > 0)?;
    Some(&buffer[..count])
}

/// Types `keys` on a command's terminal. Gives `closed` if nothing has the terminal open.
pub async fn type_keys(handle: &Handle, keys: &[u8], closed: impl Fn() -> Error) -> Result<()> {
    let (mut keyboard, mut typed) = (handle.keyboard().ok_or_else(&closed)?, 0);
    while typed < keys.len() {
        let Ok(outcome) = timeout(INPUT_TIMEOUT, keyboard.write(&keys[typed..])).await else {
            let message =
                format!("The process is not reading its input: it took {typed} of {} bytes", keys.len());
            return Err(Error::new(ErrorKind::Conflict, message));
        };
        typed += outcome.map_err(|_| closed())?;
    }
    Ok(())
}

/// The TCP ports on which a command listens, each once even if IPv4 and IPv6 both have it.
pub fn listening_ports(command: &Handle) -> Vec<u16> {
    let mut ports = Vec::from_iter(command.ports().iter().map(|it| it.address.port()));
    ports.dedup();
    ports
}
