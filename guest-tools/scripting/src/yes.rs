//! `yes`.

use std::ffi::OsStr;

use command::{Args, OsStringExt, Output, Result};

gnu_options::options! { enum Yes, "[WORD]...", "Print a line of the WORDs, or y, for ever."; }

/// Repeats a line.
pub fn yes(args: Args) -> Result<u8> {
    let words = gnu_options::without_options::<Yes>(args)?;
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
