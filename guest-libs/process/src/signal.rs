//! Signals given by name or number.

use std::ffi::OsStr;

use command::sys::Signal;
use command::{Error, OsStrExt, Result, quote};
use gnu_options::number;

/// Reads a signal's name, its number, or the status of a process that it ended. `None` is signal 0.
pub fn parse(text: &OsStr) -> Result<Option<Signal>> {
    let signal = match number::parse_count(text.as_bytes()) {
        Ok(0) => return Ok(None),
        Ok(number) => u8::try_from(number).ok().and_then(|number| Signal::new((number & 0x7f).into())),
        Err(_) => Signal::from_name(text.as_bytes()),
    };
    signal.map(Some).ok_or_else(|| Error::usage(format!("{}: invalid signal", quote::text(text))))
}

/// A signal's name without `SIG`, or else its number.
pub fn name(signal: Signal) -> String {
    signal.name().map_or_else(|| signal.number().to_string(), str::to_owned)
}
