//! A sandbox's files, from the host.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use wentle_abi::fs::{FileType, OpenFlags, Stat};
use wentle_abi::{Credentials, Errno};
use wentle_kernel::{Kernel, yield_now};
use wentle_vfs::{File, Lookup, Node, Opened, UserVfs, Xattrs};

use crate::error::io_error;
use crate::{Error, FileReader, FileWriter, Result, User};

/// The largest file that is read whole. A guest can make a sparse file of any size for nothing.
const MAX_READ: u64 = 1 << 30;

/// How many entries of a directory are fetched at once.
const BATCH: usize = 1024;

type Outcome<T> = Result<T, Errno>;

/// Reads and changes a sandbox's files, under its disk limit and with the permissions of its user, or [of another](Self::as_user).
///
/// The names follow `tokio::fs`. A failure is [`Error::File`].
///
/// # Cancel safety
/// An operation whose future is dropped has either happened or not, except [`Self::remove_dir_all`], which may
/// stop part of the way through.
#[derive(Clone)]
pub struct Files {
    kernel: Arc<Kernel>,
    base: PathBuf,
    credentials: Credentials,
}

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileKind {
    /// A regular file.
    File,
    /// A directory.
    Directory,
    /// A symbolic link.
    Symlink,
    /// A device or a named pipe.
    Other,
}

impl FileKind {
    /// One of `file`, `directory`, `symlink` and `other`.
    pub fn name(self) -> &'static str {
        match self {
            Self::File => "file",
            Self::Directory => "directory",
            Self::Symlink => "symlink",
            Self::Other => "other",
        }
    }

    pub(crate) fn new(file_type: FileType) -> Self {
        match file_type {
            FileType::Regular => Self::File,
            FileType::Directory => Self::Directory,
            FileType::Symlink => Self::Symlink,
            _ => Self::Other,
        }
    }
}

/// What `stat` says of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Metadata {
    /// What it is.
    pub kind: FileKind,
    /// Its length in bytes.
    pub len: u64,
    /// Its permission bits.
    pub mode: u32,
    /// Its owner, such as 1000 for `user` or 0 for root.
    pub uid: u32,
    /// Its group.
    pub gid: u32,
    /// How many names it has.
    pub links: u32,
    /// When it was last written.
    pub modified: SystemTime,
    /// Whether it has any [extended attributes](Files::extended_attributes).
    pub has_extended_attributes: bool,
}

/// The values of a file's extended attributes, by their names.
pub type ExtendedAttributes = BTreeMap<OsString, Vec<u8>>;

/// A name in a directory.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DirEntry {
    /// The name alone.
    pub name: OsString,
    /// What it names, without following a link.
    pub metadata: Metadata,
}

impl Files {
    pub(crate) fn new(kernel: Arc<Kernel>, base: PathBuf, credentials: Credentials) -> Self {
        Self { kernel, base, credentials }
    }

    /// The same files with the permissions of `user`, who owns what is created.
    #[must_use]
    pub fn as_user(&self, user: User) -> Self {
        Self { credentials: user.credentials(), ..self.clone() }
    }

    /// Whether it has root's permissions, or those of a regular user.
    pub fn user(&self) -> User {
        if self.credentials.is_root() { User::Root } else { User::Regular }
    }

    /// Reads a whole file, of at most 1 GiB.
    pub async fn read(&self, path: impl AsRef<Path>) -> Result<Vec<u8>> {
        self.at(path, |vfs, path| {
            let file = open(vfs, path, OpenFlags::READ)?;
            let len = Some(file.stat()?.size).filter(|len| *len <= MAX_READ).ok_or(Errno::EFBIG)?;
            let (mut bytes, mut done) = (vec![0; len as usize], 0);
            while let count @ 1.. = file.read_at(&mut bytes[done..], done as u64)? {
                done += count;
            }
            bytes.truncate(done);
            Ok(bytes)
        })
        .await
    }

    /// Replaces a file's contents, creating it if it is missing. If they do not fit, the old ones stay.
    pub async fn write(&self, path: impl AsRef<Path>, contents: impl Into<Vec<u8>>) -> Result<()> {
        let contents = contents.into();
        self.at(path, move |vfs, path| replace(vfs, path, &contents)).await
    }

