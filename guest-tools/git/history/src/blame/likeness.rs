//! Guessing which earlier line each changed line was, so that blame can pass over a commit that only reformats.

use std::collections::HashMap;
use std::ops::Range;

/// How far a line's origin may be from where it would be if the edit had stretched evenly.
const REACH: usize = 10;
/// How many pairs a line must share with one outside its edit.
const LEAST_SHARED: usize = 10;
/// An edit of more lines is halved first, since the search takes cubic time at worst.
const LONGEST_EDIT: usize = 200;

/// How often each pair of neighbouring bytes is in a line. Case and the amount of white space make no difference.
#[derive(Clone)]
struct Pairs(HashMap<[u8; 2], usize>);

impl Pairs {
    fn of(line: &[u8]) -> Self {
        let plain =
            line.iter().map(|byte| if byte.is_ascii_whitespace() { 0 } else { byte.to_ascii_lowercase() });
        let (padded, mut counts) = (Vec::from_iter([0].into_iter().chain(plain).chain([0])), HashMap::new());
        for pair in padded.windows(2).filter(|pair| *pair != [0, 0]) {
            *counts.entry([pair[0], pair[1]]).or_default() += 1;
        }
        Self(counts)
    }

    fn shared_with(&self, other: &Self) -> usize {
        self.0.iter().filter_map(|(pair, count)| Some(other.0.get(pair)?.min(count))).sum()
    }

    fn subtract(&mut self, other: &Self) {
        for (pair, count) in &mut self.0 {
            *count = count.saturating_sub(other.0.get(pair).copied().unwrap_or(0));
        }
    }
}

/// Two versions of a text.
pub struct Versions {
    old: Vec<Pairs>,
    new: Vec<Pairs>,
}

impl Versions {
    pub fn new(old: &[&[u8]], new: &[&[u8]]) -> Self {
        let [old, new] = [old, new].map(|lines| lines.iter().map(|line| Pairs::of(line)).collect());
        Self { old, new }
    }

    /// The old line that each of the lines `new` comes from, if any is like it. They have replaced the lines `old`.
    pub fn origins(&mut self, old: Range<usize>, new: Range<usize>) -> Vec<Option<usize>> {
        let expected = |line: usize| old.start + (2 * (line - new.start) + 1) * old.len() / (2 * new.len());
        let (mut origins, mut pending) = (vec![None; new.len()], vec![(old.clone(), new.clone())]);
        // The surest match is made first. Lines keep their order, so it divides the rest in two.
        while let Some((old, lines)) = pending.pop() {
            if lines.len() > LONGEST_EDIT {
                let middle = lines.start.midpoint(lines.end);
                pending.extend([(old.clone(), lines.start..middle), (old, middle..lines.end)]);
                continue;
            }
            let candidates =
                lines.clone().rev().filter_map(|line| Some((self.best(&old, line, expected(line))?, line)));
            if let Some(((_, origin), line)) = candidates.max_by_key(|((certainty, _), _)| *certainty) {
                origins[line - new.start] = Some(origin);
                self.old[origin].subtract(&self.new[line]);
                pending.extend([
                    (origin..old.end, line + 1..lines.end),
                    (old.start..origin + 1, lines.start..line),
                ]);
            }
        }
        new.zip(origins).map(|(line, origin)| origin.or_else(|| self.anywhere(line))).collect()
    }

    /// How sure the best origin of `line` among `old` is, and that origin.
    fn best(&self, old: &Range<usize>, line: usize, expected: usize) -> Option<(usize, usize)> {
        let near = old.start.max(expected.saturating_sub(REACH))..old.end.min(expected + REACH + 1);
        let score = |origin: usize| {
            self.old[origin].shared_with(&self.new[line]) * (1000 - origin.abs_diff(expected))
        };
        let mut scores: Vec<_> =
            near.map(|origin| (score(origin), origin)).filter(|(score, _)| *score > 0).collect();
        scores.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
        let (best, origin) = *scores.first()?;
        Some((2 * best - scores.get(1).map_or(0, |second| second.0), origin))
    }

    /// The most similar line in the whole old text, and of several the nearest.
    fn anywhere(&self, line: usize) -> Option<usize> {
        let scores = self.old.iter().map(|old| old.shared_with(&self.new[line])).enumerate();
        let best = scores.max_by_key(|&(origin, score)| (score, std::cmp::Reverse(origin.abs_diff(line))));
        best.filter(|(_, score)| *score >= LEAST_SHARED).map(|(origin, _)| origin)
    }
}
