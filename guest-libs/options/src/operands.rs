//! The arguments that are not options.

use std::ffi::OsString;

use command::{Args, Error, Result, quote};

use crate::Options;

/// The operands of a command that has no options.
pub fn without_options<O: Options>(args: Args) -> Result<Vec<OsString>> {
    let mut parser = O::parser(args);
    parser.next_option()?;
    Ok(parser.operands())
}

/// Checks that there are from `fewest` to `most` operands.
pub fn expect_operands(operands: &[OsString], fewest: usize, most: usize) -> Result<()> {
    if let Some(extra) = operands.get(most) {
        return Err(Error::usage(format!("extra operand {}", quote::text(extra))));
    }
    match operands.last() {
        _ if operands.len() >= fewest => Ok(()),
        Some(last) => Err(Error::usage(format!("missing operand after {}", quote::text(last)))),
        None => Err(Error::usage("missing operand")),
    }
}