    /// Opens a file to be read as a stream.
    pub async fn open(&self, path: impl AsRef<Path>) -> Result<FileReader> {
        Ok(FileReader::new(
            self.kernel.clone(),
            self.at(path, |vfs, path| open(vfs, path, OpenFlags::READ)).await?,
        ))
    }

    /// Empties or creates a file to be written as a stream.
    pub async fn create(&self, path: impl AsRef<Path>) -> Result<FileWriter> {
        Ok(FileWriter::new(self.kernel.clone(), self.at(path, |vfs, path| open(vfs, path, REPLACE)).await?))
    }

    /// Lists a directory in byte order, without `.` and `..`.
    pub async fn read_dir(&self, path: impl AsRef<Path>) -> Result<Vec<DirEntry>> {
        self.at(path, |vfs, path| {
            let flags = OpenFlags::READ | OpenFlags::DIRECTORY;
            let Opened::Dir(dir) = vfs.open(&vfs.root(), path, flags, 0)? else { return Err(Errno::ENOTDIR) };
            let (mut entries, mut after) = (Vec::new(), None);
            loop {
                let batch = vfs.read_dir(&dir, after.as_deref(), BATCH)?;
                let Some(last) = batch.last() else { return Ok(entries) };
                after = Some(last.name.clone());
                for entry in batch {
                    match node(vfs, &dir, &entry.name, false).and_then(|node| metadata(vfs, &node)) {
                        // It has been removed since it was listed.
                        Err(Errno::ENOENT) => {}
                        metadata => entries
                            .push(DirEntry { name: OsString::from_vec(entry.name), metadata: metadata? }),
                    }
                }
            }
        })
        .await
    }

    /// Describes a file, following a symbolic link.
    pub async fn metadata(&self, path: impl AsRef<Path>) -> Result<Metadata> {
        self.at(path, |vfs, path| metadata(vfs, &node(vfs, &vfs.root(), path, true)?)).await
    }

    /// Describes a file, or a symbolic link itself.
    pub async fn symlink_metadata(&self, path: impl AsRef<Path>) -> Result<Metadata> {
        self.at(path, |vfs, path| metadata(vfs, &node(vfs, &vfs.root(), path, false)?)).await
    }

    /// Sets a file's permission bits.
    pub async fn set_mode(&self, path: impl AsRef<Path>, mode: u32) -> Result<()> {
        self.at(path, move |vfs, path| vfs.chmod(&node(vfs, &vfs.root(), path, true)?, mode & 0o7777)).await
    }

    /// Reads a file's extended attributes. A file in a mount has none.
    pub async fn extended_attributes(&self, path: impl AsRef<Path>) -> Result<ExtendedAttributes> {
        let xattrs = self.at(path, |vfs, path| vfs.xattrs(&node(vfs, &vfs.root(), path, true)?)).await?;
        Ok(xattrs.iter().map(|(name, value)| (OsString::from_vec(name.into()), value.into())).collect())
    }

    /// Replaces all the extended attributes of a file or a directory that is not in a mount. Each name starts with
    /// `user.`, and the names and values may take 4 KiB together.
    pub async fn set_extended_attributes(
        &self,
        path: impl AsRef<Path>,
        attributes: ExtendedAttributes,
    ) -> Result<()> {
        self.at(path, move |vfs, path| {
            vfs.change_xattrs(&node(vfs, &vfs.root(), path, true)?, |xattrs| {
                *xattrs = Xattrs::default();
                attributes.iter().try_for_each(|(name, value)| xattrs.insert(name.as_bytes(), value))
            })
        })
        .await
    }

    /// Makes a directory, and those above it that are missing. It may exist already.
    pub async fn create_dir_all(&self, path: impl AsRef<Path>) -> Result<()> {
        self.at(path, |vfs, path| {
            let mut dir = vfs.root();
            for name in path.split(|byte| *byte == b'/').filter(|name| !name.is_empty()) {
                if let Err(Errno::ENOENT) = node(vfs, &dir, name, true) {
                    vfs.mkdir(&dir, name, 0o755)
                        .or_else(|errno| if errno == Errno::EEXIST { Ok(()) } else { Err(errno) })?;
                }
                dir = node(vfs, &dir, name, true)?;
            }
            if vfs.stat(&dir)?.file_type() == FileType::Directory { Ok(()) } else { Err(Errno::EEXIST) }
        })
        .await
    }

