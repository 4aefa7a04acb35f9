//! The processes that clients start in a managed sandbox, and follow as streams.
//!
//! A process waits for the slowest of its listeners. What it writes while it has none is discarded.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use parking_lot::Mutex;
use serde::Deserialize;
use tokio::sync::mpsc;
use wentle::{Child, ChildOutput, ChildStdin, ExitStatus, Handle, Signal, Size, Stdio, User};

use super::lifecycle::ManagedSandbox;
use crate::service::error::{Error, Result};
use crate::service::process;

/// The most bytes in an event, and the most events that wait for one listener.
const EVENT_SIZE: usize = 64 << 10;
const BACKLOG: usize = 4;

pub struct ProcessSpec {
    pub program: String,
    pub args: Vec<String>,
    /// Over the sandbox's.
    pub env: BTreeMap<String, String>,
    /// Absolute.
    pub cwd: String,
    pub user: User,
    pub tag: Option<String>,
    pub terminal: Option<Size>,
    /// Otherwise its input is empty, unless it has a terminal.
    pub takes_input: bool,
    /// The sandbox's own applies too, except to a terminal.
    pub timeout: Option<Duration>,
}

pub struct Process {
    pub spec: ProcessSpec,
    pub handle: Handle,
    input: tokio::sync::Mutex<Option<ChildStdin>>,
    /// `None` once it has exited.
    listeners: Mutex<Option<Vec<mpsc::Sender<Event>>>>,
}

#[derive(Clone)]
pub enum Event {
    Output(Output, Bytes),
    /// The last one.
    Exit(ExitStatus),
}

#[derive(Clone, Copy)]
pub enum Output {
    Stdout,
    Stderr,
    Terminal,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Selector {
    Pid(u32),
    Tag(String),
}

/// Those that have not exited, by pid.
#[derive(Default)]
struct Table(Mutex<BTreeMap<u32, Arc<Process>>>);

impl ManagedSandbox {
    /// Also returns a listener that misses nothing.
    pub fn start_process(&self, spec: ProcessSpec) -> Result<(Arc<Process>, mpsc::Receiver<Event>)> {
        let mut child = self.spawn(&spec)?;
        let (sender, events) = mpsc::channel(BACKLOG);
        let (input, listeners) = (child.stdin.take().into(), Mutex::new(Some(vec![sender])));
        let process = Arc::new(Process { spec, handle: child.handle(), input, listeners });
        let (table, tasks) = (self.table(), &self.caller.service.tasks);
        table.0.lock().insert(child.id(), process.clone());

        let (followed, stopping) = (process.clone(), tasks.stopping.clone());
        tasks.tracker.spawn(async move {
            let signal = if followed.spec.terminal.is_some() { Signal::HUP } else { Signal::TERM };
            process::supervise(&child.handle(), &stopping, signal, followed.follow(child, &table)).await;
        });
        Ok((process, events))
    }

    pub fn processes(&self) -> Vec<Arc<Process>> {
        self.table().0.lock().values().cloned().collect()
    }

    pub fn find_process(&self, selector: &Selector) -> Result<Arc<Process>> {
        let is_selected = |process: &Arc<Process>| match selector {
            Selector::Pid(pid) => process.handle.id() == *pid,
            Selector::Tag(tag) => process.spec.tag.as_ref() == Some(tag),
        };
        self.processes().into_iter().find(is_selected).ok_or_else(|| {
            let why = self.caller.lease().interruption().map(|why| format!(": {why}")).unwrap_or_default();
            Error::not_found(match selector {
                Selector::Pid(pid) => format!("process with pid {pid} not found{why}"),
                Selector::Tag(tag) => format!("process with tag {tag} not found{why}"),
            })
        })
    }

