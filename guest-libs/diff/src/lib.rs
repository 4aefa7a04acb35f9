//! Compares texts by line, and writes, reads and applies the hunks. It works on bytes and touches no file.
//!
//! ```
//! use linediff::{Settings, Target, Tolerance, Writer};
//!
//! let (old, new) = (linediff::lines(b"a\nb\n"), linediff::lines(b"a\nc\n"));
//! let changes = linediff::changes(&old, &new, &Settings::default());
//! let hunk = linediff::Hunk::new(&old, &new, &changes, 3);
//!
//! let mut text = Vec::new();
//! Writer::new(&mut text).unified(&hunk)?;
//! assert_eq!(text, b"@@ -1,2 +1,2 @@\n a\n-b\n+c\n");
//!
//! let mut target = Target::new(b"moved\na\nb\n");
//! let place = target.locate(&hunk, Tolerance { fuzz: 1, loose_blanks: false }).unwrap();
//! target.apply(&hunk, place);
//! assert_eq!(target.finish(), b"moved\na\nc\n");
//! # std::io::Result::Ok(())
//! ```

mod apply;
mod compare;
mod equivalence;
mod exact;
mod header;
mod hunk;
mod read;
mod search;
mod shape;
mod write;

pub use apply::{Place, Target, Tolerance};
pub use compare::{Change, Settings, changes};
pub use equivalence::{Blanks, Equivalence};
pub use header::{Format, Header, Side, quote_name, unquote};
pub use hunk::{Hunk, Kind, Line, group};
pub use read::{Malformed, PatchReader};
pub use write::{Palette, Style, Writer, expand_tabs};

/// Splits a text into lines. Each keeps its newline, which only the last can lack.
pub fn lines(text: &[u8]) -> Vec<&[u8]> {
    let mut start = 0;
    let ends = memchr::memchr_iter(b'\n', text).map(|at| at + 1).chain([text.len()]);
    ends.map(|end| &text[std::mem::replace(&mut start, end)..end]).filter(|line| !line.is_empty()).collect()
}

#[cfg(test)]
mod tests;
