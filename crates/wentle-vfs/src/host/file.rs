//! An open file of an `ro` or `rw` mount.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use rustix::fs::{self, OFlags};
use rustix::io::{self, retry_on_intr};
use wentle_abi::Errno;
use wentle_abi::fs::Stat;

use super::errno::HostResult;
use super::growth::weight_of_length;
use super::{Descriptor, HostNode};
use crate::filesystem::{FileOps, NodeOps};
use crate::{Node, Result};

pub(crate) struct HostFile {
    /// Holds the descriptor.
    node: Arc<HostNode>,
    /// Whether the descriptor has `O_APPEND`, which makes appending atomic among all who share the folder.
    is_appending: AtomicBool,
}

impl HostFile {
    pub(super) fn new(node: HostNode) -> Self {
        Self { node: Arc::new(node), is_appending: false.into() }
    }

    fn descriptor(&self) -> Result<&Descriptor> {
        self.node.descriptor().ok_or(Errno::EBADF)
    }
}

impl FileOps for HostFile {
    fn node(&self) -> Node {
        Node(self.node.clone())
    }

    fn stat(&self) -> Result<Stat> {
        self.node.stat()
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> Result<usize> {
        self.descriptor()?.read_at(buffer, offset)
    }

    fn write(&self, bytes: &[u8], offset: Option<u64>) -> Result<(usize, u64)> {
        let open = self.node.open.as_ref().ok_or(Errno::EBADF)?;
        let (growth, reserved) = (&mut *self.node.mount.growth.lock(), &mut *open.reserved.lock());
        let (fd, stat) = (&open.descriptor, open.descriptor.stat()?);
        let start = offset.unwrap_or(stat.size);
        if bytes.is_empty() {
            return Ok((0, start));
        }
        if self.is_appending.load(Relaxed) != offset.is_none() {
            fs::fcntl_setfl(fd, if offset.is_none() { OFlags::APPEND } else { OFlags::empty() })
                .or_errno()?;
            self.is_appending.store(offset.is_none(), Relaxed);
        }
        let end = start + bytes.len() as u64;
        let added = |end| weight_of_length(end).saturating_sub(weight_of_length(stat.size));
        let filled = growth.uncharged_holes(fd, &stat, start..end);
        growth.charge(reserved, added(end) + filled)?;
        if end > stat.size {
            growth.lengthening(&stat);
        }
        let written = retry_on_intr(|| match offset {
            Some(offset) => io::pwrite(fd, bytes, offset),
            None => io::write(fd, bytes),
        });
        *reserved += added(end) + filled - written.map_or(0, |count| added(start + count as u64) + filled);
        let count = written.or_errno()?;
        Ok((count, if offset.is_none() { fs::tell(fd).or_errno()? } else { start + count as u64 }))
    }

    fn set_len(&self, len: u64) -> Result<()> {
        let open = self.node.open.as_ref().ok_or(Errno::EBADF)?;
        let (growth, reserved) = (&mut *self.node.mount.growth.lock(), &mut *open.reserved.lock());
        let (fd, stat) = (&open.descriptor, open.descriptor.stat()?);
        let (before, after) = (weight_of_length(stat.size), weight_of_length(len));
        let added = after.saturating_sub(before);
        let freed =
            before.saturating_sub(after).saturating_sub(growth.uncharged_holes(fd, &stat, after..before));
        growth.charge(reserved, added)?;
        if len > stat.size {
            growth.lengthening(&stat);
        }
        let outcome = fs::ftruncate(fd, len).or_errno();
        *reserved = reserved.saturating_add(if outcome.is_ok() { freed } else { added });
        outcome
    }

    fn sync(&self) -> Result<()> {
        if self.node.mount.writable { fs::fsync(self.descriptor()?).or_errno() } else { Ok(()) }
    }

    fn mode_on_host(&self) -> Option<u32> {
        self.node.descriptor().map(|file| file.mode)
    }
}
