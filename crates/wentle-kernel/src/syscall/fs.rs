//! The calls that take a path, apart from `open`. The file system resolves it; the kernel adds what only it knows:
//! the working directory, the umask and `/dev/fd`.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use wentle_abi::Errno;
use wentle_abi::fs::{AT_FDCWD, Access, AtFlags, FileType, Stat, StatFs, Timestamp};
use wentle_vfs::{FdEntry, Lookup, Node, UserVfs};

use crate::file::OpenFile;
use crate::file::directory::{DirItem, Directory};
use crate::process::Process;
use crate::{Fd, Pid, Result};

/// What a path leads to.
enum Target {
    Node(Node),
    /// An open file, by its descriptor or through `/dev/fd`.
    Open(Arc<OpenFile>),
    /// An entry of `/dev/fd` itself, which looks like a symbolic link.
    Link(Arc<OpenFile>),
}

impl Target {
    fn node(self) -> Option<Node> {
        match self {
            Self::Node(node) => Some(node),
            Self::Open(file) => file.kind.node(),
            Self::Link(_) => None,
        }
    }
}

impl Process {
    pub(super) fn vfs(&self) -> UserVfs<'_> {
        self.kernel.vfs().as_user(self.credentials())
    }

    /// The directory from which `path` is resolved.
    pub(super) fn base(&self, at: Fd, path: &[u8]) -> Result<Node> {
        if at == AT_FDCWD || path.starts_with(b"/") {
            return Ok(self.cwd.lock().clone());
        }
        Ok(self.file(at)?.downcast::<Directory>().ok_or(Errno::ENOTDIR)?.node.clone())
    }

    pub(super) fn descriptor_entry(&self, FdEntry { process, fd }: FdEntry) -> Result<Arc<OpenFile>> {
        let file = match process {
            0 => self.file(fd as Fd),
            pid => {
                let holder = self.kernel.table.lock().get(pid as Pid).cloned();
                holder.and_then(|holder| holder.file(fd as Fd))
            }
        };
        file.or(Err(Errno::ENOENT))
    }

    fn resolve(&self, at: Fd, path: &[u8], flags: AtFlags) -> Result<Target> {
        if path.is_empty() && flags.contains(AtFlags::EMPTY_PATH) {
            return if at == AT_FDCWD {
                self.base(at, path).map(Target::Node)
            } else {
                self.file(at).map(Target::Open)
            };
        }
        let follow = !flags.contains(AtFlags::NOFOLLOW);
        match self.vfs().lookup(&self.base(at, path)?, path, follow)? {
            Lookup::Node(node) => Ok(Target::Node(node)),
            Lookup::Descriptor(fd) if follow => self.descriptor_entry(fd).map(Target::Open),
            Lookup::Descriptor(fd) => self.descriptor_entry(fd).map(Target::Link),
        }
    }

    /// The file at a path, or `otherwise` for a pipe or a terminal, which have no place in the file system.
    pub(super) fn node_at(&self, at: Fd, path: &[u8], flags: AtFlags, otherwise: Errno) -> Result<Node> {
        self.resolve(at, path, flags)?.node().ok_or(otherwise)
    }

    /// Shows `visit` a directory's entries from `position` on, `.` and `..` first, each with the position after it.
    /// The entry at which `visit` breaks is not consumed.
    pub fn read_dir(
        &self,
        fd: Fd,
        position: u64,
        visit: impl FnMut(&DirItem, u64) -> ControlFlow<()>,
    ) -> Result<()> {
        let file = self.file(fd)?;
        let directory = file.downcast::<Directory>().ok_or(Errno::ENOTDIR)?;
        directory.list(&self.vfs(), || self.fds.lock().open_fds(), position, visit)
    }

    /// Reads a file's metadata.
    pub fn stat(&self, at: Fd, path: &[u8], flags: AtFlags) -> Result<Stat> {
        if at != AT_FDCWD
            && flags.contains(AtFlags::NOFOLLOW)
            && let Some(stat) =
                self.base(at, path).ok().and_then(|directory| self.vfs().stat_entry(&directory, path))
        {
            return Ok(stat);
        }
        // On a host mount, finding a file yields its metadata for nothing.
        if !path.is_empty()
            && let (_, Some(stat)) =
                self.vfs().lookup_stat(&self.base(at, path)?, path, !flags.contains(AtFlags::NOFOLLOW))?
        {
            return Ok(stat);
        }
        match self.resolve(at, path, flags)? {
            Target::Node(node) => self.vfs().stat(&node),
            // A pipe or a socket has no owner of its own.
            Target::Open(file) if file.kind.node().is_none() && !file.is_terminal() => {
                Ok(file.kind.stat(&self.vfs())?.owned_by(self.credentials()))
            }
            Target::Open(file) => file.kind.stat(&self.vfs()),
            Target::Link(_) => {
                let mode = FileType::Symlink as u32 | 0o700;
                Ok(Stat { mode, size: 64, nlink: 1, ..Stat::default() }.owned_by(self.credentials()))
            }
        }
    }

    /// Reads the room on the file system that holds a file.
    pub fn statfs(&self, at: Fd, path: &[u8], flags: AtFlags) -> Result<StatFs> {
        self.vfs().statfs(&self.resolve(at, path, flags)?.node().unwrap_or_else(|| self.vfs().root()))
    }

    /// Checks that this process may use a file so.
    pub fn access(&self, at: Fd, path: &[u8], flags: AtFlags, access: Access) -> Result<()> {
        match self.resolve(at, path, flags)?.node() {
            Some(node) => self.vfs().access(&node, access),
            None if access.contains(Access::EXECUTE) => Err(Errno::EACCES),
            None => Ok(()),
        }
    }

    /// Whether the sandbox's rules hide a path.
    pub fn is_hidden(&self, at: Fd, path: &[u8]) -> Result<bool> {
        self.vfs().is_hidden(&self.base(at, path)?, path)
    }

    /// Sets a file's permissions.
    pub fn chmod(&self, at: Fd, path: &[u8], flags: AtFlags, mode: u32) -> Result<()> {
        self.vfs().chmod(&self.node_at(at, path, flags, Errno::EPERM)?, mode & 0o7777)
    }

    /// Sets a file's owner and group.
    pub fn chown(&self, at: Fd, path: &[u8], flags: AtFlags, uid: u32, gid: u32) -> Result<()> {
        self.vfs().chown(&self.node_at(at, path, flags, Errno::EPERM)?, uid, gid)
    }

    /// Sets a file's access and modification times. Pipes and terminals keep none.
    pub fn set_times(
        &self,
        at: Fd,
        path: &[u8],
        flags: AtFlags,
        [atime, mtime]: [Timestamp; 2],
    ) -> Result<()> {
        self.resolve(at, path, flags)?.node().map_or(Ok(()), |node| self.vfs().set_times(&node, atime, mtime))
    }

    /// Makes a directory.
    pub fn mkdir(&self, at: Fd, path: &[u8], mode: u32) -> Result<()> {
        self.vfs().mkdir(&self.base(at, path)?, path, self.masked(mode))
    }

    /// Makes a named pipe.
    pub fn mkfifo(&self, at: Fd, path: &[u8], mode: u32) -> Result<()> {
        self.vfs().mkfifo(&self.base(at, path)?, path, self.masked(mode))
    }

    /// Makes a symbolic link to `target`.
    pub fn symlink(&self, target: &[u8], at: Fd, path: &[u8]) -> Result<()> {
        self.vfs().symlink(target, &self.base(at, path)?, path)
    }

    /// Gives a file another name.
    pub fn link(&self, old_at: Fd, old: &[u8], flags: AtFlags, at: Fd, path: &[u8]) -> Result<()> {
        self.vfs().link(&self.node_at(old_at, old, flags, Errno::EXDEV)?, &self.base(at, path)?, path)
    }

    /// Removes a name that is not a directory's.
    pub fn unlink(&self, at: Fd, path: &[u8]) -> Result<()> {
        self.vfs().unlink(&self.base(at, path)?, path)
    }

    /// Removes an empty directory.
    pub fn rmdir(&self, at: Fd, path: &[u8]) -> Result<()> {
        self.vfs().rmdir(&self.base(at, path)?, path)
    }

    /// Moves a file.
    pub fn rename(&self, old_at: Fd, old: &[u8], at: Fd, path: &[u8]) -> Result<()> {
        self.vfs().rename(&self.base(old_at, old)?, old, &self.base(at, path)?, path)
    }

    /// A symbolic link's target. For an entry of `/dev/fd`, what Linux would show.
    pub fn read_link(&self, at: Fd, path: &[u8]) -> Result<Vec<u8>> {
        match self.resolve(at, path, AtFlags::NOFOLLOW)? {
            Target::Node(node) => self.vfs().read_link(&node),
            Target::Open(file) | Target::Link(file) => file.kind.link_target(&self.vfs()),
        }
    }

    /// Changes the working directory.
    pub fn chdir(&self, at: Fd, path: &[u8], flags: AtFlags) -> Result<()> {
        let node = self.node_at(at, path, flags, Errno::ENOTDIR)?;
        if node.file_type() != FileType::Directory {
            return Err(Errno::ENOTDIR);
        }
        self.vfs().access(&node, Access::EXECUTE)?;
        *self.cwd.lock() = node;
        Ok(())
    }

    /// The working directory's path.
    pub fn getcwd(&self) -> Result<Vec<u8>> {
        self.cwd_path(self.kernel.vfs())
    }

    /// Sets the umask and returns the old one.
    pub fn set_umask(&self, mask: u32) -> u32 {
        self.umask.swap(mask & 0o777, Relaxed)
    }

    pub(super) fn masked(&self, mode: u32) -> u32 {
        mode & 0o7777 & !self.umask.load(Relaxed)
    }
}
