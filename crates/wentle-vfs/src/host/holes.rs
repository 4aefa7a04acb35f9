//! Measuring the holes of a sparse host file.

use std::ops::Range;
use std::os::fd::AsFd;

use rustix::fs::{SeekFrom, seek};
use rustix::io::Errno;
use wentle_abi::fs::Stat;

use super::growth::{BLOCK_SIZE, weight_of_length};

/// Whether a file takes less room than its length. Compression does that too.
pub(super) fn may_have_holes(file: &Stat) -> bool {
    file.blocks.saturating_mul(512) < file.size
}

/// The weight of the holes among the blocks that `range` touches, in a file of `size` bytes.
pub(super) fn holes_in(file: impl AsFd, size: u64, range: Range<u64>) -> u64 {
    let (mut offset, end) = (range.start / BLOCK_SIZE * BLOCK_SIZE, weight_of_length(range.end.min(size)));
    let mut total = 0;
    // The end of the file is reported as a hole, and a file system that cannot tell reports no other.
    while let Some(hole) = seek(&file, SeekFrom::Hole(offset)).ok().filter(|&hole| hole < end.min(size)) {
        offset = match seek(&file, SeekFrom::Data(hole)) {
            Ok(data) if data > hole => data.min(end),
            Err(Errno::NXIO) => end,
            _ => break,
        };
        total += (offset - hole) / BLOCK_SIZE * BLOCK_SIZE;
    }
    total
}
