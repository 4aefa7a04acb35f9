//! Calls on a node that has already been found: its metadata, its target, its entries.

use wentle_abi::Errno;
use wentle_abi::fs::{Access, FileType, KEEP_ID, Stat, StatFs, Timestamp};

use crate::clock::NANOS_PER_SECOND;
use crate::memory::COST_OF_EMPTY_FILE;
use crate::{DirEntry, Node, Result, UserVfs, Vfs, access};

impl Vfs {
    /// As `fstat(2)`. Reading never changes the access time of a file in memory.
    pub fn stat(&self, node: &Node) -> Result<Stat> {
        node.stat()
    }

    /// As `fstatfs(2)`. Every mount reports the sandbox's disk limit, which they share.
    pub fn statfs(&self, node: &Node) -> Result<StatFs> {
        let total_bytes = self.quota.limit();
        let free_bytes = total_bytes.saturating_sub(self.quota.used());
        Ok(StatFs {
            total_bytes,
            free_bytes,
            total_inodes: total_bytes / COST_OF_EMPTY_FILE,
            free_inodes: free_bytes / COST_OF_EMPTY_FILE,
            read_only: (!node.ops().is_writable()).into(),
        })
    }

    /// The target of a symbolic link. Fails with `EINVAL` for anything else.
    pub fn read_link(&self, node: &Node) -> Result<Vec<u8>> {
        if node.file_type() == FileType::Symlink { node.ops().read_link() } else { Err(Errno::EINVAL) }
    }

    /// Up to `limit` entries whose names sort after `after`, in name order, without `.` and `..`.
    /// Fewer than `limit` means that there are no more. Permission was checked when `dir` was opened.
    pub fn read_dir(&self, dir: &Node, after: Option<&[u8]>, limit: usize) -> Result<Vec<DirEntry>> {
        if dir.is_dir() { self.children(dir, after, limit) } else { Err(Errno::ENOTDIR) }
    }
}

impl UserVfs<'_> {
    /// As `access(2)`.
    pub fn access(&self, node: &Node, wanted: Access) -> Result<()> {
        if wanted.is_empty() {
            return Ok(());
        }
        if wanted.contains(Access::WRITE) {
            node.check_writable()?;
        }
        access::check(self.user, &node.stat()?, wanted)
    }

    /// As `fchmod(2)`. An `rw` mount drops the set-id bits.
    pub fn chmod(&self, node: &Node, mode: u32) -> Result<()> {
        node.check_writable()?;
        if node.file_type() == FileType::Symlink {
            return Err(Errno::ENOTSUP);
        }
        access::check_owner(self.user, &node.stat()?)?;
        node.ops().set_mode(mode & 0o7777)
    }

    /// As `fchown(2)`. The owners of the host's files never change: the sandbox keeps its own record.
    pub fn chown(&self, node: &Node, uid: u32, gid: u32) -> Result<()> {
        node.check_writable()?;
        let stat = node.stat()?;
        let owner = stat.owner().changed(uid, gid);
        if [uid, gid] != [KEEP_ID; 2] {
            access::check_owner(self.user, &stat)?;
        }
        let is_given_away = owner.uid != stat.uid || ![stat.gid, self.user.gid].contains(&owner.gid);
        if is_given_away && !self.user.is_root() {
            return Err(Errno::EPERM);
        }
        if owner != stat.owner() {
            node.ops().set_owner(owner)?;
        }
        let mode = access::without_privileges(stat.permissions());
        if node.is_dir() || mode == stat.permissions() { Ok(()) } else { self.chmod(node, mode) }
    }

    /// As `futimens(3)`, with [`Timestamp::NOW`] and [`Timestamp::OMIT`].
    pub fn set_times(&self, node: &Node, atime: Timestamp, mtime: Timestamp) -> Result<()> {
        let times = [normalized(atime)?, normalized(mtime)?];
        if times == [Timestamp::OMIT; 2] {
            return Ok(());
        }
        node.check_writable()?;
        let stat = node.stat()?;
        if times != [Timestamp::NOW; 2] {
            access::check_owner(self.user, &stat)?;
        } else {
            access::check_owner(self.user, &stat)
                .or_else(|_| access::check(self.user, &stat, Access::WRITE))?;
        }
        node.ops().set_times(times[0], times[1])
    }
}

/// The two special times ignore their seconds.
fn normalized(time: Timestamp) -> Result<Timestamp> {
    match [Timestamp::NOW, Timestamp::OMIT].into_iter().find(|special| special.nanos == time.nanos) {
        Some(special) => Ok(special),
        None if (0..NANOS_PER_SECOND).contains(&time.nanos) => Ok(time),
        None => Err(Errno::EINVAL),
    }
}
