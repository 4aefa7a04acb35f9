//! One mounted instance of the memory file system.

use std::sync::Arc;

use parking_lot::Mutex;
use wentle_abi::Credentials;
use wentle_abi::fs::{FileType, Stat};

use super::{Body, Bytes, Contents, Inode, MemoryFile, MemoryNode, ROOT_INO, Table, Tree, mirror};
use crate::host::Folder;
use crate::quota::{Account, Quota};
use crate::{Node, Result, clock};

const ROOT_DEV: u64 = 1;

pub(crate) struct Layer {
    pub(crate) tree: Mutex<Tree>,
    /// What a `cow` mount lies over.
    pub(crate) folder: Option<Arc<Folder>>,
    pub(super) dev: u64,
}

impl Layer {
    pub(crate) fn in_memory(tree: Tree) -> Arc<Self> {
        Arc::new(Self { tree: Mutex::new(tree), folder: None, dev: ROOT_DEV })
    }

    /// A layer over `folder`, empty or as it was `saved`, for a sandbox that already has `index` mounts.
    pub(crate) fn over(folder: &Arc<Folder>, index: usize, saved: Option<Tree>) -> Result<Arc<Self>> {
        let top = mirror(folder, &Bytes::default(), &folder.stat(b"")?)?;
        let tree = saved.unwrap_or_else(|| Tree::new(Table::view(top), Account::new(folder.quota())));
        let dev = ROOT_DEV + 1 + index as u64;
        Ok(Arc::new(Self { tree: Mutex::new(tree), folder: Some(folder.clone()), dev }))
    }

    pub(crate) fn fork(&self, quota: &Arc<Quota>) -> Arc<Self> {
        let (tree, folder) =
            (self.tree.lock().fork(quota), self.folder.as_ref().map(|folder| folder.fork(quota)));
        Arc::new(Self { tree: Mutex::new(tree), folder, dev: self.dev })
    }

    pub(crate) fn root(self: &Arc<Self>) -> Node {
        self.handle(&mut self.tree.lock(), ROOT_INO, FileType::Directory, None).into()
    }

    pub(crate) fn create_unnamed(self: &Arc<Self>, owner: Credentials) -> Result<MemoryFile> {
        let mut tree = self.tree.lock();
        let ino = tree.allocate(Inode::new(Body::File(Contents::default()), 0o600, owner, clock::now()))?;
        let node = self.handle(&mut tree, ino, FileType::Regular, None);
        tree.release(ino);
        Ok(MemoryFile::new(Arc::new(node), None))
    }

    /// A new handle. Dropping one takes the lock, so the caller must let go of `tree` first.
    pub(super) fn handle(
        self: &Arc<Self>,
        tree: &mut Tree,
        ino: u64,
        file_type: FileType,
        host_path: Option<Bytes>,
    ) -> MemoryNode {
        tree.pin(ino);
        MemoryNode { layer: self.clone(), ino, file_type, host_path }
    }

    /// A host file's metadata as this layer shows it. Each of its hard links is a file of its own here.
    pub(super) fn relabel(&self, stat: Stat, ino: u64) -> Stat {
        let owner = self.folder.as_ref().map_or(stat.owner(), |folder| folder.owner());
        Stat { dev: self.dev, ino, nlink: 1, ..stat.owned_by(owner) }
    }
}
