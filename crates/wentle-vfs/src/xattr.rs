//! Extended attributes. Only files in memory have them, and only in Linux's namespace `user`.

use wentle_abi::Errno;
use wentle_abi::fs::{Access, FileType, NAME_MAX};

use crate::memory::{Bytes, Map};
use crate::{Node, Result, UserVfs, access};

/// The most bytes in a file's names and values together, which is about what ext4 has room for.
pub(crate) const MAX_BYTES: usize = 4096;

/// A map's node and entry, and the headers of two shared slices and of the allocator.
const OVERHEAD: usize = 208;

const NAMESPACE: &[u8] = b"user.";

/// A file's extended attributes. Clones share their bytes.
#[derive(Clone, Debug, Default)]
pub struct Xattrs(Map<Bytes, Bytes>);

impl Xattrs {
    /// Fails with `ERANGE`, `ENOTSUP` or `EINVAL`, as Linux does, unless a file could have an attribute of this name.
    pub fn check_name(name: &[u8]) -> Result<()> {
        match name.strip_prefix(NAMESPACE) {
            _ if !(1..=NAME_MAX).contains(&name.len()) => Err(Errno::ERANGE),
            None => Err(Errno::ENOTSUP),
            Some(rest) if rest.is_empty() || rest.contains(&0) => Err(Errno::EINVAL),
            Some(_) => Ok(()),
        }
    }

    /// The value of one.
    pub fn get(&self, name: &[u8]) -> Option<&[u8]> {
        self.0.get(name).map(|value| &**value)
    }

    /// The names and their values, in order of name.
    pub fn iter(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        self.0.iter().map(|(name, value)| (&**name, &**value))
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds or replaces one. Fails with `ENOSPC` if together they would take more than 4 KiB.
    pub fn insert(&mut self, name: &[u8], value: &[u8]) -> Result<()> {
        Self::check_name(name)?;
        let added =
            self.get(name).map_or(name.len() + value.len(), |old| value.len().saturating_sub(old.len()));
        if self.bytes() + added > MAX_BYTES {
            return Err(Errno::ENOSPC);
        }
        self.0.insert_mut(name.into(), value.into());
        Ok(())
    }

    /// Returns whether there was one of this name.
    pub fn remove(&mut self, name: &[u8]) -> bool {
        self.0.remove_mut(name)
    }

    pub(crate) fn cost(&self) -> u64 {
        (self.bytes() + self.0.size() * OVERHEAD) as u64
    }

    fn bytes(&self) -> usize {
        self.iter().map(|(name, value)| name.len() + value.len()).sum()
    }
}

impl Node {
    /// Whether it has extended attributes. Like their names, that is no secret.
    pub fn has_xattrs(&self) -> bool {
        !self.ops().xattrs().is_empty()
    }

    /// As `flistxattr(2)`: each name, ended by a NUL.
    pub fn xattr_names(&self) -> Vec<u8> {
        let xattrs = self.ops().xattrs();
        xattrs.iter().flat_map(|(name, _)| name.iter().chain(&[0])).copied().collect()
    }
}

impl UserVfs<'_> {
    /// A file's extended attributes, for a user who may read it.
    pub fn xattrs(&self, node: &Node) -> Result<Xattrs> {
        self.access(node, Access::READ)?;
        Ok(node.ops().xattrs())
    }

    /// Changes a file's extended attributes in one step. If `change` fails, or the disk has no room, they stay as they were.
    pub fn change_xattrs(&self, node: &Node, change: impl Fn(&mut Xattrs) -> Result<()>) -> Result<()> {
        node.check_writable()?;
        let stat = node.stat()?;
        match stat.file_type() {
            FileType::Directory if stat.mode & access::STICKY != 0 => access::check_owner(self.user, &stat)?,
            FileType::Directory | FileType::Regular => {}
            _ => return Err(Errno::EPERM),
        }
        access::check(self.user, &stat, Access::WRITE)?;
        node.ops().change_xattrs(&change)
    }
}
