//! Pipes, named or not: a bounded queue of bytes with counted ends.

use std::collections::VecDeque;
use std::io::Read;
use std::sync::Arc;
use std::task::Poll;

use parking_lot::Mutex;
use wentle_abi::Errno;

use crate::Result;
use crate::limits::Charge;
use crate::wait::{Readiness, WaitList, Waiter};

/// How much a pipe holds, as on Linux.
pub(crate) const CAPACITY: usize = 64 << 10;

/// A write of at most this many bytes is never split or interleaved.
pub const PIPE_BUF: usize = 4096;

pub(crate) struct Pipe {
    state: Mutex<State>,
    /// Whether the host holds one end.
    pub reaches_host: bool,
    /// Tells pipes apart in `stat`.
    pub inode: u64,
    _charge: Option<Charge>,
}

#[derive(Default)]
struct State {
    bytes: VecDeque<u8>,
    readers: End,
    writers: End,
    /// Whether bytes were written since a reader last found it empty.
    has_new_bytes: bool,
}

#[derive(Default)]
struct End {
    open: usize,
    /// How many times this end was ever opened. A FIFO's `open` must notice a peer that has come and gone.
    opened: u64,
    waiting: WaitList,
}

impl Pipe {
    pub fn new(inode: u64, reaches_host: bool, charge: Option<Charge>) -> Arc<Self> {
        Arc::new(Self { state: Mutex::default(), reaches_host, inode, _charge: charge })
    }

    pub fn reader(self: &Arc<Self>) -> PipeReader {
        let mut state = self.state.lock();
        state.readers.open += 1;
        state.readers.opened += 1;
        state.writers.waiting.wake_all();
        PipeReader(self.clone())
    }

    pub fn writer(self: &Arc<Self>) -> PipeWriter {
        let mut state = self.state.lock();
        state.writers.open += 1;
        state.writers.opened += 1;
        state.readers.waiting.wake_all();
        PipeWriter(self.clone())
    }

    /// Whether the other end of a FIFO is open, or has been since the first call, which fills in `seen`.
    pub fn has_seen_peer(&self, reading: bool, seen: &mut Option<u64>, waiter: Option<Waiter>) -> bool {
        let state = &mut *self.state.lock();
        let (own, peer) = match reading {
            true => (&mut state.readers, &state.writers),
            false => (&mut state.writers, &state.readers),
        };
        let has_peer = peer.open > 0 || *seen.get_or_insert(peer.opened) != peer.opened;
        if let (false, Some(waiter)) = (has_peer, waiter) {
            own.waiting.add(waiter);
        }
        has_peer
    }

    fn await_bytes(&self, state: &mut State, waiter: Waiter) {
        state.has_new_bytes = false;
        state.readers.waiting.add(waiter);
        if self.reaches_host && waiter.thread.is_some() {
            state.writers.waiting.wake_all();
        }
    }

    /// Whether more may be written, while its readers have dealt with all that was.
    pub fn is_drained_and_open(&self) -> bool {
        let state = self.state.lock();
        state.writers.open > 0 && !state.has_new_bytes
    }

    /// Whether the last writer has closed. If not, `waiter` is woken when that may have changed.
    pub fn is_finished(&self, waiter: Waiter) -> bool {
        let mut state = self.state.lock();
        if state.writers.open > 0 {
            state.readers.waiting.add(waiter);
        }
        state.writers.open == 0
    }
}

/// A pipe's reading end.
pub struct PipeReader(pub(crate) Arc<Pipe>);

impl PipeReader {
    /// Takes what there is, up to and including the first `delimiter`. Zero means that no writer is left.
    pub fn poll_read(&self, buffer: &mut [u8], delimiter: Option<u8>, waiter: Waiter) -> Poll<usize> {
        let mut state = self.0.state.lock();
        if state.bytes.is_empty() && state.writers.open > 0 && !buffer.is_empty() {
            self.0.await_bytes(&mut state, waiter);
            return Poll::Pending;
        }
        let mut count = buffer.len().min(state.bytes.len());
        if let Some(delimiter) = delimiter {
            let end = state.bytes.iter().take(count).position(|byte| *byte == delimiter);
            count = end.map_or(count, |end| end + 1);
        }
        state.bytes.read_exact(&mut buffer[..count]).expect("the queue holds that many bytes");
        // Waking a writer for every line that a shell takes would make the two run in lockstep.
        if state.bytes.len() <= CAPACITY - PIPE_BUF {
            state.writers.waiting.wake_all();
        }
        Poll::Ready(count)
    }

    /// How many bytes are waiting.
    pub fn available(&self) -> usize {
        self.0.state.lock().bytes.len()
    }

