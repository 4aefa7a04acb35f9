//! Deferring signals until a change of several steps is complete.

use std::cell::Cell;

use crate::{Error, Result, sandbox};

thread_local! {
    static DEFERRALS: Cell<usize> = const { Cell::new(0) };
    static CAUGHT: Cell<Option<u32>> = const { Cell::new(None) };
}

/// While there is one of these, a signal that can be caught waits. Dropping the last lets it end the process.
#[must_use]
pub struct SignalGuard(());

/// Starts a [`SignalGuard`].
pub fn defer() -> SignalGuard {
    if DEFERRALS.replace(DEFERRALS.get() + 1) == 0 {
        sandbox::catch_signals(true);
    }
    SignalGuard(())
}

/// Fails if a signal is waiting. Long work calls this for as long as it can still be aborted.
pub fn check() -> Result<()> {
    caught().map_or(Ok(()), |number| Err(Error::silent(128 + number as u8)))
}

/// Runs `write`, which gets an error rather than a signal if its pipe has no reader.
pub fn without_sigpipe<T>(write: impl FnOnce() -> T) -> T {
    let was_ignored = sandbox::ignore_sigpipe();
    let result = write();
    if !was_ignored {
        sandbox::restore_sigpipe(DEFERRALS.get() > 0);
    }
    result
}

fn caught() -> Option<u32> {
    CAUGHT.set(CAUGHT.get().or_else(sandbox::take_signal));
    CAUGHT.get()
}

impl Drop for SignalGuard {
    fn drop(&mut self) {
        if DEFERRALS.replace(DEFERRALS.get() - 1) == 1 {
            sandbox::catch_signals(false);
            if let Some(number) = caught() {
                sandbox::raise(number);
            }
        }
    }
}
