//! Advisory locks on files. The numbers are Linux's.

#[cfg(feature = "zerocopy")]
use zerocopy::{FromBytes, Immutable, IntoBytes};

/// For `flock`: a lock that others may share.
pub const LOCK_SH: u32 = 1;
/// For `flock`: a lock that no other may share.
pub const LOCK_EX: u32 = 2;
/// Added to one of those: fail with `EAGAIN` rather than wait.
pub const LOCK_NB: u32 = 4;
/// For `flock`: give the lock up.
pub const LOCK_UN: u32 = 8;

/// Describes a lock that is in the way of one for this process, or sets the kind to [`F_UNLCK`].
pub const F_GETLK: u32 = 5;
/// Sets a lock that the process holds until it closes any descriptor of the file, or fails with `EAGAIN`.
pub const F_SETLK: u32 = 6;
/// As [`F_SETLK`], but waits. Fails with `EDEADLK` if that would be for ever.
pub const F_SETLKW: u32 = 7;
/// As [`F_GETLK`], for a lock that the open file would hold.
pub const F_OFD_GETLK: u32 = 36;
/// Sets a lock that the open file holds until its last descriptor is closed, or fails with `EAGAIN`.
pub const F_OFD_SETLK: u32 = 37;
/// As [`F_OFD_SETLK`], but waits.
pub const F_OFD_SETLKW: u32 = 38;

/// A lock for reading, which others may share.
pub const F_RDLCK: u32 = 0;
/// A lock for writing.
pub const F_WRLCK: u32 = 1;
/// No lock.
pub const F_UNLCK: u32 = 2;

/// A lock on a range of a file's bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "zerocopy", derive(FromBytes, IntoBytes, Immutable))]
#[repr(C)]
pub struct FileLock {
    /// The first byte, from the start of the file.
    pub start: u64,
    /// How many bytes, or 0 for all that the file has and may get.
    pub len: u64,
    /// [`F_RDLCK`], [`F_WRLCK`] or [`F_UNLCK`].
    pub kind: u32,
    /// In an answer, the process that holds it: -1 if an open file does, and 0 for a process outside the sandbox.
    pub pid: i32,
}
