//! Finds the lines in common, choosing the ones that GNU diff does.
//!
//! The quick search is `gix-imara-diff`'s. It follows git, which gives up on the shortest answer much sooner than GNU
//! diff. So the exact search is used whenever an estimate shows that it will not take long.

use gix_imara_diff::{Algorithm, Diff, Token};

use crate::exact;

/// The quick search takes no shortcut for so few changed lines.
const QUICK_IS_EXACT: usize = 512;

/// The exact search is quadratic in the number of changed lines. Like GNU diff's, it starts to guess at twice this.
const PATIENCE: usize = 4096;

/// Twice the changes that can be found exactly, which allows for estimates that are too high.
const AFFORDABLE: usize = 4 * PATIENCE;

/// Marks the lines of each side that are not in a longest common subsequence, or, if not `minimal`, in a long one.
/// Lines are numbers below `distinct`.
pub fn mark(old: &[u32], new: &[u32], distinct: usize, minimal: bool) -> [Vec<bool>; 2] {
    // With few distinct lines the exact search is at its fastest, and the estimates cost more than they save.
    if minimal || old.len() + new.len() <= AFFORDABLE || distinct <= exact::FEW_LINES {
        return exact::mark(old, new, distinct, if minimal { usize::MAX } else { PATIENCE });
    }
    let marks = quick(old, new, distinct);
    let changed = marks.iter().flatten().filter(|&&is_changed| is_changed).count();
    let can_improve = changed > QUICK_IS_EXACT
        && (changed <= AFFORDABLE || changed_at_most(old, new, distinct) <= AFFORDABLE);
    if can_improve { exact::mark(old, new, distinct, PATIENCE) } else { marks }
}

fn quick(old: &[u32], new: &[u32], distinct: usize) -> [Vec<bool>; 2] {
    // The crate sets aside lines that one side lacks, by git's rules. With every line in a common prefix, there are none.
    let [before, after] = [old, new]
        .map(|lines| (0..distinct as u32).chain(lines.iter().copied()).map(Token).collect::<Vec<_>>());
    let mut diff = Diff::default();
    diff.compute_with(Algorithm::Myers, &before, &after, distinct as u32);
    [
        (distinct..before.len()).map(|at| diff.is_removed(at as u32)).collect(),
        (distinct..after.len()).map(|at| diff.is_added(at as u32)).collect(),
    ]
}

/// An upper bound on the number of changed lines that, unlike the quick search, is not misled by a moved block.
/// It pairs the nth occurrences of each line, and counts the most pairs that are in order on both sides.
fn changed_at_most(old: &[u32], new: &[u32], distinct: usize) -> usize {
    let mut positions = vec![Vec::new(); distinct];
    new.iter().enumerate().rev().for_each(|(at, line)| positions[*line as usize].push(at));
    // For each length, the lowest position at which a rising sequence of that length ends.
    let mut ends = Vec::new();
    for position in old.iter().filter_map(|line| positions[*line as usize].pop()) {
        let length = ends.partition_point(|end| *end < position);
        match ends.get_mut(length) {
            Some(end) => *end = position,
            None => ends.push(position),
        }
    }
    old.len() + new.len() - 2 * ends.len()
}
