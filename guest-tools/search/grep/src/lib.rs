//! `grep`, `egrep` and `fgrep`, with GNU's options and output.
//!
//! The `uu_grep` crate is not used because it needs a C library for its regular expressions.

mod colors;
mod config;
mod print;
mod scan;
mod walk;

use command::{Args, Error, Result};

use crate::config::Config;

/// Prints the lines that match patterns.
pub fn grep(args: Args) -> Result<u8> {
    command::set_failure_status(2);
    let status = walk::search_operands(&Config::parse(args)?)?;
    posix_regex::check_recursion().map_err(|error| Error::new(error.to_string()))?;
    Ok(status)
}

/// `grep -E`.
pub fn egrep(mut args: Args) -> Result<u8> {
    args.insert(0, "-E".into());
    grep(args)
}

/// `grep -F`.
pub fn fgrep(mut args: Args) -> Result<u8> {
    args.insert(0, "-F".into());
    grep(args)
}
