//! The thread that keeps time: it fires timers, preempts tasks and adds workers, also in place of stuck ones.

use std::sync::Arc;
use std::task::Waker;
use std::time::{Duration, Instant};

use super::pool::Pool;

/// The longest that a task runs without yielding.
const TICK: Duration = Duration::from_millis(1);

/// A task that has ignored ticks for this long is blocked in the host, on a slow mount for instance.
const STUCK: Duration = Duration::from_millis(20);

pub(super) fn run(pool: &Arc<Pool>, tick: impl Fn()) {
    let mut next_tick = None;
    let mut sequence_seen = 0;
    loop {
        pool.timers.sleep(next_tick).into_values().for_each(Waker::wake);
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
