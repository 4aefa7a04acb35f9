//! A command that has been started, and its output.

use std::sync::Arc;
use std::time::Duration;

use napi::bindgen_prelude::Buffer;
use napi_derive::napi;
use wentle::{Error, LoggedChild, Signal, Size, Terminal};

use crate::error::{Failure, Result};
use crate::operation::{Operation, blocking};
use crate::stream::{Reader, Writer};
use crate::values::{Data, Status, bytes, state_name, time_limit};

/// Signalling a command that has ended is no error: the caller cannot avoid that race.
pub fn unless_exited(outcome: wentle::Result<()>) -> Result<()> {
    match outcome {
        Err(Error::Exited) => Ok(()),
        outcome => Ok(outcome?),
    }
}

#[napi(object, object_from_js = false)]
pub struct Completed {
    pub status: Status,
    pub stdout: Buffer,
    pub stderr: Buffer,
    pub later: Option<Log>,
}

impl From<wentle::Output> for Completed {
    fn from(wentle::Output { status, stdout, stderr, later, .. }: wentle::Output) -> Self {
        Self { status: status.into(), stdout: stdout.into(), stderr: stderr.into(), later: later.map(Log) }
    }
}

/// A command with lossless streams.
#[napi(object, object_from_js = false)]
pub struct Process {
    pub handle: Handle,
    pub stdin: Option<Writer>,
    pub stdout: Option<Reader>,
    pub stderr: Option<Reader>,
}

impl From<wentle::Child> for Process {
    fn from(child: wentle::Child) -> Self {
        Self {
            handle: Handle(child.handle()),
            stdin: child.stdin.map(Writer::new),
            stdout: child.stdout.map(Reader::new),
            stderr: child.stderr.map(Reader::new),
        }
    }
}

#[napi]
pub struct Handle(wentle::Handle);

#[napi]
impl Handle {
    #[napi]
    pub fn pid(&self) -> u32 {
        self.0.id()
    }

    #[napi]
    pub fn state(&self) -> &'static str {
        state_name(self.0.state())
    }

    #[napi]
    pub fn status(&self) -> Option<Status> {
        self.0.state().exit_status().map(Status::from)
    }

    #[napi]
    pub fn wait(&self) -> Operation {
        let handle = self.0.clone();
        Operation::new(async move { Ok(Status::from(handle.wait().await)) })
    }

    #[napi]
    pub fn wait_for_input(&self) -> Operation {
        let handle = self.0.clone();
        Operation::new(async move { Ok(state_name(handle.wait_for_input().await)) })
    }

    /// The names and numbers are Linux's, whatever the host is.
    #[napi]
    pub fn signal(&self, name: String, group: bool) -> Result<()> {
        let mut signals = (1..=64).filter_map(Signal::from_number);
        let signal = signals.find(|it| it.to_string() == name || it.number().to_string() == name);
        let signal = signal.ok_or_else(|| Failure::invalid(format!("{name} is not a signal")))?;
        unless_exited(if group { self.0.signal_group(signal) } else { self.0.signal(signal) })
    }

    #[napi]
    pub fn kill(&self) {
        self.0.kill();
    }
}

#[napi(object, object_from_js = false, use_nullable = true)]
pub struct Window {
    pub output_bytes: Buffer,
    pub missed: f64,
    pub next_offset: f64,
    pub state: &'static str,
    pub status: Option<Status>,
}

#[napi]
pub struct Log(wentle::Log);

#[napi]
impl Log {
    /// Waits as a window does, and takes nothing.
    #[napi]
    pub fn settle(&self, milliseconds: f64) -> Operation {
        let (log, wait) = (self.0.clone(), time_limit(milliseconds).unwrap_or(Duration::MAX));
        Operation::new(async move {
            log.window(u64::MAX, wait).await;
            Ok(())
        })
    }

    /// What there is from `offset` on, in whole characters.
    #[napi]
    pub fn peek(&self, offset: f64) -> Window {
        let raw = self.0.peek(offset as u64);
        let wentle::Window { missed, next_offset, state, .. } = raw.clone().into_text();
        let whole =
            (missed - raw.missed) as usize..raw.output.len() - (raw.next_offset - next_offset) as usize;
        Window {
            output_bytes: raw.output[whole].into(),
            missed: missed as f64,
            next_offset: next_offset as f64,
            state: state_name(state),
            status: state.exit_status().map(Status::from),
        }
    }
}

/// A command whose output goes to a log.
#[napi]
pub struct Job(Logged);

#[derive(Clone)]
enum Logged {
    Pipes(Arc<LoggedChild>),
    Terminal(Arc<Terminal>),
}

impl Logged {
    fn child(&self) -> &LoggedChild {
        match self {
            Self::Pipes(child) => child,
            Self::Terminal(terminal) => terminal,
        }
    }

    fn terminal(&self) -> Result<Arc<Terminal>> {
        let Self::Terminal(terminal) = self else { return Err(Error::NoTerminal.into()) };
        Ok(terminal.clone())
    }
}

impl From<LoggedChild> for Job {
    fn from(child: LoggedChild) -> Self {
        Self(Logged::Pipes(child.into()))
    }
}

impl From<Terminal> for Job {
    fn from(terminal: Terminal) -> Self {
        Self(Logged::Terminal(terminal.into()))
    }
}

#[napi]
impl Job {
    #[napi]
    pub fn handle(&self) -> Handle {
        Handle(self.0.child().handle())
    }

    #[napi]
    pub fn log(&self) -> Log {
        Log(self.0.child().log().clone())
    }

    #[napi]
    pub fn send(&self, data: Data) -> Operation {
        let (job, data) = (self.0.clone(), bytes(data));
        Operation::new(async move { Ok(job.child().send(data).await?) })
    }

    #[napi]
    pub fn close_stdin(&self) -> Operation {
        let job = self.0.clone();
        Operation::new(async move { unless_exited(job.child().close_stdin().await) })
    }

    /// Its rows, and the cursor's row and column. A guest can make rendering take seconds.
    #[napi]
    pub fn screen(&self) -> Result<Operation> {
        let terminal = self.0.terminal()?;
        Ok(Operation::new(blocking(move || {
            let wentle::Screen { rows, cursor, .. } = terminal.screen();
            Ok((rows, cursor.0, cursor.1))
        })))
    }

    #[napi]
    pub fn resize(&self, columns: u16, rows: u16) -> Result<Operation> {
        let terminal = self.0.terminal()?;
        Ok(Operation::new(blocking(move || Ok(terminal.resize(Size::new(columns, rows))?))))
    }
}
