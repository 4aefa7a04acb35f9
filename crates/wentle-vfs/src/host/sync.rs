//! Making the names in a host folder last.

use rustix::fs::{self, OFlags};

use super::errno::HostResult;
use crate::node::Backend;
use crate::{Node, Result};

impl Node {
    /// Waits until this directory's entries are on the host's disk, if it is in an `rw` mount.
    pub fn sync_dir(&self) -> Result<()> {
        let Backend::Host(node) = &self.0 else { return Ok(()) };
        if !node.mount.writable {
            return Ok(());
        }
        let folder = node.host().open_beneath(&node.path()?, OFlags::RDONLY | OFlags::DIRECTORY)?;
        match fs::fsync(folder) {
            // Not every file system can.
            Err(rustix::io::Errno::INVAL) => Ok(()),
            outcome => outcome.or_errno(),
        }
    }
}
