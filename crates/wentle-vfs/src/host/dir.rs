//! [`HostDir`]: the only code that gives the host a path, and never more of one than it can check.
//!
//! cap-std opens, makes, moves and removes each entry, as one name in a folder that is already open. It is given no
//! longer path, because it follows links that stay inside a folder, and those would get round a hidden glob. Longer
//! paths go to `openat2`, which can refuse all links in one call, or else to cap-std a name at a time.

use std::ffi::OsStr;
use std::ops::Deref;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use cap_fs_ext::{DirExt, FollowSymlinks, OpenOptionsFollowExt};
use cap_std::fs::{Dir, DirBuilder, DirBuilderExt, OpenOptions, OpenOptionsExt};
use parking_lot::{Mutex, MutexGuard};
use rustix::fs::{self, AtFlags, Mode, OFlags};
use wentle_abi::Errno;
use wentle_abi::fs::{FileType, PATH_MAX, Stat, Timestamp};

use super::errno::HostResult;
use super::folder::moving;
use crate::access::{SET_GID, SET_UID};
use crate::{DirEntry, Result, path};

/// Set in a host file's device number, which keeps it apart from those of the memory file systems.
const HOST_DEV_BIT: u64 = 1 << 48;

/// No path within a folder is this long. Each handle holds its path and each call resolves it, so it needs a bound.
/// What lies deeper is still counted, and comes within reach when a folder above it is moved up.
pub(crate) const DEEPEST: usize = 4 * PATH_MAX;

#[cfg(target_os = "linux")]
const SEARCH_ONLY: OFlags = OFlags::PATH.union(OFlags::DIRECTORY);
#[cfg(not(target_os = "linux"))]
const SEARCH_ONLY: OFlags = OFlags::DIRECTORY;

/// Should the host swap a file for a FIFO or a terminal between the check and the open, these keep that harmless.
const CAUTIOUS: OFlags = OFlags::NONBLOCK.union(OFlags::NOCTTY);

/// An open host folder that can be mounted in any number of sandboxes. Cloning it is cheap.
#[derive(Clone)]
pub struct HostDir(Arc<Inner>, Shown);

/// Which of a folder's entries a sandbox sees. What is [denied](crate::Vfs::deny) is never among them.
#[derive(Clone, Default)]
pub enum Shown {
    /// Those that no glob [hides](crate::Vfs::hide).
    #[default]
    Unhidden,
    /// All of them. Mounted `rw`, such a folder is a volume: the sandbox's own, in which links may point anywhere.
    All,
    /// Those at the top that have these names, with all that they hold.
    Only(Arc<[Vec<u8>]>),
}

struct Inner {
    handle: Dir,
    /// For matching rules and for messages, never for access.
    path: PathBuf,
    /// Whether the kernel can resolve a whole path without following links. Old ones and some filters cannot.
    has_openat2: bool,
    links: Arc<Mutex<()>>,
}

/// The folder that holds an entry, for one call on that entry.
pub(crate) enum Parent<'a> {
    Top(&'a Dir),
    Below(Dir),
}

impl Deref for Parent<'_> {
    type Target = Dir;

    fn deref(&self) -> &Dir {
        match self {
            Self::Top(dir) => dir,
            Self::Below(dir) => dir,
        }
    }
}

impl AsFd for Parent<'_> {
    fn as_fd(&self) -> BorrowedFd<'_> {
        (**self).as_fd()
    }
}

impl From<OwnedFd> for Parent<'_> {
    fn from(fd: OwnedFd) -> Self {
        Self::Below(fd.into())
    }
}

impl HostDir {
    /// Opens a folder with the calling process's authority.
    pub fn open(path: impl AsRef<Path>) -> io::Result<Self> {
        let path = path.as_ref().canonicalize()?;
        let handle = Dir::open_ambient_dir(&path, cap_std::ambient_authority())?;
        let has_openat2 =
            matches!(open_in_one_call(handle.as_fd(), b".", SEARCH_ONLY), Ok(_) | Err(Errno::EACCES));
        let links = super::links::lock_for(&path);
        Ok(Self(Arc::new(Inner { handle, path, has_openat2, links }), Shown::default()))
    }

