//! Copying the bytes of one file.

use std::fs::{File, Metadata};
use std::io::{Read, Seek, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use toolkit::Result;

use crate::file::Failed;

const SMALLEST_BUFFER: u64 = 4 << 10;
const LARGEST_BUFFER: u64 = 256 << 10;

/// When runs of zeros become holes.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Sparse {
    /// If the source has holes.
    #[default]
    Auto,
    Always,
    Never,
}

/// A buffer that serves one file after another.
#[derive(Default)]
pub struct Pump {
    pub sparse: Sparse,
    buffer: Vec<u8>,
}

impl Pump {
    pub fn copy(
        &mut self,
        from: &Metadata,
        (source, mut input): (&Path, File),
        (target, mut output): (&Path, File),
    ) -> Result<()> {
        let wanted =
            if from.is_file() { from.len().clamp(SMALLEST_BUFFER, LARGEST_BUFFER) } else { LARGEST_BUFFER };
        self.buffer.resize(self.buffer.len().max(wanted as usize), 0);
        let has_holes = from.blocks() * 512 < from.len();
        let makes_holes = (self.sparse == Sparse::Always || (self.sparse == Sparse::Auto && has_holes))
            && output.metadata().is_ok_and(|to| to.is_file());
        let mut size = 0;
        while let len @ 1.. = input.read(&mut self.buffer).failed("error reading", source)? {
            let bytes = &self.buffer[..len];
            let is_hole = makes_holes && bytes.iter().all(|&byte| byte == 0);
            let written = if is_hole { output.seek_relative(len as i64) } else { output.write_all(bytes) };
            written.failed("error writing", target)?;
            size += len as u64;
        }
        if makes_holes { output.set_len(size).failed("failed to extend", target) } else { Ok(()) }
    }
}
