//! One command, from its start until it is forgotten.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use wentle::{Child, ChildOutput, ExitStatus, Handle, Limit, Signal};

use super::log::Log;
use super::table::Commands;
use crate::process;

/// The most bytes in an entry of the log.
const ENTRY_SIZE: usize = 4096;

pub struct Record {
    pub id: String,
    pub session: Bytes,
    pub command: String,
    pub cwd: String,
    pub pid: u32,
    pub started: Timestamp,
    pub log: Mutex<Log>,
    pub progress: watch::Sender<Progress>,
    /// Asks for its processes to be ended.
    pub stop: CancellationToken,
}

pub struct Progress {
    /// Set only after all the output from before the exit is in the log.
    pub ending: Option<Ending>,
    pub processes: Processes,
}

pub enum Processes {
    /// Even after the command has ended, it may have some in the background.
    Live(Handle),
    GoneSince(Instant),
}

#[derive(Clone, Copy)]
pub struct Ending {
    pub status: ExitStatus,
    pub time: Timestamp,
    was_stopped: bool,
}

impl Record {
    pub fn ending(&self) -> Option<Ending> {
        self.progress.borrow().ending
    }

    pub fn handle(&self) -> Option<Handle> {
        match &self.progress.borrow().processes {
            Processes::Live(handle) => Some(handle.clone()),
            Processes::GoneSince(_) => None,
        }
    }

    pub fn gone_since(&self) -> Option<Instant> {
        match self.progress.borrow().processes {
            Processes::Live(_) => None,
            Processes::GoneSince(time) => Some(time),
        }
    }

    /// Waits up to `time` for it to end.
    pub async fn wait(&self, time: Duration) {
        if !time.is_zero() {
            _ = tokio::time::timeout(time, self.progress.subscribe().wait_for(|it| it.ending.is_some()))
                .await;
        }
    }

    /// Ends all of its processes, and waits until they are gone.
    pub async fn kill(&self, force: bool) {
        // Under this lock, no ending is noted between the two steps.
        self.progress.send_modify(|progress| {
            if let (true, Processes::Live(handle)) = (force, &progress.processes) {
                handle.kill();
            }
            self.stop.cancel();
        });
        _ = self.progress.subscribe().wait_for(|it| matches!(it.processes, Processes::GoneSince(_))).await;
    }

    /// Logs the command's output and notes its end. This returns when it has no process left.
    pub async fn follow(self: Arc<Self>, commands: Arc<Commands>, mut child: Child) {
        let handle = child.handle();
        let mut output = child.stdout.take().expect("a command on a terminal has an output");
        let follow = async {
            self.drain(&commands, &mut output).await;
            let status = handle.wait().await;
            // A command that had closed its terminal can have opened it again.
            self.drain(&commands, &mut output).await;
            self.progress.send_modify(|progress| {
                let was_stopped = self.stop.is_cancelled();
                progress.ending = Some(Ending { status, time: Timestamp::now(), was_stopped });
            });

            output.follow_background();
            self.drain(&commands, &mut output).await;
            // Letting go of the terminal now would hang up on `server >log 2>&1 &`.
            handle.wait_all().await;
        };
        process::supervise(&handle, &self.stop, Signal::TERM, follow).await;
        self.progress.send_modify(|progress| progress.processes = Processes::GoneSince(Instant::now()));
    }

    async fn drain(&self, commands: &Commands, output: &mut ChildOutput) {
        let mut buffer = vec![0; ENTRY_SIZE];
        while let Some(bytes) = process::read(output, &mut buffer).await {
            commands.append(self, bytes);
        }
        self.log.lock().flush();
    }
}

impl Ending {
    /// Whether a request or a limit ended it.
    pub fn was_killed(&self) -> bool {
        self.was_stopped || matches!(self.status.limit(), Some(Limit::Timeout | Limit::CpuTime))
    }

    /// Minus the signal's number, after death by a signal.
    pub fn exit_code(&self) -> i32 {
        self.status.signal().map_or(self.status.shell_code().into(), |signal| -signal.number())
    }
}
