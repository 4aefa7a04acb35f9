//! A command that has been started, and its output.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use pyo3::prelude::*;
use wentle::{Error, LoggedChild, Signal, Size, Terminal};

use crate::error::{Failure, Result};
use crate::operation::Operation;
use crate::ownership::Local;
use crate::stream::{Reader, Writer};
use crate::values::{Status, state_name, time_limit};

/// As in `subprocess`, signalling a command that has ended is no error: the caller cannot avoid that race.
pub fn unless_exited(outcome: wentle::Result<()>) -> Result<()> {
    match outcome {
        Err(Error::Exited) => Ok(()),
        outcome => Ok(outcome?),
    }
}

#[derive(IntoPyObject)]
pub struct Completed {
    status: Status,
    stdout: Vec<u8>,
    stderr: Vec<u8>,
    later: Option<Log>,
}

impl From<wentle::Output> for Completed {
    fn from(output: wentle::Output) -> Self {
        let wentle::Output { status, stdout, stderr, later, .. } = output;
        Self { status: status.into(), stdout, stderr, later: later.map(Log::from) }
    }
}

/// A command with lossless streams.
#[derive(IntoPyObject)]
pub struct Process {
    handle: Handle,
    stdin: Option<Writer>,
    stdout: Option<Reader>,
    stderr: Option<Reader>,
}

impl From<wentle::Child> for Process {
    fn from(child: wentle::Child) -> Self {
        Self {
            handle: Handle(Local::new(child.handle())),
            stdin: child.stdin.map(Writer::new),
            stdout: child.stdout.map(Reader::new),
            stderr: child.stderr.map(Reader::new),
        }
    }
}

#[pyclass(frozen, module = "wentle._wentle")]
pub struct Handle(Local<wentle::Handle>);

#[pymethods]
impl Handle {
    fn pid(&self) -> Result<u32> {
        Ok(self.0.get()?.id())
    }

    fn state(&self) -> Result<(&'static str, Option<Status>)> {
        let state = self.0.get()?.state();
        Ok((state_name(state), state.exit_status().map(Status::from)))
    }

    fn wait(&self) -> Result<Operation> {
        let handle = self.0.get()?.clone();
        Ok(Operation::new(async move { Ok(Status::from(handle.wait().await)) }))
    }

    fn wait_for_input(&self) -> Result<Operation> {
        let handle = self.0.get()?.clone();
        Ok(Operation::new(async move { Ok(state_name(handle.wait_for_input().await)) }))
    }

    fn signal(&self, number: i32, group: bool) -> Result<()> {
        let unknown = || Failure::invalid(format!("{number} is not a signal"));
        let (handle, signal) = (self.0.get()?, Signal::from_number(number).ok_or_else(unknown)?);
        unless_exited(if group { handle.signal_group(signal) } else { handle.signal(signal) })
    }

    fn kill(&self) -> Result<()> {
        self.0.get().map(wentle::Handle::kill)
    }

    /// Kills it if it is still running.
    fn close(&self) {
        if let Some(handle) = self.0.get().ok().filter(|handle| handle.state().exit_status().is_none()) {
            handle.kill();
        }
    }
}

#[derive(IntoPyObject)]
struct Window {
    output_bytes: Vec<u8>,
    missed: u64,
    next_offset: u64,
    state: &'static str,
    status: Option<Status>,
}

/// A log, and how far it has been read.
#[pyclass(frozen, module = "wentle._wentle")]
pub struct Log {
    log: Local<wentle::Log>,
    cursor: Mutex<u64>,
}

impl From<wentle::Log> for Log {
    fn from(log: wentle::Log) -> Self {
        Self { log: Local::new(log), cursor: Mutex::new(0) }
    }
}

#[pymethods]
impl Log {
    /// Waits as a window does, and takes nothing.
    fn settle(&self, seconds: f64) -> Result<Operation> {
        let (log, wait) = (self.log.get()?.clone(), time_limit("wait", seconds)?.unwrap_or(Duration::MAX));
        Ok(Operation::new(async move {
            log.window(u64::MAX, wait).await;
            Ok(())
        }))
    }

    /// What there is from `offset` on, or else from the cursor, which then moves. It holds whole characters.
    fn take(&self, offset: Option<u64>) -> Result<Window> {
        let (log, mut cursor) = (self.log.get()?, self.cursor.lock());
        let raw = log.peek(offset.unwrap_or(*cursor));
        let whole = raw.clone().into_text();
        let (skipped, held) = (whole.missed - raw.missed, raw.next_offset - whole.next_offset);
        if offset.is_none() {
            *cursor = whole.next_offset;
        }
        Ok(Window {
            output_bytes: raw.output[skipped as usize..raw.output.len() - held as usize].to_vec(),
            missed: whole.missed,
            next_offset: whole.next_offset,
            state: state_name(whole.state),
            status: whole.state.exit_status().map(Status::from),
        })
    }
}

/// A command whose output goes to a log.
#[pyclass(frozen, module = "wentle._wentle")]
pub struct Job(Local<Arc<Logged>>);

enum Logged {
    Pipes(LoggedChild),
    Terminal(Box<Terminal>),
}

impl Logged {
    fn child(&self) -> &LoggedChild {
        match self {
            Self::Pipes(child) => child,
            Self::Terminal(terminal) => terminal,
        }
    }

    fn terminal(&self) -> Result<&Terminal> {
        match self {
            Self::Pipes(_) => Err(Error::NoTerminal.into()),
            Self::Terminal(terminal) => Ok(terminal),
        }
    }
}

impl From<LoggedChild> for Job {
    fn from(child: LoggedChild) -> Self {
        Self(Local::new(Arc::new(Logged::Pipes(child))))
    }
}

impl From<Terminal> for Job {
    fn from(terminal: Terminal) -> Self {
        Self(Local::new(Arc::new(Logged::Terminal(Box::new(terminal)))))
    }
}

#[pymethods]
impl Job {
    fn handle(&self) -> Result<Handle> {
        Ok(Handle(Local::new(self.0.get()?.child().handle())))
    }

    fn log(&self) -> Result<Log> {
        Ok(self.0.get()?.child().log().clone().into())
    }

    fn send(&self, data: Vec<u8>) -> Result<Operation> {
        let job = self.0.get()?.clone();
        Ok(Operation::new(async move { Ok(job.child().send(data).await?) }))
    }

    fn close_stdin(&self) -> Result<Operation> {
        let job = self.0.get()?.clone();
        Ok(Operation::new(async move { unless_exited(job.child().close_stdin().await) }))
    }

    fn screen(&self, py: Python) -> Result<(Vec<String>, (u16, u16))> {
        let terminal = self.0.get()?.terminal()?;
        let screen = py.detach(|| terminal.screen());
        Ok((screen.rows, screen.cursor))
    }

    fn resize(&self, py: Python, columns: u16, rows: u16) -> Result<()> {
        let terminal = self.0.get()?.terminal()?;
        Ok(py.detach(|| terminal.resize(Size::new(columns, rows)))?)
    }
}
