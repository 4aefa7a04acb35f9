//! The calls that send and receive signals.

use std::time::Duration;

use wentle_abi::{Disposition, Errno, MaskChange, Signal, SignalSet};

use crate::pcb::Pcb;
use crate::process::Process;
use crate::signal::Sent;
use crate::thread::Thread;
use crate::{Pid, Result};

impl Process {
    /// As `kill(2)`. Without a signal it only checks that the target exists.
    pub fn kill(&self, pid: Pid, signal: Option<Signal>) -> Result<()> {
        let signal = signal.map(|signal| Sent::by(self.pid, signal));
        let is_meant = |process: &Pcb| match pid {
            -1 => process.pid != self.pid,
            0 => process.group() == self.group(),
            ..0 => process.group() == pid.wrapping_neg(),
            _ => process.pid == pid,
        };
        let mut table = self.kernel.table.lock();
        match table.deliver_where(signal, |process| is_meant(process) && self.may_signal(process)) {
            Err(_) if table.processes().any(|process| is_meant(process)) => Err(Errno::EPERM),
            outcome => outcome,
        }
    }

    /// What it does about `signal`.
    pub fn disposition(&self, signal: Signal) -> Disposition {
        self.signals.disposition(signal)
    }

    /// Sets what it does about `signal`, and returns what it did.
    pub fn set_disposition(&self, signal: Signal, disposition: Disposition) -> Result<Disposition> {
        self.kernel.table.lock().set_disposition(self, signal, disposition)
    }

    /// The signals that it ignores.
    pub fn ignored_signals(&self) -> SignalSet {
        self.signals.ignored()
    }

    /// Says that its program runs a handler for each caught signal as soon as it can. Until it has, every wait fails
    /// with `EINTR`, and not only the first.
    pub fn declare_handlers(&self) {
        self.signals.set_has_handlers();
    }
}

impl Thread {
    /// Signals a thread of its process. Without a signal it only checks that the thread exists.
    pub fn kill_thread(&self, id: Pid, signal: Option<Signal>) -> Result<()> {
        let process = self.process();
        let target = process.threads.lock().iter().find(|thread| thread.id() == id).cloned();
        let target = target.ok_or(Errno::ESRCH)?;
        if let Some(signal) = signal {
            process.kernel.table.lock().deliver_to_thread(process, &target, Sent::by(process.pid, signal));
        }
        Ok(())
    }

    /// The signals that it blocks.
    pub fn signal_mask(&self) -> SignalSet {
        self.tcb.signals.mask()
    }

    /// As `pthread_sigmask(3)`.
    pub fn change_signal_mask(&self, how: MaskChange, set: SignalSet) {
        let (table, old) = (self.process().kernel.table.lock(), self.tcb.signals.mask().0);
        let new = match how {
            MaskChange::Block => old | set.0,
            MaskChange::Unblock => old & !set.0,
            MaskChange::Set => set.0,
        };
        self.tcb.signals.set_mask(SignalSet(new));
        table.reroute(self.process(), &self.tcb, SignalSet(old ^ new));
    }

    /// As `sigpending(2)`.
    pub fn pending_signals(&self) -> SignalSet {
        let pending = self.tcb.signals.pending.set().0 | self.process().signals.blocked.set().0;
        SignalSet(pending & self.tcb.signals.mask().0)
    }

    /// Takes all the signals that it has caught.
    #[inline]
    pub fn take_signals(&self) -> SignalSet {
        let caught = self.tcb.signals.caught();
        if !caught.is_empty() {
            self.tcb.signals.pending.take_all(caught);
        }
        caught
    }

    /// Takes one signal that it has caught, and says who sent it.
    #[inline]
    pub fn take_signal(&self) -> Option<(Signal, Pid)> {
        let caught = Some(self.tcb.signals.caught()).filter(|caught| !caught.is_empty())?;
        self.tcb.signals.pending.take_one(caught).map(|sent| (sent.signal, sent.sender))
    }

    /// As `sigtimedwait(2)`. Returns the signal and who sent it.
    pub async fn wait_signal(&self, set: SignalSet, timeout: Option<Duration>) -> Result<(Signal, Pid)> {
        let process = self.process();
        let take =
            || self.tcb.signals.pending.take_one(set).or_else(|| process.signals.blocked.take_one(set));
        self.tcb.signals.set_awaited(set);
        let outcome = self.block_for(timeout, Errno::EAGAIN, take).await;
        self.tcb.signals.set_awaited(SignalSet::EMPTY);
        // Others of the set may have been kept for this thread.
        process.kernel.table.lock().reroute(self.process(), &self.tcb, set);
        outcome.map(|sent| (sent.signal, sent.sender))
    }

    /// Gives caught signals their default action, for a new program.
    pub(super) fn reset_signals_for_exec(&self) {
        let process = self.process();
        let (table, had_handlers) = (process.kernel.table.lock(), process.signals.has_handlers());
        process.signals.reset_for_exec();
        if had_handlers {
            table.reroute(self.process(), &self.tcb, SignalSet::ALL);
        } else {
            self.take_signals();
        }
    }
}
