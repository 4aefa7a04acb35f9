//! Signal dispositions. No handler ever runs: a process asks which signals it has caught.

use wentle_abi::MaskChange;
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

/// Unblocks signals that the parent may have left blocked.
pub fn unblock(signals: SignalSet) -> Result<()> {
    // SAFETY: the one pointer that is not null is to a live set.
    check(unsafe { sys_signal_mask(MaskChange::Unblock as u32, &signals.0, core::ptr::null_mut()) }).map(drop)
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
