//! A process's signals. Sending one only sets a flag here and wakes the process; its task does the rest.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};

use wentle_abi::{Disposition, Errno, Signal, SignalSet};

use crate::Result;

#[derive(Default)]
pub(crate) struct Signals {
    ignored: AtomicU64,
    caught: AtomicU64,
    /// Caught, and not yet taken by the program.
    pending: AtomicU64,
    /// Whether the host has cancelled the request that this process serves, and the program has yet to take that.
    cancelled: AtomicBool,
    /// Whether the next wait fails with `EINTR`. It is cleared then, so a program that retries does not spin.
    interruption: AtomicBool,
    /// The number of the signal that ends the process, or 0.
    fatal: AtomicU32,
    /// The number of the signal that stops the process, or 0.
    stop: AtomicU32,
}

impl Signals {
    pub fn inherit(&self) -> Self {
        Self {
            ignored: self.ignored.load(SeqCst).into(),
            caught: self.caught.load(SeqCst).into(),
            ..Self::default()
        }
    }

    pub fn reset_for_exec(&self) {
        self.caught.store(0, SeqCst);
        self.take();
        self.take_cancellation();
    }

    /// The signal that ends the process now. A stopped process dies only of SIGKILL, which also unstops it.
    pub fn fatal(&self) -> Option<Signal> {
        Signal::new(self.fatal.load(SeqCst)).filter(|signal| *signal == Signal::KILL || self.stop().is_none())
    }

    pub fn stop(&self) -> Option<Signal> {
        Signal::new(self.stop.load(SeqCst))
    }

    pub fn take_interruption(&self) -> bool {
        self.interruption.load(SeqCst) && self.interruption.swap(false, SeqCst)
    }

    #[inline]
    pub fn take(&self) -> SignalSet {
        if self.pending.load(SeqCst) == 0 {
            return SignalSet::EMPTY;
        }
        self.interruption.store(false, SeqCst);
        SignalSet(self.pending.swap(0, SeqCst))
    }

    /// Whether [`Self::take`] or [`Self::take_cancellation`] has anything to return.
    #[inline]
    pub fn is_interrupted(&self) -> bool {
        self.pending.load(SeqCst) != 0 || self.cancelled.load(SeqCst)
    }

    /// Interrupts one blocking call, as a caught signal does, whatever the dispositions are.
    pub fn set_cancelled(&self) {
        self.cancelled.store(true, SeqCst);
        self.interruption.store(true, SeqCst);
    }

    pub fn take_cancellation(&self) -> bool {
        let cancelled = self.cancelled.swap(false, SeqCst);
        if cancelled {
            self.interruption.store(false, SeqCst);
        }
        cancelled
    }

    /// Forgets a cancellation, and a SIGINT that was caught.
    pub fn discard_interrupts(&self) {
        self.cancelled.store(false, SeqCst);
        self.pending.fetch_and(!SignalSet::EMPTY.with(Signal::INT).0, SeqCst);
    }

    pub fn disposition(&self, signal: Signal) -> Disposition {
        match (self.ignored(), SignalSet(self.caught.load(SeqCst))) {
            (ignored, _) if ignored.contains(signal) => Disposition::Ignore,
            (_, caught) if caught.contains(signal) => Disposition::Catch,
            _ => Disposition::Default,
        }
    }

    /// Returns the old one.
    pub fn set_disposition(&self, signal: Signal, disposition: Disposition) -> Result<Disposition> {
        if signal == Signal::KILL || signal == Signal::STOP {
            return Err(Errno::EINVAL);
        }
        let (old, bit) = (self.disposition(signal), SignalSet::EMPTY.with(signal).0);
        let mut sets = [(&self.ignored, Disposition::Ignore), (&self.caught, Disposition::Catch)];
        // Join the new set before leaving the old, so that a signal never meets the default in between.
        sets.sort_by_key(|(_, own)| *own != disposition);
        for (set, own) in sets {
            _ = if own == disposition { set.fetch_or(bit, SeqCst) } else { set.fetch_and(!bit, SeqCst) };
        }
        Ok(old)
    }

    pub fn ignored(&self) -> SignalSet {
        SignalSet(self.ignored.load(SeqCst))
    }

    #[inline]
    pub fn is_killed_or_stopped(&self) -> bool {
        self.fatal.load(SeqCst) | self.stop.load(SeqCst) != 0
    }

    /// Holds `signal` for the program, and interrupts one blocking call.
    pub fn set_pending(&self, signal: Signal) {
        self.pending.fetch_or(SignalSet::EMPTY.with(signal).0, SeqCst);
        self.interruption.store(true, SeqCst);
    }

    /// The first fatal signal counts, unless SIGKILL follows it.
    pub fn set_fatal(&self, signal: Signal) {
        match signal {
            Signal::KILL => self.fatal.store(signal.number(), SeqCst),
            _ => _ = self.fatal.compare_exchange(0, signal.number(), SeqCst, SeqCst),
        }
    }

    /// Does nothing to a process that is stopped or dying.
    pub fn set_stop(&self, signal: Signal) {
        if self.fatal.load(SeqCst) == 0 {
            _ = self.stop.compare_exchange(0, signal.number(), SeqCst, SeqCst);
        }
    }

    /// Returns whether the process was stopped.
    pub fn clear_stop(&self) -> bool {
        self.stop.swap(0, SeqCst) != 0
    }
}
