//! Listing the paths that a sandbox has touched in a view. The host is not asked.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use wentle_abi::fs::PATH_MAX;

use crate::memory::{Bytes, ROOT_INO, State, Table};
use crate::path;

/// A path this short weighs less than the sandbox was charged for its entry.
const SHORT_PATH: usize = 256;

pub(super) struct Touched {
    /// The inode at each path, if there is one. A directory sorts before what it holds.
    pub(super) paths: BTreeMap<Bytes, Option<u64>>,
    /// Directories with entries whose paths are too long to list.
    pub(super) too_deep: BTreeSet<Bytes>,
}

impl Touched {
    /// Deep nesting makes paths far outweigh their names, so the long ones may take only `room` bytes in all.
    pub(super) fn in_view(table: &Table, mut room: u64) -> Self {
        let mut touched = Self { paths: BTreeMap::new(), too_deep: BTreeSet::new() };
        let mut pending = VecDeque::from([(Bytes::default(), Some(ROOT_INO))]);
        while let Some((path, ino)) = pending.pop_front() {
            for (name, entry) in ino.and_then(|ino| table.dir(ino)).into_iter().flat_map(|dir| &dir.entries) {
                let inner = path::join(&path, name);
                let weight = inner.len().saturating_sub(SHORT_PATH) as u64;
                if inner.len() < PATH_MAX && weight <= room {
                    room -= weight;
                    pending.push_back((inner.into(), entry.ino()));
                } else {
                    touched.too_deep.insert(path.clone());
                }
            }
            touched.paths.insert(path, ino);
        }
        for path in table.ledger.records.keys() {
            // Only a merged directory has entries for the names that are gone from it.
            let parent = path::split(path).0;
            if touched.paths.contains_key(parent)
                && !touched.too_deep.contains(parent)
                && table.merged_dir(parent).is_none()
            {
                touched.paths.entry(path.clone()).or_default();
            }
        }
        touched
    }

    /// The paths at which the view differs from its base.
    pub(super) fn changed<'a>(&'a self, table: &'a Table) -> impl Iterator<Item = &'a Bytes> {
        let differs = |(path, ino): &(&Bytes, &Option<u64>)| {
            let view = ino.and_then(|ino| table.inodes.get(&ino)).map(State::of).unwrap_or_default();
            !view.equals(table.ledger.records.get(*path).map_or(&State::Absent, |record| &record.base))
        };
        self.paths.iter().filter(differs).map(|(path, _)| path)
    }
}
