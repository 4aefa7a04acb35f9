//! The reverse of adoption: letting the host's files show again where the view has nothing of its own left.

use std::ops::Bound;

use super::table::Entry;
use super::{Bytes, Table, Tree};
use crate::path;

impl Table {
    /// The paths below `dir` that have records.
    pub(crate) fn recorded_below(&self, dir: &[u8]) -> impl Iterator<Item = &Bytes> {
        let prefix = path::join(dir, b"");
        let after =
            self.ledger.records.range::<Bytes, _>((Bound::Excluded(Bytes::from(&*prefix)), Bound::Unbounded));
        after.map(|(path, _)| path).take_while(move |path| path.starts_with(&prefix))
    }
}

impl Tree {
    /// Makes sure that the host's file at `path`, which has a record, cannot show even after the view's is removed.
    pub(crate) fn cover(&mut self, path: &[u8]) {
        let (parent, name) = path::split(path);
        let Some(parent) = self.table.merged_dir(parent).filter(|_| !name.is_empty()) else { return };
        let entry = match self.table.dir(parent).and_then(|dir| dir.entries.get(name)) {
            Some(Entry::Own(ino)) => Entry::Covering(*ino),
            Some(_) => return,
            None => {
                self.account.overdraw(Entry::cost(name));
                Entry::Whiteout
            }
        };
        if let Ok(dir) = self.table.dir_mut(parent) {
            dir.entries.insert_mut(name.into(), entry);
        }
    }

    /// Lets the entries of the host's folder at `path` show through the view's own directory there, `ino`.
    pub(crate) fn merge_with_host(&mut self, path: &Bytes, ino: u64) {
        let (parent, name) = path::split(path);
        if self.table.merged_dir(parent).and_then(|parent| self.table.child(parent, name)) != Some(ino) {
            return;
        }
        let Some(dir) = self.table.dir_mut(ino).ok().filter(|dir| dir.host_path.is_none()) else { return };
        dir.host_path = Some(path.clone());
        self.account.overdraw(path.len() as u64);
        self.set_number(path, Some(ino));
        let is_entry = |below: &&Bytes| path::split(below).0.len() == path.len();
        for below in self.table.recorded_below(path).filter(is_entry).cloned().collect::<Vec<_>>() {
            self.cover(&below);
        }
    }

    /// Forgets `path`, where the view has `ino` or nothing, so that it follows the host. Returns false, and changes
    /// nothing, if it is in use or the view has something else there or below.
    pub(crate) fn release_to_host(&mut self, path: &Bytes, ino: Option<u64>) -> bool {
        if path.is_empty() || self.table.recorded_below(path).next().is_some() {
            return false;
        }
        let (parent, name) = path::split(path);
        let Some(parent) = self.table.merged_dir(parent) else {
            // Nothing of the host's shows there, so there is only the record to forget.
            return ino.is_none() && {
                self.remove_record(path);
                true
            };
        };
        let entry = self.table.dir(parent).and_then(|dir| dir.entries.get(name));
        let is_busy = |ino| {
            self.pins.contains_key(&ino) || self.table.dir(ino).is_some_and(|dir| !dir.entries.is_empty())
        };
        if entry.map(|entry| entry.ino()) != Some(ino) || ino.is_some_and(is_busy) {
            return false;
        }
        if let Ok(dir) = self.table.dir_mut(parent) {
            dir.entries.remove_mut(name);
            self.account.refund(Entry::cost(name));
        }
        if let Some((ino, Ok(inode))) = ino.map(|ino| (ino, self.table.inode_mut(ino))) {
            inode.nlink -= 1;
            self.release_if_unlinked(ino);
        }
        self.remove_record(path);
        true
    }

    /// Gives the host's file at `path`, which the view does not have, a number that none of the view's files has.
    /// One that was adopted from there and moved away has kept its own.
    pub(crate) fn renumber(&mut self, path: &Bytes) {
        let ino = self.table.host_ino(path);
        if self.pins.contains_key(&ino) && !self.table.inodes.contains_key(&ino) {
            return;
        }
        self.set_number(path, None);
        if self.table.inodes.contains_key(&self.table.host_ino(path)) {
            self.table.next_ino += 1;
            self.set_number(path, Some(self.table.next_ino - 1));
        }
    }

    fn set_number(&mut self, path: &Bytes, ino: Option<u64>) {
        let cost = Entry::cost(path);
        if self.table.numbers.remove_mut(path) {
            self.account.refund(cost);
        }
        if let Some(ino) = ino.filter(|&ino| ino != self.table.host_ino(path)) {
            self.account.overdraw(cost);
            self.table.numbers.insert_mut(path.clone(), ino);
        }
    }
}
