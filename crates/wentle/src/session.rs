//! A shell that keeps its state from one command to the next.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::future::poll_fn;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use wentle_abi::process::session::{RUN, SAVE};
use wentle_kernel::{self as kernel, Waiter};

use crate::error::io_error;
use crate::{Child, Command, Error, ExitStatus, Handle, LoggedChild, Output, Result, Signal, Stdio};

/// One persistent bash. Its directory, variables, functions and jobs carry over.
///
/// Each command has streams of its own, so its output holds no prompt, no echo, and nothing from the jobs that
/// earlier commands left running. A syntax error, an unclosed quote, a timeout or an interrupt ends only the command.
/// `exit` ends the session, as [`ExitStatus::ended_session`] reports. Commands run one at a time, in the order asked.
///
/// Dropping it kills the shell and its jobs.
pub struct Session {
    channel: Arc<kernel::Session>,
    shell: Handle,
    /// The streams and limits that a command starts with.
    defaults: Command,
    /// Held while a command waits for the one before it to finish.
    queue: tokio::sync::Mutex<()>,
    latest: parking_lot::Mutex<Option<Handle>>,
}

impl Session {
    pub(crate) async fn start(bash: Command, state: Option<&[u8]>) -> Result<Self> {
        let channel = Arc::<kernel::Session>::default();
        let shell = bash
            .clone()
            .arg("--session")
            .stdout(Stdio::Null)
            .stderr(Stdio::Null)
            .timeout(None)
            .cpu_time(None);
        let shell = shell.spawn_as(Some(channel.clone()))?.handle();
        let session =
            Self { channel, shell, defaults: bash, queue: Default::default(), latest: Default::default() };
        if let Some(state) = state {
            let status = session.run(OsStr::from_bytes(state)).await?.status;
            if status.ended_session() {
                return Err(Error::SessionEnded(status));
            }
        }
        Ok(session)
    }

    /// Runs a script in the shell, with no input, and collects its output.
    ///
    /// # Cancel safety
    /// Dropping the future kills the command, as a timeout would, and discards its output. The session stays usable.
    pub async fn run(&self, script: impl AsRef<OsStr>) -> Result<Output> {
        self.script(script).output().await
    }

    /// Prepares a script to run in the shell.
    pub fn script(&self, script: impl AsRef<OsStr>) -> SessionCommand<'_> {
        let request = [&[RUN], script.as_ref().as_bytes()].concat();
        SessionCommand { session: self, request, command: self.defaults.clone() }
    }

    /// Sends SIGINT to the command that is running, as Ctrl-C would. Jobs in the background ignore it.
    pub fn interrupt(&self) -> Result<()> {
        let running = self.latest.lock().clone().filter(|command| command.state().exit_status().is_none());
        running.ok_or(Error::Exited)?.signal_group(Signal::INT)
    }

    /// The directory that the shell is in now, even during a command, with no symbolic link in its path. This fails
    /// if the directory has been removed, or the shell has ended.
    ///
    /// # Cancel safety
    /// This only reads.
    pub async fn current_dir(&self) -> Result<PathBuf> {
        let channel = self.channel.clone();
        let path = self.shell.kernel.spawn(async move { channel.current_dir() }).await;
        path.map(|path| OsString::from_vec(path).into()).map_err(|errno| match self.exit_status() {
            Some(status) => Error::SessionEnded(status),
            None => Error::File { path: ".".into(), cause: io_error(errno) },
        })
    }

    /// How the shell ended, if it has.
    pub fn exit_status(&self) -> Option<ExitStatus> {
        self.channel.status().map(|status| ExitStatus::new(&self.shell.job, status, true))
    }

    /// A script that recreates the shell's state.
    pub(crate) async fn save(&self) -> Result<Vec<u8>> {
        let save = SessionCommand { session: self, request: vec![SAVE], command: self.defaults.clone() };
        let _guard = self.queue.lock().await;
        let (max_output, log_capacity) = (save.command.max_output, save.command.log_capacity);
        Output::collect(save.start().await?, max_output, log_capacity).await.into_stdout()?;
        Ok(self.channel.take_answer())
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.channel.close();
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Session").field("shell", &self.shell.id()).finish_non_exhaustive()
    }
}

/// A script to run in a [`Session`]. Its methods are those of [`Command`] that a shell's own state does not cover.
#[must_use]
pub struct SessionCommand<'a> {
    session: &'a Session,
    request: Vec<u8>,
    command: Command,
}

impl SessionCommand<'_> {
    /// See [`Command::timeout`]. The shell survives, and so do the jobs of earlier commands.
    pub fn timeout(self, timeout: impl Into<Option<Duration>>) -> Self {
        Self { command: self.command.timeout(timeout), ..self }
    }

    /// See [`Command::input`].
    pub fn input(self, bytes: impl Into<Vec<u8>>) -> Self {
        Self { command: self.command.input(bytes), ..self }
    }

    /// Gives it a pipe as its input, for the caller to write to.
    pub fn piped_stdin(self) -> Self {
        Self { command: self.command.stdin(Stdio::Piped), ..self }
    }

    /// Sends its errors to its output, so that the two stay in order.
    pub fn merge_stderr(self) -> Self {
        Self { command: self.command.merged(), ..self }
    }

    /// See [`Command::max_output`].
    pub fn max_output(self, bytes: usize) -> Self {
        Self { command: self.command.max_output(bytes), ..self }
    }

    /// Runs it to completion, and collects its output.
    ///
    /// # Cancel safety
    /// Dropping the future kills the command, if it has started, and discards its output.
    pub async fn output(self) -> Result<Output> {
        let (max_output, log_capacity) = (self.command.max_output, self.command.log_capacity);
        Ok(Output::collect(self.spawn().await?, max_output, log_capacity).await)
    }

    /// Waits for the command before it to finish, and starts it with lossless streams.
    ///
    /// # Cancel safety
    /// If the future is dropped, the command is not run, or is killed.
    pub async fn spawn(self) -> Result<Child> {
        let _guard = self.session.queue.lock().await;
        self.start().await
    }

    /// As [`Self::spawn`], with its output and errors going to a bounded log.
    ///
    /// # Cancel safety
    /// If the future is dropped, the command is not run, or is killed.
    pub async fn spawn_logged(self) -> Result<LoggedChild> {
        let capacity = self.command.log_capacity;
        Ok(LoggedChild::new(self.merge_stderr().spawn().await?, capacity))
    }

    async fn start(self) -> Result<Child> {
        let Self { session, request, command } = self;
        let previous = session.latest.lock().clone();
        if let Some(previous) = previous {
            previous.wait().await;
        }
        let (timeout, cpu_time) = (command.timeout, command.cpu_time);
        let child = command.connect(Some(session.channel.clone()), |stdio| {
            let ended = |_| session.exit_status().map_or(Error::SandboxDropped, Error::SessionEnded);
            session.channel.request(request, stdio, timeout, cpu_time).map_err(ended)
        })?;
        *session.latest.lock() = Some(child.handle());
        // Until the shell has taken the request, a signal to the command would find nobody.
        let guard = child.kill_on_drop();
        poll_fn(|cx| child.job.poll_begun(Waiter::host(cx))).await;
        guard.disarm();
        Ok(child)
    }
}
