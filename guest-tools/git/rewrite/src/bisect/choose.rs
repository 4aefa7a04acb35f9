//! Choosing the commit to test. It is the one that git chooses, so that a log of either can be replayed by the other.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use git_history::Visit;
use git_repo::ObjectId;

/// A commit, and how many of the suspects it leads to, itself included.
pub type Weighed = (ObjectId, usize);

/// The `suspects`, which come newest first, from the best choice to the worst. Unless it `wants_all`, it may stop at
/// one that cannot be bettered.
pub fn rank(suspects: &[Visit], wants_all: bool) -> Vec<Weighed> {
    let (count, oldest_first) = (suspects.len(), || suspects.iter().rev().map(|visit| visit.id));
    let known: HashSet<_> = oldest_first().collect();
    let among = |visit: &Visit| {
        visit.parents.iter().copied().filter(|parent| known.contains(parent)).collect::<Vec<_>>()
    };
    let parents: HashMap<_, _> = suspects.iter().map(|visit| (visit.id, among(visit))).collect();
    let is_halfway = |weight: usize| !wants_all && (2 * weight).abs_diff(count) < (count / 1024).max(2);

    let mut weights: HashMap<_, _> =
        oldest_first().filter(|id| parents[id].is_empty()).map(|id| (id, 1)).collect();
    for id in oldest_first().filter(|id| parents[id].len() > 1) {
        let (mut seen, mut pending) = (HashSet::from([id]), vec![id]);
        while let Some(next) = pending.pop() {
            pending.extend(parents[&next].iter().filter(|&&parent| seen.insert(parent)));
        }
        if is_halfway(seen.len()) {
            return vec![(id, seen.len())];
        }
        weights.insert(id, seen.len());
    }
    // Dates may put a parent after its child.
    while weights.len() < count {
        for id in oldest_first() {
            if let (None, Some(&below)) =
                (weights.get(&id), parents[&id].first().and_then(|parent| weights.get(parent)))
            {
                if is_halfway(below + 1) {
                    return vec![(id, below + 1)];
                }
                weights.insert(id, below + 1);
            }
        }
    }
    let mut ranked: Vec<_> = oldest_first().map(|id| (id, weights[&id])).collect();
    ranked.sort_by_key(|&(id, weight)| (Reverse(weight.min(count - weight)), wants_all.then_some(id)));
    ranked
}

/// One of the `testable` commits, for when the best was skipped. Its neighbours are likely to be broken too, so this
/// goes further down the list, by an amount that only looks random.
pub fn away_from_skipped(testable: &[ObjectId], bad: ObjectId) -> Option<ObjectId> {
    const RANGE: u64 = 32768;
    let count = testable.len() as u64;
    let random = u64::from((count as u32).wrapping_mul(1_103_515_245).wrapping_add(12345) >> 16) % RANGE;
    let at = (count * random / RANGE * random.isqrt() / RANGE.isqrt()) as usize;
    testable.get(at).filter(|&&id| id != bad).or(testable.get(at.saturating_sub(1))).copied()
}

/// About how many more tests it takes to narrow down `count` suspects.
pub fn steps_left(count: usize) -> usize {
    let power = count.max(1).ilog2() as usize;
    if count < 3 { 0 } else { power - usize::from(3 * (count - (1 << power)) <= 1 << power) }
}
