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
    /// When the work that is yet to be counted began.
    static BEGAN: Cell<Option<Instant>> = const { Cell::new(None) };
}

fn thread_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

/// Runs `work`, and returns also the CPU time that it took, less what [`lap`] returned meanwhile.
pub(crate) fn measure<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    // The first reading must come before the first work.
    LAST.with(|_| ());
    BEGAN.set(Some(Instant::now()));
    let outcome = work();
    let used = lap();
    BEGAN.set(None);
    (outcome, used)
}

/// The CPU time of the work that is being measured, since it began or last asked.
pub(crate) fn lap() -> Duration {
    let Some(began) = BEGAN.get() else { return Duration::ZERO };
    let ((read_at, counted), ended) = (LAST.get(), Instant::now());
    BEGAN.set(Some(ended));
    let wall = ended - began;
    if ended - read_at < INTERVAL {
        LAST.set((read_at, counted + wall));
        return wall;
    }
    let total = thread_time();
    LAST.set((ended, total));
    wall.min(total.saturating_sub(counted))
}
