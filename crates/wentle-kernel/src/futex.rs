//! Futexes: the threads of one process that wait on addresses in its memory.
//!
//! The kernel never reads those addresses. A process's threads take turns, so nothing can change between the caller's
//! look at the value and its joining the queue.

use std::collections::BTreeMap;
use std::task::Waker;

use parking_lot::Mutex;

#[derive(Default)]
pub(crate) struct Futexes(Mutex<State>);

#[derive(Default)]
struct State {
    /// By address, and then by order of arrival.
    waiters: BTreeMap<(u32, u64), Waker>,
    arrivals: u64,
}

/// A place in the queue of one address. Dropping it gives the place up.
pub(crate) struct FutexWait<'a> {
    futexes: &'a Futexes,
    key: (u32, u64),
}

impl Futexes {
    pub fn enqueue(&self, address: u32, waker: Waker) -> FutexWait<'_> {
        let mut state = self.0.lock();
        state.arrivals += 1;
        let key = (address, state.arrivals);
        state.waiters.insert(key, waker);
        FutexWait { futexes: self, key }
    }

    /// Wakes up to `count` waiters, oldest first, and returns how many.
    pub fn wake(&self, address: u32, count: usize) -> usize {
        let mut state = self.0.lock();
        let queue = state.waiters.extract_if((address, 0)..=(address, u64::MAX), |_, _| true);
        queue.take(count).inspect(|(_, waker)| waker.wake_by_ref()).count()
    }
}

impl FutexWait<'_> {
    pub fn is_woken(&self) -> bool {
        !self.futexes.0.lock().waiters.contains_key(&self.key)
    }
}

impl Drop for FutexWait<'_> {
    fn drop(&mut self) {
        self.futexes.0.lock().waiters.remove(&self.key);
    }
}
