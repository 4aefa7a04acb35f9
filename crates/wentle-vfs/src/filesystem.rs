//! What a kind of file system supplies: [`NodeOps`] for its names and metadata, and [`FileOps`] for its open files.
//!
//! These check no permissions and trust their names, since [`crate::UserVfs`] has done both. A read-only file system
//! needs only the methods that have no default.

use std::any::Any;
use std::sync::Arc;

use wentle_abi::fs::{FileType, OpenFlags, Stat, Timestamp};
use wentle_abi::{Credentials, Errno};

use crate::host::Folder;
use crate::node::{Found, New};
use crate::quota::Quota;
use crate::{Device, DirEntry, HostLocks, Node, Result, Xattrs};

/// A handle to a file, directory or link. Any other node that a method is given is in the same mount.
pub(crate) trait NodeOps: Any + Send + Sync {
    /// This must cost nothing.
    fn file_type(&self) -> FileType;
    /// The address of something that this mount's nodes share, and no others.
    fn mount_id(&self) -> *const ();
    fn stat(&self) -> Result<Stat>;
    fn is_same_dir(&self, other: &Node) -> bool;
    /// Whether this directory is `ancestor` or lies below it.
    fn is_within(&self, ancestor: &Node) -> bool;
    fn child(&self, name: &[u8]) -> Result<Option<Found>>;
    /// The directory that holds this one, and its name there. The root of a mount has none.
    fn parent(&self) -> Result<Option<(Node, Vec<u8>)>>;
    /// As [`crate::Vfs::read_dir`].
    fn read_dir(&self, after: Option<&[u8]>, limit: usize) -> Result<Vec<DirEntry>>;
    fn read_link(&self) -> Result<Vec<u8>>;
    fn open(self: Arc<Self>, flags: OpenFlags) -> Result<Box<dyn FileOps>>;
    /// The root of this mount's copy for a forked sandbox.
    fn fork(&self, quota: &Arc<Quota>) -> Node;
    /// This directory in the copy that has `root`.
    fn twin_under(&self, root: &Node) -> Option<Node>;

    // Changing. The others are called only if this one says so.

    fn is_writable(&self) -> bool {
        false
    }

    fn set_mode(&self, _mode: u32) -> Result<()> {
        Err(Errno::EROFS)
    }

    fn set_owner(&self, _owner: Credentials) -> Result<()> {
        Err(Errno::EROFS)
    }

    fn set_times(&self, _atime: Timestamp, _mtime: Timestamp) -> Result<()> {
        Err(Errno::EROFS)
    }

    fn create_file(&self, _name: &[u8], _mode: u32, _owner: Credentials) -> Result<Box<dyn FileOps>> {
        Err(Errno::EROFS)
    }

    fn create(&self, _name: &[u8], _new: New, _owner: Credentials) -> Result<()> {
        Err(Errno::EROFS)
    }

    /// The directory belongs to whoever owns this one.
    fn create_mount_point(&self, name: &[u8]) -> Result<()> {
        self.create(name, New::Dir { mode: 0o755 }, self.stat()?.owner())
    }

    fn link(&self, _name: &[u8], _target: &Node) -> Result<()> {
        Err(Errno::EROFS)
    }

    /// Removes the entry `name`, which is `victim`.
    fn remove(&self, _name: &[u8], _victim: &Found) -> Result<()> {
        Err(Errno::EROFS)
    }

    /// Moves an entry, given with what it is, to a name in `new_dir`, given with what is there now.
    fn rename(&self, _from: (&[u8], &Found), _new_dir: &Node, _to: (&[u8], Option<&Found>)) -> Result<()> {
        Err(Errno::EROFS)
    }

    /// Waits until this directory's entries are on the host's disk.
    fn sync(&self) -> Result<()> {
        Ok(())
    }

    /// As [`Node::host_locks`].
    fn host_locks(&self) -> Result<Option<HostLocks>> {
        Ok(None)
    }

    // Extended attributes.

    fn xattrs(&self) -> Xattrs {
        Xattrs::default()
    }

    /// As [`crate::UserVfs::change_xattrs`].
    fn change_xattrs(&self, _change: &dyn Fn(&mut Xattrs) -> Result<()>) -> Result<()> {
        Err(Errno::ENOTSUP)
    }

    // Files that the kernel opens itself.

    fn device(&self) -> Option<Device> {
        None
    }

    /// A FIFO of the host's is not.
    fn is_own_fifo(&self) -> bool {
        false
    }

    /// The [process](crate::FdEntry::process) whose descriptors are this directory's entries.
    fn descriptors_of(&self) -> Option<u32> {
        None
    }

    // Host folders, and shortcuts for the path resolver.

    fn folder(&self) -> Option<&Arc<Folder>> {
        None
    }

    /// Whether a walk may pass through this directory unexamined, leaving the checks to the host.
    fn is_checked_by_host(&self) -> bool {
        false
    }

    /// If only the host knows about `name`, a node that takes it for a directory without asking.
    fn presumed_child(&self, _name: &[u8]) -> Option<Node> {
        None
    }

    /// As [`crate::UserVfs::stat_entry`].
    fn stat_entry(&self, _name: &[u8]) -> Option<Stat> {
        None
    }

    /// If the host has just listed `name` as a regular file, a node that takes it for one without asking.
    fn listed_file(&self, _name: &[u8]) -> Option<Node> {
        None
    }

    /// Goes down through the inner components of `path` in one step, for as long as they are plain directories that
    /// `user` may search. Returns where it got to, and the rest of the path.
    fn descend<'p>(&self, _user: Credentials, _path: &'p [u8]) -> Option<(Found, &'p [u8])> {
        None
    }
}

/// An open regular file. The caller has checked that it is open for what is asked.
pub(crate) trait FileOps: Send + Sync {
    fn node(&self) -> Node;
    fn stat(&self) -> Result<Stat>;
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> Result<usize>;

    /// Writes at `offset`, or else at the end. Returns the count and the offset after it.
    fn write(&self, _bytes: &[u8], _offset: Option<u64>) -> Result<(usize, u64)> {
        Err(Errno::EROFS)
    }

    fn set_len(&self, _len: u64) -> Result<()> {
        Err(Errno::EROFS)
    }

    fn sync(&self) -> Result<()> {
        Ok(())
    }

    /// As [`crate::File::held_bytes`].
    fn held_bytes(&self) -> u64 {
        0
    }

    /// The mode that a host file had when it was opened.
    fn mode_on_host(&self) -> Option<u32> {
        None
    }
}
