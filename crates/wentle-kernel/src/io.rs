//! Reading and writing, on every kind of open file.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll, ready};

use wentle_abi::fs::OpenFlags;
use wentle_abi::{Errno, Signal};

use crate::file::{Object, OpenFile};
use crate::scheduler::yield_now;
use crate::tty::ReadTimer;
use crate::wait::{Sleep, Waiter};
use crate::{Fd, Process, Result, device};

/// The most that one step moves. Between steps the process can be preempted and killed.
const STEP: usize = 1 << 20;

/// How many reads and writes a program of the host makes before it lets others run.
const HOST_STEPS_PER_TURN: u8 = 32;

/// Bytes that are looked up anew for each step, so that no slice of guest memory is held across a wait.
pub trait Buffer: Send {
    /// The bytes. Their number does not change.
    fn bytes(&mut self) -> &mut [u8];
}

impl Buffer for Vec<u8> {
    fn bytes(&mut self) -> &mut [u8] {
        self
    }
}

impl OpenFile {
    pub(crate) fn reaches_host(&self) -> bool {
        self.is_terminal() || self.object.as_pipe().is_some_and(|pipe| pipe.reaches_host)
    }

    pub(crate) fn sleep_to_read(&self) -> Sleep {
        if self.reaches_host() { Sleep::OnInput } else { Sleep::Asleep }
    }

    pub(crate) fn sleep_to_write(&self) -> Sleep {
        if self.reaches_host() { Sleep::Awake } else { Sleep::Asleep }
    }

    /// Whether it is a pipe or a terminal, where a read takes what there is and does not go back for more.
    pub fn is_stream(&self) -> bool {
        matches!(self.object, Object::Pipe { .. } | Object::Terminal(_))
    }

    fn unless_nonblocking<T>(&self, outcome: Poll<Result<T>>) -> Poll<Result<T>> {
        match outcome {
            Poll::Pending if self.flags().contains(OpenFlags::NONBLOCK) => Poll::Ready(Err(Errno::EAGAIN)),
            outcome => outcome,
        }
    }
}

/// Where a read starts, and where it stops early.
#[derive(Clone, Copy, Default)]
struct Extent {
    /// A position in a file, instead of the open file's offset.
    at: Option<u64>,
    delimiter: Option<u8>,
}

impl Process {
    /// Reads into `buffer`, waiting until there is something. With `at`, the offset is not used or moved.
    pub async fn read(
        &self,
        file: &OpenFile,
        buffer: &mut impl Buffer,
        mut at: Option<u64>,
    ) -> Result<usize> {
        let (len, mut done) = (buffer.bytes().len(), 0);
        let mut timer = ReadTimer::default();
        loop {
            let (end, extent) = (len.min(done + STEP), Extent { at, delimiter: None });
            let step = self.block(file.sleep_to_read(), |waiter| {
                self.try_read(file, &mut buffer.bytes()[done..end], extent, &mut timer, waiter)
            });
            let count = match step.await {
                Err(_) if done > 0 => return Ok(done),
                step => step?,
            };
            done += count;
            if done < end || done == len || file.is_stream() {
                return Ok(done);
            }
            at = at.map(|at| at.saturating_add(count as u64));
            yield_now().await;
        }
    }

    /// Reads as [`Self::read`] does, but takes nothing past the first `delimiter`.
    pub async fn read_until(
        &self,
        file: &OpenFile,
        buffer: &mut impl Buffer,
        delimiter: u8,
    ) -> Result<usize> {
        let (end, extent) = (buffer.bytes().len().min(STEP), Extent { at: None, delimiter: Some(delimiter) });
        let mut timer = ReadTimer::default();
        self.block(file.sleep_to_read(), |waiter| {
            self.try_read(file, &mut buffer.bytes()[..end], extent, &mut timer, waiter)
        })
        .await
    }

    /// Writes all of `buffer`, waiting for room, unless an error or a signal cuts it short.
    pub async fn write(&self, file: &OpenFile, buffer: &mut impl Buffer, at: Option<u64>) -> Result<usize> {
        let (len, mut done) = (buffer.bytes().len(), 0);
        loop {
            let (end, at) = (len.min(done + STEP), at.map(|at| at.saturating_add(done as u64)));
            let step = self.block(file.sleep_to_write(), |waiter| {
                self.try_write(file, &buffer.bytes()[done..end], at, waiter)
            });
            let count = match step.await {
                Err(_) if done > 0 => return Ok(done),
                step => step?,
            };
            done += count;
            if done == len || count == 0 {
                return Ok(done);
            }
            if count == STEP {
                yield_now().await;
            }
        }
    }

    /// One step of [`Self::read`], for a program of the host.
    pub fn poll_read(&self, cx: &Context, fd: Fd, buffer: &mut [u8]) -> Poll<Result<usize>> {
        let file = &ready!(self.poll_file(cx, fd))?;
        self.attempt(cx, file.sleep_to_read(), |waiter| {
            self.try_read(file, buffer, Extent::default(), &mut ReadTimer::default(), waiter)
        })
    }

    /// One step of [`Self::write`], for a program of the host.
    pub fn poll_write(&self, cx: &Context, fd: Fd, bytes: &[u8]) -> Poll<Result<usize>> {
        let file = &ready!(self.poll_file(cx, fd))?;
        self.attempt(cx, file.sleep_to_write(), |waiter| self.try_write(file, bytes, None, waiter))
    }

