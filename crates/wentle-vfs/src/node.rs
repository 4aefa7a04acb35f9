//! Handles to files, on whichever file system they are.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use wentle_abi::Errno;
use wentle_abi::fs::{FileType, OpenFlags, Stat};

use crate::filesystem::{FileOps, NodeOps};
use crate::{HostLocks, Result};

/// An entry of a directory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DirEntry {
    /// Its name.
    pub name: Vec<u8>,
    /// The number that `stat` reports.
    pub ino: u64,
    /// What it is, without following a link.
    pub file_type: FileType,
}

/// What to make, other than a regular file.
#[derive(Clone, Copy)]
pub(crate) enum New<'a> {
    Dir { mode: u32 },
    Fifo { mode: u32 },
    Socket { mode: u32 },
    Symlink { target: &'a [u8] },
}

/// A node, and what it was like when it was found.
#[derive(Clone)]
pub(crate) struct Found {
    pub(crate) node: Node,
    pub(crate) stat: Stat,
}

/// A handle to a file, directory or link, which follows it through renames and outlives its name.
///
/// It belongs to the [`crate::Vfs`] that gave it out, not to that one's forks.
#[derive(Clone)]
pub struct Node(pub(crate) Arc<dyn NodeOps>);

impl Node {
    /// What it is. This costs nothing, unlike `stat`.
    pub fn file_type(&self) -> FileType {
        self.0.file_type()
    }

    /// Waits until this directory's entries are on the host's disk, if it is in an `rw` mount.
    pub fn sync_dir(&self) -> Result<()> {
        if self.0.is_writable() { self.0.sync() } else { Ok(()) }
    }

    /// A new holder of locks on the host, if this is a directory or an open file in an `rw` mount. Through other mounts
    /// a sandbox can change nothing, and so may not hold the host's programs up.
    pub fn host_locks(&self) -> Result<Option<HostLocks>> {
        if self.0.is_writable() { self.0.host_locks() } else { Ok(None) }
    }

    /// Whether this is the caller's folder of descriptors, `/dev/fd`.
    pub fn holds_own_descriptors(&self) -> bool {
        self.ops().descriptors_of() == Some(0)
    }

    pub(crate) fn ops(&self) -> &dyn NodeOps {
        &*self.0
    }

    /// Fails with `EXDEV` if it is on another kind of file system.
    pub(crate) fn downcast<T: NodeOps>(&self) -> Result<&T> {
        (self.ops() as &dyn Any).downcast_ref().ok_or(Errno::EXDEV)
    }

    pub(crate) fn is_dir(&self) -> bool {
        self.file_type() == FileType::Directory
    }

    pub(crate) fn stat(&self) -> Result<Stat> {
        self.0.stat()
    }

    pub(crate) fn check_writable(&self) -> Result<()> {
        if self.0.is_writable() { Ok(()) } else { Err(Errno::EROFS) }
    }

    pub(crate) fn shares_mount_with(&self, other: &Self) -> bool {
        self.0.mount_id() == other.0.mount_id()
    }

    /// Whether two handles to directories mean the same one.
    pub(crate) fn is_same_dir(&self, other: &Self) -> bool {
        self.shares_mount_with(other) && self.0.is_same_dir(other)
    }

    /// Whether this directory is `ancestor` or lies below it, in the same mount.
    pub(crate) fn is_within(&self, ancestor: &Self) -> bool {
        self.shares_mount_with(ancestor) && self.0.is_within(ancestor)
    }

    pub(crate) fn open(self, flags: OpenFlags) -> Result<File> {
        Ok(File::new(self.0.open(flags)?, flags))
    }
}

impl fmt::Debug for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Node").field(&self.file_type()).finish()
    }
}

/// An open regular file. It has no position: the caller keeps that.
pub struct File {
    ops: Box<dyn FileOps>,
    flags: OpenFlags,
}

impl File {
    pub(crate) fn new(ops: Box<dyn FileOps>, flags: OpenFlags) -> Self {
        Self { ops, flags }
    }

    /// Reads from `offset`. A count of zero means the end of the file.
    pub fn read_at(&self, buffer: &mut [u8], offset: u64) -> Result<usize> {
        self.require(OpenFlags::READ)?;
        check_offset(offset)?;
        self.ops.read_at(buffer, offset)
    }

    /// Writes at `offset`. The count is short when the room runs out part way.
    pub fn write_at(&self, bytes: &[u8], offset: u64) -> Result<usize> {
        self.require(OpenFlags::WRITE)?;
        check_offset(offset)?;
        self.ops.write(bytes, Some(offset)).map(|(count, _)| count)
    }

    /// Writes at the end, atomically. Returns the count and the new end.
    pub fn append(&self, bytes: &[u8]) -> Result<(usize, u64)> {
        self.require(OpenFlags::WRITE)?;
        self.ops.write(bytes, None)
    }

    /// Cuts the file, or extends it with a hole.
    pub fn set_len(&self, len: u64) -> Result<()> {
        self.require(OpenFlags::WRITE).or(Err(Errno::EINVAL))?;
        check_offset(len)?;
        self.ops.set_len(len)
    }

    /// Waits until what was written to a host file is on its disk.
    pub fn sync(&self) -> Result<()> {
        self.ops.sync()
    }

    /// The file's metadata.
    pub fn stat(&self) -> Result<Stat> {
        self.ops.stat()
    }

    /// A handle to the same file.
    pub fn node(&self) -> Node {
        self.ops.node()
    }

    /// How much memory it takes while it is open that the disk limit does not count.
    pub fn held_bytes(&self) -> u64 {
        self.ops.held_bytes()
    }

    /// The mode that a host file had when it was opened.
    pub(crate) fn mode_on_host(&self) -> Option<u32> {
        self.ops.mode_on_host()
    }

    fn require(&self, flag: OpenFlags) -> Result<()> {
        if self.flags.contains(flag) { Ok(()) } else { Err(Errno::EBADF) }
    }
}

impl fmt::Debug for File {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("File").field(&self.flags).finish()
    }
}

/// No file is longer, since offsets are signed.
pub(crate) const MAX_FILE_SIZE: u64 = i64::MAX as u64;

fn check_offset(offset: u64) -> Result<()> {
    if offset <= MAX_FILE_SIZE { Ok(()) } else { Err(Errno::EINVAL) }
}

/// Reads from a file whose contents are `bytes`.
pub(crate) fn read_from(bytes: &[u8], buffer: &mut [u8], offset: u64) -> usize {
    let rest = &bytes[offset.min(bytes.len() as u64) as usize..];
    let count = rest.len().min(buffer.len());
    buffer[..count].copy_from_slice(&rest[..count]);
    count
}
