//! One command, from its start until it is forgotten.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use wentle::{Child, ChildOutput, ExitStatus, Handle, Limit, Signal};

use super::log::{Cursor, Entry, Log};
use crate::service::error::{Error, Result};
use crate::service::process;
use crate::service::running::Mirror;

/// The most bytes in an entry of the log.
const ENTRY_SIZE: usize = 4096;

const EXITED: &str = "Process has already exited";

pub struct Record {
    pub id: String,
    pub session: Bytes,
    pub command: String,
    pub cwd: String,
    pub pid: u32,
    pub started: Timestamp,
    pub(super) log: Mutex<Log>,
    pub(super) progress: watch::Sender<Progress>,
    /// Asks for its processes to be ended.
    pub(super) stop: CancellationToken,
}

pub struct Progress {
    /// Set only after all the output from before the exit is in the log.
    pub exit: Option<Exit>,
    pub processes: Processes,
}

pub enum Processes {
    /// Even after the command has ended, it may have some in the background.
    Live(Handle),
    GoneSince(Instant),
}

#[derive(Clone, Copy)]
pub struct Exit {
    pub status: ExitStatus,
    pub time: Timestamp,
    was_stopped: bool,
}

impl Record {
    pub fn exit(&self) -> Option<Exit> {
        self.progress.borrow().exit
    }

    /// The entries of its log from number `offset` on, or the last `tail` of those.
    pub fn cursor(&self, offset: u64, tail: Option<u64>) -> Cursor {
        self.log.lock().cursor(offset, tail)
    }

    /// The cursor's next entry that is still in the log.
    pub fn read(&self, cursor: &mut Cursor) -> Option<Entry> {
        self.log.lock().read(cursor)
    }

    /// The TCP ports on which its processes listen, those in the background included.
    pub fn ports(&self) -> Vec<u16> {
        match &self.progress.borrow().processes {
            Processes::Live(handle) => process::listening_ports(handle),
            Processes::GoneSince(_) => Vec::new(),
        }
    }

    /// Fails once it has exited.
    pub fn check_running(&self) -> Result<()> {
        self.running().map(drop)
    }

    /// Types on its terminal.
    pub async fn type_keys(&self, keys: &[u8]) -> Result<()> {
        let handle = self.running()?;
        let closed = || match handle.state().exit_status() {
            Some(_) => Error::invalid(EXITED),
            None => Error::invalid("Process stdin is closed"),
        };
        process::type_keys(&handle, keys, closed).await
    }

    fn running(&self) -> Result<Handle> {
        match &*self.progress.borrow() {
            Progress { exit: None, processes: Processes::Live(handle) } => Ok(handle.clone()),
            _ => Err(Error::invalid(EXITED)),
        }
    }

    pub(super) fn gone_since(&self) -> Option<Instant> {
        match self.progress.borrow().processes {
            Processes::Live(_) => None,
            Processes::GoneSince(time) => Some(time),
        }
    }

    /// Waits up to `time` for it to end.
    pub(in crate::service) async fn wait(&self, time: Duration) {
        if !time.is_zero() {
            _ = tokio::time::timeout(time, self.progress.subscribe().wait_for(|it| it.exit.is_some())).await;
        }
    }

    /// Ends all of its processes, and waits until they are gone.
    pub(in crate::service) async fn kill(&self, force: bool) {
        // Under this lock, no exit is recorded between the two steps.
        self.progress.send_modify(|progress| {
            if let (true, Processes::Live(handle)) = (force, &progress.processes) {
                handle.kill();
            }
            self.stop.cancel();
        });
        _ = self.progress.subscribe().wait_for(|it| matches!(it.processes, Processes::GoneSince(_))).await;
    }

    /// Passes the command's output to `append`, and records its exit. Returns when it has no process left.
    pub(super) async fn follow(
        self: Arc<Self>,
        mut child: Child,
        mirror: Mirror,
        append: impl Fn(&Self, &[u8]),
    ) {
        let handle = child.handle();
        let mut output = child.stdout.take().expect("a command on a terminal has an output");
        let append = &append;
        let follow = async {
            let append_both = move |record: &Self, bytes: &[u8]| {
                append(record, bytes);
                mirror.push(bytes);
            };
            self.drain(&mut output, &append_both).await;
            let status = handle.wait().await;
            // A command that had closed its terminal can have opened it again.
            self.drain(&mut output, &append_both).await;
            drop(append_both);
            self.progress.send_modify(|progress| {
                let was_stopped = self.stop.is_cancelled();
                progress.exit = Some(Exit { status, time: Timestamp::now(), was_stopped });
            });

            output.follow_background();
            self.drain(&mut output, append).await;
            // Closing the terminal now would send SIGHUP to `server >log 2>&1 &`.
            handle.wait_all().await;
        };
        process::supervise(&handle, &self.stop, Signal::TERM, follow).await;
        self.progress.send_modify(|progress| progress.processes = Processes::GoneSince(Instant::now()));
    }

    async fn drain(&self, output: &mut ChildOutput, append: &impl Fn(&Self, &[u8])) {
        let mut buffer = vec![0; ENTRY_SIZE];
        while let Some(bytes) = process::read(output, &mut buffer).await {
            append(self, bytes);
        }
        self.log.lock().flush();
    }
}

impl Exit {
    /// Whether a request or a limit ended it.
    pub fn was_killed(&self) -> bool {
        self.was_stopped || matches!(self.status.limit(), Some(Limit::Timeout | Limit::CpuTime))
    }

    /// Minus the signal's number, after death by a signal.
    pub fn exit_code(&self) -> i32 {
        self.status.signal().map_or(self.status.shell_code().into(), |signal| -signal.number())
    }
}
