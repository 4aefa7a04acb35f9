//! The CPU time of work on a worker thread.
//!
//! The thread's own clock takes a system call to read, which is too much for every hand-off between two processes.
//! So it is read at most once in each [`INTERVAL`]. Work that ends sooner than that counts its wall time, since the
//! thread cannot have been off its core for long.

use std::cell::Cell;
use std::time::{Duration, Instant};

use rustix::time::{ClockId, clock_gettime};

const INTERVAL: Duration = Duration::from_micros(250);

thread_local! {
    /// When the thread's clock was last read, and that reading plus the time counted since.
    static LAST: Cell<(Instant, Duration)> = Cell::new((Instant::now(), thread_time()));
}

fn thread_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

/// Runs `work`, and returns also the CPU time that it took.
pub(crate) fn measure<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let (read_at, counted) = LAST.get();
    let began = Instant::now();
    let outcome = work();
    let ended = Instant::now();
    let wall = ended - began;
    if ended - read_at < INTERVAL {
        LAST.set((read_at, counted + wall));
        return (outcome, wall);
    }
    let total = thread_time();
    LAST.set((ended, total));
    (outcome, wall.min(total.saturating_sub(counted)))
}