    /// Ready once `fd` is a pipe that nobody can read, for a host program that should then give up.
    pub fn poll_broken_pipe(&self, cx: &Context, fd: Fd) -> Poll<()> {
        match self.file(fd).as_ref().map(|file| &file.object) {
            Ok(Object::Pipe { writer: Some(pipe), .. }) => {
                pipe.poll_broken(Waiter { waker: cx.waker(), process: Some(&self.alarm) })
            }
            _ => Poll::Pending,
        }
    }

    /// A program of the host is not preempted. So this is where one that never has to wait can be killed, and where it
    /// makes way for its sandbox's other tasks, among them the one that enforces the timeout.
    fn poll_file(&self, cx: &Context, fd: Fd) -> Poll<Result<Arc<OpenFile>>> {
        let file = self.file(fd)?;
        let ends_turn =
            self.host_steps.fetch_add(1, Relaxed) % HOST_STEPS_PER_TURN == HOST_STEPS_PER_TURN - 1;
        if ends_turn || self.must_yield() {
            cx.waker().wake_by_ref();
            return Poll::Pending;
        }
        Poll::Ready(Ok(file))
    }

    fn try_read(
        &self,
        open: &OpenFile,
        buffer: &mut [u8],
        Extent { at, delimiter }: Extent,
        timer: &mut ReadTimer,
        waiter: Waiter,
    ) -> Poll<Result<usize>> {
        let up_to_delimiter = |bytes: &[u8]| {
            delimiter
                .and_then(|delimiter| memchr::memchr(delimiter, bytes))
                .map_or(bytes.len(), |end| end + 1)
        };
        open.unless_nonblocking(match (&open.object, at) {
            (Object::Directory(_), _) => Poll::Ready(Err(Errno::EISDIR)),
            (_, Some(_)) if open.is_stream() => Poll::Ready(Err(Errno::ESPIPE)),
            _ if !open.flags().contains(OpenFlags::READ) => Poll::Ready(Err(Errno::EBADF)),
            (Object::File { file, .. }, Some(at)) => Poll::Ready(file.read_at(buffer, at)),
            (Object::File { file, offset }, None) => {
                let mut offset = offset.lock();
                let count = file.read_at(buffer, *offset)?;
                let count = up_to_delimiter(&buffer[..count]);
                *offset += count as u64;
                Poll::Ready(Ok(count))
            }
            (Object::Pipe { reader, .. }, _) => {
                reader.as_ref().ok_or(Errno::EBADF)?.poll_read(buffer, delimiter, waiter).map(Ok)
            }
            (Object::Terminal(slave), _) => slave.poll_read(self, buffer, delimiter, timer, waiter),
            (Object::Device(device, _), _) => {
                Poll::Ready(device::read(*device, buffer).map(|count| up_to_delimiter(&buffer[..count])))
            }
        })
    }

    fn try_write(
        &self,
        open: &OpenFile,
        bytes: &[u8],
        at: Option<u64>,
        waiter: Waiter,
    ) -> Poll<Result<usize>> {
        open.unless_nonblocking(match (&open.object, at) {
            (_, Some(_)) if open.is_stream() => Poll::Ready(Err(Errno::ESPIPE)),
            _ if !open.flags().contains(OpenFlags::WRITE) => Poll::Ready(Err(Errno::EBADF)),
            (Object::Directory(_), _) => Poll::Ready(Err(Errno::EBADF)),
            _ if bytes.is_empty() => Poll::Ready(Ok(0)),
            (Object::File { file, offset }, at) if open.flags().contains(OpenFlags::APPEND) => {
                let (count, end) = file.append(self.within_size_limit(bytes, || Ok(file.stat()?.size))?)?;
                if at.is_none() {
                    *offset.lock() = end;
                }
                Poll::Ready(Ok(count))
            }
            (Object::File { file, .. }, Some(at)) => {
                Poll::Ready(file.write_at(self.within_size_limit(bytes, || Ok(at))?, at))
            }
            (Object::File { file, offset }, None) => {
                let mut offset = offset.lock();
                let count = file.write_at(self.within_size_limit(bytes, || Ok(*offset))?, *offset)?;
                *offset += count as u64;
                Poll::Ready(Ok(count))
            }
            (Object::Pipe { writer, .. }, _) => {
                let outcome = writer.as_ref().ok_or(Errno::EBADF)?.poll_write(bytes, waiter);
                if let Poll::Ready(Err(Errno::EPIPE)) = outcome {
                    self.raise(Signal::PIPE);
                }
                outcome
            }
            (Object::Terminal(slave), _) => slave.poll_write(self, bytes, waiter),
            (Object::Device(device, _), _) => Poll::Ready(device::write(*device, bytes)),
        })
    }

    /// The part of `bytes` that `ulimit -f` lets this process write at `position`.
    fn within_size_limit<'a>(&self, bytes: &'a [u8], position: impl Fn() -> Result<u64>) -> Result<&'a [u8]> {
        let Some(limit) = self.file_size_limit() else { return Ok(bytes) };
        match limit.saturating_sub(position()?) {
            0 => {
                self.raise(Signal::XFSZ);
                Err(Errno::EFBIG)
            }
            room => Ok(&bytes[..room.min(bytes.len() as u64) as usize]),
        }
    }
}