    /// Makes `link` a symbolic link to `target`.
    pub async fn symlink(&self, target: impl AsRef<Path>, link: impl AsRef<Path>) -> Result<()> {
        let target = target.as_ref().as_os_str().as_bytes().to_vec();
        self.at(link, move |vfs, link| vfs.symlink(&target, &vfs.root(), link)).await
    }

    /// Reads a symbolic link's target.
    pub async fn read_link(&self, path: impl AsRef<Path>) -> Result<PathBuf> {
        let target = self.at(path, |vfs, path| vfs.read_link(&node(vfs, &vfs.root(), path, false)?)).await?;
        Ok(OsString::from_vec(target).into())
    }

    /// Moves a file or a directory, replacing what is at `to`. Both must be on one mount.
    pub async fn rename(&self, from: impl AsRef<Path>, to: impl AsRef<Path>) -> Result<()> {
        let to = self.absolute(to.as_ref())?;
        self.at(from, move |vfs, from| vfs.rename(&vfs.root(), from, &vfs.root(), &to)).await
    }

    /// Waits until the names in a directory of a read-write mount are on the host's disk.
    pub async fn sync_dir(&self, path: impl AsRef<Path>) -> Result<()> {
        self.at(path, |vfs, path| node(vfs, &vfs.root(), path, true)?.sync_dir()).await
    }

    /// Removes a file or a symbolic link.
    pub async fn remove_file(&self, path: impl AsRef<Path>) -> Result<()> {
        self.at(path, |vfs, path| vfs.unlink(&vfs.root(), path)).await
    }

    /// Removes an empty directory.
    pub async fn remove_dir(&self, path: impl AsRef<Path>) -> Result<()> {
        self.at(path, |vfs, path| vfs.rmdir(&vfs.root(), path)).await
    }

    /// Removes a directory and all that is in it. Symbolic links are removed, not followed.
    pub async fn remove_dir_all(&self, path: impl AsRef<Path>) -> Result<()> {
        let (path, kernel) = (path.as_ref(), self.kernel.clone());
        let (absolute, user) = (self.absolute(path)?, self.credentials);
        self.kernel
            .spawn(async move { remove_tree(kernel.vfs().as_user(user), absolute).await })
            .await
            .map_err(failure(path))
    }

    fn absolute(&self, path: &Path) -> Result<Vec<u8>> {
        match path.as_os_str().as_bytes() {
            [] => Err(Errno::ENOENT),
            bytes if bytes.contains(&0) => Err(Errno::EINVAL),
            _ => Ok(self.base.join(path).into_os_string().into_vec()),
        }
        .map_err(failure(path))
    }

    /// Runs an operation on the sandbox's share of the threads, since a mount may be slow.
    async fn at<T: Send + 'static>(
        &self,
        path: impl AsRef<Path>,
        operation: impl FnOnce(UserVfs, &[u8]) -> Outcome<T> + Send + 'static,
    ) -> Result<T> {
        let (kernel, user, absolute) = (self.kernel.clone(), self.credentials, self.absolute(path.as_ref())?);
        self.kernel
            .spawn(async move { operation(kernel.vfs().as_user(user), &absolute) })
            .await
            .map_err(failure(path.as_ref()))
    }
}

impl fmt::Debug for Files {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Files").field("base", &self.base).finish_non_exhaustive()
    }
}

const REPLACE: OpenFlags = OpenFlags::WRITE.union(OpenFlags::CREATE).union(OpenFlags::TRUNCATE);

fn failure(path: &Path) -> impl Fn(Errno) -> Error {
    move |errno| Error::File { path: path.into(), cause: io_error(errno) }
}

fn node(vfs: UserVfs, at: &Node, path: &[u8], follow: bool) -> Outcome<Node> {
    match vfs.lookup(at, path, follow)? {
        Lookup::Node(node) => Ok(node),
        Lookup::Descriptor(_) => Err(Errno::ENOENT),
    }
}

