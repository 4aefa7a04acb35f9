//! The calls that send and receive signals.

use wentle_abi::{Disposition, Signal, SignalSet};

use crate::process::Process;
use crate::{Pid, Result};

impl Process {
    /// As `kill(2)`. Without a signal it only checks that the target exists.
    pub fn kill(&self, pid: Pid, signal: Option<Signal>) -> Result<()> {
        match pid {
            -1 => self.kernel.table.lock().deliver_where(signal, |process| process.pid() != self.pid()),
            0 => self.kernel.signal_group(self.group(), signal),
            ..0 => self.kernel.signal_group(pid.wrapping_neg(), signal),
            _ => self.kernel.signal_process(pid, signal),
        }
    }

    /// What it does about `signal`.
    pub fn disposition(&self, signal: Signal) -> Disposition {
        self.signals.disposition(signal)
    }

    /// Sets what it does about `signal`, and returns what it did.
    pub fn set_disposition(&self, signal: Signal, disposition: Disposition) -> Result<Disposition> {
        self.signals.set_disposition(signal, disposition)
    }

    /// The signals that it ignores.
    pub fn ignored_signals(&self) -> SignalSet {
        self.signals.ignored()
    }

    /// Whether a caught signal or a cancellation waits to be taken.
    #[inline]
    pub fn is_interrupted(&self) -> bool {
        self.signals.is_interrupted()
    }

    /// Returns and clears the signals caught since the last call.
    #[inline]
    pub fn take_signals(&self) -> SignalSet {
        self.signals.take()
    }
}
