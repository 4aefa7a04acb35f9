//! Sleeping and waking.
//!
//! The kernel must know whether a process is asleep, because that is how the host learns that a command's
//! output has settled or that it wants input. So each process is woken through its own [`Alarm`], which
//! marks it awake before its waker returns.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, OnceLock};
use std::task::{Context, Wake, Waker};

/// What a blocked process is waiting for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Sleep {
    /// For the host to take its output or do some work. It still has something to say, so it counts as awake.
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
}

/// A process's waker.
#[derive(Default)]
pub(crate) struct Alarm {
    /// The [`Sleep`] in the low two bits; above them, a count of wake-ups.
    state: AtomicU32,
    task: OnceLock<Waker>,
    retired: AtomicBool,
}

impl Alarm {
    pub fn connect(&self, task: Waker) {
        self.task.get_or_init(|| task);
    }

    /// Marks the process as ending, so that wait lists forget it.
    pub fn retire(&self) {
        self.retired.store(true, SeqCst);
    }

    pub fn is_retired(&self) -> bool {
        self.retired.load(SeqCst)
    }

    /// A value that changes whenever the process wakes or falls asleep. [`Sleep::from_bits`] decodes it.
    pub fn state(&self) -> u32 {
        self.state.load(SeqCst)
    }

    /// Marks the process awake, and returns the state to give to [`Self::fall_asleep`].
    pub fn rise(&self) -> u32 {
        let awake = |state: u32| (state | 3).wrapping_add(1);
        awake(self.state.update(SeqCst, SeqCst, awake))
    }

    /// Marks the process asleep, unless it has been woken since [`Self::rise`] returned `risen`.
    pub fn fall_asleep(&self, risen: u32, sleep: Sleep) -> bool {
        self.state.compare_exchange(risen, risen | sleep as u32, SeqCst, SeqCst).is_ok()
    }
}

impl Wake for Alarm {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        self.rise();
        if let Some(task) = self.task.get() {
            task.wake_by_ref();
        }
    }
}

/// Whom to wake when an operation that could not proceed may be tried again.
#[derive(Clone, Copy)]
pub struct Waiter<'a> {
    pub(crate) waker: &'a Waker,
    pub(crate) process: Option<&'a Arc<Alarm>>,
}

impl<'a> Waiter<'a> {
    /// A task of the host.
    pub fn host(cx: &Context<'a>) -> Self {
        Self { waker: cx.waker(), process: None }
    }
}

/// The waiters on one condition, kept under the lock of the state that it concerns.
#[derive(Default)]
pub(crate) struct WaitList(Vec<(Waker, Option<Arc<Alarm>>)>);

impl WaitList {
    pub fn add(&mut self, waiter: Waiter) {
        // Processes that were killed while they waited would otherwise pile up.
        self.0.retain(|(_, process)| !process.as_ref().is_some_and(|alarm| alarm.is_retired()));
        if !self.0.iter().any(|(waker, _)| waker.will_wake(waiter.waker)) {
            self.0.push((waiter.waker.clone(), waiter.process.cloned()));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn wake_all(&mut self) {
        self.0.drain(..).for_each(|(waker, _)| waker.wake());
    }
}
