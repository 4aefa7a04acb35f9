//! Signals. Sending one only sets a flag and wakes the process; its task does the rest.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::task::Wake;

use wentle_abi::{Disposition, Errno, Signal, SignalSet};

use crate::process::Table;
use crate::{Kernel, Pid, Process, Result};

#[derive(Default)]
pub(crate) struct Signals {
    ignored: AtomicU64,
    caught: AtomicU64,
    /// Caught, and not yet taken by the program.
    pending: AtomicU64,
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

    /// What `exec` does.
    pub fn forget_handlers(&self) {
        self.caught.store(0, SeqCst);
        self.take();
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
    fn take(&self) -> SignalSet {
        if self.pending.load(SeqCst) == 0 {
            return SignalSet::EMPTY;
        }
        self.interruption.store(false, SeqCst);
        SignalSet(self.pending.swap(0, SeqCst))
    }

    /// Forgets that `signal` was caught.
    pub fn discard(&self, signal: Signal) {
        self.pending.fetch_and(!SignalSet::EMPTY.with(signal).0, SeqCst);
    }
}

impl Table {
    pub fn deliver(&mut self, process: &Process, signal: Signal) {
        let signals = &process.signals;
        if signal == Signal::CONT && signals.stop.swap(0, SeqCst) != 0 {
            self.report_continue(process.pid());
            process.alarm.wake_by_ref();
        }
        match (process.disposition(signal), signal) {
            (_, Signal::KILL) => return process.kill_now(),
            (Disposition::Catch, _) => return process.catch(signal),
            (Disposition::Ignore, _) | (_, Signal::CHLD | Signal::CONT | Signal::URG | Signal::WINCH) => {
                return;
            }
            (_, Signal::TSTP | Signal::TTIN | Signal::TTOU) if self.is_orphaned(process.group()) => return,
            (_, Signal::STOP | Signal::TSTP | Signal::TTIN | Signal::TTOU) => {
                if signals.fatal.load(SeqCst) == 0 {
                    _ = signals.stop.compare_exchange(0, signal.number(), SeqCst, SeqCst);
                }
            }
            _ => _ = signals.fatal.compare_exchange(0, signal.number(), SeqCst, SeqCst),
        }
        process.alarm.wake_by_ref();
    }

    /// Signals the processes that `is_target` picks; `ESRCH` if there are none.
    pub fn deliver_where(
        &mut self,
        signal: Option<Signal>,
        is_target: impl Fn(&Process) -> bool,
    ) -> Result<()> {
        let targets: Vec<_> = self.processes().filter(|process| is_target(process)).map(Arc::clone).collect();
        if let Some(signal) = signal {
            targets.iter().for_each(|process| self.deliver(process, signal));
        }
        if targets.is_empty() { Err(Errno::ESRCH) } else { Ok(()) }
    }
}

impl Kernel {
    pub(crate) fn signal_group(&self, group: Pid, signal: Option<Signal>) -> Result<()> {
        self.table.lock().deliver_where(signal, |process| process.group() == group)
    }

    pub(crate) fn signal_process(&self, pid: Pid, signal: Option<Signal>) -> Result<()> {
        let mut table = self.table.lock();
        let process = table.get(pid)?.clone();
        if let Some(signal) = signal {
            table.deliver(&process, signal);
        }
        Ok(())
    }

    pub(crate) fn is_orphaned(&self, group: Pid) -> bool {
        self.table.lock().is_orphaned(group)
    }
}

impl Process {
    /// As `kill(2)`. Without a signal it only checks that the target exists.
    pub fn kill(&self, pid: Pid, signal: Option<Signal>) -> Result<()> {
        match pid {
            _ if signal == Some(Signal::ABANDON) => Err(Errno::EINVAL),
            -1 => self.kernel.table.lock().deliver_where(signal, |process| process.pid() != self.pid()),
            0 => self.kernel.signal_group(self.group(), signal),
            ..0 => self.kernel.signal_group(pid.wrapping_neg(), signal),
            _ => self.kernel.signal_process(pid, signal),
        }
    }

    /// What it does about `signal`.
    pub fn disposition(&self, signal: Signal) -> Disposition {
        match (self.ignored_signals(), SignalSet(self.signals.caught.load(SeqCst))) {
            (ignored, _) if ignored.contains(signal) => Disposition::Ignore,
            (_, caught) if caught.contains(signal) => Disposition::Catch,
            _ => Disposition::Default,
        }
    }

    /// Sets what it does about `signal`, and returns what it did.
    pub fn set_disposition(&self, signal: Signal, disposition: Disposition) -> Result<Disposition> {
        if signal == Signal::KILL || signal == Signal::STOP {
            return Err(Errno::EINVAL);
        }
        let (old, bit) = (self.disposition(signal), SignalSet::EMPTY.with(signal).0);
        let mut sets =
            [(&self.signals.ignored, Disposition::Ignore), (&self.signals.caught, Disposition::Catch)];
        // Join the new set before leaving the old, so that a signal never meets the default in between.
        sets.sort_by_key(|(_, own)| *own != disposition);
        for (set, own) in sets {
            _ = if own == disposition { set.fetch_or(bit, SeqCst) } else { set.fetch_and(!bit, SeqCst) };
        }
        Ok(old)
    }

    /// The signals that it ignores.
    pub fn ignored_signals(&self) -> SignalSet {
        SignalSet(self.signals.ignored.load(SeqCst))
    }

    /// Returns and clears the signals caught since the last call.
    #[inline]
    pub fn take_signals(&self) -> SignalSet {
        self.signals.take()
    }

    /// Whether a signal has ended or stopped it. Its program must then yield before it does anything more.
    #[inline]
    pub fn must_yield(&self) -> bool {
        self.signals.fatal.load(SeqCst) | self.signals.stop.load(SeqCst) != 0
    }

    pub(crate) fn raise(&self, signal: Signal) {
        self.kernel.table.lock().deliver(self, signal);
    }

    /// Sends SIGKILL. Unlike other signals, that takes no lock but the scheduler's.
    pub(crate) fn kill_now(&self) {
        self.signals.fatal.store(Signal::KILL.number(), SeqCst);
        self.alarm.wake_by_ref();
    }

    pub(crate) fn catch(&self, signal: Signal) {
        self.signals.pending.fetch_or(SignalSet::EMPTY.with(signal).0, SeqCst);
        self.signals.interruption.store(true, SeqCst);
        self.alarm.wake_by_ref();
    }
}
