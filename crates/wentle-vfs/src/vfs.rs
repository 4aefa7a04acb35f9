//! The [`Vfs`] type: what a sandbox's file tree is made of, and how it is forked.

use std::fmt;
use std::sync::Arc;

use parking_lot::Mutex;
use wentle_abi::Credentials;

use crate::host::{Owners, Rules};
use crate::memory::{Layer, Tree};
use crate::mount::Mount;
use crate::quota::{Account, Quota};
use crate::snapshot::SavedView;
use crate::synthetic::SyntheticTree;
use crate::{Image, Node};

/// The file tree of one sandbox.
pub struct Vfs {
    pub(crate) image: Image,
    pub(crate) quota: Arc<Quota>,
    pub(crate) memory: Arc<Layer>,
    pub(crate) root: Node,
    pub(crate) mounts: Vec<Mount>,
    /// Whom the files in mounts belong to, unless the sandbox has given them to another.
    pub(crate) mount_owner: Credentials,
    pub(crate) synthetic: Vec<SyntheticTree>,
    pub(crate) rules: Rules,
    /// Held while a directory entry is examined and then changed, which makes the two one step.
    pub(crate) names: Mutex<()>,
    /// Held from the comparison of a view with its host folder until the view has been told the outcome.
    pub(crate) comparing: Mutex<()>,
    /// The views from a snapshot whose folders have not been mounted yet.
    pub(crate) saved_views: Vec<SavedView>,
    /// Likewise the owners in `rw` mounts, by mount point.
    pub(crate) saved_owners: Vec<(Vec<u8>, Owners)>,
}

impl Vfs {
    /// A tree that starts as `image`, and to which `disk_limit` bytes may be added.
    pub fn new(image: &Image, disk_limit: u64) -> Self {
        let quota = Quota::new(disk_limit);
        let tree = Tree::new(image.table().clone(), Account::new(&quota));
        Self::assemble(image, Layer::in_memory(tree), quota)
    }

    pub(crate) fn assemble(image: &Image, memory: Arc<Layer>, quota: Arc<Quota>) -> Self {
        Self {
            image: image.clone(),
            quota,
            root: memory.root(),
            memory,
            mounts: Vec::new(),
            mount_owner: Credentials::USER,
            synthetic: Vec::new(),
            rules: Rules::default(),
            names: Mutex::new(()),
            comparing: Mutex::new(()),
            saved_views: Vec::new(),
            saved_owners: Vec::new(),
        }
    }

    /// The directory `/`.
    pub fn root(&self) -> Node {
        self.root.clone()
    }

    /// An independent copy with the same mounts, rules and limit, in a time that does not depend on the
    /// number of files. Memory and `cow` layers share their data until one side changes it. An `rw` mount
    /// is the same host folder on both sides.
    pub fn fork(&self) -> Self {
        let _names = self.names.lock();
        let quota = Quota::new(self.quota.limit());
        let mut fork = Self::assemble(&self.image, self.memory.fork(&quota), quota);
        (fork.rules, fork.mount_owner) = (self.rules.clone(), self.mount_owner);
        for mount in &self.mounts {
            let mount = mount.fork(self, &fork);
            fork.mounts.push(mount);
        }
        fork
    }

    /// How many bytes count against the disk limit.
    pub fn disk_used(&self) -> u64 {
        self.quota.used()
    }

    /// How many times the disk limit has refused something.
    pub fn disk_limit_hit(&self) -> u64 {
        self.quota.refusals()
    }
}

impl fmt::Debug for Vfs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Vfs").field("disk_used", &self.disk_used()).finish_non_exhaustive()
    }
}
