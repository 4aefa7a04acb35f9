//! `true` and `false`.

use command::{Args, Result};
use gnu_options::Options;

gnu_options::options! { enum True, "[IGNORED]...", "Exit with status 0."; }
gnu_options::options! { enum False, "[IGNORED]...", "Exit with status 1."; }

/// Ignores all arguments but a lone `--help` or `--version`.
fn exit_with<O: Options>(args: Args, status: u8) -> Result<u8> {
    if matches!(&args[..], [only] if only == "--help" || only == "--version") {
        gnu_options::without_options::<O>(args).map_err(|printed| printed.with_status(status))?;
    }
    Ok(status)
}

/// `true`.
pub fn succeed(args: Args) -> Result<u8> {
    exit_with::<True>(args, 0)
}

/// `false`.
pub fn fail(args: Args) -> Result<u8> {
    exit_with::<False>(args, 1)
}