    pub(crate) fn poll_ready(&self, waiter: Waiter) -> Poll<Readiness> {
        let mut state = self.0.state.lock();
        let hung_up = state.writers.open == 0 && state.writers.opened > 0;
        if state.bytes.is_empty() && !hung_up {
            self.0.await_bytes(&mut state, waiter);
            return Poll::Pending;
        }
        Poll::Ready(Readiness { bytes: state.bytes.len() as u64, hung_up })
    }
}

impl Drop for PipeReader {
    fn drop(&mut self) {
        let mut state = self.0.state.lock();
        state.readers.open -= 1;
        state.writers.waiting.wake_all();
    }
}

/// A pipe's writing end.
pub struct PipeWriter(pub(crate) Arc<Pipe>);

impl PipeWriter {
    /// Adds as much as fits. `EPIPE` means that no reader is left.
    pub fn poll_write(&self, bytes: &[u8], waiter: Waiter) -> Poll<Result<usize>> {
        let mut state = self.0.state.lock();
        if state.readers.open == 0 {
            return Poll::Ready(Err(Errno::EPIPE));
        }
        let room = CAPACITY - state.bytes.len();
        if room < bytes.len().min(PIPE_BUF) {
            state.writers.waiting.add(waiter);
            return Poll::Pending;
        }
        let count = room.min(bytes.len());
        // Grow in powers of two, so that the allocation never exceeds what was charged.
        let wanted = (state.bytes.len() + count).next_power_of_two() - state.bytes.len();
        state.bytes.reserve_exact(wanted);
        state.bytes.extend(&bytes[..count]);
        state.has_new_bytes = true;
        state.readers.waiting.wake_all();
        Poll::Ready(Ok(count))
    }

    /// Ready once a reader has found the pipe empty.
    pub fn poll_demand(&self, waiter: Waiter) -> Poll<Result<()>> {
        let mut state = self.0.state.lock();
        if state.readers.open == 0 {
            return Poll::Ready(Err(Errno::EPIPE));
        }
        if state.readers.waiting.is_empty() {
            state.writers.waiting.add(waiter);
            return Poll::Pending;
        }
        Poll::Ready(Ok(()))
    }

    /// Ready once no reader is left.
    pub(crate) fn poll_broken(&self, waiter: Waiter) -> Poll<()> {
        let mut state = self.0.state.lock();
        if state.readers.open == 0 {
            return Poll::Ready(());
        }
        state.writers.waiting.add(waiter);
        Poll::Pending
    }

    pub(crate) fn poll_ready(&self, waiter: Waiter) -> Poll<Readiness> {
        let mut state = self.0.state.lock();
        let (room, hung_up) = (CAPACITY - state.bytes.len(), state.readers.open == 0);
        if room < PIPE_BUF && !hung_up {
            state.writers.waiting.add(waiter);
            return Poll::Pending;
        }
        Poll::Ready(Readiness { bytes: room as u64, hung_up })
    }
}

impl Drop for PipeWriter {
    fn drop(&mut self) {
        let mut state = self.0.state.lock();
        state.writers.open -= 1;
        if state.writers.open == 0 {
            state.readers.waiting.wake_all();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::task::Waker;

    use super::*;

    const NOBODY: Waiter = Waiter { waker: Waker::noop(), thread: None };

    fn ends() -> (PipeReader, PipeWriter) {
        let pipe = Pipe::new(1, false, None);
        (pipe.reader(), pipe.writer())
    }

    #[test]
    fn a_small_write_waits_until_all_of_it_fits() {
        let (reader, writer) = ends();
        assert_eq!(writer.poll_write(&[0; CAPACITY + 1], NOBODY), Poll::Ready(Ok(CAPACITY)));
        assert_eq!(reader.poll_read(&mut [0; 2], None, NOBODY), Poll::Ready(2));
        assert_eq!(writer.poll_write(b"abc", NOBODY), Poll::Pending);
        assert_eq!(writer.poll_write(b"ab", NOBODY), Poll::Ready(Ok(2)));
    }

    #[test]
    fn the_end_of_input_comes_after_the_bytes() {
        let ((reader, writer), mut buffer) = (ends(), [0; 8]);
        assert_eq!(reader.poll_read(&mut buffer, None, NOBODY), Poll::Pending);
        assert_eq!(writer.poll_write(b"a\nbc", NOBODY), Poll::Ready(Ok(4)));
        drop(writer);
        let reads = [(); 3].map(|()| reader.poll_read(&mut buffer, Some(b'\n'), NOBODY));
        assert_eq!(reads, [2, 2, 0].map(Poll::Ready));
    }

    #[test]
    fn writing_without_a_reader_fails() {
        let (_, writer) = ends();
        assert_eq!(writer.poll_write(b"a", NOBODY), Poll::Ready(Err(Errno::EPIPE)));
    }
}