    /// The same folder, with other entries in sight.
    #[must_use]
    pub fn showing(self, shown: Shown) -> Self {
        Self(self.0, shown)
    }

    pub(super) fn shown(&self) -> &Shown {
        &self.1
    }

    /// Keeps every other sandbox from making or moving a link in this folder.
    pub(super) fn lock_links(&self) -> MutexGuard<'_, ()> {
        self.0.links.lock()
    }

    /// Where the folder was when it was opened.
    pub fn path(&self) -> &Path {
        &self.0.path
    }

    fn top(&self) -> BorrowedFd<'_> {
        self.0.handle.as_fd()
    }

    /// Fails with `ELOOP` or `ENOTDIR` at any link.
    fn open_beneath(&self, path: &[u8], flags: OFlags) -> Result<OwnedFd> {
        let path = if path.is_empty() { b"." } else { path };
        if path.len() >= DEEPEST {
            return Err(Errno::ENAMETOOLONG);
        }
        let (mut dir, (parents, name)) = (Parent::Top(&self.0.handle), path::split(path));
        if self.0.has_openat2 && !parents.is_empty() {
            let mut rest = path;
            while let Some(longest) = rest.get(..PATH_MAX) {
                let (parents, _) = path::split(longest);
                dir = open_in_one_call(dir.as_fd(), parents, SEARCH_ONLY)?.into();
                rest = &rest[parents.len() + 1..];
            }
            return open_in_one_call(dir.as_fd(), rest, flags | OFlags::NOFOLLOW);
        }
        for parent in path::components(parents) {
            dir = open_entry(&dir, parent, SEARCH_ONLY)?.into();
        }
        open_entry(&dir, name, flags)
    }

    /// A handle on the folder `path` that serves only to examine its entries.
    pub(super) fn open_to_search(&self, path: &[u8]) -> Result<OwnedFd> {
        self.open_beneath(path, SEARCH_ONLY)
    }

    /// The folder that holds `path`, and the name in it.
    pub(crate) fn parent<'p>(&self, path: &'p [u8]) -> Result<(Parent<'_>, &'p OsStr)> {
        match path::split(path) {
            _ if path.len() >= DEEPEST => Err(Errno::ENAMETOOLONG),
            (b"", b"") => Ok((Parent::Top(&self.0.handle), OsStr::new("."))),
            (b"", name) => Ok((Parent::Top(&self.0.handle), OsStr::from_bytes(name))),
            (parent, name) => Ok((self.open_beneath(parent, SEARCH_ONLY)?.into(), OsStr::from_bytes(name))),
        }
    }

    pub(crate) fn stat(&self, path: &[u8]) -> Result<Stat> {
        if path.is_empty() {
            return stat_of(self.top());
        }
        let (parent, name) = self.parent(path)?;
        fs::statat(parent, name, AtFlags::SYMLINK_NOFOLLOW).or_errno().map(convert)
    }

    pub(crate) fn read_link(&self, path: &[u8]) -> Result<Vec<u8>> {
        let (parent, name) = self.parent(path)?;
        Ok(parent.read_link_contents(name).or_errno()?.into_os_string().into_vec())
    }

    /// Opens what was just seen to be a regular file, and makes sure that it still is one.
    pub(crate) fn open_file(&self, path: &[u8], access: OFlags) -> Result<(OwnedFd, Stat)> {
        let fd = self.open_beneath(path, access | CAUTIOUS)?;
        let stat = stat_of(&fd)?;
        if stat.file_type() == FileType::Regular { Ok((fd, stat)) } else { Err(Errno::EACCES) }
    }

    /// Creates a file with exactly `mode`, whatever the host's umask, less the set-id bits.
    pub(crate) fn create_file(&self, path: &[u8], mode: u32) -> Result<(OwnedFd, Stat)> {
        let (parent, name) = self.parent(path)?;
        let mut options = OpenOptions::new();
        options.read(true).write(true).create_new(true).mode(widen(host_mode(mode).bits()));
        let fd = OwnedFd::from(parent.open_with(name, &options).or_errno()?);
        let stat = stat_of(&fd)?;
        if stat.permissions() != mode {
            // Some file systems have no modes. The file is there, and that is what matters.
            _ = fs::fchmod(&fd, host_mode(mode));
        }
        Ok((fd, stat))
    }

    pub(crate) fn create_dir(&self, path: &[u8], mode: u32) -> Result<()> {
        let (parent, name) = self.parent(path)?;
        parent.create_dir_with(name, DirBuilder::new().mode(widen(host_mode(mode).bits()))).or_errno()?;
        if self.stat(path).is_ok_and(|stat| host_mode(stat.mode) != host_mode(mode)) {
            _ = self.set_mode(path, mode);
        }
        Ok(())
    }

    /// Makes a socket's file. Nothing of the host's listens behind it.
    #[cfg(target_os = "linux")]
    pub(crate) fn create_socket(&self, path: &[u8], mode: u32) -> Result<()> {
        let (parent, name) = self.parent(path)?;
        fs::mknodat(&parent, name, fs::FileType::Socket, host_mode(mode), 0).or_errno()?;
        _ = self.set_mode(path, mode);
        Ok(())
    }

    #[cfg(not(target_os = "linux"))]
    pub(crate) fn create_socket(&self, _: &[u8], _: u32) -> Result<()> {
        Err(Errno::EPERM)
    }

    pub(crate) fn create_symlink(&self, path: &[u8], target: &[u8]) -> Result<()> {
        let (parent, name) = self.parent(path)?;
        parent.symlink_contents(OsStr::from_bytes(target), name).or_errno()
    }

    pub(crate) fn link(&self, path: &[u8], new_path: &[u8]) -> Result<()> {
        let ((parent, name), (new_parent, new_name)) = (self.parent(path)?, self.parent(new_path)?);
        moving(|| parent.hard_link(name, &new_parent, new_name)).or_errno()
    }

    pub(crate) fn rename(&self, path: &[u8], new_path: &[u8]) -> Result<()> {
        let ((parent, name), (new_parent, new_name)) = (self.parent(path)?, self.parent(new_path)?);
        moving(|| parent.rename(name, &new_parent, new_name)).or_errno()
    }

    pub(crate) fn remove(&self, path: &[u8], file_type: FileType) -> Result<()> {
        let (parent, name) = self.parent(path)?;
        if file_type == FileType::Directory { parent.remove_dir(name) } else { parent.remove_file(name) }
            .or_errno()
    }

    /// Goes through a descriptor, because `fchmodat` would follow a link that had just been swapped in.
    pub(crate) fn set_mode(&self, path: &[u8], mode: u32) -> Result<()> {
        let opened = match self.stat(path)?.file_type() {
            FileType::Regular | FileType::Directory => self.open_beneath(path, OFlags::RDONLY | CAUTIOUS),
            FileType::Socket => Err(Errno::EACCES),
            _ => return Err(Errno::EPERM),
        };
        match opened {
            Err(Errno::EACCES) if path.is_empty() => set_mode_of_handle(self.top(), host_mode(mode)),
            Err(Errno::EACCES) => {
                let (parent, name) = self.parent(path)?;
                force_mode(parent.as_fd(), name.as_bytes(), host_mode(mode))
            }
            fd => fs::fchmod(fd?, host_mode(mode)).or_errno(),
        }
    }

    pub(crate) fn set_times(&self, path: &[u8], atime: Timestamp, mtime: Timestamp) -> Result<()> {
        let (parent, name) = self.parent(path)?;
        fs::utimensat(parent, name, &host_times(atime, mtime), AtFlags::SYMLINK_NOFOLLOW).or_errno()
    }

    /// Waits until a folder's entries are on the disk.
    pub(crate) fn sync_dir(&self, path: &[u8]) -> Result<()> {
        match fs::fsync(self.open_dir(path)?) {
            // Not every file system can.
            Err(rustix::io::Errno::INVAL) => Ok(()),
            outcome => outcome.or_errno(),
        }
    }

    pub(crate) fn open_dir(&self, path: &[u8]) -> Result<OwnedFd> {
        self.open_beneath(path, OFlags::RDONLY | OFlags::DIRECTORY)
    }

    /// All the entries of a folder, concealed or not, in no order.
    pub(crate) fn list(&self, path: &[u8]) -> Result<Vec<DirEntry>> {
        let mut stream = fs::Dir::new(self.open_dir(path)?).or_errno()?;
        let mut entries = Vec::new();
        while let Some(entry) = stream.read() {
            let entry = entry.or_errno()?;
            let name = entry.file_name().to_bytes();
            let mode = match entry.file_type() {
                _ if matches!(name, b"." | b"..") => continue,
                fs::FileType::Unknown => match self.stat(&path::join(path, name)) {
                    Err(Errno::ENOENT) => continue,
                    stat => stat?.mode,
                },
                known => widen(known.as_raw_mode()),
            };
            entries.push(DirEntry {
                name: name.to_vec(),
                ino: entry.ino(),
                file_type: FileType::from_mode(mode),
            });
        }
        Ok(entries)
    }
}

