//! Snapshots: the files in memory as a difference from the image, and each view as one from its host folder.
//!
//! `docs/snapshot-format.md` is the specification.

mod fields;
mod frames;
mod ledger;
mod owners;
mod restore;
mod save;

use std::io;

use wentle_abi::Credentials;

use crate::Vfs;
use crate::host::Owners;
use crate::memory::Tree;

/// The newest version, which is the one written. Every earlier one must stay readable.
const VERSION: u32 = 2;

/// The first byte of each record.
mod tag {
    pub(super) const END: u8 = 0;
    pub(super) const MERGED_DIR: u8 = 1;
    pub(super) const DIR: u8 = 2;
    pub(super) const FILE: u8 = 3;
    pub(super) const SYMLINK: u8 = 4;
    pub(super) const FIFO: u8 = 5;
    pub(super) const HARD_LINK: u8 = 6;
    pub(super) const REMOVED: u8 = 7;
    pub(super) const XATTR: u8 = 8;
}

/// A view from a snapshot, waiting for its folder to be mounted.
pub(crate) struct SavedView {
    guest_path: Vec<u8>,
    has_changes: bool,
    /// Whom the mount belonged to.
    owner: Credentials,
    tree: Tree,
}

impl Vfs {
    /// What belonged to the mount's owner then belongs to its owner now.
    pub(crate) fn take_saved_view(&mut self, guest_path: &[u8]) -> Option<Tree> {
        let index = self.saved_views.iter().position(|view| view.guest_path == guest_path)?;
        let SavedView { owner, mut tree, .. } = self.saved_views.remove(index);
        if owner != self.mount_owner {
            for (ino, _) in tree.table.inodes.clone().iter().filter(|(_, inode)| inode.owner == owner) {
                tree.table.inode_mut(*ino).ok()?.owner = self.mount_owner;
            }
        }
        Some(tree)
    }

    pub(crate) fn take_saved_owners(&mut self, guest_path: &[u8]) -> Option<Owners> {
        let index = self.saved_owners.iter().position(|(path, _)| path == guest_path)?;
        Some(self.saved_owners.remove(index).1)
    }

    /// Drops the views of a [restored](Self::restore) snapshot that no `cow` mount has taken, and returns the mount
    /// points of those that had changes. The owners that no `rw` mount has taken go too.
    pub fn drop_unmounted_views(&mut self) -> Vec<Vec<u8>> {
        self.saved_owners.drain(..).for_each(|(_, mut owners)| owners.account.set_balance(0));
        let views = self.saved_views.drain(..).map(|mut view| {
            view.tree.account.set_balance(0);
            view.has_changes.then_some(view.guest_path)
        });
        views.flatten().collect()
    }
}

/// Why a snapshot could not be restored.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RestoreError {
    /// It does not begin as a snapshot does.
    #[error("this is not a Wentle snapshot")]
    NotASnapshot,
    /// It was written, in this version of the format, by a later release.
    #[error("the snapshot has format version {0}, but this release reads only up to version {VERSION}")]
    TooNew(u32),
    /// It ends too soon.
    #[error("the snapshot is truncated")]
    Truncated,
    /// It is damaged, in the way described.
    #[error("the snapshot is corrupt: {0}")]
    Corrupt(&'static str),
    /// What it holds does not fit in this many bytes.
    #[error("the snapshot does not fit in the disk limit of {0} bytes")]
    TooLarge(u64),
    /// It could not be read.
    #[error("cannot read the snapshot: {0}")]
    Io(#[from] io::Error),
}

type Outcome<T> = Result<T, RestoreError>;
