//! The signals of a process and of its threads. Sending one only makes a note here and wakes the process; its task and
//! its program do the rest. `process::delivery` decides where the note goes.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};

use parking_lot::Mutex;
use wentle_abi::{Disposition, Errno, Signal, SignalSet};

use crate::{Pid, Result};

/// A signal on its way.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sent {
    pub signal: Signal,
    /// 0 for the kernel and the host.
    pub sender: Pid,
    /// Whether it is for one thread, and not for whichever will take it.
    pub is_for_thread: bool,
}

impl Sent {
    pub fn by(sender: Pid, signal: Signal) -> Self {
        Self { signal, sender, is_for_thread: false }
    }
}

impl From<Signal> for Sent {
    fn from(signal: Signal) -> Self {
        Self::by(0, signal)
    }
}

/// Signals that wait to be taken. One that is sent again meanwhile arrives once.
#[derive(Default)]
pub(crate) struct Pending {
    /// Those in `list`, to be read without the lock.
    set: AtomicU64,
    list: Mutex<Vec<Sent>>,
}

impl Pending {
    #[inline]
    pub fn set(&self) -> SignalSet {
        SignalSet(self.set.load(SeqCst))
    }

    pub fn add(&self, sent: Sent) {
        self.edit(|list| {
            if !list.iter().any(|it| (it.signal, it.is_for_thread) == (sent.signal, sent.is_for_thread)) {
                list.push(sent);
            }
        });
    }

    /// Takes one of `wanted`: those for the thread first, and then the lowest.
    pub fn take_one(&self, wanted: SignalSet) -> Option<Sent> {
        self.edit(|list| {
            let candidates = (0..list.len()).filter(|index| wanted.contains(list[*index].signal));
            let first = candidates.min_by_key(|index| (!list[*index].is_for_thread, list[*index].signal))?;
            Some(list.swap_remove(first))
        })
    }

    pub fn take_all(&self, wanted: SignalSet) -> Vec<Sent> {
        if self.set().0 & wanted.0 == 0 {
            return Vec::new();
        }
        self.edit(|list| list.extract_if(.., |sent| wanted.contains(sent.signal)).collect())
    }

    fn edit<T>(&self, edit: impl FnOnce(&mut Vec<Sent>) -> T) -> T {
        let mut list = self.list.lock();
        let outcome = edit(&mut list);
        self.set.store(list.iter().fold(SignalSet::EMPTY, |set, sent| set.with(sent.signal)).0, SeqCst);
        outcome
    }
}

#[derive(Default)]
pub(crate) struct ThreadSignals {
    /// Changes only under the process table's lock.
    mask: AtomicU64,
    /// Those that it waits for in `sigtimedwait`.
    awaited: AtomicU64,
    /// Caught signals that it is to take, and blocked ones that were sent to it alone.
    pub pending: Pending,
}

impl ThreadSignals {
    pub fn inherit(&self) -> Self {
        Self { mask: self.mask().0.into(), ..Self::default() }
    }

    #[inline]
    pub fn mask(&self) -> SignalSet {
        SignalSet(self.mask.load(SeqCst))
    }

    pub fn set_mask(&self, mask: SignalSet) {
        self.mask.store(mask.without(Signal::KILL).without(Signal::STOP).0, SeqCst);
    }

    pub fn awaits(&self, signal: Signal) -> bool {
        SignalSet(self.awaited.load(SeqCst)).contains(signal)
    }

    pub fn set_awaited(&self, set: SignalSet) {
        self.awaited.store(set.0, SeqCst);
    }

    /// The signals that it has caught and not yet taken.
    #[inline]
    pub fn caught(&self) -> SignalSet {
        SignalSet(self.pending.set().0 & !self.mask().0)
    }
}

#[derive(Default)]
pub(crate) struct Signals {
    ignored: AtomicU64,
    caught: AtomicU64,
    /// Sent to the process while its threads block them.
    pub blocked: Pending,
    /// Whether the program runs a handler for each signal as soon as it can. Others ask for theirs when it suits them.
    has_handlers: AtomicBool,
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
        self.has_handlers.store(false, SeqCst);
        self.take_cancellation();
    }

    pub fn has_handlers(&self) -> bool {
        self.has_handlers.load(SeqCst)
    }

    pub fn set_has_handlers(&self) {
        self.has_handlers.store(true, SeqCst);
    }

    /// The signal that ends the process now. A stopped process dies only of SIGKILL, which also unstops it.
    pub fn fatal(&self) -> Option<Signal> {
        Signal::new(self.fatal.load(SeqCst)).filter(|signal| *signal == Signal::KILL || self.stop().is_none())
    }

    pub fn stop(&self) -> Option<Signal> {
        Signal::new(self.stop.load(SeqCst))
    }

    pub fn set_interruption(&self) {
        self.interruption.store(true, SeqCst);
    }

    pub fn take_interruption(&self) -> bool {
        self.interruption.load(SeqCst) && self.interruption.swap(false, SeqCst)
    }

    #[inline]
    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(SeqCst)
    }

    /// Interrupts one blocking call, as a caught signal does, whatever the dispositions are.
    pub fn set_cancelled(&self) {
        self.cancelled.store(true, SeqCst);
        self.set_interruption();
    }

    pub fn take_cancellation(&self) -> bool {
        let cancelled = self.cancelled.swap(false, SeqCst);
        if cancelled {
            self.interruption.store(false, SeqCst);
        }
        cancelled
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