impl fmt::Debug for HostDir {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("HostDir").field(&self.0.path).finish()
    }
}

/// Opens one name, following no link.
fn open_entry(dir: &Dir, name: &[u8], flags: OFlags) -> Result<OwnedFd> {
    let name = OsStr::from_bytes(name);
    if cfg!(target_os = "linux") && flags == SEARCH_ONLY {
        return dir.open_dir_nofollow(name).or_errno().map(OwnedFd::from);
    }
    let mut options = OpenOptions::new();
    options.read(!flags.contains(OFlags::WRONLY)).write(flags.intersects(OFlags::WRONLY | OFlags::RDWR));
    options.follow(FollowSymlinks::No).custom_flags((flags - OFlags::ACCMODE).bits() as i32);
    dir.open_with(name, &options).or_errno().map(OwnedFd::from)
}

#[cfg(target_os = "linux")]
fn open_in_one_call(top: BorrowedFd, path: &[u8], flags: OFlags) -> Result<OwnedFd> {
    let resolve = fs::ResolveFlags::BENEATH | fs::ResolveFlags::NO_SYMLINKS;
    rustix::io::retry_on_intr(|| fs::openat2(top, path, flags | OFlags::CLOEXEC, Mode::empty(), resolve))
        .or_errno()
}

#[cfg(not(target_os = "linux"))]
fn open_in_one_call(_: BorrowedFd, _: &[u8], _: OFlags) -> Result<OwnedFd> {
    Err(Errno::ENOSYS)
}