/// Only regular files: a device or a named pipe might never end.
fn open(vfs: UserVfs, path: &[u8], flags: OpenFlags) -> Outcome<File> {
    match vfs.open(&vfs.root(), path, flags, 0o644)? {
        Opened::File(file) => Ok(file),
        Opened::Dir(_) => Err(Errno::EISDIR),
        _ => Err(Errno::EINVAL),
    }
}

pub(crate) fn append_all(file: &File, mut bytes: &[u8]) -> Outcome<()> {
    while !bytes.is_empty() {
        bytes = &bytes[file.append(bytes)?.0..];
    }
    Ok(())
}

/// Writes what lies past the old end first, since only that can find the disk full.
fn replace(vfs: UserVfs, path: &[u8], contents: &[u8]) -> Outcome<()> {
    let old_len =
        node(vfs, &vfs.root(), path, true).and_then(|node| vfs.stat(&node)).map_or(0, |stat| stat.size);
    if old_len == 0 || old_len >= contents.len() as u64 {
        return append_all(&open(vfs, path, REPLACE)?, contents);
    }
    let (file, (within, past)) = (open(vfs, path, OpenFlags::WRITE)?, contents.split_at(old_len as usize));
    write_all_at(&file, past, old_len).inspect_err(|_| _ = file.set_len(old_len))?;
    write_all_at(&file, within, 0)?;
    file.set_len(contents.len() as u64)
}

fn write_all_at(file: &File, bytes: &[u8], offset: u64) -> Outcome<()> {
    let mut done = 0;
    while done < bytes.len() {
        done += file.write_at(&bytes[done..], offset + done as u64)?;
    }
    Ok(())
}

/// A directory that is being emptied.
struct Level {
    dir: Node,
    name: Vec<u8>,
    entries: Vec<Vec<u8>>,
}

/// Keeps its own stack, since a guest can nest directories deeper than the host can recurse.
async fn remove_tree(vfs: UserVfs<'_>, path: Vec<u8>) -> Outcome<()> {
    let mut levels = vec![Level { dir: vfs.root(), name: Vec::new(), entries: vec![path] }];
    while let Some(level) = levels.last_mut() {
        match level.entries.pop().map(|name| (node(vfs, &level.dir, &name, false), name)) {
            Some((Ok(dir), name)) if dir.file_type() == FileType::Directory => {
                levels.push(Level { dir, name, entries: Vec::new() });
            }
            Some((Ok(_), name)) => vfs.unlink(&level.dir, &name)?,
            Some((Err(errno), _)) => {
                let (Errno::ENAMETOOLONG, [_, top, .., parent, level]) = (errno, &levels[..]) else {
                    return Err(errno);
                };
                // What this directory holds is out of a mount's reach, until it is nearer to the top.
                let name = format!("{:x}", RandomState::new().hash_one(&level.name));
                vfs.rename(&parent.dir, &level.name, &top.dir, name.as_bytes())?;
                levels.pop();
            }
            None => {
                let [.., parent, level] = &mut levels[..] else { break };
                level.entries =
                    vfs.read_dir(&level.dir, None, BATCH)?.into_iter().map(|entry| entry.name).collect();
                if level.entries.is_empty() {
                    vfs.rmdir(&parent.dir, &level.name)?;
                    levels.pop();
                }
                yield_now().await;
            }
        }
    }
    Ok(())
}

fn metadata(vfs: UserVfs, node: &Node) -> Outcome<Metadata> {
    let (stat, has_extended_attributes) = (vfs.stat(node)?, node.has_xattrs());
    let kind = FileKind::new(stat.file_type());
    let (seconds, nanos) = (Duration::from_secs(stat.mtime.seconds.unsigned_abs()), stat.mtime.nanos as u64);
    let whole = if stat.mtime.seconds < 0 {
        UNIX_EPOCH.checked_sub(seconds)
    } else {
        UNIX_EPOCH.checked_add(seconds)
    };
    let modified =
        whole.and_then(|whole| whole.checked_add(Duration::from_nanos(nanos))).unwrap_or(UNIX_EPOCH);
    let Stat { size: len, uid, gid, nlink: links, .. } = stat;
    Ok(Metadata { kind, len, mode: stat.permissions(), uid, gid, links, modified, has_extended_attributes })
}
