//! An open file of the memory file system.

use std::sync::Arc;

use wentle_abi::Errno;
use wentle_abi::fs::Stat;

use super::packed::Stored;
use super::{Body, Contents, Inode, MemoryNode};
use crate::filesystem::FileOps;
use crate::host::Descriptor;
use crate::node::read_from;
use crate::quota::Account;
use crate::{Node, Result, access, clock};

pub(crate) struct MemoryFile {
    node: Arc<MemoryNode>,
    /// Where the bytes are read from until someone copies them up.
    on_host: Option<Descriptor>,
}

impl MemoryFile {
    pub(super) fn new(node: Arc<MemoryNode>, on_host: Option<Descriptor>) -> Self {
        Self { node, on_host }
    }

    fn descriptor(&self) -> Result<&Descriptor> {
        self.on_host.as_ref().ok_or(Errno::EIO)
    }

    fn modify<T>(&self, change: impl FnOnce(&mut Contents, &mut Account) -> Result<T>) -> Result<T> {
        let tree = &mut *self.node.layer.tree.lock();
        let inode = tree.table.inode_mut(self.node.ino)?;
        let Body::File(contents) = &mut inode.body else { return Err(Errno::EIO) };
        let outcome = change(contents, &mut tree.account)?;
        inode.mode = access::without_privileges(inode.mode);
        inode.mark_modified(clock::now());
        Ok(outcome)
    }
}

impl FileOps for MemoryFile {
    fn node(&self) -> Node {
        Node(self.node.clone())
    }

    fn stat(&self) -> Result<Stat> {
        match (self.node.stat_in_table(), &self.on_host) {
            (Some(stat), _) => Ok(stat),
            (None, Some(file)) => Ok(self.node.layer.relabel(file.stat()?, self.node.ino)),
            (None, None) => Err(Errno::ENOENT),
        }
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> Result<usize> {
        let packed = match self.node.layer.tree.lock().table.get(self.node.ino) {
            Some(Stored::Inode(_, Inode { body: Body::File(contents), .. })) => {
                return Ok(contents.read(buffer, offset));
            }
            Some(Stored::Packed(packed)) => Some(packed.contents()),
            _ => None,
        };
        match packed {
            Some(bytes) => Ok(read_from(bytes, buffer, offset)),
            None => self.descriptor()?.read_at(buffer, offset),
        }
    }

    fn write(&self, bytes: &[u8], offset: Option<u64>) -> Result<(usize, u64)> {
        if bytes.is_empty() {
            return Ok((0, self.stat()?.size));
        }
        self.modify(|contents, account| {
            let offset = offset.unwrap_or(contents.len());
            let count = contents.write(bytes, offset, account)?;
            Ok((count, offset + count as u64))
        })
    }

    fn set_len(&self, len: u64) -> Result<()> {
        self.modify(|contents, account| {
            contents.set_len(len, account);
            Ok(())
        })
    }

    fn mode_on_host(&self) -> Option<u32> {
        self.on_host.as_ref().map(|file| file.mode)
    }
}
