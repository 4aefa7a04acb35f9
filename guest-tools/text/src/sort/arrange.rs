//! Sorts lines in memory.
//!
//! Comparing two lines means finding their keys again and missing the cache twice. So each line carries a
//! [`Rank`](super::key::Rank), the lines are sorted by that number alone, and only those that tie are ranked
//! again: by the next bytes of the key, or by the next key.

use std::cmp::Ordering;

use super::key::{Key, RANK_BYTES, Tie};

/// Lines this few are compared directly.
const FEW: usize = 4;
/// How often lines are ranked before they are compared directly, which bounds the recursion.
const ROUNDS: usize = 48;

/// The keys, in order of precedence. Lines that tie on all of them keep their order.
pub struct Comparator {
    pub keys: Vec<Key>,
    pub seed: u64,
}

/// A line of a buffer, without its terminator.
#[derive(Clone, Copy)]
pub struct Line {
    rank: u64,
    start: u32,
    end: u32,
}

impl Line {
    pub fn new(start: usize, end: usize) -> Self {
        Self { rank: 0, start: start as u32, end: end as u32 }
    }

    #[inline]
    pub fn of(self, buffer: &[u8]) -> &[u8] {
        &buffer[self.start as usize..self.end as usize]
    }
}

impl Comparator {
    pub fn compare(&self, left: &[u8], right: &[u8]) -> Ordering {
        self.compare_by(&self.keys, left, right)
    }

    fn compare_by(&self, keys: &[Key], left: &[u8], right: &[u8]) -> Ordering {
        let mut orderings = keys.iter().map(|key| key.compare(left, right, self.seed));
        orderings.find(|ordering| ordering.is_ne()).unwrap_or(Ordering::Equal)
    }

    pub fn sort(&self, buffer: &[u8], lines: &mut [Line]) {
        self.refine(buffer, lines, &self.keys, 0, ROUNDS);
    }

    /// Sorts lines that tie on the keys before `keys`, and on `depth` bytes of its first.
    fn refine(&self, buffer: &[u8], lines: &mut [Line], keys: &[Key], depth: usize, rounds: usize) {
        let Some((key, later)) = keys.split_first().filter(|_| lines.len() > FEW && rounds > 0) else {
            return self.sort_directly(buffer, lines, keys);
        };
        for line in lines.iter_mut() {
            line.rank = key.rank(line.of(buffer), depth, self.seed).value;
        }
        lines.sort_unstable_by_key(|line| line.rank);
        for tied in lines.chunk_by_mut(|left, right| left.rank == right.rank).filter(|tied| tied.len() > 1) {
            match key.rank(tied[0].of(buffer), depth, self.seed).tie {
                Tie::Equal if key.is_whole_line() => {}
                Tie::Equal => self.refine(buffer, tied, later, 0, rounds - 1),
                Tie::Deeper => self.refine(buffer, tied, keys, depth + RANK_BYTES, rounds - 1),
                Tie::Unknown => self.sort_directly(buffer, tied, keys),
            }
        }
    }

    fn sort_directly(&self, buffer: &[u8], lines: &mut [Line], keys: &[Key]) {
        lines.sort_unstable_by(|left, right| {
            self.compare_by(keys, left.of(buffer), right.of(buffer)).then(left.start.cmp(&right.start))
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Ranking is only a shortcut: it must give the order that comparing gives.
    #[test]
    fn ranking_agrees_with_comparing() {
        const PIECES: [&str; 14] =
            ["0", "1", "9", "-", ".", " ", "a", "B", "\0", "K", "jan", "e3", "12345678901234567", "samesame"];
        let mut state = 1u64;
        let mut below = |bound: usize| {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            (state >> 33) as usize % bound
        };
        let (mut buffer, mut lines) = (Vec::new(), Vec::new());
        for _ in 0..3000 {
            let start = buffer.len();
            (0..below(7)).for_each(|_| buffer.extend(PIECES[below(PIECES.len())].bytes()));
            lines.push(Line::new(start, buffer.len()));
            buffer.push(b'\n');
        }
        for specs in ["1", "1r", "1n", "2,2nr 1", "1g", "1h", "1M 2f", "1V", "1R", "1.2,1.9d 1n"] {
            let keys = specs.split(' ').map(|spec| Key::parse(spec.as_bytes()).unwrap()).collect();
            let comparator = Comparator { keys, seed: 7 };
            let (mut ranked, mut compared) = (lines.clone(), lines.clone());
            comparator.sort(&buffer, &mut ranked);
            compared.sort_by(|left, right| comparator.compare(left.of(&buffer), right.of(&buffer)));
            assert!(ranked.iter().zip(&compared).all(|(a, b)| a.of(&buffer) == b.of(&buffer)), "{specs}");
        }
    }
}
