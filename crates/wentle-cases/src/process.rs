//! Running one program to its end, within limits of time and output.

use std::io::{self, Read};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};

/// Far more than belongs in a case file.
const OUTPUT_LIMIT: usize = 1 << 20;

/// What a program did.
pub struct Outcome {
    /// As a shell reports it: 128 + n after signal n.
    pub status: u8,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    /// Why the program was stopped, if it was.
    pub cut_short: Option<&'static str>,
}

/// Runs `command` with empty input until it has exited and closed its outputs.
pub fn capture(mut command: Command, timeout: Duration) -> io::Result<Outcome> {
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
    let mut child = command.spawn()?;
    let group = Pid::from_child(&child);
    let stdout = child.stdout.take().expect("stdout is piped");
    let stderr = child.stderr.take().expect("stderr is piped");

    thread::scope(|scope| {
        let (running, finished) = mpsc::channel::<()>();
        let watchdog = scope.spawn(move || {
            let expired = finished.recv_timeout(timeout) == Err(RecvTimeoutError::Timeout);
            expired && kill_process_group(group, Signal::KILL).is_ok()
        });
        let stderr = scope.spawn(|| read_bounded(stderr));
        let stdout = read_bounded(stdout)?;
        let stderr = stderr.join().expect("the reader does not panic")?;
        let status = child.wait()?;
        drop(running);

        let timed_out = watchdog.join().expect("the watchdog does not panic");
        let overflowed = stdout.len().max(stderr.len()) > OUTPUT_LIMIT;
        let cut_short = overflowed.then_some("printed more than 1 MiB").or(timed_out.then_some("timed out"));
        let status = status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(255) as u8;
        Ok(Outcome { status, stdout, stderr, cut_short })
    })
}

fn read_bounded(pipe: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    pipe.take(OUTPUT_LIMIT as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
