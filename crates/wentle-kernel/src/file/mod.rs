//! Open files: what copies of a descriptor share.
//!
//! [`OpenFile`] holds the flags and makes the checks that all files have in common. The rest is a [`FileKind`], with
//! one module for each; a socket's is in `socket`. A call that only one kind has, such as `tcgetattr`, finds it with [`OpenFile::downcast`].

pub(crate) mod device;
pub(crate) mod directory;
pub(crate) mod endpoint;
pub(crate) mod multiplexer;
pub(crate) mod pipe;
pub(crate) mod regular;
pub(crate) mod terminal;

use std::any::Any;
use std::io::SeekFrom;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};
use std::task::Poll;

use wentle_abi::Errno;
use wentle_abi::fs::{FileType, OpenFlags, Stat};
use wentle_vfs::{Node, Vfs};

use crate::Result;
use crate::caller::Caller;
use crate::limits::Charge;
use crate::lock::{FileId, Holder};
use crate::scheduler::Timer;
use crate::wait::{Readiness, Sleep, Waiter};

/// What an open file costs the host, roughly and generously.
pub(crate) const OPEN_FILE_BYTES: u64 = 512;

/// The flags that an open file remembers.
const KEPT: OpenFlags = OpenFlags::READ.union(OpenFlags::WRITE).union(CHANGEABLE);
const CHANGEABLE: OpenFlags = OpenFlags::APPEND.union(OpenFlags::NONBLOCK);

/// One kind of open file.
///
/// No method sleeps. One that cannot proceed adds the waiter to a wait list and returns `Pending`.
pub(crate) trait FileKind: Any + Send + Sync {
    fn file_type(&self) -> FileType;

    fn stat(&self, vfs: &Vfs) -> Result<Stat>;

    /// The target of its link in `/dev/fd`.
    fn link_target(&self, vfs: &Vfs) -> Result<Vec<u8>>;

    fn read(&self, buffer: &mut [u8], read: &mut Read, waiter: Waiter) -> Poll<Result<usize>>;

    /// `bytes` is not empty.
    fn write(&self, bytes: &[u8], write: &Write, waiter: Waiter) -> Poll<Result<usize>>;

    fn poll_readable(&self, _: Waiter) -> Poll<Result<Readiness>> {
        Poll::Ready(Ok(Readiness::default()))
    }

    fn poll_writable(&self, _: Waiter) -> Poll<Result<Readiness>> {
        Poll::Ready(Ok(Readiness::default()))
    }

    /// Whether it has no offset, and a read takes what there is and does not go back for more.
    fn is_stream(&self) -> bool {
        false
    }

    /// Whether the host is at its other end.
    fn reaches_host(&self) -> bool {
        false
    }

    /// Whether the host does the work that a read or a write waits for.
    fn is_served_by_host(&self) -> bool {
        false
    }

    /// Whether a wait on it is a server's, for its next client.
    fn is_listening(&self) -> bool {
        false
    }

    /// Its place in the file system, if it has one.
    fn node(&self) -> Option<Node> {
        None
    }

    /// Opens it afresh, as `/dev/fd/N` does. `None` leaves that to the file system.
    fn reopen(&self, _: OpenFlags) -> Option<Box<dyn FileKind>> {
        None
    }

    fn seek(&self, _: SeekFrom) -> Result<u64> {
        Err(Errno::ESPIPE)
    }

    fn set_len(&self, _: u64) -> Result<()> {
        Err(Errno::EINVAL)
    }

    fn sync(&self) -> Result<()> {
        Err(Errno::EINVAL)
    }

    /// The most that it makes the host hold beyond [`OPEN_FILE_BYTES`], and does not charge for itself.
    fn extra_bytes(&self) -> u64 {
        0
    }
}

impl dyn FileKind {
    pub fn downcast<K: FileKind>(&self) -> Option<&K> {
        (self as &dyn Any).downcast_ref()
    }

    pub fn id(&self, vfs: &Vfs) -> Result<FileId> {
        self.stat(vfs).map(|stat| (stat.dev, stat.ino))
    }
}

/// One read, which may take several attempts.
pub(crate) struct Read<'a> {
    pub caller: &'a (dyn Caller + Sync),
    /// A position to use instead of the offset. Never set for a stream.
    pub at: Option<u64>,
    /// Nothing past this byte may be consumed.
    pub delimiter: Option<u8>,
    /// For a kind whose reads time out: the timer, and how much input there was when it was armed.
    pub timer: Option<(Timer, usize)>,
}

impl<'a> Read<'a> {
    pub fn new(caller: &'a (dyn Caller + Sync)) -> Self {
        Self { caller, at: None, delimiter: None, timer: None }
    }

    /// How many of `bytes` it takes.
    fn len_to_delimiter(&self, bytes: &[u8]) -> usize {
        self.delimiter
            .and_then(|delimiter| memchr::memchr(delimiter, bytes))
            .map_or(bytes.len(), |end| end + 1)
    }
}

/// One attempt to write.
pub(crate) struct Write<'a> {
    pub caller: &'a dyn Caller,
    /// A position to use instead of the offset. Never set for a stream.
    pub at: Option<u64>,
    pub append: bool,
}

