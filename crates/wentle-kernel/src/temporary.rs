//! Files that are removed when they are closed.
//!
//! A guest has no signal handlers and gets no warning of a kill, so it cannot remove its own lock files. The file
//! stays open until its name has been checked, so its inode number cannot have passed to someone else's lock.
//!
//! Lock order: [`Temporaries::state`], then the file system's locks.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use wentle_abi::fs::OpenFlags;
use wentle_abi::{Credentials, Errno};
use wentle_vfs::{File, Node, Opened, Vfs};

use crate::Result;

/// The open files of a sandbox that have [`OpenFlags::REMOVE_ON_CLOSE`].
pub(crate) struct Temporaries {
    vfs: Arc<Vfs>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    by_id: BTreeMap<u64, Temporary>,
    last_id: u64,
    is_shut_down: bool,
}

struct Temporary {
    creator: Credentials,
    at: Node,
    path: Vec<u8>,
    file: Node,
}

impl Temporary {
    fn remove(self, vfs: &Vfs) {
        // Usually it has been renamed, and in any case there is nobody to tell.
        _ = vfs.as_user(self.creator).unlink_if_same(&self.at, &self.path, &self.file);
    }
}

impl Temporaries {
    pub fn new(vfs: Arc<Vfs>) -> Arc<Self> {
        Arc::new(Self { vfs, state: Mutex::default() })
    }

    /// Creates a file. `flags` must hold `CREATE` and `EXCLUSIVE`.
    pub fn create(
        self: &Arc<Self>,
        creator: Credentials,
        at: Node,
        path: &[u8],
        flags: OpenFlags,
        mode: u32,
    ) -> Result<(File, Removal)> {
        let mut state = self.state.lock();
        if state.is_shut_down {
            return Err(Errno::EINTR);
        }
        let Opened::File(file) = self.vfs.as_user(creator).open(&at, path, flags, mode)? else {
            return Err(Errno::EEXIST);
        };
        state.last_id += 1;
        let id = state.last_id;
        state.by_id.insert(id, Temporary { creator, at, path: path.to_vec(), file: file.node() });
        Ok((file, Removal { temporaries: Arc::downgrade(self), id }))
    }

    /// Removes them all now, since the host may exit before the killed processes have closed them.
    pub fn shut_down(&self) {
        let mut state = self.state.lock();
        state.is_shut_down = true;
        std::mem::take(&mut state.by_id).into_values().for_each(|temporary| temporary.remove(&self.vfs));
    }
}

/// Removes one temporary file when it is dropped.
pub(crate) struct Removal {
    temporaries: Weak<Temporaries>,
    id: u64,
}

impl Drop for Removal {
    fn drop(&mut self) {
        let Some(temporaries) = self.temporaries.upgrade() else { return };
        // Held throughout, so that a shutdown does not return while this file is still there.
        let mut state = temporaries.state.lock();
        if let Some(temporary) = state.by_id.remove(&self.id) {
            temporary.remove(&temporaries.vfs);
        }
    }
}
