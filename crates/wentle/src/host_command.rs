//! Functions of the host that run as commands.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, ReadBuf};
use wentle_abi::process::WaitStatus;
use wentle_kernel::{Ending, Fd, Invocation, Program, Run, Thread, yield_now};

use crate::Files;
use crate::error::io_error;
use crate::reactor::Reactor;

type Function = dyn Fn(HostCall) -> Pin<Box<dyn Future<Output = io::Result<u8>> + Send>> + Send + Sync;

pub(crate) struct HostCommand {
    reactor: Arc<Reactor>,
    function: Box<Function>,
}

/// One call of a [host command](crate::SandboxBuilder::command).
#[non_exhaustive]
pub struct HostCall {
    /// The arguments after the command's name.
    pub args: Vec<OsString>,
    /// The exported variables.
    pub env: BTreeMap<OsString, OsString>,
    /// The working directory.
    pub current_dir: PathBuf,
    /// Standard input.
    pub stdin: HostStream,
    /// Standard output.
    pub stdout: HostStream,
    /// Standard error.
    pub stderr: HostStream,
    /// The sandbox's files as the calling process may use them, with relative paths starting at the working directory.
    pub files: Files,
}

/// One of a host command's standard streams. It is not buffered, and is closed when the command ends.
///
/// # Cancel safety
/// A read or a single write that is dropped has moved nothing.
pub struct HostStream {
    pub(crate) thread: Arc<Thread>,
    fd: Fd,
}

impl HostCommand {
    pub fn new<Fut>(
        reactor: &Arc<Reactor>,
        function: impl Fn(HostCall) -> Fut + Send + Sync + 'static,
    ) -> Arc<Self>
    where
        Fut: Future<Output = io::Result<u8>> + Send + 'static,
    {
        Arc::new(Self { reactor: reactor.clone(), function: Box::new(move |call| Box::pin(function(call))) })
    }
}

impl Program for HostCommand {
    fn load(self: Arc<Self>, thread: &Arc<Thread>) -> wentle_kernel::Result<Run> {
        let thread = thread.clone();
        Ok(Box::pin(async move {
            let outcome =
                self.reactor.run(async { (self.function)(HostCall::new(&thread)).await }).await.flatten();
            // A write to a closed pipe ends the process with SIGPIPE, not with a message.
            if thread.process().must_yield() {
                yield_now().await;
            }
            if let Err(error) = &outcome {
                let message =
                    format!("{}: {error}\n", String::from_utf8_lossy(&thread.process().invocation().command));
                _ = HostStream { thread, fd: 2 }.write_all(message.as_bytes()).await;
            }
            Ending::Exit(WaitStatus::Exited(outcome.unwrap_or(1)))
        }))
    }
}

impl HostCall {
    fn new(thread: &Arc<Thread>) -> Self {
        let owned = |bytes: &[u8]| OsStr::from_bytes(bytes).to_owned();
        let variable = |entry: &[u8]| {
            let equals = entry.iter().position(|byte| *byte == b'=')?;
            Some((owned(&entry[..equals]), owned(&entry[equals + 1..])))
        };
        let process = thread.process();
        let invocation = process.invocation();
        let [stdin, stdout, stderr] = [0, 1, 2].map(|fd| HostStream { thread: thread.clone(), fd });
        let current_dir = PathBuf::from(OsString::from_vec(process.getcwd().unwrap_or_default()));
        Self {
            args: Invocation::strings(&invocation.args).skip(1).map(owned).collect(),
            env: Invocation::strings(&invocation.env).filter_map(variable).collect(),
            files: Files::new(process.kernel().clone(), current_dir.clone(), process.credentials()),
            current_dir,
            stdin,
            stdout,
            stderr,
        }
    }
}

impl HostStream {
    /// Whether it is a terminal.
    pub fn is_terminal(&self) -> bool {
        self.thread.process().file(self.fd).is_ok_and(|file| file.is_terminal())
    }
}

impl AsyncRead for HostStream {
    fn poll_read(self: Pin<&mut Self>, cx: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        let count =
            ready!(self.thread.poll_read(cx, self.fd, buffer.initialize_unfilled())).map_err(io_error)?;
        buffer.advance(count);
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for HostStream {
    fn poll_write(self: Pin<&mut Self>, cx: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.thread.poll_write(cx, self.fd, bytes).map_err(io_error)
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(self.thread.process().close(self.fd).map_err(io_error))
    }
}
