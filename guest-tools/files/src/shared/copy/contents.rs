//! Copying the bytes of one file.

use std::fs::{File, Metadata};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use command::Result;
use posix_fs::draft::Draft;

use crate::shared::file::Failed;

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

/// Where a copy's bytes go.
pub trait Sink: Write {
    /// Adds `count` zeros as a hole, unless it can have none.
    fn add_hole(&mut self, count: u64) -> io::Result<bool>;
}

impl Sink for File {
    fn add_hole(&mut self, count: u64) -> io::Result<bool> {
        if !self.metadata()?.is_file() {
            return Ok(false);
        }
        let end = self.seek(SeekFrom::Current(count as i64))?;
        self.set_len(end).map(|()| true)
    }
}

impl Sink for Draft {
    fn add_hole(&mut self, count: u64) -> io::Result<bool> {
        self.skip(count).map(|()| true)
    }
}

/// A buffer that serves one file after another.
#[derive(Default)]
pub struct CopyBuffer {
    pub sparse: Sparse,
    buffer: Vec<u8>,
}

impl CopyBuffer {
    pub fn copy(
        &mut self,
        from: &Metadata,
        (source, mut input): (&Path, File),
        (target, output): (&Path, &mut dyn Sink),
    ) -> Result<()> {
        let wanted =
            if from.is_file() { from.len().clamp(SMALLEST_BUFFER, LARGEST_BUFFER) } else { LARGEST_BUFFER };
        self.buffer.resize(self.buffer.len().max(wanted as usize), 0);
        let has_holes = from.blocks() * 512 < from.len();
        let makes_holes = self.sparse == Sparse::Always || (self.sparse == Sparse::Auto && has_holes);
        while let len @ 1.. = input.read(&mut self.buffer).failed("error reading", source)? {
            let bytes = &self.buffer[..len];
            let is_hole = makes_holes && bytes.iter().all(|&byte| byte == 0);
            if !(is_hole && output.add_hole(len as u64).failed("failed to extend", target)?) {
                output.write_all(bytes).failed("error writing", target)?;
            }
        }
        Ok(())
    }
}
