//! What a view remembers of its host folder, so that its changes can be told from the host's.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use wentle_abi::fs::{Stat, Timestamp};

use super::{Bytes, Map, State, Tree, Version};
use crate::{Result, clock};

// Each cost covers a map's node and entry, a shared slice's header and the allocator's headers.
const RECORD_COST: u64 = 352;
const EXPORT_COST: u64 = 128;

/// A larger file is never merged, so there is no use in keeping its bytes.
pub(crate) const MAX_MERGED_BYTES: u64 = 16 << 20;

/// How many of the host's new files are remembered as read. They take 18 bytes each.
const MAX_SEEN: usize = 1 << 17;

#[derive(Clone)]
pub(crate) struct Ledger {
    /// For each path that the sandbox has changed, and the folders above it. A path that only the sandbox ever had
    /// has none until it is exported.
    pub(crate) records: Map<Bytes, Record>,
    /// Files that went to the host, as the sandbox last had them. It may overwrite one from memory, unaware of what
    /// the host has done to it since.
    handed_over: Map<Bytes, State>,
    /// The cost of the bytes in both maps.
    kept: u64,
    mounted_at: Timestamp,
    /// Hashes of the versions, made by the host since then, that the sandbox knows.
    seen: Arc<HashSet<u64>>,
}

#[derive(Clone, Default)]
pub(crate) struct Record {
    /// What the host had when the sandbox first changed the path, or when the two last agreed.
    pub(crate) base: State,
    /// While the host's file has this version, it has the base's bytes and need not be read.
    pub(crate) version: Option<Version>,
    /// What patches have offered since, oldest first. The host may take any of them.
    pub(crate) exports: Vec<Export>,
}

#[derive(Clone)]
pub(crate) struct Export {
    pub(crate) state: State,
    pub(crate) at: Timestamp,
    /// Whether the host's repository lacked these bytes then, so that finding them there later means something.
    pub(crate) was_new_to_git: bool,
}

/// How much a file's earlier bytes are worth. Without them, an edit on the host is a conflict and not a merge.
#[derive(Clone, Copy)]
pub(crate) enum Worth {
    /// They may take up to a quarter of the disk limit.
    High = 4,
    /// An eighth, so that `rm -r` leaves room for the files that are being edited.
    Low = 8,
}

impl Record {
    pub(crate) fn kept(&self) -> u64 {
        self.base.cost() + self.exports.iter().map(|export| export.state.cost()).sum::<u64>()
    }

    fn cost(&self, path: &[u8]) -> u64 {
        RECORD_COST + path.len() as u64 + self.exports.len() as u64 * EXPORT_COST + self.kept()
    }
}

impl Ledger {
    pub(super) fn new() -> Self {
        let (records, handed_over, seen) = Default::default();
        Self { records, handed_over, kept: 0, mounted_at: clock::now(), seen }
    }

    /// Whether the host made this version of a file during the sandbox's life, and the sandbox has not read it.
    pub(super) fn is_unseen(&self, stat: &Stat) -> bool {
        stat.ctime > self.mounted_at && !self.seen.contains(&hash(stat))
    }

    pub(crate) fn mark_seen(&mut self, stat: &Stat) {
        if self.is_unseen(stat) {
            let seen = Arc::make_mut(&mut self.seen);
            if seen.len() == MAX_SEEN {
                // To forget is safe: it can only turn an overwrite into a conflict.
                seen.clear();
            }
            seen.insert(hash(stat));
        }
    }
}

fn hash(stat: &Stat) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(Version::from(stat))
}

impl Tree {
    /// Whether `len` more bytes may be kept. The sandbox must still have room to write the file twice over.
    pub(crate) fn can_keep(&self, len: u64, worth: Worth) -> bool {
        let quota = self.account.quota();
        len <= MAX_MERGED_BYTES
            && self.table.ledger.kept + len <= quota.limit() / worth as u64
            && quota.used().saturating_add(3 * len) <= quota.limit()
    }

    /// Fails with `ENOSPC`, changing nothing, if the record costs more than the one that it replaces and that does
    /// not fit.
    pub(crate) fn set_record(&mut self, path: &Bytes, record: Record) -> Result<()> {
        let ledger = &mut self.table.ledger;
        let (old_cost, old_kept) =
            ledger.records.get(path).map_or((0, 0), |old| (old.cost(path), old.kept()));
        self.account.charge(record.cost(path).saturating_sub(old_cost))?;
        self.account.refund(old_cost.saturating_sub(record.cost(path)));
        ledger.kept = ledger.kept - old_kept + record.kept();
        ledger.records.insert_mut(path.clone(), record);
        self.table.revision += 1;
        Ok(())
    }

    /// Whether [`Self::set_record`] would succeed. Unlike a refusal, asking is not reported as reaching the limit.
    pub(crate) fn has_room_for(&self, path: &[u8], record: &Record) -> bool {
        let old_cost = self.table.ledger.records.get(path).map_or(0, |old| old.cost(path));
        let quota = self.account.quota();
        record.cost(path).saturating_sub(old_cost) <= quota.limit().saturating_sub(quota.used())
    }

    pub(super) fn remove_record(&mut self, path: &[u8]) {
        let ledger = &mut self.table.ledger;
        if let Some(record) = ledger.records.get(path) {
            self.account.refund(record.cost(path));
            ledger.kept -= record.kept();
            ledger.records.remove_mut(path);
            self.table.revision += 1;
        }
    }

    /// Remembers, if there is room, the file that the sandbox had at a path that now follows the host.
    pub(crate) fn hand_over(&mut self, path: &Bytes, state: State) {
        self.take_handed_over(path);
        let cost = cost_handed_over(path, &state);
        if state.contents().is_some() && self.can_keep(cost, Worth::Low) && self.account.charge(cost).is_ok()
        {
            self.table.ledger.kept += cost;
            self.table.ledger.handed_over.insert_mut(path.clone(), state);
        }
    }

    pub(super) fn take_handed_over(&mut self, path: &[u8]) -> Option<State> {
        let ledger = &mut self.table.ledger;
        let state = ledger.handed_over.get(path)?.clone();
        ledger.handed_over.remove_mut(path);
        ledger.kept -= cost_handed_over(path, &state);
        self.account.refund(cost_handed_over(path, &state));
        Some(state)
    }

    /// Notes that the sandbox has opened the host's file at `path` to read it.
    pub(super) fn note_read(&mut self, path: &[u8], stat: &Stat) {
        if self.table.ledger.is_unseen(stat) {
            self.table.ledger.mark_seen(stat);
            self.take_handed_over(path);
        }
    }
}

fn cost_handed_over(path: &[u8], state: &State) -> u64 {
    RECORD_COST + path.len() as u64 + state.cost()
}
