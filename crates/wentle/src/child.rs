//! A command that has been started.

use std::fmt;
use std::future::poll_fn;
use std::ops::Deref;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use wentle_abi::process::WaitStatus;
use wentle_kernel::{self as kernel, Job, JobState, Kernel, Master, Waiter};

use crate::stream::Sink;
use crate::{ChildOutput, ChildStdin, Error, ExitStatus, Result, Signal, Size, State};

/// A running command with lossless streams. The methods of its [`Handle`] wait for it and signal it.
///
/// Read its output while you wait: a command whose output is not read stops when the pipe is full. Dropping the
/// child does not kill it, but closes its pipes and, with its last handle, hangs up its terminal.
#[derive(Debug)]
#[non_exhaustive]
pub struct Child {
    /// Its input, if that is piped or on a terminal.
    pub stdin: Option<ChildStdin>,
    /// Its output, if that is piped or on a terminal.
    pub stdout: Option<ChildOutput>,
    /// Its errors, if they are piped, or on a terminal that its output is not on.
    pub stderr: Option<ChildOutput>,
    /// What its terminal shows, if only its input is on one.
    pub echo: Option<ChildOutput>,
    handle: Handle,
}

impl Child {
    pub(crate) fn new(
        handle: Handle,
        stdin: Option<ChildStdin>,
        stdout: Option<ChildOutput>,
        stderr: Option<ChildOutput>,
        echo: Option<ChildOutput>,
    ) -> Self {
        Self { stdin, stdout, stderr, echo, handle }
    }

    /// A handle that can go to another task.
    pub fn handle(&self) -> Handle {
        self.handle.clone()
    }
}

impl Deref for Child {
    type Target = Handle;

    fn deref(&self) -> &Handle {
        &self.handle
    }
}

/// Waits for, signals and resizes a command. A clone is another handle to the same command.
#[derive(Clone)]
pub struct Handle {
    pub(crate) kernel: Arc<Kernel>,
    pub(crate) job: Arc<Job>,
    master: Option<Arc<Master>>,
    session: Option<Arc<kernel::Session>>,
}

impl Handle {
    pub(crate) fn new(
        kernel: Arc<Kernel>,
        job: Arc<Job>,
        master: Option<Arc<Master>>,
        session: Option<Arc<kernel::Session>>,
    ) -> Self {
        Self { kernel, job, master, session }
    }

    /// The id of its first process, inside the sandbox.
    pub fn id(&self) -> u32 {
        self.job.leader() as u32
    }

    /// Waits until its first process has ended and its output has settled: either nothing can write to it any
    /// more, or all the processes that are left are asleep. Those live on.
    ///
    /// # Cancel safety
    /// Dropping the future has no effect on the command.
    pub async fn wait(&self) -> ExitStatus {
        poll_fn(|cx| self.poll_exit(cx)).await
    }

    /// Waits until none of its processes is left, not even one that it put in the background.
    ///
    /// # Cancel safety
    /// Dropping the future has no effect on the command.
    pub async fn wait_all(&self) {
        poll_fn(|cx| self.job.poll_empty(Waiter::host(cx))).await
    }

    /// Waits until it is no longer [`State::Running`]: it needs input, has stopped or has exited.
    ///
    /// # Cancel safety
    /// Dropping the future has no effect on the command.
    pub async fn wait_for_input(&self) -> State {
        poll_fn(|cx| match self.poll_state(cx) {
            State::Running => Poll::Pending,
            state => Poll::Ready(state),
        })
        .await
    }

    /// What it is doing now.
    pub fn state(&self) -> State {
        self.poll_state(&Context::from_waker(Waker::noop()))
    }

    /// Sends a signal to its first process.
    pub fn signal(&self, signal: Signal) -> Result<()> {
        self.job.signal_leader(signal.0).map_err(|_| Error::Exited)
    }

    /// Sends a signal to its first process's group: all of its processes, unless job control has moved some.
    pub fn signal_group(&self, signal: Signal) -> Result<()> {
        self.job.signal_group(signal.0).map_err(|_| Error::Exited)
    }

    /// Kills all of its processes, wherever they have moved and whatever they trap. A session's shell survives.
    pub fn kill(&self) {
        self.job.kill();
    }

    /// Changes the size of its terminal, and tells the program in the foreground.
    pub fn resize(&self, size: Size) -> Result<()> {
        self.master.as_ref().ok_or(Error::NoTerminal)?.resize(size.checked()?);
        Ok(())
    }

    /// Its terminal's keyboard, if it has a terminal. That is there even if its input is a pipe, for `/dev/tty`.
    pub fn keyboard(&self) -> Option<ChildStdin> {
        Some(ChildStdin::new(Sink::Terminal(self.master.clone()?), self))
    }

    /// The size of its terminal, if it has one.
    pub fn size(&self) -> Option<Size> {
        self.master.as_ref().map(|master| master.size()).map(|size| Size::new(size.columns, size.rows))
    }

    pub(crate) fn kill_on_drop(&self) -> KillOnDrop {
        KillOnDrop(Some(self.job.clone()))
    }

    pub(crate) fn poll_exit(&self, cx: &Context) -> Poll<ExitStatus> {
        self.job.poll_finished(Waiter::host(cx)).map(|status| self.exit_status(status))
    }

    pub(crate) fn poll_state(&self, cx: &Context) -> State {
        match self.job.poll_state(Waiter::host(cx)) {
            JobState::Running => State::Running,
            JobState::WaitingForInput => State::WaitingForInput,
            JobState::Stopped => State::Stopped,
            JobState::Finished(status) => State::Exited(self.exit_status(status)),
        }
    }

    fn exit_status(&self, status: WaitStatus) -> ExitStatus {
        ExitStatus::new(
            &self.job,
            status,
            self.session.as_ref().is_some_and(|session| session.ended_in(&self.job)),
        )
    }
}

/// Kills a command whose caller has stopped waiting for it.
pub(crate) struct KillOnDrop(Option<Arc<Job>>);

impl KillOnDrop {
    pub fn disarm(mut self) {
        self.0 = None;
    }
}

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        self.0.iter().for_each(Job::kill);
    }
}

impl fmt::Debug for Handle {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Handle").field("id", &self.id()).field("state", &self.state()).finish()
    }
}
