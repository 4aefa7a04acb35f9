//! What an `rw` mount has grown by.
//!
//! A file weighs its length in whole blocks, holes included: when and whether the host allocates is not known.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use wentle_abi::fs::{FileType, Stat};

use crate::quota::Account;

const BLOCK_SIZE: u64 = 4096;

/// For each name, with its share of an inode.
pub(super) const NAME_WEIGHT: u64 = 512;

pub(super) fn weight_of_length(length: u64) -> u64 {
    length.div_ceil(BLOCK_SIZE).saturating_mul(BLOCK_SIZE)
}

/// The weight of a file apart from its names.
pub(super) fn weight(file_type: FileType, length: u64) -> u64 {
    if file_type == FileType::Regular { weight_of_length(length) } else { BLOCK_SIZE }
}

pub(super) struct Growth {
    pub(super) account: Account,
    /// By device and inode number.
    open_files: HashMap<(u64, u64), OpenFile>,
}

#[derive(Default)]
struct OpenFile {
    descriptors: usize,
    is_unlinked: bool,
}

impl Growth {
    pub(super) fn new(account: Account) -> Self {
        Self { account, open_files: HashMap::new() }
    }

    pub(super) fn opened(&mut self, file: &Stat) {
        self.open_files.entry((file.dev, file.ino)).or_default().descriptors += 1;
    }

    /// Returns whether that was the end of a file whose last name this sandbox removed.
    pub(super) fn closed(&mut self, identity: (u64, u64)) -> bool {
        let Entry::Occupied(mut file) = self.open_files.entry(identity) else { return false };
        file.get_mut().descriptors -= 1;
        file.get().descriptors == 0 && file.remove().is_unlinked
    }

    /// Records that one name of `file` is gone.
    pub(super) fn removed(&mut self, file: &Stat) {
        self.account.refund(NAME_WEIGHT);
        if file.file_type() != FileType::Directory && file.nlink > 1 {
            return;
        }
        match self.open_files.get_mut(&(file.dev, file.ino)) {
            Some(open) => open.is_unlinked = true,
            None => self.account.refund(weight(file.file_type(), file.size)),
        }
    }
}
