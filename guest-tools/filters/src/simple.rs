//! `true`, `false`, `yes` and `sleep`.

use std::ffi::OsStr;
use std::time::Duration;

use toolkit::{Args, Options, OsStringExt, Output, Result};

toolkit::options! { enum True, "[IGNORED]...", "Exit with status 0."; }
toolkit::options! { enum False, "[IGNORED]...", "Exit with status 1."; }
toolkit::options! { enum Yes, "[WORD]...", "Print a line of the WORDs, or y, for ever."; }
toolkit::options! {
    enum Sleep, "NUMBER[UNIT]...", "Wait for the sum of the times given, in s (the default), m, h or d.";
}

/// Ignores all arguments but a lone `--help` or `--version`.
fn exit_with<O: Options>(args: Args, status: u8) -> Result<u8> {
    if matches!(&args[..], [only] if only == "--help" || only == "--version") {
        operands::without_options::<O>(args).map_err(|printed| printed.with_status(status))?;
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

/// Repeats a line.
pub fn yes(args: Args) -> Result<u8> {
    let words = operands::without_options::<Yes>(args)?;
    let mut lines = if words.is_empty() { vec![b'y'] } else { words.join(OsStr::new(" ")).into_vec() };
    lines.push(b'\n');
    let mut out = Output::stdout();
    loop {
        out.put(&lines)?;
        // Most readers want little, so the block grows only as they take it.
        if lines.len() <= 32 << 10 {
            out.flush()?;
            lines.extend_from_within(..);
        }
    }
}

/// Waits.
pub fn sleep(args: Args) -> Result<u8> {
    let times = operands::without_options::<Sleep>(args)?;
    operands::expect(&times, 1, usize::MAX)?;
    let times: Vec<Duration> =
        times.iter().map(|time| operands::float::parse_duration(time)).collect::<Result<_>>()?;
    times.into_iter().for_each(std::thread::sleep);
    Ok(0)
}
