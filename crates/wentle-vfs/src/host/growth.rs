//! What an `rw` mount has grown by.
//!
//! A file weighs its length in whole blocks, holes included: when and whether the host allocates is not known. Only
//! the holes that the host's own files came with weigh nothing, until they are filled.
//!
//! A rewrite must find the room that the old contents had. So what a truncation frees is *reserved* for its descriptor
//! until that is closed. What a removal or a close frees goes back to the sandbox, as far as it was charged and is
//! under the limit. The rest is kept for the next file of that name, and can never become memory.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;
use std::os::fd::AsFd;
use std::sync::Arc;

use rpds::RedBlackTreeSetSync;
use wentle_abi::fs::{FileType, Stat};

use super::holes::{holes_in, may_have_holes};
use crate::Result;
use crate::quota::{Account, Quota, Surplus};

pub(super) const BLOCK_SIZE: u64 = 4096;

/// For each name, with its share of an inode.
pub(super) const NAME_WEIGHT: u64 = 512;

/// Room is kept under a hash of the path, which bounds the table and forgets nothing. Paths that collide share it.
const SLOTS: u64 = 4096;

/// A device and an inode number.
pub(super) type Identity = (u64, u64);

pub(super) fn weight_of_length(length: u64) -> u64 {
    length.div_ceil(BLOCK_SIZE).saturating_mul(BLOCK_SIZE)
}

/// The weight of a file apart from its names.
pub(super) fn weight(file_type: FileType, length: u64) -> u64 {
    if file_type == FileType::Regular { weight_of_length(length) } else { BLOCK_SIZE }
}

fn slot(path: &[u8]) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(path) % SLOTS
}

pub(super) struct Growth {
    account: Account,
    open_files: HashMap<Identity, OpenFile>,
    kept: HashMap<u64, Surplus>,
    /// The files whose holes were charged with their length, or `None` if that is all of them.
    grown: Option<RedBlackTreeSetSync<Identity>>,
}

#[derive(Default)]
struct OpenFile {
    descriptors: usize,
    is_unlinked: bool,
}

impl Growth {
    pub(super) fn new(account: Account) -> Self {
        let grown = Some(RedBlackTreeSetSync::new_sync());
        Self { account, open_files: HashMap::new(), kept: HashMap::new(), grown }
    }

    /// The same count, on the quota of a fork. Kept room stays with the original, as it can be used only once.
    pub(super) fn fork(&self, quota: &Arc<Quota>) -> Self {
        Self { grown: self.grown.clone(), ..Self::new(self.account.fork(quota)) }
    }

    /// Starts afresh from the weight of the whole folder.
    pub(super) fn set_total(&mut self, bytes: u64) {
        // Half the range leaves room for the other accounts.
        self.account.set_balance(bytes.min(u64::MAX / 2));
        self.kept.clear();
        self.grown = None;
    }

    /// Takes `bytes` from `reserved`, and what that lacks from the sandbox's room.
    pub(super) fn charge(&mut self, reserved: &mut u64, bytes: u64) -> Result<()> {
        self.account.charge(bytes.saturating_sub(*reserved))?;
        *reserved = reserved.saturating_sub(bytes);
        Ok(())
    }

    /// Gives up room that the file at `path` had.
    pub(super) fn release(&mut self, path: &[u8], bytes: u64) {
        let surplus = self.account.release(bytes);
        if surplus != Surplus::default() {
            self.kept.entry(slot(path)).or_default().add(surplus);
        }
    }

    /// Reserves the room that was kept for `path`.
    pub(super) fn reserve(&mut self, path: &[u8]) -> u64 {
        self.kept.remove(&slot(path)).map_or(0, |surplus| self.account.reclaim(surplus))
    }

    pub(super) fn may_have_uncharged_holes(&self, file: &Stat) -> bool {
        file.file_type() == FileType::Regular
            && may_have_holes(file)
            && self.grown.as_ref().is_some_and(|grown| !grown.contains(&(file.dev, file.ino)))
    }

    /// The weight of the holes in a part of `file` that were never charged.
    pub(super) fn uncharged_holes(&self, fd: impl AsFd, file: &Stat, range: Range<u64>) -> u64 {
        if self.may_have_uncharged_holes(file) { holes_in(fd, file.size, range) } else { 0 }
    }

    /// Records that `file` is about to get longer.
    pub(super) fn lengthening(&mut self, file: &Stat) {
        let identity = (file.dev, file.ino);
        if let Some(grown) = &mut self.grown
            && !may_have_holes(file)
            && !grown.contains(&identity)
        {
            grown.insert_mut(identity);
        }
    }

    pub(super) fn opened(&mut self, file: &Stat) {
        self.open_files.entry((file.dev, file.ino)).or_default().descriptors += 1;
    }

    /// Returns whether that was the end of a file whose last name this sandbox removed.
    pub(super) fn closed(&mut self, identity: Identity) -> bool {
        let Entry::Occupied(mut file) = self.open_files.entry(identity) else { return false };
        file.get_mut().descriptors -= 1;
        file.get().descriptors == 0 && file.remove().is_unlinked
    }

    /// Records that `path`, one name of `file`, is gone. `holes` are those that were never charged.
    pub(super) fn removed(&mut self, path: &[u8], file: &Stat, holes: u64) {
        self.release(path, NAME_WEIGHT);
        if file.file_type() != FileType::Directory && file.nlink > 1 {
            return;
        }
        match self.open_files.get_mut(&(file.dev, file.ino)) {
            Some(open) => open.is_unlinked = true,
            None => self.ended(path, file, holes),
        }
    }

    /// Records that `file` has neither a name nor a descriptor any more.
    pub(super) fn ended(&mut self, path: &[u8], file: &Stat, holes: u64) {
        self.release(path, weight(file.file_type(), file.size).saturating_sub(holes));
        if let Some(grown) = &mut self.grown {
            grown.remove_mut(&(file.dev, file.ino));
        }
    }
}
