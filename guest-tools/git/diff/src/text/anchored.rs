//! The patience and histogram diffs: rare lines anchor the comparison, and the gaps are compared anew.
//!
//! `gix-imara-diff` lacks the first, and its histogram diff chooses other anchors than git's.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use gix_imara_diff::{Algorithm, Diff, Token};

/// Pairs of an old and a new line that are the same.
type Matches = Vec<(usize, usize)>;

/// A line that occurs more often than this is no anchor.
const COMMONEST: usize = 64;

/// Marks the changed lines, by the histogram rule or else by that of patience, which prefers the `pinned` lines.
pub fn search(
    before: &[Token],
    after: &[Token],
    distinct: u32,
    is_histogram: bool,
    pinned: &HashSet<Token>,
) -> Diff {
    let mut matches = Vec::new();
    let mut gaps = vec![(0..before.len(), 0..after.len())];
    while let Some((xs, ys)) = gaps.pop() {
        let anchors = match is_histogram {
            true => rarest_run(before, after, xs.clone(), ys.clone()),
            false => unique_lines(before, after, xs.clone(), ys.clone(), pinned),
        };
        if anchors.is_empty() {
            let mut diff = Diff::default();
            diff.compute_with(Algorithm::Myers, &before[xs.clone()], &after[ys.clone()], distinct);
            let kept_old = xs.clone().filter(|x| !diff.is_removed((x - xs.start) as u32));
            matches.extend(kept_old.zip(ys.clone().filter(|y| !diff.is_added((y - ys.start) as u32))));
            continue;
        }
        let (mut x, mut y) = (xs.start, ys.start);
        for anchor in anchors.iter().copied().map(Some).chain([None]) {
            let (mut x_end, mut y_end) = anchor.unwrap_or((xs.end, ys.end));
            let next = (x_end + 1, y_end + 1);
            matches.extend(anchor);
            while anchor.is_some() && x < x_end && y < y_end && before[x_end - 1] == after[y_end - 1] {
                (x_end, y_end) = (x_end - 1, y_end - 1);
                matches.push((x_end, y_end));
            }
            while !is_histogram && x < x_end && y < y_end && before[x] == after[y] {
                matches.push((x, y));
                (x, y) = (x + 1, y + 1);
            }
            if x < x_end && y < y_end {
                gaps.push((x..x_end, y..y_end));
            }
            (x, y) = next;
        }
    }
    diff_keeping(&matches, before.len(), after.len())
}

/// A run of common lines, going by how rare its rarest line is in the old text, and by its length.
fn rarest_run(before: &[Token], after: &[Token], xs: Range<usize>, ys: Range<usize>) -> Matches {
    let mut places = HashMap::<Token, Vec<usize>>::new();
    xs.clone().for_each(|x| places.entry(before[x]).or_default().push(x));
    let (mut best, mut best_y, mut fewest, mut y) = (0..0, 0, COMMONEST + 1, ys.start);
    while y < ys.end {
        let (mut next_y, mut covered) = (y + 1, 0);
        for &x in places.get(&after[y]).filter(|places| places.len() <= fewest).into_iter().flatten() {
            if x < covered {
                continue;
            }
            let is_same = |&(x, y): &(usize, usize)| before[x] == after[y];
            let behind = (xs.start..x).rev().zip((ys.start..y).rev()).take_while(is_same).count();
            let ahead = (x..xs.end).zip(y..ys.end).take_while(is_same).count();
            let run = x - behind..x + ahead;
            let count = before[run.clone()].iter().map(|line| places[line].len()).min().unwrap_or(fewest);
            (next_y, covered) = (next_y.max(y + ahead), run.end);
            if count < fewest || run.len() > best.len().max(1) {
                (best, best_y, fewest) = (run, y - behind, count);
            }
        }
        y = next_y;
    }
    best.zip(best_y..).filter(|_| fewest <= COMMONEST).collect()
}

/// The longest sequence, in order on both sides, of lines that each side has just once.
fn unique_lines(
    before: &[Token],
    after: &[Token],
    xs: Range<usize>,
    ys: Range<usize>,
    pinned: &HashSet<Token>,
) -> Matches {
    let places = |tokens: &[Token], range: Range<usize>| {
        let mut places = HashMap::new();
        for at in range {
            places.entry(tokens[at]).and_modify(|place| *place = None).or_insert(Some(at));
        }
        places
    };
    let (in_old, in_new) = (places(before, xs.clone()), places(after, ys));
    let unique: Vec<_> = xs.filter_map(|x| in_old[&before[x]].zip(*in_new.get(&before[x])?)).collect();

    let (mut piles, mut previous) = (Vec::<usize>::new(), Vec::new());
    // This many piles end with a pinned line, and are settled.
    let mut settled = 0;
    for (index, &(x, y)) in unique.iter().enumerate() {
        let pile = piles.partition_point(|&top| unique[top].1 < y);
        previous.push(pile.checked_sub(1).map(|left| piles[left]));
        match piles.get_mut(pile) {
            _ if pile < settled => continue,
            Some(top) => *top = index,
            None => piles.push(index),
        }
        if pinned.contains(&before[x]) {
            settled = pile + 1;
            piles.truncate(settled);
        }
    }
    let chain = std::iter::successors(piles.last().copied(), |&index| previous[index]);
    let mut anchors: Vec<_> = chain.map(|index| unique[index]).collect();
    anchors.reverse();
    anchors
}

/// A `Diff` can only be computed, so this compares texts in which nothing but `matches` are equal.
fn diff_keeping(matches: &[(usize, usize)], old_len: usize, new_len: usize) -> Diff {
    let before: Vec<_> = (0..old_len as u32).map(Token).collect();
    let mut after: Vec<_> = (old_len as u32..(old_len + new_len) as u32).map(Token).collect();
    matches.iter().for_each(|&(x, y)| after[y] = before[x]);
    let mut diff = Diff::default();
    diff.compute_with(Algorithm::Myers, &before, &after, (old_len + new_len) as u32);
    diff
}
