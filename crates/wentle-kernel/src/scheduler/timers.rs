//! The pending timers. The monitor thread sleeps on them.

use std::collections::BTreeMap;
use std::task::Waker;
use std::time::Instant;

use parking_lot::{Condvar, Mutex};

#[derive(Default)]
pub(super) struct Timers {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    due: BTreeMap<(Instant, u64), Waker>,
    sequence: u64,
    woken: bool,
}

impl Timers {
    /// Makes the monitor thread look at the pool again.
    pub fn wake_monitor(&self) {
        self.state.lock().woken = true;
        self.changed.notify_one();
    }

    /// Sleeps until `tick`, the first timer or [`Self::wake_monitor`], and returns the timers that are due.
    pub fn sleep(&self, tick: Option<Instant>) -> BTreeMap<(Instant, u64), Waker> {
        let mut timers = self.state.lock();
        if !timers.woken {
            let first = timers.due.first_key_value().map(|((deadline, _), _)| *deadline);
            match tick.into_iter().chain(first).min() {
                Some(deadline) => drop(self.changed.wait_until(&mut timers, deadline)),
                None => self.changed.wait(&mut timers),
            }
        }
        timers.woken = false;
        let later = timers.due.split_off(&(Instant::now(), u64::MAX));
        std::mem::replace(&mut timers.due, later)
    }

    /// Has `waker` woken at `deadline`. The first call fills in `id`, and later ones replace the waker.
    pub fn set(&self, deadline: Instant, id: &mut Option<u64>, waker: &Waker) {
        let mut timers = self.state.lock();
        timers.sequence += 1;
        let key = (deadline, *id.get_or_insert(timers.sequence));
        let replaced = timers.due.insert(key, waker.clone());
        if replaced.is_none() && timers.due.first_key_value().is_some_and(|(first, _)| *first == key) {
            self.changed.notify_one();
        }
        // Dropping a waker may schedule its task, which must not happen under this lock.
        drop(timers);
    }

    pub fn cancel(&self, deadline: Instant, id: u64) {
        let _waker = self.state.lock().due.remove(&(deadline, id));
    }
}
