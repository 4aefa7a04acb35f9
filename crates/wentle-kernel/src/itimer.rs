//! A process's interval timers, as in `setitimer(2)`. Its task asks which have expired.

use std::time::{Duration, Instant};

use wentle_abi::process::Timer;
use wentle_abi::{Errno, Signal, SignalSet};

use crate::Result;

/// What each timer sends. The first counts wall time, and the others the process's CPU time.
const SIGNALS: [Signal; 3] = [Signal::ALRM, Signal::VTALRM, Signal::PROF];
const REAL: usize = 0;

/// A timer repeats no faster than this. Expiries cost CPU time that no limit counts.
const SHORTEST_PERIOD: Duration = Duration::from_millis(1);

pub(crate) struct IntervalTimers {
    /// When the wall clock read zero.
    origin: Instant,
    timers: [Option<Armed>; 3],
}

#[derive(Clone, Copy)]
struct Armed {
    /// What its clock reads when it expires.
    due: Duration,
    interval: Duration,
}

impl Default for IntervalTimers {
    fn default() -> Self {
        Self { origin: Instant::now(), timers: [None; 3] }
    }
}

impl IntervalTimers {
    fn clock(&self, which: usize, cpu_time: Duration) -> Duration {
        if which == REAL { self.origin.elapsed() } else { cpu_time }
    }

    /// Returns a timer's setting, and then changes it if `new` is given.
    pub fn exchange(&mut self, which: usize, new: Option<Timer>, cpu_time: Duration) -> Result<Timer> {
        let now = self.clock(which, cpu_time);
        let timer = self.timers.get_mut(which).ok_or(Errno::EINVAL)?;
        let old = timer.map_or_else(Timer::default, |Armed { due, interval }| Timer {
            // Zero would say that it is off.
            value: due.saturating_sub(now).max(Duration::from_micros(1)).as_nanos() as u64,
            interval: interval.as_nanos() as u64,
        });
        if let Some(Timer { value, interval }) = new {
            let (due, interval) = (now + Duration::from_nanos(value), Duration::from_nanos(interval));
            *timer = (value > 0).then_some(Armed { due, interval });
        }
        Ok(old)
    }

    /// Restarts or stops the timers that have expired, and returns their signals.
    pub fn take_expired(&mut self, cpu_time: Duration) -> SignalSet {
        let mut expired = SignalSet::EMPTY;
        for (which, signal) in SIGNALS.into_iter().enumerate() {
            let Some(Armed { due, interval }) = self.timers[which] else { continue };
            if let Some(late) = self.clock(which, cpu_time).checked_sub(due) {
                let period = interval.max(SHORTEST_PERIOD);
                let due = if late < period { due + period } else { due + late + period };
                self.timers[which] = (!interval.is_zero()).then_some(Armed { due, interval });
                expired = expired.with(signal);
            }
        }
        expired
    }

    /// When the timer that counts wall time next expires.
    pub fn deadline(&self) -> Option<Instant> {
        self.origin.checked_add(self.timers[REAL]?.due)
    }
}
