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
use crate::node::Backend;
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

    pub(crate) fn descriptor(&self) -> Result<&Descriptor> {
        self.node.descriptor().ok_or(Errno::EBADF)
    }

    pub(crate) fn node(&self) -> Node {
        Node(Backend::Host(self.node.clone()))
    }

    pub(crate) fn stat(&self) -> Result<Stat> {
        self.descriptor()?.stat()
    }

    pub(crate) fn sync(&self) -> Result<()> {
        fs::fsync(self.descriptor()?).or_errno()
    }

    pub(crate) fn read_at(&self, buffer: &mut [u8], offset: u64) -> Result<usize> {
        self.descriptor()?.read_at(buffer, offset)
    }

    /// Writes at `offset`, or else at the end. Returns the count and the offset after it.
    pub(crate) fn write(&self, bytes: &[u8], offset: Option<u64>) -> Result<(usize, u64)> {
        let fd = self.descriptor()?;
        let account = &mut self.node.mount.growth.lock().account;
        let size = fd.stat()?.size;
        let start = offset.unwrap_or(size);
        if bytes.is_empty() {
            return Ok((0, start));
        }
        if self.is_appending.load(Relaxed) != offset.is_none() {
            fs::fcntl_setfl(fd, if offset.is_none() { OFlags::APPEND } else { OFlags::empty() })
                .or_errno()?;
            self.is_appending.store(offset.is_none(), Relaxed);
        }
        let growth =
            |count: usize| weight_of_length(start + count as u64).saturating_sub(weight_of_length(size));
        account.charge(growth(bytes.len()))?;
        let written = retry_on_intr(|| match offset {
            Some(offset) => io::pwrite(fd, bytes, offset),
            None => io::write(fd, bytes),
        });
        account.refund(growth(bytes.len()) - written.map_or(0, growth));
        let count = written.or_errno()?;
        Ok((count, if offset.is_none() { fs::tell(fd).or_errno()? } else { start + count as u64 }))
    }

    pub(crate) fn set_len(&self, len: u64) -> Result<()> {
        let fd = self.descriptor()?;
        let account = &mut self.node.mount.growth.lock().account;
        let (before, after) = (weight_of_length(fd.stat()?.size), weight_of_length(len));
        let growth = after.saturating_sub(before);
        account.charge(growth)?;
        fs::ftruncate(fd, len).or_errno().inspect_err(|_| account.refund(growth))?;
        account.refund(before.saturating_sub(after));
        Ok(())
    }
}