    fn spawn(&self, spec: &ProcessSpec) -> Result<Child> {
        let sandbox = self.caller.sandbox();
        let command = sandbox.command(&spec.program).args(&spec.args).user(spec.user).current_dir(&spec.cwd);
        let command = command.envs(&self.record.env).envs(&spec.env);
        let command = match spec.terminal {
            Some(size) => command.pty(size).timeout(spec.timeout),
            None => command
                .stdin(if spec.takes_input { Stdio::Piped } else { Stdio::Null })
                .timeout(spec.timeout.into_iter().chain(sandbox.timeout()).min()),
        };
        command.spawn().map_err(|error| match error {
            wentle::Error::ProgramNotFound(_) => Error::invalid(error.to_string()),
            _ => error.into(),
        })
    }

    fn table(&self) -> Arc<Table> {
        self.caller.lease().state()
    }
}

impl Process {
    /// A listener for what it does from now on.
    pub fn listen(&self) -> Result<mpsc::Receiver<Event>> {
        let (sender, events) = mpsc::channel(BACKLOG);
        let mut listeners = self.listeners.lock();
        let listeners = listeners.as_mut().ok_or_else(|| self.exited())?;
        listeners.retain(|listener| !listener.is_closed());
        listeners.push(sender);
        Ok(events)
    }

    /// Waits until all of it has been accepted.
    pub async fn send(&self, bytes: &[u8]) -> Result<()> {
        let closed = || Error::invalid("The process has no open standard input: start it with stdin enabled");
        self.input.lock().await.as_mut().ok_or_else(closed)?.send(bytes).await.map_err(|_| self.exited())
    }

    pub async fn close_input(&self) -> Result<()> {
        if self.spec.terminal.is_some() {
            return Err(Error::invalid("A terminal's input cannot be closed: send Ctrl-D (0x04) instead"));
        }
        *self.input.lock().await = None;
        Ok(())
    }

    /// SIGKILL reaches all that it has started, and this waits until they are gone.
    pub async fn signal(&self, signal: Signal) -> Result<()> {
        if signal != Signal::KILL {
            return self.handle.signal_group(signal).map_err(|_| self.exited());
        }
        self.handle.kill();
        self.handle.wait_all().await;
        Ok(())
    }

    fn exited(&self) -> Error {
        Error::not_found(format!("process with pid {} has exited, or closed its input", self.handle.id()))
    }

    /// Passes its output and its exit on. Returns when it has no process left.
    async fn follow(self: Arc<Self>, mut child: Child, table: &Table) {
        let (mut stdout, mut stderr, handle) = (child.stdout.take(), child.stderr.take(), child.handle());
        let first = if self.spec.terminal.is_some() { Output::Terminal } else { Output::Stdout };
        tokio::join!(self.pass_on(first, &mut stdout), self.pass_on(Output::Stderr, &mut stderr));
        let status = handle.wait().await;
        // A process that had closed its terminal can have opened it again.
        self.pass_on(first, &mut stdout).await;
        table.0.lock().retain(|_, process| !Arc::ptr_eq(process, &self));
        let listeners = self.listeners.lock().take();
        for listener in listeners.into_iter().flatten() {
            _ = listener.send(Event::Exit(status)).await;
        }
        drop(self);

        // What it has left in the background must not be stalled by a full pipe, or killed by a closed one.
        let discard = async |output: Option<ChildOutput>| {
            let Some(mut output) = output else { return };
            output.follow_background();
            while process::read(&mut output, &mut [0; 4096]).await.is_some() {}
        };
        tokio::join!(discard(stdout), discard(stderr), handle.wait_all());
    }

    async fn pass_on(&self, kind: Output, output: &mut Option<ChildOutput>) {
        let Some(output) = output else { return };
        let mut buffer = vec![0; EVENT_SIZE];
        while let Some(bytes) = process::read(output, &mut buffer).await {
            let event = Event::Output(kind, Bytes::copy_from_slice(bytes));
            let listeners = self.listeners.lock().clone();
            for listener in listeners.into_iter().flatten() {
                _ = listener.send(event.clone()).await;
            }
        }
    }
}
