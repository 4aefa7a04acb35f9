//! Handles to files, and the primitives that each kind of file system supplies.
//!
//! The primitives check no permissions and trust their names: [`crate::Vfs`] has done both.

use std::fmt;
use std::sync::Arc;

use wentle_abi::Errno;
use wentle_abi::fs::{FileType, OpenFlags, Stat, Timestamp};

use crate::host::{HostFile, HostNode};
use crate::memory::{MemoryFile, MemoryNode};
use crate::{Device, Result};

/// One of the two kinds of file system.
#[derive(Clone)]
pub(crate) enum Backend<M, H> {
    Memory(M),
    Host(H),
}

/// Evaluates one expression for whichever kind a [`Backend`] holds.
macro_rules! either {
    ($backend:expr, $it:ident => $body:expr) => {
        match $backend {
            Backend::Memory($it) => $body,
            Backend::Host($it) => $body,
        }
    };
}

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
pub struct Node(pub(crate) Backend<Arc<MemoryNode>, Arc<HostNode>>);

impl Node {
    /// What it is. This costs nothing, unlike `stat`.
    pub fn file_type(&self) -> FileType {
        either!(&self.0, node => node.file_type)
    }

    pub(crate) fn is_dir(&self) -> bool {
        self.file_type() == FileType::Directory
    }

    pub(crate) fn as_memory(&self) -> Option<&MemoryNode> {
        match &self.0 {
            Backend::Memory(node) => Some(node),
            Backend::Host(_) => None,
        }
    }

    pub(crate) fn is_read_only(&self) -> bool {
        matches!(&self.0, Backend::Host(node) if !node.mount.writable)
    }

    pub(crate) fn check_writable(&self) -> Result<()> {
        if self.is_read_only() { Err(Errno::EROFS) } else { Ok(()) }
    }

    pub(crate) fn shares_mount_with(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Backend::Memory(a), Backend::Memory(b)) => Arc::ptr_eq(&a.layer, &b.layer),
            (Backend::Host(a), Backend::Host(b)) => Arc::ptr_eq(&a.mount, &b.mount),
            _ => false,
        }
    }

    /// Whether two handles to directories mean the same one.
    pub(crate) fn is_same_dir(&self, other: &Self) -> bool {
        self.shares_mount_with(other)
            && match (&self.0, &other.0) {
                (Backend::Memory(a), Backend::Memory(b)) => a.ino == b.ino,
                (Backend::Host(a), Backend::Host(b)) => a.has_same_path_as(b),
                _ => false,
            }
    }

    /// Whether this directory is `ancestor` or lies below it, in the same mount.
    pub(crate) fn is_within(&self, ancestor: &Self) -> bool {
        self.shares_mount_with(ancestor)
            && match (&self.0, &ancestor.0) {
                (Backend::Memory(a), Backend::Memory(b)) => a.is_within(b),
                (Backend::Host(a), Backend::Host(b)) => a.is_within(b),
                _ => false,
            }
    }

    pub(crate) fn device(&self) -> Option<Device> {
        self.as_memory()?.device()
    }

    pub(crate) fn stat(&self) -> Result<Stat> {
        either!(&self.0, node => node.stat())
    }

    /// Whether a walk may pass through this directory unexamined, leaving the checks to the host.
    pub(crate) fn is_checked_by_host(&self) -> bool {
        either!(&self.0, node => node.is_checked_by_host())
    }

    pub(crate) fn child(&self, name: &[u8]) -> Result<Option<Found>> {
        either!(&self.0, dir => dir.child(name))
    }

    /// If only the host knows about `name`, a node that takes it for a directory without asking.
    pub(crate) fn presumed_child(&self, name: &[u8]) -> Option<Self> {
        either!(&self.0, dir => dir.presumed_child(name))
    }

    /// If the host has just listed `name` as a regular file, a node that takes it for one without asking.
    pub(crate) fn listed_file(&self, name: &[u8]) -> Option<Self> {
        either!(&self.0, dir => dir.listed_file(name))
    }

    /// The directory that holds this one, and its name there. The root of a mount has none.
    pub(crate) fn parent(&self) -> Result<Option<(Self, Vec<u8>)>> {
        either!(&self.0, dir => dir.parent())
    }

    pub(crate) fn read_dir(&self, after: Option<&[u8]>, limit: usize) -> Result<Vec<DirEntry>> {
        either!(&self.0, dir => dir.read_dir(after, limit))
    }

    pub(crate) fn read_link(&self) -> Result<Vec<u8>> {
        either!(&self.0, link => link.read_link())
    }

    pub(crate) fn set_mode(&self, mode: u32) -> Result<()> {
        either!(&self.0, node => node.set_mode(mode))
    }

    pub(crate) fn set_times(&self, atime: Timestamp, mtime: Timestamp) -> Result<()> {
        either!(&self.0, node => node.set_times(atime, mtime))
    }

    pub(crate) fn open(&self, flags: OpenFlags) -> Result<File> {
        either!(&self.0, node => Ok(File::new(node.open(flags)?, flags)))
    }

    pub(crate) fn create_file(&self, name: &[u8], mode: u32, flags: OpenFlags) -> Result<File> {
        either!(&self.0, dir => Ok(File::new(dir.create_file(name, mode)?, flags)))
    }

    pub(crate) fn create(&self, name: &[u8], new: New) -> Result<()> {
        either!(&self.0, dir => dir.create(name, new))
    }

    pub(crate) fn link(&self, name: &[u8], target: &Self) -> Result<()> {
        match (&self.0, &target.0) {
            (Backend::Memory(dir), Backend::Memory(target)) => dir.link(name, target),
            (Backend::Host(dir), Backend::Host(target)) => dir.link(name, target),
            _ => Err(Errno::EXDEV),
        }
    }

    /// Removes the entry `name`, which is `victim`.
    pub(crate) fn remove(&self, name: &[u8], victim: &Found) -> Result<()> {
        either!(&self.0, dir => dir.remove(name, victim))
    }

    /// Moves the entry `name`, which is `moved`, to `new_name` in `new_dir`, which may hold `replaced`.
    pub(crate) fn rename(
        &self,
        (name, moved): (&[u8], &Found),
        new_dir: &Self,
        (new_name, replaced): (&[u8], Option<&Found>),
    ) -> Result<()> {
        match (&self.0, &new_dir.0) {
            (Backend::Memory(dir), Backend::Memory(to)) => dir.rename(name, moved, to, new_name, replaced),
            (Backend::Host(dir), Backend::Host(to)) => dir.rename(name, moved, to, new_name, replaced),
            _ => Err(Errno::EXDEV),
        }
    }
}

