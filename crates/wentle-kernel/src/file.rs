//! Open files: what descriptors share, and the objects behind them.

use std::io::SeekFrom;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;
use wentle_abi::Errno;
use wentle_abi::fs::{FileType, OpenFlags, Stat, USER_ID};
use wentle_vfs::{Device, File, Node, Vfs};

use crate::directory::Directory;
use crate::limits::Charge;
use crate::pipe::{self, Pipe, PipeReader, PipeWriter};
use crate::temporary::Removal;
use crate::tty::Slave;
use crate::{Process, Result};

/// What an open file costs the host, roughly and generously.
pub(crate) const OPEN_FILE_BYTES: u64 = 512;

/// The flags that an open file remembers.
const KEPT: OpenFlags = OpenFlags::READ.union(OpenFlags::WRITE).union(CHANGEABLE);
const CHANGEABLE: OpenFlags = OpenFlags::APPEND.union(OpenFlags::NONBLOCK);

/// An object as one `open` sees it. Copies of a descriptor share it, and so its offset and flags.
pub struct OpenFile {
    pub(crate) object: Object,
    flags: AtomicU32,
    _removal: Option<Removal>,
    _charge: Option<Charge>,
}

pub(crate) enum Object {
    File { file: File, offset: Mutex<u64> },
    Directory(Directory),
    Pipe { reader: Option<PipeReader>, writer: Option<PipeWriter>, name: Option<Node> },
    Terminal(Slave),
    Device(Device, Option<Node>),
}

/// What the host connects one of a new process's standard descriptors to.
pub struct Endpoint(pub(crate) Object);

impl Endpoint {
    /// `/dev/null`.
    pub fn null() -> Self {
        Self(Object::Device(Device::Null, None))
    }

    /// Another endpoint on the same pipe or terminal.
    #[must_use]
    pub fn duplicate(&self) -> Self {
        self.0.reopen(self.access()).map_or_else(Self::null, Self)
    }

    fn access(&self) -> OpenFlags {
        match &self.0 {
            Object::Pipe { reader: Some(_), .. } => OpenFlags::READ,
            Object::Pipe { .. } => OpenFlags::WRITE,
            _ => OpenFlags::READ | OpenFlags::WRITE,
        }
    }

    pub(crate) fn open(self) -> Arc<OpenFile> {
        let flags = AtomicU32::new(self.access().bits());
        Arc::new(OpenFile { object: self.0, flags, _removal: None, _charge: None })
    }
}

impl Object {
    pub fn regular(file: File) -> Self {
        Self::File { file, offset: Mutex::new(0) }
    }

    pub fn pipe(pipe: &Arc<Pipe>, flags: OpenFlags, name: Option<Node>) -> Self {
        let reader = flags.contains(OpenFlags::READ).then(|| pipe.reader());
        let writer = flags.contains(OpenFlags::WRITE).then(|| pipe.writer());
        Self::Pipe { reader, writer, name }
    }

    pub fn as_pipe(&self) -> Option<&Arc<Pipe>> {
        match self {
            Self::Pipe { reader: Some(PipeReader(pipe)), .. } => Some(pipe),
            Self::Pipe { writer: Some(PipeWriter(pipe)), .. } => Some(pipe),
            _ => None,
        }
    }

    /// Opens a pipe, terminal or device afresh, as `/dev/fd/N` does. Other objects are the file system's.
    pub fn reopen(&self, flags: OpenFlags) -> Option<Self> {
        match self {
            Self::Pipe { name, .. } => Some(Self::pipe(self.as_pipe()?, flags, name.clone())),
            Self::Terminal(slave) => Some(Self::Terminal(slave.tty().open())),
            Self::Device(device, node) => Some(Self::Device(*device, node.clone())),
            Self::File { .. } | Self::Directory(_) => None,
        }
    }

    /// Its place in the file system, if it has one.
    pub fn node(&self) -> Option<Node> {
        match self {
            Self::File { file, .. } => Some(file.node()),
            Self::Directory(directory) => Some(directory.node.clone()),
            Self::Pipe { name: node, .. } | Self::Device(_, node) => node.clone(),
            Self::Terminal(_) => None,
        }
    }
}

