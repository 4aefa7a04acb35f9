//! A read-only tree of files in one blob, which is used in place: a lookup touches only the bytes that it compares.
//!
//! ```text
//! magic | a record for each entry | the names | the contents of files and links
//! ```
//!
//! The records are in breadth-first order from the root, so a directory's are adjacent, and they are sorted by name.
//! A record is six little-endian `u32`s: its type, its parent's index, and the start and length of its name and of its
//! contents. A directory's contents are a range of records; every other range is of bytes in the blob.

mod read;
mod write;

pub use read::{Entry, Pack};
pub use write::write;

/// When every entry was last modified, in seconds since 1970: the start of 2025. Zip files cannot hold times before 1980.
pub const MODIFIED: i64 = 1_735_689_600;

/// How a pack starts.
pub const MAGIC: &[u8; 8] = b"wentlpk1";
const RECORD_LEN: usize = 6 * size_of::<u32>();

/// What an entry is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A directory.
    Dir,
    /// A regular file.
    File,
    /// A regular file with its execute bits set.
    Executable,
    /// A symbolic link.
    Symlink,
}

impl Kind {
    /// By their numbers in a record.
    const ALL: [Self; 4] = [Self::Dir, Self::File, Self::Executable, Self::Symlink];
}
