//! Reading and writing, on every kind of open file.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll, ready};

use wentle_abi::socket::{Address, MessageFlags};

use crate::file::pipe::PipeFile;
use crate::file::{OpenFile, Read};
use crate::scheduler::yield_now;
use crate::thread::Thread;
use crate::{Fd, Result};

/// The most that one step moves. Between steps the process can be preempted and killed.
const STEP: usize = 1 << 20;

/// How many reads and writes a program of the host makes before it lets others run.
const HOST_STEPS_PER_YIELD: u8 = 32;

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

impl Thread {
    /// Reads into `buffer`, waiting until there is something. With `at`, the offset is not used or moved.
    pub async fn read(&self, file: &OpenFile, buffer: &mut impl Buffer, at: Option<u64>) -> Result<usize> {
        let (len, mut done) = (buffer.bytes().len(), 0);
        // A socket has timeouts, and its datagrams may be empty.
        if file.is_socket() && at.is_none() && len > 0 {
            return Ok(Box::pin(self.receive(file, buffer, 0, MessageFlags::empty())).await?.len);
        }
        let mut read = Read { at, ..Read::new(self.caller()) };
        loop {
            let end = len.min(done + STEP);
            let step = self.block(file.sleep_to_read(), |waiter| {
                file.try_read(&mut buffer.bytes()[done..end], &mut read, waiter)
            });
            let count = match step.await {
                Err(_) if done > 0 => return Ok(done),
                step => step?,
            };
            done += count;
            if done < end || done == len || file.is_stream() {
                return Ok(done);
            }
            read.at = read.at.map(|at| at.saturating_add(count as u64));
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
        let end = buffer.bytes().len().min(STEP);
        let mut read = Read { delimiter: Some(delimiter), ..Read::new(self.caller()) };
        self.block(file.sleep_to_read(), |waiter| {
            file.try_read(&mut buffer.bytes()[..end], &mut read, waiter)
        })
        .await
    }

    /// Writes all of `buffer`, waiting for room, unless an error or a signal cuts it short.
    pub async fn write(&self, file: &OpenFile, buffer: &mut impl Buffer, at: Option<u64>) -> Result<usize> {
        if file.is_socket() && at.is_none() {
            return Box::pin(self.send(file, buffer, &Address::NONE, &[], MessageFlags::empty())).await;
        }
        let (len, mut done) = (buffer.bytes().len(), 0);
        loop {
            let (end, at) = (len.min(done + STEP), at.map(|at| at.saturating_add(done as u64)));
            let step = self.block(file.sleep_to_write(), |waiter| {
                file.try_write(&buffer.bytes()[done..end], at, self.caller(), waiter)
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
            file.try_read(buffer, &mut Read::new(self.caller()), waiter)
        })
    }

    /// One step of [`Self::write`], for a program of the host.
    pub fn poll_write(&self, cx: &Context, fd: Fd, bytes: &[u8]) -> Poll<Result<usize>> {
        let file = &ready!(self.poll_file(cx, fd))?;
        self.attempt(cx, file.sleep_to_write(), |waiter| file.try_write(bytes, None, self.caller(), waiter))
    }

    /// Ready once `fd` is a pipe that nobody can read, for a host program that should then give up.
    pub fn poll_broken_pipe(&self, cx: &Context, fd: Fd) -> Poll<()> {
        let Ok(file) = self.process().file(fd) else { return Poll::Pending };
        let writer = file.downcast::<PipeFile>().and_then(|file| file.writer.as_ref());
        writer.map_or(Poll::Pending, |writer| writer.poll_broken(self.waiter(cx)))
    }

    /// A program of the host is not preempted. So this is where one that never has to wait can be killed, and where it
    /// yields to its sandbox's other tasks, among them the one that enforces the timeout.
    fn poll_file(&self, cx: &Context, fd: Fd) -> Poll<Result<Arc<OpenFile>>> {
        let file = self.process().file(fd)?;
        let is_due = self.host_steps.fetch_add(1, Relaxed) % HOST_STEPS_PER_YIELD == HOST_STEPS_PER_YIELD - 1;
        if is_due || self.process().must_yield() {
            cx.waker().wake_by_ref();
            return Poll::Pending;
        }
        Poll::Ready(Ok(file))
    }
}
