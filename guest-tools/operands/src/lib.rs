//! The arguments that several coreutils share: modes, durations, signals, lists of files and commands to run.

pub mod accounts;
pub mod backup;
#[cfg(target_arch = "wasm32")]
pub mod command;
#[cfg(target_arch = "wasm32")]
pub mod directory;
pub mod escape;
pub mod float;
pub mod mode;
pub mod names;
pub mod scan;
#[cfg(target_arch = "wasm32")]
pub mod signal;

use std::ffi::OsString;

use toolkit::{Args, Error, Options, Result, quote};

/// The operands of a command that has no options.
pub fn without_options<O: Options>(args: Args) -> Result<Vec<OsString>> {
    let mut parser = O::parser(args);
    parser.next_option()?;
    Ok(parser.operands())
}

/// Checks that there are from `fewest` to `most` operands.
pub fn expect(operands: &[OsString], fewest: usize, most: usize) -> Result<()> {
    if let Some(extra) = operands.get(most) {
        return Err(Error::usage(format!("extra operand {}", quote::text(extra))));
    }
    match operands.last() {
        _ if operands.len() >= fewest => Ok(()),
        Some(last) => Err(Error::usage(format!("missing operand after {}", quote::text(last)))),
        None => Err(Error::usage("missing operand")),
    }
}

/// Does `work` on each item, reporting failures and going on. Returns the exit status.
pub fn each<T>(items: impl IntoIterator<Item = T>, mut work: impl FnMut(T) -> Result<()>) -> u8 {
    let failures = items.into_iter().filter_map(|item| work(item).err());
    u8::from(failures.inspect(Error::report).count() > 0)
}
