//! Output as a bounded log that is read by offset.

use std::collections::VecDeque;
use std::fmt;
use std::future::poll_fn;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::stream::{MAX_BUFFERED, Source};
use crate::{Handle, State, text};

/// The latest output of a command. The command never waits for it, and reading consumes nothing, so any number of
/// readers can each follow it from an offset of their own. A clone is another handle to the same log.
#[derive(Clone)]
pub struct Log(Arc<Readers>);

struct Readers {
    handle: Handle,
    ring: Arc<Mutex<Ring>>,
}

struct Ring {
    /// Those that can still be written to.
    sources: Vec<Source>,
    bytes: VecDeque<u8>,
    /// The offset of the first of `bytes`.
    start: u64,
    capacity: usize,
    waiting: Vec<Waker>,
    /// The task that keeps the sources from filling.
    drain_task: Waker,
}

/// A stretch of a [`Log`], as bytes or as text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Window<T> {
    /// What is new.
    pub output: T,
    /// How many bytes before it the log had already let go.
    pub missed: u64,
    /// The offset to read from next.
    pub next_offset: u64,
    /// What the command is doing. [`State::Exited`] comes only with or after its last byte.
    pub state: State,
}

impl Ring {
    fn end(&self) -> u64 {
        self.start + self.bytes.len() as u64
    }

    /// Moves in what the sources hold. Whoever calls this, they wake the drain task next.
    fn fill(&mut self) {
        let (end, open, drain_task) =
            (self.end(), self.sources.len(), &Context::from_waker(&self.drain_task));
        let mut fresh = Vec::new();
        self.sources.retain(|source| {
            let enough = fresh.len() + MAX_BUFFERED;
            while fresh.len() < enough {
                match source.poll_append(drain_task, &mut fresh) {
                    Poll::Ready(0) => return false,
                    Poll::Ready(_) => {}
                    Poll::Pending => return true,
                }
            }
            drain_task.waker().wake_by_ref();
            true
        });
        let excess = (self.bytes.len() + fresh.len()).saturating_sub(self.capacity);
        let dropped = self.bytes.drain(..excess.min(self.bytes.len())).count();
        self.bytes.extend(&fresh[excess - dropped..]);
        self.start += excess as u64;
        if self.end() != end || self.sources.len() != open {
            self.waiting.drain(..).for_each(Waker::wake);
        }
        if self.sources.len() != open {
            self.drain_task.wake_by_ref();
        }
    }

    fn window(&self, offset: u64, state: State) -> Window<Vec<u8>> {
        let from = offset.clamp(self.start, self.end());
        let output = self.bytes.range((from - self.start) as usize..).copied().collect();
        Window { output, missed: from.saturating_sub(offset), next_offset: self.end(), state }
    }
}

impl Drop for Readers {
    fn drop(&mut self) {
        let mut ring = self.ring.lock();
        (ring.bytes, ring.capacity) = (VecDeque::new(), 0);
        // Pipes are drained for as long as anyone writes to them, but a terminal that nobody has is hung up.
        ring.sources.retain(|source| matches!(source, Source::Pipe(_)));
        ring.drain_task.wake_by_ref();
    }
}

impl Log {
    pub(crate) fn new(handle: Handle, sources: Vec<Source>, capacity: usize) -> Self {
        let (bytes, waiting, drain_task) = (VecDeque::new(), Vec::new(), Waker::noop().clone());
        let ring = Arc::new(Mutex::new(Ring { sources, bytes, start: 0, capacity, waiting, drain_task }));
        let shared = ring.clone();
        let drain_task = poll_fn(move |cx| {
            let mut ring = shared.lock();
            ring.drain_task.clone_from(cx.waker());
            ring.fill();
            if ring.sources.is_empty() { Poll::Ready(()) } else { Poll::Pending }
        });
        handle.kernel.spawn(drain_task).detach();
        Self(Arc::new(Readers { handle, ring }))
    }

    /// What has been written from `offset` on, waiting up to `wait`. It returns early when the command exits, stops
    /// or needs input, but not merely because there is output.
    ///
    /// # Cancel safety
    /// Dropping the future loses nothing: read again from the same offset.
    pub async fn window(&self, offset: u64, wait: Duration) -> Window<Vec<u8>> {
        let handle = &self.0.handle;
        let mut timer =
            Instant::now().checked_add(wait).map(|deadline| handle.kernel.scheduler().timer(deadline));
        poll_fn(|cx| match handle.poll_state(cx) {
            State::Running if !timer.as_mut().is_some_and(|timer| timer.has_expired(cx.waker())) => {
                Poll::Pending
            }
            state => Poll::Ready(self.snapshot(offset, state)),
        })
        .await
    }

    /// As [`Self::window`], as text. A character that is still incomplete is left for the next window. Only bytes that
    /// can never be valid, or that are incomplete when the command has exited, become U+FFFD.
    ///
    /// # Cancel safety
    /// Dropping the future loses nothing: read again from the same offset.
    pub async fn text_window(&self, offset: u64, wait: Duration) -> Window<String> {
        self.window(offset, wait).await.into_text()
    }

    /// What has been written from `offset` on, as soon as there is anything. `None` once nothing more can come,
    /// not even from a process in the background.
    ///
    /// # Cancel safety
    /// Dropping the future loses nothing: read again from the same offset.
    pub async fn read(&self, offset: u64) -> Option<Window<Vec<u8>>> {
        let has_more = poll_fn(|cx| {
            let mut ring = self.0.ring.lock();
            if ring.end() > offset || ring.sources.is_empty() {
                return Poll::Ready(ring.end() > offset);
            }
            if !ring.waiting.iter().any(|waker| waker.will_wake(cx.waker())) {
                ring.waiting.push(cx.waker().clone());
            }
            Poll::Pending
        });
        has_more.await.then(|| self.peek(offset))
    }

    /// What has been written from `offset` on, without waiting.
    pub fn peek(&self, offset: u64) -> Window<Vec<u8>> {
        self.snapshot(offset, self.0.handle.state())
    }

    /// `state` was asked for first, so whatever was written before it is in the sources, and is taken here.
    fn snapshot(&self, offset: u64, state: State) -> Window<Vec<u8>> {
        let mut ring = self.0.ring.lock();
        ring.fill();
        ring.window(offset, state)
    }
}

impl Window<Vec<u8>> {
    /// The window as text, ending and starting on whole characters. See [`Log::text_window`].
    pub fn into_text(self) -> Window<String> {
        let (bytes, exited) = (&self.output[..], self.state.exit_status().is_some());
        let skipped = if self.missed > 0 { text::leading_continuations(bytes) } else { 0 };
        let held = if exited { 0 } else { text::incomplete_tail(&bytes[skipped..]) };
        Window {
            output: String::from_utf8_lossy(&bytes[skipped..bytes.len() - held]).into_owned(),
            missed: self.missed + skipped as u64,
            next_offset: self.next_offset - held as u64,
            state: self.state,
        }
    }
}

impl fmt::Debug for Log {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let ring = self.0.ring.lock();
        f.debug_struct("Log").field("holds", &(ring.start..ring.end())).finish()
    }
}
