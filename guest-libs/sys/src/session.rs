//! The private channel between the host and a session's shell.

use wentle_abi::calls::*;
pub use wentle_abi::process::session::{RUN, SAVE};

use crate::{Result, collect, done};

/// Waits for the next request: its kind, then its text. Empty once the host has closed the session.
pub fn receive() -> Result<Vec<u8>> {
    // SAFETY: the pointer and length are those of a live, writable slice.
    collect(|buffer| Ok(check(unsafe { sys_session_receive(buffer.as_mut_ptr(), buffer.len()) })? as usize))
}

/// Ends the current request.
pub fn reply(status: u8, answer: &[u8]) -> Result<()> {
    // SAFETY: the pointer and length are those of a live slice.
    done(unsafe { sys_session_reply(status.into(), answer.as_ptr(), answer.len()) })
}

/// Whether the host has cancelled the current request. True once for each cancellation.
pub fn take_cancellation() -> bool {
    sys_session_take_cancellation() == 1
}
