//! Snapshots: the files in memory as a difference from the image. `docs/snapshot-format.md` is the specification.

mod frames;
mod restore;
mod save;

use std::io;

/// The newest version, which is the one written. Every earlier one must stay readable.
const VERSION: u32 = 1;

/// The first byte of each record.
mod tag {
    pub(super) const END: u8 = 0;
    pub(super) const MERGED_DIR: u8 = 1;
    pub(super) const DIR: u8 = 2;
    pub(super) const FILE: u8 = 3;
    pub(super) const SYMLINK: u8 = 4;
    pub(super) const FIFO: u8 = 5;
    pub(super) const HARD_LINK: u8 = 6;
    pub(super) const REMOVED: u8 = 7;
}

/// Why a snapshot could not be restored.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RestoreError {
    /// It does not begin as a snapshot does.
    #[error("this is not a Wentle snapshot")]
    NotASnapshot,
    /// It was written, in this version of the format, by a later release.
    #[error("the snapshot has format version {0}, but this release reads only up to version {VERSION}")]
    TooNew(u32),
    /// It ends too soon.
    #[error("the snapshot is truncated")]
    Truncated,
    /// It is damaged, in the way described.
    #[error("the snapshot is corrupt: {0}")]
    Corrupt(&'static str),
    /// What it holds does not fit in this many bytes.
    #[error("the snapshot does not fit in the disk limit of {0} bytes")]
    TooLarge(u64),
    /// It could not be read.
    #[error("cannot read the snapshot: {0}")]
    Io(#[from] io::Error),
}

type Outcome<T> = Result<T, RestoreError>;
