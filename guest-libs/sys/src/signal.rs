//! Signal dispositions. No handler ever runs: a process asks which signals it has caught.

use wentle_abi::calls::*;

use crate::{Disposition, Errno, Result, Signal, SignalSet};

/// Sets a signal's disposition and returns the old one.
pub fn set(signal: Signal, disposition: Disposition) -> Result<Disposition> {
    exchange(signal, disposition as i32)
}

/// A signal's disposition.
pub fn get(signal: Signal) -> Result<Disposition> {
    exchange(signal, -1)
}

fn exchange(signal: Signal, disposition: i32) -> Result<Disposition> {
    Disposition::from_code(check(sys_signal(signal.number(), disposition))?).ok_or(Errno::EINVAL)
}

/// Whether a caught signal or a [cancellation](crate::session::take_cancellation) waits to be taken.
#[inline]
pub fn is_interrupted() -> bool {
    sys_is_interrupted() != 0
}

/// Returns and clears the signals caught since the last call.
#[inline]
pub fn take() -> SignalSet {
    SignalSet(sys_take_signals())
}

/// The signals that this process ignores.
pub fn ignored() -> SignalSet {
    SignalSet(sys_ignored_signals())
}
