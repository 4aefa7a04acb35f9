//! Regular files.

use std::io::SeekFrom;
use std::task::Poll;

use parking_lot::Mutex;
use wentle_abi::fs::{FileType, Stat};
use wentle_abi::{Errno, Signal};
use wentle_vfs::{File, Node, Vfs};

use super::{FileKind, Read, Write, inode_link_target};
use crate::Result;
use crate::caller::Caller;
use crate::temporary::Removal;
use crate::wait::{Readiness, Waiter};

pub(crate) struct RegularFile {
    file: File,
    offset: Mutex<u64>,
    /// The directory and the path by which it was opened.
    name: Option<(Node, Box<[u8]>)>,
    _removal: Option<Removal>,
}

impl RegularFile {
    pub fn new(file: File, removal: Option<Removal>) -> Self {
        Self { file, offset: Mutex::new(0), name: None, _removal: removal }
    }

    pub fn named(file: File, at: Node, path: &[u8]) -> Self {
        Self { name: Some((at, path.into())), ..Self::new(file, None) }
    }

    /// Its path, unless it has been moved.
    fn path(&self, vfs: &Vfs) -> Option<Vec<u8>> {
        let (at, path) = self.name.as_ref()?;
        let (path, own) = (vfs.as_root().real_path(at, path).ok()?, self.file.stat().ok()?);
        if own.nlink == 0 {
            return Some([&path[..], b" (deleted)"].concat());
        }
        let there = vfs.as_root().lookup_stat(at, &path, false).ok()?.1?;
        ((there.dev, there.ino) == (own.dev, own.ino)).then_some(path)
    }
}

impl FileKind for RegularFile {
    fn file_type(&self) -> FileType {
        FileType::Regular
    }

    fn stat(&self, _: &Vfs) -> Result<Stat> {
        self.file.stat()
    }

    fn link_target(&self, vfs: &Vfs) -> Result<Vec<u8>> {
        self.path(vfs).map_or_else(|| inode_link_target(vfs, &self.file.node()), Ok)
    }

    fn read(&self, buffer: &mut [u8], read: &mut Read, _: Waiter) -> Poll<Result<usize>> {
        if let Some(at) = read.at {
            return Poll::Ready(self.file.read_at(buffer, at));
        }
        let mut offset = self.offset.lock();
        let count = self.file.read_at(buffer, *offset)?;
        let count = read.len_to_delimiter(&buffer[..count]);
        *offset += count as u64;
        Poll::Ready(Ok(count))
    }

    fn write(&self, bytes: &[u8], &Write { caller, at, append }: &Write, _: Waiter) -> Poll<Result<usize>> {
        let Self { file, offset, .. } = self;
        if append {
            let (count, end) = file.append(within_size_limit(caller, bytes, || Ok(file.stat()?.size))?)?;
            if at.is_none() {
                *offset.lock() = end;
            }
            return Poll::Ready(Ok(count));
        }
        if let Some(at) = at {
            return Poll::Ready(file.write_at(within_size_limit(caller, bytes, || Ok(at))?, at));
        }
        let mut offset = offset.lock();
        let count = file.write_at(within_size_limit(caller, bytes, || Ok(*offset))?, *offset)?;
        *offset += count as u64;
        Poll::Ready(Ok(count))
    }

    fn poll_readable(&self, _: Waiter) -> Poll<Result<Readiness>> {
        let bytes = self.file.stat()?.size.saturating_sub(*self.offset.lock());
        Poll::Ready(Ok(Readiness { bytes, hung_up: false }))
    }

    fn node(&self) -> Option<Node> {
        Some(self.file.node())
    }

    fn seek(&self, to: SeekFrom) -> Result<u64> {
        let mut offset = self.offset.lock();
        let target = match to {
            SeekFrom::Start(target) => Some(target),
            SeekFrom::Current(step) => offset.checked_add_signed(step),
            SeekFrom::End(step) => self.file.stat()?.size.checked_add_signed(step),
        };
        *offset = target.filter(|target| i64::try_from(*target).is_ok()).ok_or(Errno::EINVAL)?;
        Ok(*offset)
    }

    fn set_len(&self, len: u64) -> Result<()> {
        self.file.set_len(len)
    }

    fn sync(&self) -> Result<()> {
        self.file.sync()
    }

    fn extra_bytes(&self) -> u64 {
        self.file.held_bytes() + self.name.as_ref().map_or(0, |(_, path)| path.len() as u64)
    }
}

/// The part of `bytes` that `ulimit -f` lets the caller write at `position`.
fn within_size_limit<'a>(
    caller: &dyn Caller,
    bytes: &'a [u8],
    position: impl Fn() -> Result<u64>,
) -> Result<&'a [u8]> {
    let Some(limit) = caller.file_size_limit() else { return Ok(bytes) };
    match limit.saturating_sub(position()?) {
        0 => {
            caller.raise(Signal::XFSZ);
            Err(Errno::EFBIG)
        }
        room => Ok(&bytes[..room.min(bytes.len() as u64) as usize]),
    }
}
