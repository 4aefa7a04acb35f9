//! Bringing a view up to date after a comparison: bases move up, and what the host has taken drops out.

use wentle_abi::Credentials;
use wentle_abi::fs::FileType;

use super::compare::{Comparison, Place, Verdict};
use super::repository::Repository;
use crate::clock;
use crate::memory::{Blob, Export, MAX_MERGED_BYTES, Record, State, Tree, Worth};

/// How many exports of one path are remembered, and the bytes kept for all but the newest.
const MAX_EXPORTS: usize = 32;
const MAX_OLDER_BYTES: u64 = 1 << 20;

impl Comparison<'_> {
    /// The sandbox may have carried on since the comparison. What it has changed meanwhile stays.
    pub(super) fn settle(&self, tree: &mut Tree, remembers_bytes: bool) {
        let is_release = |place: &&Place| matches!(place.verdict, Verdict::Release { .. });
        for place in &self.places {
            if place.is_record_new && !is_release(&place) {
                place.store_record(tree);
            }
            let is_host_dir = place.on_host.is_some_and(|stat| stat.file_type() == FileType::Directory);
            if let Some(ino) = place.ino.filter(|_| is_host_dir && place.view.is_dir()) {
                tree.merge_with_host(&place.path, ino);
            }
        }
        let mut released = Vec::new();
        for place in self.places.iter().rev().filter(is_release) {
            if place.is_current(tree)
                && place.belongs_to(self.view.folder.owner(), tree)
                && tree.release_to_host(&place.path, place.ino)
            {
                released.push(place);
            } else if place.is_record_new {
                place.store_record(tree);
            }
        }
        for place in released {
            tree.renumber(&place.path);
            if let (Verdict::Release { is_same: true }, Some(stat)) = (&place.verdict, &place.on_host) {
                tree.table.ledger.mark_seen(stat);
            }
            if remembers_bytes {
                tree.hand_over(&place.path, place.view.clone());
            }
        }
    }
}

impl Place {
    /// Whether the view still has what was compared. A FIFO was not.
    fn is_current(&self, tree: &Tree) -> bool {
        let is_same = |ino| tree.table.inode(ino).is_ok_and(|inode| inode.ctime == self.ctime);
        self.ino.is_none_or(|ino| is_same(ino) && !self.view.is_absent())
    }

    /// The host's file could not show another owner than the mount's.
    fn belongs_to(&self, owner: Credentials, tree: &Tree) -> bool {
        self.ino.and_then(|ino| tree.table.inode(ino).ok()).is_none_or(|inode| inode.owner == owner)
    }

    /// Notes that a patch offers the host what the view has here.
    pub(super) fn note_export(&mut self, repository: Option<&Repository>) {
        let exports = &mut self.record.exports;
        if exports.last().is_none_or(|last| !last.state.equals(&self.view)) {
            let is_new = |repository: &Repository| {
                self.view.blob().and_then(Blob::id).is_some_and(|id| !repository.has_loose(&id))
            };
            let was_new_to_git = repository.is_some_and(is_new);
            exports.push(Export { state: self.view.clone(), at: clock::now(), was_new_to_git });
            exports.drain(..exports.len().saturating_sub(MAX_EXPORTS));
            let mut kept = 0;
            for older in exports.iter_mut().rev().skip(1) {
                kept += older.state.cost();
                if kept > MAX_OLDER_BYTES {
                    older.state = older.state.hashed();
                }
            }
            self.is_record_new = true;
        }
    }

    /// Keeps hashes where there is no room for bytes, and the old record if there is none for those either.
    fn store_record(&self, tree: &mut Tree) {
        let mut record = self.record.clone();
        let shrink = |state: &mut State, is_wanted: bool| {
            if !is_wanted || state.blob().is_some_and(|blob| blob.len() > MAX_MERGED_BYTES) {
                *state = state.hashed();
            }
        };
        let old = tree.table.ledger.records.get(&self.path);
        let growth = record.kept().saturating_sub(old.map_or(0, Record::kept));
        let has_room = growth == 0 || tree.can_keep(growth, Worth::High);
        record.exports.iter_mut().for_each(|export| shrink(&mut export.state, has_room));
        let is_paid_for = old.is_some_and(|old| record.base.cost() <= old.kept());
        shrink(&mut record.base, has_room || is_paid_for);
        if tree.has_room_for(&self.path, &record) && tree.set_record(&self.path, record).is_ok() {
            tree.cover(&self.path);
        }
    }
}
