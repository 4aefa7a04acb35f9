//! The commands `diff`, `diff3`, `sdiff`, `cmp` and `patch`. The algorithms and formats are in `linediff`.

pub mod cmp;
pub mod diff;
pub mod diff3;
pub mod patch;

/// The exit status for trouble, as 1 means that files differ or hunks failed.
const TROUBLE: u8 = 2;
