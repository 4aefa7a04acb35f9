//! Files: flags, modes and what `stat` returns.

use bitflags::bitflags;
#[cfg(feature = "zerocopy")]
use zerocopy::{FromBytes, Immutable, IntoBytes};

/// In place of a directory descriptor: the working directory. The value is wasi-libc's, and WASI's own
/// `path_*` calls accept it too.
pub const AT_FDCWD: i32 = -2;

/// The longest name of a directory entry.
pub const NAME_MAX: usize = 255;

/// Paths and link targets must be shorter than this.
pub const PATH_MAX: usize = 4096;

/// In a change of owner or credentials: leave this id as it is.
pub const KEEP_ID: u32 = u32::MAX;

/// The uid and gid of `user`.
pub const USER_ID: u32 = 1000;

bitflags! {
    /// How to open a file. Unlike Linux, reading and writing are a bit each.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct OpenFlags: u32 {
        /// Allow reading.
        const READ = 0o1;
        /// Allow writing.
        const WRITE = 0o2;
        /// Create the file if it is missing.
        const CREATE = 0o100;
        /// With `CREATE`, fail if the name exists.
        const EXCLUSIVE = 0o200;
        /// Empty a regular file.
        const TRUNCATE = 0o1000;
        /// Write at the end.
        const APPEND = 0o2000;
        /// Fail with `EAGAIN` rather than wait.
        const NONBLOCK = 0o4000;
        /// Fail unless it is a directory.
        const DIRECTORY = 0o200000;
        /// Fail if the last component is a symbolic link.
        const NOFOLLOW = 0o400000;
        /// Close the descriptor on `exec` and `spawn`.
        const CLOEXEC = 0o2000000;
        /// With `CREATE` and `EXCLUSIVE`: remove the path when the file is closed, however its process ends,
        /// unless the path names another file by then. Linux has no such flag.
        const REMOVE_ON_CLOSE = 1 << 30;
    }

    /// How a call that takes a path treats it.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct AtFlags: u32 {
        /// Act on a final symbolic link itself.
        const NOFOLLOW = 0x100;
        /// An empty path means the descriptor itself, whatever it refers to.
        const EMPTY_PATH = 0x1000;
    }

    /// What `access` asks. The empty set asks only whether the file exists.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Access: u32 {
        /// Execute a file, or search a directory.
        const EXECUTE = 1;
        /// Write.
        const WRITE = 2;
        /// Read.
        const READ = 4;
    }
}

/// The kind of a file, with its bits in [`Stat::mode`] as its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
#[allow(missing_docs, reason = "the names say it")]
pub enum FileType {
    Fifo = 0o010000,
    CharDevice = 0o020000,
    Directory = 0o040000,
    BlockDevice = 0o060000,
    Regular = 0o100000,
    Symlink = 0o120000,
    Socket = 0o140000,
}

impl FileType {
    /// The kind that a mode's type bits name.
    pub const fn from_mode(mode: u32) -> Self {
        match mode & 0o170000 {
            0o010000 => Self::Fifo,
            0o020000 => Self::CharDevice,
            0o040000 => Self::Directory,
            0o060000 => Self::BlockDevice,
            0o120000 => Self::Symlink,
            0o140000 => Self::Socket,
            _ => Self::Regular,
        }
    }
}

/// A moment, counted from 1970.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "zerocopy", derive(FromBytes, IntoBytes, Immutable))]
#[repr(C)]
pub struct Timestamp {
    /// Whole seconds.
    pub seconds: i64,
    /// Below one billion, except in [`Self::NOW`] and [`Self::OMIT`].
    pub nanos: i64,
}

impl Timestamp {
    /// In `utimes`: the current time.
    pub const NOW: Self = Self { seconds: 0, nanos: (1 << 30) - 1 };
    /// In `utimes`: leave this time as it is.
    pub const OMIT: Self = Self { seconds: 0, nanos: (1 << 30) - 2 };
}

/// A file's metadata, as in `stat(2)`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "zerocopy", derive(FromBytes, IntoBytes, Immutable))]
#[repr(C)]
#[allow(missing_docs, reason = "the fields are those of stat(2)")]
pub struct Stat {
    pub dev: u64,
    pub ino: u64,
    pub rdev: u64,
    pub size: u64,
    /// In units of 512 bytes.
    pub blocks: u64,
    pub mode: u32,
    pub nlink: u32,
    pub uid: u32,
    pub gid: u32,
    pub atime: Timestamp,
    pub mtime: Timestamp,
    pub ctime: Timestamp,
}

impl Stat {
    /// The kind of file.
    pub const fn file_type(&self) -> FileType {
        FileType::from_mode(self.mode)
    }

    /// The mode without the type bits.
    pub const fn permissions(&self) -> u32 {
        self.mode & 0o7777
    }
}

/// The room on a file system.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "zerocopy", derive(FromBytes, IntoBytes, Immutable))]
#[repr(C)]
#[allow(missing_docs, reason = "the names say it")]
pub struct StatFs {
    pub total_bytes: u64,
    pub free_bytes: u64,
    pub total_inodes: u64,
    pub free_inodes: u64,
    /// 1 if it is mounted read-only.
    pub read_only: u64,
}
