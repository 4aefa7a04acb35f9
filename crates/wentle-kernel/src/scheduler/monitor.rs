//! The thread that keeps time: it fires timers, preempts tasks and adds workers, also in place of stuck ones.

use std::collections::BTreeMap;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use super::{Pool, Scheduler};

/// The longest that a task runs without yielding.
const TICK: Duration = Duration::from_millis(1);

/// A task that has ignored ticks for this long is blocked in the host, on a slow mount for instance.
const STUCK: Duration = Duration::from_millis(20);

#[derive(Default)]
pub(super) struct Monitor {
    state: Mutex<Timers>,
    changed: Condvar,
}

#[derive(Default)]
struct Timers {
    due: BTreeMap<(Instant, u64), Waker>,
    sequence: u64,
    roused: bool,
}

impl Monitor {
    /// Makes the thread look at the pool again.
    pub(super) fn rouse(&self) {
        self.state.lock().roused = true;
        self.changed.notify_one();
    }

    /// Sleeps until `tick`, the first timer or a call, and returns the timers that are due.
    fn sleep(&self, tick: Option<Instant>) -> BTreeMap<(Instant, u64), Waker> {
        let mut timers = self.state.lock();
        if !timers.roused {
            let first = timers.due.first_key_value().map(|((deadline, _), _)| *deadline);
            match tick.into_iter().chain(first).min() {
                Some(deadline) => drop(self.changed.wait_until(&mut timers, deadline)),
                None => self.changed.wait(&mut timers),
            }
        }
        timers.roused = false;
        let later = timers.due.split_off(&(Instant::now(), u64::MAX));
        std::mem::replace(&mut timers.due, later)
    }
}

pub(super) fn run(pool: &Arc<Pool>, tick: impl Fn()) {
    let mut next_tick = None;
    let mut sequence_seen = 0;
    loop {
        pool.monitor.sleep(next_tick).into_values().for_each(Waker::wake);
        let now = Instant::now();
        if next_tick.is_some_and(|due| now >= due) {
            (pool.repair)();
        }
        let mut state = pool.state.lock();
        if state.closed {
            return;
        }
        match next_tick {
            Some(due) if now < due => continue,
            Some(_) => {
                tick();
                state.stuck = state.busy.iter().filter(|(_, began)| now - *began > STUCK).count();
                if state.workers < pool.threads + state.stuck
                    && !state.ready.is_empty()
                    && let Err(error) = pool.add_worker(&mut state)
                {
                    tracing::warn!(%error, "cannot start a worker thread");
                }
                let ran = std::mem::replace(&mut sequence_seen, state.sequence) != state.sequence;
                state.ticking = ran || !state.busy.is_empty();
            }
            None => {}
        }
        next_tick = state.ticking.then(|| now + TICK);
    }
}

/// Completes at a deadline.
pub struct Timer {
    scheduler: Scheduler,
    deadline: Instant,
    /// Its second key among the monitor's timers, once it is there.
    registration: Option<u64>,
}

impl Timer {
    pub(super) fn new(scheduler: Scheduler, deadline: Instant) -> Self {
        Self { scheduler, deadline, registration: None }
    }

    /// Whether the deadline has passed. If not, `waker` is woken when it does.
    pub fn has_expired(&mut self, waker: &Waker) -> bool {
        if Instant::now() >= self.deadline {
            return true;
        }
        let monitor = &self.scheduler.pool().monitor;
        let mut timers = monitor.state.lock();
        timers.sequence += 1;
        let key = (self.deadline, *self.registration.get_or_insert(timers.sequence));
        let replaced = timers.due.insert(key, waker.clone());
        if replaced.is_none() && timers.due.first_key_value().is_some_and(|(first, _)| *first == key) {
            monitor.changed.notify_one();
        }
        // Dropping a waker may schedule its task, which must not happen under this lock.
        drop(timers);
        false
    }
}

impl Future for Timer {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        if self.has_expired(cx.waker()) { Poll::Ready(()) } else { Poll::Pending }
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        if let Some(registration) = self.registration {
            let _waker =
                self.scheduler.pool().monitor.state.lock().due.remove(&(self.deadline, registration));
        }
    }
}
