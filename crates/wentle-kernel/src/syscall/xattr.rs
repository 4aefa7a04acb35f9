//! Extended attributes.

use wentle_abi::Errno;
use wentle_abi::fs::AtFlags;
use wentle_vfs::Xattrs;

use crate::process::Process;
use crate::{Fd, Result};

/// WASI has no `ENODATA`.
const NO_SUCH_ATTRIBUTE: Errno = Errno::ENOMSG;

/// Linux's `XATTR_CREATE` and `XATTR_REPLACE`.
const MUST_CREATE: u32 = 1;
const MUST_REPLACE: u32 = 2;

impl Process {
    /// The names of a file's extended attributes, each ended by a NUL.
    pub fn list_xattrs(&self, at: Fd, path: &[u8], flags: AtFlags) -> Result<Vec<u8>> {
        Ok(self.node_at(at, path, flags, Errno::ENOTSUP)?.xattr_names())
    }

    /// The value of an extended attribute.
    pub fn get_xattr(&self, at: Fd, path: &[u8], flags: AtFlags, name: &[u8]) -> Result<Vec<u8>> {
        let node = self.node_at(at, path, flags, NO_SUCH_ATTRIBUTE)?;
        Xattrs::check_name(name)?;
        self.vfs().xattrs(&node)?.get(name).map(Vec::from).ok_or(NO_SUCH_ATTRIBUTE)
    }

    /// Sets an extended attribute. `how` has the flags of `setxattr(2)`.
    pub fn set_xattr(
        &self,
        at: Fd,
        path: &[u8],
        flags: AtFlags,
        name: &[u8],
        value: &[u8],
        how: u32,
    ) -> Result<()> {
        if how & !(MUST_CREATE | MUST_REPLACE) != 0 {
            return Err(Errno::EINVAL);
        }
        let node = self.node_at(at, path, flags, Errno::EPERM)?;
        Xattrs::check_name(name)?;
        self.vfs().change_xattrs(&node, |xattrs| match xattrs.get(name) {
            Some(_) if how & MUST_CREATE != 0 => Err(Errno::EEXIST),
            None if how & MUST_REPLACE != 0 => Err(NO_SUCH_ATTRIBUTE),
            _ => xattrs.insert(name, value),
        })
    }

    /// Removes an extended attribute.
    pub fn remove_xattr(&self, at: Fd, path: &[u8], flags: AtFlags, name: &[u8]) -> Result<()> {
        let node = self.node_at(at, path, flags, Errno::EPERM)?;
        Xattrs::check_name(name)?;
        self.vfs().change_xattrs(&node, |xattrs| xattrs.remove(name).then_some(()).ok_or(NO_SUCH_ATTRIBUTE))
    }
}
