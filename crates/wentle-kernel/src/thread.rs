//! Threads: what makes system calls, and sleeps in them. A process has one.

use std::sync::Arc;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll};

use wentle_abi::Errno;

use crate::Result;
use crate::caller::Caller;
use crate::process::Process;
use crate::wait::{Sleep, ThreadWaker, Waiter};

/// One flow of control in a [`Process`].
pub struct Thread {
    process: Arc<Process>,
    pub(crate) waker: Arc<ThreadWaker>,
    /// The [`Sleep`] that it is about to enter.
    next_sleep: AtomicU8,
    /// Counts a host program's reads and writes, and wraps.
    pub(crate) host_steps: AtomicU8,
}

impl Thread {
    /// The thread that `process` starts with.
    pub(crate) fn main(process: Arc<Process>) -> Arc<Self> {
        let waker = process.main_thread.clone();
        Arc::new(Self { process, waker, next_sleep: 0.into(), host_steps: 0.into() })
    }

    /// The process that it belongs to.
    #[inline]
    pub fn process(&self) -> &Arc<Process> {
        &self.process
    }

    pub(crate) fn caller(&self) -> &(dyn Caller + Sync) {
        &*self.process
    }

    pub(crate) fn waiter<'a>(&'a self, cx: &'a Context) -> Waiter<'a> {
        Waiter { waker: cx.waker(), thread: Some(&self.waker) }
    }

    /// Calls `poll`, which polls the thread's program, and returns also what the program then blocked on.
    pub(crate) fn observe_sleep<T>(&self, poll: impl FnOnce() -> T) -> (T, Sleep) {
        self.next_sleep.store(Sleep::Awake as u8, Relaxed);
        let outcome = poll();
        (outcome, Sleep::from_bits(self.next_sleep.load(Relaxed).into()))
    }

    /// The one interruptible wait: tries `operation` until it is ready or a signal is caught.
    ///
    /// An operation that returns `Pending` has registered the waiter under the lock of what it waits for, so no
    /// wake-up is lost. A fatal signal does not come through here: it drops the program's future.
    pub(crate) async fn block<T>(
        &self,
        sleep: Sleep,
        mut operation: impl FnMut(Waiter) -> Poll<Result<T>>,
    ) -> Result<T> {
        std::future::poll_fn(|cx| self.attempt(cx, sleep, &mut operation)).await
    }

    /// One try of [`Self::block`].
    pub(crate) fn attempt<T>(
        &self,
        cx: &Context,
        sleep: Sleep,
        operation: impl FnOnce(Waiter) -> Poll<Result<T>>,
    ) -> Poll<Result<T>> {
        match operation(self.waiter(cx)) {
            Poll::Pending if self.process.signals.take_interruption() => Poll::Ready(Err(Errno::EINTR)),
            Poll::Pending => {
                self.next_sleep.store(sleep as u8, Relaxed);
                Poll::Pending
            }
            ready => ready,
        }
    }
}
