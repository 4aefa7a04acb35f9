//! `yes`.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;

use command::{Args, Context, OsStringExt, Result};

gnu_options::options! { enum Yes, "[WORD]...", "Print a line of the WORDs, or y, for ever."; }

/// Repeats a line.
pub fn yes(args: Args) -> Result<u8> {
    let words = gnu_options::without_options::<Yes>(args)?;
    let mut lines = if words.is_empty() { vec![b'y'] } else { words.join(OsStr::new(" ")).into_vec() };
    lines.push(b'\n');
    let mut out = File::from(io::stdout().as_fd().try_clone_to_owned().context(|| "standard output")?);
    loop {
        out.write_all(&lines).context(|| "standard output")?;
        // Most readers want little, so the block grows only as they take it.
        if lines.len() <= 32 << 10 {
            lines.extend_from_within(..);
        }
    }
}
