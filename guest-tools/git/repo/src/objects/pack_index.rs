//! A pack's `.idx` file, searched in place. gitoxide's reader wants all of it in memory.
//!
//! After a header come 256 running counts by first byte, and then a column each of sorted names, checksums, offsets,
//! and the offsets that need 64 bits. Version 1 has only the counts, and then each offset with its name.

use std::io;

use super::paged::Paged;
use crate::{Context, ObjectId, Result};

const HEADER: [u8; 8] = *b"\xfftOc\0\0\0\x02";
const COUNTS_LENGTH: u64 = 256 * 4;
const NAMES: u64 = HEADER.len() as u64 + COUNTS_LENGTH;
const OLD_ROW_LENGTH: u64 = 4 + NAME_LENGTH as u64;
const NAME_LENGTH: usize = 20;
/// Marks an offset as a position in the last column.
const LARGE: u32 = 1 << 31;

/// What an index says of one object.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Row {
    /// Where its entry starts in the pack.
    pub offset: u64,
    /// Its name.
    pub id: ObjectId,
    /// The CRC-32 of its entry, or zero if the index has none.
    pub crc: u32,
}

pub struct PackIndex {
    file: Paged,
    counts: [u32; 256],
    pub is_version_1: bool,
}

impl PackIndex {
    pub fn open(file: Paged) -> Result<Self> {
        let read_counts = || {
            let start: [u8; 8] = file.array(0)?;
            let is_version_1 = start[..4] != HEADER[..4];
            if !is_version_1 && start != HEADER {
                return Err(io::Error::other("only versions 1 and 2 are supported"));
            }
            let bytes: [u8; 1024] = file.array(if is_version_1 { 0 } else { HEADER.len() as u64 })?;
            let counts: [u32; 256] =
                std::array::from_fn(|first| u32::from_be_bytes(bytes.as_chunks().0[first]));
            if counts.is_sorted() {
                Ok((counts, is_version_1))
            } else {
                Err(io::Error::other("it is corrupt"))
            }
        };
        let (counts, is_version_1) = read_counts().context(|| unreadable(&file))?;
        Ok(Self { file, counts, is_version_1 })
    }

    pub fn len(&self) -> u32 {
        self.counts[255]
    }

    /// Where in the pack the object `id` starts.
    pub fn offset_of(&self, id: ObjectId) -> Result<Option<u64>> {
        let offset = self.search(id).and_then(|found| found.ok().map(|row| self.offset(row)).transpose());
        offset.context(|| unreadable(&self.file))
    }

    /// The names from `first` to `last`.
    pub fn between(&self, first: ObjectId, last: ObjectId) -> Result<Vec<ObjectId>> {
        let names = || {
            let start = self.search(first)?.unwrap_or_else(|row| row);
            let names = (start..self.len()).map(|row| self.name(row));
            names.take_while(|name| !name.as_ref().is_ok_and(|name| *name > last)).collect::<io::Result<_>>()
        };
        names().context(|| unreadable(&self.file))
    }

    /// Every row, in order of name.
    pub fn by_name(&self) -> Result<Vec<Row>> {
        let checksums = NAMES + u64::from(self.len()) * NAME_LENGTH as u64;
        let rows = (0..self.len()).map(|row| {
            let crc =
                if self.is_version_1 { [0; 4] } else { self.file.array(checksums + u64::from(row) * 4)? };
            let crc = u32::from_be_bytes(crc);
            Ok(Row { offset: self.offset(row)?, id: self.name(row)?, crc })
        });
        rows.collect::<io::Result<_>>().context(|| unreadable(&self.file))
    }

    /// The row of `id`, or else the row where it would be.
    fn search(&self, id: ObjectId) -> io::Result<std::result::Result<u32, u32>> {
        let first = usize::from(id.first_byte());
        let mut low = first.checked_sub(1).map_or(0, |previous| self.counts[previous]);
        let mut high = self.counts[first];
        while low < high {
            let middle = low.midpoint(high);
            match self.name(middle)?.cmp(&id) {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Equal => return Ok(Ok(middle)),
                std::cmp::Ordering::Greater => high = middle,
            }
        }
        Ok(Err(low))
    }

    fn name(&self, row: u32) -> io::Result<ObjectId> {
        let (first, step) =
            if self.is_version_1 { (COUNTS_LENGTH + 4, OLD_ROW_LENGTH) } else { (NAMES, NAME_LENGTH as u64) };
        self.file.array::<NAME_LENGTH>(first + u64::from(row) * step).map(ObjectId::from)
    }

    fn offset(&self, row: u32) -> io::Result<u64> {
        if self.is_version_1 {
            return Ok(
                u32::from_be_bytes(self.file.array(COUNTS_LENGTH + u64::from(row) * OLD_ROW_LENGTH)?).into()
            );
        }
        let rows = u64::from(self.len());
        let offsets = NAMES + rows * (NAME_LENGTH as u64 + 4);
        let offset = u32::from_be_bytes(self.file.array(offsets + u64::from(row) * 4)?);
        if offset & LARGE == 0 {
            return Ok(offset.into());
        }
        self.file.array(offsets + rows * 4 + u64::from(offset - LARGE) * 8).map(u64::from_be_bytes)
    }
}

fn unreadable(file: &Paged) -> String {
    format!("unable to read pack index {}", file.path().display())
}