/// The device numbers of files that are in no file system, which keep them from looking like any other file.
#[derive(Clone, Copy)]
#[repr(u32)]
pub(crate) enum AnonymousDevice {
    Sockets = u32::MAX - 4,
    Processes,
    Devices,
    Terminals,
    Pipes,
}

impl AnonymousDevice {
    /// The owner is root.
    pub fn stat(self, ino: u64, file_type: FileType, permissions: u32, rdev: u64) -> Stat {
        let (dev, mode) = (self as u64, file_type as u32 | permissions);
        Stat { dev, ino, rdev, mode, nlink: 1, ..Stat::default() }
    }
}

/// The link target of a file whose path is not known.
fn inode_link_target(vfs: &Vfs, node: &Node) -> Result<Vec<u8>> {
    Ok(format!("file:[{}]", vfs.stat(node)?.ino).into())
}

/// A file as one `open` sees it. Copies of a descriptor share it, and so its offset and flags.
pub struct OpenFile {
    /// Its locks go before it closes, while its inode's number is still its own.
    pub(crate) locks: OnceLock<Holder>,
    pub(crate) kind: Box<dyn FileKind>,
    flags: AtomicU32,
    /// `None` if the host opened it.
    _charge: Option<Charge>,
}

impl OpenFile {
    pub(crate) fn new(kind: Box<dyn FileKind>, flags: OpenFlags, charge: Option<Charge>) -> Arc<Self> {
        let flags = AtomicU32::new((flags & KEPT).bits());
        Arc::new(Self { locks: OnceLock::new(), kind, flags, _charge: charge })
    }

    pub(crate) fn downcast<K: FileKind>(&self) -> Option<&K> {
        self.kind.downcast()
    }

    /// Its access mode, `APPEND` and `NONBLOCK`.
    pub fn flags(&self) -> OpenFlags {
        OpenFlags::from_bits_retain(self.flags.load(Relaxed))
    }

    /// Sets `APPEND` and `NONBLOCK` as in `flags`.
    pub fn set_flags(&self, flags: OpenFlags) {
        self.flags.store(((self.flags() - CHANGEABLE) | (flags & CHANGEABLE)).bits(), Relaxed);
    }

    /// Its type, as `stat` reports it.
    pub fn file_type(&self) -> FileType {
        self.kind.file_type()
    }

    /// Whether it is like a pipe or a terminal, where a read takes what there is and does not go back for more.
    pub fn is_stream(&self) -> bool {
        self.kind.is_stream()
    }

    /// Moves the offset and returns it.
    pub fn seek(&self, to: SeekFrom) -> Result<u64> {
        self.kind.seek(to)
    }

    /// Truncates or extends a regular file.
    pub fn set_len(&self, len: u64) -> Result<()> {
        if self.flags().contains(OpenFlags::WRITE) { self.kind.set_len(len) } else { Err(Errno::EINVAL) }
    }

    /// Flushes a file of a host mount to its disk.
    pub fn sync(&self) -> Result<()> {
        self.kind.sync()
    }

    pub(crate) fn sleep_to_read(&self) -> Sleep {
        if self.kind.reaches_host() { Sleep::OnInput } else { self.sleep_to_write() }
    }

    pub(crate) fn sleep_to_write(&self) -> Sleep {
        if self.kind.reaches_host() || self.kind.is_served_by_host() { Sleep::Awake } else { Sleep::Asleep }
    }

    pub(crate) fn try_read(&self, buffer: &mut [u8], read: &mut Read, waiter: Waiter) -> Poll<Result<usize>> {
        // Reading a directory gives `EISDIR`, however it was opened.
        self.check(OpenFlags::READ, read.at)
            .map_err(|errno| if self.file_type() == FileType::Directory { Errno::EISDIR } else { errno })?;
        self.unless_nonblocking(self.kind.read(buffer, read, waiter))
    }

    pub(crate) fn try_write(
        &self,
        bytes: &[u8],
        at: Option<u64>,
        caller: &dyn Caller,
        waiter: Waiter,
    ) -> Poll<Result<usize>> {
        self.check(OpenFlags::WRITE, at)?;
        if bytes.is_empty() {
            return Poll::Ready(Ok(0));
        }
        let write = Write { caller, at, append: self.flags().contains(OpenFlags::APPEND) };
        self.unless_nonblocking(self.kind.write(bytes, &write, waiter))
    }

    fn check(&self, access: OpenFlags, at: Option<u64>) -> Result<()> {
        if at.is_some() && self.is_stream() {
            return Err(Errno::ESPIPE);
        }
        if self.flags().contains(access) { Ok(()) } else { Err(Errno::EBADF) }
    }

    fn unless_nonblocking<T>(&self, outcome: Poll<Result<T>>) -> Poll<Result<T>> {
        match outcome {
            Poll::Pending if self.flags().contains(OpenFlags::NONBLOCK) => Poll::Ready(Err(Errno::EAGAIN)),
            outcome => outcome,
        }
    }
}
