//! The locks of one family on one file, as ranges of bytes that split and merge.

use std::ops::Range;

use wentle_abi::lock::{F_UNLCK, F_WRLCK, FileLock};
use wentle_abi::{Errno, lock};

use crate::{Pid, Result};

/// Just past the last byte that a file can have.
const END: u64 = 1 << 63;

/// Whose a lock is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Owner {
    Process(Pid),
    /// By a number that no other in the sandbox has had.
    OpenFile(u64),
}

/// A lock that is held or asked for. [`F_UNLCK`] asks for there to be none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Lock {
    pub owner: Owner,
    pub kind: u32,
    pub bytes: Range<u64>,
}

impl Lock {
    pub fn whole(owner: Owner, kind: u32) -> Self {
        Self { owner, kind, bytes: 0..END }
    }

    pub fn decode(owner: Owner, FileLock { start, len, kind, .. }: FileLock) -> Result<Self> {
        if start >= END || len >= END || !(lock::F_RDLCK..=F_UNLCK).contains(&kind) {
            return Err(Errno::EINVAL);
        }
        let end = if len == 0 { END } else { start + len };
        if end > END { Err(Errno::EOVERFLOW) } else { Ok(Self { owner, kind, bytes: start..end }) }
    }

    pub fn encode(&self) -> FileLock {
        let Range { start, end } = self.bytes;
        let pid = if let Owner::Process(pid) = self.owner { pid } else { -1 };
        FileLock { start, len: if end == END { 0 } else { end - start }, kind: self.kind, pid }
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.bytes.start < other.bytes.end && other.bytes.start < self.bytes.end
    }

    fn on(&self, bytes: Range<u64>) -> Option<Self> {
        (!bytes.is_empty()).then_some(Self { bytes, ..*self })
    }
}

/// In the order of their starts. No two locks of one owner overlap, and no two of one kind touch either.
#[derive(Clone, Default)]
pub(super) struct Ranges(Vec<Lock>);

impl Ranges {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// The locks of others that `wanted` cannot be held beside.
    pub fn obstacles<'a>(&'a self, wanted: &'a Lock) -> impl Iterator<Item = &'a Lock> {
        self.0.iter().filter(move |held| {
            let excludes = wanted.kind != F_UNLCK && [held.kind, wanted.kind].contains(&F_WRLCK);
            excludes && held.owner != wanted.owner && held.overlaps(wanted)
        })
    }

    /// Whether `wanted` would replace any lock of its owner.
    pub fn is_touched_by(&self, wanted: &Lock) -> bool {
        self.0.iter().any(|held| held.owner == wanted.owner && held.overlaps(wanted))
    }

    /// These locks, with `wanted` in place of whatever its owner had there.
    pub fn with(&self, wanted: &Lock) -> Self {
        let (mut locks, mut merged) = (Vec::with_capacity(self.0.len() + 2), wanted.bytes.clone());
        for held in &self.0 {
            let Range { start, end } = held.bytes;
            if held.owner != wanted.owner || end < wanted.bytes.start || start > wanted.bytes.end {
                locks.push(held.clone());
            } else if held.kind == wanted.kind {
                merged = merged.start.min(start)..merged.end.max(end);
            } else {
                locks.extend(held.on(start..wanted.bytes.start));
                locks.extend(held.on(wanted.bytes.end..end));
            }
        }
        locks.extend(wanted.on(merged).filter(|lock| lock.kind != F_UNLCK));
        locks.sort_by_key(|lock| lock.bytes.start);
        Self(locks)
    }

    /// The parts of `lock` on which nobody holds anything.
    pub fn gaps_in(&self, lock: &Lock) -> Vec<Lock> {
        let (mut gaps, mut next) = (Vec::new(), lock.bytes.start);
        for held in self.0.iter().filter(|held| held.overlaps(lock)) {
            gaps.extend(lock.on(next..held.bytes.start));
            next = next.max(held.bytes.end);
        }
        gaps.extend(lock.on(next..lock.bytes.end));
        gaps
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BYTES: usize = 24;

    /// The longest runs of one value, with that value.
    fn runs<T: Copy + PartialEq>(values: &[T]) -> Vec<(Range<u64>, T)> {
        let mut end = 0;
        let measure = |run: &[T]| {
            end += run.len() as u64;
            (end - run.len() as u64..end, run[0])
        };
        values.chunk_by(T::eq).map(measure).collect()
    }

    #[test]
    fn ranges_agree_with_a_lock_for_each_byte() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut ranges, mut model) = (Ranges::default(), [[F_UNLCK; BYTES]; 3]);
        for _ in 0..5000 {
            let (who, kind, start) = (random.usize(..3), random.u32(..3), random.usize(..BYTES));
            let end = random.usize(start + 1..=BYTES.min(start + 8));
            let wanted = Lock { owner: Owner::Process(who as Pid), kind, bytes: start as u64..end as u64 };

            let excludes = |held: &u32| ![*held, kind].contains(&F_UNLCK) && [*held, kind].contains(&F_WRLCK);
            let is_blocked =
                (0..3).any(|other| other != who && model[other][start..end].iter().any(excludes));
            assert_eq!(ranges.obstacles(&wanted).next().is_some(), is_blocked);
            if is_blocked {
                continue;
            }
            ranges = ranges.with(&wanted);
            model[who][start..end].fill(kind);

            let held = ranges.0.iter().filter(|lock| lock.owner == wanted.owner);
            let mut expected = runs(&model[who]);
            expected.retain(|(_, kind)| *kind != F_UNLCK);
            assert_eq!(Vec::from_iter(held.map(|lock| (lock.bytes.clone(), lock.kind))), expected);

            let is_gap = |byte| (start..end).contains(&byte) && model.iter().all(|it| it[byte] == F_UNLCK);
            let gaps = runs(&Vec::from_iter((0..BYTES).map(is_gap)));
            let expected = gaps.into_iter().filter_map(|(bytes, is_gap)| is_gap.then_some(bytes));
            assert!(ranges.gaps_in(&wanted).into_iter().map(|gap| gap.bytes).eq(expected));
        }
    }
}
