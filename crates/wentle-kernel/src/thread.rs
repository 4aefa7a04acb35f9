//! Threads: what makes system calls, and sleeps in them.
//!
//! The threads of a process take turns in its one task, and change over only where one of them awaits.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU8, AtomicU64};
use std::task::{Context, Poll, Wake};
use std::time::{Duration, Instant};

use wentle_abi::process::{Resource, Rlimit};
use wentle_abi::{Disposition, Errno, Signal};

use crate::caller::Caller;
use crate::process::Process;
use crate::scheduler::Scheduler;
use crate::signal::{Sent, ThreadSignals};
use crate::wait::{Sleep, ThreadWaker, Waiter};
use crate::{Pid, Result};

/// One flow of control in a [`Process`].
pub struct Thread {
    process: Arc<Process>,
    /// Becomes the pid when the thread calls `exec`.
    pub(crate) id: AtomicI32,
    pub(crate) waker: Arc<ThreadWaker>,
    pub(crate) signals: ThreadSignals,
    cpu_nanos: AtomicU64,
    /// The [`Sleep`] that it is about to enter.
    next_sleep: AtomicU8,
    /// Whether the process's next turn is also this thread's.
    pub(crate) keeps_turn: AtomicBool,
    /// Counts a host program's reads and writes, and wraps.
    pub(crate) host_steps: AtomicU8,
}

impl Thread {
    /// A thread that has the signal mask of its `creator`. The process does not know of it until it is started.
    pub(crate) fn new(process: Arc<Process>, id: Pid, creator: Option<&Self>) -> Arc<Self> {
        Arc::new(Self {
            id: id.into(),
            waker: ThreadWaker::new(&process.waker),
            signals: creator.map(|creator| creator.signals.inherit()).unwrap_or_default(),
            process,
            cpu_nanos: 0.into(),
            next_sleep: 0.into(),
            keeps_turn: false.into(),
            host_steps: 0.into(),
        })
    }

    /// Its id, which no process and no other thread has, except that the first thread's is the pid.
    pub fn id(&self) -> Pid {
        self.id.load(Relaxed)
    }

    /// The CPU time that has been counted for it.
    pub fn cpu_time(&self) -> Duration {
        Duration::from_nanos(self.cpu_nanos.load(Relaxed))
    }

    pub(crate) fn add_cpu_time(&self, used: Duration) {
        self.cpu_nanos.fetch_add(used.as_nanos() as u64, Relaxed);
        self.process.add_cpu_time(used);
    }

    pub(crate) fn wake(&self) {
        self.waker.wake_by_ref();
    }

    /// Lets other processes run, but no other thread of its own.
    pub async fn yield_to_other_processes(&self) {
        self.keeps_turn.store(true, Relaxed);
        crate::yield_now().await;
    }

    /// The process that it belongs to.
    #[inline]
    pub fn process(&self) -> &Arc<Process> {
        &self.process
    }

    pub(crate) fn caller(&self) -> &(dyn Caller + Sync) {
        self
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

    /// As [`Self::block`], but after `timeout` it fails with `late`.
    pub(crate) async fn block_for<T>(
        &self,
        timeout: Option<Duration>,
        late: Errno,
        mut operation: impl FnMut() -> Option<T>,
    ) -> Result<T> {
        let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        let mut timer = deadline.map(|deadline| self.scheduler().timer(deadline));
        self.block(Sleep::until(deadline), |waiter| match operation() {
            Some(value) => Poll::Ready(Ok(value)),
            None if timer.as_mut().is_some_and(|timer| timer.has_expired(waiter.waker)) => {
                Poll::Ready(Err(late))
            }
            None => Poll::Pending,
        })
        .await
    }

    /// One try of [`Self::block`].
    pub(crate) fn attempt<T>(
        &self,
        cx: &Context,
        sleep: Sleep,
        operation: impl FnOnce(Waiter) -> Poll<Result<T>>,
    ) -> Poll<Result<T>> {
        match operation(self.waiter(cx)) {
            Poll::Pending if self.take_interruption() => Poll::Ready(Err(Errno::EINTR)),
            Poll::Pending => {
                self.next_sleep.store(sleep as u8, Relaxed);
                Poll::Pending
            }
            ready => ready,
        }
    }

    fn take_interruption(&self) -> bool {
        let signals = &self.process.signals;
        signals.has_handlers() && self.has_caught_signal()
            || signals.take_interruption() && self.is_interrupted()
    }
}

impl Caller for Thread {
    fn group(&self) -> Pid {
        self.process.group()
    }

    fn session(&self) -> Pid {
        self.process.session()
    }

    fn ignores_or_blocks(&self, signal: Signal) -> bool {
        self.process.disposition(signal) == Disposition::Ignore || self.signals.mask().contains(signal)
    }

    fn raise(&self, signal: Signal) {
        let sent = Sent::by(self.process.pid, signal);
        self.process.kernel.table.lock().deliver_to_thread(self, sent);
    }

    fn file_size_limit(&self) -> Option<u64> {
        Some(self.process.soft_limit(Resource::FileSize)).filter(|limit| *limit != Rlimit::INFINITY)
    }

    fn scheduler(&self) -> &Scheduler {
        self.process.kernel.scheduler()
    }
}
