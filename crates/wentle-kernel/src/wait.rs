//! Sleeping and waking.
//!
//! The kernel must know whether a process is asleep, because that is how the host learns that a command's
//! output has settled or that it wants input. So each thread is woken through its own [`ThreadWaker`], which
//! marks it and its process awake before `wake` returns.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, OnceLock};
use std::task::{Context, Wake, Waker};
use std::time::{Duration, Instant};

/// A wait this long, such as `sleep infinity`, is not meant to end.
const FOR_EVER: Duration = Duration::from_secs(365 * 24 * 60 * 60);

/// What a blocked thread, or a process, is waiting for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Sleep {
    /// For the host to take its output or do some work. Its job is unfinished, so it counts as awake.
    Awake = 0,
    /// For a signal or another process.
    Asleep = 1,
    /// For input from the host.
    OnInput = 2,
    /// For a timer, and perhaps for another process too.
    OnTimer = 3,
}

impl Sleep {
    pub fn from_bits(bits: u32) -> Self {
        [Self::Awake, Self::Asleep, Self::OnInput, Self::OnTimer][bits as usize & 3]
    }

    /// The sleep of a thread that waits for a signal or another process, but no longer than `deadline`.
    pub fn until(deadline: Option<Instant>) -> Self {
        let will_come = deadline.is_some_and(|it| it.saturating_duration_since(Instant::now()) < FOR_EVER);
        if will_come { Self::OnTimer } else { Self::Asleep }
    }

    /// The sleep of a process that waits for both.
    pub fn and(self, other: Self) -> Self {
        let first =
            [Self::Awake, Self::OnInput, Self::OnTimer].into_iter().find(|it| [self, other].contains(it));
        first.unwrap_or(Self::Asleep)
    }
}

/// A [`Sleep`] in the low two bits and a count of wake-ups above them. Two readings are equal only if the process
/// did not wake in between.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct SleepState(u32);

impl SleepState {
    pub fn sleep(self) -> Sleep {
        Sleep::from_bits(self.0)
    }
}

/// Wakes the task of a process, and knows whether all its threads sleep.
#[derive(Default)]
pub(crate) struct ProcessWaker {
    state: AtomicU32,
    task: OnceLock<Waker>,
    exiting: AtomicBool,
}

impl ProcessWaker {
    /// Names the task that polls the process.
    pub fn set_task(&self, task: Waker) {
        self.task.get_or_init(|| task);
    }

    pub fn mark_exiting(&self) {
        self.exiting.store(true, SeqCst);
    }

    pub fn is_exiting(&self) -> bool {
        self.exiting.load(SeqCst)
    }

    pub fn state(&self) -> SleepState {
        SleepState(self.state.load(SeqCst))
    }

    /// Returns the state to give to [`Self::mark_asleep`].
    pub fn mark_awake(&self) -> SleepState {
        let awake = |state: u32| (state | 3).wrapping_add(1);
        SleepState(awake(self.state.update(SeqCst, SeqCst, awake)))
    }

    /// Fails if the process has been woken since [`Self::mark_awake`] returned `awake`.
    pub fn mark_asleep(&self, SleepState(awake): SleepState, sleep: Sleep) -> bool {
        self.state.compare_exchange(awake, awake | sleep as u32, SeqCst, SeqCst).is_ok()
    }

    pub fn wake(&self) {
        self.mark_awake();
        if let Some(task) = self.task.get() {
            task.wake_by_ref();
        }
    }
}

/// The part of a thread that others hold, to wake it.
pub(crate) struct ThreadWaker {
    process: Arc<ProcessWaker>,
    woken: AtomicBool,
    exiting: AtomicBool,
}

impl ThreadWaker {
    /// A new thread is due to be polled.
    pub fn new(process: &Arc<ProcessWaker>) -> Arc<Self> {
        Arc::new(Self { process: process.clone(), woken: true.into(), exiting: false.into() })
    }

    /// Whether the thread is due to be polled.
    pub fn is_woken(&self) -> bool {
        self.woken.load(SeqCst)
    }

    /// Called before the thread is polled.
    pub fn clear_woken(&self) {
        self.woken.store(false, SeqCst);
    }

    /// Wait lists drop a thread that is marked so.
    pub fn mark_exiting(&self) {
        self.exiting.store(true, SeqCst);
    }

    fn is_exiting(&self) -> bool {
        self.exiting.load(SeqCst)
    }
}

impl Wake for ThreadWaker {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        self.woken.store(true, SeqCst);
        self.process.wake();
    }
}

/// Whom to wake when an operation that could not proceed may be tried again.
#[derive(Clone, Copy)]
pub struct Waiter<'a> {
    pub(crate) waker: &'a Waker,
    pub(crate) thread: Option<&'a Arc<ThreadWaker>>,
}

impl<'a> Waiter<'a> {
    /// A task of the host.
    pub fn host(cx: &Context<'a>) -> Self {
        Self { waker: cx.waker(), thread: None }
    }
}

/// The waiters on one condition, kept under the lock of the state that it concerns.
#[derive(Default)]
pub(crate) struct WaitList(Vec<(Waker, Option<Arc<ThreadWaker>>)>);

impl WaitList {
    pub fn add(&mut self, waiter: Waiter) {
        // Threads that were killed while they waited would otherwise pile up.
        self.0.retain(|(_, thread)| !thread.as_ref().is_some_and(|thread| thread.is_exiting()));
        if !self.0.iter().any(|(waker, _)| waker.will_wake(waiter.waker)) {
            self.0.push((waiter.waker.clone(), waiter.thread.cloned()));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn wake_all(&mut self) {
        self.0.drain(..).for_each(|(waker, _)| waker.wake());
    }
}

/// How ready a descriptor is.
#[derive(Clone, Copy, Debug, Default)]
pub struct Readiness {
    /// How many bytes can be moved, where that is known.
    pub bytes: u64,
    /// Whether the other end has closed.
    pub hung_up: bool,
}
