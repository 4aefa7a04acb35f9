//! Files that are removed when they are closed.
//!
//! A guest has no signal handlers and gets no warning of a kill, so it cannot remove its own lock files. The file
//! stays open until its name has been checked, so its inode number cannot have passed to someone else's lock.
//!
//! Lock order: [`Kernel::temporaries`], then the file system's locks.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use wentle_abi::Errno;
use wentle_abi::fs::OpenFlags;
use wentle_vfs::{Node, Opened, Vfs};

use crate::file::{OPEN_FILE_BYTES, Object, OpenFile};
use crate::{Kernel, Process, Result};

/// The open files of a sandbox that have [`OpenFlags::REMOVE_ON_CLOSE`].
#[derive(Default)]
pub(crate) struct Temporaries {
    by_id: BTreeMap<u64, Temporary>,
    last_id: u64,
    is_shut_down: bool,
}

struct Temporary {
    at: Node,
    path: Vec<u8>,
    file: Node,
}

impl Temporary {
    fn remove(self, vfs: &Vfs) {
        // Usually it has been renamed, and in any case there is nobody to tell.
        _ = vfs.unlink_if_same(&self.at, &self.path, &self.file);
    }
}

/// Removes one temporary file when it is dropped.
pub(crate) struct Removal {
    kernel: Weak<Kernel>,
    id: u64,
}

impl Drop for Removal {
    fn drop(&mut self) {
        let Some(kernel) = self.kernel.upgrade() else { return };
        // Held throughout, so that a shutdown does not return while this file is still there.
        let mut temporaries = kernel.temporaries.lock();
        if let Some(temporary) = temporaries.by_id.remove(&self.id) {
            temporary.remove(kernel.vfs());
        }
    }
}

impl Kernel {
    /// Removes them all now, since the host may exit before the killed processes have closed them.
    pub(crate) fn remove_temporaries(&self) {
        let mut temporaries = self.temporaries.lock();
        temporaries.is_shut_down = true;
        std::mem::take(&mut temporaries.by_id)
            .into_values()
            .for_each(|temporary| temporary.remove(self.vfs()));
    }
}

impl Process {
    pub(crate) fn create_temporary(
        &self,
        at: Node,
        path: &[u8],
        flags: OpenFlags,
        mode: u32,
    ) -> Result<Arc<OpenFile>> {
        if !flags.contains(OpenFlags::CREATE | OpenFlags::EXCLUSIVE) {
            return Err(Errno::EINVAL);
        }
        let charge = self.charge(2 * OPEN_FILE_BYTES + path.len() as u64)?;
        let mut temporaries = self.kernel.temporaries.lock();
        if temporaries.is_shut_down {
            return Err(Errno::EINTR);
        }
        let Opened::File(file) = self.kernel.vfs().open(&at, path, flags, mode)? else {
            return Err(Errno::EEXIST);
        };
        temporaries.last_id += 1;
        let id = temporaries.last_id;
        temporaries.by_id.insert(id, Temporary { at, path: path.to_vec(), file: file.node() });
        let removal = Removal { kernel: Arc::downgrade(&self.kernel), id };
        Ok(OpenFile::new(Object::regular(file), flags, Some(removal), charge))
    }
}