/// Sets the mode of what this process may not open, following no link.
#[cfg(target_os = "linux")]
pub(super) fn force_mode(parent: BorrowedFd, name: &[u8], mode: Mode) -> Result<()> {
    let flags = OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let handle = fs::openat(parent, name, flags, Mode::empty()).or_errno()?;
    if stat_of(&handle)?.file_type() == FileType::Symlink {
        return Err(Errno::ELOOP);
    }
    set_mode_of_handle(handle.as_fd(), mode)
}

#[cfg(not(target_os = "linux"))]
pub(super) fn force_mode(parent: BorrowedFd, name: &[u8], mode: Mode) -> Result<()> {
    fs::chmodat(parent, name, mode, AtFlags::SYMLINK_NOFOLLOW).or_errno()
}

/// A path descriptor needs no permission, but only procfs can act on one.
#[cfg(target_os = "linux")]
fn set_mode_of_handle(handle: BorrowedFd, mode: Mode) -> Result<()> {
    use std::os::fd::AsRawFd;
    fs::chmod(format!("/proc/self/fd/{}", handle.as_raw_fd()), mode).or_errno()
}

#[cfg(not(target_os = "linux"))]
fn set_mode_of_handle(handle: BorrowedFd, mode: Mode) -> Result<()> {
    fs::fchmod(handle, mode).or_errno()
}

