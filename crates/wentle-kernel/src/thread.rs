//! Threads: what makes system calls, and sleeps in them.
//!
//! The threads of a process take turns in its one task, and change over only where one of them awaits.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU64};
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use wentle_abi::process::{Resource, Rlimit};
use wentle_abi::{Disposition, Errno, Signal};

use crate::caller::Caller;
use crate::limits::Charge;
use crate::pcb::Tcb;
use crate::process::Process;
use crate::program::Run;
use crate::scheduler::{Scheduler, yield_now};
use crate::session::Session;
use crate::signal::Sent;
use crate::wait::{Sleep, ThreadWaker, Waiter};
use crate::{Pid, Result};

/// The host's programs, by command name.
pub type Programs = HashMap<Vec<u8>, Arc<dyn Program>>;

/// Something that a process can run.
pub trait Program: Send + Sync {
    /// Reserves what the program needs to start on `thread`. Nothing runs until the future is polled, and by then
    /// [`Pcb::invocation`](crate::Pcb::invocation) describes the call.
    fn load(self: Arc<Self>, thread: &Arc<Thread>) -> Result<Run>;
}

/// What a process can reach of the host's. All its threads have the same.
#[derive(Clone)]
pub(crate) struct Host {
    pub programs: Arc<Programs>,
    /// Set for a session's shell alone; its children do not inherit it.
    pub channel: Option<Arc<Session>>,
}

/// One flow of control in a [`Process`].
pub struct Thread {
    process: Arc<Process>,
    pub(crate) tcb: Arc<Tcb>,
    pub(crate) host: Host,
    /// The threads that it has started in this turn, each with its share of the count of threads.
    pub(crate) started: Mutex<Vec<(Arc<Thread>, Run, Charge)>>,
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
    pub(crate) fn new(process: Arc<Process>, id: Pid, creator: Option<&Self>, host: Host) -> Arc<Self> {
        let signals = creator.map(|creator| creator.tcb.signals.inherit()).unwrap_or_default();
        Arc::new(Self {
            tcb: Arc::new(Tcb { id: id.into(), waker: ThreadWaker::new(&process.waker), signals }),
            process,
            host,
            started: Mutex::default(),
            cpu_nanos: 0.into(),
            next_sleep: 0.into(),
            keeps_turn: false.into(),
            host_steps: 0.into(),
        })
    }

    /// Its id, which no process and no other thread has, except that the first thread's is the pid.
    pub fn id(&self) -> Pid {
        self.tcb.id()
    }

    /// The CPU time that has been counted for it.
    pub fn cpu_time(&self) -> Duration {
        Duration::from_nanos(self.cpu_nanos.load(Relaxed))
    }

    pub(crate) fn add_cpu_time(&self, used: Duration) {
        self.cpu_nanos.fetch_add(used.as_nanos() as u64, Relaxed);
        self.process.add_cpu_time(used);
    }

    /// Lets other processes run, but no other thread of its own.
    pub async fn yield_to_other_processes(&self) {
        self.keeps_turn.store(true, Relaxed);
        yield_now().await;
    }

    /// The process that it belongs to.
    #[inline]
    pub fn process(&self) -> &Arc<Process> {
        &self.process
    }

    /// Whether its process is likely to wait for a user most of the time: a session's shell, or a terminal's first process.
    pub fn is_long_lived(&self) -> bool {
        let process = &self.process;
        self.host.channel.is_some()
            || (process.session() == process.pid
                && process.tty.lock().as_ref().is_some_and(|tty| tty.reaches_host()))
    }

    /// Whether a caught signal waits to be taken.
    #[inline]
    pub fn has_caught_signal(&self) -> bool {
        !self.tcb.signals.caught().is_empty()
    }

    /// Whether a caught signal or a cancellation waits to be taken.
    #[inline]
    pub fn is_interrupted(&self) -> bool {
        self.has_caught_signal() || self.process().signals.is_cancelled()
    }

    pub(crate) fn caller(&self) -> &(dyn Caller + Sync) {
        self
    }

    pub(crate) fn waiter<'a>(&'a self, cx: &'a Context) -> Waiter<'a> {
        Waiter { waker: cx.waker(), thread: Some(&self.tcb.waker) }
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
        self.process.signals.disposition(signal) == Disposition::Ignore
            || self.tcb.signals.mask().contains(signal)
    }

    fn raise(&self, signal: Signal) {
        let sent = Sent::by(self.process.pid, signal);
        self.process.kernel.table.lock().deliver_to_thread(&self.process, &self.tcb, sent);
    }

    fn file_size_limit(&self) -> Option<u64> {
        Some(self.process.soft_limit(Resource::FileSize)).filter(|limit| *limit != Rlimit::INFINITY)
    }

    fn scheduler(&self) -> &Scheduler {
        self.process.kernel.scheduler()
    }
}