impl fmt::Debug for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Node").field(&self.file_type()).finish()
    }
}

pub(crate) type FileBackend = Backend<MemoryFile, HostFile>;

/// An open regular file. It has no position: the caller keeps that.
pub struct File {
    backend: FileBackend,
    flags: OpenFlags,
}

impl File {
    pub(crate) fn new(backend: FileBackend, flags: OpenFlags) -> Self {
        Self { backend, flags }
    }

    /// Reads from `offset`. A count of zero means the end of the file.
    pub fn read_at(&self, buffer: &mut [u8], offset: u64) -> Result<usize> {
        self.require(OpenFlags::READ)?;
        check_offset(offset)?;
        either!(&self.backend, file => file.read_at(buffer, offset))
    }

    /// Writes at `offset`. The count is short when the room runs out part way.
    pub fn write_at(&self, bytes: &[u8], offset: u64) -> Result<usize> {
        self.require(OpenFlags::WRITE)?;
        check_offset(offset)?;
        either!(&self.backend, file => file.write(bytes, Some(offset))).map(|(count, _)| count)
    }

    /// Writes at the end, atomically. Returns the count and the new end.
    pub fn append(&self, bytes: &[u8]) -> Result<(usize, u64)> {
        self.require(OpenFlags::WRITE)?;
        either!(&self.backend, file => file.write(bytes, None))
    }

    /// Cuts the file, or extends it with a hole.
    pub fn set_len(&self, len: u64) -> Result<()> {
        self.require(OpenFlags::WRITE).or(Err(Errno::EINVAL))?;
        check_offset(len)?;
        either!(&self.backend, file => file.set_len(len))
    }

    /// Waits until what was written to a host file is on its disk.
    pub fn sync(&self) -> Result<()> {
        match &self.backend {
            Backend::Host(file) => file.sync(),
            Backend::Memory(_) => Ok(()),
        }
    }

    /// The file's metadata.
    pub fn stat(&self) -> Result<Stat> {
        either!(&self.backend, file => file.stat())
    }

    /// A handle to the same file.
    pub fn node(&self) -> Node {
        either!(&self.backend, file => file.node())
    }

    /// The mode that a host file had when it was opened.
    pub(crate) fn mode_on_host(&self) -> Option<u32> {
        either!(&self.backend, file => Some(file.descriptor().ok()?.mode))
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