/// The host's modes are 16 bits wide on some systems.
fn widen(mode: impl Into<u32>) -> u32 {
    mode.into()
}

/// Set-id bits are never written.
pub(super) fn host_mode(mode: u32) -> Mode {
    Mode::from_raw_mode((mode & 0o7777 & !(SET_UID | SET_GID)) as fs::RawMode)
}

pub(super) fn host_times(atime: Timestamp, mtime: Timestamp) -> fs::Timestamps {
    let convert = |time| match time {
        Timestamp::NOW => fs::Timespec { tv_sec: 0, tv_nsec: fs::UTIME_NOW },
        Timestamp::OMIT => fs::Timespec { tv_sec: 0, tv_nsec: fs::UTIME_OMIT },
        Timestamp { seconds, nanos } => fs::Timespec { tv_sec: seconds, tv_nsec: nanos as _ },
    };
    fs::Timestamps { last_access: convert(atime), last_modification: convert(mtime) }
}

pub(super) fn stat_of(fd: impl AsFd) -> Result<Stat> {
    fs::fstat(fd).or_errno().map(convert)
}

/// Whether it describes a file of an `ro` or `rw` mount.
pub(crate) fn is_on_host(stat: &Stat) -> bool {
    stat.dev & HOST_DEV_BIT != 0
}

/// The host's owners are left out. A mount shows its own.
#[allow(clippy::unnecessary_cast, reason = "the fields' types differ between platforms")]
pub(super) fn convert(stat: fs::Stat) -> Stat {
    Stat {
        dev: stat.st_dev as u64 | HOST_DEV_BIT,
        ino: stat.st_ino as u64,
        rdev: stat.st_rdev as u64,
        size: stat.st_size as u64,
        blocks: stat.st_blocks as u64,
        mode: widen(stat.st_mode),
        nlink: stat.st_nlink as u32,
        uid: 0,
        gid: 0,
        atime: Timestamp { seconds: stat.st_atime as i64, nanos: stat.st_atime_nsec as i64 },
        mtime: Timestamp { seconds: stat.st_mtime as i64, nanos: stat.st_mtime_nsec as i64 },
        ctime: Timestamp { seconds: stat.st_ctime as i64, nanos: stat.st_ctime_nsec as i64 },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_link_is_followed_with_or_without_openat2() {
        let temp = tempfile::tempdir().unwrap();
        std::fs::create_dir_all(temp.path().join("a/b")).unwrap();
        std::fs::write(temp.path().join("a/b/file"), "x").unwrap();
        std::os::unix::fs::symlink("a", temp.path().join("to-dir")).unwrap();
        std::os::unix::fs::symlink("file", temp.path().join("a/b/to-file")).unwrap();

        let usual = HostDir::open(temp.path()).unwrap();
        let inner = Arc::into_inner(HostDir::open(temp.path()).unwrap().0).unwrap();
        let stepwise = HostDir(Arc::new(Inner { has_openat2: false, ..inner }), Shown::default());
        for dir in [usual, stepwise] {
            assert_eq!(dir.open_file(b"a/b/file", OFlags::RDONLY).unwrap().1.size, 1);
            assert_eq!(dir.stat(b"a/b/to-file").unwrap().file_type(), FileType::Symlink);
            assert_eq!(dir.stat(b"a/missing/file"), Err(Errno::ENOENT));
            for path in [&b"to-dir/b/file"[..], b"a/b/to-file"] {
                let errno = dir.open_file(path, OFlags::RDONLY).unwrap_err();
                assert!(matches!(errno, Errno::ELOOP | Errno::ENOTDIR), "{errno:?}");
            }
        }
    }
}
