//! The owners that a sandbox has given to files in an `rw` mount. The host's own never change.
//!
//! They are kept by path, since the host's programs replace files and its inode numbers last no longer than that.

use std::sync::Arc;

use wentle_abi::Credentials;

use crate::memory::{Bytes, Map};
use crate::quota::{Account, Quota};
use crate::{Result, path};

/// Covers a map's node and entry, a shared slice's header and the allocator's headers.
const RECORD_COST: u64 = 176;

/// The paths that belong to another than the mount's owner. A caller checks for room before it changes the host's
/// folder, and notes the change here afterwards.
pub(crate) struct Owners {
    pub(crate) by_path: Map<Bytes, Credentials>,
    pub(crate) account: Account,
    /// Goes up with every change.
    pub(crate) revision: u64,
}

impl Owners {
    pub(crate) fn new(account: Account) -> Self {
        Self { by_path: Map::default(), account, revision: 0 }
    }

    pub(super) fn fork(&self, quota: &Arc<Quota>) -> Self {
        Self { by_path: self.by_path.clone(), account: self.account.fork(quota), revision: self.revision }
    }

    pub(crate) fn check_room(&mut self, path: &[u8]) -> Result<()> {
        if self.by_path.contains_key(path) { Ok(()) } else { self.account.check_room(cost(path)) }
    }

    pub(super) fn check_room_to_move(&mut self, path: &[u8], new_path: &[u8]) -> Result<()> {
        let growth = new_path.len().saturating_sub(path.len()) as u64;
        self.account.check_room(growth * self.within(path).count() as u64)
    }

    pub(crate) fn insert(&mut self, path: &[u8], owner: Credentials) {
        self.remove(path);
        self.account.overdraw(cost(path));
        self.by_path.insert_mut(path.into(), owner);
        self.revision += 1;
    }

    pub(super) fn remove(&mut self, path: &[u8]) {
        if self.by_path.contains_key(path) && self.by_path.remove_mut(path) {
            self.account.refund(cost(path));
            self.revision += 1;
        }
    }

    pub(super) fn rename(&mut self, path: &[u8], new_path: &[u8]) {
        let [moved, replaced] = [path, new_path].map(|top| Vec::from_iter(self.within(top)));
        moved.iter().chain(&replaced).for_each(|(old, _)| self.remove(old));
        for (old, owner) in moved {
            self.insert(&[new_path, &old[path.len()..]].concat(), owner);
        }
    }

    /// The records of `top` and of what lies below it.
    fn within(&self, top: &[u8]) -> impl Iterator<Item = (Bytes, Credentials)> {
        let prefix = Bytes::from(path::join(top, b""));
        let after = self.by_path.range::<Bytes, _>(prefix.clone()..);
        let below = after.take_while(move |(path, _)| path.starts_with(&prefix));
        self.by_path.get_key_value(top).into_iter().chain(below).map(|(path, owner)| (path.clone(), *owner))
    }
}

fn cost(path: &[u8]) -> u64 {
    RECORD_COST + path.len() as u64
}