impl OpenFile {
    pub(crate) fn new(
        object: Object,
        flags: OpenFlags,
        removal: Option<Removal>,
        charge: Charge,
    ) -> Arc<Self> {
        let flags = AtomicU32::new((flags & KEPT).bits());
        Arc::new(Self { object, flags, _removal: removal, _charge: Some(charge) })
    }

    /// Its access mode, `APPEND` and `NONBLOCK`.
    pub fn flags(&self) -> OpenFlags {
        OpenFlags::from_bits_retain(self.flags.load(Relaxed))
    }

    /// Sets `APPEND` and `NONBLOCK` as in `flags`.
    pub fn set_flags(&self, flags: OpenFlags) {
        self.flags.store(((self.flags() - CHANGEABLE) | (flags & CHANGEABLE)).bits(), Relaxed);
    }

    /// What kind of object it is.
    pub fn file_type(&self) -> FileType {
        match self.object {
            Object::File { .. } => FileType::Regular,
            Object::Directory(_) => FileType::Directory,
            Object::Pipe { .. } => FileType::Fifo,
            Object::Terminal(_) | Object::Device(..) => FileType::CharDevice,
        }
    }

    /// Whether it is a terminal.
    pub fn is_terminal(&self) -> bool {
        matches!(self.object, Object::Terminal(_))
    }

    /// Moves the offset and returns it.
    pub fn seek(&self, to: SeekFrom) -> Result<u64> {
        let (file, offset) = match &self.object {
            Object::File { file, offset } => (file, offset),
            Object::Device(..) => return Ok(0),
            Object::Directory(_) => return Err(Errno::EBADF),
            Object::Pipe { .. } | Object::Terminal(_) => return Err(Errno::ESPIPE),
        };
        let mut offset = offset.lock();
        let target = match to {
            SeekFrom::Start(target) => Some(target),
            SeekFrom::Current(step) => offset.checked_add_signed(step),
            SeekFrom::End(step) => file.stat()?.size.checked_add_signed(step),
        };
        *offset = target.filter(|target| i64::try_from(*target).is_ok()).ok_or(Errno::EINVAL)?;
        Ok(*offset)
    }

    /// Truncates or extends a regular file.
    pub fn set_len(&self, len: u64) -> Result<()> {
        match &self.object {
            Object::File { file, .. } if self.flags().contains(OpenFlags::WRITE) => file.set_len(len),
            _ => Err(Errno::EINVAL),
        }
    }

    /// Flushes a file of a host mount to its disk.
    pub fn sync(&self) -> Result<()> {
        match &self.object {
            Object::File { file, .. } => file.sync(),
            Object::Directory(_) => Ok(()),
            _ => Err(Errno::EINVAL),
        }
    }

    pub(crate) fn stat(&self, vfs: &Vfs) -> Result<Stat> {
        // Device numbers of their own keep these from looking like the same file as any other.
        const PIPES: u64 = u32::MAX as u64;
        const TERMINALS: u64 = PIPES - 1;
        const DEVICES: u64 = PIPES - 2;
        let nameless = |dev, ino, permissions: u32, rdev| {
            let mode = self.file_type() as u32 | permissions;
            Ok(Stat { dev, ino, rdev, mode, nlink: 1, uid: USER_ID, gid: USER_ID, ..Stat::default() })
        };
        match &self.object {
            Object::File { file, .. } => file.stat(),
            Object::Terminal(slave) => {
                let number = u64::from(slave.tty().number);
                nameless(TERMINALS, number + 1, 0o620, 136 << 8 | number & 0xff)
            }
            object => match (object.node(), object.as_pipe()) {
                (Some(node), _) => vfs.stat(&node),
                (None, Some(pipe)) => nameless(PIPES, pipe.inode, 0o600, 0),
                (None, None) => nameless(DEVICES, 1, 0o666, 1 << 8 | 3),
            },
        }
    }
}

impl Process {
    pub(crate) fn new_file(&self, object: Object, flags: OpenFlags) -> Result<Arc<OpenFile>> {
        let extra = if matches!(object, Object::Directory(_)) { Directory::BYTES } else { 0 };
        Ok(OpenFile::new(object, flags, None, self.charge(OPEN_FILE_BYTES + extra)?))
    }

    pub(crate) fn new_pipe(&self) -> Result<Arc<Pipe>> {
        Ok(Pipe::new(self.kernel.next_inode(), false, Some(self.charge(pipe::CAPACITY as u64)?)))
    }
}
