//! The host's ends of a command's pipes and terminal.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::{fmt, io};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use wentle_abi::tty::{ICANON, VEOF};
use wentle_kernel::{Echo, Job, Master, PipeReader, PipeWriter, Waiter};

use crate::{Error, Handle, Result};

/// More than a pipe or a terminal holds. Reading this much after an exit takes all that came before it, and
/// cannot be kept going by a background process that wakes up.
pub(crate) const MAX_BUFFERED: usize = 256 << 10;

pub(crate) enum Source {
    Pipe(PipeReader),
    Terminal(Arc<Master>),
}

impl Source {
    /// Zero means that no writer is left.
    pub fn poll_read(&self, cx: &Context, buffer: &mut [u8]) -> Poll<usize> {
        match self {
            Self::Pipe(pipe) => pipe.poll_read(buffer, None, Waiter::host(cx)),
            Self::Terminal(master) => master.poll_read(buffer, Waiter::host(cx)),
        }
    }

    /// Reads once onto the end of `bytes`, making no more room than a short output needs.
    pub fn poll_append(&self, cx: &Context, bytes: &mut Vec<u8>) -> Poll<usize> {
        let room = match self {
            Self::Pipe(pipe) => pipe.available().max(1),
            Self::Terminal(_) => 4096,
        };
        let start = bytes.len();
        bytes.resize(start + room, 0);
        let outcome = self.poll_read(cx, &mut bytes[start..]);
        bytes.truncate(if let Poll::Ready(count) = outcome { start + count } else { start });
        outcome
    }
}

/// One of a command's outputs. Nothing is lost: the command waits while this is not read.
///
/// It ends when the command has [finished](Handle::wait) and all that it wrote has been read, even if a process
/// that sleeps in the background could write more. [`Self::follow_background`] reads on from there.
///
/// # Cancel safety
/// A read that is dropped has taken nothing.
pub struct ChildOutput {
    pub(crate) source: Source,
    /// `None` once only the last writer's close ends the stream.
    job: Option<Arc<Job>>,
    read_since_exit: usize,
}

impl ChildOutput {
    pub(crate) fn new(source: Source, handle: &Handle) -> Self {
        Self { source, job: Some(handle.job.clone()), read_since_exit: 0 }
    }

    /// From now on the stream ends only when no process can write to it any more.
    pub fn follow_background(&mut self) {
        self.job = None;
    }
}

impl AsyncRead for ChildOutput {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        // Asked first, so that whatever was written before the exit is there to be read.
        let finished = self.job.as_ref().is_some_and(|job| job.poll_finished(Waiter::host(cx)).is_ready());
        if finished && self.read_since_exit >= MAX_BUFFERED {
            return Poll::Ready(Ok(()));
        }
        match self.source.poll_read(cx, buffer.initialize_unfilled()) {
            Poll::Ready(count) => {
                buffer.advance(count);
                self.read_since_exit += if finished { count } else { 0 };
            }
            Poll::Pending if finished => {}
            Poll::Pending => return Poll::Pending,
        }
        Poll::Ready(Ok(()))
    }
}

pub(crate) enum Sink {
    Pipe(PipeWriter),
    Terminal(Arc<Master>),
}

/// A command's input: a pipe, or a terminal's keyboard. Dropping a pipe closes it.
///
/// As an [`AsyncWrite`] it fails with [`io::ErrorKind::BrokenPipe`] where [`Self::send`] fails with [`Error::Exited`].
pub struct ChildStdin {
    sink: Option<Sink>,
    job: Arc<Job>,
    /// Whether a terminal's line has text in it, which the first end-of-file key would only submit.
    mid_line: bool,
}

impl ChildStdin {
    pub(crate) fn new(sink: Sink, handle: &Handle) -> Self {
        Self { sink: Some(sink), job: handle.job.clone(), mid_line: false }
    }

    /// Writes all of `bytes`, waiting for room.
    ///
    /// # Cancel safety
    /// Dropping the future may leave a part of `bytes` written. To know how much, use `AsyncWriteExt::write`.
    pub async fn send(&mut self, bytes: &[u8]) -> Result<()> {
        self.send_all(bytes, Echo::AsSet).await
    }

    /// As [`Self::send`], for keys that some other terminal has shown already: this one does not echo them.
    ///
    /// # Cancel safety
    /// Dropping the future may leave a part of `bytes` written.
    pub async fn send_echoed(&mut self, bytes: &[u8]) -> Result<()> {
        self.send_all(bytes, Echo::Off).await
    }

    async fn send_all(&mut self, mut bytes: &[u8], echo: Echo) -> Result<()> {
        loop {
            bytes = &bytes[poll_fn(|cx| self.poll_send(cx, bytes, echo)).await?..];
            if bytes.is_empty() {
                return Ok(());
            }
        }
    }

    /// Ends the input. A terminal is sent its end-of-file key instead, and can still be typed on.
    ///
    /// # Cancel safety
    /// If the future is dropped, call this again.
    pub async fn close(&mut self) -> Result<()> {
        poll_fn(|cx| self.poll_close(cx)).await
    }

    /// Waits until a process wants to read from an empty pipe. Feeding it only then leaves a shared input untouched
    /// by a command that does not read. On a terminal, waits until a process has first tried to read it or
    /// has set its modes.
    ///
    /// # Cancel safety
    /// Dropping the future has no effect.
    pub async fn demanded(&self) -> Result<()> {
        poll_fn(|cx| match self.open_sink(cx)? {
            Sink::Pipe(pipe) => pipe.poll_demand(Waiter::host(cx)).map_err(|_| Error::Exited),
            Sink::Terminal(master) => master.poll_demand(Waiter::host(cx)).map(Ok),
        })
        .await
    }

    fn open_sink(&self, cx: &Context) -> Result<&Sink> {
        if self.job.poll_finished(Waiter::host(cx)).is_ready() {
            return Err(Error::Exited);
        }
        self.sink.as_ref().ok_or(Error::StdinClosed)
    }

    fn poll_send(&mut self, cx: &Context, bytes: &[u8], echo: Echo) -> Poll<Result<usize>> {
        let count = ready!(match self.open_sink(cx)? {
            Sink::Pipe(pipe) => pipe.poll_write(bytes, Waiter::host(cx)),
            Sink::Terminal(master) => master.poll_write(bytes, echo, Waiter::host(cx)),
        });
        let count = count.map_err(|_| Error::Exited)?;
        self.mid_line = bytes[..count].last().map_or(self.mid_line, |last| !b"\r\n\x03\x04".contains(last));
        Poll::Ready(Ok(count))
    }

    fn poll_close(&mut self, cx: &Context) -> Poll<Result<()>> {
        let Some(Sink::Terminal(master)) = &self.sink else {
            self.sink = None;
            return Poll::Ready(Ok(()));
        };
        let modes = master.modes();
        if self.mid_line && modes.lflag & ICANON != 0 {
            ready!(self.poll_send(cx, &[modes.cc[VEOF]], Echo::AsSet))?;
            self.mid_line = false;
        }
        self.poll_send(cx, &[modes.cc[VEOF]], Echo::AsSet).map_ok(drop)
    }
}

impl AsyncWrite for ChildStdin {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.poll_send(cx, bytes, Echo::AsSet).map_err(Into::into)
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context) -> Poll<io::Result<()>> {
        self.poll_close(cx).map_err(Into::into)
    }
}

impl fmt::Debug for ChildOutput {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("ChildOutput").finish_non_exhaustive()
    }
}

impl fmt::Debug for ChildStdin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("ChildStdin").finish_non_exhaustive()
    }
}
